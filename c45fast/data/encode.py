"""Tables in memory, encoded for the kernels."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data import cells
from c45fast.data.arrays import CellTypeError, as_dates_if_whole_days
from c45fast.data.column import CellError, Column
from c45fast.data.frames import Frame, as_frame, check_distinct, positional_names
from c45fast.data.labels import encode_classes, label_column, sample_weights
from c45fast.data.limits import (
    MAX_CATEGORIES,
    MAX_CELL_LENGTH,
    MAX_COLUMNS,
    MAX_ROWS,
    check_limit,
)
from c45fast.data.match import absent_columns, as_they_are, conform, match_names, matched
from c45fast.data.options import find_column, shown
from c45fast.data.schema import Attribute, Columns, Schema, Source
from c45fast.errors import DataError, DataWarning, OptionError

WEIGHTS = "the weights"  # why a weight column is left out
UNSEEN = -1  # the label of a class that training never saw
NO_CLASS = -2  # the label of a row whose class is missing


@dataclass(frozen=True)
class TrainingSet:
    """The rows that have a class and a weight above 0, encoded."""

    schema: Schema
    columns: Columns
    labels: NDArray[Any]  # indexes into schema.classes
    weights: NDArray[np.float64] | None  # as given
    rows_without_class: int = 0
    rows_without_weight: int = 0
    kept: NDArray[np.intp] | None = None  # the rows of X that remain, unless all do


def encode_training(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    categorical: Any = None,
    all_categorical: bool = False,
) -> TrainingSet:
    """Find the schema of a table, and encode the table by it.

    `categorical` gives columns by name, by position or as a mask. With `all_categorical`, each
    distinct number is a category. A column that is left out raises a DataWarning.
    """
    frame, target = as_frame(X), label_column(y)
    _check_shape(frame, len(target.data))
    names = frame.names or positional_names(frame.width)
    check_distinct(names, "X")
    declared = declared_columns(categorical, names)
    source = Source.from_dict(frame.notes["source"]) if frame.notes else None
    weight_column = source.options.weight if source else None
    if sample_weight is None and weight_column in names:
        sample_weight = frame.column(names.index(weight_column)).numbers()
    weights = None if sample_weight is None else sample_weights(sample_weight, frame.rows)
    kept, without_class = _usable_rows(target, weights)
    if kept is not None:
        target, weights = target.take(kept), None if weights is None else weights[kept]
    classes, labels = encode_classes(target, y)

    left_out = dict(frame.notes.get("left_out", ()))
    for i in declared:
        left_out.pop(names[i], None)
    attributes, columns = _encode_columns(frame, names, kept, declared, all_categorical, left_out)
    if frame.offset is None:
        warn_of(left_out, attributes)

    name = _target_name(y, source)
    named = frame.names is not None
    schema = Schema(
        tuple(attributes), classes, name, tuple(names), named, tuple(left_out.items()), source
    )
    without_weight = frame.rows - len(labels) - without_class
    return TrainingSet(schema, columns, labels, weights, without_class, without_weight, kept)


def _target_name(y: Any, source: Source | None) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else (source and source.options.target) or "class"


def _check_shape(frame: Frame, labels: int) -> None:
    shape = (frame.rows, frame.width)
    for size, what in zip(shape, ("sample(s)", "feature(s)"), strict=True):
        if not size and (frame.offset is None or not frame.rows):
            raise DataError(f"X has 0 {what} (shape={shape}) while a minimum of 1 is required.")
    check_limit(frame.rows, MAX_ROWS, "rows", "X")
    check_limit(frame.width, MAX_COLUMNS, "columns", "X")
    if labels != frame.rows:
        raise DataError(f"X has {frame.rows:,} rows, but y has {labels:,}: they must be as many.")


def declared_columns(categorical: Any, names: list[str]) -> set[int]:
    """The positions of the columns that the `categorical` option gives."""
    if categorical is None:
        return set()
    many = isinstance(categorical, Iterable) and not isinstance(categorical, str)
    keys = list(categorical) if many else [categorical]
    if keys and all(isinstance(key, bool | np.bool_) for key in keys):
        if len(keys) != len(names):
            raise OptionError(f"categorical is a mask of {len(keys)}, for {len(names)} columns.")
        return {i for i, key in enumerate(keys) if key}
    return {find_column(names, str(key), "categorical", "X") for key in keys}


def _usable_rows(
    target: Column, weights: NDArray[np.float64] | None
) -> tuple[NDArray[np.intp] | None, int]:
    """The rows to keep, unless that is all of them, and how many have no class."""
    dropped = target.gaps()
    without_class = int(np.count_nonzero(dropped))
    if weights is not None:
        dropped = dropped | (weights == 0)
    if dropped.all():
        which = "row" if weights is None else "row of weight above zero"
        raise DataError(f"No {which} has a class: y is missing (NaN or None) in all of them.")
    return np.flatnonzero(~dropped) if dropped.any() else None, without_class


def _encode_columns(
    frame: Frame,
    names: list[str],
    kept: NDArray[np.intp] | None,
    declared: set[int],
    discrete: bool,
    left_out: dict[str, str],
) -> tuple[list[Attribute], Columns]:
    """The attributes and their data. Columns in `left_out` are skipped, and others join them."""
    if frame.matrix is not None and not declared and not discrete:
        return list(map(Attribute, names)), (frame.matrix if kept is None else frame.matrix[kept]).T
    attributes, columns = [], []
    for i, name in enumerate(names):
        found = left_out.get(name) or _encode_column(frame, i, name, kept, i in declared, discrete)
        if isinstance(found, str):
            left_out[name] = found
        else:
            attributes.append(found[0])
            columns.append(found[1])
    return attributes, columns


def _encode_column(
    frame: Frame, i: int, name: str, kept: NDArray[np.intp] | None, declared: bool, discrete: bool
) -> tuple[Attribute, NDArray[Any]] | str:
    """A column's attribute and data, or the reason to leave it out."""
    column = None
    try:
        column = frame.column(i) if kept is None else frame.column(i).take(kept)
        typed = column
        if not declared and not column.declared:
            if i == 0 and not frame.offset and cells.numbers_the_rows(name, column):
                return cells.ROW_NUMBERS
            if column.style == "inexact":
                typed = cells.Reading("number").convert(column)
            elif kept is None and cells.are_plainly_names(column.values, len(column.data)):
                return cells.IDENTIFIER
            elif len(column.values) > cells.FEW_NUMBERS:
                reading = cells.decide_in_frame(column.tally())
                if reading.form == "identifier":
                    return cells.IDENTIFIER
                typed = reading.convert(column)
        typed = as_dates_if_whole_days(typed)
        # An empty column has no type. As categories, it takes whatever new data holds.
        if declared or discrete or typed.kind == "category" or typed.is_empty():
            return _categories(name, typed)
        return Attribute(name, typed.kind, (), typed.style, typed.utc, typed.unit), typed.numbers()
    except CellError as error:
        raise _placed(error, name, column, kept) from None


