"""Parquet files, whose columns have their types already."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from c45fast.data.arrow import from_arrow, to_strings
from c45fast.data.buffers import validate
from c45fast.data.column import CellError, Column
from c45fast.data.files.layout import Layout
from c45fast.data.files.streams import in_arrow, is_plain_file, mapped
from c45fast.data.threads import for_each_column
from c45fast.errors import DataError

_BATCH_CELLS = 2**22
_TEXT = (pa.string(), pa.large_string())


class ParquetPart:
    """A Parquet file, or a batch of its rows."""

    def __init__(
        self, rows: Any, layout: Layout, name: str, first_row: int, plain_text: Collection[str]
    ) -> None:
        self.layout, self.name, self.rows = layout, name, 0
        self._rows, self._first_row = rows, first_row
        self._plain_text = plain_text  # read as dictionaries, though they declare no categories

    def place(self, row: int | None) -> str:
        """The file and a row's number in it."""
        return self.name if row is None else f"{self.name}, row {self._first_row + row}"

    def read(self, wanted: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Some columns, by position."""
        self.rows = self._rows.num_rows
        return dict(zip(wanted, for_each_column(self._column, wanted, self.rows), strict=True))

    def _column(self, i: int) -> Column:
        array = self._checked(i)
        try:
            column = from_arrow(array)
        except CellError as error:
            raise error.placed(self.place(error.row), self.layout.names[i]) from None
        column.declared &= self.layout.names[i] not in self._plain_text
        return column

    def cells(self, wanted: Collection[int]) -> list[Any]:
        """Some columns as text."""
        columns = (self._checked(i).to_pylist() for i in wanted)
        return [to_strings(["" if v is None else str(v) for v in values]) for values in columns]

    def _checked(self, i: int) -> Any:
        array = self._rows.column(i)
        with _as_parquet(self.name):
            validate(array)
        return array


@contextmanager
def _as_parquet(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise DataError(f"{name} cannot be read as Parquet: {error}") from None


def _pandas_index(schema: Any) -> list[str]:
    """The columns that hold a frame's index. pandas writes them last, where the class is sought."""
    try:
        index = list(schema.pandas_metadata["index_columns"])
    except (ValueError, TypeError, KeyError):  # pandas did not write the file
        index = []
    return [name for name in schema.names if name in index or name.startswith("__index_level_")]


def parquet_parts(stream: Any, name: str, in_batches: bool) -> Iterator[ParquetPart]:
    """A file as one part, or as several small ones."""
    with _as_parquet(name):
        if not is_plain_file(stream):
            source = in_arrow(stream.read())
        else:  # the pages of a mapped file would add up over its batches
            source = pa.OSFile(os.fsencode(name)) if in_batches else mapped(stream)
        # By default Arrow reads a row group whole, and keeps it until the file is closed.
        file = parquet.ParquetFile(source, pre_buffer=False, buffer_size=2**16)
        schema, size = file.schema_arrow, max(_BATCH_CELLS // max(file.metadata.num_columns, 1), 1)
        layout = Layout("parquet", schema.names, ignored=_pandas_index(schema))
        if in_batches and file.metadata.num_rows > size:
            done = 0
            for rows in file.iter_batches(size):
                yield ParquetPart(rows, layout, name, done + 1, ())
                done += rows.num_rows
        else:
            # Text is mostly stored as codes, and need not be spelt out only to be coded again.
            text = {field.name for field in schema if field.type in _TEXT}
            coded = parquet.ParquetFile(
                source, metadata=file.metadata, read_dictionary=list(text), pre_buffer=False
            )
            yield ParquetPart(coded.read(), layout, name, 1, text)
