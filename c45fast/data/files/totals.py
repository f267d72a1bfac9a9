"""The rows of a sheet that are no cases: empty ones, and the totals that it may end with."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data.cells import Reading
from c45fast.data.column import CellError, Column
from c45fast.data.files.layout import Layout
from c45fast.data.files.survey import Plan
from c45fast.data.numerals import unit_of

_LABEL = r"(?i)(?:grand )?(?:totals?|totale|totaal|sum|summe|gesamt|合計|合计)\W*"


def blank_cells(column: Column) -> NDArray[np.bool_]:
    """Which of a text file's cells are empty."""
    empty = Plan(words=frozenset({""}))
    return (empty.cleaned(column) if column.kind == "category" else column).gaps()


def blank_rows(columns: Iterable[Column], among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which of some rows are empty in all these columns."""
    blank = among.copy()
    for column in columns:
        if not blank.any():
            break
        blank &= blank_cells(column)
    return blank


def filled_length(blank: NDArray[np.bool_]) -> int:
    """How many rows there are, without the blank ones at the end."""
    return 0 if blank.all() else len(blank) - int(blank[::-1].argmin() if blank[-1] else 0)


def is_label(text: str) -> bool:
    """Whether a cell says "Total"."""
    return bool(re.fullmatch(_LABEL, text.strip()))


def ends_with_label(column: Column) -> bool:
    """Whether the last row alone says "Total"."""
    codes = column.data
    is_text = column.kind == "category" and len(codes) > 0
    return is_text and is_label(column.values[codes[-1]]) and codes[-1] not in codes[:-1]


def ends_with_totals(columns: Collection[Column], layout: Layout) -> bool:
    """Whether the last row alone says "Total", and holds the sum of some column above it."""
    if not any(map(ends_with_label, columns)):
        return False
    numbers = [figures(column, layout) for column in columns]
    above = Sums().plus({i: column[:-1] for i, column in enumerate(numbers)})
    return any(above.is_sum(i, column[-1]) for i, column in enumerate(numbers))


def figures(column: Column, layout: Layout) -> NDArray[Any]:
    """A column's numbers, in the unit of its last cell. They are all NaN if it holds others."""
    if column.kind == "category" and len(column.data):
        unit = unit_of(column.values[column.data[-1]].strip()) or ""
        plan = Plan(Reading("number", layout.mark or "", unit=unit), layout.words)
        with suppress(CellError):
            column = plan.convert(column)
    return column.data if column.kind == "number" else np.full(len(column.data), np.nan)


@dataclass(frozen=True)
class Sums:
    """By column, the sum of the rows so far, and how many of them were not zero."""

    found: Mapping[int, tuple[float, int]] = field(default_factory=dict)

    def plus(self, columns: Mapping[int, NDArray[Any]]) -> "Sums":
        """With more rows of the same columns."""
        found = {}
        with np.errstate(all="ignore"):  # infinities may cancel
            for i, numbers in columns.items():
                total, count = self.found.get(i, (0, 0))
                terms = np.abs(numbers) > 0
                found[i] = total + numbers[terms].sum(), count + int(np.count_nonzero(terms))
        return Sums(found)

    def is_sum(self, i: int, number: float) -> bool:
        """Whether a number is a column's sum, and not just a copy of its one cell."""
        total, count = self.found[i]
        return count > 1 and bool(np.isclose(total, number, 1e-4))
