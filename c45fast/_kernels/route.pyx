"""What a fitted tree answers for new rows, from the nodes at which their journeys end."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from .journey cimport BLOCK, Journey, Tests
from .memory cimport address
from .parts cimport Parts, add, row_of, step_of
from .vector cimport prefetch

import numpy as np


cdef double tie = 1e-9
TIE = tie  # the first class within this of the likeliest is predicted


@cython.final
cdef class Router:
    """A tree's tests, and the answers that c45fast.tree.layout has laid out for its nodes."""

    cdef Tests tests
    cdef const int32_t[::1] mix_class, majority
    cdef const int64_t[::1] mix_start
    cdef const double[::1] probability, floor_probability
    cdef bint is_dense
    cdef int32_t n_classes

    def __init__(self, tree, Tests tests not None, answers):
        self.tests, self.n_classes, self.majority = tests, tree.n_classes, tree.majority
        self.mix_start, self.mix_class = tree.mix_start, tree.mix_class
        self.is_dense, self.probability, self.floor_probability = answers

    def add_probabilities(self, columns, double[:, ::1] sums, Py_ssize_t start, Py_ssize_t stop):
        """Add the class probabilities of some rows to their rows of `sums`."""
        cdef Journey journey = Journey(self.tests, columns, stop - start)
        with nogil:
            while start < stop:
                journey.begin(start, stop)
                while journey.move_on():
                    self.add_answers(&journey.ended, &sums[start, 0])
                start += journey.block

    def classes(self, columns, int64_t[::1] out, Py_ssize_t start, Py_ssize_t stop):
        """Write the likeliest class of some rows."""
        cdef Journey journey = Journey(self.tests, columns, stop - start)
        with nogil:
            while start < stop:
                journey.begin(start, stop)
                self.classify(journey, &out[start])
                start += journey.block

    def both_ways(
        self, const int64_t[::1] rows, const int64_t[::1] tests, const int64_t[::1] ends,
        int64_t[:, ::1] classes, columns, double[::1] values, Py_ssize_t start, Py_ssize_t stop,
    ):
        """For some rows, each at a numeric test, write its value and what the branches answer.

        A row's own branch is the first. It skips to its node in `ends`, unless that is -1.
        """
        cdef Journey journey = Journey(self.tests, columns, stop - start)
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
                            is_above = values[start + i] > self.tests.threshold[test]
                            node = self.tests.child_start[test] + (is_above ^ is_other)
                        add(&journey.moving, node, i, 1)
                    self.classify(journey, &classes[is_other, start])
                start += journey.block

    def arrivals(self, columns, Py_ssize_t start, Py_ssize_t stop):
        """In no set order: the rows, less `start`; the nodes that answer; and their shares."""
        cdef Journey journey = Journey(self.tests, columns, stop - start)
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

    cdef int classify(self, Journey journey, int64_t* classes) except -1 nogil:
        """Take the moving rows to their likeliest classes."""
        cdef Py_ssize_t c, i, row, n_divided = 0, k = self.n_classes
        cdef int32_t[BLOCK] divided
        for row in range(journey.n_rows):
            classes[row] = -1
        while journey.move_on():
            self.settle_whole_rows(&journey.ended, classes)
            self.add_answers(&journey.ended, journey.sums)
        for row in range(journey.n_rows):
            divided[n_divided] = row
            n_divided += classes[row] < 0
        for i in range(n_divided):
            classes[divided[i]] = first_likeliest(journey.sums + divided[i] * k, k)
            for c in range(k):
                journey.sums[divided[i] * k + c] = 0
        return 0

    cdef void settle_whole_rows(self, Parts* parts, int64_t* classes) noexcept nogil:
        """Answer for the rows that ended undivided, and drop them."""
        cdef Parts ended = parts[0]
        cdef const int32_t* majority = &self.majority[0]
        cdef Py_ssize_t i, n = 0
        cdef int64_t is_part
        for i in range(ended.n):
            is_part = ended.shares[i] != 1
            classes[row_of(&ended, i)] &= majority[step_of(&ended, i)] | -is_part
            ended.places[n], ended.shares[n] = ended.places[i], ended.shares[i]
            n += is_part
        parts.n = n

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
