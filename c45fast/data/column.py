"""One column, in the form that every frame and file is brought to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.codes import count_codes, recode
from c45fast._kernels.objects import as_new_codes
from c45fast.data.options import flag, shown
from c45fast.data.schema import Attribute, Kind
from c45fast.errors import DataError

EXACT = 2**53  # a double holds every whole number up to here
DAY = 86_400_000_000  # in microseconds


class CellError(DataError):
    """A fault in a column. Whoever knows the column's name and lines calls `placed`."""

    def __init__(self, problem: str, cell: object = None, row: int | None = None) -> None:
        super().__init__(problem)
        self.cell, self.row = cell, row

    def placed(self, place: str, name: str, training: bool = True) -> DataError:
        """The error for the user."""
        cell = "" if self.cell is None else f"{shown(self.cell)} "
        ways_out = f" Or take the column as categories with {flag('categorical')}, or --ignore it."
        can_avoid = training and isinstance(self, UnorderedCellError)
        return DataError(f"{place}, column {shown(name)}: {cell}{self}{ways_out * can_avoid}")


class UnorderedCellError(CellError):
    """A cell that is at fault only because its column is taken to be numbers or dates."""


def inexact(number: object, row: int | None = None) -> CellError:
    """The error for a whole number that a double would round."""
    problem = "is past 2^53, where whole numbers merge. Subtract an offset."
    return UnorderedCellError(problem, number, row)


@dataclass(slots=True)
class Column:
    """Numbers, encoded as `Attribute` says, or codes into `values` with -1 for missing."""

    kind: Kind
    data: NDArray[Any]
    values: Sequence[Any] = ()  # in any order; some may be unused or repeated
    missing: NDArray[np.bool_] | None = None  # gaps in numbers, besides NaN
    declared: bool = False  # categorical by the user's word
    style: str = ""
    utc: bool = False
    unit: str = ""

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        """The chosen rows."""
        missing = None if self.missing is None else self.missing[rows]
        return replace(self, data=self.data[rows], missing=missing)

    def gaps(self) -> NDArray[np.bool_]:
        """Which rows have no value."""
        gaps = self.data < 0 if self.kind == "category" else self.data != self.data
        return gaps if self.missing is None else gaps | self.missing

    def is_empty(self) -> bool:
        """Whether no row has a value."""
        first = self.data[0] if len(self.data) else np.nan
        has_first = first >= 0 if self.kind == "category" else first == first
        return not (has_first and self.missing is None) and bool(self.gaps().all())

    def numbers(self) -> NDArray[Any]:
        """An ordered column's values, with NaN for missing."""
        data = self.data
        if data.dtype.kind != "f" and not fits_double(data):
            for row in np.flatnonzero(((data > EXACT) | (data < -EXACT)) & ~self.gaps()):
                if int(data[row]) != float(data[row]):
                    raise inexact(data[row], int(row))
        return data if self.missing is None else np.where(self.missing, np.nan, data)

    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each of a categorical column's values."""
        codes, size = self._codes(), len(self.values)
        if size <= 8 < len(codes) // 1000:  # a few vectorised passes are quicker
            return np.array([np.count_nonzero(codes == code) for code in range(size)], np.intp)
        return count_codes(codes, size)

    def _codes(self) -> NDArray[Any]:
        return np.ascontiguousarray(self.data, code_type(len(self.values)))

    def tally(self) -> dict[Any, int]:
        """The values that occur, and how often."""
        counts = self.counts().tolist()
        return summed(list(compress(self.values, counts)), list(filter(None, counts)))

    def row_of(self, error: CellError) -> int | None:
        """The first row that holds the cell at fault."""
        if error.row is not None or error.cell is None:
            return error.row
        cell = str(error.cell).strip()
        codes = [code for code, value in enumerate(self.values) if str(value).strip() == cell]
        rows = np.flatnonzero(np.isin(self.data, codes))
        return int(rows[0]) if len(rows) else None

    def renamed(self, values: Sequence[Any]) -> "Column":
        """With other values in place of its own; None makes one missing."""
        if None not in values:
            return replace(self, values=values)
        codes, kept = as_new_codes(list(values))
        data = self.recoded(codes.tolist(), len(kept))
        return Column("category", data, kept, declared=self.declared)

    def without_unused(self) -> "Column":
        """Without the categories that no row holds."""
        if self.kind != "category" or (counts := self.counts()).all():
            return self
        return self.renamed([v if n else None for v, n in zip(self.values, counts, strict=True)])

    def take_codes(self, codes: NDArray[Any]) -> "Column":
        """This column's cells looked up by `codes`, where -1 gives a missing one."""
        gap = np.array([-1 if self.kind == "category" else np.nan], self.data.dtype)
        return replace(self, data=np.concatenate([self.data, gap]).take(codes))

    def as_categories(self) -> "Column":
        """With each distinct value a category."""
        if self.kind == "category":
            return self
        gaps = self.gaps()
        if gaps.any():
            distinct, known = _distinct(self.data[~gaps])
            codes = np.full(len(gaps), -1, code_type(len(distinct)))
            codes[~gaps] = known
        else:
            distinct, codes = _distinct(self.data)
        values = distinct.tolist()
        if self.kind != "number":
            values = list(map(Attribute("", self.kind, utc=self.utc).format, values))
        elif distinct.dtype.kind == "f" and all(v.is_integer() for v in values):
            values = list(map(int, values))
        return Column("category", codes, values, declared=True)

    def in_order(self) -> "Column":
        """A categorical column whose values are those that occur, sorted."""
        values = list(self.values)
        # Most columns show every value early, which saves a pass.
        head = self.data[: 256 * len(values)]
        used = Column("category", head, values).counts()
        if len(head) < len(self.data) and not used.all():
            used = self.counts()
        ordered = sorted({value for value, n in zip(values, used.tolist(), strict=True) if n})
        codes = {value: code for code, value in enumerate(ordered)}
        data = self.recoded([codes.get(value, -1) for value in values], len(ordered))
        return Column("category", data, ordered, declared=self.declared)

    def recoded(self, codes: list[int], count: int) -> NDArray[Any]:
        """The data with each code replaced by its entry in `codes`, which are below `count`."""
        if codes == list(range(len(codes))):
            return self.data.astype(code_type(count), copy=False)
        data = np.empty(len(self.data), code_type(count))
        recode(self._codes(), np.array(codes, np.int32), data)
        return data


