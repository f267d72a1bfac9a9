"""A rule set in words and as plain data."""

from typing import Any

import numpy as np

from c45fast.amounts import amount
from c45fast.data.schema import Schema
from c45fast.export.conditions import Condition, fold, printable
from c45fast.export.plain import plain_bound
from c45fast.rules.ruleset import RuleSet
from c45fast.rules.wording import Row, RuleList, premise, rule_columns


class RuleRows(RuleList):
    """A rule set's rules, and a last row for the default."""

    def line(self, row: Row) -> str:
        use = f"used {amount(row['used'])}, wrong {amount(row['wrong'])}"
        if row["default"]:
            return printable(f"Default: {self.target} = {row['prediction']}  [{use}]")
        return f"{super().line(row).removesuffix(']')}; {use}]"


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
    words = [premise(c.words(most_values) for c in some) for some in premises]
    columns = rule_columns(words, schema.classes[answer], cases, errors, cases[-1]) | {
        "used": rule_set.used.sum(axis=1).tolist(),
        "wrong": (rule_set.used * is_wrong).sum(axis=1).tolist(),
        "default": (numbers == len(rules)).tolist(),
    }
    return RuleRows.of(columns, schema.target)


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
