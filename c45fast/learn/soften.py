"""Soft thresholds: how far each could move before its errors rose by one standard error."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import WEIGHT_TOLERANCE
from c45fast.learn.cases import Cases
from c45fast.tree.predict import Arrivals, Predictor
from c45fast.tree.tree import NONE, Tree

Numbers = NDArray[np.float64]
Nodes = NDArray[np.int64]
Flags = NDArray[np.bool_]


def soften(tree: Tree, cases: Cases) -> Tree:
    """The same tree, with bounds round each threshold."""
    predictor, weights = Predictor(tree, cases.schema), cases.each_weight
    is_numeric = np.array([not a.is_categorical for a in cases.schema.attributes] + [False])
    has_threshold = is_numeric[tree.attribute]
    low, high = tree.threshold.copy(), tree.threshold.copy()
    arrivals, end = predictor.arrivals(cases.columns, cases.n_jobs), np.full(len(cases), NONE)
    undivided = arrivals.take(np.flatnonzero(arrivals.share == 1))
    end[undivided.row] = undivided.node
    for level, visits in _visits(tree, arrivals):
        row, node, share = visits.take(np.flatnonzero(has_threshold.take(visits.node)))
        value, answers = predictor.both_ways(cases.columns, row, node, end.take(row), cases.n_jobs)
        weight, wrong = weights.take(row) * share, answers != cases.labels.take(row)
        weight[np.isnan(value)] = 0
        bounds = _bounds(tree.threshold[level], node - level.start, value, weight, *wrong)
        low[level], high[level] = bounds
    with np.errstate(over="ignore", invalid="ignore"):
        is_hard = ~np.isfinite(high - low)  # nothing falls linearly over an endless range
    low[is_hard] = high[is_hard] = tree.threshold[is_hard]
    return replace(tree, soft_low=low, soft_high=high)


def _bounds(
    threshold: Numbers, node: Nodes, value: Numbers, weight: Numbers, own: Flags, other: Flags
) -> tuple[Numbers, Numbers]:
    """For the nodes of a level, given which cases are wrong down their own and other branches."""
    n = np.bincount(node, weight, len(threshold))
    errors = np.bincount(node, weight * own, len(threshold))
    margin = np.sqrt((errors + 0.5) * (n - errors + 0.5) / (n + 1))

    # A bound that is never reached stops at the node's furthest finite value.
    low, high, finite = threshold.copy(), threshold.copy(), np.isfinite(value)
    cut = threshold.take(node)
    value = np.where(finite, value, cut)
    np.minimum.at(low, node, value)
    np.maximum.at(high, node, value)
    matters, goes_left = finite & (own != other), value <= cut
    for bound, side, sign in ((low, goes_left, -1), (high, ~goes_left, 1)):
        i = np.flatnonzero(matters & side)
        extra = weight.take(i) * (1 - 2 * own.take(i))
        reached, limit = _first_to_reach(margin, node.take(i), sign * value.take(i), extra)
        bound[reached] = sign * limit
    return low, high


def _first_to_reach(
    margin: Numbers, node: Nodes, value: Numbers, extra: Numbers
) -> tuple[Nodes, Numbers]:
    """The nodes whose extra errors, summed in order of value, reach their margin; and where."""
    if not len(node):
        return node, value
    order = value.argsort()
    keys = np.sort(node[order] << 32 | np.arange(len(order)))
    node, order = keys >> 32, order[keys & 0xFFFFFFFF]
    value, sums = value[order], np.append(0, extra[order].cumsum())
    risen = sums[1:] - sums[node.searchsorted(np.arange(len(margin)))][node]
    ends_value = np.append((value[1:] != value[:-1]) | (node[1:] != node[:-1]), True)
    enough = np.flatnonzero(ends_value & (risen >= margin[node] - WEIGHT_TOLERANCE))
    first = enough[np.diff(node[enough], prepend=-1) > 0]
    return node[first], value[first]


def _visits(tree: Tree, arrivals: Arrivals) -> Iterator[tuple[slice, Arrivals]]:
    """From the bottom up, each level's nodes and the parts of rows that pass on below them."""
    depth = tree.depth[arrivals.node]
    order = depth.astype(np.min_scalar_type(len(tree.level_start))).argsort(kind="stable")
    ending = np.split(order, np.bincount(depth, minlength=tree.depth[-1] + 1).cumsum()[:-1])
    visits = arrivals.take(order[:0])
    for level in reversed(range(len(ending) - 1)):
        both = zip(visits, arrivals.take(ending[level + 1]), strict=True)
        row, child, share = Arrivals._make(map(np.concatenate, both))
        # The parts of a row join again where they were divided.
        keys = row << 32 | tree.parent.take(child)
        order = keys.argsort(kind="stable")
        keys = keys.take(order)
        is_new = np.diff(keys, prepend=-1) > 0
        joined: Any = np.bincount(is_new.cumsum(), share.take(order))[1:]
        keys = keys[is_new]
        visits = Arrivals(keys >> 32, keys & 0xFFFFFFFF, joined)
        yield slice(*tree.level_start[level : level + 2]), visits
