"""Routing new rows down a fitted tree.

The rows of a block go down together, a test at a time, so that no step waits on the one before
it and none depends on a branch being guessed. A row that is divided goes on as several parts.
"""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from .inputs cimport Input, convert_any, describe, prefetch_cells, readable
from .memory cimport Arena, address
from .parts cimport PASS, Parts, Step, add, make_room, release, row_of, step_of, take_steps
from .vector cimport prefetch

import numpy as np


cdef enum:
    BLOCK = 512
    CELLS_PER_BLOCK = 65536

cdef double tie = 1e-9
TIE = tie  # the first class within this of the likeliest is predicted
STEP = np.dtype([("threshold", "f8"), ("next", "i4"), ("column", "u2"), ("last", "u2")])


@cython.final
cdef class Router:
    """Sends rows down a tree, which c45fast.tree.layout has laid out."""

    cdef Arena arena
    cdef const Step* steps
    cdef const int32_t[::1] node_of_step, listed_value, listed_child, other_child, missing_child
    cdef const int32_t[::1] input_of, mix_class, majority
    cdef const int64_t[::1] child_start, listed_start, mix_start
    cdef const double[::1] share_of_parent, threshold, soft_low, soft_high
    cdef const double[::1] probability, floor_probability
    cdef bint is_soft, is_dense
    cdef list attributes, is_categorical
    cdef int32_t n_classes, n_fetched

    def __init__(self, tree, inputs, listed, steps, answers):
        self.arena, self.n_classes = Arena(), tree.n_classes
        self.attributes, self.is_categorical, self.n_fetched, self.input_of = inputs
        self.listed_start, self.listed_value, self.listed_child = listed
        self.steps = <Step*>self.arena.hold(steps.records, sizeof(Step))
        self.node_of_step = steps.node
        self.is_dense, self.probability, self.floor_probability = answers
        self.child_start, self.share_of_parent = tree.child_start, tree.share_of_parent
        self.other_child, self.missing_child = tree.other_child, tree.missing_child
        self.threshold, self.soft_low, self.soft_high = (
            tree.threshold, tree.soft_low, tree.soft_high)
        self.is_soft = tree.soft_low is not None
        self.mix_start, self.mix_class = tree.mix_start, tree.mix_class
        self.majority = tree.majority

    def add_probabilities(self, columns, double[:, ::1] sums, Py_ssize_t start, Py_ssize_t stop):
        """Add the class probabilities of some rows to their rows of `sums`."""
        cdef Journey journey = Journey(self, columns, stop - start)
        with nogil:
            while start < stop:
                journey.begin(start, stop)
                while journey.move_on():
                    self.add_answers(&journey.ended, &sums[start, 0])
                start += journey.block

    def classes(self, columns, int64_t[::1] out, Py_ssize_t start, Py_ssize_t stop):
        """Write the likeliest class of some rows."""
        cdef Journey journey = Journey(self, columns, stop - start)
        with nogil:
            while start < stop:
                journey.begin(start, stop)
                journey.classify(&out[start])
                start += journey.block

    def both_ways(
        self, const int64_t[::1] rows, const int64_t[::1] tests, const int64_t[::1] ends,
        int64_t[:, ::1] classes, columns, double[::1] values, Py_ssize_t start, Py_ssize_t stop,
    ):
        """For some rows, each at a numeric test, write its value and what the branches answer.

        A row's own branch is the first. It skips to its node in `ends`, unless that is -1.
        """
        cdef Journey journey = Journey(self, columns, stop - start)
        cdef Py_ssize_t i, is_above, is_other, test, node
        with nogil:
            while start < stop:
                journey.load(start, stop, &rows[start])
                for i in range(journey.n_rows):
                    values[start + i] = journey.value_at(tests[start + i], i)
                for is_other in range(2):
                    for i in range(journey.n_rows):
                        test, node = tests[start + i], ends[start + i]
                        if is_other or node < 0:
                            is_above = values[start + i] > self.threshold[test]
                            node = self.child_start[test] + (is_above ^ is_other)
                        add(&journey.moving, node, i, 1)
                    journey.classify(&classes[is_other, start])
                start += journey.block

    def arrivals(self, columns, Py_ssize_t start, Py_ssize_t stop):
        """In no set order: the rows, less `start`; the nodes that answer; and their shares."""
        cdef Journey journey = Journey(self, columns, stop - start)
        cdef Parts* ended = &journey.ended
        cdef Py_ssize_t i, earlier, first = start
        with nogil:
            while first < stop:
                journey.begin(first, stop)
                earlier = ended.n
                while journey.move_on():
                    pass
                for i in range(earlier, ended.n):
                    ended.places[i] += first - start
                first += journey.block
        places, shares = np.empty(ended.n, np.int64), np.empty(ended.n)
        memcpy(address(places, 8), ended.places, 8 * ended.n)
        memcpy(address(shares, 8), ended.shares, 8 * ended.n)
        return places & 0xffffffff, places >> 32, shares

    cdef void add_answers(self, Parts* ended, double* sums) noexcept nogil:
        """Add what the nodes answer for some parts to their rows' sums, and drop the parts."""
        cdef Py_ssize_t i, j, node, k = self.n_classes
        cdef const double* probability = &self.probability[0]
        cdef double* row
        cdef double share
        for i in range(ended.n if self.is_dense else 0):
            prefetch(probability + step_of(ended, i) * k)
            prefetch(probability + step_of(ended, i) * k + k - 1)
        for i in range(ended.n):
            node, row, share = step_of(ended, i), sums + row_of(ended, i) * k, ended.shares[i]
            if self.is_dense:
                for j in range(k):
                    row[j] += share * probability[node * k + j]
                continue
            for j in range(self.mix_start[node], self.mix_start[node + 1]):
                row[self.mix_class[j]] += share * probability[j]
            for j in range(k if self.floor_probability.shape[0] else 0):
                row[j] += share * self.floor_probability[node]
        ended.n = 0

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

    cdef Router router
    cdef Arena arena
    cdef Input* inputs
    cdef double* values  # the block's cells: a stretch of `stride` for each fetched input
    cdef double* sums  # the class probabilities of its divided rows; zeros between blocks
    cdef const int64_t* rows  # the block's rows, unless they are those from `first_row` on
    cdef Py_ssize_t first_row
    cdef Py_ssize_t block, stride, n_rows
    cdef Py_ssize_t n_to_prefetch  # of the fetched inputs, for the next block
    cdef Parts moving, ended, stuck

    def __cinit__(self, Router router, columns, Py_ssize_t n_rows):
        cdef Py_ssize_t i, between_columns = 0
        cdef Input column
        cdef bint is_matrix = not isinstance(columns, list)
        self.router, self.arena = router, Arena()
        self.inputs = <Input*>self.arena.empty(len(router.attributes), sizeof(Input))
        for i in range(len(router.attributes)):
            if i == 0 or not is_matrix:
                array = readable(columns if is_matrix else columns[router.attributes[i]])
                self.arena.blocks.append(array)
                column = describe(array)
                between_columns = array.strides[0] if is_matrix else 0
            self.inputs[i] = column
            self.inputs[i].cells += between_columns * <Py_ssize_t>router.attributes[i]
            self.inputs[i].is_categorical = router.is_categorical[i]
        widest = max(router.n_fetched, router.n_classes)
        self.block = min(n_rows, BLOCK, max(CELLS_PER_BLOCK // widest, 32))
        self.stride = self.block + 8  # a power of two would crowd a few sets of the cache
        self.values = <double*>self.arena.empty(
            max(router.n_fetched, 1) * self.stride, sizeof(double))  # an end reads the first
        self.sums = <double*>self.arena.zeros(self.block * router.n_classes, sizeof(double))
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
        self.n_to_prefetch = self.router.n_fetched if start + 2 * self.block <= stop else 0

    cdef void load(self, Py_ssize_t start, Py_ssize_t stop, const int64_t* rows) noexcept nogil:
        """Fetch a block's cells: those from row `start` on, unless `rows` lists others."""
        cdef Py_ssize_t i, first = start if rows == NULL else 0
        self.n_rows, self.first_row, self.rows = min(stop - start, self.block), first, rows
        for i in range(self.router.n_fetched):
            convert_any(&self.inputs[i], first, rows, self.n_rows, self.values + i * self.stride)

    cdef inline double value_at(self, int32_t node, Py_ssize_t row) noexcept nogil:
        """The cell that a node tests, for a row of the block."""
        cdef Py_ssize_t column = self.router.input_of[node]
        cdef double value
        if column < self.router.n_fetched:
            return self.values[column * self.stride + row]
        row = self.first_row + row if self.rows == NULL else self.rows[row]
        convert_any(&self.inputs[column], row, NULL, 1, &value)
        return value

    cdef int classify(self, int64_t* classes) except -1 nogil:
        """Take the moving rows to their likeliest classes."""
        cdef Py_ssize_t c, i, row, n_divided = 0, k = self.router.n_classes
        cdef int32_t[BLOCK] divided
        for row in range(self.n_rows):
            classes[row] = -1
        while self.move_on():
            self.settle_whole_rows(classes)
            self.router.add_answers(&self.ended, self.sums)
        for row in range(self.n_rows):
            divided[n_divided] = row
            n_divided += classes[row] < 0
        for i in range(n_divided):
            classes[divided[i]] = first_likeliest(self.sums + divided[i] * k, k)
            for c in range(k):
                self.sums[divided[i] * k + c] = 0
        return 0

    cdef void settle_whole_rows(self, int64_t* classes) noexcept nogil:
        """Answer for the rows that ended undivided, and drop them."""
        cdef Parts ended = self.ended
        cdef const int32_t* majority = &self.router.majority[0]
        cdef Py_ssize_t i, n = 0
        cdef int64_t is_part
        for i in range(ended.n):
            is_part = ended.shares[i] != 1
            classes[row_of(&ended, i)] &= majority[step_of(&ended, i)] | -is_part
            ended.places[n], ended.shares[n] = ended.places[i], ended.shares[i]
            n += is_part
        self.ended.n = n

    cdef int move_on(self) except -1 nogil:
        """Move parts, the newest first, until many more have ended. False when none was left."""
        cdef Py_ssize_t n, earlier = self.ended.n
        while self.moving.n > 0 and self.ended.n < earlier + PASS:
            n = min(self.moving.n, PASS)
            make_room(&self.ended, n)
            make_room(&self.stuck, n)
            take_steps(
                self.router.steps, self.values, self.stride, self.moving.n - n, &self.moving,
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
            nodes[i] = self.router.node_of_step[step_of(&stuck, i)]
            values[i] = self.value_at(nodes[i], row_of(&stuck, i))
            prefetch(&self.router.child_start[nodes[i]])
        for i in range(stuck.n):
            if isnan(values[i]):
                self.pass_missing(nodes[i], row_of(&stuck, i), stuck.shares[i])
            else:
                self.pass_known(nodes[i], row_of(&stuck, i), stuck.shares[i], values[i])
        self.stuck.n = 0
        return 0

    cdef inline int pass_missing(self, int32_t node, uint32_t row, double share) except -1 nogil:
        cdef int64_t child, first = self.router.child_start[node]
        cdef int64_t stop = self.router.child_start[node + 1]
        make_room(&self.moving, stop - first)
        if self.router.missing_child[node] >= 0:
            add(&self.moving, self.router.missing_child[node], row, share)
            return 0
        for child in range(first, stop):
            add(&self.moving, child, row, share * self.router.share_of_parent[child])
        return 0

    cdef inline int pass_known(
        self, int32_t node, uint32_t row, double share, double value
    ) except -1 nogil:
        cdef int64_t child = self.router.child_start[node]
        cdef double left, threshold = self.router.threshold[node]
        make_room(&self.moving, 2)
        if self.inputs[self.router.input_of[node]].is_categorical:
            child = self.router.search(node, <int32_t>value)
            add(&self.moving if child >= 0 else &self.ended, max(child, node), row, share)
        elif not self.router.is_soft:
            add(&self.moving, child + (value > threshold), row, share)
        else:
            left = soft_share(
                value, self.router.soft_low[node], threshold, self.router.soft_high[node])
            if left > 0:
                add(&self.moving, child, row, share * left)
            if left < 1:
                add(&self.moving, child + 1, row, share * (1 - left))
        return 0


def likeliest(const double[:, ::1] probabilities, int64_t[::1] out):
    """Write the likeliest class of each row of probabilities."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(out.shape[0]):
            out[row] = first_likeliest(&probabilities[row, 0], probabilities.shape[1])


cdef inline int32_t first_likeliest(const double* probabilities, int32_t n) noexcept nogil:
    cdef double most = 0
    cdef int32_t c, first = 0
    cdef bint is_short = True
    for c in range(n):
        most = max(most, probabilities[c])
    for c in range(n):
        is_short &= probabilities[c] < most - tie
        first += is_short
    return first


cdef inline double soft_share(
    double value, double low, double threshold, double high
) noexcept nogil:
    if value <= low:
        return 1
    if value <= threshold:
        return 1 - 0.5 * (value - low) / (threshold - low)
    return 0.5 * (high - value) / (high - threshold) if value < high else 0
