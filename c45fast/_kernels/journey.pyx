"""Taking new rows down a fitted tree, to the nodes that answer for them.

The rows of a block go down together, a test at a time, so that no step waits on the one before
it and none depends on a branch being guessed. A row that is divided goes on as several parts.
"""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t, uint32_t

from .inputs cimport Input, convert_any, describe, prefetch_cells, readable
from .memory cimport Arena
from .parts cimport PASS, Parts, Step, add, make_room, release, row_of, step_of, take_steps
from .vector cimport prefetch

import numpy as np


cdef enum:
    CELLS_PER_BLOCK = 65536

STEP = np.dtype([("threshold", "f8"), ("next", "i4"), ("column", "u2"), ("last", "u2")])


@cython.final
cdef class Tests:
    """A tree's tests, which c45fast.tree.layout has laid out."""

    def __init__(self, tree, inputs, listed, steps):
        self.arena, self.n_classes = Arena(), tree.n_classes
        self.attributes, self.is_categorical, self.n_fetched, self.input_of = inputs
        self.listed_start, self.listed_value, self.listed_child = listed
        self.steps = <Step*>self.arena.hold(steps.records, sizeof(Step))
        self.node_of_step = steps.node
        self.child_start, self.share_of_parent = tree.child_start, tree.share_of_parent
        self.other_child, self.missing_child = tree.other_child, tree.missing_child
        self.threshold, self.soft_low, self.soft_high = (
            tree.threshold, tree.soft_low, tree.soft_high)
        self.is_soft = tree.soft_low is not None

    cdef inline int32_t search(self, int32_t node, int32_t value) noexcept nogil:
        cdef int64_t middle, low = self.listed_start[node]
        cdef int64_t high = self.listed_start[node + 1]
        while high - low > 1:
            middle = (low + high) // 2
            if self.listed_value[middle] <= value:
                low = middle
            else:
                high = middle
        if low < high and self.listed_value[low] == value:
            return self.listed_child[low]
        return self.other_child[node]


