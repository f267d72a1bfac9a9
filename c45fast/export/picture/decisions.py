"""The decision diagram: a tree whose leaves go on to each decision and what may come of it."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from c45fast.amounts import counted
from c45fast.data.schema import Schema
from c45fast.export.conditions import printable
from c45fast.export.heaviest import Part
from c45fast.export.picture.colours import OTHER_CLASSES
from c45fast.export.picture.drawing import EDGE_ROOM, Box, Drawer, rolled_up
from c45fast.export.picture.lettering import percent, wrap
from c45fast.tree.payoffs import Payoffs, amount_text

MOST_BRANCHES = 10  # of a decision or chance node; the last then stands for the rest


class DecisionDrawer(Drawer):
    """Draws each leaf as a choice, and gives every box its expected value."""

    def __init__(self, part: Part, schema: Schema, payoffs: Payoffs) -> None:
        super().__init__(part, schema)
        tree, leaves = part.tree, np.flatnonzero(part.tree.is_leaf)
        self.payoffs, self.names = payoffs, [printable(name) for name in payoffs.names]
        self.best, at_leaves = np.zeros(len(tree), np.intp), np.zeros(len(tree))
        self.best[leaves], at_leaves[leaves] = payoffs.at_nodes(tree, leaves)
        self.values = rolled_up(tree, at_leaves, tree.share_of_parent)
        self._drawn: dict[tuple[bytes, bytes], tuple[Box, ...]] = {}

    def add(self, node: int, parent: int, is_open: bool) -> None:
        box, value = self.box(node, parent, is_open), self._expected(self.values[node])
        if box.shape != "leaf":
            self.boxes.append(box._replace(notes=(*box.notes, value)))
            return
        notes, choices = (counted(self.tree.weight.item(node), "case"),), self._choices(node)
        self.boxes.append(
            box._replace(shape="decision", title=(value,), notes=notes, mix=(), branches=choices)
        )

    def other_branches(self, hidden: list[int], parent: int) -> Box:
        box = super().other_branches(hidden, parent)
        value = np.average([self.values[node] for node in hidden], weights=self.tree.weight[hidden])
        return box._replace(notes=(*box.notes, self._expected(float(value))))

    def remarks(self) -> list[str]:
        noun, value = self.payoffs.noun, amount_text(self.values[0])
        return [
            f"Expected {noun} for each case, with the best decisions: {value}.",
            f"A square is a choice, the best ticked. A circle is chance, with its expected {noun}.",
            *super().remarks(),
        ]

    def _expected(self, value: float) -> str:
        return f"{self.payoffs.noun} {amount_text(value)}"

    def _choices(self, leaf: int) -> tuple[Box, ...]:
        """A leaf's branches, which it shares with those of the same mix."""
        if (key := self.mix_key(leaf)) not in self._drawn:
            chances = self.tree.probabilities(np.array([leaf]))[0]
            self._drawn[key] = tuple(self._decisions(chances, self.best.item(leaf)))
        return self._drawn[key]

    def _decisions(self, chances: NDArray[np.float64], best: int) -> Iterator[Box]:
        values = self.payoffs.expected(chances)
        merit = -values if self.payoffs.is_cost else values.copy()
        merit[best] = np.inf
        shown, rest = _foremost(merit)
        for decision, outcomes in zip(shown, self._outcomes(chances, shown), strict=True):
            name, is_best = self.names[decision], decision == best
            edge = wrap("✓ " * is_best + name, EDGE_ROOM)
            title = (amount_text(values.item(decision)),)
            yield Box("chance", 0, edge, title, tip=name, is_best=is_best, branches=outcomes)
        if rest:
            yield Box("cut", 0, (), (f"{len(rest):,} more, none better",))

    def _outcomes(
        self, chances: NDArray[np.float64], decisions: list[int]
    ) -> Iterator[tuple[Box, ...]]:
        """What may come of each of some decisions."""
        (shown, rest), matrix = _foremost(chances), self.payoffs.matrix[decisions]
        events = [
            (self.classes[c], self.colours[c], chances.item(c), matrix[:, c], "") for c in shown
        ]
        if rest and (chance := chances[rest].sum()):
            means = matrix[:, rest] @ chances[rest] / chance
            events.append((f"{len(rest):,} others", OTHER_CLASSES, chance, means, " on average"))
        by_event = []
        for name, colour, chance, amounts, remark in events:
            edge = wrap(f"{name} · {percent(chance)}", EDGE_ROOM)
            tip = f"{name}: probability {chance:.6g}"
            titles = [_outcome_title(x, self.payoffs.is_cost, remark) for x in amounts.tolist()]
            by_event.append([Box("outcome", 0, edge, t, colour=colour, tip=tip) for t in titles])
        return zip(*by_event, strict=True)


@lru_cache(maxsize=8192)
def _outcome_title(amount: float, is_cost: bool, remark: str) -> tuple[str]:
    return ("+" * (bool(amount > 0) and not is_cost) + amount_text(amount) + remark,)


def _foremost(merit: NDArray[np.float64]) -> tuple[list[int], list[int]]:
    """The places that get a branch of their own, in order, and the others."""
    if len(merit) <= MOST_BRANCHES:
        return list(range(len(merit))), []
    order = (-merit).argsort(kind="stable").tolist()
    return sorted(order[: MOST_BRANCHES - 1]), order[MOST_BRANCHES - 1 :]
