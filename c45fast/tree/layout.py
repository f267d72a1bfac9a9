"""A tree as the routing kernel needs it. route.h says how a step leads to the next."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.journey import STEP, Tests
from c45fast._kernels.memory import large
from c45fast._kernels.route import Router
from c45fast.data.schema import Schema
from c45fast.tree.tree import NONE, Tree, starts

RARELY = 0.04  # a column that fewer of the rows need is read a cell at a time, not a block
MOST_IN_A_STEP = 2**16 - 1  # fetched columns, and branches
FEW_CLASSES = 8  # a node's probabilities of so many fill a cache line

Indexes = NDArray[np.integer]


class Inputs(NamedTuple):
    """The attributes that are tested, the most often first."""

    attributes: list[int]
    is_categorical: list[bool]
    n_fetched: int  # so many are read a block at a time
    of_node: NDArray[np.int32]


class Listed(NamedTuple):
    """Each categorical test's values, ascending, and the child that each leads to."""

    start: NDArray[np.int64]
    value: NDArray[np.int32]
    child: NDArray[np.int32]


class Steps(NamedTuple):
    """A step for each node, and then tables of copies, which lead on from some of the tests."""

    records: NDArray[Any]
    node: NDArray[np.int32]


class Answers(NamedTuple):
    """Each node's probabilities: of every class if that takes little room, else of its mix."""

    is_dense: bool
    probability: NDArray[np.float64]
    floor: NDArray[np.float64]  # with Laplace's correction, what is yet to be added to each class


def lay_out(tree: Tree, schema: Schema) -> Router:
    """What routes rows down a tree."""
    inputs, listed = _inputs(tree, schema), _listed(tree)
    return Router(tree, Tests(tree, inputs, listed, _steps(tree, inputs, listed)), _answers(tree))


def _inputs(tree: Tree, schema: Schema) -> Inputs:
    reads = np.bincount(tree.attribute + 1, tree.weight)[1:]
    tested = np.flatnonzero(reads)
    tested = tested[np.argsort(-reads[tested])]
    place = np.zeros(len(schema.attributes) + 1, np.int32)
    place[tested] = np.arange(len(tested))
    is_categorical = [schema.attributes[a].is_categorical for a in tested]
    n_fetched = min(int(np.count_nonzero(reads >= RARELY * tree.weight[0])), MOST_IN_A_STEP)
    return Inputs(tested.tolist(), is_categorical, n_fetched, place[tree.attribute])


def _listed(tree: Tree) -> Listed:
    child = np.arange(len(tree), dtype=np.int32).repeat(np.diff(tree.value_start))
    order = (tree.parent[child] << 32 | tree.values).argsort(kind="stable")
    return Listed(tree.value_start[tree.child_start], tree.values[order], child[order])


def _steps(tree: Tree, inputs: Inputs, listed: Listed) -> Steps:
    is_quick = ~tree.is_leaf & (inputs.of_node < inputs.n_fetched)
    is_numeric = is_quick & ~np.array([*inputs.is_categorical, True])[inputs.of_node]
    own = np.empty(len(tree), STEP)
    own["threshold"] = np.where(is_numeric, tree.threshold, np.nan)
    own["next"] = np.where(tree.is_leaf, np.arange(len(tree)), tree.child_start[:-1])
    own["column"], own["last"] = inputs.of_node * is_quick, ~tree.is_leaf

    by_value, unanswered = _value_tables(tree, listed, is_quick, own)
    soft = np.flatnonzero(is_numeric & (tree.soft_low != tree.soft_high))
    first_soft = len(tree) + len(by_value) + 4 * np.arange(len(soft))
    node = np.concatenate([np.arange(len(tree)), by_value, _soft_tables(tree, soft)], dtype="i4")
    if tree.soft_low is not None:
        own["threshold"][soft], own["next"][soft] = tree.soft_low[soft], first_soft
    records = own.take(node, out=large(len(node), STEP), mode="clip")
    if tree.soft_high is not None:
        below_high = np.nextafter(tree.soft_high[soft], tree.threshold[soft])
        records["threshold"][first_soft + 1] = below_high
        records["next"][first_soft + 1] = first_soft + 2
        records["threshold"][first_soft + 2] = np.nan
    ends = len(tree) + unanswered
    records["threshold"][ends], records["next"][ends], records["last"][ends] = np.nan, node[ends], 0
    return Steps(records, node)


def _value_tables(
    tree: Tree, listed: Listed, is_quick: NDArray[np.bool_], own: NDArray[Any]
) -> tuple[Indexes, Indexes]:
    """Point categorical tests at tables, and give the tables' nodes and where a test must answer.

    A table runs from just under a test's least value to just over its greatest. A test whose
    values lie far apart has none, and its list is searched.
    """
    tests = np.flatnonzero(np.diff(listed.start))
    first, stop = listed.start[tests], listed.start[tests + 1]
    origin = listed.value[first].astype(np.int64) - 1
    size = listed.value[stop - 1] - origin + 2
    fits = is_quick[tests] & (size <= np.minimum(8 * (stop - first) + 8, MOST_IN_A_STEP))
    size *= fits
    start = starts(size)[:-1]
    nodes = np.maximum(tree.other_child[tests], tests).repeat(size)
    is_unanswered = (tree.other_child[tests] == NONE).repeat(size)
    kept = fits.repeat(stop - first)
    places = ((start - origin).repeat(stop - first) + listed.value)[kept]
    nodes[places], is_unanswered[places] = listed.child[kept], False
    own["threshold"][tests[fits]], own["last"][tests[fits]] = origin[fits], size[fits] - 1
    own["next"][tests[fits]] = len(tree) + start[fits]
    return nodes, np.flatnonzero(is_unanswered)


def _soft_tables(tree: Tree, soft: Indexes) -> Indexes:
    """A value goes left up to the low bound, else right from the high bound, else needs care."""
    left = tree.child_start[soft]
    return np.column_stack([left, soft, soft, left + 1]).ravel()


def _answers(tree: Tree) -> Answers:
    totals, sizes = tree.weight + tree.laplace * tree.n_classes, np.diff(tree.mix_start)
    shares, floor = tree.mix_weight / totals.repeat(sizes), tree.laplace / totals
    if tree.n_classes > FEW_CLASSES:
        return Answers(False, shares, floor if tree.laplace else floor[:0])
    dense = large(len(tree) * tree.n_classes, shares.dtype)
    dense.reshape(len(tree), -1)[:] = floor[:, None]
    dense[np.arange(0, len(dense), tree.n_classes).repeat(sizes) + tree.mix_class] += shares
    return Answers(True, dense, floor[:0])
