cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from .inputs cimport Input
from .memory cimport Arena
from .parts cimport Parts, Step


cdef enum:
    BLOCK = 512  # the most rows that go down together


@cython.final
cdef class Tests:
    cdef Arena arena
    cdef const Step* steps
    cdef const int32_t[::1] node_of_step, listed_value, listed_child, other_child, missing_child
    cdef const int32_t[::1] input_of
    cdef const int64_t[::1] child_start, listed_start
    cdef const double[::1] share_of_parent, threshold, soft_low, soft_high
    cdef bint is_soft
    cdef list attributes, is_categorical
    cdef int32_t n_classes, n_fetched

    cdef int32_t search(self, int32_t node, int32_t value) noexcept nogil


@cython.final
cdef class Journey:
    cdef Tests tests
    cdef Arena arena
    cdef Input* inputs
    cdef double* values  # the block's cells: a stretch of `stride` for each fetched input
    cdef double* sums  # the class probabilities of its divided rows; zeros between blocks
    cdef const int64_t* rows  # the block's rows, unless they are those from `first_row` on
    cdef Py_ssize_t first_row
    cdef Py_ssize_t block, stride, n_rows
    cdef Py_ssize_t n_to_prefetch  # of the fetched inputs, for the next block
    cdef Parts moving, ended, stuck

    cdef void begin(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
    cdef void load(self, Py_ssize_t start, Py_ssize_t stop, const int64_t* rows) noexcept nogil
    cdef double value_at(self, int32_t node, Py_ssize_t row) noexcept nogil
    cdef int move_on(self) except -1 nogil
    cdef int take_slow_steps(self) except -1 nogil
    cdef int pass_missing(self, int32_t node, uint32_t row, double share) except -1 nogil
    cdef int pass_known(
        self, int32_t node, uint32_t row, double share, double value) except -1 nogil
