"""Reduced-error pruning: keeping only the tests that help on cases held out from growing."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import WEIGHT_TOLERANCE
from c45fast.errors import OptionError
from c45fast.learn.cases import Cases, stratified_folds
from c45fast.tasks import pieces
from c45fast.tree.predict import Predictor, some_rows
from c45fast.tree.tree import NONE, Tree, starts

ROWS_AT_ONCE = 2**16  # a row with gaps may reach thousands of leaves


def hold_out(cases: Cases, n_folds: int, seed: int) -> NDArray[np.bool_]:
    """The rows to prune with: one of some stratified folds."""
    if n_folds > len(cases):
        raise OptionError(f"pruning_folds is {n_folds}, more than the rows: {len(cases):,}")
    return np.equal(stratified_folds(cases.labels, n_folds, seed), n_folds - 1)


def prune_by_errors(tree: Tree, cases: Cases, held_out: NDArray[np.bool_]) -> Tree:
    """From the bottom up, make a leaf of each test whose subtree does no better than one."""
    as_leaf, as_tree = _weight_right(tree, cases, np.flatnonzero(held_out))
    to_leaf = np.zeros(len(tree), bool)
    for level in reversed(_levels(tree)):
        to_leaf[level] = as_leaf[level] >= as_tree[level] - WEIGHT_TOLERANCE
        if level.start:
            np.add.at(as_tree, tree.parent[level], np.maximum(as_leaf[level], as_tree[level]))
    return _cut_back(tree, to_leaf)


def _weight_right(
    tree: Tree, cases: Cases, rows: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The weight of each node's own class among the rows that reach it, and that end at it."""
    predictor, weights = Predictor(tree, cases.schema), cases.each_weight
    reaching, ending = np.zeros((2, len(tree)))
    # In order of class and then depth first, what a node gets right is one run of arrivals.
    place, size = _depth_first(tree)
    run_start = tree.majority.astype(np.int64) * len(tree) + place
    for piece in (rows[run] for run in pieces(len(rows), ROWS_AT_ONCE)):
        row, node, share = predictor.arrivals(some_rows(cases.columns, piece), cases.n_jobs)
        labels, weight = cases.labels[piece][row].astype(np.int64), weights[piece][row] * share
        ending += np.bincount(node, weight * (labels == tree.majority[node]), len(tree))
        keys = labels * len(tree) + place[node]
        order = keys.argsort()
        keys, sums = keys[order], np.append(0, weight[order].cumsum())
        reaching += sums[keys.searchsorted(run_start + size)] - sums[keys.searchsorted(run_start)]
    return reaching, ending


def _levels(tree: Tree) -> list[slice]:
    return [slice(*bounds) for bounds in pairwise(tree.level_start.tolist())]


def _depth_first(tree: Tree) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each node's place in depth-first order, and the size of its subtree."""
    size, below_root = np.ones(len(tree), np.int64), _levels(tree)[1:]
    for level in reversed(below_root):
        np.add.at(size, tree.parent[level], size[level].copy())
    place, before = np.zeros_like(size), starts(size)
    for level in below_root:
        parent = tree.parent[level]
        place[level] = place[parent] + 1 + before[level] - before[tree.child_start[parent]]
    return place, size


def _cut_back(tree: Tree, to_leaf: NDArray[np.bool_]) -> Tree:
    kept = np.ones(len(tree), bool)
    for level in _levels(tree)[1:]:
        kept[level] = kept[tree.parent[level]] & ~to_leaf[tree.parent[level]]
    is_test = ~(to_leaf | tree.is_leaf)[kept]
    number = np.append(kept.cumsum() - 1, NONE).astype(np.int32)  # NONE indexes itself
    n_values, n_mixed = np.diff(tree.value_start), np.diff(tree.mix_start)
    return replace(
        tree,
        attribute=np.where(is_test, tree.attribute[kept], NONE),
        threshold=np.where(is_test, tree.threshold[kept], 0),
        other_child=np.where(is_test, number[tree.other_child[kept]], NONE),
        missing_child=np.where(is_test, number[tree.missing_child[kept]], NONE),
        child_start=starts(np.diff(tree.child_start)[kept] * is_test) + 1,
        value_start=starts(n_values[kept]),
        values=tree.values[kept.repeat(n_values)],
        mix_start=starts(n_mixed[kept]),
        mix_class=tree.mix_class[kept.repeat(n_mixed)],
        mix_weight=tree.mix_weight[kept.repeat(n_mixed)],
    )
