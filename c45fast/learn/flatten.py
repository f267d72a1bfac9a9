"""Turning the builder's nodes into a Tree."""

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import (
    BY_GROUP,
    BY_ONE_VALUE,
    BY_THRESHOLD,
    BY_VALUE,
    Store,
    breadth_first,
    collect_mixes,
)
from c45fast.learn.batch import Indexes, Nodes
from c45fast.learn.recipe import Recipe
from c45fast.tree.tree import NONE, Tree, spans, starts


def flatten(
    root: Nodes, store: Store, n_categories: NDArray[np.int64], n_classes: int, recipe: Recipe
) -> Tree:
    """The tree below a root."""
    nodes = breadth_first(store, root)
    n_children = nodes["n_children"].copy()
    child_start = starts(n_children) + 1
    parent = np.append(0, np.arange(len(nodes)).repeat(n_children))
    n_values, values = _branch_values(nodes, parent, store, n_categories)
    mix_start = starts(nodes["mix_size"])
    mix_class, mix_weight = collect_mixes(store, nodes, mix_start[-1])
    none = np.full(len(nodes), NONE, np.int32)
    return Tree(
        n_classes=n_classes,
        attribute=nodes["attribute"].copy(),
        threshold=nodes["threshold"].copy(),
        other_child=np.where(nodes["kind"] == BY_ONE_VALUE, child_start[1:] - 1, none).astype("i4"),
        missing_child=_missing_children(nodes, parent, store) if recipe.fill_missing else none,
        child_start=child_start,
        value_start=starts(n_values),
        values=values,
        mix_start=mix_start,
        mix_class=mix_class,
        mix_weight=mix_weight,
        laplace=recipe.laplace,
    )


def _branch_values(
    nodes: Nodes, parent: Indexes, store: Store, n_categories: NDArray[np.int64]
) -> tuple[Indexes, NDArray[np.int32]]:
    """How many categories lead to each node, and which."""
    kind, outcome = nodes["kind"].copy()[parent], nodes["outcome"]
    kind[0] = BY_THRESHOLD
    is_single = (kind == BY_VALUE) | ((kind == BY_ONE_VALUE) & (outcome == 1))
    single = is_single.nonzero()[0]
    codes = np.where(kind[single] == BY_VALUE, outcome[single], nodes["cut"][parent[single]])
    n_values = is_single.astype(np.int64)
    groups = _groups(nodes, parent, (kind == BY_GROUP).nonzero()[0], store, n_categories)
    if not groups:
        return n_values, codes - 1
    grouped = np.array(list(groups))
    n_values[grouped] = [len(group) for group in groups.values()]
    start, values = starts(n_values), np.empty(n_values.sum(), np.int32)
    values[start[single]] = codes - 1
    values[spans(start[grouped], n_values[grouped])] = np.concatenate(list(groups.values()))
    return n_values, values


def _groups(
    nodes: Nodes, parent: Indexes, grouped: Indexes, store: Store, n_categories: NDArray[np.int64]
) -> dict[int, Indexes]:
    """The categories that lead to each node under a test of groups, less those ruled out above."""
    groups: dict[int, Indexes] = {}
    if not len(grouped):
        return groups
    above, outcomes = parent.tolist(), store.groups.items
    attribute, cut, outcome = (nodes[field].tolist() for field in ("attribute", "cut", "outcome"))
    for node in grouped.tolist():
        test = earlier = above[node]
        while earlier and attribute[above[earlier]] != attribute[test]:
            earlier = above[earlier]
        possible = groups[earlier] if earlier else np.arange(n_categories[attribute[test]])
        groups[node] = possible[outcomes[cut[test] + 1 + possible] == outcome[node]]
    return groups


def _missing_children(nodes: Nodes, parent: Indexes, store: Store) -> NDArray[np.int32]:
    """The child that each test's most common value leads to."""
    kind, cut, fill = nodes["kind"], nodes["cut"], nodes["fill"]
    outcome = np.select(
        [kind == BY_THRESHOLD, kind == BY_ONE_VALUE, kind == BY_GROUP],
        [1 + (fill > cut), 1 + (fill != cut), store.groups.items.take(cut + fill, mode="clip")],
        fill,
    )
    takes_missing = 1 + np.flatnonzero(nodes["outcome"][1:] == outcome[parent[1:]])
    missing_child = np.full(len(nodes), NONE, np.int32)
    missing_child[parent[takes_missing]] = takes_missing
    return missing_child
