"""Cross-validation: each fold is predicted by a model that was fitted without it."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast.aligned import table
from c45fast.data.column import Column
from c45fast.data.encode import TrainingSet
from c45fast.data.match import conform
from c45fast.data.schema import Columns, Schema
from c45fast.errors import OptionError
from c45fast.estimators.base import Classifier
from c45fast.estimators.cases import take_rows
from c45fast.estimators.deciding import as_options, payoffs_of
from c45fast.estimators.parameters import to_plain
from c45fast.estimators.trees import C45Classifier, fit_together
from c45fast.learn.builder import Progress
from c45fast.learn.cases import stratified_folds
from c45fast.options import FoldOptions, check_values
from c45fast.tree.payoffs import Payoffs


class Mean(NamedTuple):
    """A figure's mean over the folds, and the standard error of that."""

    mean: float
    standard_error: float


@dataclass(eq=False)
class Result:
    """How a learner did with one setting of the options that are compared."""

    setting: dict[str, float]
    # For each row, as an index into the classes and into the decisions of any costs or payoffs.
    predicted: NDArray[np.int32]
    decided: NDArray[np.int32] | None
    # For each fold.
    errors: list[float] = field(default_factory=list)
    sizes: list[float] = field(default_factory=list)
    models: list[Classifier[Any]] = field(default_factory=list)

    @property
    def error(self) -> Mean:
        """The share of a fold's weight that is misclassified."""
        return _mean(self.errors)

    @property
    def size(self) -> Mean:
        """The size of a fold's model."""
        return _mean(self.sizes)

    def figures(self) -> dict[str, str]:
        """The setting, the error and the size, as text."""
        return {name: f"{value:g}" for name, value in self.setting.items()} | {
            "error": "{:.2%} +- {:.2%}".format(*self.error),
            "size": "{:,.1f} +- {:,.1f}".format(*self.size),
        }

    def __repr__(self) -> str:
        return ", ".join(f"{name} {figure}" for name, figure in self.figures().items())


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """What `cross_validate` found. Its rows are those that have a class and a weight above 0."""

    results: list[Result]
    fold: NDArray[np.intp]  # of each row
    training: TrainingSet
    payoffs: Payoffs | None

    @property
    def classes(self) -> NDArray[Any]:
        """The classes of the whole table."""
        return self.training.schema.classes

    @property
    def best(self) -> Result:
        """The result of least mean error; of equals, the one with the smallest models."""
        return min(self.results, key=lambda r: (round(r.error.mean, 12), r.size.mean))

    def confusion_matrix(self, result: Result | None = None) -> NDArray[Any]:
        """Actual classes by predicted ones, over all the folds; by default, of the best result."""
        n, training = len(self.classes), self.training
        cells = training.labels.astype(np.int64) * n + (result or self.best).predicted
        return np.bincount(cells, training.weights, n * n).reshape(n, n)

    def tabulate(self, figures: Callable[[Result], dict[str, str]] = Result.figures) -> str:
        """A line of figures for each result. Among several, the best is marked."""
        cells, best = list(map(figures, self.results)), self.best
        marks = ["<- least error" * (len(cells) > 1 and one is best) for one in self.results]
        rows = [[*row.values(), mark] for row, mark in zip(cells, marks, strict=True)]
        return table([[*cells[0], ""], *rows], ">")

    def __repr__(self) -> str:
        return self.tabulate()


def cross_validate(
    model: Classifier[Any],
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    folds: int = FoldOptions.folds,
    random_state: int = FoldOptions.random_state,
    confidence: Iterable[float] | float | None = None,
    min_cases: Iterable[float] | float | None = None,
    keep_models: bool = False,
) -> CrossValidation:
    """Measure a classifier on seeded, stratified folds. It is not itself fitted or changed.

    Every pair of the values given for `confidence` and `min_cases` gets a result, on the same
    folds. With `keep_models`, each result also has its folds' models.
    """
    if not isinstance(model, Classifier):
        raise OptionError("The first argument must be a classifier, such as C45Classifier().")
    options = FoldOptions(folds=folds, random_state=random_state)
    check_values(options)
    settings = settings_of(model, min_cases=min_cases, confidence=confidence)
    return validate(model, model.encode(X, y, sample_weight), settings, options, keep_models)


