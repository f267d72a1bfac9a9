"""The query, run in real engines."""

import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from databases import ENGINES, connected, store
from deployments import MAKERS, Deployment, deployment, fan, grid, ladder
from hand_trees import Node, build, schema_of, staircase, weather

from c45fast.errors import ExportError
from c45fast.export.sql import to_sql


@pytest.fixture(params=ENGINES)
def database(request):
    with connected(request.param) as connection:
        yield connection


@pytest.fixture
def sqlite():
    with connected("sqlite") as connection:
        yield connection


def check(database, case, table="cases"):
    cursor = database.execute(to_sql(case.tree, case.schema, table) + " ORDER BY t.id")
    names, rows = [column[0] for column in cursor.description], cursor.fetchall()
    added = ["prediction", *(f"probability_{c}" for c in case.schema.class_names)]
    assert names == ["id", *case.rows[0], *added]
    first = names.index("prediction")
    case.check([row[first] for row in rows], [row[first + 1 :] for row in rows])


@pytest.mark.parametrize("name", MAKERS)
def test_the_query_agrees_with_predict(database, name):
    store(database, deployment(name).rows)
    check(database, deployment(name))


@pytest.mark.parametrize("table", ["c45_nodes", 'my "table"'])
def test_any_name_will_do_for_the_table(database, table):
    store(database, deployment("weather").rows, table)
    check(database, deployment("weather"), table)


def test_a_narrow_float_is_widened_as_predict_widens_it(database):
    schema = schema_of(x="number")
    case = Deployment(ladder(schema, [0.1]), schema, grid(x=[float(np.float32(0.1)), 0.0]))
    store(database, case.rows, x="REAL")
    check(database, case)


def test_whole_categories_in_a_column_of_floats(database):
    for table, values in (("numbers", [1, 2]), ("texts", ["1", "2", "3+"])):
        schema = schema_of(x=values)
        case = Deployment(fan(schema), schema, grid(x=[1.0, 2.0, 9.0]))
        store(database, case.rows, table)
        check(database, case, table)


def test_shares_that_underflow(database):
    schema, node = schema_of(x="number", z="number"), [1, 1]
    for _ in range(40):  # at each level, a gap in x leaves a trillionth of the row
        node = Node("x", [Node("z", [node, [1e12, 0]]), [0, 1]])
    tree = build(node, schema)
    heavy = tree.is_leaf.repeat(np.diff(tree.mix_start))
    tree = replace(tree, mix_weight=np.where(heavy, 1e12, 1))
    case = Deployment(tree, schema, grid(x=[0], z=[0]))
    store(database, case.rows)
    check(database, case)


def test_a_thousand_columns_and_many_classes(sqlite):
    names = [f"x{i}" for i in range(1100)]
    schema, node = schema_of(range(120), **dict.fromkeys(names, "number")), np.ones(120)
    for i, name in enumerate(names):
        node = Node(name, [np.eye(120)[i % 120], node])
    case = Deployment(build(node, schema), schema, [dict.fromkeys(names, x) for x in (0, 1, None)])
    store(sqlite, case.rows)
    check(sqlite, case)


def test_text_that_sqlite_would_take_for_zero(sqlite):
    schema = schema_of(x="number")
    store(sqlite, grid(x=["0", " 2.5", "", "NA", "1,200", "abc"]))
    rows = sqlite.execute(to_sql(build(Node("x", [[1, 0], [0, 3]], 1), schema), schema))
    assert [row[-1] for row in rows] == [0, 1, 0.75, 0.75, None, None, 0.75]


def test_other_ways_to_write_a_moment(sqlite):
    case = deployment("zoned")
    same = [
        "2000-02-29",
        "2000-02-29T00:00Z",
        "2000-02-28 18:30:00.000-05:30",
        "2000-02-29 01:00+01",
    ]
    store(sqlite, grid(when=[*same, "2000-02-29T00:00:00.001Z", "29/02/2000"]))
    rows = sqlite.execute(to_sql(case.tree, case.schema)).fetchall()
    assert [row[-1] for row in rows[:6]] == [*[pytest.approx(2 / 3)] * 4, 3 / 4, None]


def test_a_column_that_ignores_case_is_still_matched_exactly(sqlite):
    store(sqlite, deployment("weather").rows, outlook="TEXT COLLATE NOCASE")
    check(sqlite, deployment("weather"))


def test_an_absent_column_is_an_error(sqlite):
    store(sqlite, grid(outlook=["rain"], windy=[True]))
    with pytest.raises(sqlite3.OperationalError, match="humidity"):
        sqlite.execute(to_sql(*weather()))


def test_sqlite_indexes_a_large_tree(sqlite):
    store(sqlite, grid(x=[0.5]))
    plan = [row[-1] for row in sqlite.execute("EXPLAIN QUERY PLAN " + to_sql(*staircase(24_000)))]
    assert {step.split()[1] for step in plan if step.startswith("SEARCH")} >= {"n", "a", "s"}


def test_sqlite_has_room_to_wrap_the_query(sqlite):
    schema, node = schema_of(**{f"c{i}": ["a", "b"] for i in range(20)}), [1, 2]
    for name in schema.inputs:
        node = Node(name, [[1, 0], node], values=[["a"], ["b"]])
    store(sqlite, [dict.fromkeys(schema.inputs, "b")])
    query = to_sql(build(node, schema), schema)
    sqlite.execute(f"CREATE TEMPORARY VIEW v AS SELECT * FROM (SELECT * FROM ({query}))")
    assert sqlite.execute("SELECT prediction FROM v").fetchall() == [("yes",)]


def test_the_size_is_linear():
    assert len(to_sql(*staircase(4000))) < 2.1 * len(to_sql(*staircase(2000)))


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (schema_of(age=["a", "b"], Age="number"), "'age' and 'Age'"),
        (schema_of(("YES", "yes"), x=["a", "b"]), "'probability_YES' and 'probability_yes'"),
        (schema_of(Prediction=["a", "b"]), "'Prediction' and 'prediction'.*prefix"),
        (schema_of(("a" * 60, "a" * 61), x=["a", "b"]), "probability_aaa"),
        (schema_of(x=["a", "b\0"]), r"\\x00"),
    ],
)
def test_what_sql_cannot_express_is_refused(schema, cause):
    with pytest.raises(ExportError, match=cause):
        to_sql(fan(schema), schema)


def test_a_prefix_and_a_schema(sqlite):
    schema = schema_of(prediction=["a", "b"])
    store(sqlite, grid(prediction=["a"]))
    cursor = sqlite.execute(to_sql(fan(schema), schema, "temp.cases", prefix="new_"))
    assert [column[0] for column in cursor.description][1:3] == ["prediction", "new_prediction"]
