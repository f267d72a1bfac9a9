"""Coding a numeric column by counting, as ranks.pyx does by sorting.

Numbers that people wrote down are mostly whole numbers of steps of 1, 0.1, 0.01 and so on.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from .memory cimport Arena, address
from .table cimport NARROW
from .vector cimport nearest_whole, prefetch, round_to_steps

import numpy as np

ctypedef fused code_t:
    uint8_t
    uint16_t
    uint32_t

ctypedef fused number_t:
    double
    int64_t

cdef enum:
    AHEAD = 32  # how many rows early a scattered access is announced

cdef object REAL = np.dtype(np.float64)


cdef class Grid:
    """Scratch for one thread. `position` gives each row's place in the ranked table."""

    cdef Arena arena
    cdef const int32_t* position
    cdef int32_t* steps  # by row: counted from 1, with 0 for missing
    cdef int32_t* counts  # by step
    cdef void* ranks  # by step
    cdef Py_ssize_t n, most_steps, n_steps
    cdef double scale, low

    def __cinit__(self, position, Py_ssize_t most_steps):
        self.arena, self.n, self.most_steps = Arena(), len(position), most_steps
        self.position = <int32_t*>self.arena.hold(position, sizeof(int32_t))
        self.steps = <int32_t*>self.arena.empty(self.n, sizeof(int32_t))
        self.counts = <int32_t*>self.arena.empty(most_steps + 1, sizeof(int32_t))
        self.ranks = self.arena.empty(most_steps + 1, sizeof(uint32_t))

    def rank(self, values, entries, slab):
        """The codes, the distinct values and how many are known; None if there is no short grid.

        Unless the distinct values are few, the sorted list is written to `entries`.
        """
        cdef const void* numbers = address(values, 8)
        cdef bint is_real = values.dtype == REAL
        cdef Py_ssize_t n_values
        with nogil:
            if is_real:
                n_values = count(self, <const double*>numbers)
            else:
                n_values = count(self, <const int64_t*>numbers)
        if n_values < 0:
            return None
        n_known = self.n - self.counts[0]
        codes = slab.empty(self.n, np.min_scalar_type(n_values))
        distinct = slab.empty(n_values + 1, REAL)
        cdef Py_ssize_t width = codes.itemsize
        cdef void* code = address(codes, width)
        cdef double* value = <double*>address(distinct, sizeof(double))
        cdef uint32_t* entry = <uint32_t*>address(entries, sizeof(uint32_t))
        with nogil:
            if width == 1:
                write_codes(self, <uint8_t*>code, value)
            elif width == 2:
                write_codes(self, <uint16_t*>code, value)
            else:
                write_codes(self, <uint32_t*>code, value)
            if n_values > NARROW:
                write_list(
                    <const uint32_t*>self.steps, self.position, self.n, self.counts, self.n_steps,
                    entry)
        return codes, distinct[:n_values], n_known


cdef Py_ssize_t count(Grid grid, const number_t* values) noexcept nogil:
    """Count the rows at each step. Gives the number of distinct values, or -1 if off the grid."""
    if not guess_scale(grid, values) or not find_range(grid, values):
        return -1
    cdef int32_t* steps = grid.steps
    cdef int32_t* counts = grid.counts
    cdef int64_t before_low = <int64_t>grid.low - 1
    cdef Py_ssize_t i, n = grid.n, n_values = 0
    if number_t is int64_t:
        for i in range(n):
            steps[i] = <int32_t>(values[i] - before_low)
    elif round_to_steps(<const double*>values, n, grid.scale, before_low, steps):
        return -1
    memset(counts, 0, (grid.n_steps + 1) * sizeof(int32_t))
    for i in range(n):
        counts[steps[i]] += 1
    for i in range(1, grid.n_steps + 1):
        n_values += counts[i] > 0
    return n_values


cdef bint guess_scale(Grid grid, const number_t* values) noexcept nogil:
    """Whether a sample of the values lies on a grid of few enough steps."""
    cdef double value, scale = 1, low = INFINITY, high = -INFINITY
    cdef Py_ssize_t i, n = min(grid.n, 32)
    for i in range(n):
        value = values[i * grid.n // n]
        while value == value and nearest_whole(value * scale) / scale != value:
            scale *= 10
            if scale > 1e9:
                return False
        low, high = min(low, value), max(high, value)
    grid.scale = scale
    return (high - low) * scale < grid.most_steps


cdef bint find_range(Grid grid, const number_t* values) noexcept nogil:
    """Whether all the values span few enough steps."""
    cdef double[4] lows, highs  # four, so that each comparison need not wait for the last
    cdef double value
    cdef Py_ssize_t i, j, last = grid.n - 1
    for j in range(4):
        lows[j], highs[j] = INFINITY, -INFINITY
    for i in range(0, last + 1, 4):
        for j in range(4):
            value = values[min(i + j, last)]
            lows[j] = value if value < lows[j] else lows[j]
            highs[j] = value if value > highs[j] else highs[j]
    grid.low = nearest_whole(min(lows[0], lows[1], lows[2], lows[3]) * grid.scale)
    value = nearest_whole(max(highs[0], highs[1], highs[2], highs[3]) * grid.scale) - grid.low
    if not (0 <= value < grid.most_steps and fabs(grid.low) < 2.0**50):
        return False
    grid.n_steps = <Py_ssize_t>value + 1
    return True


cdef void write_codes(Grid grid, code_t* codes, double* distinct) noexcept nogil:
    """`distinct` has room for one value more than there are."""
    cdef code_t* ranks = <code_t*>grid.ranks
    cdef const int32_t* position = grid.position
    cdef const int32_t* steps = grid.steps
    cdef Py_ssize_t i, rank = 0
    ranks[0] = 0
    for i in range(1, grid.n_steps + 1):
        distinct[rank] = (grid.low + (i - 1)) / grid.scale + 0.0  # -0.0 becomes 0.0
        rank += grid.counts[i] > 0
        ranks[i] = rank
    for i in range(grid.n):
        codes[position[i]] = ranks[steps[i]]


cdef void write_list(
    const code_t* keys, const int32_t* cases, Py_ssize_t n, int32_t* counts, Py_ssize_t n_keys,
    uint32_t* entries,
) noexcept nogil:
    """List the cases by key, those of key 0 last. If `cases` is NULL, they count from 0."""
    # A cursor is a list position and then, in its last bit, whether a new value starts there.
    cdef int32_t* cursors = counts
    cdef Py_ssize_t i
    cdef int32_t at = 0
    for i in range(1, n_keys + 1):
        cursors[i], at = 2 * at + 1, at + counts[i]
    cursors[0] = 2 * at
    for i in range(n):
        if i + AHEAD < n:
            prefetch(entries + (cursors[keys[i + AHEAD]] >> 1))
        at = cursors[keys[i]]
        cursors[keys[i]] = (at | 1) + 1
        entries[at >> 1] = <uint32_t>(i if cases == NULL else cases[i]) << 1 | at & 1


def list_codes(const code_t[::1] codes, int32_t n_values, uint32_t[::1] entries):
    """Write the sorted list of cases that are ranked already. Gives its length."""
    cdef int32_t[::1] counts = np.zeros(n_values + 1, np.int32)
    cdef Py_ssize_t i, n_known, n = codes.shape[0]
    with nogil:
        for i in range(n):
            counts[codes[i]] += 1
        n_known = n - counts[0]
        write_list(&codes[0], NULL, n, &counts[0], n_values, &entries[0])
    return n_known
