"""The cases that a learner gets: which rows, and with what weights."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data.column import Column
from c45fast.data.encode import TrainingSet
from c45fast.data.match import match_values
from c45fast.data.schema import Schema
from c45fast.errors import DataError
from c45fast.learn.weights import Weights, read_weights, weigh_classes
from c45fast.options import Options

HEAVIEST_TOTAL = 2.0**53  # past it, a double no longer counts by ones
LIGHTEST = 1e-100  # leaves room for a case to be divided many times


def weighed_cases(
    training: TrainingSet, options: Options
) -> tuple[TrainingSet, Weights, str | None]:
    """The rows to learn from, their weights, and how the given weights were taken."""
    class_weight = _as_the_classes_are_spelt(options.class_weight, training.schema)
    if training.weights is None and class_weight is None:
        return training, None, None
    if isinstance(class_weight, Mapping):
        training = without_weightless_classes(training, class_weight)
        class_weight = {label: factor for label, factor in class_weight.items() if factor}
    weights, weighting = read_weights(training.weights, options.weighting)
    if class_weight:
        _check_range(weights)
        weights = weigh_classes(weights, training.labels, training.schema, class_weight)
    _check_range(weights)
    return training, None if weights is None or (weights == 1).all() else weights, weighting


def without_weightless_classes(training: TrainingSet, class_weight: Any) -> TrainingSet:
    """Drop the classes whose `class_weight` is 0, as if each of their rows had a weight of 0."""
    if not isinstance(class_weight, Mapping) or all(class_weight.values()):
        return training
    class_weight = _as_the_classes_are_spelt(class_weight, training.schema)
    has_weight = {label: float(factor > 0) for label, factor in class_weight.items()}
    rows = np.flatnonzero(weigh_classes(None, training.labels, training.schema, has_weight))
    without_weight = training.rows_without_weight + len(training.labels) - len(rows)
    return replace(take_rows(training, rows), rows_without_weight=without_weight)


def _as_the_classes_are_spelt(class_weight: Any, schema: Schema) -> Any:
    """A name that is no class may be just one in another letter case, if no other name is."""
    if not isinstance(class_weight, Mapping) or not class_weight:
        return class_weight
    codes = match_values(schema.class_attribute, list(class_weight), in_file=True)
    names, uses = schema.class_names, Counter(codes)
    return {
        names[code] if code >= 0 and uses[code] == 1 else label: factor
        for (label, factor), code in zip(class_weight.items(), codes, strict=True)
    }


def take_rows(training: TrainingSet, rows: NDArray[np.intp]) -> TrainingSet:
    """Some rows of a training set. Its schema keeps only the classes and values that they have."""
    schema = training.schema
    attributes, columns = [], []
    for attribute, whole in zip(schema.attributes, training.columns, strict=True):
        column = whole[rows]
        if attribute.is_categorical:
            used, column = _renumbered(column, len(attribute.values))
            attribute = replace(attribute, values=tuple(attribute.values[i] for i in used))
        attributes.append(attribute)
        columns.append(column)
    used, labels = _renumbered(training.labels[rows], len(schema.classes))
    return replace(
        training,
        schema=replace(schema, attributes=tuple(attributes), classes=schema.classes[used]),
        columns=columns,
        labels=labels.astype(training.labels.dtype),
        weights=None if training.weights is None else training.weights[rows],
        kept=rows if training.kept is None else training.kept[rows],
    )


def _renumbered(codes: NDArray[Any], count: int) -> tuple[list[int], NDArray[Any]]:
    column = Column("category", codes, range(count)).in_order()
    return list(column.values), column.data


def _check_range(weights: Weights) -> None:
    if weights is None:
        return
    if weights.max() > HEAVIEST_TOTAL or weights.sum() > HEAVIEST_TOTAL:
        raise DataError(
            "The weights are too large to be counts of cases: they sum to over 2^53. Scale them "
            "down, or use --weighting relative (weighting='relative' in Python)."
        )
    if not weights.min() >= LIGHTEST:
        raise DataError(
            f"Some weights are too small to compute with: under {LIGHTEST:g} of a case. "
            "Make them larger, or 0 to leave those rows out."
        )
