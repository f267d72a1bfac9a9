"""A fitted tree as flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.route import TIE as TIE

NONE = -1


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in breadth-first order: the root is 0, and a node's children are consecutive.

    Each `*_start` array has one entry more than there are nodes, and bounds each node's share of
    the arrays below it.

    A numeric test has two children, `<= threshold` and `> threshold`. A categorical test sends a
    value to the child that lists it, else to `other_child`; with neither, the node answers
    itself. A missing value goes to `missing_child`, or else to all children, by their weight.

    With soft thresholds, the share of a case that goes left is 1 up to `soft_low`, falls linearly
    to one half at the threshold, and from there to 0 at `soft_high`.
    """

    n_classes: int
    attribute: NDArray[np.int32]  # NONE at a leaf
    threshold: NDArray[np.float64]  # 0 unless the test is numeric
    other_child: NDArray[np.int32]  # a node, or NONE
    missing_child: NDArray[np.int32]  # a node, or NONE
    child_start: NDArray[np.int64]

    value_start: NDArray[np.int64]
    values: NDArray[np.int32]  # the categories on the branch that leads to each node, ascending

    mix_start: NDArray[np.int64]
    mix_class: NDArray[np.int32]  # the classes present at each node, ascending
    mix_weight: NDArray[np.float64]  # and their training weights, all positive

    soft_low: NDArray[np.float64] | None = None  # the threshold itself where it is hard
    soft_high: NDArray[np.float64] | None = None
    laplace: bool = False  # whether a node answers as if each class weighed 1 more

    def __len__(self) -> int:
        return len(self.attribute)

    def children(self, node: int) -> range:
        """The nodes that a node's branches lead to."""
        return range(self.child_start.item(node), self.child_start.item(node + 1))

    def values_into(self, node: int) -> NDArray[np.int32]:
        """The categories that lead from a node's parent to it."""
        return self.values[self.value_start[node] : self.value_start[node + 1]]

    def class_weights(self, nodes: NDArray[np.integer]) -> NDArray[np.float64]:
        """The training weight of every class at these nodes, a row for each."""
        sizes = self.mix_start[nodes + 1] - self.mix_start[nodes]
        entries = spans(self.mix_start[nodes], sizes)
        weights = np.zeros((len(nodes), self.n_classes))
        rows = np.arange(len(nodes)).repeat(sizes)
        weights[rows, self.mix_class[entries]] = self.mix_weight[entries]
        return weights

    def probabilities(self, nodes: NDArray[np.integer]) -> NDArray[np.float64]:
        """What these nodes answer, a row for each."""
        weights = self.class_weights(nodes) + self.laplace
        totals: NDArray[np.float64] = weights.sum(axis=1, keepdims=True)
        return weights / totals

    @cached_property
    def is_leaf(self) -> NDArray[np.bool_]:
        """Whether each node has no test."""
        return self.attribute < 0

    @cached_property
    def parent(self) -> NDArray[np.int64]:
        """Each node's parent; the root's is NONE."""
        return np.append(NONE, np.arange(len(self)).repeat(np.diff(self.child_start)))

    @cached_property
    def level_start(self) -> NDArray[np.int64]:
        """The first node of each level, and then the number of nodes."""
        starts = [0]
        while starts[-1] < len(self):
            starts.append(int(self.child_start[starts[-1]]))
        return np.array(starts)

    @cached_property
    def depth(self) -> NDArray[np.int64]:
        """The number of tests above each node."""
        return np.arange(len(self.level_start) - 1).repeat(np.diff(self.level_start))

    @cached_property
    def weight(self) -> NDArray[np.float64]:
        """Each node's training weight."""
        return np.add.reduceat(self.mix_weight, self.mix_start[:-1])

    @cached_property
    def share_of_parent(self) -> NDArray[np.float64]:
        """The fraction of a case with a missing value that each node takes from its parent."""
        with_siblings = np.bincount(self.parent + 1, self.weight)
        return self.weight / with_siblings[self.parent + 1]

    @cached_property
    def errors(self) -> NDArray[np.float64]:
        """The training weight outside each node's largest class."""
        return self.weight - np.maximum.reduceat(self.mix_weight, self.mix_start[:-1])

    @cached_property
    def majority(self) -> NDArray[np.int32]:
        """The class that each node predicts: the first within TIE of the likeliest."""
        enough = (self.weight * (1 - TIE) - self.errors).repeat(np.diff(self.mix_start))
        tied = np.where(self.mix_weight >= enough, self.mix_class, self.n_classes)
        return np.minimum.reduceat(tied, self.mix_start[:-1])


def spans(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> NDArray[np.int64]:
    """The ranges `start .. start + size`, one after another."""
    ends = sizes.cumsum()
    shifts: NDArray[np.int64] = (starts - ends + sizes).repeat(sizes)
    return np.arange(len(shifts)) + shifts


def starts(sizes: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, and then where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=bounds[1:])
    return bounds
