"""New data matched to what a model knows: columns by name, and cells by value."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.objects import as_doubles, as_known_codes
from c45fast.data import dates, numerals
from c45fast.data.arrays import ordinary
from c45fast.data.cells import FEW_NUMBERS, Reading, same_text
from c45fast.data.column import DAY, CellError, Column
from c45fast.data.options import listed, loosely, shown
from c45fast.data.schema import Attribute
from c45fast.errors import DataError

_KINDS = {
    "number": "numbers",
    "date": "dates",
    "datetime": "dates",
    "time": "times of day",
    "category": "categories",
}


def match_names(wanted: Sequence[str], names: Sequence[str], loose: bool) -> list[int | None]:
    """The position of each wanted name; if `loose`, of the one name that is nearly it."""
    exact = {name: i for i, name in enumerate(names)}
    if len(exact) < len(names):
        for name in wanted:
            if names.count(name) > 1:
                raise DataError(f"There are two columns named {shown(name)}. Remove one.")
    found = [exact.get(name) for name in wanted]
    if loose and None in found:
        spare = _unique([loosely(name) for name in names], set(found))
        taken = {i for i, position in enumerate(found) if position is not None}
        for key, i in _unique([loosely(name) for name in wanted], taken).items():
            found[i] = spare.get(key)
    return found


def _unique(keys: Sequence[Any], skip: Container[int | None] = ()) -> dict[Any, int]:
    """The index of each key that occurs just once, leaving out the indexes in `skip`."""
    indexes: dict[Any, int] = {}
    for i, key in enumerate(keys):
        if i not in skip:
            indexes[key] = -1 if key in indexes else i
    return {key: i for key, i in indexes.items() if i >= 0}


def absent_columns(where: str, absent: Sequence[str], names: Sequence[str]) -> DataError:
    """The error for new data that lacks columns."""
    return DataError(
        f"{where} has no column {listed(absent)}, which the model needs. "
        f"Its columns are {listed(names)}."
    )


def _meaning(value: Any) -> Any:
    """What a value has in common with its other forms: 1, 1.0 and "1"; a day and its midnight."""
    text = str(value).strip().removesuffix(" 00:00:00")
    if isinstance(value, bool) or text.lower() in ("true", "false"):
        return text.lower()
    is_number = numerals.PLAIN.fullmatch(text) and len(text.lower().partition("e")[2]) < 6
    return Decimal(text) if is_number else text


def match_values(attribute: Attribute, values: Sequence[Any], in_file: bool) -> list[int]:
    """The code of each value, or -1. A file's text may be in another letter case."""
    known = attribute.values
    codes = [attribute.codes.get(value, -1) for value in values]
    if -1 not in codes:
        return codes
    # A file's cells are trimmed and a frame's are not, so spaces alone are no difference.
    keys: list[Any] = [lambda value: same_text(str(value)).strip()]
    if in_file:
        keys.append(lambda value: same_text(str(value)).strip().lower())
    if attribute.form == "date" or not (isinstance(known[0], str) and isinstance(values[0], str)):
        keys.append(_meaning)
    for key in keys:
        alike = _unique(list(map(key, known)))
        codes = [alike.get(key(v), -1) if c < 0 else c for v, c in zip(values, codes, strict=True)]
    return codes


def matched(attribute: Attribute, column: Column, in_file: bool) -> tuple[Column, list[int]]:
    """A column as categories, and the attribute's code for each of them, or -1."""
    if column.kind == "category":
        column = read_categories(attribute, column)
        return column, match_values(attribute, column.values, in_file)
    typed, column = column, column.as_categories()
    codes = match_values(attribute, column.values, in_file)
    if -1 in codes and attribute.form == "category":  # training kept as text what is parsed here
        like = Attribute("", typed.kind, style=typed.style, unit=typed.unit)
        with suppress(CellError):
            known = read_categories(like, Column("category", np.empty(0), attribute.values))
            alike = _unique(list(map(_meaning, known.values)))
            pairs = zip(column.values, codes, strict=True)
            codes = [alike.get(_meaning(value), code) for value, code in pairs]
    return column, codes


def texts_to_read(attribute: Attribute, column: Column) -> list[str]:
    """The cells that are written like the attribute's numbers or dates, and match none as text."""
    if attribute.form == "category":
        return []
    texts = [v for v in column.values if isinstance(v, str) and v not in attribute.codes]
    if attribute.form == "date":
        return [text for text in texts if dates.is_date(text.strip())]
    return [text for text in texts if numerals.unit_of(text.strip()) is not None]


