"""A tree as indented text, in C4.5's layout."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from c45fast.amounts import counted
from c45fast.data.schema import Schema
from c45fast.export.conditions import Condition, Conditions, printable, soft_range
from c45fast.export.heaviest import Part, heaviest_part
from c45fast.export.routes import is_soft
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
    answers = _answers(part, schema, errors, payoffs)
    blocks = _Writer(part, _branches(part, schema), answers, order).blocks()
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


def _branches(part: Part, schema: Schema) -> dict[int, str]:
    """How the line of each node below the root begins."""
    tree, nodes = part.tree, np.flatnonzero(part.is_shown)[1:]
    texts = dict(zip(nodes.tolist(), Conditions(tree, schema).each(nodes, _branch), strict=True))
    for node in nodes[is_soft(tree)[tree.parent[nodes]]].tolist():
        test = tree.parent.item(node)
        bounds = map(schema.attributes[tree.attribute[test]].format, soft_range(tree, test) or ())
        texts[node] = f"{texts[node].removesuffix(':')}[{', '.join(bounds)}] :"
    return texts


def _branch(condition: Condition) -> str:
    return f"{condition}:" if condition.attribute.is_categorical else f"{condition} :"


def _answers(
    part: Part, schema: Schema, errors: NDArray[np.float64], payoffs: Payoffs | None
) -> dict[int, str]:
    """How the line ends, for each leaf and each test whose branches are all cut."""
    tree, ends, classes = part.tree, part.ends, list(map(printable, schema.class_names))
    is_leaf = tree.is_leaf[ends]
    figures = is_leaf, tree.majority[ends], tree.weight[ends], errors[ends] * is_leaf

    @cache  # small leaves are mostly alike
    def answer(is_leaf: bool, label: int, weight: float, errors: float) -> str:
        return "... most often " * (not is_leaf) + f"{classes[label]} {weight_text(weight, errors)}"

    texts = dict(zip(ends.tolist(), map(answer, *(f.tolist() for f in figures)), strict=True))
    for leaf, decision in leaf_decisions(part, payoffs).items() if payoffs else ():
        texts[leaf] += decision
    return texts


class _Writer:
    """Puts the lines in order, and indents them."""

    def __init__(
        self,
        part: Part,
        branches: dict[int, str],
        answers: dict[int, str],
        order: NDArray[np.int64] | None,
    ) -> None:
        self.part, self.branches, self.answers = part, branches, answers
        self.sort_key = None if order is None else order.tolist().__getitem__
        self.subtrees = [0]

    def blocks(self) -> list[str]:
        if 0 in self.answers:
            return [self.answers[0]]
        blocks = []
        for number, root in enumerate(self.subtrees):  # the list grows as they are written
            if number:
                blocks.append(f"Subtree [S{number}]")
            blocks.append("\n".join(self.lines(root)))
        return blocks

    def lines(self, root: int) -> Iterator[str]:
        path = [self.below(root)]
        while path:
            indent = INDENT * (len(path) - 1)
            for item in path[-1]:
                if isinstance(item, str):
                    yield indent + item
                elif item in self.answers:
                    yield f"{indent}{self.branches[item]} {self.answers[item]}"
                elif len(path) == LEVELS_PER_SUBTREE:
                    yield f"{indent}{self.branches[item]} [S{len(self.subtrees)}]"
                    self.subtrees.append(item)
                else:
                    yield indent + self.branches[item]
                    path.append(self.below(item))
                    break
            else:
                path.pop()

    def below(self, test: int) -> Iterator[int | str]:
        """A test's branches, and a line for any that are cut."""
        yield from sorted(self.part.shown_children(test), key=self.sort_key)
        if hidden := self.part.hidden_children(test):
            branches = counted(len(hidden), "more branch", "more branches")
            yield f"... {branches} {weight_text(self.part.tree.weight[hidden].sum(), 0)}"
