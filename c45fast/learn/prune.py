"""Error-based pruning, with subtree raising."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.divide import Division
from c45fast._kernels.estimate import Estimator
from c45fast._kernels.send import estimate_branches
from c45fast._kernels.store import (
    LEAF,
    UNCHANGED,
    WEIGHT_TOLERANCE,
    graft,
    make_leaves,
    sum_children,
)
from c45fast.learn.batch import Batch, Flags, Indexes, Nodes
from c45fast.learn.branches import descend, divide, in_pieces
from c45fast.learn.recipe import Recipe
from c45fast.tasks import Task


@dataclass(frozen=True)
class Pruner:
    """Prunes a tree by its expected errors, a batch of nodes at a time."""

    recipe: Recipe
    expected_errors: Estimator

    def prune(self, batch: Batch) -> Task[Nodes]:
        """Prune the subtree of each node of a batch with its cases, and give back the nodes."""
        division = divide(batch)
        children = division.children
        # After a raise, a subtree that was sent no new case would only come out the same.
        unpruned = (children["attribute"] != LEAF) & (children["change"] != UNCHANGED)
        yield from descend(batch, division, unpruned.nonzero()[0], self.prune)
        return (yield from self.decide(batch, division, np.False_))

    def later(self, batch: Batch, division: Division) -> Callable[[Flags], Task[Nodes]]:
        """`decide`, for nodes whose children are yet to be grown and pruned."""
        return partial(self.decide, batch.for_pruning(), division.without_places())

    def decide(self, batch: Batch, division: Division, collapses: Flags | np.bool_) -> Task[Nodes]:
        """Make each node, whose children are pruned, a leaf or its largest branch, or leave it."""
        nodes, children, margin = batch.nodes, division.children, self.recipe.margin
        is_leaf = children["attribute"] == LEAF
        make_leaves(children, is_leaf, self.expected_errors(children["weight"], children["errors"]))
        sum_children(nodes, children)

        as_tree = nodes["estimate"]
        as_leaf = self.expected_errors(nodes["weight"], nodes["errors"])
        if self.recipe.raising and not is_leaf.all():  # to raise a leaf is to become one
            largest = _largest_branch(division)
            ceiling = np.where(as_leaf <= as_tree + margin, as_leaf - margin, as_tree + margin)
            ceiling[collapses] = -1  # they become leaves, so need no trial
            as_branch = yield from self.try_branches(batch, division, largest, ceiling)
        else:
            as_branch = np.full(len(nodes), np.inf)

        to_leaf = collapses | (as_leaf <= np.minimum(as_branch, as_tree) + margin)
        stays = ~to_leaf & (as_branch > as_tree + margin)
        to_raise = (~to_leaf & ~stays).nonzero()[0]
        make_leaves(nodes, to_leaf, as_leaf)
        batch.site.store.attach(nodes, stays, children, division.first_child)
        if len(to_raise):
            raised = batch.take(to_raise)
            graft(raised.nodes, children.take(largest[to_raise]))
            nodes.put(to_raise, (yield from in_pieces(raised, self.prune)))
        return nodes

    def try_branches(
        self, batch: Batch, division: Division, branches: Indexes, ceilings: NDArray[np.float64]
    ) -> Task[NDArray[np.float64]]:
        """Each branch's estimate for all its parent's cases, or any figure over its ceiling."""
        out = np.empty(len(branches))
        kernel = partial(estimate_branches, division, self.expected_errors, branches, ceilings, out)
        yield from batch.site.share_nodes(kernel, batch.nodes)
        return out


def _largest_branch(division: Division) -> Indexes:
    """Each node's child with the most known weight; of equals, the last."""
    weight, parent = division.known_weight, division.parent
    most, largest = np.zeros(len(division.first_child)), division.first_child.copy()
    np.maximum.at(most, parent, weight)
    tied = (weight >= most.take(parent) - WEIGHT_TOLERANCE).nonzero()[0]
    np.maximum.at(largest, parent.take(tied), tied)
    return largest
