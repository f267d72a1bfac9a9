import numpy as np
import pandas as pd
import pytest
from walking import visits

from c45fast import BoostedC45Classifier, C45Classifier
from c45fast.tree import layout, predict


def untidy_table(seed, n_classes, n_rows=600):
    """Gaps, endless values, and more categories than any one test lists."""
    random = np.random.default_rng(seed)
    x, few, many = random.normal(size=n_rows), *random.integers(0, [[4], [90]], (2, n_rows))
    y = ((x > 0) + few * 5 + many % 7 + random.integers(0, 2, n_rows)) % n_classes
    x[:6] = np.inf, -np.inf, np.inf, -np.inf, 1e308, -1e308
    X = pd.DataFrame({"x": x, "z": random.integers(0, 9, n_rows), "few": few, "many": many})
    return X.mask(random.random(X.shape) < 0.08).astype({"few": "category", "many": "category"}), y


def walk(tree, schema, columns):
    """For each row: the nodes visited, the share at each end, and the probabilities."""
    for cells in np.array(columns, float).T:
        met = list(visits(tree, schema, cells))
        ends = dict(sorted((node, share) for node, share, is_end in met if is_end))
        answer = np.array(list(ends.values())) @ tree.probabilities(np.array(list(ends)))
        yield sorted(node for node, _, _ in met), ends, answer


@pytest.fixture
def short_runs(monkeypatch):
    monkeypatch.setattr(predict, "FEWEST_TO_SHARE", 100)
    monkeypatch.setattr(predict, "VOTES_AT_ONCE", 700)


@pytest.mark.parametrize("rarely", [0, 0.9, 1e9])
@pytest.mark.parametrize("n_classes", [3, 20])
@pytest.mark.parametrize(
    "options",
    [{}, {"subsets": True}, {"binary_splits": True, "laplace": True}, {"missing": "mode"}],
)
def test_rows_go_where_a_slow_walk_takes_them(options, n_classes, rarely, monkeypatch, short_runs):
    monkeypatch.setattr(layout, "RARELY", rarely)
    model = C45Classifier(prune=False, **options).fit(*untidy_table(1, n_classes))
    X, _ = untidy_table(2, n_classes, 150)
    visited, ends, answers = zip(*walk(model.tree_, model.schema_, model._encode(X)), strict=True)
    found, answers = model.decision_path(X), np.array(answers)
    assert [row.tolist() for row in np.split(found.indices, found.indptr[1:-1])] == list(visited)
    heaviest = [next(n for n, s in e.items() if s > max(e.values()) - 1e-12) for e in ends]
    assert model.apply(X).tolist() == heaviest
    assert model.predict_proba(X) == pytest.approx(answers)
    likeliest = (answers >= answers.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
    assert (model.predict(X) == model.classes_[likeliest]).all()


def test_a_committee_answers_with_its_trees_mean(short_runs):
    X, y = untidy_table(3, 3, 300)
    model = BoostedC45Classifier(n_rounds=3).fit(X, y)
    each = [[p for *_, p in walk(tree, model.schema_, model._encode(X))] for tree in model.trees_]
    assert len(each) == 3
    assert model.predict_proba(X) == pytest.approx(np.mean(each, axis=0))
    assert (model.predict(X) == np.mean(each, axis=0).argmax(axis=1)).all()


def test_rows_with_no_value_reach_every_leaf():
    X, y = untidy_table(4, 3)
    model, blank = C45Classifier(prune=False).fit(X, y), np.full((700, 4), np.nan)
    assert model.predict_proba(blank) == pytest.approx(np.tile(np.bincount(y) / len(y), (700, 1)))
    assert model.decision_path(blank).sum() == 700 * model.size_
