"""Calls that a newcomer might guess at."""

import pandas as pd
import pytest
from command_line import WEATHER, write

from c45fast import C45Classifier, OptionError, cross_validate, load, read_table
from c45fast.estimators.registry import LEARNERS

X, y = read_table(WEATHER)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.to_svg("tree.svg"), "max_nodes must be a number"),
        (lambda model: model.to_text("tree.txt"), "max_nodes must be a number"),
        (lambda model: model.to_sql(X), "table must be a table's name"),
        (lambda model: cross_validate(type(model), X, y), "must be a classifier"),
    ],
)
def test_the_mistake_is_named(call, message):
    with pytest.raises(OptionError, match=message):
        call(C45Classifier().fit(X, y))


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_every_learner_takes_max_nodes_alike(learner):
    model = learner.load()().fit(X, y)
    assert model.to_text(3.5) == model.to_text(3.0) == model.to_text(3) != model.to_text()
    assert model.to_text(float("inf")) == model.to_text()
    for wrong in "tree.txt", float("nan"), 0:
        with pytest.raises(OptionError, match="node"):
            model.to_text(wrong)


@pytest.mark.parametrize("name", ["c45", "rules", "boosted"])
def test_a_file_of_new_rows_is_read_as_the_training_file_was(name, tmp_path):
    rows = [f"{day:02}.03.2024;{'early' if day < 15 else 'late'}" for day in range(1, 29)]
    old = write(tmp_path / "old.csv", "day;part", *rows * 3)
    model = LEARNERS[name].load()().fit(*read_table(old))
    new = write(tmp_path / "new.csv", "id;day", "a;04.03.2024", "b;20.03.2024")
    assert model.predict(new).tolist() == ["early", "late"]
    assert model.predict_proba(str(new)).argmax(axis=1).tolist() == [0, 1]
    costs = {"go": {"early": 0, "late": 1}, "stay": {"early": 1, "late": 0}}
    assert model.with_costs(costs).decide(new).tolist() == ["go", "stay"]


def test_a_model_is_saved_and_loaded_under_a_tilde(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    C45Classifier().fit(X, y).save("~/m.c45")
    assert load("~/m.c45").size_ == load(tmp_path / "m.c45").size_ == 8


def test_a_number_is_no_path(tmp_path):
    C45Classifier().fit(X, y).save(tmp_path / "m.c45")
    with open(tmp_path / "m.c45", "rb") as file, pytest.raises(TypeError, match="not int"):
        load(file.fileno())


@pytest.mark.parametrize("name", ["c45", "rules"])
def test_explanations_make_a_frame_that_prints(name):
    explained = LEARNERS[name].load()().fit(X, y).explain(X)
    frame = pd.DataFrame(explained)
    assert frame["reason"].tolist() == explained.reasons()
    assert "outlook" in frame.to_string()


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_a_misspelt_option_gets_the_nearest(learner):
    classifier, hint = (
        learner.load(),
        f"'maxdepth' for {learner.class_name}. Did you mean 'max_depth'",
    )
    with pytest.raises(TypeError, match=hint):
        classifier(maxdepth=3)
    with pytest.raises(OptionError, match=hint):
        classifier().set_params(maxdepth=3)
    with pytest.raises(TypeError, match=f"^{learner.class_name} takes options by name"):
        classifier(3)
