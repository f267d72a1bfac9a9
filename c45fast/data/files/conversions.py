"""How a column of a text file is converted as it is parsed, going by some of its cells.

Plain numbers and ISO dates are converted at once. Anything else, and any column for which that
could lose something, stays text for `cells` to interpret.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from c45fast._kernels.cells import read_short_numbers
from c45fast.data import numerals
from c45fast.data.arrow import from_arrow
from c45fast.data.buffers import cell_buffers, end_to_end, nulls, pooled
from c45fast.data.column import EXACT, Column
from c45fast.data.files.layout import Layout
from c45fast.data.texts import Texts, from_texts

_SHORT = re.compile(r"-?\d++|(?=.{,16}$)-?\d*+\.\d*+", re.A)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)?)?")


@dataclass(frozen=True)
class Conversion:
    """A type that Arrow converts to."""

    arrow_type: Any

    def piece(self, chunk: Any, layout: Layout) -> Any:
        """What is kept of one run's cells."""
        return chunk

    def joined(self, pieces: list[Any], layout: Layout) -> "Column | Conversion":
        """The whole column, or the conversion to try next."""
        column = from_arrow(pa.concat_arrays(pieces) if pieces else pa.nulls(0, self.arrow_type))
        if column.kind == "number" and len(column.data):
            if not -EXACT < column.data.min() <= column.data.max() < EXACT:
                return TEXT
            if column.missing is not None:
                column.data[column.missing] = np.nan
            return Column("number", column.data, style=layout.plain_mark or "")
        return column


class _Text(Conversion):
    def piece(self, chunk: Any, layout: Layout) -> Texts:
        return Texts.of(chunk, nulls(chunk))

    def joined(self, pieces: list[Texts], layout: Layout) -> Column:
        return from_texts(pieces)


class _ShortNumbers(Conversion):
    """These are quicker than Arrow's numbers, and do not lose the zeros of 00501."""

    def piece(self, chunk: Any, layout: Layout) -> tuple[Any, Texts | None]:
        point = "," if layout.plain_mark == "comma" else "."
        numbers = pooled(len(chunk), np.float64)
        has_others = read_short_numbers(*cell_buffers(chunk), ord(point), numbers)
        return numbers, Texts.of(chunk, numbers == numbers) if has_others else None

    def joined(self, pieces: list[Any], layout: Layout) -> Column | Conversion:
        others = from_texts([texts for _, texts in pieces if texts]).values
        if cells := _known(map(str.strip, others), layout):
            are_numbers = _are_plain(cells, layout) and not all(map(str.isdigit, cells))
            return NUMBERS if are_numbers else TEXT
        data = end_to_end([numbers for numbers, _ in pieces], np.float64)
        return Column("number", data, style=layout.plain_mark or "")


TEXT: Conversion = _Text(pa.binary())
SHORT_NUMBERS = _ShortNumbers(pa.binary())
NUMBERS = Conversion(pa.float64())


def _known(cells: Iterable[str], layout: Layout) -> list[str]:
    return [cell for cell in cells if cell.lower() not in layout.words]


def _with_points(cells: list[str], layout: Layout) -> list[str]:
    is_comma = layout.plain_mark == "comma"
    return [cell.replace(".", "_").replace(",", ".") for cell in cells] if is_comma else cells


def _are_plain(cells: list[str], layout: Layout) -> bool:
    return all(map(numerals.PLAIN.fullmatch, _with_points(cells, layout)))


def likely_conversion(sample: Iterable[str], layout: Layout) -> Conversion:
    """The conversion that suits some trimmed cells."""
    if any(map(numerals.is_number, layout.words)):
        return TEXT  # or -999.0 would be a number, even where -999 means missing
    cells = _known(set(sample), layout)
    if _are_plain(cells, layout):
        are_codes = all(map(str.isdigit, cells)) and any(map(numerals.ZERO_PADDED.fullmatch, cells))
        if are_codes or not layout.plain_mark:
            return TEXT
        are_short = all(map(_SHORT.fullmatch, _with_points(cells, layout)))
        return SHORT_NUMBERS if are_short else NUMBERS
    if all(moments := list(map(_ISO.fullmatch, cells))):
        return Conversion(pa.timestamp("us", "UTC" if any(m and m[1] for m in moments) else None))
    return TEXT