def read_categories(attribute: Attribute, column: Column, style: str | None = None) -> Column:
    """Text as the numbers or dates that the attribute's values are. Other text stays as it is."""
    if not (written := texts_to_read(attribute, column)):
        return column
    texts = list(map(str.strip, written))
    style = _style(attribute, texts) if style is None else style
    if attribute.form == "date":
        values = [_moment(text, style) for text in texts]
    else:
        values = _numbers(texts, style, attribute.unit or _unrecorded_unit(attribute, texts))
    read = dict(zip(written, values, strict=True))
    return replace(column, values=[read.get(value, value) for value in column.values])


def _moment(text: str, order: str) -> Any:
    try:
        moment = dates.parse_dates([text], order)
    except CellError:
        if order:  # the other cells may have day and month the wrong way round too
            raise
        return text
    return Attribute("", moment.kind, utc=moment.utc).format(moment.data[0])


def _numbers(texts: list[str], mark: str, unit: str) -> list[Any]:
    try:
        return list(numerals.parse_numbers(texts, mark, unit).tolist())
    except CellError:
        return texts if len(texts) == 1 else [_numbers([text], mark, unit)[0] for text in texts]


def _unrecorded_unit(attribute: Attribute, texts: list[str]) -> str:
    """The unit of all the cells, for a model that does not say how its categories were written."""
    units = set() if attribute.style else set(map(numerals.unit_of, texts)) - {""}
    unit = units.pop() if len(units) == 1 else None
    return unit if unit and (unit == "%" or len(attribute.values) > FEW_NUMBERS) else ""


def as_they_are(attribute: Attribute, cells: Any) -> NDArray[Any] | None:
    """A list or an array, encoded, if no cell needs interpreting. Otherwise `conform` does it."""
    if attribute.kind != "number":
        may_be_known = type(cells) is list and attribute.values
        return as_known_codes(cells, attribute.codes) if may_be_known else None
    if type(cells) is np.ndarray and cells.dtype.char in "fd" and cells.ndim == 1:
        return ordinary(cells)
    return as_doubles(cells) if type(cells) is list else None


def conform(
    attribute: Attribute, column: Column, in_file: bool = False
) -> tuple[NDArray[Any], int]:
    """A new column encoded as the attribute was, and how many cells held an unseen category."""
    if not attribute.is_categorical:
        return _ordered(attribute, column), 0
    if not attribute.values:
        return np.full(len(column.data), -1, np.int8), 0
    column, codes = matched(attribute, column, in_file)
    unseen = int(column.counts()[np.less(codes, 0)].sum()) if -1 in codes else 0
    return column.recoded(codes, len(attribute.values)), unseen


def _ordered(attribute: Attribute, column: Column) -> NDArray[Any]:
    if column.kind == "category":
        column = _parsed(attribute, column.renamed(list(map(str, column.values))))
    if not numerals.units_agree(column.unit, attribute.unit):
        had = f"in {shown(attribute.unit)}" if attribute.unit else "plain"
        raise CellError(f"its numbers are in {shown(column.unit)}, but in training were {had}.")
    if column.kind == attribute.kind and column.utc == attribute.utc:
        return column.numbers()
    if column.is_empty():
        return np.full(len(column.data), np.nan)
    if _KINDS[column.kind] != _KINDS[attribute.kind]:
        raise CellError(
            f"it holds {_KINDS[column.kind]}, but in training it held {_KINDS[attribute.kind]}."
        )
    if column.utc != attribute.utc:
        has, had = ("a", "none") if column.utc else ("no", "one")
        raise CellError(f"its dates have {has} time zone, but those in training had {had}.")
    days: NDArray[Any] = np.floor(column.data / DAY)
    return days if attribute.kind == "date" else column.data * DAY


def _parsed(attribute: Attribute, column: Column) -> Column:
    style = _style(attribute, [text.strip() for text in column.tally()])
    return Reading(attribute.form, style, unit=attribute.unit).convert(column)


def _style(attribute: Attribute, texts: list[str]) -> str:
    if attribute.form == "date":
        return attribute.style or dates.choose_order(texts)
    return numerals.choose_mark(texts, attribute.style or "point")
