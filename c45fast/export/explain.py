"""Each row's reason: the path that it took, or its paths and their shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from c45fast.data.schema import Category, Columns, Schema
from c45fast.export.conditions import Condition, Conditions, fold, printable
from c45fast.export.explained_rows import ExplainedRows
from c45fast.export.routes import is_soft, tested_attributes
from c45fast.export.text import weight_text
from c45fast.tree.predict import Predictor
from c45fast.tree.tree import Tree, starts

MOST_PATHS = 10  # in the words for one row
MOST_VALUES = 20  # in the words for one condition


class Path(SimpleNamespace):  # as a dataclass, pandas would take its conditions to pieces
    """A way from the root to a node that answers, and the share of a row that took it."""

    share: float
    node: int
    conditions: tuple[Condition, ...]  # one for each attribute
    prediction: Category
    probabilities: dict[Category, float]
    weight: float  # of the training cases at the node


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why one row got its class. The probabilities are the paths' own, summed by share."""

    prediction: Category
    probabilities: dict[Category, float]
    paths: tuple[Path, ...]  # the largest share first
    missing: tuple[str, ...]  # the columns that divided the row by being missing or unseen
    reason: str  # in words, on one line

    def __repr__(self) -> str:
        share = _percent(self.probabilities[self.prediction])
        return f"{printable(str(self.prediction))} ({share}), since {self.reason}"


class Explainer:
    """Words one tree's paths, each only once however many rows take it."""

    def __init__(self, tree: Tree, schema: Schema, predictor: Predictor) -> None:
        self.tree, self.schema, self.predictor = tree, schema, predictor
        self.classes: list[Category] = schema.classes.tolist()
        self.tested = {schema.attributes[a].name: a for a in tested_attributes(tree)}
        self.has_soft_tests = bool(is_soft(tree).any())
        self._conditions = Conditions(tree, schema)
        self._worded: dict[int, tuple[str, frozenset[str]]] = {}
        self._phrases: dict[object, str] = {}

    def explain(self, columns: Columns) -> "Explanations":
        """The explanations of some encoded rows."""
        return Explanations(self, columns)

    def conditions(self, node: int) -> list[Condition]:
        """What holds of the rows for which a node answers."""
        path = self._conditions.path_to(node)
        return path if self.tree.is_leaf[node] else fold([*path, self._conditions.unlisted(node)])

    def worded(self, node: int) -> tuple[str, frozenset[str]]:
        """The path to a node and its answer in words, and the columns that it tests."""
        if node not in self._worded:
            tree, conditions = self.tree, self.conditions(node)
            path = " and ".join(map(self._words, conditions)) or "there is no test"
            label = printable(str(self.classes[tree.majority.item(node)]))
            figures = weight_text(tree.weight.item(node), tree.errors.item(node))
            names = frozenset(c.attribute.name for c in conditions)
            self._worded[node] = f"{path} -> {label} {figures}", names
        return self._worded[node]

    def _words(self, condition: Condition) -> str:
        key = condition.key
        if key not in self._phrases:
            self._phrases[key] = condition.words(MOST_VALUES)
        return self._phrases[key]

    def path(self, node: int, share: float) -> Path:
        """The path to a node, as data."""
        tree = self.tree
        probabilities = tree.probabilities(np.array([node]))[0].tolist()
        return Path(
            share=share,
            node=node,
            conditions=tuple(self.conditions(node)),
            prediction=self.classes[tree.majority.item(node)],
            probabilities=dict(zip(self.classes, probabilities, strict=True)),
            weight=tree.weight.item(node),
        )


