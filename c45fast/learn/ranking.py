"""A training set that is coded and sorted once, for any number of trees."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.lists import restrict_lists
from c45fast._kernels.table import Table, tabulate_nlogn
from c45fast.data.schema import Columns, Schema
from c45fast.learn.coding import Position, code_columns, count_categories, order_by_class
from c45fast.tasks import Task, even_ranges, together

ROWS_PACKED_PER_TASK = 200_000


class Lists(NamedTuple):
    """A batch's cases in order of each numeric attribute; see lists.pyx."""

    entries: NDArray[np.uint32]
    lengths: NDArray[np.int32]  # nodes by attributes


@dataclass
class RankedTable:
    """A training set with its rows in order of class, and each value replaced by a code.

    Code 0 is missing. The others count from 1 through an attribute's sorted values.
    """

    schema: Schema
    table: Table
    position: Position
    codes: list[NDArray[np.unsignedinteger]]
    values: list[NDArray[np.float64] | None]  # each numeric attribute's, distinct and sorted
    n_categories: NDArray[np.int64]  # by attribute; -1 if it is numeric
    root_lists: Lists | None

    def lists(self, rows: NDArray[np.int32], keep: bool) -> Lists:
        """The lists of a root with these rows. Unless kept for another tree, they are used up."""
        assert self.root_lists is not None
        entries, lengths = self.root_lists.entries, self.root_lists.lengths.copy()
        if not keep:
            self.root_lists = None
        if len(rows) == len(self.position):
            return Lists(entries.copy() if keep else entries, lengths)
        place = np.full(len(self.position), len(rows), np.int32)
        place[rows] = np.arange(len(rows))
        lists = Lists(np.empty((len(entries), len(rows)), np.uint32), lengths)
        restrict_lists(self.table, entries, place, len(rows), lists.entries, lengths[0])
        return lists


def rank_table(schema: Schema, columns: Columns, labels: NDArray[Any]) -> Task[RankedTable]:
    """Order the rows by class, code every column, and sort the numeric ones."""
    position, sorted_labels = order_by_class(labels, len(schema.classes))
    n_categories = count_categories(schema)
    lists = np.empty((np.count_nonzero(n_categories < 0), len(labels)), np.uint32)
    coding = code_columns(schema, columns, position, lists)
    coded, nlogn = yield [coding, partial(tabulate_nlogn, len(labels))]
    codes, values = [column.codes for column in coded], [column.values for column in coded]
    n_values = [column.n_values for column in coded]
    table = Table(codes, n_values, values, sorted_labels, len(schema.classes), nlogn)
    table.plan_packs()
    ranges = even_ranges(len(labels), len(labels) * table.n_packs // ROWS_PACKED_PER_TASK)
    yield from together([partial(table.fill_packs, *span) for span in ranges])
    lengths = np.array([column.n_listed for column in coded], np.int32)
    root_lists = Lists(lists, lengths[None])
    return RankedTable(schema, table, position, codes, values, n_categories, root_lists)
