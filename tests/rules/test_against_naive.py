"""Random tables, against a twin that counts case by case."""

from functools import cache

import naive_rules as naive
import numpy as np
import pandas as pd
import pytest
from random_tables import RandomTable, random_table, rows_of

from c45fast import C45Classifier, RuleSetClassifier
from c45fast._kernels.covers import Covers
from c45fast.export.conditions import Conditions
from c45fast.rules import fit

OPTIONS = [{}, {"min_cases": 1}, {"subsets": True}, {"binary_splits": True}]


def plain(condition):
    name = condition.attribute.name
    if condition.attribute.is_categorical:
        return name, "not in" if condition.negated else "in", tuple(condition.values)
    if condition.above is None:
        return name, "<=", condition.at_most
    return name, ">", condition.above


def paths_by_class(model):
    tree, into = model.tree_, Conditions(model.tree_, model.schema_).into
    found, pending = {label: [] for label in model.classes_}, [(0, ())]
    while pending:
        node, path = pending.pop()
        if tree.is_leaf[node] and tree.weight[node] >= 1 - 1e-6:
            found[model.classes_[tree.majority[node]]].append(path)
        pending += [(child, (*path, plain(into(child)))) for child in tree.children(node)[::-1]]
    return found


def fit_and_watch(table, options, monkeypatch):
    """A model, and each class's candidates and chosen rules."""
    seen, tables, select, branch_conditions = {}, [], fit.select, fit.branch_conditions

    def watch_table(tree, schema):
        tables.append(branch_conditions(tree, schema))
        return tables[-1]

    def watch_select(rules, *rest):
        chosen = yield from select(rules, *rest)
        if len(rules):
            seen[rules.label[0]] = rules, chosen
        return chosen

    def premises(rules):
        runs = np.split(rules.conditions, rules.start[1:])[:-1]
        return [tuple(plain(tables[0][0].condition(i, model.schema_)) for i in r) for r in runs]

    monkeypatch.setattr(fit, "branch_conditions", watch_table)
    monkeypatch.setattr(fit, "select", watch_select)
    model = RuleSetClassifier(**options).fit(table.X, table.y, table.weights)
    return model, {model.classes_[c]: tuple(map(premises, both)) for c, both in seen.items()}


@pytest.mark.parametrize("seed", range(124))
def test_every_step(seed, monkeypatch):
    table, options = random_table(seed, 1100 if seed >= 120 else None, 8), OPTIONS[seed % 4]
    options = options | {"max_depth": 4} if seed >= 120 else options  # of several blocks
    model, seen = fit_and_watch(table, options, monkeypatch)
    tree = C45Classifier(**options, prune=False).fit(table.X, table.y, table.weights)
    cases, chosen = table.cases, {}
    for label, paths in paths_by_class(tree).items():
        premises, chosen[label] = seen.get(label, ([], []))
        assert premises == naive.candidates(paths, label, cases)
        length, subset = naive.describer(premises, label, cases), chosen[label]
        subset = {premises.index(premise) for premise in subset}
        if len(premises) <= 10:
            assert subset == set(naive.best_subset(length, len(premises)))
        else:
            neighbours = [subset ^ {rule} for rule in range(len(premises))]
            assert length(subset) <= min(map(length, [*neighbours, set()])) + 1e-5

    rules, default = naive.without_harmful(naive.ordered(chosen, cases), cases)
    rows = model.to_rules()
    assert [row["prediction"] for row in rows] == [*(label for _, label in rules), default]
    for i, (premise, label) in enumerate(rules):
        assert tuple(map(plain, model.rule_set_.conditions(i, model.schema_))) == premise
        figures = naive.weight_and_errors(premise, label, cases)
        assert (rows[i]["cases"], rows[i]["errors"]) == pytest.approx(figures)
    answers = [naive.answer(rules, default, row) for row in rows_of(table.X)]
    assert model.predict(table.X).tolist() == answers
    assert model.classes_[model.predict_proba(table.X).argmax(axis=1)].tolist() == answers
    wrong = sum(w for (_, c, w), given in zip(cases, answers, strict=True) if c != given)
    assert sum(row["wrong"] for row in rows) == pytest.approx(wrong)


