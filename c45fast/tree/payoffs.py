"""What each decision costs or pays under each class, and the decisions that follow from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from c45fast.data.match import match_values
from c45fast.data.options import listed, shown
from c45fast.data.schema import Category, Schema
from c45fast.errors import OptionError
from c45fast.tasks import pieces
from c45fast.tree.tree import Tree

TIE = 1e-9  # of each amount
LARGEST_AMOUNT = 1e100  # so that no sum overflows
CELLS_AT_ONCE = 2**20
CELLS_IN_CACHE = 2**15  # also too few to wake BLAS's threads, which would then spin


class Choices(NamedTuple):
    """Each row's best decision, as an index into the decisions, and its expected value."""

    decision: NDArray[np.intp]
    value: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Payoffs:
    """A matrix of decisions, in the order given, by classes, in the schema's order."""

    decisions: tuple[Category, ...]
    matrix: NDArray[np.float64]
    is_cost: bool  # whether less is better

    @classmethod
    def from_dict(
        cls, given: Mapping[Any, Mapping[Any, Any]], schema: Schema, is_cost: bool, where: str
    ) -> Self:
        """Check `{decision: {class: amount}}` against the classes. Errors begin with `where`."""
        decisions = tuple(_decision(decision, where) for decision in given)
        if len(set(map(str, decisions))) < len(decisions):
            raise OptionError(f"{where}: two decisions have one name.")
        rows = [_amounts(row, schema, f"{where}, decision {shown(d)}") for d, row in given.items()]
        return cls(decisions, np.array(rows, np.float64), is_cost)

    def to_dict(self, schema: Schema) -> dict[Category, dict[Category, float]]:
        """The reverse of `from_dict`."""
        rows = (dict(zip(schema.classes.tolist(), r, strict=True)) for r in self.matrix.tolist())
        return dict(zip(self.decisions, rows, strict=True))

    def narrowed(self, whole: Schema, part: Schema) -> Self:
        """The matrix for a schema that has only some of another's classes."""
        kept = [whole.class_attribute.codes[label] for label in part.class_attribute.values]
        return replace(self, matrix=self.matrix[:, kept])

    @property
    def noun(self) -> str:
        """What an amount is called: "cost" or "payoff"."""
        return "cost" if self.is_cost else "payoff"

    @property
    def columns(self) -> list[str]:
        """The names of the outputs for the decision and its expected value."""
        return ["decision", f"expected_{self.noun}"]

    @property
    def names(self) -> list[str]:
        """The decisions as text."""
        return list(map(str, self.decisions))

    @property
    def uniform(self) -> tuple[Category, ...]:
        """The decisions for a column of one type: as text, if they are of several."""
        return tuple(self.names) if self.labels.dtype == object else self.decisions

    @cached_property
    def labels(self) -> NDArray[Any]:
        """The decisions as an array, each of the type that it was given in."""
        is_mixed = len(set(map(type, self.decisions))) > 1
        return np.array(self.decisions, object if is_mixed else None)

    @cached_property
    def loss_bounds(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The matrix as costs, with each amount moved down by the tolerance, and moved up."""
        losses, slack = self.matrix if self.is_cost else -self.matrix, TIE * np.abs(self.matrix)
        return losses - slack, losses + slack

    def expected(self, probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
        """The expected value of every decision, a row for each row of probabilities."""
        return probabilities @ self.matrix.T

    def best(self, probabilities: NDArray[np.float64]) -> Choices:
        """The best decision for each row of probabilities.

        Of tied decisions, the first listed wins. One is tied with the best if changing the amounts
        by a part in 10^9 could make it so.
        """
        low, high = (bound @ probabilities.T for bound in self.loss_bounds)
        decision = (low <= high.min(axis=0)).argmax(axis=0)
        amounts = self.matrix.take(decision, axis=0)
        return Choices(decision, np.einsum("ij,ij->i", probabilities, amounts) + 0.0)

    def best_in_pieces(self, n_rows: int, weigh: Callable[[slice], NDArray[np.float64]]) -> Choices:
        """`best`, in bounded memory: `weigh` is asked for some rows' probabilities at a time."""
        choices = Choices(np.empty(n_rows, np.intp), np.empty(n_rows))
        width = max(self.matrix.shape)
        for rows in pieces(n_rows, CELLS_AT_ONCE // width):
            probabilities, decision, value = (
                weigh(rows),
                choices.decision[rows],
                choices.value[rows],
            )
            for few in pieces(len(value), CELLS_IN_CACHE // width):
                decision[few], value[few] = self.best(probabilities[few])
        return choices

    def at_nodes(self, tree: Tree, nodes: NDArray[np.integer]) -> Choices:
        """The best decision at each of some nodes of a tree."""
        return self.best_in_pieces(len(nodes), lambda rows: tree.probabilities(nodes[rows]))


def amount_text(amount: float) -> str:
    """A cost or payoff, rounded for reading."""
    return f"{amount:,.2f}".removesuffix(".00") if 10 <= abs(amount) < 1e15 else f"{amount:.4g}"


def _decision(given: Any, where: str) -> Category:
    decision = given.item() if isinstance(given, np.generic) else given
    if not isinstance(decision, Category) or decision != decision or decision == "":
        raise OptionError(f"{where}: a decision must be a name or a number, not {shown(given)}.")
    return decision


def _amounts(row: Mapping[Any, Any], schema: Schema, where: str) -> list[float]:
    keys, names = list(row), schema.class_names
    amounts: dict[int, float] = {}
    for key, code in zip(keys, match_values(schema.class_attribute, keys, True), strict=True):
        amount: Any = row[key]
        if code < 0:
            raise OptionError(f"{where}: {shown(key)} is not a class. {_layout(names)}")
        if code in amounts:
            raise OptionError(f"{where}: the class {shown(names[code])} is given twice.")
        if not isinstance(amount, Real) or not abs(row[key]) <= LARGEST_AMOUNT:
            raise OptionError(
                f"{where}, class {shown(key)}: {shown(amount)} is not a number between "
                f"{-LARGEST_AMOUNT:g} and {LARGEST_AMOUNT:g}."
            )
        amounts[code] = float(amount)
    if absent := [name for code, name in enumerate(names) if code not in amounts]:
        raise OptionError(f"{where}: there is no amount for the class {listed(absent)}.")
    return [amounts[code] for code in range(len(names))]


def _layout(names: Sequence[str]) -> str:
    return f"Each decision needs an amount for each class: {listed(names)}."
