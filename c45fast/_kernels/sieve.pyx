"""The cases that meet a rule, or nearly do, with few of them read.

The cases are in the order of their leaves, so the range of a block's codes mostly shows that all of
its rows meet a condition, or that none does. Any other block is read when a rule first needs it,
and the answer is kept for as long as rules go on using that condition.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from .bits cimport BLOCKS, CHUNK_WORDS, WORDS, Met, Query, list_blocks, mark_within, narrow, sift
from .memory cimport Arena
from .planes cimport Planes
from .vector cimport lowest_bit

import numpy as np

from .planes import no_rows

cdef enum:
    LOWEST, LOWEST_KNOWN, HIGHEST

cdef Py_ssize_t SPARE_SLOTS = 64  # conditions kept besides the rule's own, at a bit for each row


def block_bounds(Planes planes):
    """By column: the lowest code in each block, the lowest but for 0, and the highest."""
    cdef Py_ssize_t column, block, p, w, n, n_columns = planes.plane_start.shape[0] - 1
    cdef int32_t[:, :, ::1] bounds = np.zeros((n_columns, 3, BLOCKS * planes.n_chunks), np.int32)
    cdef const uint64_t* digits
    cdef uint64_t known[WORDS]
    cdef uint64_t unknown
    cdef int32_t lowest
    with nogil:
        for column in range(n_columns):
            for block in range(planes.n_blocks):
                digits, n, unknown = planes.digits(column, block), planes.n_digits(column), 0
                for w in range(WORDS):
                    known[w] = 0
                    for p in range(n):
                        known[w] |= digits[WORDS * p + w]
                    unknown |= ~known[w]
                bounds[column, HIGHEST, block] = extreme(digits, n, known, True)
                lowest = extreme(digits, n, known, False)
                bounds[column, LOWEST_KNOWN, block] = lowest
                bounds[column, LOWEST, block] = 0 if unknown else lowest
    return np.asarray(bounds)


@cython.final
cdef class Sieve:
    """Takes one rule at a time, of at most `longest` conditions. It is for one thread."""

    def __init__(self, Planes planes, bounds, Py_ssize_t longest):
        cdef Arena arena = Arena()
        cdef Py_ssize_t i, n_conditions = planes.column.shape[0], n = planes.n_chunks
        self.arena, self.planes, self.bounds, self.n_chunks = arena, planes, bounds, n
        self.n_slots = min(longest + SPARE_SLOTS, n_conditions)
        self.slots = <Held*>arena.zeros(self.n_slots, sizeof(Held))
        self.slot_of = <Held**>arena.zeros(n_conditions, sizeof(Held*))
        self.rule = <Held**>arena.empty(longest, sizeof(Held*))
        self.chunks = <int32_t*>arena.empty(n, sizeof(int32_t))
        self.blocks = <int32_t*>arena.empty(planes.n_blocks + 8, sizeof(int32_t))
        self.fails = <const uint64_t**>arena.empty(longest, sizeof(uint64_t*))
        self.asked = <int32_t*>arena.empty(longest, sizeof(int32_t))
        cdef Py_ssize_t size = planes.n_blocks | 1  # or a block's sets might evict each other
        cdef uint64_t* rows = <uint64_t*>arena.hold(no_rows(self.n_slots * size), 8)
        cdef uint64_t* marks = <uint64_t*>arena.empty(3 * self.n_slots * n, 8)
        cdef Held* held
        for i in range(self.n_slots):
            held = self.slots + i
            held.some, held.every, held.read, held.fails = marks, marks + n, marks + 2 * n, rows
            marks, rows = marks + 3 * n, rows + WORDS * size

    def cover(
        self, const int64_t[::1] start, const int32_t[::1] conditions, int32_t[::1] blocks,
        uint64_t[:, ::1] bits,
    ):
        """Write the covers of as many rules as are sure to fit, and give where each starts."""
        cdef int64_t[::1] starts = np.zeros(start.shape[0], np.int64)
        cdef uint64_t[::1] live = np.empty(self.n_chunks, np.uint64)
        cdef Py_ssize_t i, chunk, rule = 0, n = 0
        with nogil:
            while rule + 1 < start.shape[0] and n + self.planes.n_blocks <= blocks.shape[0]:
                self.take(&conditions[start[rule]], start[rule + 1] - start[rule])
                memcpy(&live[0], &self.planes.all_blocks[0], 8 * self.n_chunks)
                for i in range(self.n):
                    for chunk in range(live.shape[0]):
                        live[chunk] &= self.rule[i].some[chunk]
                n += sift(self.ask(&live[0], NULL, -1), &blocks[n], &bits[n, 0])
                rule += 1
                starts[rule] = n
        return np.asarray(starts[:rule + 1])

    cdef void take(self, const int32_t* conditions, int32_t n) noexcept nogil:
        cdef int32_t i
        self.n = n
        self.clock += 1
        for i in range(n):
            self.rule[i] = self.slot_of[conditions[i]]
            if self.rule[i] == NULL:
                self.rule[i] = self.load(conditions[i])
            self.rule[i].last_used = self.clock

    cdef Held* load(self, int32_t condition) noexcept nogil:
        """Put a condition in the slot that has gone unused for longest."""
        cdef Held* held = self.slots
        cdef Py_ssize_t i
        for i in range(self.n_slots):
            if self.slots[i].last_used < held.last_used:
                held = self.slots + i
        if held.last_used:
            self.slot_of[held.condition] = NULL
        held.condition, self.slot_of[condition] = condition, held
        self.mark(held)
        return held

    cdef void mark(self, Held* held) noexcept nogil:
        """Set the marks that the blocks' bounds give."""
        cdef Span span = span_of(self.planes, held.condition)
        held.span = span
        cdef Py_ssize_t n = self.n_chunks, column = span.column
        cdef const int32_t* lowest = &self.bounds[column, LOWEST, 0]
        cdef const int32_t* known = &self.bounds[column, LOWEST_KNOWN, 0]
        cdef const int32_t* highest = &self.bounds[column, HIGHEST, 0]
        mark_within(highest, known, span.low, span.high, n, held.some)
        mark_within(lowest, highest, span.low, span.high if span.is_whole else -1, n, held.every)
        memset(held.read, 0, 8 * n)

    cdef Query ask(self, const uint64_t* marks, Held* failed, int32_t but) noexcept nogil:
        """The rule's conditions `but` one, among all rows of some blocks or those that `failed`.

        A condition that holds throughout those blocks is not asked.
        """
        cdef Py_ssize_t k, chunk, n = 0, n_marked = 0
        cdef int32_t i
        cdef Held* held
        cdef uint64_t doubted, unread
        for chunk in range(self.n_chunks):
            self.chunks[n_marked] = chunk
            n_marked += marks[chunk] != 0
        self.n_marked = n_marked
        for i in range(self.n):
            held, doubted, unread = self.rule[i], 0, 0
            for k in range(n_marked):
                chunk = self.chunks[k]
                doubted |= marks[chunk] & ~held.every[chunk]
                unread |= marks[chunk] & ~held.read[chunk]
            doubted *= i != but
            if (doubted != 0) & (unread != 0):
                self.read(held, marks)
            self.fails[n], self.asked[n] = held.fails, i
            n += doubted != 0
        cdef const uint64_t* among = &self.planes.all_rows[0]
        if failed:
            self.read(failed, marks)
            among = failed.fails
        cdef int64_t n_blocks = list_blocks(marks, self.chunks, n_marked, self.blocks)
        return Query(self.blocks, n_blocks, among, self.fails, n)

    cdef void read(self, Held* held, const uint64_t* marks) noexcept nogil:
        """Write the rows that fail a condition, in the query's blocks that are not yet read."""
        cdef Py_ssize_t k, chunk
        for k in range(self.n_marked):
            chunk = self.chunks[k]
            if marks[chunk] & ~held.read[chunk]:
                self.read_chunk(held, chunk, marks[chunk] & ~held.read[chunk])

    cdef void read_chunk(self, Held* held, Py_ssize_t chunk, uint64_t marks) noexcept nogil:
        # Every chunk but the last has the rows of the first, which is likelier to be in the cache.
        cdef Py_ssize_t at = chunk * CHUNK_WORDS
        cdef const uint64_t* rows = &self.planes.all_rows[at * (chunk == self.n_chunks - 1)]
        cdef uint64_t* fails = held.fails + at
        cdef uint64_t doubted = marks & held.some[chunk] & ~held.every[chunk]
        cdef Met met = narrow(self.planes.test(held.condition, chunk), rows, fails, True, doubted)
        held.some[chunk] &= met.some | ~doubted  # a range says little of scattered categories
        held.every[chunk] |= met.every
        held.read[chunk] |= marks
        marks ^= doubted
        while marks:
            at = lowest_bit(marks)
            if held.every[chunk] >> at & 1:
                memset(fails + WORDS * at, 0, 8 * WORDS)
            else:
                memcpy(fails + WORDS * at, rows + WORDS * at, 8 * WORDS)
            marks &= marks - 1


