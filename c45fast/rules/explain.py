"""The rule behind each prediction."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from c45fast.data.schema import Category, Schema
from c45fast.export.conditions import Condition
from c45fast.export.explain import MOST_VALUES
from c45fast.export.explained_rows import ExplainedRows
from c45fast.rules.listing import folded_conditions, rule_rows
from c45fast.rules.ruleset import RuleSet


@dataclass(frozen=True, repr=False)
class RuleExplanation:
    """Why one row got its class."""

    prediction: Category
    probabilities: dict[Category, float]
    rule: int | None  # the number of the first rule that covers the row; None if none does
    conditions: tuple[Condition, ...]  # one for each attribute
    reason: str  # in words, on one line

    def __repr__(self) -> str:
        return self.reason


class RuleExplanations(ExplainedRows[RuleExplanation]):
    """A `RuleExplanation` for each row of a table, made when it is asked for."""

    def __init__(
        self, rule_set: RuleSet, schema: Schema, lines: list[str], fired: NDArray[np.int64]
    ) -> None:
        self._rule_set, self._schema, self._lines, self._fired = rule_set, schema, lines, fired

    def __len__(self) -> int:
        return len(self._fired)

    def _explain(self, row: int) -> RuleExplanation:
        rule_set, rule, classes = self._rule_set, self._fired.item(row), self._schema.classes
        return RuleExplanation(
            classes.item(rule_set.answer.item(rule)),
            dict(zip(classes.tolist(), rule_set.probabilities[rule].tolist(), strict=True)),
            rule + 1 if rule < len(rule_set.rules) else None,
            tuple(folded_conditions(rule_set, rule, self._schema)),
            self._lines[rule],
        )

    def coded_reasons(self) -> tuple[list[str], NDArray[np.int64]]:
        """Some reasons, and each row's index among them."""
        return self._lines, self._fired


def reason_lines(rule_set: RuleSet, schema: Schema) -> list[str]:
    """The reason that each rule gives."""
    rows = rule_rows(rule_set, schema, MOST_VALUES)
    return list(map(rows.line, rows))
