"""A rule set as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from c45fast.data.schema import Schema
from c45fast.export.conditions import Condition
from c45fast.tree.tree import spans, starts


@dataclass(frozen=True, eq=False)
class ConditionTable:
    """Conditions, each a branch of a tree. A missing value meets none, negated or not."""

    attribute: NDArray[np.int32]
    negated: NDArray[np.bool_]  # `>` and `not in`, for `<=` and `in`
    threshold: NDArray[np.float64]  # 0 unless the attribute is numeric
    value_start: NDArray[np.int64]
    values: NDArray[np.int32]  # categories, ascending

    @classmethod
    def of(cls, conditions: Sequence[Condition], schema: Schema) -> Self:
        """The table of some conditions, none of which has two bounds."""
        place = {attribute.name: i for i, attribute in enumerate(schema.attributes)}
        bounds = (c.at_most if c.above is None else c.above for c in conditions)
        return cls(
            np.array([place[c.attribute.name] for c in conditions], np.int32),
            np.array([c.negated or c.above is not None for c in conditions], bool),
            np.array([0 if bound is None else bound for bound in bounds], np.float64),
            starts(np.array([len(c.codes) for c in conditions], np.int64)),
            np.fromiter(chain.from_iterable(c.codes for c in conditions), np.int32),
        )

    def condition(self, i: int, schema: Schema) -> Condition:
        """One of the conditions that `of` was given."""
        attribute, negated = schema.attributes[self.attribute.item(i)], self.negated.item(i)
        if attribute.is_categorical:
            codes = self.values[self.value_start[i] : self.value_start[i + 1]]
            return Condition(attribute, codes=tuple(codes.tolist()), negated=negated)
        bound = self.threshold.item(i)
        return Condition(attribute, above=bound) if negated else Condition(attribute, at_most=bound)


@dataclass(frozen=True, eq=False)
class Rules:
    """Rules, whose conditions are indexes into a table."""

    start: NDArray[np.int64]
    conditions: NDArray[np.int32]
    label: NDArray[np.int32]
    cases: NDArray[np.float64]  # the training weight that each covers, taken alone
    errors: NDArray[np.float64]  # and how much of it is of another class

    def __len__(self) -> int:
        return len(self.label)

    def take(self, rules: NDArray[np.integer]) -> "Rules":
        """Some of the rules, in the given order."""
        sizes = np.diff(self.start)[rules]
        conditions = self.conditions[spans(self.start[rules], sizes)]
        figures = self.label[rules], self.cases[rules], self.errors[rules]
        return Rules(starts(sizes), conditions, *figures)

    def grouped(self, keys: NDArray[np.int32]) -> list["Rules"]:
        """The rules that have each key, from the lowest key up."""
        order, bounds = keys.argsort(kind="stable"), np.unique(starts(np.bincount(keys)))
        return [self.take(order[first:last]) for first, last in pairwise(bounds)]

    @staticmethod
    def joined(parts: Sequence["Rules"]) -> "Rules":
        """Lists of rules, one after another."""
        none = np.empty(0, np.int32)
        return Rules(
            starts(np.concatenate([none, *(np.diff(part.start) for part in parts)])),
            np.concatenate([none, *(part.conditions for part in parts)]),
            np.concatenate([none, *(part.label for part in parts)]),
            np.concatenate([np.empty(0), *(part.cases for part in parts)]),
            np.concatenate([np.empty(0), *(part.errors for part in parts)]),
        )


@dataclass(frozen=True)
class Outcome:
    """What training found, beside the rules."""

    default: int  # the class of a row that no rule covers
    leaves: int  # of the unpruned tree
    used: NDArray[np.float64]  # see RuleSet.used; flat


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules in order. A row gets the class of the first that covers it.

    Where an array has an entry more than there are rules, the last is the default's.
    """

    table: ConditionTable
    rules: Rules
    outcome: Outcome

    @cached_property
    def answer(self) -> NDArray[np.int64]:
        """The class that each rule gives."""
        return np.append(self.rules.label, self.outcome.default).astype(np.int64)

    @property
    def used(self) -> NDArray[np.float64]:
        """The weight of each class among the training cases that each rule was first to cover."""
        return self.outcome.used.reshape(len(self.rules) + 1, -1)

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        """`used`, with one more case for the rule's class and one shared among all classes.

        The rule's class first counts for no less than any other, so it is always the likeliest.
        """
        weights = self.used + 1 / self.used.shape[1]
        most = weights.max(axis=1)
        lead = np.maximum(1, 1e-12 * most)  # one case would be lost in rounding a huge weight
        weights[np.arange(len(weights)), self.answer] = most + lead
        shares: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
        return shares

    def conditions(self, rule: int, schema: Schema) -> list[Condition]:
        """A rule's conditions."""
        indexes = self.rules.conditions[self.rules.start[rule] : self.rules.start[rule + 1]]
        return [self.table.condition(i, schema) for i in indexes.tolist()]
