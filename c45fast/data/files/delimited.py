"""Rows of delimited text, parsed by Arrow.

A column whose first rows are plain numbers or ISO dates is converted as it is parsed. Any other,
and any for which that could lose something, stays text for `cells` to interpret.
"""

import re
from collections.abc import Collection
from itertools import islice, product
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from c45fast._kernels.text import has_zero_padding
from c45fast.data import numerals
from c45fast.data.arrow import from_arrow, from_dictionary, nulls
from c45fast.data.column import EXACT, Column
from c45fast.data.files import syntax
from c45fast.data.files.layout import SAMPLE_ROWS, Layout, head, records, too_long
from c45fast.data.files.streams import Bytes, arrow_buffer, count_lines, decoded, holds, viewed
from c45fast.data.limits import MAX_CELL_LENGTH, MAX_ROW_BYTES
from c45fast.data.options import shown
from c45fast.data.threads import for_each_column
from c45fast.errors import DataError

LITERAL = "\0"  # put before a missing-value word that was in quotes; no text holds it

_TEXT = pa.dictionary(pa.int32(), pa.string())
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)?)?")


class TextPart:
    """Whole rows of a text file."""

    def __init__(self, data: Bytes, start: int, layout: Layout, name: str, line: int) -> None:
        if layout.to_csv and (rewritten := layout.to_csv(data, start, line)) is not None:
            data, start = rewritten, 0
        self._has_quotes = holds(data, start, b'"')
        may_be_untidy = self._has_quotes or layout.separator == " "
        if may_be_untidy and (tidy := syntax.tidied(data, start, layout.separator)) is not None:
            data, start = tidy, 0
        self.layout, self.name, self.rows = layout, name, 0
        self._data, self._start, self._line = data, start, line
        self._checked = False
        rows = records(head(data, start, name, line), layout.separator)
        self._sample = [r for r in islice(rows, SAMPLE_ROWS) if len(r.raw) == len(layout.names)]
        # Taken to be so until a quoted cell is seen to have a line break.
        self._rows_are_lines = not any("\n" in "".join(row.raw) for row in self._sample)
        row_size = sum(row.end - row.start for row in self._sample[:1])
        self._block_size = min(max(256 * row_size, 2**20), MAX_ROW_BYTES)

    def place(self, row: int | None) -> str:
        """The file and the line of a row."""
        if row is None:
            return self.name
        offset = syntax.row_offset(self._data, self._start, self.layout.separator, row)
        return f"{self.name}, line {self._line + count_lines(self._data, self._start, offset)}"

    def read(self, wanted: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Some columns, by position. One of text has its cells as they are written."""
        types = dict.fromkeys(wanted or [0], _TEXT)
        types |= self._direct_types([i for i in wanted if i not in as_text])
        table = self._parse_or_fall_back(types)
        self.rows = table.num_rows
        arrays = dict(zip(types, table.columns, strict=True))
        del table  # each column's chunks are freed as soon as they are joined
        converted = for_each_column(lambda i: self._column(arrays.pop(i)), types, self.rows)
        found = dict(zip(types, converted, strict=True))
        columns = {i: column for i, column in found.items() if column is not None}
        texts = {i: column for i, column in columns.items() if column.kind == "category"}
        self._check_text(texts)
        self._mark_quoted_words(texts)
        again = found.keys() - columns.keys()
        return columns | (self.read(again, again) if again else {})

    def cells(self, wanted: Collection[int]) -> list[Any]:
        """Some columns as they are written, each an Arrow array of large strings."""
        table = self._parse_or_fall_back(dict.fromkeys(wanted, pa.large_string()))
        return [column.combine_chunks() for column in table.columns]

    def empty_rows(self) -> list[int]:
        """The rows that are empty in every column, whether or not it has been read."""
        return syntax.empty_rows(self._data, self._start, self.layout.separator)

    def last_cells(self) -> list[str]:
        """The cells of the last line that has any."""
        tail = syntax.tail(self._data, self._start, self.layout.separator)
        rows = records(tail.decode(errors="replace"), self.layout.separator)
        return next((row.cells[: len(self.layout.names)] for row in rows), [])

    @property
    def _keeps_empty(self) -> bool:
        """In a file of one column, an empty line is a row whose cell is empty."""
        is_one_column = len(self.layout.names) == 1 and not self.layout.to_csv
        return is_one_column and len(self._data) > self._start

    @property
    def _decimal_comma(self) -> bool:
        return self.layout.mark == "comma" and self.layout.separator != ","

    def _direct_types(self, candidates: list[int]) -> dict[int, Any]:
        """The columns that Arrow can convert, going by the first rows."""
        layout, types, whole = self.layout, {}, []
        readable = self._decimal_comma or (layout.dot_is_decimal and layout.mark != "comma")
        sample = list(zip(*(row.cells for row in self._sample), strict=True))
        for i in candidates if sample else ():
            cells = [cell for cell in set(sample[i]) if cell.lower() not in layout.words]
            if self._decimal_comma:
                numbers = [cell.replace(".", "_").replace(",", ".") for cell in cells]
            else:
                numbers = cells
            if all(map(numerals.PLAIN.fullmatch, numbers)):
                if readable:
                    types[i] = pa.float64()
                    whole += [i] if all(map(str.isdigit, cells)) else []
            elif all(moments := list(map(_ISO.fullmatch, cells))):
                types[i] = pa.timestamp("us", "UTC" if any(m and m[1] for m in moments) else None)
        if whole and has_zero_padding(viewed(self._data)[self._start :], ord(layout.separator)):
            types |= dict.fromkeys(whole, _TEXT)
        # Arrow would take -999.0 for a number, even where -999 means missing.
        return {} if any(map(numerals.is_number, layout.words)) else types

    def _parse_or_fall_back(self, types: dict[int, Any]) -> Any:
        """Parse, taking as text the columns that turn out not to be what they seemed."""
        spellings = {s for w in self.layout.words for s in (w, w.upper(), w.title(), "NaN")}
        words = [s for s in spellings if s.lower() in self.layout.words]
        padded = ["".join(parts) for parts in product(("", " "), words, ("", " "))]
        failures = 0
        while True:
            try:
                table = self._parse(types, null_values=padded)
                if self._quotes_are_settled(table.num_rows):
                    return table
            except pa.ArrowInvalid as error:
                found = re.match(r"In CSV column #(\d+)", str(error))
                if found and types.get(int(found[1]), _TEXT) != _TEXT:
                    failures += 1
                    types |= dict.fromkeys([int(found[1])] if failures < 3 else types, _TEXT)
                else:
                    self._recover(str(error))

    def _quotes_are_settled(self, rows: int) -> bool:
        """Whether a parse can be trusted. Arrow is far quicker if it may cut at any line break."""
        if not (self._has_quotes and self._rows_are_lines):
            return True
        data, start = self._data, self._start
        # A quoted cell that is cut between two blocks can give a row for each of its lines.
        is_cut = syntax.may_cut_a_cell(data, start, self._block_size)
        self._rows_are_lines = not is_cut and syntax.has_lines(data, start, rows, self._keeps_empty)
        return self._rows_are_lines

    def _recover(self, message: str) -> None:
        """Make another try at parsing worthwhile, or raise the cause of the failure."""
        if self._has_quotes and self._rows_are_lines:
            self._rows_are_lines = False
        elif "straddl" in message and self._block_size < MAX_ROW_BYTES:
            self._block_size = MAX_ROW_BYTES
        elif not self._checked:
            rows = self._data[self._start :]
            decoded(rows, self.name, self._line)
            self._data, self._start = syntax.without_blank_rows(rows, self.layout), 0
            self._check_rows()
        elif "straddl" in message:
            lengths = [len(line) for line in self._data[self._start :].splitlines()]
            raise too_long(self.name, self._line + int(np.argmax(lengths)))
        else:
            raise DataError(f"{self.name} cannot be read: {message[:200]}")

    def _check_rows(self) -> None:
        self._checked = True
        syntax.check_rows(self._data, self._start, self.layout, self.name, self._line)

    def _parse(self, types: dict[int, Any], **converting: Any) -> Any:
        rows = arrow_buffer(self._data)[self._start :]
        rows = rows if rows.size else arrow_buffer(b"\n")  # Arrow refuses no bytes at all
        return csv.read_csv(
            pa.BufferReader(rows),
            csv.ReadOptions(
                column_names=list(map(str, range(len(self.layout.names)))),
                block_size=self._block_size,
            ),
            csv.ParseOptions(
                delimiter=self.layout.separator,
                newlines_in_values=not self._rows_are_lines,
                ignore_empty_lines=not self._keeps_empty,
            ),
            csv.ConvertOptions(
                column_types={str(i): kind for i, kind in types.items()},
                include_columns=list(map(str, types)),
                decimal_point="," if self._decimal_comma else ".",
                **converting,
            ),
        )

    def _column(self, array: Any) -> Column | None:
        """A parsed column; None if its text is needed after all."""
        if array.type == _TEXT:
            return from_dictionary(array)
        column = from_arrow(pa.concat_arrays(array.chunks) if array.num_chunks > 1 else array)
        if column.kind == "number" and len(array):
            if not -EXACT < column.data.min() <= column.data.max() < EXACT:
                return None
            if column.missing is not None:
                column.data, column.missing = column.numbers(), None
            column.style = "comma" if self._decimal_comma else "point"
        return column

    def _check_text(self, texts: dict[int, Column]) -> None:
        # An open quote swallows lines without any complaint from Arrow.
        if self._has_quotes and not self._checked:
            tail = syntax.tail(self._data, self._start, self.layout.separator)
            if not self._rows_are_lines or tail.count(b'"') % 2:
                self._check_rows()
        for i, column in texts.items():
            if LITERAL in "".join(column.values):
                decoded(self._data[self._start :], self.name, self._line)
            longest = max(column.values, key=len, default="")
            if len(longest) > MAX_CELL_LENGTH:
                row = int(np.argmax(column.data == column.values.index(longest)))
                raise DataError(
                    f"{self.place(row)}, column {shown(self.layout.names[i])}: a cell has "
                    f"{len(longest):,} characters; the limit is {MAX_CELL_LENGTH:,}."
                )

    def _mark_quoted_words(self, texts: dict[int, Column]) -> None:
        """Tell "NA" from NA. Arrow shows the difference only through its nulls."""
        if not self._has_quotes or self._quotes_every_cell():
            return
        longest = max(map(len, self.layout.words))
        words = {
            i: {
                v for v in column.values if 0 < len(v) <= longest and v.lower() in self.layout.words
            }
            for i, column in texts.items()
        }
        quoted = {
            w for w in set().union(*words.values()) if self._data.find(f'"{w}"'.encode()) >= 0
        }
        types = {i: _TEXT for i in texts if words[i] & quoted}
        if not types:
            return
        table = self._parse(
            types, null_values=quoted, strings_can_be_null=True, quoted_strings_can_be_null=False
        )
        for i, array in zip(types, table.columns, strict=True):
            column, bare = texts[i], nulls(array)
            values, codes = list(column.values), column.data.astype(np.int32)
            for word in words[i] & quoted:
                rows = codes == values.index(word)
                codes[rows if bare is None else rows & ~bare] = len(values)
                values.append(LITERAL + word)
            column.data, column.values = codes, values

    def _quotes_every_cell(self) -> bool:
        """Whether even numbers are in quotes, which then mean nothing."""
        cells = [cell for row in self._sample for cell in row.raw]
        all_quoted = self.layout.file_format == "csv" and all(c[:1] == '"' for c in cells)
        return all_quoted and any(numerals.is_number(cell[1:-1]) for cell in cells)
