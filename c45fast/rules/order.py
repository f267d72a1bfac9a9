"""Putting the chosen rules in order, with a default class, and dropping those that do harm."""

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.covers import Covers, advantages, claim
from c45fast._kernels.estimate import Estimator
from c45fast.rules.cases import Bits, Cases, Covered
from c45fast.rules.ruleset import Rules
from c45fast.rules.simplify import pessimistic_rates
from c45fast.tasks import Task
from c45fast.tree.tree import NONE


def put_in_order(by_class: list[Rules], cases: Cases, estimator: Estimator) -> Task[Rules]:
    """First the class that adds the fewest false positives, and in a class the most accurate."""
    if not by_class:
        return Rules.joined([])
    unions = []
    for rules in by_class:
        unions.append(_union((yield from cases.covered_by(rules)), cases))
    wrong = [
        union._replace(bits=union.bits & ~cases.of_class(int(rules.label[0]))[union.blocks])
        for union, rules in zip(unions, by_class, strict=True)
    ]
    false = Covers(wrong, cases.weights)

    free, ordered, placed = _everything(cases), [], np.zeros(len(by_class), bool)
    while not placed.all():
        best = _first_least(np.where(placed, np.inf, false.weigh(free)), cases)
        placed[best] = True
        free[unions[best].blocks] &= ~unions[best].bits
        rates = pessimistic_rates(by_class[best], estimator).round(12)
        ordered.append(by_class[best].take(rates.argsort(kind="stable")))
    return Rules.joined(ordered)


def drop_harmful(rules: Rules, cases: Cases) -> Task[tuple[Rules, int]]:
    """While dropping a rule would lower the errors, drop the worst. Also the default class.

    Unless the default changes, only the blocks of the dropped rule are weighed again.
    """
    start, blocks, bits = covered = Covered.joined((yield from cases.covered_by(rules)))
    own, kept = _own_bits(rules, covered, cases), np.ones(len(rules), bool)
    owner, by_entry = np.arange(len(rules)).repeat(np.diff(start)), np.zeros(len(blocks))
    entries = every_entry = np.arange(len(blocks))
    free, default = _everything(cases), NONE
    claim(entries, blocks, bits, free)
    uncovered = cases.class_weights_in(free)
    while True:
        if default != (default := default_class(uncovered, cases)):
            entries, right = every_entry, cases.of_class(default)
        by_entry[entries] = advantages(entries, blocks, bits, own, right, cases.weights)
        advantage = np.bincount(owner, by_entry, len(rules)).astype(np.float64)
        if advantage.min(initial=0) >= -2 * _tie(cases):
            return rules.take(np.flatnonzero(kept)), default
        worst = _first_least(advantage, cases)
        its_own, freed = slice(*start[worst : worst + 2]), np.zeros_like(free)
        freed[blocks[its_own]] = bits[its_own]
        kept[worst], bits[its_own], own[its_own] = False, 0, 0
        entries = np.flatnonzero(np.any(freed, axis=1).take(blocks))
        claim(entries, blocks, bits, freed)
        uncovered = uncovered + cases.class_weights_in(freed)


def default_class(uncovered: NDArray[np.float64], cases: Cases) -> int:
    """The class of most uncovered weight; of equals, the most common of all."""
    is_best = uncovered >= uncovered.max() - _tie(cases)
    return _first_least(np.where(is_best, -cases.class_weights, np.inf), cases)


def _union(parts: list[Covered], cases: Cases) -> Covered:
    """The rows that any of some rules covers, as one cover."""
    free = _everything(cases)
    for part in parts:
        claim(np.arange(len(part.blocks)), part.blocks, part.bits, free)
    blocks = np.flatnonzero((~free).any(axis=1)).astype(np.int32)
    return Covered(np.array([0, len(blocks)], np.int64), blocks, ~free[blocks])


def _own_bits(rules: Rules, covered: Covered, cases: Cases) -> Bits:
    """The covers, without the rows that they get wrong. A class's rules are together."""
    own = covered.bits.copy()
    labels, firsts, sizes = np.unique(rules.label, return_index=True, return_counts=True)
    for label, first, size in zip(labels, firsts, sizes, strict=True):
        span = slice(covered.start[first], covered.start[first + size])
        own[span] &= cases.of_class(label)[covered.blocks[span]]
    return own


def _everything(cases: Cases) -> Bits:
    return ~cases.as_bits(np.empty(0, bool))


def _tie(cases: Cases) -> float:
    """Weights that are no further apart are equal."""
    return 1e-6 + 1e-14 * float(cases.class_weights.sum())


def _first_least(weights: NDArray[np.float64], cases: Cases) -> int:
    return int(np.argmax(weights <= weights.min() + _tie(cases)))
