"""Choosing the subset of a class's rules that has the shortest description."""

from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.covers import Covers, Subset, score_all
from c45fast.data.schema import Schema
from c45fast.rules.cases import Cases
from c45fast.rules.ruleset import ConditionTable, Rules
from c45fast.tasks import Task, even_ranges, together

THEORY_SHARE = 0.5  # attributes are seldom independent, so the bits that state rules overcount
MOST_SEARCHED = 10  # with no more rules than this, every subset is tried
N_STARTS = 4
STEEPNESS = 0.8  # a climb takes a step that saves this share of what the best seems to


class Choice(NamedTuple):
    """Some rules, and by how many bits their description is shorter than that of none."""

    saved: float
    rules: NDArray[np.int64]


def condition_bits(
    table: ConditionTable, schema: Schema, n_values: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The bits that name each condition's attribute, and then its cut and side or its values."""
    count, listed = n_values[table.attribute], np.diff(table.value_start)
    one_by_one = listed * np.log2(count) + table.negated
    outcome = np.where(
        listed > 0, np.minimum(one_by_one, count), 1 + np.log2(np.fmax(count - 1, 1))
    )
    bits: NDArray[np.float64] = np.log2(len(schema.attributes)) + outcome
    return bits


def rule_bits(rules: Rules, by_condition: NDArray[np.float64]) -> NDArray[np.float64]:
    """The bits of each rule's conditions, less those of the orders that they could come in."""
    sizes = np.diff(rules.start)
    orders: NDArray[np.float64] = np.log2(np.arange(1, sizes.max() + 1)).cumsum()[sizes - 1]
    bits: NDArray[np.float64] = np.add.reduceat(by_condition[rules.conditions], rules.start[:-1])
    return bits - orders


def select(rules: Rules, cases: Cases, by_condition: NDArray[np.float64]) -> Task[Rules]:
    """The subset of one class's rules that describes the class in the fewest bits."""
    if not len(rules):
        return rules
    label, total = int(rules.label[0]), float(cases.class_weights.sum())
    parts = yield from cases.covered_by(rules)
    empty = partial(
        Subset,
        Covers(parts, cases.weights),
        rule_bits=rule_bits(rules, by_condition),
        theory_share=THEORY_SHARE,
        right=cases.of_class(label),
        total=total,
        total_right=cases.class_weights[label],
    )
    tie = 1e-6 + 1e-11 * total  # what rounding can add to a description
    if len(rules) <= MOST_SEARCHED:
        return rules.take(try_all(empty(), len(rules), tie))
    choices = yield from climb([empty() for _ in range(N_STARTS)], len(rules), len(parts), tie)
    most = max(choice.saved for choice in choices)
    return rules.take(next(choice.rules for choice in choices if choice.saved >= most - tie))


def try_all(subset: Subset, n_rules: int, tie: float) -> NDArray[np.int64]:
    """The best subset. In a Gray code, each differs from the one before it by one rule."""
    steps = np.arange(2**n_rules)
    subsets = steps ^ steps >> 1
    flipped = np.log2(subsets[1:] ^ subsets[:-1]).astype(np.int64)
    saved = np.append(0, subset.flip_each(flipped).cumsum())
    best = subsets[saved >= saved.max() - tie].min()
    return np.flatnonzero(best >> np.arange(n_rules) & 1)


def starting_subsets(n_rules: int) -> list[NDArray[np.int64]]:
    """No rule, and then some spreads of rules that have none in common."""
    step = max(N_STARTS - 1, round(n_rules**0.5))
    firsts = (i * step // (N_STARTS - 1) for i in range(N_STARTS - 1))
    return [np.arange(0), *(np.arange(first, n_rules, step) for first in firsts)]


def climb(subsets: list[Subset], n_rules: int, n_parts: int, tie: float) -> Task[list[Choice]]:
    """From each start, put rules in and take them out until no step saves a bit.

    Scoring every rule reads all the covers, so the climbs wait for each other to do it together.
    The work is worth threads if the covers came in several parts.
    """
    starts = starting_subsets(n_rules)
    saved = np.array([s.flip_each(start).sum() for s, start in zip(subsets, starts, strict=True)])
    going, spans = list(range(len(subsets))), even_ranges(n_rules, n_parts)
    while going:
        savings, some = np.empty((len(going), n_rules)), [subsets[i] for i in going]
        yield from together([partial(score_all, some, savings, *span) for span in spans])
        is_going = savings.max(axis=1) > tie
        steps = [partial(take_steps, *pair, tie) for pair in zip(some, savings, strict=True)]
        saved[going] += (yield steps) if n_parts > 1 else [step() for step in steps]
        going = list(compress(going, is_going))
    return [Choice(bits, subset.members) for bits, subset in zip(saved, subsets, strict=True)]


def take_steps(subset: Subset, savings: NDArray[np.float64], tie: float) -> float:
    """Take the best steps first, until none seems worth taking, and give the bits saved.

    One step seldom makes another better, so only the steps that seemed best are scored again.
    """
    saved = 0.0
    while (best := float(savings.max())) > tie:
        saved += subset.flip_if_saving(savings, max(STEEPNESS * best, tie))
    return saved