cdef inline Span span_of(Planes planes, int32_t condition) noexcept nogil:
    cdef int64_t start = planes.code_start[condition], stop = planes.code_start[condition + 1]
    cdef int32_t first = planes.codes[start], last = planes.codes[stop - 1]
    cdef int32_t column = planes.column[condition]
    cdef bint is_set = planes.is_set[condition]
    if planes.negated[condition]:
        return Span(column, 1 if is_set else last + 1, INT32_MAX, not is_set)
    return Span(column, first if is_set else 1, last, last - first < stop - start)


cdef inline int32_t extreme(
    const uint64_t* digits, Py_ssize_t n_digits, const uint64_t* among, bint highest
) noexcept nogil:
    """The highest or the lowest code among some rows of a block, found a digit at a time."""
    cdef uint64_t rows[WORDS]
    cdef uint64_t found, flip = 0 if highest else ~<uint64_t>0
    cdef Py_ssize_t p, w
    cdef int32_t code = 0
    memcpy(rows, among, sizeof(rows))
    for p in range(n_digits - 1, -1, -1):
        found = 0
        for w in range(WORDS):
            found |= rows[w] & (digits[WORDS * p + w] ^ flip)
        for w in range(WORDS if found else 0):
            rows[w] &= digits[WORDS * p + w] ^ flip
        code = 2 * code + ((found != 0) == highest)
    return code
