"""Replacing a training set's values with codes, and sorting its numeric columns."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels import ranks
from c45fast._kernels.grid import Grid, list_codes
from c45fast._kernels.memory import Slab, large
from c45fast.data.schema import Columns, Schema
from c45fast.learn.weights import Weights
from c45fast.tasks import Task, even_ranges, together

CELLS_PER_TASK = 200_000
MOST_STEPS = 2**21  # a larger table of counts would miss the cache more than sorting does

Position = NDArray[np.int32]  # where each row of the training set is once they are in class order
Entries = NDArray[np.uint32]  # a sorted list; see lists.pyx


class Coded(NamedTuple):
    """One column as small whole numbers."""

    codes: NDArray[np.unsignedinteger]
    n_values: int
    values: NDArray[np.float64] | None = None
    n_listed: int = 1  # see lists.pyx


class Coder:
    """Codes columns, on one thread."""

    def __init__(self, position: Position, slab: Slab) -> None:
        self.position, self.slab = position, slab
        self.grid = Grid(position, min(2 * len(position), MOST_STEPS))

    def code_categories(self, indexes: NDArray[np.integer], n_values: int) -> Coded:
        """A categorical column's codes, in the narrowest type that holds them."""
        codes = self.slab.empty(len(indexes), np.min_scalar_type(n_values))
        ranks.place_codes(indexes.astype(codes.dtype), self.position, codes)
        return Coded(codes, n_values)

    def rank_numbers(self, column: NDArray[Any], entries: Entries) -> Coded:
        """Rank a column's values, and unless they are few, write its sorted list to `entries`."""
        values = np.require(
            column, np.int64 if column.dtype == np.int64 else np.float64, ["C", "A"]
        )
        counted = self.grid.rank(values, entries, self.slab)
        if counted is None:
            return _sort(values.astype(np.float64, copy=False), self.position, entries)
        codes, distinct, n_known = counted
        return Coded(codes, len(distinct), distinct, n_known)


def code_columns(
    schema: Schema, columns: Columns, position: Position, lists: Iterable[Entries]
) -> Task[list[Coded]]:
    """Code every column. The numeric ones write their sorted lists to `lists`, in turn."""
    attributes, slab = schema.attributes, Slab(len(position) * len(schema.attributes))
    numeric = np.flatnonzero(count_categories(schema) < 0).tolist()
    list_of = dict(zip(numeric, lists, strict=False))

    def code_some(start: int, stop: int) -> list[Coded]:
        coder = Coder(position, slab)
        return [
            coder.rank_numbers(columns[a], list_of[a])
            if a in list_of
            else coder.code_categories(columns[a], len(attributes[a].values))
            for a in range(start, stop)
        ]

    ranges = even_ranges(len(attributes), len(position) * len(attributes) // CELLS_PER_TASK)
    parts = yield from together([partial(code_some, *span) for span in ranges])
    return [column for part in parts for column in part]


def place_cases(position: Position, weights: Weights) -> tuple[NDArray[np.int32], Weights]:
    """The places of the rows whose weight is above 0, and their weights."""
    if weights is None:
        return np.arange(len(position), dtype=np.int32), None
    placed = np.empty(len(weights))
    placed[position] = weights
    rows = placed.nonzero()[0]
    placed = placed if len(rows) == len(placed) else placed[rows]
    return rows.astype(np.int32), None if (placed == 1).all() else placed


def count_categories(schema: Schema) -> NDArray[np.int64]:
    """Each attribute's number of categories, or -1 if it is numeric."""
    return np.array([len(a.values) if a.is_categorical else -1 for a in schema.attributes])


def order_by_class(labels: NDArray[Any], n_classes: int) -> tuple[Position, NDArray[np.uint16]]:
    """Each row's place in a stable order by class, and the labels in that order."""
    position = large(len(labels), np.dtype(np.int32))
    sizes = ranks.place_by_class(labels.astype(np.uint16), position, n_classes)
    return position, np.arange(n_classes, dtype=np.uint16).repeat(sizes)


def list_ranked(codes: NDArray[Any], n_values: int, entries: Entries) -> int:
    """Write the sorted list of cases that have their codes already, and give its length."""
    if n_values <= min(4 * len(codes), MOST_STEPS):
        return list_codes(codes, n_values, entries)
    values = np.where(codes, codes, np.nan)
    return _sort(values, np.arange(len(codes), dtype=np.int32), entries).n_listed


def _sort(values: NDArray[np.float64], position: Position, entries: Entries) -> Coded:
    row_bits = len(values).bit_length()
    keys = np.empty(len(values), np.uint64)
    keys = keys[: ranks.pack_keys(values, keys, row_bits)]
    keys.sort()  # several times faster than an argsort of the values
    distinct = np.empty(len(keys))
    n_values = ranks.list_values(values, keys, row_bits, position, entries, distinct)
    if n_values < 0:
        nearly_sorted = values[keys & np.uint64(2**row_bits - 1)]
        keys = keys[nearly_sorted.argsort(kind="stable")]
        n_values = ranks.list_values(values, keys, row_bits, position, entries, distinct)
    codes = np.zeros(len(values), np.min_scalar_type(n_values))
    ranks.write_ranks(entries[: len(keys)], codes)
    distinct.resize(n_values, refcheck=False)
    return Coded(codes, n_values, distinct, len(keys))
