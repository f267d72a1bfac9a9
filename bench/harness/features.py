"""Every feature that the sweep times, a line each. A job's parameters name its `Supplies`."""

import pickle
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow.csv
import pyarrow.parquet

import c45fast
from c45fast import BoostedC45Classifier as Boosted
from c45fast import C45Classifier as C45
from c45fast import ID3Classifier as ID3
from c45fast import RuleSetClassifier as Rules
from c45fast import read_table
from c45fast.data.limits import MAX_CATEGORIES

Work = Callable[..., object]


class Job(NamedTuple):
    """Something to time, the job to set it beside, the modules it needs, and its most rows."""

    work: Work
    beside: str = "fit"
    needs: tuple[str, ...] = ()
    most: int = sys.maxsize


def _fit(**options: Any) -> Job:
    return Job(lambda X, y: C45(**options).fit(X, y))


def _banded(learner: Any, beside: str = "fit-categories", **options: Any) -> Job:
    return Job(lambda banded, y: learner(**options).fit(banded, y), beside)


def _sklearn(work: Work) -> Job:
    return Job(work, needs=("sklearn",))


def _sklearn_cv(sk: Any, cart: Any, array: Any, codes: Any) -> None:
    with import_module("joblib").parallel_config("threading"):  # processes are slow to start
        sk.model_selection.cross_val_score(cart, array, codes, cv=10, n_jobs=-1)


def _arrow_csv(
    path: Path, separator: str = ",", mark: str = ".", header: bool = True, **converting: Any
) -> Any:
    """A reader's job: typed columns, with gaps as nulls and categories as one set of codes."""
    return pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(autogenerate_column_names=not header),
        pyarrow.csv.ParseOptions(delimiter=separator),
        pyarrow.csv.ConvertOptions(
            decimal_point=mark,
            strings_can_be_null=True,
            auto_dict_encode=True,
            auto_dict_max_cardinality=MAX_CATEGORIES,
            **converting,
        ),
    ).unify_dictionaries()


def _excel(work: Work, beside: str = "") -> Job:
    return Job(work, beside, ("openpyxl", "python_calamine"), 100_000)  # slow to write


def _learning(line: str, beside: str = "cli-train") -> Job:
    return Job(lambda run, csv: run(line, csv), beside)


def _using(line: str, beside: str = "cli-train") -> Job:
    return Job(lambda run, model, csv, text, matrix: run(line, model, csv, text, matrix), beside)


def _showing(form: str) -> Job:
    return Job(lambda run, model: run(f"show @ --format {form}", model), "cli-train")


# fmt: off
PEERS = {
    "pyarrow-csv": Job(lambda csv: _arrow_csv(csv)),
    "pyarrow-gzip": Job(lambda gz: _arrow_csv(gz)),
    "pyarrow-european": Job(lambda european: _arrow_csv(european, ";", ",")),
    "pyarrow-parquet": Job(lambda parquet: pyarrow.parquet.read_table(parquet)),
    "pandas-excel": _excel(lambda xlsx: pd.read_excel(xlsx, engine="calamine")),
    "pyarrow-data": Job(lambda data: _arrow_csv(data, header=False, null_values=["?"])),
    "sklearn-fit": _sklearn(lambda cart, array, codes: cart.fit(array, codes)),
    "sklearn-predict": _sklearn(lambda fitted_cart, array: fitted_cart.predict(array)),
    "sklearn-proba": _sklearn(lambda fitted_cart, array: fitted_cart.predict_proba(array)),
    "sklearn-apply": _sklearn(lambda fitted_cart, array: fitted_cart.apply(array)),
    "sklearn-path": _sklearn(lambda fitted_cart, array: fitted_cart.decision_path(array)),
    "sklearn-pickle": _sklearn(lambda fitted_cart, out: out.write_bytes(pickle.dumps(fitted_cart))),
    "sklearn-cv": _sklearn(_sklearn_cv),
    "sklearn-adaboost": _sklearn(lambda sk, array, codes: sk.ensemble.AdaBoostClassifier(
        sk.tree.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2), n_estimators=10
    ).fit(array[:, (array == array).all(axis=0)], codes)),  # it refuses columns with gaps
}

