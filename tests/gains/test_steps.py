"""The working must arrive at the real tree, and every line of its arithmetic must hold."""

import re
from math import log2, sqrt

import numpy as np
import pytest
from command_line import WEATHER, output, refusal, write
from random_tables import random_table

from c45fast import C45Classifier, DataError, ID3Classifier, OptionError, gain_steps
from c45fast.export.text import to_text

MODELS = {
    "default": C45Classifier(),
    "textbook": C45Classifier(variant="textbook"),
    "mode": C45Classifier(missing="mode", min_cases=1),
    "subsets": C45Classifier(subsets=True, threshold_charge=False),
    "binary": C45Classifier(binary_splits=True, criterion="gain"),
    "raising": C45Classifier(min_cases=1, threshold_charge=False, confidence=0.05),
    "shallow": C45Classifier(max_depth=2, prune=False, class_weight="balanced"),
    "id3": ID3Classifier(max_depth=3),
}


def entropy(*counts):
    return -sum(c / sum(counts) * log2(c / sum(counts)) for c in counts if c)


def assert_sums_hold(text, model):
    """Each `a = b = c` is evaluated. Its figures were rounded, so its sides are only close."""
    recipe, checked = model.recipe(), 0
    names = {"log2": log2, "sqrt": sqrt, "H": entropy, "z": recipe.deviate}
    for line in text.partition("THE TREE")[0].splitlines():
        sides = line.rpartition(": ")[2].replace("^", "**").split(" = ")
        sums = [s for s in sides if re.fullmatch(r"(?:[-+*/(), .\dHz]|log2|sqrt|(?<=\d)e)+", s)]
        if len(sums) > 1:
            *worked, result = (eval(side, names) for side in sums)
            slack = 0.03 if "gain ratio" in line or "U(" in line else 0.006
            assert worked == pytest.approx([result] * len(worked), abs=slack, rel=0.01), line
            checked += 1
    return checked


@pytest.mark.parametrize("name", MODELS)
def test_the_working_agrees_with_the_tree(name):
    model, checked, said = MODELS[name], 0, ""
    for seed in range(103, 111):
        table = random_table(seed, rows=50, most_values=6)
        steps = gain_steps(table.X, table.y, table.weights, model=model)
        fitted = type(model)(**model.get_params()).fit(table.X, table.y, table.weights)
        assert to_text(steps.tree, fitted.schema_) == fitted.to_text()
        assert str(steps).endswith(fitted.to_text())
        checked += assert_sums_hold(str(steps), model)
        said += str(steps)
    assert checked > 200
    if name == "raising":
        assert all(word in said for word in ("is raised", "collapses", "pruned to a leaf"))


def test_an_unknown_case_is_shown_divided():
    X = {"a": ["x"] * 6 + ["y"] * 4 + [None]}
    text = str(gain_steps(X, ["p"] * 6 + ["q"] * 5))
    assert "gain = 10/11 * (0.971 - 0.000) = 0.883" in text
    assert "a = x: 6/10 = 0.6\n    a = y: 4/10 = 0.4" in text
    assert "At a = x: 6.6 cases (6 p, 0.6 q)" in text


def test_candidate_thresholds_are_listed():
    text = str(gain_steps({"a": [1, 2, 4, 8]}, list("ppqq"), variant="textbook"))
    cuts = re.findall(r"^    ([ *]) ([\d.]+) +\((.*?)\)", text, re.M)
    assert cuts == [(" ", "1.5", "1, 0"), ("*", "3", "2, 0"), (" ", "6", "2, 1")]


def test_a_working_that_grows_too_long_is_refused(monkeypatch):
    monkeypatch.setattr("c45fast.gains.steps.MAX_LINES", 60)
    assert "passed 60 lines" in refusal("gains", WEATHER, "--steps")


def test_what_cannot_be_worked_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"up to 200 rows.*has 201"):
        gain_steps(np.zeros((201, 1)), np.arange(201) % 2)
    with pytest.raises(OptionError, match="with reduced_error"):
        gain_steps([[1], [2]], [0, 1], reduced_error=True)
    assert "takes no --where" in refusal("gains", WEATHER, "--steps", "--where", "windy=true")
    assert "A leaf that answers p" in output(
        "gains", write(tmp_path / "one.csv", "a,c", "1,p"), "--steps"
    )
