"""Parquet files, whose columns have their types already. Only those that are asked for are read."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from c45fast.data.arrow import from_arrow, is_ready, to_strings
from c45fast.data.buffers import validate
from c45fast.data.column import CellError, Column
from c45fast.data.files.layout import Chooser, Layout
from c45fast.data.files.streams import in_arrow, is_plain_file
from c45fast.data.options import shown
from c45fast.data.threads import for_each_column
from c45fast.errors import DataError

_BATCH_CELLS = 2**22
_TEXT = (pa.string(), pa.large_string())

Fetch = Callable[[list[str]], Any]  # takes names, and gives a table with those columns


class ParquetPart:
    """A Parquet file, or a batch of its rows."""

    def __init__(
        self, fetch: Fetch, layout: Layout, name: str, first_row: int, plain_text: Collection[str]
    ) -> None:
        self.layout, self.name, self.rows = layout, name, 0
        self._fetch, self._first_row = fetch, first_row
        self._plain_text = plain_text  # read as dictionaries, though they declare no categories
        self._arrays: dict[int, Any] = {}

    def place(self, row: int | None) -> str:
        """The file and a row's number in it."""
        return self.name if row is None else f"{self.name}, row {self._first_row + row}"

    def stored(self, wanted: Collection[int]) -> dict[int, Any]:
        """Those of some columns that `fit` can take just as they are."""
        self._load(wanted)
        typed = (i for i in wanted if self.layout.names[i] not in self._plain_text)
        return {i: self._arrays[i] for i in typed if is_ready(self._arrays[i])}

    def read(self, wanted: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Some columns, by position."""
        self._load(wanted)
        return dict(zip(wanted, for_each_column(self._column, wanted, self.rows), strict=True))

    def _column(self, i: int) -> Column:
        try:
            column = from_arrow(self._arrays[i])
        except CellError as error:
            raise error.placed(self.place(error.row), self.layout.names[i]) from None
        column.declared &= self.layout.names[i] not in self._plain_text
        return column

    def cells(self, wanted: Collection[int]) -> list[Any]:
        """Some columns as text."""
        self._load(wanted)
        return [self._written(i) for i in wanted]

    def _written(self, i: int) -> Any:
        try:
            values = self._arrays[i].to_pylist()
        except OverflowError:
            raise DataError(
                f"{self.name}, column {shown(self.layout.names[i])}: a date outside the years 1 to "
                "9999 cannot be carried. Store the column as text, or carry another."
            ) from None
        return to_strings(["" if value is None else str(value) for value in values])

    def _load(self, wanted: Collection[int]) -> None:
        names = {i: self.layout.names[i] for i in wanted if i not in self._arrays}
        if not names:
            return
        with _as_parquet(self.name):
            table = self._fetch(list(dict.fromkeys(names.values())))
            self.rows, schema = table.num_rows, table.schema
            for i, name in names.items():
                found = schema.get_all_field_indices(name)
                earlier = self.layout.names[:i].count(name) if len(found) > 1 else 0
                self._arrays[i] = table.column(found[earlier])
                validate(self._arrays[i])


@contextmanager
def _as_parquet(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise DataError(f"{name} cannot be read as Parquet: {str(error).strip()}") from None


def _pandas_index(schema: Any) -> list[str]:
    """The columns that hold a frame's index. pandas writes them last, where the class is sought."""
    try:
        index = list(schema.pandas_metadata["index_columns"])
    except (ValueError, TypeError, KeyError):  # pandas did not write the file
        index = []
    return [name for name in schema.names if name in index or name.startswith("__index_level_")]


def parquet_parts(
    stream: Any, name: str, in_batches: bool, choose: Chooser | None
) -> Iterator[ParquetPart]:
    """A file as one part, or as several small ones."""
    if is_plain_file(stream):  # it is opened for each read, as a table may have thousands of files
        source = partial(pa.OSFile, os.fsencode(name))
    else:
        source = partial(pa.BufferReader, in_arrow(stream.read()))
    with _as_parquet(name), source() as opened:
        # By default Arrow reads a row group whole, and keeps it until the file is closed.
        file = parquet.ParquetFile(opened, pre_buffer=False, buffer_size=2**16)
        schema, metadata = file.schema_arrow, file.metadata
        layout = Layout("parquet", schema.names, ignored=_pandas_index(schema))
        chosen = [layout.names[i] for i in choose(layout, name)] if choose else layout.names
        size = max(_BATCH_CELLS // max(len(chosen), 1), 1)
        if in_batches and metadata.num_rows > size:
            done = 0
            for rows in file.iter_batches(size, columns=list(dict.fromkeys(chosen))):
                yield ParquetPart(partial(_at_hand, rows), layout, name, done + 1, ())
                done += rows.num_rows
        else:
            text = {field.name for field in schema if field.type in _TEXT}
            yield ParquetPart(partial(_whole, source, metadata, text), layout, name, 1, text)


def _at_hand(rows: Any, names: list[str]) -> Any:
    return rows


def _whole(source: Callable[[], Any], metadata: Any, text: set[str], names: list[str]) -> Any:
    """Text is mostly stored as codes, and need not be spelt out only to be coded again."""
    with source() as opened:
        coded = [name for name in names if name in text]
        file = parquet.ParquetFile(
            opened, metadata=metadata, read_dictionary=coded, pre_buffer=False, buffer_size=2**20
        )
        return file.read(names)
