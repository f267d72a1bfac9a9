"""What a worker does with the columns that it keeps: score them, divide by them, copy them out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.divide import Division
from c45fast._kernels.score import snap_thresholds
from c45fast._kernels.store import NODE, Store
from c45fast.cluster.cases import Cases, Extract, local_batch
from c45fast.cluster.forest import Forest, pack
from c45fast.data.census import Census
from c45fast.errors import DataError
from c45fast.learn.batch import Batch, Indexes, Nodes, Scores, root_batch
from c45fast.learn.recipe import Recipe
from c45fast.learn.weights import Weights
from c45fast.tasks import Workers

Share = Callable[[Division], Weights]


@dataclass(frozen=True)
class Band:
    """Some ranked columns, with every row. As in a `RankedTable`, rows are in order of class."""

    codes: list[NDArray[Any]]
    values: list[NDArray[np.float64] | None]
    n_categories: Indexes
    class_end: Indexes
    checksum: int  # of the classes, in the order in which the rows were read
    weights: Weights  # only in the first band
    census: Census
    weighting: str | None

    def __sizeof__(self) -> int:
        """Dask spills by this figure."""
        return sum(a.nbytes for a in (*self.codes, *self.values, self.weights) if a is not None)


@dataclass(frozen=True)
class Test:
    """A node's test, and the children that it had, which still refer to the client's store."""

    column: int  # in its band
    node: Nodes
    children: Nodes
    groups: NDArray[np.int32]


@dataclass(frozen=True)
class Branches:
    """What a `Division` found, without the cases."""

    node: Nodes
    children: Nodes
    mixes: NDArray[Any]
    known_weight: NDArray[np.float64]


def all_cases(band: Band) -> Cases:
    """The root's cases."""
    rows = np.arange(band.class_end[-1], dtype=np.int32)
    return Cases(rows, None, band.weights, band.class_end, band.checksum)


def weigh_root(cases: Cases) -> Forest:
    """The root, as a leaf."""
    store = Store(0)
    batch = root_batch(cases.table([]), Workers(0), store, *cases.copied())
    return pack(store, batch.nodes, np.empty(0, np.int64))


def extract(band: Band, cases: Cases, columns: list[int]) -> Extract:
    """The codes of some columns for some cases' rows. The other columns get None."""
    if band.checksum != cases.checksum:
        raise DataError(
            "The table's rows changed, or came in another order, when a part was read again. "
            "Write the table to files, and leave them as they are during the fit."
        )
    codes: list[NDArray[Any] | None] = [None] * len(band.codes)
    for i in columns:
        codes[i] = band.codes[i] if cases.is_everything else band.codes[i].take(cases.rows)
    n_values = [
        n if v is None else len(v) for n, v in zip(band.n_categories, band.values, strict=True)
    ]
    return Extract(codes, n_values, [values is not None for values in band.values])


def score(
    band: Band, cases: Cases, node: Forest, recipe: Recipe
) -> tuple[Scores, Nodes, NDArray[np.int32]]:
    """Each column's score at a node, the node as it would be with that test, and their groups."""
    batch = local_batch(cases, [extract(band, cases, list(range(len(band.codes))))], node, True)
    scores = Workers(0).run(batch.score(recipe))
    tests = np.empty(len(band.codes), NODE)
    for column in np.flatnonzero(~np.isnan(scores.gain)):
        trial = batch._replace(nodes=batch.nodes.copy())
        trial.set_tests(np.array([column]), scores, recipe)
        tests[column] = trial.nodes[0]
    groups = batch.site.store.groups
    return scores, tests, groups.items[: groups.size]


def weigh_branches(band: Band, cases: Cases, test: Test, share: Share) -> Branches:
    """The children that a test gives a node."""
    batch = _at_test(band, cases, test)
    division, mixes = batch.divide(share), batch.site.store.mixes
    return Branches(
        division.nodes, division.children, mixes.items[: mixes.size], division.known_weight
    )


def cases_below(band: Band, cases: Cases, test: Test, share: Share, chosen: Indexes) -> Cases:
    """The cases of some of those children. Dividing again costs less than keeping them all."""
    nodes, rows, weights = _at_test(band, cases, test).divide(share).cases_of(chosen)
    runs = [slice(start, start + size) for start, size in nodes[["start", "size"]].tolist()]
    return cases.subset(
        np.concatenate([rows[run] for run in runs]),
        None if weights is None else np.concatenate([weights[run] for run in runs]),
    )


def _at_test(band: Band, cases: Cases, test: Test) -> Batch:
    store = Store(0)
    store.nodes.add(test.children)
    store.groups.add(test.groups)
    table = cases.table([extract(band, cases, [test.column])])
    batch = root_batch(table, Workers(0), store, *cases.copied())
    return batch._replace(nodes=test.node.copy())


def snap(band: Band, tests: Nodes, first_attribute: int, midpoints: bool) -> Nodes:
    """Give numeric tests, which are in order of attribute, their thresholds."""
    tests = tests.copy()
    bounds = tests["attribute"].searchsorted(first_attribute + np.arange(len(band.codes) + 1))
    for values, start, stop in zip(band.values, bounds, bounds[1:], strict=False):
        if values is not None and start < stop:
            snap_thresholds(tests[start:stop], np.require(values, requirements="A"), midpoints)
    return tests
