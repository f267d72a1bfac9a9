import numpy as np
import pandas as pd
import pytest
from naive import Naive, answer
from naive_variants import ID3, BinarySplits, Mode, NoRaising, Subsets, Textbook
from random_tables import RandomTable, assert_same_tree, random_table, rows_of

from c45fast import C45Classifier, ID3Classifier

VARIANTS = [
    (Textbook, {"variant": "textbook"}),
    (Mode, {"missing": "mode"}),
    (Subsets, {"subsets": True}),
    (BinarySplits, {"binary_splits": True}),
    (NoRaising, {"raising": False}),
]


def random_options(seed):
    rng = np.random.default_rng([seed, 1])
    return {
        "criterion": str(rng.choice(["gain_ratio", "gain_ratio", "gain"])),
        "min_cases": float(rng.choice([1, 2, 2, 2, 2.5, 7, 30])),
        "confidence": float(rng.choice([0.25, 0.25, 0.01, 0.0001, 0.5])),
        "max_depth": [None, None, None, 2][rng.integers(0, 4)],
    }


def assert_same_model(model, expected, table, seed):
    assert_same_tree(model.to_dict(), expected)
    rng = np.random.default_rng(seed)
    new = table.X.apply(lambda column: column.sample(frac=1, random_state=rng, ignore_index=True))
    new = new.mask(rng.random(new.shape) < 0.2)
    right = np.array([answer(expected, row, model.classes_) for row in rows_of(new)])
    np.testing.assert_allclose(model.predict_proba(new), right, atol=1e-9)
    likeliest = (right >= right.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
    np.testing.assert_array_equal(model.predict(new), model.classes_[likeliest])


def assert_agrees(twin_type, variant, table, seed):
    options = random_options(seed)
    twin = twin_type(table.cases, table.categorical, **options)
    for prune in (False, True):
        model = C45Classifier(**options, **variant, prune=prune)
        assert_same_model(model.fit(table.X, table.y, table.weights), twin.tree(prune), table, seed)


@pytest.mark.parametrize("seed", range(100))
def test_the_default_tree(seed):
    assert_agrees(Naive, {}, random_table(seed), seed)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize(("twin_type", "variant"), VARIANTS)
def test_each_variant(twin_type, variant, seed):
    assert_agrees(twin_type, variant, random_table(seed, most_values=12), seed)


@pytest.mark.parametrize("seed", range(30))
def test_id3(seed):
    table = random_table(seed, most_values=5)
    model = ID3Classifier().fit(table.X, table.y, table.weights)
    twin = ID3(table.cases, set(table.X), min_cases=0)
    assert_same_model(model, twin.tree(prune=False), table, seed)


@pytest.mark.parametrize("seed", range(20))
def test_skipping_blocks_never_loses_the_best_cut(seed):
    table = random_table(seed, rows=1500, most_values=120)
    options = random_options(seed) | {"max_depth": 2}
    model = C45Classifier(**options).fit(table.X, table.y, table.weights)
    assert_same_tree(model.to_dict(), Naive(table.cases, table.categorical, **options).tree())


@pytest.mark.parametrize("seed", range(8))
def test_skipping_blocks_never_loses_the_best_ratio(seed):
    table = random_table(seed, rows=800, most_values=120)
    model = C45Classifier(variant="textbook", max_depth=2, prune=False)
    twin = Textbook(table.cases, table.categorical, min_cases=1, max_depth=2)
    assert_same_tree(model.fit(table.X, table.y, table.weights).to_dict(), twin.tree(False))


def banded_table(seed, rows, classes, gaps, weighted):
    """Two columns that need sorted lists, and a class that follows both."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 36, (rows, 2)), columns=["n0", "n1"])
    signal = X.n0 + X.n1 + rng.normal(size=rows) * 3
    y = np.char.add("k", pd.qcut(signal, classes, labels=False).to_numpy().astype(str))
    weights = rng.uniform(0.1, 3, rows) if weighted else None
    return RandomTable(X.mask(rng.random(X.shape) < gaps), y, weights)


def assert_grows_alike(table, depth):
    model = C45Classifier(max_depth=depth, prune=False).fit(table.X, table.y, table.weights)
    twin = Naive(table.cases, set(), max_depth=depth)
    assert_same_tree(model.to_dict(), twin.tree(False))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [6, 7, 8, 9, 15, 16, 17])
def test_as_many_classes_as_a_vector_has_lanes(classes, weighted):
    assert_grows_alike(banded_table(classes, 1300, classes, 0.1, weighted), depth=2)


@pytest.mark.parametrize("gaps", [0, 0.03])
def test_nodes_that_hold_few_of_the_rows(gaps):
    assert_grows_alike(banded_table(0, 4500, 12, gaps, weighted=False), depth=5)


@pytest.mark.parametrize("seed", range(3))
def test_nodes_of_many_slivers_and_little_weight(seed):
    assert_grows_alike(banded_table(seed, 260, 3, 0.7, weighted=False), depth=None)
