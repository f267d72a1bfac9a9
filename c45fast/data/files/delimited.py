"""Rows of delimited text, parsed by Arrow."""

import re
from collections.abc import Collection, Iterable
from itertools import chain, islice, product
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from c45fast.data import numerals
from c45fast.data.column import Column
from c45fast.data.files import syntax
from c45fast.data.files.conversions import TEXT, Conversion, likely_conversion
from c45fast.data.files.layout import SAMPLE_ROWS, Layout, head, records
from c45fast.data.files.runs import Runs, UnsettledError
from c45fast.data.files.streams import count_lines, decoded, holds, in_arrow, viewed
from c45fast.data.limits import MAX_CELL_LENGTH
from c45fast.data.options import shown
from c45fast.data.threads import for_each_column
from c45fast.errors import DataError

LITERAL = "\0"  # put before a missing-value word that was in quotes; no text holds it


class _ConversionError(Exception):
    """A column, the argument, has a cell that Arrow cannot convert."""


class TextPart:
    """Whole rows of a text file, which start at this line."""

    def __init__(self, pieces: Iterable[Any], layout: Layout, name: str, line: int) -> None:
        self.layout, self.name, self.rows = layout, name, 0
        self._runs, self._line = Runs(pieces, layout, name, line), line
        rows = records(head(viewed(self._runs.first()), 0, name, line), layout.separator)
        self._sample = [r for r in islice(rows, SAMPLE_ROWS) if len(r.raw) == len(layout.names)]
        if any("\n" in "".join(row.raw) for row in self._sample):
            self._runs.settle()  # as it would be after a parse in vain
        # In a file of one column, an empty line is a row whose cell is empty.
        self._keeps_empty = len(layout.names) == 1 and not layout.to_csv

    def _whole(self) -> memoryview:
        return viewed(in_arrow(*self._runs.buffers()))

    def place(self, row: int | None) -> str:
        """The file and the line of a row."""
        if row is None:
            return self.name
        rows = self._whole()
        above = rows[: syntax.row_offset(rows, self.layout.separator, row)]
        return f"{self.name}, line {self._line + count_lines(above)}"

    def stored(self, wanted: Collection[int]) -> dict[int, Any]:
        """None of the columns: text is always interpreted."""
        return {}

    def read(self, wanted: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Some columns, by position. One of text has its cells as they are written."""
        sample = list(zip(*(row.cells for row in self._sample), strict=True))
        tries = {
            i: likely_conversion(sample[i], self.layout) if sample and i not in as_text else TEXT
            for i in wanted or [0]
        }
        columns: dict[int, Column] = {}
        while tries:
            found = self._converted(tries)
            columns |= {i: column for i, column in found.items() if isinstance(column, Column)}
            tries = {i: other for i, other in found.items() if isinstance(other, Conversion)}
        texts = {i: column for i, column in columns.items() if column.kind == "category"}
        self._check_text(texts)
        self._mark_quoted_words(texts)
        return columns

    def cells(self, wanted: Collection[int]) -> list[Any]:
        """Some columns as they are written, each an Arrow array of large strings."""
        kind = pa.large_string()
        try:
            pieces = self._parsed(dict.fromkeys(wanted, Conversion(kind)))
        except _ConversionError:
            decoded(self._whole(), self.name, self._line)
            raise
        return [pa.chunked_array(pieces[i], kind).combine_chunks() for i in wanted]

    def empty_rows(self) -> list[int]:
        """The rows that are empty in every column, whether or not it has been read."""
        return syntax.empty_rows(self._whole(), self.layout.separator)

    def last_cells(self) -> list[str]:
        """The cells of the last line that has any."""
        separator = self.layout.separator
        tails = (syntax.tail(viewed(run), separator) for run in reversed(self._runs.buffers()))
        rows = records(next(filter(None, tails), b"").decode(errors="replace"), separator)
        return next((row.cells[: len(self.layout.names)] for row in rows), [])

    def _converted(self, how: dict[int, Conversion], **nulls: Any) -> dict[int, Any]:
        """Each column, or the conversion to try next."""
        failures = 0
        while True:
            try:
                pieces = self._parsed(how, **nulls)
                break
            except _ConversionError as error:
                failures += 1
                how = how | dict.fromkeys(error.args if failures < 3 else how, TEXT)

        def joined(i: int) -> Column | Conversion:
            return how[i].joined(pieces.pop(i), self.layout)  # which frees them

        try:
            return dict(zip(how, for_each_column(joined, how, self.rows), strict=True))
        except UnicodeDecodeError:
            decoded(self._whole(), self.name, self._line)
            raise

    def _parsed(self, how: dict[int, Conversion], **nulls: Any) -> dict[int, list[Any]]:
        """The pieces of each column."""
        names = list(map(str, range(len(self.layout.names))))
        reading = csv.ReadOptions(column_names=names, use_threads=False, block_size=2**30)
        converting = csv.ConvertOptions(
            column_types={names[i]: conversion.arrow_type for i, conversion in how.items()},
            include_columns=[names[i] for i in how],
            decimal_point="," if self.layout.plain_mark == "comma" else ".",
            **nulls or {"null_values": self._spelt_words()},
        )

        def parse(run: Any) -> list[tuple[int, list[Any]]]:
            batches = self._table(run, reading, converting).to_batches() if len(run) else []
            return [
                (batch.num_rows, list(map(piece, how.values(), batch.columns))) for batch in batches
            ]

        def piece(conversion: Conversion, chunk: Any) -> Any:
            return conversion.piece(chunk, self.layout)

        batches = [batch for run in self._runs.map(parse) for batch in run]
        self.rows = sum(rows for rows, _ in batches)
        return {i: [pieces[k] for _, pieces in batches] for k, i in enumerate(how)}

    def _spelt_words(self) -> list[str]:
        spellings = {s for w in self.layout.words for s in (w, w.upper(), w.title(), "NaN")}
        words = [s for s in spellings if s.lower() in self.layout.words]
        return ["".join(parts) for parts in product(("", " "), words, ("", " "))]

    def _table(self, run: Any, reading: Any, converting: Any) -> Any:
        is_settled = self._runs.is_settled
        parsing = csv.ParseOptions(
            delimiter=self.layout.separator,
            newlines_in_values=is_settled,
            ignore_empty_lines=not self._keeps_empty,
        )
        try:
            table = csv.read_csv(pa.BufferReader(run), reading, parsing, converting)
        except pa.ArrowInvalid as error:
            if found := re.match(r"In CSV column #(\d+)", str(error)):
                raise _ConversionError(int(found[1])) from None
            if is_settled:
                raise DataError(f"{self.name} cannot be read: {str(error)[:200]}") from None
            raise UnsettledError from None
        if is_settled or syntax.rows_are_lines(
            viewed(run), len(table), self.layout, self._keeps_empty
        ):
            return table
        raise UnsettledError

    def _check_text(self, texts: dict[int, Column]) -> None:
        for i, column in texts.items():
            if LITERAL in "".join(column.values):
                decoded(self._whole(), self.name, self._line)
            longest = max(column.values, key=len, default="")
            if len(longest) > MAX_CELL_LENGTH:
                row = int(np.argmax(column.data == column.values.index(longest)))
                raise DataError(
                    f"{self.place(row)}, column {shown(self.layout.names[i])}: a cell has "
                    f"{len(longest):,} characters; the limit is {MAX_CELL_LENGTH:,}."
                )

    def _mark_quoted_words(self, texts: dict[int, Column]) -> None:
        """Tell "NA" from NA. Arrow shows the difference only through its nulls."""
        if self._quotes_every_cell():
            return
        longest = max(map(len, self.layout.words))
        words = {
            i: {
                v for v in column.values if 0 < len(v) <= longest and v.lower() in self.layout.words
            }
            for i, column in texts.items()
        }
        quoted = set(filter(self._may_be_quoted, set().union(*words.values())))
        how = {i: TEXT for i in texts if words[i] & quoted}
        if not how:
            return
        nulls = {"strings_can_be_null": True, "quoted_strings_can_be_null": False}
        for i, again in self._converted(how, null_values=quoted, **nulls).items():
            column, bare = texts[i], again.gaps()
            values, codes = list(column.values), column.data.astype(np.int32)
            for word in words[i] & quoted:
                rows = codes == values.index(word)
                codes[rows & ~bare] = len(values)
                values.append(LITERAL + word)
            column.data, column.values = codes, values

    def _may_be_quoted(self, word: str) -> bool:
        quoted = f'"{word}"'.encode()
        return any(self._runs.map(lambda run: holds(run, quoted[:3]) and quoted in bytes(run)))

    def _quotes_every_cell(self) -> bool:
        """Whether even numbers are in quotes, which then mean nothing."""
        cells = chain.from_iterable(row.raw for row in self._sample)
        all_quoted = self.layout.file_format == "csv" and all(c[:1] == '"' for c in cells)
        return all_quoted and any(any(map(numerals.is_number, row.cells)) for row in self._sample)
