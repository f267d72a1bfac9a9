"""Coding a column by sorting: ranks into its distinct values, and its sorted list.

The column is in the training set's order. `position` gives each row's place in the ranked table.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

import numpy as np

ctypedef fused code_t:
    uint8_t
    uint16_t
    uint32_t


def pack_keys(const double[::1] values, uint64_t[::1] keys, int row_bits):
    """Write a key for each known value: its leading bits, then its row. Gives their number.

    Sorted keys order the rows, except for values that agree in all the leading bits.
    """
    cdef Py_ssize_t row, n = 0
    cdef uint64_t bits
    cdef double value
    with nogil:
        for row in range(values.shape[0]):
            value = values[row] + 0.0  # -0.0 becomes 0.0
            memcpy(&bits, &value, 8)
            bits ^= <uint64_t>(<int64_t>bits >> 63) | <uint64_t>1 << 63
            keys[n] = bits >> row_bits << row_bits | <uint64_t>row
            n += value == value
    return n


def list_values(
    const double[::1] values, const uint64_t[::1] keys, int row_bits, const int32_t[::1] position,
    uint32_t[::1] entries, double[::1] distinct,
):
    """Write the sorted list and the distinct values, and give their number.

    That is -1 if the keys leave the values too far out of order.
    """
    cdef uint64_t row_mask = (<uint64_t>1 << row_bits) - 1
    cdef Py_ssize_t i, n = keys.shape[0], n_distinct = 1
    cdef double value, previous
    cdef bint is_new, is_sorted
    if n == 0:
        return 0
    with nogil:
        for i in range(n):
            distinct[i] = values[keys[i] & row_mask] + 0.0
        for i in range(n):
            entries[i] = <uint32_t>position[keys[i] & row_mask] << 1
        is_sorted = finish_sort(&distinct[0], &entries[0], n)
        entries[0] |= 1
        previous = distinct[0]
        for i in range(1, n):
            value = distinct[i]
            is_new = value > previous
            entries[i] |= is_new
            n_distinct += is_new
            distinct[n_distinct - 1] = previous = value
    return n_distinct if is_sorted else -1


cdef bint finish_sort(double* values, uint32_t* entries, Py_ssize_t n) noexcept nogil:
    """Sort by insertion, unless that takes over a few moves for each value."""
    cdef Py_ssize_t i, j, moves_left = 4 * n
    for i in range(1, n):
        j = i
        while j > 0 and values[j] < values[j - 1]:
            values[j], values[j - 1] = values[j - 1], values[j]
            entries[j], entries[j - 1] = entries[j - 1], entries[j]
            j -= 1
        moves_left -= i - j
        if moves_left < 0:
            return False
    return True


def write_ranks(const uint32_t[::1] entries, code_t[::1] codes):
    """Give each listed row the rank of its value, counting from 1."""
    cdef Py_ssize_t i
    cdef int32_t rank = 0
    with nogil:
        for i in range(entries.shape[0]):
            rank += entries[i] & 1
            codes[entries[i] >> 1] = rank


def place_by_class(const uint16_t[::1] labels, int32_t[::1] position, int32_t n_classes):
    """Write each row's place in a stable order by class, and give the size of each class."""
    sizes = np.zeros(n_classes, np.int32)
    cdef int32_t[::1] cursor = sizes
    cdef Py_ssize_t i
    with nogil:
        for i in range(labels.shape[0]):
            position[i] = cursor[labels[i]]
            cursor[labels[i]] += 1
    cursor = (sizes.cumsum() - sizes).astype(np.int32)
    with nogil:
        for i in range(labels.shape[0]):
            position[i] += cursor[labels[i]]
    return sizes


def place_codes(const code_t[::1] indexes, const int32_t[::1] position, code_t[::1] codes):
    """Move a categorical column's indexes to their places, adding 1 so that -1 wraps to 0."""
    cdef Py_ssize_t i
    cdef const code_t* index = &indexes[0]
    cdef const int32_t* place = &position[0]
    cdef code_t* out = &codes[0]
    with nogil:
        for i in range(indexes.shape[0]):
            out[place[i]] = index[i] + 1
