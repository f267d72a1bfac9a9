"""A model's decisions, in SQL and in PMML."""

import shutil

import numpy as np
import pandas as pd
import pytest
from databases import ENGINES, connected, store

from c45fast import ExportError, ID3Classifier

X, Y = {"x": list("aaaaaaaaaabbbbcc")}, list("pppqqqqqqq" + "pppp" + "qr")
ROWS = ["a", "b", "c", None]
# At a, "it's" and "wait" tie but for rounding.
AMOUNTS = {
    "it's": {"p": 0.7e6, "q": -0.3e6, "r": 5},
    "wait": {"p": 0, "q": 0, "r": 0},
    "<go>": {"p": -1.5, "q": 2, "r": -9},
}
OPTIONS = [
    {"costs": AMOUNTS},
    {"payoffs": AMOUNTS},
    {"costs": dict(reversed(AMOUNTS.items()))},
    {"costs": dict(enumerate(AMOUNTS.values())), "laplace": True},
    {"costs": AMOUNTS, "missing": "mode"},
    {"costs": AMOUNTS, "max_depth": 0},
    {"payoffs": dict(zip([0.1, 2.0, -1e30], AMOUNTS.values(), strict=True))},
    {"payoffs": {"vast": {"p": 1e100, "q": -1e100, "r": 0}, "tiny": dict.fromkeys("pqr", 1e-150)}},
    {"payoffs": {"go": {"p": 5e-324, "q": 1, "r": -3}, "stay": dict.fromkeys("pqr", -0.5)}},
    {"costs": {True: AMOUNTS["<go>"]}},
]


def check(model, decisions, values):
    assert list(decisions) == model.decide({"x": ROWS}).tolist()
    np.testing.assert_allclose(list(values), model.expected_value({"x": ROWS}), atol=1e-8)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("options", OPTIONS)
def test_sql(options, engine):
    model = ID3Classifier(**options).fit(X, Y)
    with connected(engine) as database:
        store(database, [{"x": x} for x in ROWS])
        cursor = database.execute(model.to_sql() + " ORDER BY t.id")
        found = pd.DataFrame(cursor.fetchall(), columns=[d[0] for d in cursor.description])
    check(model, found["decision"], found[f"expected_{model.payoffs_.noun}"])


@pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")
@pytest.mark.parametrize("options", OPTIONS)
def test_pmml(options):
    model = ID3Classifier(**options).fit(X, Y)
    evaluator = pytest.importorskip("jpmml_evaluator").make_evaluator(model.to_pmml().encode())
    found = pd.DataFrame([evaluator.evaluate({"x": x}, nan_as_missing=False) for x in ROWS])
    check(model, found["decision"], found[f"expected_{model.payoffs_.noun}"])


@pytest.mark.parametrize("method", ["to_sql", "to_pmml"])
def test_a_column_named_decision_needs_a_prefix(method):
    export = getattr(ID3Classifier(costs=AMOUNTS).fit({"decision": X["x"]}, Y), method)
    with pytest.raises(ExportError, match=r"'decision'.*prefix"):
        export()
    assert "best_decision" in export(prefix="best_")
