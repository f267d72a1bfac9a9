import json
import pickle

import numpy as np
import pandas as pd
import pytest
from command_line import WEATHER
from model_files import load_state, mutants_that_load, mutate_bytes, mutate_state, state_of
from random_tables import random_table

from c45fast import ModelFileError, OptionError, RuleSetClassifier, load, read_table

X = pd.DataFrame({"colour": ["blue", "green", "red"] * 20, "size": np.arange(60.0)})
y = np.where(X["colour"] == "red", np.where(X["size"] < 30, "b", "c"), "a")


@pytest.fixture(scope="module")
def model():
    return RuleSetClassifier(subsets=True).fit(X, y)


@pytest.fixture(scope="module")
def weather():
    return RuleSetClassifier().fit(*read_table(WEATHER))


def day(outlook, humidity, windy):
    return {"outlook": outlook, "temperature": "hot", "humidity": humidity, "windy": windy}


def test_the_weather_rules(weather):
    rows = pd.DataFrame(weather.to_rules())
    assert rows[["conditions", "prediction", "cases", "errors", "used"]].values.tolist() == [
        ["outlook = sunny AND humidity = high", "no", 3, 0, 3],
        ["outlook = rainy AND windy = true", "no", 2, 0, 2],
        ["outlook = overcast", "yes", 4, 0, 4],
        ["humidity = normal", "yes", 7, 1, 4],
        ["outlook = rainy AND windy = false", "yes", 3, 0, 1],
        ["TRUE", "yes", 14, 5, 0],
    ]
    assert weather.size_ == 5
    assert weather.to_text(2).splitlines() == [
        "Rule 3: IF outlook = overcast THEN play = yes  "
        "[4 cases, coverage 28.6%, confidence 100.0%; used 4, wrong 0]",
        "Rule 4: IF humidity = normal THEN play = yes  "
        "[7 cases, coverage 50.0%, confidence 85.7%; used 4, wrong 0]",
        "Default: play = yes  [used 0, wrong 0]",
        "",
        "Showing the 2 most used of 5 rules.",
    ]


def test_the_first_rule_answers_and_a_missing_value_meets_no_condition(weather):
    days = [
        day("rainy", "normal", True),
        day("rainy", "normal", None),
        day("sunny", None, True),
        day("foggy", "high", True),
    ]
    table = pd.DataFrame(days)
    assert weather.apply(table).tolist() == [1, 3, 5, 5]
    assert weather.predict(table).tolist() == ["no", "yes", "yes", "yes"]
    # Rule 2 was used for 2 cases: (2 + 1 + 1/2) / (2 + 2).
    assert weather.predict_proba(table)[:, 0] == pytest.approx([3.5 / 4, 0.5 / 6, 0.25, 0.25])
    found = weather.explain(table)
    assert [one.rule for one in found] == [2, 4, None, None]
    assert list(map(str, found[0].conditions)) == ["outlook = rainy", "windy = true"]
    assert found[0].probabilities == {"no": 0.875, "yes": 0.125}
    assert found.reasons()[2] == found[2].reason == "Default: play = yes  [used 0, wrong 0]"


def test_as_plain_data(model):
    assert json.loads(model.to_json()) == model.to_dict()
    assert model.to_dict()["rules"][1] == {
        "conditions": [{"attribute": "colour", "in": ["red"]}, {"attribute": "size", "<=": 30}],
        "class": "b",
        "cases": 10,
        "errors": 0,
        "weights": {"b": 10},
    }
    assert model.to_dict()["default"] == {"class": "a", "weights": {}}


def test_infinite_thresholds():
    cells = np.repeat([-np.inf, 0, np.inf], 10)[:, None]
    model = RuleSetClassifier().fit(cells, np.repeat([0, 1, 2], 10))
    assert model.predict([[-np.inf], [0], [np.inf]]).tolist() == [0, 1, 2]
    assert "Infinity" not in model.to_json()
    assert json.loads(model.to_json()) == model.to_dict()


def test_with_nothing_to_learn_there_is_only_a_default(tmp_path):
    RuleSetClassifier().fit([[1], [1], [1]], ["a", "b", "b"]).save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert model.to_text() == "Default: class = b  [used 3, wrong 1]"
    assert model.predict([[0], [2]]).tolist() == ["b", "b"]
    assert model.predict_proba(np.empty((0, 1))).shape == (0, 2)