class Explanations(ExplainedRows[Explanation]):
    """An `Explanation` for each row of a table, made when it is asked for."""

    def __init__(self, explainer: Explainer, columns: Columns) -> None:
        self._explainer = explainer
        self._classes = explainer.predictor.classes(columns)
        row, node, share = explainer.predictor.arrivals(columns)
        order = row.argsort(kind="stable")
        self._start = starts(np.bincount(row))
        places = np.flatnonzero(np.diff(self._start)[row[order]] > 1)
        parts = order[places]  # only these need sorting by share, which is slow
        order[places] = parts[np.lexsort((-share[parts], row[parts]))]
        self._node, self._share = node[order], share[order]
        self._divided = np.flatnonzero(np.diff(self._start) > 1)
        self._cells = np.empty((len(self._divided), len(explainer.tested)))
        for i, a in enumerate(explainer.tested.values()):
            cells = columns[a][self._divided]
            is_categorical = explainer.schema.attributes[a].is_categorical
            self._cells[:, i] = np.where(cells < 0, np.nan, cells) if is_categorical else cells

    def __len__(self) -> int:
        return len(self._classes)

    def _explain(self, row: int) -> Explanation:
        explainer = self._explainer
        paths = tuple(map(explainer.path, *self._arrivals(row)))
        summed = {c: sum(p.share * p.probabilities[c] for p in paths) for c in explainer.classes}
        missing: tuple[str, ...] = ()
        reason = explainer.worded(paths[0].node)[0]
        if len(paths) > 1:
            missing, reason = self._divided_reason(int(self._divided.searchsorted(row)))
        return Explanation(explainer.classes[self._classes[row]], summed, paths, missing, reason)

    def coded_reasons(self) -> tuple[list[str], NDArray[np.intp]]:
        """Some reasons, and each row's index among them."""
        nodes, codes = np.unique(self._node[self._start[:-1]], return_inverse=True)
        whole = [self._explainer.worded(node)[0] for node in nodes.tolist()]
        firsts: dict[bytes, int] = {}
        alike = [firsts.setdefault(key, i) for i, key in enumerate(self._divided_keys())]
        distinct = list(firsts.values())
        codes[self._divided] = len(whole) + np.searchsorted(distinct, alike)
        return whole + [self._divided_reason(i)[1] for i in distinct], codes

    def _divided_keys(self) -> Iterator[bytes]:
        """For each divided row, all that its words depend on."""
        cells = self._cells if self._explainer.has_soft_tests else np.isnan(self._cells)
        arrivals = np.column_stack([self._node, self._share])
        spans = self._start[self._divided].tolist(), self._start[self._divided + 1].tolist()
        for row, start, stop in zip(cells, *spans, strict=True):
            yield row.tobytes() + arrivals[start:stop].tobytes()

    def _arrivals(self, row: int) -> tuple[list[int], list[float]]:
        span = slice(self._start.item(row), self._start.item(row + 1))
        return self._node[span].tolist(), self._share[span].tolist()

    def _divided_reason(self, i: int) -> tuple[tuple[str, ...], str]:
        """The missing columns of the i-th divided row, and its words."""
        explainer = self._explainer
        nodes, shares = self._arrivals(self._divided.item(i))
        cells = dict(zip(explainer.tested, self._cells[i].tolist(), strict=True))
        paths = list(map(explainer.worded, nodes))
        tested = frozenset[str]().union(*[names for _, names in paths])
        missing = tuple([name for name, cell in cells.items() if cell != cell and name in tested])
        causes = [self._if_missing[name] for name in missing]
        if explainer.has_soft_tests:
            crossed = (c for node in nodes for c in explainer.conditions(node) if _fails(c, cells))
            near = dict.fromkeys(printable(c.attribute.name) for c in crossed)
            causes += [f"{name} is near a threshold" for name in near]
        parts = [f"[{_percent(shares[j])}] {path[0]}" for j, path in enumerate(paths[:MOST_PATHS])]
        if rest := shares[MOST_PATHS:]:
            parts.append(f"[{_percent(sum(rest))}] {len(rest):,} more")
        return missing, f"{', '.join(causes)}: {'; '.join(parts)}"

    @cached_property
    def _if_missing(self) -> dict[str, str]:
        return {
            a.name: f"{printable(a.name)} is missing" + " or unseen" * a.is_categorical
            for a in self._explainer.schema.attributes
        }


def _fails(condition: Condition, cells: dict[str, float]) -> bool:
    """Whether a known number lies outside a condition's bounds."""
    cell, above, at_most = cells[condition.attribute.name], condition.above, condition.at_most
    return (above is not None and cell <= above) or (at_most is not None and cell > at_most)


@lru_cache(maxsize=8192)
def _percent(share: float) -> str:
    """Three figures, and never an exponent."""
    return f"{100 * share:.3g}%" if share >= 1e-6 else "<0.0001%"
