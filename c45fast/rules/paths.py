"""A tree as one rule for each leaf."""

from collections.abc import Iterator

import numpy as np

from c45fast.data.schema import Schema
from c45fast.export.conditions import Condition, Conditions
from c45fast.export.text import decision_text
from c45fast.rules.wording import Row, RuleList, premise, rule_columns
from c45fast.tree.payoffs import Payoffs
from c45fast.tree.tree import Tree


class PathRules(RuleList):
    """A rule for each leaf, with its decision if it has one."""

    def line(self, row: Row) -> str:
        line = super().line(row)
        if "decision" not in row:
            return line
        noun = "cost" if "expected_cost" in row else "payoff"
        return f"{line} {decision_text(row['decision'], noun, row[f'expected_{noun}'])}"


def path_rules(tree: Tree, schema: Schema, payoffs: Payoffs | None = None) -> PathRules:
    """The rules, in the order in which the tree is printed."""
    found, premises = zip(*_leaves(tree, schema), strict=True)
    leaves = np.array(found)
    labels = schema.classes[tree.majority[leaves]]
    columns = rule_columns(
        premises, labels, tree.weight[leaves], tree.errors[leaves], tree.weight[0]
    )
    columns["node"] = found
    if payoffs is not None:
        decision, value = payoffs.at_nodes(tree, leaves)
        decided = payoffs.labels[decision].tolist(), value.tolist()
        columns |= dict(zip(payoffs.columns, decided, strict=True))
    return PathRules.of(columns, schema.target)


def _leaves(tree: Tree, schema: Schema) -> Iterator[tuple[int, str]]:
    """Each leaf and its conditions. A condition is worded once, however many paths share it."""
    into, first, tested = Conditions(tree, schema).into, tree.child_start.tolist(), tree.attribute
    pending: list[tuple[int, dict[int, Condition], dict[int, str]]] = [(0, {}, {})]
    while pending:
        node, path, words = pending.pop()
        attribute = tested.item(node)
        if attribute < 0:
            yield node, premise(words.values())
        for child in reversed(range(first[node], first[node + 1])):
            condition = path[attribute].both(into(child)) if attribute in path else into(child)
            below = path | {attribute: condition}, words | {attribute: condition.words()}
            pending.append((child, *below))
