"""Parquet files, whose columns have their types already."""

import os
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from c45fast.data.arrow import from_arrow, to_strings
from c45fast.data.column import CellError, Column
from c45fast.data.files.layout import Layout
from c45fast.data.files.streams import arrow_buffer, is_plain_file
from c45fast.data.threads import for_each_column
from c45fast.errors import DataError

_BATCH_CELLS = 2**22


class ParquetPart:
    """A Parquet file, or a batch of its rows."""

    def __init__(self, rows: Any, layout: Layout, name: str, first_row: int = 1) -> None:
        self.layout, self.name, self.rows = layout, name, 0
        self._rows, self._first_row = rows, first_row

    def place(self, row: int | None) -> str:
        """The file and a row's number in it."""
        return self.name if row is None else f"{self.name}, row {self._first_row + row}"

    def read(self, wanted: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Some columns, by position."""
        self.rows = self._rows.num_rows
        return dict(zip(wanted, for_each_column(self._column, wanted, self.rows), strict=True))

    def _column(self, i: int) -> Column:
        try:
            return from_arrow(self._rows.column(i))
        except CellError as error:
            raise error.placed(self.place(error.row), self.layout.names[i]) from None

    def cells(self, wanted: Collection[int]) -> list[Any]:
        """Some columns as text."""
        columns = (self._rows.column(i).to_pylist() for i in wanted)
        return [to_strings(["" if v is None else str(v) for v in values]) for values in columns]


def _pandas_index(schema: Any) -> list[str]:
    """The columns that hold a frame's index. pandas writes them last, where the class is sought."""
    try:
        index = list(schema.pandas_metadata["index_columns"])
    except (ValueError, TypeError, KeyError):  # pandas did not write the file
        index = []
    return [name for name in schema.names if name in index or name.startswith("__index_level_")]


def parquet_parts(stream: Any, name: str, in_batches: bool) -> Iterator[ParquetPart]:
    """A file as one part, or as several small ones."""
    try:
        file = parquet.ParquetFile(
            pa.OSFile(os.fsencode(name)) if is_plain_file(stream) else arrow_buffer(stream.read())
        )
        layout = Layout("parquet", file.schema_arrow.names)
        layout.ignored = _pandas_index(file.schema_arrow)
        size, done = max(_BATCH_CELLS // max(len(layout.names), 1), 1), 0
        is_large = in_batches and file.metadata.num_rows > size
        for rows in file.iter_batches(size) if is_large else [file.read()]:
            rows.validate(full=True)
            yield ParquetPart(rows, layout, name, done + 1)
            done += rows.num_rows
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise DataError(f"{name} cannot be read as Parquet: {error}") from None
