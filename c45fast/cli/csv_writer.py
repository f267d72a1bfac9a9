"""Writing CSV that a spreadsheet will not run.

Arrow's own writer quotes either every text cell or none, so lines are joined with its kernels.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from c45fast.data.arrow import to_arrow, to_strings
from c45fast.data.column import Column

_STARTS_FORMULA = r"^[\s\p{Z}]*[-+=@\x{FF0D}\x{FF0B}\x{FF1D}\x{FF20}]"
# Signs alone, or one number as people write it, such as `-1e-3`, `- 50000.` or `-$1,200`.
_PLAIN = r"^\s*([-+=@/ ]+|[-+] *\p{Sc}?[\d., ]*([eE][-+]?\d+)? *[%\p{Sc}]?|[-+](?i:inf|infinity))$"
_NEEDS_QUOTES = r'[,;"\t\r\n]|^ | $'


def numbers(values: NDArray[Any]) -> Any:
    """NumPy numbers as an Arrow array."""
    return to_arrow(Column("number", values))


_NOTHING, _COMMA, _NEWLINE = to_strings(["", ",", "\n"])


def number_cells(values: NDArray[Any]) -> Any:
    """Numbers as CSV cells that read back exactly. Each distinct one is formatted once."""
    encoded = numbers(values).dictionary_encode()
    return encoded.dictionary.cast(pa.large_string()).take(encoded.indices)


def as_cells(cells: Any) -> Any:
    """Large strings as CSV cells. An apostrophe goes before any that would be run as a formula."""
    if pc.any(suspect := pc.match_substring_regex(cells, _STARTS_FORMULA)).as_py():
        is_formula = pc.and_not(suspect, pc.match_substring_regex(cells, _PLAIN))
        cells = pc.if_else(is_formula, _wrapped("'", cells, ""), cells)
    if pc.any(awkward := pc.match_substring_regex(cells, _NEEDS_QUOTES)).as_py():
        quoted = _wrapped('"', pc.replace_substring(cells, '"', '""'), '"')
        cells = pc.if_else(awkward, quoted, cells)
    return cells


def _wrapped(before: str, cells: Any, after: str) -> Any:
    first, last = to_strings([before, after])
    return pc.binary_join_element_wise(first, cells, last, _NOTHING)


def spaced(cells: Any, places: NDArray[np.intp]) -> Any:
    """Cells at some rising places in a column, with empty ones between them."""
    if places[-1] < len(cells):
        return cells
    sources = np.full(places[-1] + 1, len(cells))
    sources[places] = np.arange(len(cells))
    return pa.concat_arrays([cells, to_strings([""])]).take(numbers(sources))


def header(names: Sequence[str]) -> Any:
    """The bytes of a line of names."""
    cells = as_cells(to_strings(names))
    return lines([cells.slice(i, 1) for i in range(len(names))])


def lines(columns: Sequence[Any]) -> Any:
    """The bytes of the rows of some columns, each from `as_cells`."""
    rows = pc.binary_join_element_wise(*columns, _COMMA)
    if len(columns) == 1:  # an empty line would not be read as a row
        rows = pc.if_else(pc.equal(rows, _NOTHING), to_strings(['""'])[0], rows)
    _, offsets, data = pc.binary_join_element_wise(rows, _NOTHING, _NEWLINE).buffers()
    return data[: int(np.frombuffer(offsets, np.int64)[len(rows)])]
