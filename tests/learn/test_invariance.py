"""What must not change the tree: threads, the order of rows, batching and vector instructions."""

import os
import subprocess
import sys

import numpy as np
import pytest
from random_tables import assert_same_tree, random_table

from c45fast import C45Classifier
from c45fast.estimators.trees import fit_together
from c45fast.learn import batch, coding, fit, ranking


@pytest.fixture
def small_pieces(monkeypatch):
    """Makes a small table take the paths of a large one."""

    def shrink():
        for name in ("SMALLEST_PIECE_CELLS", "SMALLEST_PIECE_CASES", "CELLS_WORTH_A_THREAD"):
            monkeypatch.setattr(batch, name, 50)
        monkeypatch.setattr(batch, "CELLS_IN_CACHE", 0)
        monkeypatch.setattr(batch, "PLACES_IN_CACHE", 0)
        monkeypatch.setattr(fit, "CELLS_WORTH_THREADS", 0)
        monkeypatch.setattr(coding, "CELLS_PER_TASK", 1)
        monkeypatch.setattr(ranking, "ROWS_PACKED_PER_TASK", 500)

    return shrink


def tree_of(table, rows=slice(None), **options):
    weights = None if table.weights is None else table.weights[rows]
    return C45Classifier(**options).fit(table.X.iloc[rows], table.y[rows], weights).to_dict()


@pytest.mark.parametrize("seed", range(24))
def test_pieces_and_threads(seed, small_pieces):
    table = random_table(seed, rows=4000)
    options = [{}, {}, {"subsets": True}, {"missing": "mode"}][seed % 4]
    whole = tree_of(table, **options)
    small_pieces()
    alone = tree_of(table, n_jobs=1, **options)
    assert_same_tree(alone, whole)
    assert tree_of(table, n_jobs=5, **options) == alone


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_rows(seed):
    table = random_table(seed, rows=3000)
    assert_same_tree(tree_of(table, np.random.default_rng(seed).permutation(3000)), tree_of(table))


@pytest.mark.parametrize("seed", range(24))
def test_pruning_while_growing_or_afterwards(seed, small_pieces):
    table = random_table(seed, rows=3000)
    if seed % 2:
        small_pieces()
    at_once = C45Classifier().fit(table.X, table.y, table.weights)
    in_turn = C45Classifier()
    (trials,) = fit_together([in_turn], in_turn.encode(table.X, table.y, table.weights))
    assert_same_tree(at_once.to_dict(), in_turn.to_dict())
    unpruned = trials.each[0].unpruned
    assert at_once.summary_.unpruned_size == len(unpruned)
    errors = unpruned.errors[unpruned.is_leaf].sum()
    assert at_once.summary_.unpruned_errors == pytest.approx(errors)


DIGEST = """
import hashlib
from random_tables import random_table
from c45fast import C45Classifier

digest = hashlib.sha256()
for seed in range(12):
    table = random_table(seed, rows=3000, most_values=500)
    model = C45Classifier().fit(table.X, table.y, table.weights)
    digest.update(model.to_json().encode() + model.predict_proba(table.X).round(12).tobytes())
print(digest.hexdigest())
"""


def test_vector_instructions(request, tmp_path):
    def digest(vectors):
        support = str(request.config.rootpath / "tests" / "support")
        env = os.environ | {"C45FAST_VECTORS": vectors, "PYTHONPATH": support}
        return subprocess.check_output([sys.executable, "-c", DIGEST], env=env, cwd=tmp_path)

    assert digest("best") == digest("portable")