def settings_of(model: Classifier[Any], **compared: Any) -> list[dict[str, float]]:
    """Every combination of some options' values, checked. The last option changes fastest."""
    choices = {}
    for name, given in compared.items():
        if given is not None:
            values = to_plain(given)
            choices[name] = values if isinstance(values, list) else [values]
            if not choices[name]:
                raise OptionError(f"{name} has no value to compare")
    settings = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    for setting in settings:
        copy(model).set_params(**setting).check_options()
    if "confidence" in choices and not model.get_params().get("prune", True):
        raise OptionError("confidence cannot be compared with prune=False")
    return settings


def validate(
    model: Classifier[Any],
    training: TrainingSet,
    settings: list[dict[str, float]],
    options: FoldOptions,
    keep_models: bool = False,
    progress: Progress = None,
) -> CrossValidation:
    """`cross_validate`, for a table that is already encoded."""
    n_rows = len(training.labels)
    if options.folds > n_rows:
        raise OptionError(
            f"folds is {options.folds:,}, more than the rows: {n_rows:,}. "
            "Ask for fewer with --folds (folds= in Python)."
        )
    fold = stratified_folds(training.labels, options.folds, options.random_state)
    payoffs = payoffs_of(model, training.schema)
    results = [
        Result(setting, np.empty(n_rows, np.int32), np.empty(n_rows, np.int32) if payoffs else None)
        for setting in settings
    ]
    for number in range(options.folds):
        if progress is not None:
            progress("cross-validating", number / options.folds)
        models = _fitted(model, settings, take_rows(training, np.flatnonzero(fold != number)))
        rows = np.flatnonzero(fold == number)
        columns = list(_as_new_data(training, rows, models[0].schema_))
        for result, fitted in zip(results, models, strict=True):
            if payoffs:
                fitted = _deciding(fitted, payoffs, training.schema)
            _record(result, fitted, training, rows, columns)
            if keep_models:
                result.models.append(fitted)
    return CrossValidation(results, fold, training, payoffs)


def _fitted(
    model: Classifier[Any], settings: list[dict[str, float]], training: TrainingSet
) -> list[Classifier[Any]]:
    """With no matrix yet: it would name any class that the fold lacks."""
    models = [copy(model).set_params(costs=None, payoffs=None, **setting) for setting in settings]
    trees = [one for one in models if isinstance(one, C45Classifier)]
    if len(trees) > 1:
        fit_together(trees, training)
        return models
    return [one.fit_encoded(training) for one in models]


def _deciding(model: Classifier[Any], payoffs: Payoffs, whole: Schema) -> Classifier[Any]:
    matrix = as_options(payoffs.narrowed(whole, model.schema_), model.schema_)
    return (
        model.with_costs(matrix["costs"])
        if payoffs.is_cost
        else model.with_payoffs(matrix["payoffs"])
    )


def _as_new_data(whole: TrainingSet, rows: NDArray[np.intp], schema: Schema) -> Iterator[Any]:
    """Some rows' columns, encoded by a fold's schema: a category that it lacks is missing."""
    for known, own, column in zip(
        whole.schema.attributes, schema.attributes, whole.columns, strict=True
    ):
        is_same = len(own.values) == len(known.values)
        cells = column[rows]
        yield cells if is_same else conform(own, Column("category", cells, known.values))[0]


def _record(
    result: Result,
    model: Classifier[Any],
    whole: TrainingSet,
    rows: NDArray[np.intp],
    columns: Columns,
) -> None:
    codes = whole.schema.class_attribute.codes
    in_whole = np.array([codes[label] for label in model.classes_.tolist()])
    result.predicted[rows] = predicted = in_whole[model.classify_encoded(columns)]
    if result.decided is not None:
        result.decided[rows] = model.decide_encoded(columns).decision
    weights = None if whole.weights is None else whole.weights[rows] / whole.weights[rows].max()
    result.errors.append(float(np.average(predicted != whole.labels[rows], weights=weights)))
    result.sizes.append(model.size_)


def _mean(figures: list[float]) -> Mean:
    return Mean(float(np.mean(figures)), float(np.std(figures, ddof=1) / np.sqrt(len(figures))))
