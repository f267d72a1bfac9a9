"""Checking a tree that came from outside. The routing kernel follows its indexes unchecked."""

from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data.schema import Schema
from c45fast.tree.file import require
from c45fast.tree.tree import NONE, Tree

_NOT_BY_NODE = ("values", "mix_class", "mix_weight")
_MOST_ENTRIES = 2**27  # keeps the routing kernel's steps within 32-bit indexes
HEAVIEST = 1e100


def check_tree(tree: Tree, schema: Schema) -> None:
    """Raise ModelFileError unless the tree is as `Tree` describes, and fits the schema."""
    _check_lengths(tree)
    require(tree.attribute >= NONE, "a test has no attribute")
    require(tree.attribute < len(schema.attributes), "a test is of an unknown attribute")
    counts = [len(a.values) if a.is_categorical else -1 for a in schema.attributes]
    n_values = np.array([*counts, 0])[tree.attribute]  # -1 at a numeric test, 0 at a leaf
    _check_children(tree, n_values)
    _check_thresholds(tree, n_values < 0)
    _check_values(tree, n_values)
    _check_mixes(tree, len(schema.classes))


def _check_lengths(tree: Tree) -> None:
    require(len(tree) > 0, "the tree has no root")
    require(len(tree) + len(tree.values) // 2 < _MOST_ENTRIES, "the tree is too large")
    for field in fields(tree):
        array = getattr(tree, field.name)
        if isinstance(array, np.ndarray) and field.name not in _NOT_BY_NODE:
            length = len(tree) + field.name.endswith("_start")
            require(len(array) == length, f"{field.name} is of the wrong length")
    require(len(tree.mix_class) == len(tree.mix_weight), "mix_weight is of the wrong length")
    check_bounds(tree.child_start, 1, len(tree), "child_start")
    check_bounds(tree.value_start, 0, len(tree.values), "value_start")
    check_bounds(tree.mix_start, 0, len(tree.mix_class), "mix_start")


def check_bounds(bounds: NDArray[np.int64], first: int, last: int, name: str) -> None:
    """Refuse the bounds of some runs unless they go from `first` to `last` in order."""
    require(bounds[0] == first and bounds[-1] == last, f"{name} does not span its entries")
    require(bounds[1:] >= bounds[:-1], f"{name} is out of order")


def _check_children(tree: Tree, n_values: NDArray[Any]) -> None:
    first, end = tree.child_start[:-1], tree.child_start[1:]
    require(first > np.arange(len(tree)), "the nodes are not in breadth-first order")
    require((first == end) == tree.is_leaf, "a leaf has branches, or a test has none")
    require((n_values >= 0) | (end - first == 2), "a numeric test does not have two branches")
    require((n_values == 0) == tree.is_leaf, "a test is of a column that has no values")
    require((n_values > 0) | (tree.other_child == NONE), "only categories have other values")
    for child in (tree.other_child, tree.missing_child):
        require((child == NONE) | ((first <= child) & (child < end)), "a branch leaves its node")


def _check_thresholds(tree: Tree, is_numeric: NDArray[np.bool_]) -> None:
    require(~np.isnan(tree.threshold), "a threshold is not a number")
    low, high = tree.soft_low, tree.soft_high
    require((low is None) == (high is None), "soft thresholds lack one end")
    if low is not None and high is not None:
        around = (low <= tree.threshold) & (tree.threshold <= high)
        require(around | ~is_numeric, "a soft threshold is out of order")


def _check_values(tree: Tree, n_values: NDArray[Any]) -> None:
    sizes = np.diff(tree.value_start)
    require(sizes[0] == 0, "a branch leads to the root")
    parent = tree.parent[1:]
    is_other = tree.other_child[parent] == np.arange(1, len(tree))
    require((sizes[1:] > 0) | is_other | (n_values[parent] < 0), "a branch has no value")
    test = parent.repeat(sizes[1:])
    require((tree.values >= 0) & (tree.values < n_values[test]), "a branch has an unknown value")
    require(ascend(tree.values, sizes), "a branch's values are out of order")
    require(np.diff(np.sort(test << 32 | tree.values)), "two branches have one value")


def _check_mixes(tree: Tree, n_classes: int) -> None:
    sizes = np.diff(tree.mix_start)
    require(tree.n_classes == n_classes, "the tree and the schema differ in their classes")
    require(sizes > 0, "a node has no class")
    require((tree.mix_class >= 0) & (tree.mix_class < n_classes), "a node has an unknown class")
    require(ascend(tree.mix_class, sizes), "a node's classes are out of order")
    require((tree.mix_weight > 0) & (tree.mix_weight < HEAVIEST), "a weight is out of range")


def ascend(entries: NDArray[np.int32], sizes: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether each entry is above the one before it in its own run."""
    return np.diff(np.arange(len(sizes)).repeat(sizes) << 32 | entries) > 0
