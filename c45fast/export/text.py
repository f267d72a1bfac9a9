"""A tree as indented text, in C4.5's layout."""

import numpy as np
from numpy.typing import NDArray

from c45fast.amounts import counted
from c45fast.data.schema import Schema
from c45fast.export.conditions import Conditions, printable, soft_range
from c45fast.export.heaviest import Part, heaviest_part
from c45fast.tree.payoffs import Payoffs, amount_text
from c45fast.tree.tree import Tree

INDENT = "|   "
LEVELS_PER_SUBTREE = 30  # deeper tests carry on below, so that the text grows only linearly


def to_text(
    tree: Tree,
    schema: Schema,
    *,
    errors: NDArray[np.float64] | None = None,
    max_nodes: int | None = None,
    payoffs: Payoffs | None = None,
    order: NDArray[np.int64] | None = None,
) -> str:
    """A line for each branch. A leaf shows its weight and, after a slash, any errors.

    `errors` has a figure for each node, to show in place of its training errors. With
    `max_nodes`, only the heaviest part is shown, and a last line says so. With `payoffs`, a leaf
    also shows its best decision. `order` has a key for each node, to sort its siblings by.
    """
    part = heaviest_part(tree, max_nodes)
    errors = tree.errors if errors is None else errors
    blocks = _Writer(part, schema, errors, payoffs, order).blocks()
    return "\n\n".join([*blocks, part.note] if part.note else blocks)


def weight_text(weight: float, errors: float) -> str:
    """A leaf's figures: `(4.0)`, or `(4.0/1.2)` if it makes errors."""
    return f"({weight:.1f}/{errors:.1f})" if errors >= 0.05 else f"({weight:.1f})"


def decision_text(decision: object, noun: str, value: float) -> str:
    """`=> approve, expected cost 1.5`."""
    return f"=> {printable(str(decision))}, expected {noun} {amount_text(value)}"


def leaf_decisions(part: Part, payoffs: Payoffs) -> dict[int, str]:
    """The decision of each leaf that is shown, in words that begin with a space."""
    leaves = np.flatnonzero(part.is_shown & part.tree.is_leaf)
    chosen, values = payoffs.at_nodes(part.tree, leaves)
    return {
        leaf: " " + decision_text(payoffs.decisions[decision], payoffs.noun, value)
        for leaf, decision, value in zip(leaves.tolist(), chosen, values.tolist(), strict=True)
    }


class _Writer:
    def __init__(
        self,
        part: Part,
        schema: Schema,
        errors: NDArray[np.float64],
        payoffs: Payoffs | None,
        order: NDArray[np.int64] | None,
    ) -> None:
        self.sort_key = int if order is None else order.item
        self.decisions = {} if payoffs is None else leaf_decisions(part, payoffs)
        self.part, self.tree, self.errors = part, part.tree, errors
        self.conditions = Conditions(part.tree, schema)
        self.classes = [printable(name) for name in schema.class_names]
        self.subtrees = [0]

    def blocks(self) -> list[str]:
        if not self.part.shown_children(0):
            return [self.answer(0)]
        blocks = []
        for number, root in enumerate(self.subtrees):  # the list grows as they are written
            if number:
                blocks.append(f"Subtree [S{number}]")
            blocks.append("\n".join(self.lines(root)))
        return blocks

    def lines(self, root: int) -> list[str]:
        lines = []
        pending = self.below(root, 0)
        while pending:
            level, item = pending.pop()
            if isinstance(item, str):
                line = item
            elif not self.part.shown_children(item):
                line = f"{self.branch(item)} {self.answer(item)}"
            elif level + 1 == LEVELS_PER_SUBTREE:
                line = f"{self.branch(item)} [S{len(self.subtrees)}]"
                self.subtrees.append(item)
            else:
                line = self.branch(item)
                pending += self.below(item, level + 1)
            lines.append(INDENT * level + line)
        return lines

    def below(self, test: int, level: int) -> list[tuple[int, int | str]]:
        """A test's branches and a line for any that are cut, last first."""
        items: list[int | str] = [*sorted(self.part.shown_children(test), key=self.sort_key)]
        if hidden := self.part.hidden_children(test):
            branches = counted(len(hidden), "more branch", "more branches")
            items.append(f"... {branches} {weight_text(self.tree.weight[hidden].sum(), 0)}")
        return [(level, item) for item in reversed(items)]

    def branch(self, node: int) -> str:
        condition = self.conditions.into(node)
        if condition.attribute.is_categorical:
            return f"{condition}:"
        if soft := soft_range(self.tree, self.tree.parent.item(node)):
            return f"{condition} [{', '.join(map(condition.attribute.format, soft))}] :"
        return f"{condition} :"

    def answer(self, node: int) -> str:
        label, weight = self.classes[self.tree.majority.item(node)], self.tree.weight.item(node)
        if self.tree.is_leaf[node]:
            figures = weight_text(weight, self.errors.item(node))
            return f"{label} {figures}{self.decisions.get(node, '')}"
        return f"... most often {label} {weight_text(weight, 0)}"
