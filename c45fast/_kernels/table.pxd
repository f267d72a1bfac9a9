from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from .memory cimport Arena
from .store cimport Node
from .vector cimport look_up, prefetch

cpdef enum:
    NARROW = 31  # a column with no more values than this is counted, and needs no sorted list
    LANES = 16  # narrow columns in a pack


cdef struct Column:
    const void* codes  # 0 for missing, else 1 + the index of the value
    int32_t width  # of a code, in bytes
    int32_t n_values
    bint has_gaps  # whether any code is 0
    int32_t sorted_list  # which list is this attribute's; -1 if it is categorical
    int32_t lane  # where it is among the packs' columns; -1 if it is in none
    const double* values


cdef class Table:
    cdef Arena arena
    cdef Table whole  # the table that this one is an extract of
    cdef Column* columns
    cdef const uint16_t* labels
    cdef const int32_t* class_start
    cdef uint16_t* block_labels  # that of the first row in each block of 2^block_bits
    cdef int32_t block_bits
    cdef const double* nlogn
    cdef uint8_t* packs  # each has LANES codes for every row
    cdef int32_t* pack_codes  # by pack: its widest column's codes, rounded up to fours
    cdef readonly int32_t n_packs
    cdef readonly bint has_gaps
    cdef readonly bint has_lists  # whether any sorted list is in use
    cdef readonly int32_t n_rows, n_attributes, n_classes, n_lists, most_categories

    cdef int find_classes(self) except -1
    cdef void number_by_class(
        self, const Node* nodes, Py_ssize_t n_nodes, int32_t* rows, uint32_t* labels,
        int32_t* cursors, int32_t* old_rows,
    ) noexcept nogil


cdef inline bint has_list(const Column* column) noexcept nogil:
    """A narrow numeric column has a place among the lists, but it is never read."""
    return column.sorted_list >= 0 and column.n_values > NARROW


cdef inline uint32_t code_at(const Column* column, int32_t row) noexcept nogil:
    if column.width == 1:
        return (<const uint8_t*>column.codes)[row]
    if column.width == 2:
        return (<const uint16_t*>column.codes)[row]
    return (<const uint32_t*>column.codes)[row]


cdef inline void gather(
    const Column* column, const int32_t* rows, int32_t n, uint32_t* codes
) noexcept nogil:
    look_up(column.codes, column.width, rows, n, codes)


cdef inline void prefetch_codes(
    const Column* column, const int32_t* rows, int32_t n
) noexcept nogil:
    """Start on a node's first codes. A large node overlaps its own cache misses."""
    cdef int32_t i
    for i in range(min(n, 48)):
        prefetch(<const char*>column.codes + <Py_ssize_t>rows[i] * column.width)