FEATURES = {
    "read-csv": Job(lambda csv: read_table(csv), "pyarrow-csv"),
    "read-gzip": Job(lambda gz: read_table(gz), "pyarrow-gzip"),
    "read-european": Job(lambda european: read_table(european), "pyarrow-european"),
    "read-parquet": Job(lambda parquet: read_table(parquet), "pyarrow-parquet"),
    "read-excel": _excel(lambda xlsx: read_table(xlsx), "pandas-excel"),
    "read-c45": Job(lambda data: read_table(data), "pyarrow-data"),
    "read-arff": Job(lambda arff: read_table(arff), "pyarrow-data"),

    "fit": _fit()._replace(beside="sklearn-fit"),
    "fit-array": Job(lambda array, codes: C45().fit(array, codes), "sklearn-fit"),
    "fit-strings": Job(lambda strings, y: C45().fit(strings, y)),
    "fit-objects": Job(lambda objects, y: C45().fit(objects, y)),
    "fit-arrow": Job(lambda arrow, y: C45().fit(arrow, y)),
    "fit-polars": Job(lambda polars, y: C45().fit(polars, y), needs=("polars",)),
    "fit-lists": Job(lambda lists, y: C45().fit(lists, y)),
    "fit-weights": Job(lambda X, y, weights: C45().fit(X, y, weights)),
    "fit-balanced": _fit(class_weight="balanced"),
    "fit-one-thread": _fit(n_jobs=1),
    "fit-missing-mode": _fit(missing="mode"),
    "fit-payoffs": Job(lambda X, y, payoffs: C45(payoffs=payoffs).fit(X, y)),
    "fit-laplace": _fit(laplace=True),
    "fit-gain": _fit(criterion="gain"),
    "fit-depth-5": _fit(max_depth=5),
    "fit-min-cases-50": _fit(min_cases=50),
    "fit-unpruned": _fit(prune=False, collapse=False),
    "fit-no-raising": _fit(raising=False),
    "fit-no-charge": _fit(threshold_charge=False),
    "fit-midpoints": _fit(midpoints=True),
    "fit-subsets": _fit(subsets=True),
    "fit-binary-splits": _fit(binary_splits=True),
    "fit-soft-thresholds": _fit(soft_thresholds=True),
    "fit-reduced-error": _fit(reduced_error=True),
    "fit-one-window-trial": _fit(trials=1),
    "fit-categories": _banded(C45, "fit"),
    "fit-id3": _banded(ID3),
    "fit-id3-missing-mode": _banded(ID3, missing="mode"),
    "fit-textbook-categories": _banded(C45, variant="textbook"),
    "fit-rules": Job(lambda X, y: Rules().fit(X, y)),
    "fit-boosted": Job(lambda X, y: Boosted().fit(X, y), "sklearn-adaboost"),
    "cv": Job(lambda X, y: c45fast.cross_validate(C45(), X, y), "sklearn-cv"),
    "gains-table": Job(lambda X, y: str(c45fast.gain_table(X, y))),
    "gains-steps-200-rows": Job(
        lambda X, y: str(c45fast.gain_steps(X.iloc[:200, :30], y[:200])), most=200
    ),

    "predict": Job(lambda tree, X: tree.predict(X), "sklearn-predict"),
    "predict-proba": Job(lambda tree, X: tree.predict_proba(X), "sklearn-proba"),
    "predict-apply": Job(lambda tree, X: tree.apply(X), "sklearn-apply"),
    "predict-path": Job(lambda tree, X: tree.decision_path(X), "sklearn-path", ("scipy",)),
    "predict-decide": Job(lambda deciding, X: deciding.decide(X), "predict"),
    "predict-soft": Job(lambda soft, X: soft.predict(X), "predict"),
    "predict-rules": Job(lambda rules, X: rules.predict(X), "predict"),
    "predict-boosted": Job(lambda boosted, X: boosted.predict(X), "predict"),
    "explain": Job(lambda tree, X: tree.explain(X).reasons()),
    "explain-rules": Job(lambda rules, X: rules.explain(X).reasons()),

    "save": Job(lambda tree, out: tree.save(out), "sklearn-pickle"),
    "load": Job(lambda model: c45fast.load(model)),
    "export-text": Job(lambda tree: tree.to_text()),
    "export-json": Job(lambda tree: tree.to_json()),
    "export-paths": Job(lambda tree: str(tree.to_rules())),
    "export-sql": Job(lambda tree: tree.to_sql()),
    "export-pmml": Job(lambda tree: tree.to_pmml()),
    "export-html": Job(lambda tree, X, y: tree.to_html(X, y)),
    "picture-svg": Job(lambda tree: tree.to_svg()),
    "picture-svg-uncut": Job(lambda tree: tree.to_svg(None)),
    "picture-dot-uncut": Job(lambda tree: tree.to_dot(None)),
    "picture-decisions": Job(lambda deciding: deciding.to_svg(decisions=True)),
    "picture-decisions-uncut": Job(lambda deciding: deciding.to_svg(None, decisions=True)),

    "cli-help": Job(lambda run: run("--help"), "cli-train", most=1_000),
    "cli-train": Job(lambda run, csv, out: run("train @ -o @", csv, out)),
    "cli-predict": _using("predict @ @ -o @"),
    "cli-predict-proba": _using("predict @ @ -o @ --proba", "cli-predict"),
    "cli-predict-payoffs": _using("predict @ @ -o @ --payoffs @", "cli-predict"),
    "cli-predict-explain": _using("predict @ @ -o @ --explain", "cli-predict"),
    "cli-evaluate": _using("evaluate @ @", "cli-predict"),
    "cli-show": _showing("text"),
    "cli-show-html": _showing("html"),
    "cli-consult": Job(lambda run, model: run("consult @", model), "cli-train"),
    "cli-gains": _learning("gains @"),
    "cli-rules": _learning("rules @"),
    "cli-cv": _learning("cv @ --folds 3 --confidence 0.1,0.25"),
    "cli-c4.5": Job(lambda run, data: run("c4.5 -f @", data.with_suffix("")), "cli-train"),
}
# fmt: on

# With no charge for a threshold, trees on numbers grow very deep, so this climbs in smaller steps.
CLIMBER = "fit-textbook-numbers"
FEATURES[CLIMBER] = _fit(variant="textbook")
JOBS = PEERS | FEATURES
