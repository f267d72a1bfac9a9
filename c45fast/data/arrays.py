"""NumPy arrays and Python values as columns."""

import datetime as dt
import sys
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.objects import as_doubles, as_moments, types_of
from c45fast.data.column import DAY, CellError, Column, coded
from c45fast.data.dates import parse_dates
from c45fast.tasks import pieces

_ROWS_IN_CACHE = 2**16  # worked on at a time, since fresh memory costs more than arithmetic
_NUMBERS = (Real, Decimal)
_TRUTHS = (bool, np.bool_)
_MOMENTS = (dt.date, dt.time, np.datetime64)
_DURATIONS = (dt.timedelta, np.timedelta64)


class CellTypeError(CellError, TypeError):
    """A cell that holds something other than one value."""


def from_numpy(array: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> Column:
    """A 1-D array as a column, without a copy if it holds ordinary numbers."""
    if type(array) is not np.ndarray:
        missing, array = np.ma.getmaskarray(array), np.asarray(array)
    kind = array.dtype.kind
    if kind in "fiu":
        return Column("number", ordinary(array), missing=missing)
    if kind == "c":
        raise CellError("Complex data not supported.")
    if kind in "Mm":
        column = _from_times(array)
    elif kind == "b":
        column = Column("category", array.astype(np.int8), (False, True))
    else:
        cells = array if missing is None else np.where(missing, None, array)  # type: ignore[call-overload]
        return from_objects(cells.tolist())
    if missing is not None:
        column.data[missing] = -1 if kind == "b" else np.nan
    return column


def ordinary(numbers: NDArray[Any]) -> NDArray[Any]:
    """Numbers in a type and an alignment that the kernels take."""
    dtype = numbers.dtype
    if dtype.char in "eg" or not dtype.isnative or not numbers.flags.aligned:
        return numbers.astype(np.float64 if dtype.kind == "f" else dtype.newbyteorder("="))
    return numbers


def _from_times(array: NDArray[Any]) -> Column:
    if array.dtype.kind == "m":
        return Column("number", array.astype("m8[us]") / np.timedelta64(1, "s"))
    moments = array.astype("M8[us]", copy=False).view(np.int64).astype(np.float64)
    moments[np.isnat(array)] = np.nan
    return Column("datetime", moments)


def as_dates_if_whole_days(column: Column) -> Column:
    """Datetimes that are all at midnight are dates."""
    if column.kind != "datetime" or column.utc:
        return column
    days = np.empty(len(column.data))
    for rows in pieces(len(days), _ROWS_IN_CACHE):
        moments, whole = column.data[rows], days[rows]
        if (np.floor(moments / DAY, out=whole) * DAY < moments).any():
            return column
    return Column("date", days, style=column.style)


def from_objects(cells: list[Any]) -> Column:
    """Python values as a column, whose kind follows from their types."""
    types = types_of(cells)
    if float in types and (doubles := as_doubles(cells)) is not None:
        return Column("number", doubles)
    if types == {str}:
        return coded(cells)
    if types <= {float, int}:
        return _from_numbers(cells, types)
    if any(issubclass(found, dt.date) for found in types):
        moments = as_moments(cells, getattr(sys.modules.get("pandas"), "NaT", None))
        if moments is not None and not np.isnan(moments).all():
            return Column("datetime", moments)
    try:
        # True equals 1, so they are kept apart where both could occur.
        mixed = not types.isdisjoint(_TRUTHS) and not types <= {*_TRUTHS, type(None)}
        column = coded([str(c) if isinstance(c, _TRUTHS) else c for c in cells] if mixed else cells)
    except TypeError:
        row = next((i for i, cell in enumerate(cells) if type(cell).__hash__ is None), 0)
        problem = "is not one value: every argument must be a string, a number, a bool or a date."
        raise CellTypeError(problem, cells[row], row) from None
    column = column.renamed([None if _is_missing(value) else value for value in column.values])
    if mixed and set(column.values) <= {"True", "False"} and str not in types:
        return column.renamed([value == "True" for value in column.values])
    return _by_type(column)


def _is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return bool((pandas and value is pandas.NA) or value is np.ma.masked or value != value)


def _by_type(column: Column) -> Column:
    values = list(column.values)
    types = set(map(type, values))

    def all_are(wanted: tuple[type, ...]) -> bool:
        return all(issubclass(found, wanted) for found in types)

    if any(issubclass(found, complex | np.complexfloating) for found in types):
        raise CellError("Complex data not supported.")
    if values and all_are(_TRUTHS):
        return column.renamed(list(map(bool, values)))
    if values and all_are(_DURATIONS):
        return _from_times(np.array(values, "m8[us]")).take_codes(column.data)
    if all_are(_NUMBERS):
        numbers = _from_numbers([*values, 0], types).take(column.data)
        numbers.missing = column.data < 0 if numbers.kind == "number" else None
        if numbers.kind == "category":
            numbers.data[column.data < 0] = -1
        return numbers
    if all_are(_MOMENTS):
        texts = [str(v.astype("M8[us]") if isinstance(v, np.datetime64) else v) for v in values]
        return parse_dates(texts, "").take_codes(column.data)
    return column.renamed(list(map(as_text, values)))


def _from_numbers(numbers: list[Any], types: set[type]) -> Column:
    """Numbers as a column, or as their text if no one type of array holds them exactly."""
    try:
        if all(issubclass(found, Integral) for found in types):
            return Column("number", np.array(numbers, np.int64))
        data = np.array(numbers, np.float64)
        large = np.flatnonzero(np.isfinite(data) & (np.abs(data) >= 2**53))
        if all(int(numbers[i]) == float(data[i]) for i in large):
            return Column("number", data)
    except OverflowError:
        pass
    column = coded([None if number != number else as_text(number) for number in numbers])
    column.style = "inexact"
    return column


def as_text(value: Any) -> str:
    """Any value as the text of a category; 1.0 is "1"."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    return str(value)


def plain_categories(values: list[Any]) -> list[Any]:
    """Declared categories as all text, all bools or all numbers; None if one is missing."""
    if set(map(type, values)) <= {str}:
        return values
    column = from_objects(values).as_categories()
    return [None if code < 0 else column.values[code] for code in column.data.tolist()]
