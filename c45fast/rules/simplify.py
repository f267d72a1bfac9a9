"""From a tree's leaves to rules that are as general as the cases allow."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.estimate import Estimator
from c45fast._kernels.sieve import Sieve
from c45fast._kernels.simplify import simplify_rules
from c45fast.data.schema import Schema
from c45fast.export.conditions import Condition, Conditions
from c45fast.rules.cases import Cases, leaves_before
from c45fast.rules.ruleset import ConditionTable, Rules
from c45fast.tasks import Task
from c45fast.tree.tree import NONE, Tree, starts

LIGHTEST_LEAF = 1 - 1e-6
TIE = 1 + 1e-9  # rates within this factor are equal


def branch_conditions(tree: Tree, schema: Schema) -> tuple[ConditionTable, NDArray[np.int32]]:
    """The distinct conditions of a tree, and which of them leads into each node."""
    index: dict[tuple[object, ...], int] = {}
    distinct: list[Condition] = []
    _, firsts, kind = np.unique(_branch_keys(tree), return_index=True, return_inverse=True)
    places = []
    for condition in map(Conditions(tree, schema).into, (firsts + 1).tolist()):
        places.append(index.setdefault(condition.key, len(index)))
        if len(index) > len(distinct):
            distinct.append(condition)
    into = np.append(NONE, np.array(places, np.int32)[kind]).astype(np.int32)
    return ConditionTable.of(distinct, schema), into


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
    """A rule for each leaf of weight at least 1, in printed order: a list for each class."""
    leaves = np.flatnonzero(tree.is_leaf & (tree.weight >= LIGHTEST_LEAF) & (tree.depth > 0))
    leaves = leaves[np.lexsort((leaves_before(tree)[leaves], tree.majority[leaves]))]
    start = starts(tree.depth[leaves])
    conditions, nodes, places = np.empty(start[-1], np.int32), leaves, start[1:] - 1
    while len(nodes):
        conditions[places] = into[nodes]
        climbing = tree.parent[nodes] > 0
        nodes, places = tree.parent[nodes[climbing]], places[climbing] - 1
    rules = Rules(
        start, conditions, tree.majority[leaves], tree.weight[leaves], tree.errors[leaves]
    )
    bounds = np.unique(starts(np.bincount(rules.label)))
    return [rules.take(np.arange(first, last)) for first, last in pairwise(bounds)]


def simplify(rules: Rules, cases: Cases, estimator: Estimator) -> Task[Rules]:
    """One class's rules without the conditions that they can spare, nor any that are no use."""
    label = int(rules.label[0])
    right = cases.of_class(label)

    def shorten(sieve: Sieve, some: Rules) -> Rules:
        stays, figures = simplify_rules(
            sieve, estimator, right, cases.weights, some.start, some.conditions
        )
        return Rules(starts(stays)[some.start], some.conditions[stays], some.label, *figures.T)

    short = Rules.joined((yield from cases.in_shares(rules, shorten)))
    short = short.take(np.flatnonzero((np.diff(short.start) > 0) & (short.cases > 0)))
    total = cases.class_weights.sum(keepdims=True)
    guessing = estimator(total, total - cases.class_weights[label]) / total
    short = short.take(np.flatnonzero(pessimistic_rates(short, estimator) * TIE < guessing))
    return without_duplicates(short)


def pessimistic_rates(rules: Rules, estimator: Estimator) -> NDArray[np.float64]:
    """The error rate that each rule is expected to have on new cases."""
    return estimator(rules.cases, rules.errors) / rules.cases


def without_duplicates(rules: Rules) -> Rules:
    """The first of the rules that have each set of conditions."""
    conditions, first = rules.conditions.tolist(), dict[frozenset[int], int]()
    for rule, (start, stop) in enumerate(pairwise(rules.start.tolist())):
        first.setdefault(frozenset(conditions[start:stop]), rule)
    return rules.take(np.array(list(first.values()), np.int64))
