"""Each step, on cases that were worked out by hand."""

from math import comb, log2

import numpy as np
import pytest
from command_line import WEATHER

from c45fast import C45Classifier, read_table
from c45fast._kernels.covers import Covers, Subset
from c45fast._kernels.sieve import block_bounds
from c45fast.data.encode import encode_training
from c45fast.export.conditions import Condition
from c45fast.learn.recipe import RELEASE_8
from c45fast.rules.cases import Cases
from c45fast.rules.matching import Coder
from c45fast.rules.order import drop_harmful, put_in_order
from c45fast.rules.ruleset import ConditionTable, Rules
from c45fast.rules.select import condition_bits, rule_bits, select
from c45fast.rules.simplify import branch_conditions, leaf_rules, pessimistic_rates, simplify
from c45fast.tasks import Workers

ESTIMATOR = RELEASE_8.estimator


def run(task):
    return Workers(0).run(task)


def cases_for(training, table):
    coder = Coder(table, training.schema)
    planes = coder.blank(len(training.labels))
    for column in range(len(coder.attributes)):
        coder.fill(planes, column, training.columns, slice(None))
    return Cases(planes, block_bounds(planes), training.labels, None, len(training.schema.classes))


def premises(rules, table, schema):
    runs = np.split(rules.conditions, rules.start[1:])[:-1]
    return [", ".join(str(table.condition(i, schema)) for i in some) for some in runs]


