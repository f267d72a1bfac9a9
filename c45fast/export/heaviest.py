"""The part of a large tree that is worth showing."""

import heapq
import sys
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.errors import OptionError
from c45fast.tree.tree import Tree

BRANCHES_TOGETHER = 6


@dataclass(frozen=True, eq=False)
class Part:
    """Some nodes of a tree, each with all its ancestors."""

    tree: Tree
    is_shown: NDArray[np.bool_]

    def shown_children(self, node: int) -> list[int]:
        """A node's children within the part."""
        return [child for child in self.tree.children(node) if self.is_shown[child]]

    def hidden_children(self, node: int) -> list[int]:
        """A node's children outside the part."""
        return [child for child in self.tree.children(node) if not self.is_shown[child]]

    @cached_property
    def ends(self) -> NDArray[np.intp]:
        """The nodes within the part that have no child within it."""
        is_end = self.is_shown.copy()
        is_end[self.tree.parent[self.is_shown][1:]] = False
        return np.flatnonzero(is_end)

    @property
    def note(self) -> str:
        """A sentence that says that the tree was cut. Empty if it is whole."""
        shown, size = int(self.is_shown.sum()), len(self.tree)
        return f"Showing the heaviest {shown:,} of {size:,} nodes." if shown < size else ""


def checked_max_nodes(given: Any) -> int | None:
    """The most nodes to show, from whatever a user gave."""
    if given is None:
        return None
    if not hasattr(given, "__float__") or given != given:
        hint = " This returns text, and writes no file." * isinstance(given, str | PathLike)
        raise OptionError(f"max_nodes must be a number of nodes or None, not {given!r}.{hint}")
    if given < 1:
        raise OptionError(f"At least 1 node must be shown, not {given}.")
    return int(min(given, sys.maxsize))


def heaviest_part(tree: Tree, max_nodes: int | None) -> Part:
    """At most `max_nodes` nodes, found by opening the heaviest tests first.

    A test's few heaviest branches open together. Any others then compete by their own weight, so
    that a test with thousands of branches does not use up the room.
    """
    max_nodes = checked_max_nodes(max_nodes)
    if max_nodes is None or max_nodes >= len(tree):
        return Part(tree, np.ones(len(tree), bool))
    is_shown, room = np.zeros(len(tree), bool), max_nodes
    weight, waiting = tree.weight.tolist(), [(0.0, [0], list[int]())]
    while waiting and room:
        _, nodes, lighter = heapq.heappop(waiting)
        if len(nodes) > room and tree.parent[nodes[0]] > 0:
            continue
        for node in lighter:
            heapq.heappush(waiting, (-weight[node], [node], []))
        for node in nodes[:room]:
            is_shown[node], room = True, room - 1
            children = sorted(tree.children(node), key=lambda child: -weight[child])
            if children:
                together, rest = children[:BRANCHES_TOGETHER], children[BRANCHES_TOGETHER:]
                heapq.heappush(waiting, (-weight[node], together, rest))
    return Part(tree, is_shown)
