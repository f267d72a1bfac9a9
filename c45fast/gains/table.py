"""The gain table: a row of figures for each attribute at one node."""

from collections.abc import Iterable
from math import isnan
from typing import Any

import numpy as np

from c45fast.aligned import table
from c45fast.export.conditions import printable
from c45fast.gains.cases import MOST_VALUES, NodeCases, entropy, figure
from c45fast.gains.scoring import Candidate, Contest
from c45fast.gains.stumps import as_met, branches_of

_FIGURES = ("known", "entropy_after", "charge", "gain", "split_info", "gain_ratio")


class GainTable(list[dict[str, Any]]):
    """A dict for each attribute, as `pandas.DataFrame` takes them. It prints as a table."""

    def __init__(self, rows: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(rows)
        self.place = self.cases = self.verdict = ""
        self.weights: dict[Any, float] = {}
        self.entropy = 0.0

    @property
    def winner(self) -> str | None:
        """The attribute that is chosen; None if the node is a leaf."""
        return next((row["attribute"] for row in self if row["chosen"]), None)

    def __repr__(self) -> str:
        heading = f"At {self.place}: {self.cases}, entropy {figure(self.entropy)}"
        return f"{heading}\n\n{self.columns_text()}\n\n{self.verdict}"

    def columns_text(self) -> str:
        """The rows alone, without the columns that have nothing to say."""
        plain = {"known": 1, "charge": 0}
        keys = [k for k in _FIGURES if any(row[k] != plain.get(k) for row in self)]
        words = [key for key in ("test", "barred") if any(row[key] for row in self)]
        lines = [["  attribute", *(key.replace("_", " ") for key in keys + words)]]
        for row in self:
            name = f"{'*' if row['chosen'] else ' '} {printable(row['attribute'])}"
            figures = ("-" if isnan(row[key]) else figure(row[key]) for key in keys)
            lines.append([name, *figures, *(row[key] for key in words)])
        return table(lines, "<" + ">" * len(keys) + "<" * len(words))


def tabulate(cases: NodeCases, contest: Contest) -> GainTable:
    """A node's table."""
    found = GainTable(_row(cases, c, c is contest.winner) for c in contest.candidates)
    found.place, found.cases, found.verdict = cases.place, cases.describe(), contest.verdict
    classes = cases.training.schema.classes.tolist()
    found.weights = dict(zip(classes, cases.by_class.tolist(), strict=True))
    found.entropy = entropy(cases.by_class)
    return found


def _row(cases: NodeCases, candidate: Candidate, chosen: bool) -> dict[str, Any]:
    attribute, stump = candidate.attribute, candidate.stump
    threshold: float | str | None = None
    if stump is not None and not attribute.is_categorical:
        cut = stump.threshold.item(0)
        threshold = cut if attribute.kind == "number" else attribute.format(cut)
    return {
        "attribute": attribute.name,
        "known": float(candidate.known.sum()) / cases.weight,
        **{key: getattr(candidate, key) for key in _FIGURES[1:]},
        "threshold": threshold,
        "test": _test_text(cases, candidate),
        "chosen": chosen,
        "barred": candidate.barred,
    }


def _test_text(cases: NodeCases, candidate: Candidate) -> str:
    """Empty for a branch for each value."""
    stump = candidate.stump
    if stump is None or (np.diff(stump.value_start)[1:] == 1).all():
        return ""
    branches = [c._replace(or_missing=False) for c in branches_of(cases, stump)]
    if len(stump.values) < 2:
        return branches[0].outcome()
    return " | ".join(as_met(cases, c).outcome(MOST_VALUES) for c in branches)