def test_threads_and_the_order_of_rows_change_nothing():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(40_000, 3)).round(2)
    labels = np.digitize(cells.sum(axis=1) + rng.normal(size=len(cells)) / 3, [-1, 1])
    cells[rng.random(cells.shape) < 0.02] = np.nan
    order = rng.permutation(len(cells))
    one = RuleSetClassifier(n_jobs=1).fit(cells, labels)
    three = RuleSetClassifier(n_jobs=3).fit(cells[order], labels[order])
    assert one.to_dict() == three.to_dict()

    fired = np.full(len(cells), one.size_)
    for i, rule in reversed(list(enumerate(one.to_dict()["rules"]))):
        covered = np.ones(len(cells), bool)
        for c in rule["conditions"]:
            column = cells[:, int(c["attribute"][1:])]
            covered &= (column > c.get(">", -np.inf)) & (column <= c.get("<=", np.inf))
        fired[covered] = i
        assert rule["cases"] == covered.sum()
        assert rule["errors"] == (labels[covered] != int(rule["class"])).sum()
    assert (three.apply(cells) == fired).all()


@pytest.mark.parametrize("seed", range(10))
def test_counts_are_repeated_rows_and_class_weights_are_case_weights(seed):
    table = random_table(seed)
    counts = np.random.default_rng(seed).integers(1, 4, len(table.y))
    rows = np.arange(len(counts)).repeat(counts)
    repeated = RuleSetClassifier().fit(table.X.iloc[rows], table.y[rows])
    assert RuleSetClassifier().fit(table.X, table.y, counts).to_dict() == repeated.to_dict()
    heavy = table.y[0]
    by_class = RuleSetClassifier(class_weight={heavy: 3}).fit(table.X, table.y)
    by_case = RuleSetClassifier(weighting="relative").fit(
        table.X, table.y, 1 + 2 * (table.y == heavy)
    )
    assert by_class.predict_proba(table.X) == pytest.approx(by_case.predict_proba(table.X))


def test_options_that_do_not_apply_are_refused():
    with pytest.raises(TypeError, match="prune"):
        RuleSetClassifier(prune=False)
    with pytest.raises(OptionError, match="subsets cannot be combined with binary_splits"):
        RuleSetClassifier(subsets=True, binary_splits=True).fit(X, y)


@pytest.mark.parametrize("seed", range(10))
def test_saving_and_pickling(seed, tmp_path):
    table = random_table(seed)
    model = RuleSetClassifier(binary_splits=seed % 2 == 1).fit(table.X, table.y, table.weights)
    probabilities = model.predict_proba(table.X)
    model.save(tmp_path / "m")
    for copy in (load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert (copy.to_dict(), copy.get_params()) == (model.to_dict(), model.get_params())
        assert (copy.predict_proba(table.X) == probabilities).all()


@pytest.mark.parametrize(
    ("part", "name", "value", "fault"),
    [
        ("table", "attribute", 2, "unknown attribute"),
        ("table", "attribute", 1, "does not suit"),
        ("table", "values", 3, "unknown value"),
        ("table", "threshold", np.nan, "not a number"),
        ("rules", "conditions", -1, "unknown condition"),
        ("rules", "start", 1, "does not span"),
        ("rules", "label", 3, "unknown class"),
        ("rules", "errors", np.nan, "out of range"),
        ("rules", "cases", np.inf, "too many cases"),
        ("outcome", "used", -1, "out of range"),
    ],
)
def test_an_unsound_rule_set_is_refused(model, tmp_path, part, name, value, fault):
    state = state_of(model)
    state["model"][part][name] = array = state["model"][part][name].copy()
    array[0] = value
    with pytest.raises(ModelFileError, match=fault):
        load_state(state, tmp_path / "m")


@pytest.mark.parametrize("mutate", [mutate_bytes, mutate_state])
def test_fuzzed_files_load_soundly_or_are_refused(model, tmp_path, mutate):
    loaded = 0
    for altered, columns in mutants_that_load(model, mutate, tmp_path / "m", 800):
        loaded += 1
        probabilities = altered.weigh_encoded(columns)
        assert probabilities.sum(axis=1) == pytest.approx(1)
        assert (probabilities.argmax(axis=1) == altered.classify_encoded(columns)).all()
        assert len(json.loads(altered.to_json())["rules"]) == altered.size_
        assert altered.explain_encoded(columns)[0].reason in altered.to_text()
    assert 0 < loaded < 400


def test_a_date_bound_is_text_as_in_a_trees_dict():
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=20).date})
    rules = RuleSetClassifier().fit(days, ["a"] * 10 + ["b"] * 10).to_dict()["rules"]
    assert [rule["conditions"] for rule in rules] == [
        [{"attribute": "day", "<=": "2024-01-10"}],
        [{"attribute": "day", ">": "2024-01-10"}],
    ]
