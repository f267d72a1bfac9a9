cimport cython
from libc.stdint cimport int32_t, uint32_t

from .memory cimport Arena
from .view cimport Rules, Score, View


# A grouping's figures.
cdef struct Merit:
    double gain
    double split_info
    double worth


cdef struct Merge:
    int32_t i  # -1 if there is none
    int32_t j
    Merit merit


@cython.final
cdef class Grouper:
    cdef const View* view
    cdef const Rules* rules
    cdef int32_t n_values, n_groups
    cdef double entropy, unknown
    # By value that occurs at the node, in order; a group is held by its first value.
    cdef int32_t* codes
    cdef int32_t* holder
    cdef double* cells
    cdef double* weight
    cdef double* bits
    cdef double* weight_bits  # weight * log2(weight)
    cdef int32_t* value_of  # by code; -1 between calls
    cdef int32_t* listed  # the groups, in list order
    # By pair of places in the list: what merging them would add.
    cdef int32_t n_places
    cdef double* lost_gain
    cdef double* lost_split
    cdef double* known
    cdef double* staged

    cdef void score_groups(
        self, const View* view, const Rules* rules, const uint32_t* codes, Score* score
    ) noexcept nogil
    cdef void score_one_value(
        self, const View* view, const Rules* rules, const uint32_t* codes, Score* score
    ) noexcept nogil
    cdef void write_outcomes(self, int32_t* outcomes, int32_t n_values) noexcept nogil

    cdef void count(
        self, const View* view, const Rules* rules, const uint32_t* codes
    ) noexcept nogil
    cdef inline void stage(
        self, Py_ssize_t slot, const double* a, const double* b, double sign, double weight
    ) noexcept nogil
    cdef inline void take_logarithms(self, Py_ssize_t n_slots) noexcept nogil
    cdef inline double staged_bits(self, Py_ssize_t slot) noexcept nogil
    cdef inline double staged_weight_bits(self, Py_ssize_t slot) noexcept nogil
    cdef inline Py_ssize_t pair(self, Py_ssize_t a, Py_ssize_t b) noexcept nogil
    cdef int32_t n_holding(self, double least) noexcept nogil
    cdef Merit merit(self) noexcept nogil
    cdef void merge(self, int32_t i, int32_t j) noexcept nogil
    cdef bint merge_pure(self) noexcept nogil
    cdef void price_merges(self, int32_t place, int32_t stop) noexcept nogil
    cdef int32_t barred_place(self) noexcept nogil
    cdef Merge best_merge(self, int32_t barred, bint must_merge, double floor) noexcept nogil
    cdef bint merge_best(self, Merit* current, double floor) noexcept nogil


cdef Grouper new_grouper(Arena arena, int32_t n_codes, int32_t most_cases, int32_t k, bint pairs)