def summed(keys: Sequence[Any], counts: Collection[int]) -> dict[Any, int]:
    """Each distinct key with the total of its counts."""
    totals = dict(zip(keys, counts, strict=True))
    if len(totals) < len(keys):
        totals = dict.fromkeys(totals, 0)
        for key, count in zip(keys, counts, strict=True):
            totals[key] += count
    return totals


def code_type(count: int) -> type[np.signedinteger[Any]]:
    """The narrowest signed type for codes into `count` values."""
    return np.int8 if count <= 2**7 else np.int16 if count <= 2**15 else np.int32


def fits_double(whole: NDArray[Any]) -> bool:
    """Whether whole numbers all lie within 2^53 of zero."""
    if whole.itemsize < 8 or 0 <= np.bitwise_or.reduce(whole, None) <= EXACT:  # in one pass
        return True
    return bool(-EXACT <= whole.min() <= whole.max() <= EXACT)


def coded(cells: list[Any]) -> Column:
    """Hashable cells as categories, with None for missing."""
    codes, values = as_new_codes(cells)
    return Column("category", codes.astype(code_type(len(values)), copy=False), values)


def _distinct(numbers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Sorted values that include all the numbers, and each number's index among them."""
    if numbers.dtype.kind in "iu" and len(numbers):
        low, high = int(numbers.min()), int(numbers.max())
        if -100 <= low <= high <= 2**7 + min(low, 0) - 1:
            codes = numbers.astype(np.int8)
            codes -= low
            return np.arange(low, high + 1), codes
    distinct = np.unique(numbers)
    return distinct, np.searchsorted(distinct, numbers).astype(code_type(len(distinct)))
