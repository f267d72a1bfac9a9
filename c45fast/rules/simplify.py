"""From a tree's leaves to rules that are as general as the cases allow."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.estimate import Estimator
from c45fast._kernels.sieve import Sieve
from c45fast._kernels.simplify import simplify_rules
from c45fast.data.schema import Schema
from c45fast.export.conditions import Conditions
from c45fast.rules.cases import Cases, leaves_before
from c45fast.rules.ruleset import ConditionTable, Rules
from c45fast.tasks import Task
from c45fast.tree.tree import NONE, Tree, starts

LIGHTEST_LEAF = 1 - 1e-6
CLASSES_AT_ONCE = 32  # each takes a bit for each row
TIE = 1 + 1e-9  # rates within this factor are equal


def branch_conditions(tree: Tree, schema: Schema) -> tuple[ConditionTable, NDArray[np.int32]]:
    """The distinct conditions of a tree, and which of them leads into each node."""
    _, firsts, kind = np.unique(_branch_keys(tree), return_index=True, return_inverse=True)
    nodes, is_categorical = firsts + 1, np.array([a.is_categorical for a in schema.attributes])
    is_set = is_categorical[tree.attribute[tree.parent[nodes]]]
    sets = list(map(Conditions(tree, schema).into, nodes[is_set].tolist()))
    distinct = {condition.key: condition for condition in sets}
    index = {key: place for place, key in enumerate(distinct)}
    places = len(index) + starts(~is_set)[:-1]
    places[is_set] = [index[condition.key] for condition in sets]
    table = _with_cuts(ConditionTable.of(list(distinct.values()), schema), tree, nodes[~is_set])
    return table, np.append(NONE, places[kind]).astype(np.int32)


def _with_cuts(table: ConditionTable, tree: Tree, nodes: NDArray[np.int64]) -> ConditionTable:
    """A table, and then the numeric conditions into some nodes. A tree has many of those."""
    tests = tree.parent[nodes]
    return ConditionTable(
        np.append(table.attribute, tree.attribute[tests]),
        np.append(table.negated, nodes > tree.child_start[tests]),
        np.append(table.threshold, tree.threshold[tests]),
        np.append(table.value_start, np.full(len(nodes), len(table.values))),
        table.values,
    )


def _branch_keys(tree: Tree) -> NDArray[np.int64]:
    """A number for each node but the root. Nodes with one number have the same condition."""
    nodes, tests = np.arange(1, len(tree)), tree.parent[1:]
    n_values, is_other = np.diff(tree.value_start)[1:], tree.other_child[tests] == nodes
    cut = np.unique(tree.threshold, return_inverse=True)[1][tests]
    outcome = 2 * cut + (nodes - tree.child_start[tests])
    outcome[n_values == 1] = tree.values[tree.value_start[nodes[n_values == 1]]]
    keys = outcome * (tree.attribute.max() + 1) + tree.attribute[tests]
    return np.where(is_other | (n_values > 1), -nodes, keys)


def leaf_rules(tree: Tree, into: NDArray[np.int32]) -> list[Rules]:
    """A rule for each leaf of weight at least 1, in printed order. A list has several classes."""
    leaves = np.flatnonzero(tree.is_leaf & (tree.weight >= LIGHTEST_LEAF) & (tree.depth > 0))
    leaves = leaves[leaves_before(tree)[leaves].argsort()]
    start = starts(tree.depth[leaves])
    conditions, nodes, places = np.empty(start[-1], np.int32), leaves, start[1:] - 1
    while len(nodes):
        conditions[places] = into[nodes]
        climbing = tree.parent[nodes] > 0
        nodes, places = tree.parent[nodes[climbing]], places[climbing] - 1
    rules = Rules(
        start, conditions, tree.majority[leaves], tree.weight[leaves], tree.errors[leaves]
    )
    return rules.grouped(rules.label // CLASSES_AT_ONCE)


def simplify(rules: Rules, cases: Cases, estimator: Estimator) -> Task[Rules]:
    """Some rules without the conditions that they can spare, nor any rule that is no use.

    Neighbouring leaves share conditions whatever their class, so classes are taken together.
    """
    labels = np.unique(rules.label)
    rights = cases.of_classes(labels)

    def shorten(sieve: Sieve, some: Rules) -> Rules:
        kind = labels.searchsorted(some.label).astype(np.int32)
        stays, figures = simplify_rules(
            sieve, estimator, rights, cases.weights, some.start, some.conditions, kind
        )
        short = Rules(starts(stays)[some.start], some.conditions[stays], some.label, *figures.T)
        return short.take(np.flatnonzero((np.diff(short.start) > 0) & (short.cases > 0)))

    short = Rules.joined((yield from cases.in_shares(rules, shorten)))
    total = np.full(cases.n_classes, cases.class_weights.sum())
    guessing = (estimator(total, total - cases.class_weights) / total)[short.label]
    short = short.take(np.flatnonzero(pessimistic_rates(short, estimator) * TIE < guessing))
    return without_duplicates(short)


def pessimistic_rates(rules: Rules, estimator: Estimator) -> NDArray[np.float64]:
    """The error rate that each rule is expected to have on new cases."""
    return estimator(rules.cases, rules.errors) / rules.cases


def without_duplicates(rules: Rules) -> Rules:
    """The first of a class's rules that have each set of conditions."""
    pairs = np.sort(np.arange(len(rules)).repeat(np.diff(rules.start)) << 32 | rules.conditions)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    bounds = 4 * starts(np.bincount(pairs >> 32, minlength=len(rules)))
    in_order, first = pairs.astype(np.int32).tobytes(), dict[tuple[int, bytes], int]()
    sets = (in_order[start:stop] for start, stop in pairwise(bounds.tolist()))
    for rule, key in enumerate(zip(rules.label.tolist(), sets, strict=True)):
        first.setdefault(key, rule)
    return rules.take(np.array(list(first.values()), np.int64))