class Line:
    """Cases at x = 0, 1, 2 ..., each with a letter as its class. A rule covers a stretch."""

    def __init__(self, letters):
        self.letters = letters
        training = encode_training(np.arange(len(letters))[:, None], list(letters))
        self.schema, x = training.schema, training.schema.attributes[0]
        pairs = [(Condition(x, i - 1), Condition(x, None, i)) for i in range(len(letters))]
        self.table = ConditionTable.of([c for pair in pairs for c in pair], self.schema)
        self.cases = cases_for(training, self.table)

    def rules(self, *stretches):
        """Each is its class, and the first and last x that it covers."""
        covered = [(label, self.letters[first : last + 1]) for label, first, last in stretches]
        return Rules(
            2 * np.arange(len(stretches) + 1),
            np.array([(2 * a, 2 * b + 1) for _, a, b in stretches], np.int32).ravel(),
            np.array([self.schema.class_names.index(label) for label, _ in covered], np.int32),
            np.array([len(some) for _, some in covered], float),
            np.array([len(some) - some.count(label) for label, some in covered], float),
        )

    def stretches(self, rules):
        ends = (rules.conditions // 2).reshape(-1, 2).tolist()
        return [(self.schema.classes[c], *both) for c, both in zip(rules.label, ends, strict=True)]


def test_the_weather_leaves_become_rules_and_one_loses_a_condition():
    X, y = read_table(WEATHER)
    training, tree = encode_training(X, y), C45Classifier(prune=False).fit(X, y).tree_
    table, into = branch_conditions(tree, training.schema)
    (rules,) = leaf_rules(tree, into)
    no, yes = rules.grouped(rules.label)
    assert no.cases.tolist() == [2, 3]
    assert premises(yes, table, training.schema) == [
        "outlook = overcast",
        "outlook = rainy, windy = false",
        "outlook = sunny, humidity = normal",
    ]
    # The last has 2 cases and no error: 1 - 0.25^(1/2) = 0.5. Without its outlook it has 7 and
    # 1, or 0.338. The second, at 0.370, would rise to 0.434 with 8 and 2.
    short = run(simplify(yes, cases_for(training, table), ESTIMATOR))
    assert premises(short, table, training.schema)[1:] == [
        "outlook = rainy, windy = false",
        "humidity = normal",
    ]
    assert pessimistic_rates(short, ESTIMATOR) == pytest.approx([0.293, 0.370, 0.338], abs=1e-3)


def test_duplicates_and_rules_that_lose_every_condition_are_discarded():
    line = Line("aaaabbbbbb")
    # The first two both widen to x <= 3. The third is never right, and gains by every widening.
    short = run(simplify(line.rules(("a", 1, 3), ("a", 2, 3), ("a", 9, 9)), line.cases, ESTIMATOR))
    assert premises(short, line.table, line.schema) == ["x0 <= 3"]
    assert (short.cases[0], short.errors[0]) == (4, 0)


def test_a_rule_that_is_no_better_than_guessing_is_discarded():
    # 2 cases with no error give 0.5, and either condition's absence 8 and 5, so both stay.
    line = Line("abbbbbaabbbbba")
    rule = line.rules(("a", 6, 7))
    assert len(run(simplify(rule, line.cases, ESTIMATOR))) == 1  # guessing has 14 and 10
    # 16 more cases meet no condition, and bring guessing to 30 and 10, or 0.41.
    X = np.append(np.arange(14.0), [np.nan] * 16)[:, None]
    cases = cases_for(encode_training(X, list(line.letters + "a" * 16)), line.table)
    assert len(run(simplify(rule, cases, ESTIMATOR))) == 0


def test_the_bits_that_state_a_rule():
    line = Line("aaaabbbba")
    # One attribute; 8 cuts and 2 sides make 4 bits a condition, and 2 orders save 1.
    by_condition = condition_bits(line.table, line.schema, np.array([9]))
    assert rule_bits(line.rules(("a", 1, 3)), by_condition).tolist() == [7]


def test_the_bits_that_rules_save():
    line = Line("aaaabbbb")
    covered = run(line.cases.covered_by(line.rules(("a", 0, 2), ("a", 2, 4))))
    subset = Subset(
        Covers(covered, None),
        rule_bits=np.array([4.0, 6.0]),
        theory_share=0.5,
        right=line.cases.of_class(0),
        total=8,
        total_right=4,
    )
    # No rule: 4 misses among 8, in 70 ways. The first: 1 among 5. Both: 1 false among 5, and one
    # bit less for their two orders. The second alone: 1 false among 3, and 2 misses among 5.
    lengths = [log2(70), 2 + log2(5), 4.5 + log2(5), 3 + log2(3) + log2(10)]
    assert subset.flip_each(np.array([0, 1, 0])) == pytest.approx(-np.diff(lengths))
    assert subset.members.tolist() == [1]


@pytest.mark.parametrize("half", [63, 64, 65, 900])
def test_the_bits_that_name_many_exceptions(half):
    line = Line("ab" * half)
    subset = Subset(
        Covers(run(line.cases.covered_by(line.rules(("a", 1, 10)))), None),
        rule_bits=np.zeros(1),
        theory_share=0.5,
        right=line.cases.of_class(0),
        total=2 * half,
        total_right=half,
    )
    saved = log2(comb(2 * half, half)) - log2(comb(10, 5) * comb(2 * half - 10, half - 5))
    assert subset.flip_each(np.array([0])) == pytest.approx([saved], abs=1e-10)


@pytest.mark.parametrize("n_small", [3, 20])
def test_rules_that_add_little_are_not_chosen(n_small):
    line = Line("a" * 25 + "b" * 25 + "a" * 25 + "b" * 24 + "a")
    small = [("a", i, i + 2) for i in range(n_small)]
    # The lone last case takes log2(50) = 5.6 bits to name, and its rule (15 - log2(3)) / 2 = 6.7.
    rules = line.rules(*small, ("a", 0, 24), ("a", 99, 99), ("a", 50, 74))
    chosen = run(select(rules, line.cases, np.full(200, 8.0)))
    assert line.stretches(chosen) == [("a", 0, 24), ("a", 50, 74)]


def test_classes_are_ordered_by_the_false_positives_that_they_add():
    line = Line("aaaabbbbccccaa")
    # c has none, and comes first. b has 3, but they are c's cases; a has 2.
    by_class = [
        line.rules(("a", 2, 5), ("a", 12, 13), ("a", 0, 2)),
        line.rules(("b", 6, 10)),
        line.rules(("c", 8, 11)),
    ]
    assert line.stretches(run(put_in_order(by_class, line.cases, ESTIMATOR))) == [
        ("c", 8, 11),
        ("b", 6, 10),
        ("a", 0, 2),
        ("a", 12, 13),
        ("a", 2, 5),
    ]


def test_a_rule_that_adds_errors_is_dropped_and_the_default_is_of_the_uncovered():
    line = Line("aaaaaabbbbcc")
    # The second is used for x = 5, 6, 7: it gets one right, and the third would get two.
    rules = line.rules(("a", 0, 4), ("a", 4, 7), ("b", 6, 9))
    kept, default = run(drop_harmful(rules, line.cases))
    assert (line.stretches(kept), default) == ([("a", 0, 4), ("b", 6, 9)], 2)


def test_a_new_default_changes_what_rules_in_other_blocks_are_worth():
    line = Line("a" * 300 + "b" * 724 + "a" * 512 + "b" * 200 + "c" * 100 + "a" * 9)
    # With the default a, the second rule loses 300 and goes. That makes the default b, so the last
    # rule, which had gained 100, now loses 100.
    rules = line.rules(("a", 1024, 1535), ("c", 0, 1023), ("c", 1536, 1835))
    kept, default = run(drop_harmful(rules, line.cases))
    assert (line.stretches(kept), default) == ([("a", 1024, 1535)], 1)


def test_with_every_case_covered_the_default_is_the_most_common_class():
    line = Line("aabbb")
    kept, default = run(drop_harmful(line.rules(("a", 0, 1), ("b", 2, 4)), line.cases))
    assert (len(kept), default) == (2, 1)
