"""What a picture of a tree holds, whatever its format."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast.amounts import counted
from c45fast.data.schema import Schema
from c45fast.export.conditions import Condition, Conditions, printable, soft_text
from c45fast.export.heaviest import Part
from c45fast.export.picture.colours import LINE, OTHER_CLASSES, class_colours
from c45fast.export.picture.lettering import MOST_LINES, percent, wrap
from c45fast.tree.tree import NONE, Tree

TITLE_ROOM = 140
EDGE_ROOM = 165  # any threshold fits
_MOST_VALUES = 12
_TIP_ITEMS = 30
_TIP_LENGTH = 1500

Shape = Literal["test", "leaf", "cut", "decision", "chance", "outcome"]


class Box(NamedTuple):
    """A node of a picture, and the edge that leads to it. Its text is already broken into lines."""

    shape: Shape
    parent: int  # an earlier box, or NONE
    edge: tuple[str, ...]
    title: tuple[str, ...]
    notes: tuple[str, ...] = ()
    mix: tuple[tuple[str, float], ...] = ()  # colours and their shares
    colour: str = LINE
    flow: float = 0.0  # its share of the training weight
    tip: str = ""  # all that it stands for, in full
    is_best: bool = False
    # Boxes that hang from this one, as their `parent` 0. They are no part of a drawing's list, so
    # that many boxes can share them, and they are drawn once for all.
    branches: tuple["Box", ...] = ()


class Drawing(NamedTuple):
    """The boxes, a legend of colours and what they stand for, and some remarks."""

    title: str
    boxes: list[Box]
    colours: list[str]  # one for each class
    legend: list[tuple[str, str]]
    remarks: list[str]


class Drawer:
    """Makes a box for each node that is shown, and one for each test's other branches."""

    def __init__(self, part: Part, schema: Schema) -> None:
        self.part, self.tree, self.schema = part, part.tree, schema
        self.classes = [printable(name) for name in schema.class_names]
        self.boxes: list[Box] = []
        tree, shown, ends = part.tree, np.flatnonzero(part.is_shown), part.ends
        edges = [((), ""), *Conditions(tree, schema).each(shown[1:], _edge_and_tip)]
        self._edges = dict(zip(shown.tolist(), edges, strict=True))
        self._leaves: dict[tuple[bytes, bytes], Box] = {}
        leading = np.bincount(tree.majority[ends], tree.weight[ends], tree.n_classes)
        self.colours = class_colours(leading + tree.probabilities(shown[:1])[0])
        self.sizes = rolled_up(tree, np.ones(len(tree)), np.ones(len(tree)))

    def drawing(self) -> Drawing:
        """The whole picture."""
        pending: list[tuple[int | list[int], int]] = [(0, NONE)]
        for item, parent in pending:  # the list grows as they are drawn
            if isinstance(item, list):
                self.boxes.append(self.other_branches(item, parent))
                continue
            place, children = len(self.boxes), self.part.shown_children(item)
            self.add(item, parent, is_open=bool(children))
            pending += [(child, place) for child in children]
            if children and (hidden := self.part.hidden_children(item)):
                pending.append((hidden, place))
        title = wrap(printable(self.schema.target), 2 * TITLE_ROOM, 1)
        remarks = [*filter(None, self.remarks())]
        return Drawing("".join(title), self.boxes, self.colours, self.legend(), remarks)

    def add(self, node: int, parent: int, is_open: bool) -> None:
        """Add a node's box."""
        self.boxes.append(self.box(node, parent, is_open))

    def box(self, node: int, parent: int, is_open: bool) -> Box:
        """A leaf, a test or, if none of its branches is shown, a test that is cut."""
        if not self.tree.is_leaf.item(node):
            face = self._face(node, "test" if is_open else "cut")
        elif (key := self.mix_key(node)) in self._leaves:
            face = self._leaves[key]
        else:
            face = self._leaves[key] = self._face(node, "leaf")
        edge, condition = self._edges[node]
        return face._replace(parent=parent, edge=edge, tip=(condition + face.tip)[:_TIP_LENGTH])

    def mix_key(self, node: int) -> tuple[bytes, bytes]:
        """What tells mixes of classes apart. A large tree's leaves are mostly small, and alike."""
        tree = self.tree
        mix = slice(tree.mix_start.item(node), tree.mix_start.item(node + 1))
        return tree.mix_class[mix].tobytes(), tree.mix_weight[mix].tobytes()

    def other_branches(self, hidden: list[int], parent: int) -> Box:
        """One box for the branches of a test that are not shown."""
        weights = self.tree.class_weights(np.array(hidden)).sum(axis=0)
        mix, weight = dict(enumerate(weights.tolist())), float(weights.sum())
        title = counted(len(hidden), "more branch", "more branches")
        flow, bar = weight / self.tree.weight.item(0), self._bar(mix, weight)
        return Box("cut", parent, (), (title,), (counted(weight, "case"),), bar, flow=flow)

    def legend(self) -> list[tuple[str, str]]:
        """The classes that have a colour of their own, and a count of the rest."""
        named = zip(self.colours, self.classes, strict=True)
        legend = [
            (colour, "".join(wrap(name, 2 * TITLE_ROOM, 1)))
            for colour, name in named
            if colour != OTHER_CLASSES
        ]
        if others := len(self.classes) - len(legend):
            legend.append((OTHER_CLASSES, counted(others, "other class", "other classes")))
        return legend

    def remarks(self) -> list[str]:
        """What a reader has to be told."""
        return [
            self.part.note and f"{self.part.note} Dashed boxes stand for the rest.",
            "Probabilities have Laplace's correction." if self.tree.laplace else "",
        ]

    def _face(self, node: int, shape: Shape) -> Box:
        """A node's box, wherever it hangs."""
        tree, weight = self.tree, self.tree.weight.item(node)
        start, stop = tree.mix_start[node : node + 2].tolist()
        labels, weights = tree.mix_class[start:stop].tolist(), tree.mix_weight[start:stop].tolist()
        mix = dict(zip(labels, weights, strict=True))
        title, notes, colour = self._words(node, shape, mix)
        bar, flow, tip = self._bar(mix, weight), weight / tree.weight.item(0), self._tip(title, mix)
        return Box(shape, NONE, (), wrap(title, TITLE_ROOM), notes, bar, colour, flow, tip)

    def _words(
        self, node: int, shape: Shape, mix: dict[int, float]
    ) -> tuple[str, tuple[str, ...], str]:
        tree, weight = self.tree, self.tree.weight.item(node)
        cases = counted(weight, "case")
        if shape == "leaf":
            label = tree.majority.item(node)
            chance = (mix.get(label, 0) + tree.laplace) / (weight + tree.laplace * tree.n_classes)
            return self.classes[label], (f"{cases} · {percent(chance)}",), self.colours[label]
        attribute = self.schema.attributes[tree.attribute.item(node)]
        notes = [cases]
        if shape == "cut":
            notes.append(counted(self.sizes[node] - 1, "more node"))
        elif soft := soft_text(tree, node, self.schema):
            notes += wrap(soft, EDGE_ROOM)
        return printable(attribute.name), tuple(notes), LINE

    def _bar(self, mix: dict[int, float], total: float) -> tuple[tuple[str, float], ...]:
        shares: dict[str, float] = {}
        for label, weight in mix.items():
            shares[self.colours[label]] = shares.get(self.colours[label], 0) + weight / total
        if OTHER_CLASSES in shares:
            shares[OTHER_CLASSES] = shares.pop(OTHER_CLASSES)
        return tuple(shares.items())

    def _tip(self, title: str, mix: dict[int, float]) -> str:
        heaviest = sorted(mix, key=mix.__getitem__, reverse=True)[:_TIP_ITEMS]
        lines = [f"{self.classes[label]}: {counted(mix[label], 'case')}" for label in heaviest]
        return "\n".join([title, *lines])


def _edge_and_tip(condition: Condition) -> tuple[tuple[str, ...], str]:
    return _edge(condition), condition.words(_TIP_ITEMS) + "\n"


def _edge(condition: Condition) -> tuple[str, ...]:
    """As many of a group's values as fit whole, and a count of the rest."""
    if not condition.attribute.is_categorical:
        return wrap(condition.outcome().replace("<=", "≤"), EDGE_ROOM)
    for most in range(min(len(condition.codes), _MOST_VALUES), 1, -1):
        if len(lines := wrap(condition.outcome(most), EDGE_ROOM, MOST_LINES + 1)) <= MOST_LINES:
            return lines
    return wrap(condition.outcome(1), EDGE_ROOM)


def rolled_up(tree: Tree, own: NDArray[np.float64], shares: NDArray[np.float64]) -> list[float]:
    """Each node's own amount, plus those of its children times their shares."""
    totals: list[float] = own.tolist()
    parents, factors = tree.parent.tolist(), shares.tolist()
    for node in range(len(tree) - 1, 0, -1):
        totals[parents[node]] += factors[node] * totals[node]
    return totals
