"""A categorical column's codes, where -1 is missing. NumPy would first widen them to 64 bits."""

from libc.stdint cimport int8_t, int16_t, int32_t
from libc.string cimport memset

import numpy as np

ctypedef fused code_t:
    int8_t
    int16_t
    int32_t

ctypedef fused new_code_t:
    int8_t
    int16_t
    int32_t

cdef enum:
    LANES = 4  # neighbours are counted apart, so that a run of one code waits on no store
    FEW = 8  # a vectorised pass for each of so many codes beats a look-up for each row
    BLOCK = 4096


def count_codes(const code_t[::1] codes, Py_ssize_t size):
    """How often each code below `size` occurs."""
    cdef Py_ssize_t i, lane, n = codes.shape[0]
    check_codes(codes, size)
    counts = np.zeros((LANES, size + 1), np.intp)
    cdef Py_ssize_t[:, ::1] count = counts
    with nogil:
        for i in range(n // LANES):
            for lane in range(LANES):
                count[lane, <Py_ssize_t>codes[LANES * i + lane] + 1] += 1
        for i in range(n - n % LANES, n):
            count[0, <Py_ssize_t>codes[i] + 1] += 1
    return counts.sum(axis=0)[1:]


def recode(const code_t[::1] codes, const int32_t[::1] table, new_code_t[::1] out):
    """Write each code's entry in the table. A missing one stays so."""
    cdef Py_ssize_t i = 0, n = min(codes.shape[0], out.shape[0])
    check_codes(codes, table.shape[0])
    cdef int32_t[::1] entries = np.concatenate([np.full(1, -1, np.int32), table])
    with nogil:
        if code_t is int8_t and new_code_t is int8_t and table.shape[0] <= FEW:
            while i < n:
                recode_few(&codes[i], min(n - i, BLOCK), table, &out[i])
                i += BLOCK
        else:
            for i in range(n):
                out[i] = entries[<Py_ssize_t>codes[i] + 1]


cdef void recode_few(
    const int8_t* codes, Py_ssize_t n, const int32_t[::1] table, int8_t* out
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int8_t code, entry
    memset(out, -1, n)
    for code in range(<int8_t>table.shape[0]):
        entry = <int8_t>table[code]
        for i in range(n):
            out[i] &= entry | -<int8_t>(codes[i] != code)


cdef check_codes(const code_t[::1] codes, Py_ssize_t size):
    """Raise IndexError unless every code is -1 or is below `size`."""
    cdef Py_ssize_t i
    cdef code_t low = -1, high = -1
    with nogil:
        for i in range(codes.shape[0]):
            low, high = min(low, codes[i]), max(high, codes[i])
    if low < -1 or high >= size:
        raise IndexError(f"a code lies outside its {size} categories")