def _categories(name: str, typed: Column) -> tuple[Attribute, NDArray[Any]]:
    """Numbers and dates keep the way that they were written, since new data will have it too."""
    where, column = f"Column {shown(name)}", typed.as_categories().in_order()
    style = "" if typed.kind == "category" else typed.style
    check_limit(len(column.values), MAX_CATEGORIES, "categories", where)
    if column.values and isinstance(column.values[0], str):
        check_limit(max(map(len, column.values)), MAX_CELL_LENGTH, "characters in a cell", where)
    return Attribute(name, "category", tuple(column.values), style, unit=typed.unit), column.data


def _placed(
    error: CellError,
    name: str,
    column: Column | None,
    kept: NDArray[np.intp] | None,
    training: bool = True,
) -> DataError:
    row = error.row if column is None else column.row_of(error)
    if row is not None and column is not None and kept is not None:
        row = int(kept[row])
    placed = error.placed("X" if row is None else f"X, row {row}", name, training)
    return CellTypeError(str(placed)) if isinstance(error, CellTypeError) else placed


def warn_of(left_out: dict[str, str], attributes: list[Attribute]) -> None:
    """Name the columns that were left out unasked, and refuse if no other is left."""
    notice = cells.notice(left_out.items())
    if not attributes:
        raise DataError(f"No column is left to learn from. {notice}")
    if notice:
        warnings.warn(notice, DataWarning, stacklevel=4)


def encode_new(schema: Schema, X: Any, unseen: dict[str, int] | None = None) -> Columns:
    """Encode a table by a model's schema.

    A category that training never saw is missing. If `unseen` is given, the number of such cells
    is added to it under the column's name.
    """
    frame = as_frame(X)
    if frame.matrix is not None and schema.all_numbers and frame.width == len(schema.inputs):
        return frame.matrix.T
    if not frame.rows and not frame.width:
        return [np.empty(0, np.int8 if a.is_categorical else np.float64) for a in schema.attributes]
    columns = []
    for attribute, i in zip(schema.attributes, _positions(schema, frame), strict=True):
        data = as_they_are(attribute, frame.held(i))
        columns.append(_conformed(attribute, frame, i, unseen) if data is None else data)
    return columns


def _conformed(
    attribute: Attribute, frame: Frame, i: int, unseen: dict[str, int] | None
) -> NDArray[Any]:
    column = None
    try:
        column = frame.column(i)
        data, count = conform(attribute, column, in_file=bool(frame.notes))
    except CellError as error:
        raise _placed(error, attribute.name, column, None, training=False) from None
    if count and unseen is not None:
        unseen[attribute.name] = unseen.get(attribute.name, 0) + count
    return data


def _positions(schema: Schema, frame: Frame) -> list[int]:
    if frame.names is not None and tuple(frame.names) != schema.inputs:
        wanted = [attribute.name for attribute in schema.attributes]
        found = match_names(wanted, frame.names, loose=bool(frame.notes))
        absent = [name for name, i in zip(wanted, found, strict=True) if i is None]
        if not absent:
            return [i for i in found if i is not None]
        if schema.named:
            raise absent_columns("X", absent, frame.names)
    if frame.width != len(schema.inputs):
        raise DataError(
            f"X has {frame.width} features, but c45fast is expecting {len(schema.inputs)} "
            "features as input."
        )
    return schema.positions


def encode_labels(schema: Schema, y: Any) -> NDArray[np.int32]:
    """Each row's index into `schema.classes`, or UNSEEN, or NO_CLASS."""
    return match_labels(schema, label_column(y), in_file=False)


def match_labels(schema: Schema, column: Column, in_file: bool) -> NDArray[np.int32]:
    """`encode_labels`, for a column."""
    column, codes = matched(schema.class_attribute, column, in_file)
    return np.array([*codes, NO_CLASS], np.int32).take(column.data)
