"""Predicting with a fitted tree."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.route import likeliest
from c45fast.data.schema import Columns, Schema
from c45fast.tasks import Workers, count_threads, even_ranges, pieces, together
from c45fast.tree.layout import lay_out
from c45fast.tree.tree import TIE, Tree

FEWEST_TO_SHARE = 16_384
ROWS_PER_TASK = 32_768
VOTES_AT_ONCE = 2**22  # the more rows a tree takes in its turn, the less it is fetched from memory

T = TypeVar("T")


class Arrivals(NamedTuple):
    """Where rows end up. A row with missing values may reach several nodes, each with a share.

    A node is a leaf, or a test that has no branch for the row's value.
    """

    row: NDArray[np.int64]
    node: NDArray[np.int64]
    share: NDArray[np.float64]

    def take(self, places: NDArray[np.intp]) -> "Arrivals":
        """Some of them."""
        return Arrivals(self.row.take(places), self.node.take(places), self.share.take(places))


class Predictor:
    """A tree, laid out for the routing kernel. Any number of threads may use it at once."""

    def __init__(self, tree: Tree, schema: Schema) -> None:
        self._router, self._n_classes = lay_out(tree, schema), tree.n_classes

    def probabilities(self, columns: Columns, n_jobs: int | None = None) -> NDArray[np.float64]:
        """Each row's probability of each class."""
        out = np.empty((count_rows(columns), self._n_classes))

        def weigh(start: int, stop: int) -> None:
            out[start:stop] = 0  # adding to np.zeros would fault twice on each page
            self._router.add_probabilities(columns, out, start, stop)

        _share_rows(weigh, len(out), n_jobs)
        return out

    def add_probabilities(
        self, columns: Columns, sums: NDArray[np.float64], n_jobs: int | None
    ) -> None:
        """Add `probabilities` to an array."""
        _share_rows(partial(self._router.add_probabilities, columns, sums), len(sums), n_jobs)

    def classes(self, columns: Columns, n_jobs: int | None = None) -> NDArray[np.int64]:
        """The index of each row's likeliest class."""
        out = np.empty(count_rows(columns), np.int64)
        _share_rows(partial(self._router.classes, columns, out), len(out), n_jobs)
        return out

    def ends(self, columns: Columns, n_jobs: int | None = None) -> NDArray[np.int64]:
        """The node that takes the largest share of each row; of equals, the first."""
        out = np.full(count_rows(columns), np.iinfo(np.int64).max)

        def find(start: int, stop: int) -> None:
            row, node, share = self._router.arrivals(columns, start, stop)
            most = np.zeros(stop - start)
            np.maximum.at(most, row, share)
            tied = share >= most.take(row) * (1 - TIE)
            np.minimum.at(out[start:stop], row[tied], node[tied])

        _share_rows(find, len(out), n_jobs)
        return out

    def arrivals(self, columns: Columns, n_jobs: int | None = None) -> Arrivals:
        """Sorted by row, and then by node."""
        runs = self.with_arrivals(lambda arrivals: arrivals, columns, n_jobs)
        return Arrivals._make(map(np.concatenate, zip(*runs, strict=True)))

    def with_arrivals(
        self, use: Callable[[Arrivals], T], columns: Columns, n_jobs: int | None
    ) -> list[T]:
        """What a function makes of `arrivals`, a run of rows at a time."""

        def find(start: int, stop: int) -> T:
            row, node, share = self._router.arrivals(columns, start, stop)
            return use(Arrivals(row + start, node, share).take((row << 32 | node).argsort()))

        return _share_rows(find, count_rows(columns), n_jobs)

    def both_ways(
        self,
        columns: Columns,
        rows: NDArray[np.int64],
        tests: NDArray[np.int64],
        ends: NDArray[np.int64],
        n_jobs: int | None,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """For rows that are each at a numeric test: its value, and the class down each branch.

        The first row of classes is for the branch that the value takes.
        `ends` has the one node at which each row is known to end, or NONE.
        """
        values, classes = np.empty(len(rows)), np.empty((2, len(rows)), np.int64)
        kernel = partial(self._router.both_ways, rows, tests, ends, classes, columns, values)
        _share_rows(kernel, len(rows), n_jobs)
        return values, classes


class Committee:
    """Trees that vote. Each divides its vote among the classes by its probabilities."""

    def __init__(self, trees: Sequence[Tree], schema: Schema) -> None:
        self._members = [Predictor(tree, schema) for tree in trees]
        self._n_classes = len(schema.classes)

    def probabilities(self, columns: Columns, n_jobs: int | None = None) -> NDArray[np.float64]:
        """Each class's share of the votes."""
        votes = self._members[0].probabilities(columns, n_jobs)
        for member in self._members[1:]:
            member.add_probabilities(columns, votes, n_jobs)
        votes /= len(self._members)
        return votes

    def classes(self, columns: Columns, n_jobs: int | None = None) -> NDArray[np.int64]:
        """The index of each row's likeliest class."""
        out = np.empty(count_rows(columns), np.int64)
        for rows in pieces(len(out), VOTES_AT_ONCE // self._n_classes):
            likeliest(self.probabilities(some_rows(columns, rows), n_jobs), out[rows])
        return out


def some_rows(columns: Columns, rows: slice | NDArray[np.intp]) -> Columns:
    """The same columns, with only these rows."""
    return [column[rows] for column in columns] if isinstance(columns, list) else columns[:, rows]


def count_rows(columns: Columns) -> int:
    """How many rows some columns have."""
    return len(columns[0]) if isinstance(columns, list) else columns.shape[1]


def _share_rows(work: Callable[[int, int], T], n_rows: int, n_jobs: int | None) -> list[T]:
    """What `work` gives for each run of rows. The runs do not depend on the number of threads."""
    if n_rows <= FEWEST_TO_SHARE:
        return [work(0, n_rows)]
    spans = even_ranges(n_rows, max(n_rows // ROWS_PER_TASK, 2))
    calls: list[Callable[[], T]] = [partial(work, *span) for span in spans]
    return Workers(min(count_threads(n_jobs), len(calls))).run(together(calls))