def long_table(rows, is_weighted):
    """Noisy, with gaps and rare categories, and more conditions in its tree than a sieve keeps."""
    rng = np.random.default_rng(rows)
    x, kind = rng.normal(size=(3, rows)), rng.geometric(0.3, rows)
    signal = np.sin(5 * x[0]) + x[1] * np.cos(3 * x[2]) + np.sin(kind) + rng.normal(size=rows) / 3
    X = pd.DataFrame({"n0": x[0], "n1": x[1], "n2": x[2], "c3": pd.Categorical(kind.astype(str))})
    X[["n1", "c3"]] = X[["n1", "c3"]].mask(rng.random((rows, 2)) < 0.002)
    weights = rng.integers(1, 4, rows) * 1.0 if is_weighted else None
    return RandomTable(X, np.digitize(signal, [-0.5, 1]), weights)


def column_rates(table):
    """`naive.rates`, a column at a time."""
    weights = np.ones(len(table.y)) if table.weights is None else table.weights

    @cache
    def meets(name, sign, operand):
        column = table.X[name]
        within = column.isin(operand) if "in" in sign else column <= operand
        return (column.notna() & (within == (sign in ("in", "<=")))).to_numpy()

    @cache
    def rates(conditions, label, _):
        covered = np.ones(len(weights), bool)
        for condition in conditions:
            covered &= meets(*condition)
        rows = np.flatnonzero(covered)
        n, e = weights[rows].sum(), weights[rows][table.y[rows] != label].sum()
        return (naive.expected_errors(n, e) / n, e / n) if n else (1, 1)

    return rates


@pytest.mark.parametrize(
    ("rows", "is_weighted", "options"),
    [(65_536, False, {}), (33_000, True, {"subsets": True}), (40_001, False, OPTIONS[3])],
)
def test_tables_of_several_chunks(rows, is_weighted, options, monkeypatch):
    table, options = long_table(rows, is_weighted), options | {"min_cases": 60}
    whole = RuleSetClassifier(**options).fit(table.X, table.y, table.weights)
    monkeypatch.setattr("c45fast.rules.cases.BLOCKS_PER_PART", 50)
    model, seen = fit_and_watch(table, options, monkeypatch)
    tree = C45Classifier(**options, prune=False).fit(table.X, table.y, table.weights)
    rates = column_rates(table)
    for label, paths in paths_by_class(tree).items():
        assert seen[label][0] == naive.candidates(paths, label, None, rates)
    monkeypatch.setattr("c45fast.rules.cases.BLOCKS_PER_TASK", 500)
    in_shares = RuleSetClassifier(**options).fit(table.X, table.y, table.weights)
    assert whole.to_dict() == model.to_dict() == in_shares.to_dict()
    used = np.bincount(model.apply(table.X), table.weights, model.size_ + 1)
    assert [row["used"] for row in model.to_rules()] == used.tolist()


def test_more_classes_than_are_simplified_at_once(monkeypatch):
    table = long_table(3000, False)
    whole = RuleSetClassifier().fit(table.X, table.y)
    monkeypatch.setattr("c45fast.rules.simplify.CLASSES_AT_ONCE", 2)
    assert {row["prediction"] for row in whole.to_rules()[:-1]} == {0, 1, 2}
    assert RuleSetClassifier().fit(table.X, table.y).to_dict() == whole.to_dict()


def test_the_covers_of_a_table_of_several_chunks(monkeypatch):
    table, checked, select = long_table(70_000, False), [], fit.select

    def check(rules, cases, bits):
        covers = Covers((yield from cases.covered_by(rules)), None)
        right = covers.weigh(cases.of_class(rules.label[0]))
        checked.append(right.tolist() == (rules.cases - rules.errors).tolist())
        return (yield from select(rules, cases, bits))

    monkeypatch.setattr(fit, "select", check)
    RuleSetClassifier().fit(table.X, table.y)
    assert checked == [True] * 3