@cython.final
cdef class Journey:
    """One thread's way through its rows, a block at a time."""

    def __cinit__(self, Tests tests, columns, Py_ssize_t n_rows):
        cdef Py_ssize_t i, between_columns = 0
        cdef Input column
        cdef bint is_matrix = not isinstance(columns, list)
        self.tests, self.arena = tests, Arena()
        self.inputs = <Input*>self.arena.empty(len(tests.attributes), sizeof(Input))
        for i in range(len(tests.attributes)):
            if i == 0 or not is_matrix:
                array = readable(columns if is_matrix else columns[tests.attributes[i]])
                self.arena.blocks.append(array)
                column = describe(array)
                between_columns = array.strides[0] if is_matrix else 0
            self.inputs[i] = column
            self.inputs[i].cells += between_columns * <Py_ssize_t>tests.attributes[i]
            self.inputs[i].is_categorical = tests.is_categorical[i]
        widest = max(tests.n_fetched, tests.n_classes)
        self.block = min(n_rows, BLOCK, max(CELLS_PER_BLOCK // widest, 32))
        self.stride = self.block + 8  # a power of two would crowd a few sets of the cache
        self.values = <double*>self.arena.empty(
            max(tests.n_fetched, 1) * self.stride, sizeof(double))  # an end reads the first
        self.sums = <double*>self.arena.zeros(self.block * tests.n_classes, sizeof(double))
        make_room(&self.moving, self.block)
        make_room(&self.ended, self.block)

    def __dealloc__(self):
        release(&self.moving)
        release(&self.ended)
        release(&self.stuck)

    cdef void begin(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """Fetch a block, and put its rows at the root."""
        cdef Parts moving = self.moving
        cdef Py_ssize_t row
        self.load(start, stop, NULL)
        for row in range(self.n_rows):
            add(&moving, 0, row, 1)
        self.moving = moving
        self.n_to_prefetch = self.tests.n_fetched if start + 2 * self.block <= stop else 0

    cdef void load(self, Py_ssize_t start, Py_ssize_t stop, const int64_t* rows) noexcept nogil:
        """Fetch a block's cells: those from row `start` on, unless `rows` lists others."""
        cdef Py_ssize_t i, first = start if rows == NULL else 0
        self.n_rows, self.first_row, self.rows = min(stop - start, self.block), first, rows
        for i in range(self.tests.n_fetched):
            convert_any(&self.inputs[i], first, rows, self.n_rows, self.values + i * self.stride)

    cdef inline double value_at(self, int32_t node, Py_ssize_t row) noexcept nogil:
        """The cell that a node tests, for a row of the block."""
        cdef Py_ssize_t column = self.tests.input_of[node]
        cdef double value
        if column < self.tests.n_fetched:
            return self.values[column * self.stride + row]
        row = self.first_row + row if self.rows == NULL else self.rows[row]
        convert_any(&self.inputs[column], row, NULL, 1, &value)
        return value

    cdef int move_on(self) except -1 nogil:
        """Move parts, the newest first, until many more have ended. False when none was left."""
        cdef Py_ssize_t n, earlier = self.ended.n
        while self.moving.n > 0 and self.ended.n < earlier + PASS:
            n = min(self.moving.n, PASS)
            make_room(&self.ended, n)
            make_room(&self.stuck, n)
            take_steps(
                self.tests.steps, self.values, self.stride, self.moving.n - n, &self.moving,
                &self.ended, &self.stuck)
            self.take_slow_steps()
            if self.n_to_prefetch > 0:  # a column a step, so that memory works meanwhile
                self.n_to_prefetch -= 1
                prefetch_cells(
                    &self.inputs[self.n_to_prefetch], self.first_row + self.block, self.block)
        return self.ended.n > earlier

    cdef int take_slow_steps(self) except -1 nogil:
        """Pass the tests whose value is missing, or that need care."""
        cdef Parts stuck = self.stuck
        cdef Py_ssize_t i
        cdef int32_t[PASS] nodes
        cdef double[PASS] values
        for i in range(stuck.n):  # apart from the loop that branches, so that cache misses overlap
            nodes[i] = self.tests.node_of_step[step_of(&stuck, i)]
            values[i] = self.value_at(nodes[i], row_of(&stuck, i))
            prefetch(&self.tests.child_start[nodes[i]])
        for i in range(stuck.n):
            if isnan(values[i]):
                self.pass_missing(nodes[i], row_of(&stuck, i), stuck.shares[i])
            else:
                self.pass_known(nodes[i], row_of(&stuck, i), stuck.shares[i], values[i])
        self.stuck.n = 0
        return 0

    cdef inline int pass_missing(self, int32_t node, uint32_t row, double share) except -1 nogil:
        cdef int64_t child, first = self.tests.child_start[node]
        cdef int64_t stop = self.tests.child_start[node + 1]
        make_room(&self.moving, stop - first)
        if self.tests.missing_child[node] >= 0:
            add(&self.moving, self.tests.missing_child[node], row, share)
            return 0
        for child in range(first, stop):
            add(&self.moving, child, row, share * self.tests.share_of_parent[child])
        return 0

    cdef inline int pass_known(
        self, int32_t node, uint32_t row, double share, double value
    ) except -1 nogil:
        cdef int64_t child = self.tests.child_start[node]
        cdef double left, threshold = self.tests.threshold[node]
        make_room(&self.moving, 2)
        if self.inputs[self.tests.input_of[node]].is_categorical:
            child = self.tests.search(node, <int32_t>value)
            add(&self.moving if child >= 0 else &self.ended, max(child, node), row, share)
        elif not self.tests.is_soft:
            add(&self.moving, child + (value > threshold), row, share)
        else:
            left = soft_share(
                value, self.tests.soft_low[node], threshold, self.tests.soft_high[node])
            if left > 0:
                add(&self.moving, child, row, share * left)
            if left < 1:
                add(&self.moving, child + 1, row, share * (1 - left))
        return 0


cdef inline double soft_share(
    double value, double low, double threshold, double high
) noexcept nogil:
    if value <= low:
        return 1
    if value <= threshold:
        return 1 - 0.5 * (value - low) / (threshold - low)
    return 0.5 * (high - value) / (high - threshold) if value < high else 0
