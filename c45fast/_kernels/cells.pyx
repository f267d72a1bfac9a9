"""A column of cells as Arrow lays it out: their bytes end to end, and the offsets between them."""

from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from .memory cimport address, reserve

import numpy as np

ctypedef fused offset_t:
    int32_t
    int64_t

cdef enum:
    WORD = 8
    LONG = WORD + 1
    MOST_DIGITS = 18  # they fit in 64 bits
    ROOMY_SLOTS = 4096  # up to here a table is kept nearly empty, so that a first try hits

cdef struct Slot:
    uint64_t key  # the cell itself, if it fits; otherwise its hash
    int32_t size  # of the cell, up to LONG; -1 in a free slot
    int32_t code

cdef struct Table:
    Slot* slots
    Py_ssize_t* first_rows  # by code
    Py_ssize_t size, used

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15, EXACT = 2**53
cdef uint8_t[2 * WORD] MASKS = [255] * 8 + [0] * 8
cdef double[MOST_DIGITS + 1] TENS = [float(10**power) for power in range(MOST_DIGITS + 1)]


def read_short_numbers(
    const int32_t[::1] offsets, const uint8_t[::1] text, uint8_t mark, double[::1] out
):
    """Write the cells that are numbers like 7 and -2.5, and count the others, which get NaN.

    007 is not one. The digits and the power of ten are exact, so one division rounds correctly.
    """
    cdef Py_ssize_t i, others = 0
    cdef const uint8_t* start = first_byte(text)
    with nogil:
        for i in range(min(offsets.shape[0] - 1, out.shape[0])):
            out[i] = short_number(start + offsets[i], start + offsets[i + 1], mark)
            others += out[i] != out[i]
    return others


cdef inline double short_number(
    const uint8_t* at, const uint8_t* end, uint8_t mark
) noexcept nogil:
    cdef uint64_t digits = 0
    cdef const uint8_t* point = NULL
    while at < end and at[0] == c" ":
        at += 1
    while at < end and (end - 1)[0] == c" ":
        end -= 1
    if at == end:
        return NAN
    cdef bint is_negative = at[0] == c"-"
    at += is_negative
    if not 0 < end - at <= MOST_DIGITS or (end - at == 1) & (at[0] == mark):
        return NAN
    if (at[0] == c"0") & (end - at > 1) and at[1] != mark:
        return NAN
    while at < end:
        if <uint8_t>(at[0] - c"0") <= 9:
            digits = 10 * digits + (at[0] - c"0")
        elif at[0] == mark and point == NULL:
            point = at
        else:
            return NAN
        at += 1
    if digits >= EXACT:
        return NAN
    cdef double number = <int64_t>digits * (1.0 - 2 * is_negative)
    return number if point == NULL else number / TENS[end - point - 1]


def distinct(const offset_t[::1] offsets, const uint8_t[::1] text, const uint8_t[::1] skip=None):
    """Each cell's code, or -1 if it is skipped; and the distinct cells' sizes and bytes."""
    cdef Py_ssize_t i, n = offsets.shape[0] - 1
    codes = np.empty(n, np.int32)
    cdef int32_t[::1] out = codes
    cdef const uint8_t* start = first_byte(text)
    cdef bint skips = skip is not None
    cdef Table table = Table(NULL, NULL, 0, 0)
    try:
        with nogil:
            grow(&table)
            for i in range(n):
                if skips and skip[i]:
                    out[i] = -1
                else:
                    out[i] = code_of(&table, &offsets[0], start, text.shape[0], i)
        return codes, *listed(&table, &offsets[0], start)
    finally:
        free(table.slots)
        free(table.first_rows)


cdef const uint8_t* first_byte(const uint8_t[::1] text):
    return &text[0] if text.shape[0] else &MASKS[0]


cdef inline uint64_t word_at(const uint8_t* at) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, at, WORD)
    return word


cdef inline uint64_t mixed(uint64_t bits) noexcept nogil:
    bits *= GOLDEN
    return bits ^ (bits >> 32)


cdef inline uint64_t key_of(const uint8_t* cell, int64_t size, int64_t room) noexcept nogil:
    cdef uint64_t key = 0
    cdef int64_t at = 0
    if size <= WORD and room >= WORD:
        return word_at(cell) & word_at(&MASKS[WORD - size])
    if size <= WORD:
        memcpy(&key, cell, size)
        return key
    while at < size - WORD:
        key = mixed(key ^ word_at(cell + at))
        at += WORD
    return key ^ word_at(cell + size - WORD)


cdef inline Py_ssize_t first_try(Table* table, uint64_t key) noexcept nogil:
    return mixed(mixed(key)) & (table.size - 1)


cdef inline int32_t code_of(
    Table* table, const offset_t* offsets, const uint8_t* text, int64_t length, Py_ssize_t row
) except -1 nogil:
    cdef int64_t start = offsets[row], size = offsets[row + 1] - start
    cdef uint64_t key = key_of(text + start, size, length - start)
    cdef Py_ssize_t at = first_try(table, key)
    cdef Slot* slot = &table.slots[at]
    cdef const offset_t* first
    while slot.size >= 0:
        if slot.key == key and slot.size == min(size, LONG):
            if size <= WORD:
                return slot.code
            first = offsets + table.first_rows[slot.code]
            if first[1] - first[0] == size and memcmp(text + first[0], text + start, size) == 0:
                return slot.code
        at = (at + 1) & (table.size - 1)
        slot = &table.slots[at]
    slot[0] = Slot(key, min(size, LONG), table.used)
    table.first_rows[table.used] = row
    table.used += 1
    if table.used * (8 if table.size < ROOMY_SLOTS else 2) >= table.size:
        grow(table)
    return table.used - 1


cdef int grow(Table* table) except -1 nogil:
    cdef Table larger = Table(NULL, NULL, max(2 * table.size, 64), 0)
    cdef Py_ssize_t i, at
    reserve(<void**>&table.first_rows, larger.size // 2, sizeof(Py_ssize_t))
    reserve(<void**>&larger.slots, larger.size, sizeof(Slot))
    memset(larger.slots, -1, larger.size * sizeof(Slot))
    for i in range(table.size):
        if table.slots[i].size >= 0:
            at = first_try(&larger, table.slots[i].key)
            while larger.slots[at].size >= 0:
                at = (at + 1) & (larger.size - 1)
            larger.slots[at] = table.slots[i]
    free(table.slots)
    table.slots, table.size = larger.slots, larger.size
    return 0


cdef tuple listed(Table* table, const offset_t* offsets, const uint8_t* text):
    """The size of each code's text, and those texts end to end."""
    cdef Py_ssize_t code, total = 0
    sizes = np.empty(table.used, np.int64)
    cdef int64_t* size = <int64_t*>address(sizes, sizeof(int64_t))
    for code in range(table.used):
        size[code] = offsets[table.first_rows[code] + 1] - offsets[table.first_rows[code]]
        total += size[code]
    cdef bytearray joined = bytearray(total)
    cdef char* out = joined
    for code in range(table.used):
        memcpy(out, text + offsets[table.first_rows[code]], size[code])
        out += size[code]
    return sizes, joined
