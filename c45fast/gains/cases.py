"""The cases at a node: every training row, with the weight of the part of it that gets there."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import WEIGHT_TOLERANCE
from c45fast.data.encode import TrainingSet
from c45fast.data.schema import Attribute
from c45fast.export.conditions import Condition, fold, printable

MOST_VALUES = 20  # in the words for one condition
MOST_CLASSES = 12


@dataclass(frozen=True, eq=False)
class NodeCases:
    """A row that does not reach the node has a weight of 0."""

    training: TrainingSet
    weights: NDArray[np.float64]
    fills_missing: bool  # whether a missing value goes whole down one branch
    path: tuple[Condition, ...] = ()

    @cached_property
    def by_class(self) -> NDArray[np.float64]:
        """The weight of each class."""
        return self.count(slice(None))

    @property
    def weight(self) -> float:
        """The weight of all the cases."""
        return float(self.by_class.sum())

    @property
    def errors(self) -> float:
        """The weight outside the largest class."""
        return self.weight - float(self.by_class.max())

    @property
    def place(self) -> str:
        """The node, in words."""
        return " and ".join(c.words(MOST_VALUES) for c in fold(self.path)) or "the root"

    def describe(self) -> str:
        """`14 cases (5 no, 9 yes)`."""
        names, present = self.training.schema.class_names, np.flatnonzero(self.by_class)
        between = " " if all(name[:1].isalpha() for name in names) else " of class "
        mix = [count_text(self.by_class[c]) + between + names[c] for c in present[:MOST_CLASSES]]
        return printable(
            f"{cases_text(self.weight)} ({', '.join(mix + ['...'] * (len(mix) < len(present)))})"
        )

    def count(self, rows: slice | NDArray[np.bool_]) -> NDArray[np.float64]:
        """The weight of each class among some rows."""
        labels, n_classes = self.training.labels, len(self.training.schema.classes)
        return np.asarray(np.bincount(labels[rows], self.weights[rows], n_classes), np.float64)

    def column(self, attribute: Attribute) -> NDArray[Any]:
        """An attribute's encoded cells."""
        column: NDArray[Any] = self.training.columns[self._positions[attribute.name]]
        return column

    def lacking(self, attribute: Attribute) -> NDArray[np.bool_]:
        """The rows whose value of an attribute is missing."""
        return is_missing(attribute, self.column(attribute))

    def meeting(self, condition: Condition) -> NDArray[np.bool_]:
        """The rows that go whole down a condition's branch."""
        lacking = self.lacking(condition.attribute)
        known = holds(condition, self.column(condition.attribute))
        return np.where(lacking, condition.or_missing, known)

    def mode(self, attribute: Attribute) -> NDArray[Any]:
        """An attribute's most common known value, as an array of one; or of none."""
        known = ~self.lacking(attribute) & (self.weights > 0)
        values, codes = np.unique(self.column(attribute)[known], return_inverse=True)
        return values[[most_common(np.bincount(codes, self.weights[known]))] if len(values) else []]

    def share(self, condition: Condition) -> float:
        """The fraction of an unknown case that is sent after the known ones down a branch."""
        if self.fills_missing:
            return 0.0
        known = self.weights[~self.lacking(condition.attribute)].sum()
        return float(self.weights[self.meeting(condition)].sum() / known) if known else 0.0

    def below(self, condition: Condition) -> Self:
        """The cases that go down a branch."""
        divided = self.lacking(condition.attribute) * self.share(condition)
        weights = self.weights * (self.meeting(condition) + divided)
        return replace(self, weights=weights, path=(*self.path, condition))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {a.name: i for i, a in enumerate(self.training.schema.attributes)}


def is_missing(attribute: Attribute, cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each of an attribute's encoded cells has no value."""
    return cells < 0 if attribute.is_categorical else np.isnan(cells)


def holds(condition: Condition, cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each of some known, encoded values meets a condition."""
    if condition.attribute.is_categorical:
        return np.isin(cells, condition.codes, invert=condition.negated)
    meets = np.ones(len(cells), bool)
    # NumPy would round a plain float to the type of narrower cells.
    if condition.above is not None:
        meets &= cells > np.float64(condition.above)
    if condition.at_most is not None:
        meets &= cells <= np.float64(condition.at_most)
    return meets


def most_common(weights: NDArray[Any]) -> int:
    """The first place of the greatest weight."""
    return int(np.argmax(weights >= weights.max() - WEIGHT_TOLERANCE))


def entropy(weights: NDArray[Any]) -> float:
    """The entropy of some weights, in bits."""
    shares = weights[weights > 0] / weights.sum()
    return float(-(shares * np.log2(shares)).sum()) + 0.0


def count_text(weight: float) -> str:
    """A weight, with a fraction only if it has one."""
    return f"{weight:.4g}" if weight < 1 else f"{weight:.3f}".rstrip("0").removesuffix(".")


def cases_text(weight: float) -> str:
    """`1 case` or `2.5 cases`."""
    return f"{count_text(weight)} case{'s' * (count_text(weight) != '1')}"


def figure(number: float) -> str:
    """An entropy, a gain or an estimate, as it is printed."""
    return f"{number:z.3f}"
