"""The cases of some nodes, as they pass between workers, and a table of just their rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import Store
from c45fast._kernels.table import Table
from c45fast.cluster.forest import Forest, unpack
from c45fast.learn.batch import Batch, Indexes, root_batch
from c45fast.learn.coding import list_ranked
from c45fast.learn.ranking import Lists
from c45fast.learn.weights import Weights
from c45fast.tasks import Workers
from c45fast.tree.tree import starts


@dataclass(frozen=True)
class Extract:
    """A band's codes for some rows. The distinct values, which may be as large, stay behind."""

    codes: list[NDArray[Any] | None]
    n_values: list[int]
    is_numeric: list[bool]

    def __sizeof__(self) -> int:
        """Dask spills by this figure."""
        return sum(codes.nbytes for codes in self.codes if codes is not None)


@dataclass(frozen=True)
class Cases:
    """Node after node. A row that was divided may be a case of several."""

    rows: NDArray[np.int32]  # of the whole table; distinct and ascending
    members: NDArray[np.int32] | None  # each case's index in `rows`, unless they are the same
    weights: Weights
    class_end: Indexes  # in the whole table
    checksum: int  # as in `Band`

    @property
    def is_everything(self) -> bool:
        """Whether every row is here."""
        return bool(len(self.rows) == self.class_end[-1])

    def copied(self) -> tuple[NDArray[np.int32], Weights]:
        """The rows in `table`, and the weights, for kernels that will reorder them."""
        members, weights = self.members, self.weights
        rows = np.arange(len(self.rows), dtype=np.int32) if members is None else members.copy()
        return rows, None if weights is None else weights.copy()

    def subset(self, members: NDArray[np.int32], weights: Weights) -> "Cases":
        """Other cases of the same rows."""
        if (members[1:] > members[:-1]).all():
            return replace(self, rows=self.rows.take(members), members=None, weights=weights)
        is_used = np.zeros(len(self.rows), bool)
        is_used[members] = True
        members = is_used.cumsum(dtype=np.int32).take(members) - np.int32(1)
        return replace(self, rows=self.rows[is_used], members=members, weights=weights)

    def table(self, extracts: list[Extract]) -> Table:
        """A table of these rows. A column that was not extracted is all missing."""
        sizes = np.diff(self.rows.searchsorted(self.class_end.astype(np.int32)), prepend=0)
        absent = np.zeros(len(self.rows), np.uint8)
        return Table(
            [absent if c is None else np.require(c, None, "A") for e in extracts for c in e.codes],
            [n for extract in extracts for n in extract.n_values],
            [np.empty(0) if numeric else None for e in extracts for numeric in e.is_numeric],
            np.arange(len(sizes), dtype=np.uint16).repeat(sizes),
            len(sizes),
        )

    def __sizeof__(self) -> int:
        """Dask spills by this figure."""
        return sum(a.nbytes for a in (self.rows, self.members, self.weights) if a is not None)


def local_batch(cases: Cases, extracts: list[Extract], forest: Forest, with_lists: bool) -> Batch:
    """The ordinary batch of a forest's roots."""
    store = Store(0)
    nodes = unpack(store, forest)
    bounds = starts(nodes["size"])
    nodes["start"] = bounds[:-1]
    lists = _sorted_lists(cases, extracts, bounds) if with_lists else None
    batch = root_batch(cases.table(extracts), Workers(0), store, *cases.copied(), lists)
    return batch._replace(nodes=nodes)


def _sorted_lists(cases: Cases, extracts: list[Extract], bounds: Indexes) -> Lists:
    columns = [c for e in extracts for c in zip(e.codes, e.n_values, e.is_numeric, strict=True)]
    numeric = [a for a, (_, _, is_numeric) in enumerate(columns) if is_numeric]
    entries = np.empty((len(numeric), bounds[-1]), np.uint32)
    lengths = np.ones((len(bounds) - 1, len(columns)), np.int32)
    for a, listed in zip(numeric, entries, strict=True):
        codes, n_values, _ = columns[a]
        assert codes is not None
        codes = codes if cases.members is None else codes.take(cases.members)
        for node, run in enumerate(map(slice, bounds[:-1], bounds[1:])):
            lengths[node, a] = list_ranked(codes[run], n_values, listed[run])
    return Lists(entries, lengths)
