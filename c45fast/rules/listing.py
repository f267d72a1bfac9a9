"""A rule set in words and as plain data, and the rule behind each prediction."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.amounts import amount
from c45fast.data.schema import Category, Schema
from c45fast.export.conditions import Condition, fold, printable
from c45fast.export.explain import MOST_VALUES
from c45fast.export.explained_rows import ExplainedRows
from c45fast.export.plain import plain_bound
from c45fast.rules.ruleset import RuleSet
from c45fast.rules.wording import figures_text, premise, rule_text

Row = dict[str, Any]


class RuleRows(list[Row]):
    """A dict for each rule and a last for the default, as `pandas.DataFrame` takes them.

    It prints as a line for each.
    """

    def __init__(self, rows: Iterable[Row] = (), target: str = "class") -> None:
        super().__init__(rows)
        self.target = target

    def __repr__(self) -> str:
        return "\n".join(map(self.line, self))

    def line(self, row: Row) -> str:
        """One rule in words."""
        use = f"used {amount(row['used'])}, wrong {amount(row['wrong'])}"
        if row["default"]:
            return printable(f"Default: {self.target} = {row['prediction']}  [{use}]")
        figures = f"{figures_text(row['cases'], row['coverage'], row['confidence'])}; {use}"
        return rule_text(row["rule"], row["conditions"], self.target, row["prediction"], figures)


def folded_conditions(rule_set: RuleSet, rule: int, schema: Schema) -> list[Condition]:
    """A rule's conditions, one for each attribute. The default has none."""
    return fold(rule_set.conditions(rule, schema)) if rule < len(rule_set.rules) else []


def rule_rows(rule_set: RuleSet, schema: Schema, most_values: int | None = None) -> RuleRows:
    """The rules in order. The default is one more, which covers every case."""
    rules, answer, by_class = rule_set.rules, rule_set.answer, rule_set.used.sum(axis=0)
    cases = np.append(rules.cases, by_class.sum())
    errors = np.append(rules.errors, np.delete(by_class, answer[-1]).sum())
    numbers, is_wrong = np.arange(len(answer)), answer[:, None] != np.arange(len(by_class))
    premises = (folded_conditions(rule_set, rule, schema) for rule in numbers.tolist())
    columns = {
        "rule": (numbers + 1).tolist(),
        "conditions": [premise(c.words(most_values) for c in some) for some in premises],
        "prediction": schema.classes[answer].tolist(),
        "cases": cases.tolist(),
        "errors": errors.tolist(),
        "coverage": (cases / cases[-1]).tolist(),
        "confidence": (1 - errors / cases).tolist(),
        "used": rule_set.used.sum(axis=1).tolist(),
        "wrong": (rule_set.used * is_wrong).sum(axis=1).tolist(),
        "default": (numbers == len(rules)).tolist(),
    }
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return RuleRows(rows, schema.target)


def to_text(rule_set: RuleSet, schema: Schema, most_rules: int | None) -> str:
    """A line for each rule, or for the `most_rules` that are used most, and one for the default."""
    rows = rule_rows(rule_set, schema)
    if most_rules is None or len(rows) - 1 <= most_rules:
        return repr(rows)
    most_used = np.argsort([-row["used"] for row in rows[:-1]], kind="stable")[:most_rules]
    shown = RuleRows((rows[rule] for rule in [*np.sort(most_used), -1]), schema.target)
    return f"{shown}\n\nShowing the {most_rules:,} most used of {len(rows) - 1:,} rules."


def to_dict(rule_set: RuleSet, schema: Schema) -> dict[str, Any]:
    """The rules in order and the default, as plain data."""
    names, entries = schema.class_names, []
    for rule, row in enumerate(rule_rows(rule_set, schema, most_values=0)):
        used = zip(names, rule_set.used[rule].tolist(), strict=True)
        entries.append(
            {
                "conditions": list(map(_plain, folded_conditions(rule_set, rule, schema))),
                "class": names[rule_set.answer[rule]],
                "cases": row["cases"],
                "errors": row["errors"],
                "weights": {name: weight for name, weight in used if weight},
            }
        )
    default = {key: entries[-1][key] for key in ("class", "weights")}
    return {"rules": entries[:-1], "default": default}


def _plain(condition: Condition) -> dict[str, Any]:
    attribute = condition.attribute
    plain: dict[str, Any] = {"attribute": attribute.name}
    if attribute.is_categorical:
        return plain | {"not in" if condition.negated else "in": condition.values}
    bounds = ((">", condition.above), ("<=", condition.at_most))
    return plain | {sign: plain_bound(attribute, x) for sign, x in bounds if x is not None}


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
