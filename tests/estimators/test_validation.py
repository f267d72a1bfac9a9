import numpy as np
import pytest
from random_tables import random_table
from sklearn.base import clone

from c45fast import C45Classifier, ID3Classifier, OptionError, cross_validate
from c45fast.estimators.registry import LEARNERS
from c45fast.learn.builder import Builder

# The one c is always taken for b: held out, it leaves a table that has no c.
X, Y = [[0]] * 8 + [[1]] * 8, ["a"] * 8 + ["b"] * 7 + ["c"]


def test_by_hand():
    """One fold of four has an error rate of 1/4: the mean is 1/16, and so is its standard error."""
    found = cross_validate(C45Classifier(), X, Y, folds=4)
    assert found.best.error == pytest.approx((1 / 16, 1 / 16))
    assert found.best.size == (3, 0)
    assert found.confusion_matrix().tolist() == [[8, 0, 0], [0, 7, 0], [0, 1, 0]]


def test_held_out_rows_count_by_their_weights():
    found = cross_validate(C45Classifier(), X, Y, [1] * 15 + [3], folds=4)
    assert sorted(found.best.errors) == [0, 0, 0, 3 / 6]
    assert found.confusion_matrix()[2, 1] == 3


def test_folds_are_stratified_and_seeded():
    y = np.repeat([0, 1, 2], [50, 23, 7])
    first, again, other = (
        cross_validate(ID3Classifier(), y[:, None], y, folds=5, random_state=seed).fold
        for seed in (0, 0, 1)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    assert np.bincount(first).tolist() == [16] * 5
    assert [np.ptp(np.bincount(first[y == label])) for label in range(3)] == [0, 1, 1]


MODELS = [
    *(learner.load()() for learner in LEARNERS.values()),
    C45Classifier(class_weight="balanced", subsets=True),
    C45Classifier(soft_thresholds=True, trials=2),
    C45Classifier(reduced_error=True),
]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_each_fold_is_a_plain_fit_on_its_training_rows(model, seed):
    t = random_table(seed, 60)
    compares = "confidence" in model.get_params() and not model.get_params().get("reduced_error")
    compared = {"confidence": [0.05, 0.4], "min_cases": [1, 4]} if compares else {}
    found = cross_validate(model, t.X, t.y, t.weights, folds=3, keep_models=True, **compared)
    assert len(found.results) == (4 if compares else 1)
    for result in found.results:
        for number, fitted in enumerate(result.models):
            out = found.fold == number
            weights = None if t.weights is None else t.weights[~out]
            plain = clone(model).set_params(**result.setting).fit(t.X[~out], t.y[~out], weights)
            assert fitted.to_dict() == plain.to_dict()
            assert fitted.schema_.to_dict() == plain.schema_.to_dict()
            assert (found.classes[result.predicted[out]] == plain.predict(t.X[out])).all()
    assert not hasattr(model, "classes_")


def test_confidences_share_a_grown_tree(monkeypatch):
    grown, grow = [], Builder.grow
    monkeypatch.setattr(Builder, "grow", lambda *a: grown.append(a[1].min_cases) or grow(*a))
    cross_validate(C45Classifier(), X, Y, folds=2, confidence=[0.1, 0.2, 0.3], min_cases=[1, 2])
    assert grown == [1, 2, 1, 2]


def test_costs_may_name_a_class_that_a_fold_lacks():
    costs = {"go": {"a": 0, "b": 5, "c": 5}, "stop": {"a": 1, "b": 0, "c": 0}}
    found = cross_validate(C45Classifier(costs=costs), X, Y, folds=4)
    assert found.best.decided.tolist() == [0] * 8 + [1] * 8


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (C45Classifier(), {"folds": 1}),
        (C45Classifier(), {"folds": 17}),
        (C45Classifier(), {"random_state": -1}),
        (C45Classifier(), {"confidence": [0.1, 2]}),
        (C45Classifier(), {"min_cases": []}),
        (C45Classifier(prune=False), {"confidence": [0.1, 0.2]}),
        (C45Classifier(reduced_error=True), {"confidence": [0.25, 0.2]}),
        (ID3Classifier(), {"min_cases": [1, 2]}),
    ],
)
def test_refusals_name_the_option(model, options):
    with pytest.raises(OptionError, match=next(iter(options))):
        cross_validate(model, X, Y, **options)


def test_the_results_print_as_a_table():
    X, y = [[0], [1]] * 10, ["a", "b"] * 10
    assert repr(cross_validate(C45Classifier(), X, y, folds=2, min_cases=[2, 20])).splitlines() == [
        "  min_cases            error        size",
        "          2   0.00% +- 0.00%  3.0 +- 0.0  <- least error",
        "         20  50.00% +- 0.00%  1.0 +- 0.0",
    ]
    best = cross_validate(C45Classifier(), X, y, folds=2, min_cases=[2, 20]).best
    assert repr(best) == "min_cases 2, error 0.00% +- 0.00%, size 3.0 +- 0.0"
