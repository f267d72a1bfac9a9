import json

import numpy as np
import pytest
from hand_trees import Node, build, every_feature, schema_of, staircase, weather
from random_tables import random_table

from c45fast import C45Classifier
from c45fast.errors import OptionError
from c45fast.export.conditions import Conditions, fold
from c45fast.export.heaviest import heaviest_part
from c45fast.export.plain import to_dict, to_json
from c45fast.export.text import to_text


def test_the_layout_is_that_of_c45():
    assert to_text(*weather()).splitlines() == [
        "outlook = overcast: yes (4.0)",
        "outlook = rain:",
        "|   windy = false: yes (3.0)",
        "|   windy = true: no (2.0)",
        "outlook = sunny:",
        "|   humidity <= 75 : yes (2.0)",
        "|   humidity > 75 : no (3.0)",
    ]


def test_a_single_leaf_with_counted_or_given_errors():
    schema = schema_of(x="number")
    assert to_text(build([5, 9], schema), schema) == "yes (14.0/5.0)"
    assert to_text(build([5, 9], schema), schema, errors=np.array([6.76])) == "yes (14.0/6.8)"


def test_groups_other_values_missing_values_and_soft_thresholds():
    assert to_text(*every_feature()).splitlines() == [
        "colour in {b, g}:",
        "|   size <= 10 [6, 12] : a (5.0/1.0)",
        "|   size > 10 [6, 12] : c (7.0/2.0)",
        "colour not in {b, g}:",
        "|   colour = k: a (6.0/1.0)",
        "|   colour = r or missing:",
        "|   |   age <= 50 :",
        "|   |   |   age <= 30 or missing [30, 40] : c (2.0)",
        "|   |   |   age > 30 [30, 40] : a (4.0/1.0)",
        "|   |   age > 50 or missing : b (7.0/1.0)",
    ]


def test_a_path_is_folded():
    tree, schema = every_feature()
    conditions = Conditions(tree, schema)
    assert [str(c) for c in conditions.path_to(10)] == ["colour = r", "30 < age <= 50"]
    assert fold(map(conditions.into, [2, 6, 7, 10])) == conditions.path_to(10)
    assert conditions.into(1).words(most_values=1) == "colour in {b, ... 1 more}"


def test_awkward_text_keeps_to_its_line():
    values = ["", "Paris, TX", "a\nb", "日本\x1b"]
    schema = schema_of(("n\to", "yes"), **{"x\ry": values})
    tree = build(Node("x\ry", [[1, 0], [0, 1]], values=[values[:2], values[2:]]), schema)
    assert to_text(tree, schema).splitlines() == [
        r'x\ry in {"", "Paris, TX"}: n\to (1.0)',
        r"x\ry in {a\nb, 日本\x1b}: yes (1.0)",
    ]


@pytest.mark.parametrize(
    ("kind", "threshold", "text", "plain"),
    [
        ("number", 0.1 + 0.2, "0.30000000000000004", 0.1 + 0.2),
        ("number", -np.inf, "-inf", -np.inf),
        ("date", 19752, "2024-01-30", "2024-01-30"),
        ("time", 3_600_000_001, "01:00:00.000001", "01:00:00.000001"),
    ],
)
def test_thresholds_read_back(kind, threshold, text, plain):
    schema = schema_of(Infinity=kind)
    tree = build(Node("Infinity", [[1, 0], [0, 1]], threshold), schema)
    assert to_text(tree, schema).startswith(f"Infinity <= {text} :")
    root = json.loads(to_json(tree, schema), parse_constant=pytest.fail)
    assert (root["attribute"], root["branches"][0]["<="]) == ("Infinity", plain)


def test_a_cut_tree_says_so():
    assert to_text(*weather(), max_nodes=3).splitlines() == [
        "outlook = rain: ... most often yes (5.0)",
        "outlook = sunny: ... most often no (5.0)",
        "... 1 more branch (4.0)",
        "",
        "Showing the heaviest 3 of 8 nodes.",
    ]
    with pytest.raises(OptionError):
        to_text(*weather(), max_nodes=0)


def test_a_wide_test_leaves_room_for_its_heavy_branches():
    schema = schema_of(code=range(500), x="number")
    children = [[1, 0]] * 499 + [Node("x", [[90, 0], [0, 90]])]
    tree = build(Node("code", children, values=[[v] for v in range(500)]), schema)
    part = heaviest_part(tree, 12)
    assert part.is_shown.sum() == 12
    assert part.shown_children(500) == [501, 502]


def test_a_deep_tree_grows_linearly():
    tree, schema = staircase(5000)
    text = to_text(tree, schema)
    assert text.count("x <= ") == 5000
    assert "x > 29 : [S1]\n\nSubtree [S1]\n\nx <= 30 :" in text
    assert len(text) < 100 * len(tree)
    assert len(to_json(tree, schema)) < 200 * len(tree)


def test_json_is_the_dict():
    tree, schema = every_feature(laplace=True)
    root = json.loads(to_json(tree, schema))
    assert root == to_dict(tree, schema)
    soft, rest = root["branches"]
    assert (root["laplace"], soft["node"]["soft"], rest["other"]) == (True, [6, 12], True)
    assert [branch.get("missing") for branch in rest["node"]["branches"]] == [None, True]


@pytest.mark.parametrize(
    "options", [{}, {"subsets": True}, {"binary_splits": True}, {"missing": "mode"}]
)
@pytest.mark.parametrize("seed", range(10))
def test_only_branches_with_one_condition_share_its_words(seed, options):
    table = random_table(seed, 400)
    model = C45Classifier(prune=seed % 2 == 0, **options).fit(table.X, table.y)
    conditions, nodes = Conditions(model.tree_, model.schema_), np.arange(1, model.size_)
    assert conditions.each(nodes, str) == [str(conditions.into(node)) for node in nodes.tolist()]
