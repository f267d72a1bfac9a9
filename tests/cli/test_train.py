import json
import os
from collections import Counter

import pytest
from command_line import WEATHER, c45fast, output, refusal, trained, write
from random_tables import random_table

from c45fast import C45Classifier, load, read_table
from c45fast.estimators.registry import LEARNERS, Learner
from c45fast.options import Options


def report(*argv):
    return json.loads(output("train", *argv, "--json"))


def test_the_weather_figures():
    found = report(WEATHER, "--test", WEATHER)
    assert found["model"]["estimated_error"] == pytest.approx(0.385, abs=0.0005)
    assert (found["model"]["unpruned_size"], found["model"]["size"]) == (8, 8)
    assert found["training"]["confusion"] == {"no": {"no": 5}, "yes": {"yes": 9}}
    assert found["test"]["confusion"] == found["training"]["confusion"]


def test_flags_become_options(tmp_path):
    flags = "--no-prune --min-cases 3 --criterion gain --jobs 1 --class-weight no=2,yes=0.5"
    assert repr(load(trained(tmp_path, WEATHER, *flags.split()))) == (
        "C45Classifier(class_weight={'no': 2.0, 'yes': 0.5}, criterion='gain', min_cases=3.0, "
        "n_jobs=1, prune=False)"
    )


def test_a_class_may_be_named_in_another_letter_case(tmp_path):
    data = write(tmp_path / "d.csv", "x,y", "1,True", "1,False", "1,False")
    found = report(data, "--class-weight", "true=3")
    assert found["training"]["confusion"] == {"False": {"True": 2}, "True": {"True": 1}}
    assert report(data, "--class-weight", "FALSE=0")["data"]["rows_without_weight"] == 2
    twins = write(tmp_path / "e.csv", "x,y", "1,ab", "2,AB")
    assert "not a class" in refusal("train", twins, "--letter-case=keep", "--class-weight=Ab=2")


def test_text_is_no_weight():
    message = refusal("train", WEATHER, "--weight", "outlook")
    assert "cannot be a weight" in message
    assert "--categorical" not in message


def test_a_class_may_hold_signs_and_commas(tmp_path):
    data = write(tmp_path / "d.csv", "x,y", "1,<=50K", '2,">50,000"', "3,other")
    found = report(data, "--class-weight", "<=50K=0, >50,000=3")
    assert found["data"]["rows_without_weight"] == 1
    assert found["training"]["confusion"] == {">50,000": {">50,000": 1}, "other": {">50,000": 1}}


@pytest.mark.parametrize("seed", range(30))
def test_the_training_confusion_is_that_of_predict(tmp_path, seed):
    table = random_table(seed, rows=150)
    table.X.assign(y=table.y).to_csv(data := tmp_path / "d.csv", index=False)
    X, y = read_table(data)
    want = Counter(zip(y.to_pylist(), C45Classifier().fit(X, y).predict(X), strict=True))
    rows = report(data)["training"]["confusion"]
    assert {(a, p): n for a, row in rows.items() for p, n in row.items()} == want


def test_what_was_left_out_and_how_weights_were_taken(tmp_path):
    rows = [f"{'ab'[i % 2]},name{i},{i % 2 or ''},{i % 4 / 2},x" for i in range(200)]
    data = write(tmp_path / "d.csv", "y,who,size,w,note", *rows, ",nobody,1,1,x")
    test = write(tmp_path / "test.csv", "size,y", "1,a", "1,b")
    flags = ["--target", "y", "--weight", "w", "--ignore", "note", "--test", test]
    text = " ".join(output("train", data, *flags).split())
    for expected in (
        "size number, 50 missing",
        "note left out: ignored",
        "who left out:",
        "w the weights",
        "Left out: 1 row with no class",
        "Left out: 50 rows with a weight of 0",
        "Weights: taken as relative",
        "Training data: 150 rows; errors weigh 50 of 150 (33.33%)",
        "Test data: 1 error in 2 rows (50.00%)",
    ):
        assert expected in text


def test_a_large_tree_and_many_classes_give_a_short_report(tmp_path):
    data = write(tmp_path / "d.csv", "x,y", *(f"{i // 6},k{i // 4 % 90}" for i in range(3000)))
    text = output("train", data)
    assert "most often taken for" in text
    assert len(text.splitlines()) < 110


def test_progress_is_for_terminals_only():
    assert "Learning" in c45fast("train", WEATHER, terminal=True).err
    assert c45fast("train", WEATHER, "--json").err == ""


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--target", "pley"], "no column 'pley'"),
        (["--confidence", "25"], "--confidence: must be above 0 and at most 1"),
        (["--max-depth", "1.5"], "--max-depth: must be a whole number"),
        (["--class-weight", "yes"], "--class-weight: must be"),
        (["--class-weight", "ye=2"], "'ye', which is not a class"),
        (["--colour"], "--colour"),
        (["-o", ""], "empty"),
        (["--test", ""], "no such file"),
        (["-o", "-"], "name of a file"),
    ],
)
def test_bad_options(flags, cause):
    assert cause in refusal("train", WEATHER, *flags)


def test_an_option_of_another_learner_is_refused(monkeypatch):
    monkeypatch.setitem(LEARNERS, "c45", Learner("trees", "C45Classifier", Options))
    assert "--confidence" in refusal("train", WEATHER, "--confidence", "0.1")


def test_faults_in_files_are_found_before_the_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(C45Classifier, "fit_encoded", None)
    assert "absent.csv: no such file" in refusal("train", tmp_path / "absent.csv")
    assert "empty" in refusal("train", write(tmp_path / "empty.csv"))
    assert "absent.csv: no such file" in refusal("train", WEATHER, "--test", "absent.csv")
    assert "m.c45: No such file" in refusal("train", WEATHER, "-o", tmp_path / "no/m.c45")
    assert str(tmp_path) in refusal("train", WEATHER, "-o", tmp_path)


def test_no_input_is_overwritten(tmp_path):
    data = write(tmp_path / "d.data", "1,a", "2,b")
    names = write(tmp_path / "d.names", "a,b.", "x: continuous.")
    os.link(data, tmp_path / "link")
    for argv in (
        [data, "-o", tmp_path / "link"],
        [data, "-o", names],
        [tmp_path / "d", "-o", data],
        [tmp_path / "*.data", "-o", data],
        [WEATHER, "--test", data, "-o", data],
    ):
        assert "would overwrite the input" in refusal("train", *argv)
