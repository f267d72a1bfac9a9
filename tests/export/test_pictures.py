import json
import pickle
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from command_line import WEATHER, output, refusal, trained, write
from hand_trees import Node, build, every_feature, schema_of, staircase, weather
from pictures import AWKWARD, awkward, crowded, drawn

from c45fast import C45Classifier, ID3Classifier, load
from c45fast.errors import DataError, OptionError
from c45fast.export.picture.dot import to_dot
from c45fast.export.picture.layout import Extent, axes
from c45fast.export.picture.lettering import percent, width, wrap
from c45fast.export.picture.svg import to_svg

SVG = "{http://www.w3.org/2000/svg}"
SHOP = {"open": {"yes": 120, "no": -80}, "stay shut": {"yes": 0, "no": 0}}
needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def graphviz(drawing):
    run = subprocess.run(["dot", "-Tjson"], input=to_dot(drawing).encode(), capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    return json.loads(run.stdout)


def lettered(items):
    return [op["text"] for item in items for op in item["_ldraw_"] if op["op"] == "T"]


def test_the_weather_tree():
    boxes = drawn(*weather()).boxes
    assert [(b.parent, *b.edge, *b.title, *b.notes) for b in boxes] == [
        (-1, "outlook", "14 cases"),
        (0, "= overcast", "yes", "4 cases · 100%"),
        (0, "= rain", "windy", "5 cases"),
        (0, "= sunny", "humidity", "5 cases"),
        (2, "= false", "yes", "3 cases · 100%"),
        (2, "= true", "no", "2 cases · 100%"),
        (3, "≤ 75", "yes", "2 cases · 100%"),
        (3, "> 75", "no", "3 cases · 100%"),
    ]
    assert [share for _, share in boxes[0].mix] == pytest.approx([5 / 14, 9 / 14])


def test_groups_other_and_missing_branches_soft_thresholds_and_laplace():
    shown = texts(to_svg(drawn(*every_feature(laplace=True))))
    expected = ["in {b, g}", "not in {b, g}", "= r or missing", "soft from 6 to 12"]
    assert {*expected, "5 cases · 62%", "Probabilities have Laplace's correction."} <= set(shown)


def test_a_date_and_a_lone_leaf():
    schema = schema_of(day="date")
    assert "≤ 1971-01-01" in texts(
        to_svg(drawn(build(Node("day", [[1, 0], [0, 1]], 365), schema), schema))
    )
    assert "4 cases · 75%" in texts(to_svg(drawn(build([1, 3], schema), schema)))


def test_a_cut_tree_says_so_and_accounts_for_every_case():
    values = list(range(1000))
    schema = schema_of(code=values)
    tree = build(Node("code", [[v + 1, 0] for v in values], values=[[v] for v in values]), schema)
    drawing = drawn(tree, schema, 11)
    assert "heaviest 11 of 1,001 nodes" in drawing.remarks[0]
    assert (drawing.boxes[-1].title, drawing.boxes[-1].notes) == (
        ("990 more branches",),
        ("490,545 cases",),
    )
    assert drawn(*weather(), 4).boxes[2].notes == ("5 cases", "2 more nodes")


def test_a_light_branch_is_never_shown_in_place_of_heavier_ones():
    schema = schema_of(x="number", code=range(9))
    wide = Node("code", [[9 - v, 0] for v in range(9)], values=[[v] for v in range(9)])
    boxes = drawn(build(Node("x", [wide, [0, 1]]), schema), schema, 5).boxes
    assert [box.shape for box in boxes] == ["test", "cut", "leaf"]


def test_a_hundred_classes_share_ten_colours_and_grey():
    drawing = drawn(*crowded(0))
    assert len({colour for colour, _ in drawing.legend}) == len(drawing.legend) == 11
    assert drawing.legend[-1][1] == "90 other classes"
    assert all(sum(share for _, share in b.mix) == pytest.approx(1) for b in drawing.boxes)


def test_a_deep_tree_is_drawn_whole():
    drawing = drawn(*staircase(2000))
    assert "> 1999" in texts(to_svg(drawing))
    assert to_dot(drawing).count(" -> ") == 4000


@pytest.mark.parametrize("seed", range(20))
def test_no_two_nodes_of_a_layout_overlap(seed):
    random = np.random.default_rng(seed)
    parents, lefts, extents = [-1], [0], [Extent(30, 5, 5)]
    for node in range(1, 80):
        parents.append(int(random.integers(max(0, node - 1 - seed), node)))
        lefts.append(extents[parents[-1]].right)
        extents.append(Extent(lefts[-1] + random.integers(1, 9) * 10, *random.integers(1, 50, 2)))
    ys = axes(parents, extents)
    for a, b in combinations(range(80), 2):
        if lefts[a] < extents[b].right and lefts[b] < extents[a].right:
            upper, lower = sorted((a, b), key=ys.__getitem__)
            assert ys[upper] + extents[upper].down < ys[lower] - extents[lower].up


def test_lettering():
    assert width("日本") == 24
    assert wrap("capital_gains_last_year", 100) == ("capital_gains_", "last_year")
    lines = wrap("start " + "x" * 10_000 + " end", 100)
    assert (len(lines), lines[0][:5], lines[-1][-3:]) == (3, "start", "end")
    assert max(map(width, lines)) <= 100
    assert list(map(percent, [0, 1e-5, 0.5, 0.996, 0.99999, 1])) == (
        ["0%", "<1%", "50%", "99.6%", ">99%", "100%"]
    )


def test_users_text_stays_text_in_svg():
    shown = texts(to_svg(drawn(*awkward())))
    for text in AWKWARD.values():
        assert shown.count(text) >= 3  # a test and two leaves
        assert f"= {text}" in shown


@needs_dot
def test_users_text_stays_text_in_graphviz():
    graph = graphviz(drawn(*awkward()))
    assert set(AWKWARD.values()) <= set(lettered(graph["objects"]))
    assert set(lettered(graph["edges"])) == {f"= {text}" for text in AWKWARD.values()}


@needs_dot
def test_graphviz_draws_cut_trees_and_decisions():
    assert len(graphviz(drawn(*crowded(1), 12))["objects"]) >= 12
    graph = graphviz(drawn(*awkward(), 17, dict.fromkeys(["]]>", "\\N"], [1] * len(AWKWARD))))
    assert {"square", "circle"} <= {node["shape"] for node in graph["objects"]}


def unfolded(boxes):
    return [each for box in boxes for each in (box, *unfolded(box.branches))]


def test_every_leaf_gets_its_own_chances_though_some_share_them():
    schema = schema_of(x="number")
    tree = build(
        Node("x", [Node("x", [[3, 1], [1, 1]], -1), Node("x", [[3, 1], [6, 2]], 1)]), schema
    )
    drawing = drawn(tree, schema, payoffs={"lend": [-100, 20], "refuse": [0, 0]})
    shown, graph = texts(to_svg(drawing)), to_dot(drawing)
    for text, count in {"-70": 3, "-40": 1, "no · 75%": 6, "no · 50%": 2, "8 cases": 1}.items():
        assert shown.count(text) == graph.count(f">{text}<") + graph.count(f"<{text}>") == count
    assert graph.count(" -> ") == 6 + 4 * 6


def test_the_diagram_rolls_the_best_values_back():
    schema = schema_of(x="number")
    tree = build(Node("x", [[3, 1], [2, 14]]), schema)
    matrix = {"lend": [-100, 20], "refuse": [0, 0]}
    boxes = drawn(tree, schema, payoffs=matrix).boxes
    assert boxes[0].notes[-1] == "payoff 4"  # 4/20 of 0, and 16/20 of 5
    assert [(b.shape, *b.edge, *b.title) for b in unfolded(boxes)[1:6]] == [
        ("decision", "≤ 0", "payoff 0"),
        ("chance", "lend", "-70"),
        ("outcome", "no · 75%", "-100"),
        ("outcome", "yes · 25%", "+20"),
        ("chance", "✓ refuse", "0"),
    ]
    assert [b.edge for b in unfolded(boxes) if b.is_best] == [("✓ refuse",), ("✓ lend",)]
    for max_nodes in (1, 2, None):
        assert drawn(tree, schema, max_nodes, matrix, True).boxes[0].notes[-1] == "cost -14"


def test_the_diagram_sums_up_many_decisions_and_classes():
    schema = schema_of(range(20), x="number")
    matrix = {f"d{d}": [d] * 9 + [d + 1] * 11 for d in range(30)}
    boxes = drawn(build([2] * 9 + [1] * 11, schema), schema, payoffs=matrix).boxes
    assert [(*b.edge, *b.title) for b in unfolded(boxes)[-2:]] == [
        ("11 others · 38%", "+30 on average"),
        ("21 more, none better",),
    ]
    assert [b.edge for b in unfolded(boxes) if b.is_best] == [("✓ d29",)]


def test_the_manuals_pictures_are_the_products(tmp_path):
    model, docs = load(trained(tmp_path)), WEATHER.parents[1] / "docs"
    assert model.to_svg() == (docs / "weather.svg").read_text("utf-8")
    assert model.with_payoffs(SHOP).to_svg() == (docs / "decisions.svg").read_text("utf-8")
    assert model.with_payoffs(SHOP).to_svg(decisions=False) == model.to_svg()


@pytest.mark.parametrize("learner", [C45Classifier, ID3Classifier])
def test_a_notebook_shows_a_fitted_model_and_an_unfitted_one(learner):
    model = learner()
    assert model._repr_mimebundle_() == {"text/plain": repr(model)}
    model = pickle.loads(pickle.dumps(model.fit([[0], [1]] * 3, ["a", "b"] * 3)))
    assert model._repr_mimebundle_()["image/svg+xml"] == model.to_svg()


def test_refusals_in_the_library():
    model = C45Classifier().fit([[0], [1]], ["a", "b"])
    with pytest.raises(OptionError, match="no costs or payoffs"):
        model.to_svg(decisions=True)
    with pytest.raises(OptionError, match="both X and y"):
        model.to_html([[0]])
    with pytest.raises(DataError, match="1 rows, but y has 2"):
        model.to_html([[0]], ["a", "b"])
    with pytest.raises(DataError, match="no row has a class"):
        model.to_html([[0]], [None])


def test_show(tmp_path):
    path = trained(tmp_path)
    model = load(path)
    for name, text in ("svg", model.to_svg(4)), ("dot", model.to_dot(4)):
        assert output("show", path, "--format", name, "--max-nodes", 4) == text
    costs = write(tmp_path / "costs.csv", "decision,no,yes", "go,5,0", "stay,0,1")
    assert "✓ go" in output("show", path, "--format", "svg", "--costs", costs)
    assert "✓" not in output("show", path, "--format", "svg", "--costs", costs, "--no-decisions")
    output("show", path, "-o", tmp_path / "report.html", "--test", WEATHER)
    assert "Test data" in (tmp_path / "report.html").read_text("utf-8")


def test_refusals_of_show(tmp_path):
    path, test = trained(tmp_path), shutil.copy(WEATHER, tmp_path)
    assert "--test is not an option" in refusal("show", path, "--format", "svg", "--test", test)
    assert "would overwrite" in refusal(
        "show", path, "--format", "html", "--test", test, "-o", test
    )
    assert "no costs" in refusal("show", path, "--format", "svg", "--decisions")
    assert "are for --test" in refusal("show", path, "--no-header")
