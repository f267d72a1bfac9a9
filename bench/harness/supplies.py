"""What the sweep's features work on. Each is made, untimed, when a feature first asks for it."""

import gzip
import subprocess
import sysconfig
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import c45fast
from harness import tables

BANDS = 5


class Supplies:
    """One table in every form, and the models fitted to it."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch
        self.out, self.text = scratch / "out", scratch / "out.csv"
        self.frame = tables.load(folder, "train")
        self.X, self.y = self.frame.drop(columns="label"), self.frame["label"]
        self.categories = [name for name, column in self.X.items() if tables.is_category(column)]
        self.weights = np.random.default_rng(0).lognormal(size=len(self.y))
        classes = list(self.y.unique())
        self.payoffs = {
            f"act on {acted}": {c: 5 + i if c == acted else -2 for c in classes}
            for i, acted in enumerate(classes)
        }

    def run(self, line: str, *paths: Path) -> None:
        """Run a c45fast command line, with a path in place of each `@`."""
        left = iter(paths)
        words = [str(next(left)) if word == "@" else word for word in line.split()]
        argv = [f"{sysconfig.get_path('scripts')}/c45fast", *words]
        unknown = b"?\n" * self.X.shape[1]  # the answer to any question
        subprocess.run(argv, check=True, input=unknown, stdout=subprocess.DEVNULL)

    @cached_property
    def _standard(self) -> pd.DataFrame:
        return tables.standard(self.frame)

    @cached_property
    def array(self) -> Any:
        """The attributes as float32, with categories as codes."""
        columns = (column for _, column in self._standard.drop(columns="label").items())
        coded = [c.cat.codes if tables.is_category(c) else c for c in columns]
        return np.column_stack(coded).astype(np.float32)

    @cached_property
    def codes(self) -> Any:
        """The classes as numbers."""
        return self.y.cat.codes.to_numpy()

    @cached_property
    def banded(self) -> pd.DataFrame:
        """A table of categories alone: each number or date becomes its quintile."""
        ordered = self.X.drop(columns=self.categories)
        bands = (ordered.rank(pct=True) * BANDS).apply(np.ceil).astype("category")
        return pd.concat([bands, self.X[self.categories]], axis=1)

    @cached_property
    def strings(self) -> pd.DataFrame:
        """With pandas strings for categories."""
        return self.X.astype(dict.fromkeys(self.categories, "string"))

    @cached_property
    def objects(self) -> pd.DataFrame:
        """With Python objects for categories."""
        return self.X.astype(dict.fromkeys(self.categories, object))

    @cached_property
    def arrow(self) -> Any:
        """As a pyarrow table."""
        return pa.table(self.X)

    @cached_property
    def polars(self) -> Any:
        """As a Polars frame."""
        return import_module("polars").from_arrow(self.arrow)

    @cached_property
    def lists(self) -> list[list[Any]]:
        """As a list of rows."""
        return list(self.objects.to_numpy(object).tolist())

    @cached_property
    def tree(self) -> Any:
        """The default tree."""
        return c45fast.C45Classifier().fit(self.X, self.y)

    @cached_property
    def deciding(self) -> Any:
        """The default tree, with payoffs."""
        return self.tree.with_payoffs(self.payoffs)

    @cached_property
    def soft(self) -> Any:
        """A tree with soft thresholds."""
        return c45fast.C45Classifier(soft_thresholds=True).fit(self.X, self.y)

    @cached_property
    def rules(self) -> Any:
        """The default rule set."""
        return c45fast.RuleSetClassifier().fit(self.X, self.y)

    @cached_property
    def boosted(self) -> Any:
        """Ten boosted trees."""
        return c45fast.BoostedC45Classifier().fit(self.X, self.y)

    @cached_property
    def sk(self) -> Any:
        """scikit-learn, with the parts that are compared."""
        for part in ("tree", "ensemble", "model_selection"):
            import_module(f"sklearn.{part}")
        return import_module("sklearn")

    @cached_property
    def cart(self) -> Any:
        """scikit-learn's tree, not yet fitted."""
        return self.sk.tree.DecisionTreeClassifier(criterion="entropy", random_state=0)

    @cached_property
    def fitted_cart(self) -> Any:
        """scikit-learn's tree. Timing its fit leaves it fitted."""
        return self.cart if hasattr(self.cart, "tree_") else self.cart.fit(self.array, self.codes)

    @cached_property
    def model(self) -> Path:
        """The default tree's file."""
        self.tree.save(path := self.scratch / "model.c45")
        return path

    @cached_property
    def matrix(self) -> Path:
        """The payoffs' file."""
        pd.DataFrame(self.payoffs).T.to_csv(path := self.scratch / "pay.csv", index_label="act")
        return path

    def _file(self, name: str, write: Callable[[Path], object]) -> Path:
        if not (path := self.folder / name).exists():
            with tables.replacing(path) as partial:
                write(partial)
        return path

    @cached_property
    def csv(self) -> Path:
        """The table as CSV."""
        return self._file("rows.csv", lambda to: pyarrow.csv.write_csv(pa.table(self.frame), to))

    @cached_property
    def gz(self) -> Path:
        """The CSV, compressed."""
        return self._file(
            "rows.csv.gz", lambda to: to.write_bytes(gzip.compress(self.csv.read_bytes(), 1))
        )

    @cached_property
    def european(self) -> Path:
        """The CSV with semicolons and decimal commas."""
        marks = bytes.maketrans(b",.", b";,")
        return self._file(
            "european.csv", lambda to: to.write_bytes(self.csv.read_bytes().translate(marks))
        )

    @cached_property
    def parquet(self) -> Path:
        """The table as Parquet."""
        return self._file("rows.parquet", self.frame.to_parquet)

    @cached_property
    def xlsx(self) -> Path:
        """The table as a workbook."""

        def write(path: Path) -> None:
            with path.open("wb") as file:
                self.frame.to_excel(file, index=False, engine="openpyxl")

        return self._file("rows.xlsx", write)

    @cached_property
    def data(self) -> Path:
        """The table in C4.5's format, with dates as numbers."""
        if not (path := self.folder / "rows.data").exists():
            tables.write_c45(self._standard, path)
        return path

    @cached_property
    def arff(self) -> Path:
        """The same rows as ARFF."""
        head = ["@relation rows"]
        for name, column in self._standard.items():
            listed = tables.is_category(column) and ",".join(column.cat.categories)
            head.append(f"@attribute {name} " + (f"{{{listed}}}" if listed else "numeric"))
        text = "\n".join([*head, "@data\n"]).encode()
        return self._file("rows.arff", lambda to: to.write_bytes(text + self.data.read_bytes()))
