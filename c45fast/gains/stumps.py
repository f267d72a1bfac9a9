"""One node of the builder's, and the branches of its test in words."""

from collections.abc import Iterator

import numpy as np

from c45fast._kernels.store import make_leaves, sum_children
from c45fast.export.conditions import Condition, Conditions
from c45fast.gains.cases import NodeCases
from c45fast.learn.batch import Batch, Nodes
from c45fast.learn.branches import divide
from c45fast.learn.builder import Builder, Draft
from c45fast.learn.recipe import Recipe
from c45fast.tree.tree import Tree


def one_by_one(batch: Batch) -> Iterator[Batch]:
    """A batch for each node."""
    return map(batch.take, np.arange(len(batch.nodes))[:, None])


def copy_of(batch: Batch) -> Batch:
    """The same nodes with cases of their own, since dividing reorders them."""
    weights = None if batch.weights is None else batch.weights.copy()
    return Batch(batch.site, batch.nodes.copy(), batch.rows.copy(), weights, None)


def stump_of(builder: Builder, batch: Batch, recipe: Recipe) -> tuple[Tree, Nodes]:
    """A lone node's test as a tree of one level, and its children with their subtrees."""
    division, store = divide(copy_of(batch)), batch.site.store
    node, leaves = division.nodes, division.children.copy()
    make_leaves(leaves, np.ones(len(leaves), bool), leaves["errors"])
    sum_children(node, leaves)
    store.attach(node, np.ones(1, bool), leaves, division.first_child)
    return builder.finish(Draft(node, store), recipe), division.children


def branches_of(cases: NodeCases, stump: Tree) -> list[Condition]:
    """The conditions on a stump's branches."""
    return list(map(Conditions(stump, cases.training.schema).into, stump.children(0)))


def cases_below(cases: NodeCases, stump: Tree) -> list[NodeCases]:
    """The cases on each of a stump's branches."""
    return [cases.below(as_met(cases, condition)) for condition in branches_of(cases, stump)]


def as_met(cases: NodeCases, condition: Condition) -> Condition:
    """A group of values, without those that no case has."""
    if condition.negated or len(condition.codes) < 2:
        return condition
    present = cases.column(condition.attribute)[cases.weights > 0]
    return condition._replace(codes=tuple(np.intersect1d(condition.codes, present).tolist()))
