"""Which rows meet a condition, and which rule is the first to cover each.

A cell becomes a small code: 0 if it is missing, else 1 plus its category or the number of
thresholds below it. Plane p of a column has digit p of each row's code, so that a condition takes
a few operations for 512 rows.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .bits cimport BLOCKS, CHUNK_WORDS, WORDS, Test, narrow, slice_codes
from .memory cimport address
from .vector cimport lowest_bit

import numpy as np


def no_rows(Py_ssize_t n_blocks):
    """An empty set of rows, by block and word. No block straddles cache lines."""
    words = np.zeros((n_blocks + 1) * WORDS, np.uint64)
    cdef size_t start = -<size_t>address(words, 8) // 8 % WORDS
    return words[start:start + n_blocks * WORDS].reshape(n_blocks, WORDS)


cdef first_bits(Py_ssize_t n, Py_ssize_t n_blocks):
    words = no_rows(n_blocks + 1).ravel()
    words[:n // 64] = ~<uint64_t>0
    words[n // 64] = (<uint64_t>1 << n % 64) - 1
    return words


cdef class Planes:
    """Some rows, coded for some conditions; c45fast.rules.matching says what each array holds."""

    def __init__(self, n_rows, *, plane_start, column, is_set, negated, code_start, codes):
        self.n_rows, self.n_blocks = n_rows, -(-n_rows // (64 * WORDS))
        self.n_chunks = (self.n_blocks + BLOCKS - 1) // BLOCKS
        self.plane_start, self.column, self.is_set = plane_start, column, is_set
        self.negated, self.code_start, self.codes = negated, code_start, codes
        self.planes = no_rows(plane_start[len(plane_start) - 1] * self.n_blocks)
        self.all_rows = first_bits(self.n_rows, BLOCKS * self.n_chunks)
        self.all_blocks = first_bits(self.n_blocks, self.n_chunks // WORDS + 1)

    def fill(self, Py_ssize_t column, const double[:] cells, const double[::1] thresholds):
        """Code a column. A categorical one has no thresholds."""
        cdef Py_ssize_t word, i, n, n_thresholds = thresholds.shape[0]
        cdef double values[64]
        cdef uint32_t codes[64]
        with nogil:
            for word in range((self.n_rows + 63) // 64):
                n = min(64, self.n_rows - 64 * word)
                memset(codes, 0, sizeof(codes))
                for i in range(n):
                    values[i] = cells[64 * word + i]
                if n_thresholds:
                    code_numbers(values, n, &thresholds[0], n_thresholds, codes)
                else:
                    for i in range(n):
                        codes[i] = <uint32_t>(values[i] + 1)
                slice_codes(
                    codes, self.n_digits(column),
                    <uint64_t*>self.digits(column, word // WORDS) + word % WORDS)

    def match(self, const int64_t[::1] start, const int32_t[::1] conditions, int64_t[::1] out):
        """Write the first rule that covers each row, or else the number of rules."""
        cdef uint64_t[:, ::1] scratch = no_rows(2 * BLOCKS)
        cdef uint64_t* free = &scratch[0, 0]
        cdef uint64_t* rows = &scratch[BLOCKS, 0]
        cdef const uint64_t* among
        cdef Py_ssize_t chunk, rule, i
        cdef uint64_t live
        cdef Test test
        with nogil:
            out[:] = start.shape[0] - 1
            for chunk in range(self.n_chunks):
                memcpy(free, &self.all_rows[chunk * CHUNK_WORDS], CHUNK_WORDS * sizeof(uint64_t))
                for rule in range(start.shape[0] - 1):
                    live, among = self.all_blocks[chunk], free
                    for i in range(start[rule], start[rule + 1]):
                        test = self.test(conditions[i], chunk)
                        live, among = narrow(test, among, rows, False, live).some, rows
                        if not live:
                            break
                    award(among, live, rule, free, &out[64 * CHUNK_WORDS * chunk])

    cdef const uint64_t* digits(self, Py_ssize_t column, Py_ssize_t block) noexcept nogil:
        """A block's planes, the lowest digit first. The column's next block follows."""
        return &self.planes[
            self.plane_start[column] * self.n_blocks + block * self.n_digits(column), 0]

    cdef Py_ssize_t n_digits(self, Py_ssize_t column) noexcept nogil:
        return self.plane_start[column + 1] - self.plane_start[column]

    cdef Test test(self, int32_t condition, Py_ssize_t chunk) noexcept nogil:
        cdef int64_t column = self.column[condition], code = self.code_start[condition]
        return Test(
            self.digits(column, BLOCKS * chunk), self.n_digits(column),
            &self.codes[code], self.code_start[condition + 1] - code,
            self.is_set[condition], self.negated[condition])


cdef inline void award(
    const uint64_t* rows, uint64_t marks, int64_t rule, uint64_t* free, int64_t* out
) noexcept nogil:
    """Give a rule some free rows of a chunk."""
    cdef Py_ssize_t word
    cdef uint64_t won
    while marks:
        for word in range(WORDS * lowest_bit(marks), WORDS * lowest_bit(marks) + WORDS):
            won = rows[word]
            free[word] ^= won
            while won:
                out[64 * word + lowest_bit(won)] = rule
                won &= won - 1
        marks &= marks - 1


cdef inline void code_numbers(
    const double* values, Py_ssize_t n, const double* thresholds, Py_ssize_t span, uint32_t* codes
) noexcept nogil:
    """Binary searches that go in step, so that none waits for another. `codes` starts at 0."""
    cdef Py_ssize_t i
    cdef uint32_t half
    while span > 1:
        half = span // 2
        for i in range(n):
            codes[i] += half * (thresholds[codes[i] + half - 1] < values[i])
        span -= half
    for i in range(n):
        codes[i] += (values[i] == values[i]) + (thresholds[codes[i]] < values[i])
