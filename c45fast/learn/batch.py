"""Batches of nodes with their cases: the builder's only way to the kernels.

The builder decides for a whole batch at a time, with NumPy, so Python's cost is paid per batch and
not per node. A batch that outgrows the cache is cut into pieces, which run on separate threads.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.divide import Division, make_root
from c45fast._kernels.lists import follow_cases
from c45fast._kernels.score import complete_tests, score_attributes
from c45fast._kernels.store import Store
from c45fast._kernels.table import Table, restore_rows
from c45fast.learn.ranking import Lists
from c45fast.learn.recipe import Recipe
from c45fast.learn.weights import Weights
from c45fast.tasks import Task, Workers, even_ranges, together

Nodes = NDArray[Any]  # records; store.pxd explains their fields
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]

# A cell is one attribute of one case. Every piece pays Python's cost at each level, so there are
# only as many as keep the threads busy, unless they would outgrow the cache.
PIECES_PER_THREAD = 3
SMALLEST_PIECE_CELLS = 600_000
LARGEST_PIECE_CELLS = 3_000_000
SMALLEST_PIECE_CASES = 100_000
LARGEST_PIECE_CASES = 500_000
THREADS_FOR_FRACTIONS = 3  # their sums depend on the pieces, so these must not depend on `n_jobs`
CELLS_WORTH_A_THREAD = 150_000
CASES_WORTH_A_THREAD = 4_000
GROWING_READS = 10  # about how often a counted column is read for each case
PRUNING_READS = 100  # and how many codes pruning reads out of order for each node
CELLS_IN_CACHE = 4_000_000
PLACES_IN_CACHE = 150_000


class Scores(NamedTuple):
    """Tables of attributes by nodes. A gain of NaN marks an attribute that is no candidate."""

    gain: NDArray[np.float64]
    split_info: NDArray[np.float64]
    cut: NDArray[np.int32]


@dataclass(frozen=True)
class Ground:
    """What all the batches of a tree share, wherever their cases are."""

    store: Store
    piece_size: int
    settle: Callable[[float], None] | None  # told of weight that has gone as deep as it will

    def leave_behind(self, nodes: Nodes, going_on: Indexes) -> None:
        """Report the progress made when only some nodes are to be divided further."""
        if self.settle is not None:
            self.settle(float(nodes["weight"].sum() - nodes["weight"][going_on].sum()))


@dataclass(frozen=True)
class Site(Ground):
    """A table on this machine, and the threads that work on it."""

    table: Table
    workers: Workers
    largest_piece: int
    row_weight: float  # of a whole case, on average

    def piece_limit(self, nodes: Nodes, chosen: Indexes | slice, n_cases: int) -> int:
        """The most cases in a piece of these. Fractions multiply, so need not be cut as fine."""
        if n_cases <= self.piece_size:
            return self.piece_size
        cases_per_row = round(n_cases / max(nodes["weight"][chosen].sum() / self.row_weight, 1))
        return min(self.piece_size * max(cases_per_row, 1), self.largest_piece)

    def share_out(self, kernel: Callable[[int, int], None], n: int, nodes: Nodes) -> Task[Any]:
        """Run a kernel over `n` attributes, in parts if other threads have nothing to do."""
        if not self.workers.may_idle:
            return kernel(0, n)
        parts = min(self.workers.n_threads, n * int(nodes["size"].sum()) // CELLS_WORTH_A_THREAD)
        return (yield from together([partial(kernel, *span) for span in even_ranges(n, parts)]))

    def share_nodes(self, kernel: Callable[[int, int], None], nodes: Nodes) -> Task[Any]:
        """Likewise over the nodes, in parts that have about as many cases each."""
        if not self.workers.may_idle or len(nodes) == 1:
            return kernel(0, len(nodes))
        ends = nodes["size"].cumsum()
        parts = min(2 * self.workers.n_threads, int(ends[-1]) // CASES_WORTH_A_THREAD)
        cuts = ends.searchsorted([stop for _, stop in even_ranges(int(ends[-1]), parts)]) + 1
        spans = pairwise(sorted({0, *cuts.tolist()}))
        return (yield from together([partial(kernel, *span) for span in spans]))


class Batch(NamedTuple):
    """Nodes and their cases. Only growing needs the lists."""

    site: Site
    nodes: Nodes
    rows: NDArray[np.int32]
    weights: Weights
    lists: Lists | None

    def take(self, chosen: Indexes) -> "Batch":
        """Some of the nodes, which share this batch's cases."""
        lists = self.lists and Lists(self.lists.entries, self.lists.lengths.take(chosen, axis=0))
        return Batch(self.site, self.nodes.take(chosen), self.rows, self.weights, lists)

    def for_pruning(self) -> "Batch":
        """The same nodes and cases, without the lists, and adding nothing to the progress."""
        site = self.site if self.site.settle is None else replace(self.site, settle=None)
        return Batch(site, self.nodes, self.rows, self.weights, None)

    def score(self, recipe: Recipe) -> Task[Scores]:
        """Score every attribute at every node."""
        assert self.lists is not None
        site, shape = self.site, (self.site.table.n_attributes, len(self.nodes))
        scores = Scores(np.empty(shape), np.empty(shape), np.empty(shape, np.int32))
        cases = self.nodes, self.rows, self.weights, *self.lists
        kernel = partial(score_attributes, site.table, site.store, vars(recipe), *cases, *scores)
        yield from site.share_out(kernel, shape[0], self.nodes)
        return scores

    def set_tests(self, attributes: Indexes, scores: Scores, recipe: Recipe) -> None:
        """Give each node the test that was scored for an attribute, or none for LEAF."""
        assert self.lists is not None
        self.nodes["attribute"] = attributes
        cases = self.nodes, self.rows, self.weights, *self.lists
        complete_tests(self.site.table, self.site.store, vars(recipe), *cases, scores.cut)

    def divide(self, share: Callable[[Division], Weights]) -> Division:
        """Sort each node's cases by the outcome of its test, and weigh the branches."""
        site = self.site
        division = Division(site.table, site.store, self.nodes, self.rows, self.weights, self.lists)
        division.weigh(share(division) if division.has_unknown else None)
        return division

    def below(self, division: Division, chosen: Indexes) -> Task["Batch"]:
        """The batch of some children. With no unknown case, they take over this one's arrays."""
        nodes, rows, weights = division.cases_of(chosen)
        if self.lists is None:
            return Batch(self.site, nodes, rows, weights, None)
        entries, n_attributes = self.lists.entries, self.site.table.n_attributes
        if division.has_unknown:
            entries = np.empty((len(entries), len(rows)), np.uint32)
        if not self.site.table.has_lists:
            lengths = self.lists.lengths.take(division.parent.take(chosen), axis=0)
            return Batch(self.site, nodes, rows, weights, Lists(entries, lengths))
        lists = Lists(entries, np.empty((len(nodes), n_attributes), np.int32))
        kernel = partial(
            follow_cases, division, chosen, nodes, *self.lists, *lists, PLACES_IN_CACHE
        )
        yield from self.site.share_out(kernel, n_attributes, nodes)
        return Batch(self.site, nodes, rows, weights, lists)

    def compactly(self, step: Callable[["Batch"], Task[Nodes]]) -> Task[Nodes]:
        """Run a step, on a compact copy of the batch's rows if that saves cache misses."""
        site, nodes, rows, old_rows = self.site, self.nodes, self.rows, None
        if self._is_worth_copying():
            counts_whole_cases = self.lists is not None and self.weights is None
            part, old_rows = site.table.extract(nodes, rows, with_packs=counts_whole_cases)
            site = replace(site, table=part)
        task = step(self._replace(site=site))
        del self
        results = yield from task
        if old_rows is not None:
            restore_rows(nodes, rows, old_rows)
        return results

    def _is_worth_copying(self) -> bool:
        site, nodes, table = self.site, self.nodes, self.site.table
        if table.n_rows * table.n_attributes <= CELLS_IN_CACHE:
            return False
        n_cases = int(nodes["size"].sum())
        if self.lists is not None:
            reads = GROWING_READS * (1 + table.n_attributes - table.n_lists) * n_cases
        else:
            reads = PRUNING_READS * int(nodes["n_nodes"].sum())
        is_piece = n_cases <= site.piece_limit(nodes, slice(None), n_cases)
        return is_piece and reads > n_cases * table.n_attributes

    def pieces(self, nodes: Nodes, chosen: Indexes) -> list[Indexes]:
        """Cut the chosen nodes into runs with about as many cases as suit one thread's cache."""
        ends = nodes["size"].take(chosen).cumsum()
        total = int(ends[-1])
        limit = self.site.piece_limit(nodes, chosen, total)
        if total <= limit:
            return [chosen]
        marks = np.linspace(0, total, total // limit + 2)[1:-1]
        after = ends.searchsorted(marks)
        cuts, done = [], 0
        for last in sorted({*after.tolist(), *np.maximum(after - 1, 0).tolist()}):
            # A few small nodes cost nothing beside a large one, but much as a batch of their own.
            if ends[last] - done > limit / 4 and total - ends[last] > limit / 4:
                cuts.append(last + 1)
                done = ends[last]
        return np.split(chosen, cuts)


def root_batch(
    table: Table,
    workers: Workers,
    store: Store,
    rows: NDArray[np.int32],
    weights: Weights,
    lists: Lists | None = None,
    settle: Callable[[float], None] | None = None,
) -> Batch:
    """A root with these cases."""
    are_whole = weights is None and not table.has_gaps
    per_thread = len(rows) // (max(workers.n_threads, 1) if are_whole else THREADS_FOR_FRACTIONS)
    if lists is None:
        piece_size = max(per_thread, SMALLEST_PIECE_CASES)  # raising takes many small steps
        largest = LARGEST_PIECE_CASES
    else:
        width = max(table.n_attributes, 1)
        piece_size = max(per_thread // PIECES_PER_THREAD, SMALLEST_PIECE_CELLS // width)
        largest = LARGEST_PIECE_CELLS // width
    root = make_root(table, store, rows, weights)
    row_weight = float(root["weight"][0]) / len(rows)
    site = Site(store, min(piece_size, largest), settle, table, workers, largest, row_weight)
    return Batch(site, root, rows, weights, lists)
