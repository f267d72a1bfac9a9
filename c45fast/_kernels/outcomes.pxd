from libc.stdint cimport int32_t, uint32_t

from .memory cimport Arena
from .store cimport Store, Subtree
from .table cimport Column, Table


cdef struct Sorter:
    const Column* columns
    const int32_t* groups
    # The result: run 0 has the unknown cases, and may be empty; each later run is a branch.
    int32_t n_runs
    int32_t* outcome
    int32_t* end
    # Scratch.
    uint32_t* codes
    int32_t* rows
    double* weights
    int32_t* counts


cdef Sorter new_sorter(
    Table table, Store store, Arena arena, int32_t most_cases, bint weighted) except *
cdef void read_codes(
    Sorter* sorter, const Subtree* test, const int32_t* rows, int32_t n
) noexcept nogil
cdef void read_list(
    Sorter* sorter, const Subtree* test, const int32_t* rows, int32_t n, const uint32_t* entries,
    int32_t length,
) noexcept nogil
cdef void sort_by_outcome(
    Sorter* sorter, const Subtree* test, int32_t* rows, double* weights, int32_t n, int32_t* place
) noexcept nogil
cdef void sort_integers(int32_t* items, int32_t n) noexcept nogil
