"""Growing a tree: divide and conquer."""

from dataclasses import dataclass

import numpy as np

from c45fast._kernels.store import (
    LEAF,
    WEIGHT_TOLERANCE,
    Store,
    make_leaves,
    sum_children,
    sum_grown,
)
from c45fast.errors import DataError
from c45fast.learn.batch import Batch, Flags, Indexes, Nodes
from c45fast.learn.branches import descend, divide
from c45fast.learn.choose import choose, worth
from c45fast.learn.prune import Pruner
from c45fast.learn.recipe import Recipe
from c45fast.tasks import Task

COLLAPSE_MARGIN = 0.001


@dataclass(frozen=True)
class Grower:
    """Grows a tree by divide and conquer, a batch of nodes at a time."""

    recipe: Recipe
    averaged: Flags  # which attributes count in the average gain
    most_nodes: int
    pruner: Pruner | None  # prunes each subtree as soon as it is grown, while it is in the cache

    def worth_testing(self, nodes: Nodes) -> Indexes:
        """The nodes that are heavy enough, impure enough and high enough to be given a test."""
        recipe = self.recipe
        is_open = nodes["weight"] >= 2 * recipe.min_cases - WEIGHT_TOLERANCE
        is_open &= nodes["errors"] > recipe.few_errors
        if recipe.max_depth is not None:
            is_open &= nodes["depth"] < recipe.max_depth
        return is_open.nonzero()[0]

    def grow(self, batch: Batch) -> Task[Nodes]:
        """Grow a subtree from each node of a batch, and give back the nodes."""
        nodes, store = batch.nodes, batch.site.store
        scores = yield from batch.score(self.recipe)
        attributes = choose(worth(scores, self.averaged, self.recipe))
        batch.set_tests(attributes, scores, self.recipe)
        tested = (attributes != LEAF).nonzero()[0]
        batch.site.leave_behind(nodes, tested)
        if not len(tested):
            return nodes

        batch = batch.take(tested)
        division = divide(batch)
        parents, children, first_child = batch.nodes, division.children, division.first_child
        growing = descend(batch, division, self.worth_testing(children), self.grow)
        prune = self.pruner and self.pruner.later(batch, division)
        del batch, division, scores  # a deep tree must not keep every level's lists
        yield from growing

        collapses = self.collapse(parents, children)
        self.count(store, int(parents["n_children"] @ ~collapses))
        if prune:
            yield from prune(collapses)
        else:
            sum_children(parents, children)
            make_leaves(parents, collapses, parents["errors"])
            store.attach(parents, ~collapses, children, first_child)
        nodes.put(tested, parents)
        return nodes

    def collapse(self, parents: Nodes, children: Nodes) -> Flags:
        """A subtree that was grown with no fewer errors than a leaf's collapses into one."""
        sum_grown(parents, children)
        collapses: Flags = parents["grown_errors"] >= parents["errors"] - COLLAPSE_MARGIN
        collapses &= self.recipe.collapse
        np.copyto(parents["grown_errors"], parents["errors"], where=collapses)
        np.copyto(parents["grown_size"], 1, where=collapses)
        return collapses

    def count(self, store: Store, n_nodes: int) -> None:
        """Count newly grown nodes, and refuse a tree that has too many."""
        store.n_grown += n_nodes
        if store.n_grown > self.most_nodes:
            raise DataError(
                f"The tree has passed {self.most_nodes:,} nodes: cases with missing values are "
                "being divided among very many branches. Set missing='mode' or a max_depth, or "
                "leave out the columns that have both gaps and thousands of values."
            )
