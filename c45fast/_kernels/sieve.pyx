"""The cases that meet a rule, or nearly do, with few of them read.

The cases are in the order of their leaves, so the range of a block's codes mostly shows that all of
its rows meet a condition, or that none does. Any other block is read when a rule first needs it,
and the answer is kept for as long as rules go on using that condition.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .bits cimport BLOCKS, CHUNK_WORDS, WORDS, Marked, sift_blocks, slice_codes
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
        cdef Py_ssize_t i, n_conditions = planes.column.shape[0], n_words = planes.n_blocks * WORDS
        self.arena, self.planes, self.bounds = arena, planes, bounds
        self.n_slots = min(longest + SPARE_SLOTS, n_conditions)
        self.slots = <Held*>arena.empty(self.n_slots, sizeof(Held))
        self.slot_of = <Held**>arena.zeros(n_conditions, sizeof(Held*))
        self.rule = <Held**>arena.empty(longest, sizeof(Held*))
        self.meets = <Marked*>arena.empty(longest, sizeof(Marked))
        self.none = <uint64_t*>arena.hold(no_rows(2 * BLOCKS), 8)
        self.near = self.none + CHUNK_WORDS
        cdef Marks* marks = <Marks*>arena.empty(self.n_slots * planes.n_chunks, sizeof(Marks))
        cdef uint64_t* rows = <uint64_t*>arena.hold(no_rows(self.n_slots * planes.n_blocks), 8)
        for i in range(self.n_slots):
            self.slots[i] = Held(-1, 0, marks + i * planes.n_chunks, rows + i * n_words)

    def cover(
        self, const int64_t[::1] start, const int32_t[::1] conditions, int32_t[::1] blocks,
        uint64_t[:, ::1] bits,
    ):
        """Write the covers of as many rules as are sure to fit, and give where each starts."""
        cdef int64_t[::1] starts = np.zeros(start.shape[0], np.int64)
        cdef Py_ssize_t chunk, rule = 0, n = 0
        cdef uint64_t live
        with nogil:
            while rule + 1 < start.shape[0] and n + self.planes.n_blocks <= blocks.shape[0]:
                self.take(&conditions[start[rule]], start[rule + 1] - start[rule])
                for chunk in range(self.planes.n_chunks):
                    live = self.covered(chunk)
                    while live:
                        blocks[n] = BLOCKS * chunk + lowest_bit(live)
                        memcpy(&bits[n, 0], self.near + WORDS * lowest_bit(live), 8 * WORDS)
                        live &= live - 1
                        n += 1
                rule += 1
                starts[rule] = n
        return np.asarray(starts[:rule + 1])

    cdef uint64_t covered(self, Py_ssize_t chunk) noexcept nogil:
        """Leave in `near` only the rows that the rule covers, and mark the blocks with any."""
        cdef uint64_t live = self.planes.blocks_of(chunk)
        cdef int32_t i
        for i in range(self.n):
            live &= self.rule[i].marks[chunk].some
        return self.sift(chunk, live, live, NULL) if live else 0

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
        if held.condition >= 0:
            self.slot_of[held.condition] = NULL
        held.condition, self.slot_of[condition] = condition, held
        self.mark(held)
        return held

    cdef void mark(self, Held* held) noexcept nogil:
        """Set the marks that the blocks' bounds give."""
        cdef Span span = span_of(self.planes, held.condition)
        cdef Py_ssize_t chunk, i, column = self.planes.column[held.condition]
        cdef const int32_t* lowest = &self.bounds[column, LOWEST, 0]
        cdef const int32_t* known = &self.bounds[column, LOWEST_KNOWN, 0]
        cdef const int32_t* highest = &self.bounds[column, HIGHEST, 0]
        cdef uint32_t flags[BLOCKS]
        cdef uint64_t sliced[2 * WORDS]
        for chunk in range(self.planes.n_chunks):
            for i in range(BLOCKS):
                flags[i] = (
                    ((known[i] <= span.high) & (highest[i] >= span.low))
                    + 2 * ((lowest[i] >= span.low) & (highest[i] <= span.high)))
            slice_codes(flags, 2, sliced)
            held.marks[chunk] = Marks(sliced[0], sliced[WORDS] if span.is_whole else 0, 0)
            lowest, known, highest = lowest + BLOCKS, known + BLOCKS, highest + BLOCKS

    cdef Marked read(self, Held* held, Py_ssize_t chunk, uint64_t live) noexcept nogil:
        """The rows that meet a condition, in the `live` blocks in which that is in doubt."""
        cdef Marks* marks = held.marks + chunk
        cdef uint64_t* rows = held.rows + chunk * CHUNK_WORDS
        live &= marks.some & ~marks.every
        cdef uint64_t unread = live & ~marks.read
        if unread:
            marks.read |= unread
            marks.some &= ~self.planes.narrow(
                held.condition, chunk, self.planes.rows_of(chunk), rows, unread)
            if self.planes.is_set[held.condition]:  # a range says little of scattered categories
                marks.every |= full_blocks(rows, unread & marks.some)
        return Marked(rows, live)

    cdef uint64_t sift(
        self, Py_ssize_t chunk, uint64_t live, uint64_t failed, Held* old
    ) noexcept nogil:
        """Set `none` and `near` in the `live` blocks, and mark those in which a row is near.

        The rows of the `failed` blocks count as having failed one condition: so must any block
        that is not among a condition's `some`. Rows that meet `old` are left out, and no live block
        may be among its `every`.
        """
        cdef int32_t i, n = 0
        for i in range(self.n):
            self.meets[n] = self.read(self.rule[i], chunk, live)
            n += self.meets[n].marks != 0
        cdef Marked gone = self.read(old, chunk, live) if old else Marked(NULL, 0)
        return live ^ sift_blocks(
            self.planes.rows_of(chunk), gone, failed, self.meets, n, self.none, self.near, live)


# The codes that meet a condition lie in a span. If it `is_whole`, all that lie there do.
cdef struct Span:
    int32_t low
    int32_t high
    bint is_whole


cdef inline Span span_of(Planes planes, int32_t condition) noexcept nogil:
    cdef int64_t start = planes.code_start[condition], stop = planes.code_start[condition + 1]
    cdef int32_t first = planes.codes[start], last = planes.codes[stop - 1]
    if not planes.is_set[condition]:
        return Span(last + 1, INT32_MAX, True) if planes.negated[condition] else Span(1, last, True)
    if planes.negated[condition]:
        return Span(1, INT32_MAX, False)
    return Span(first, last, last - first < stop - start)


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


cdef inline uint64_t full_blocks(const uint64_t* rows, uint64_t marks) noexcept nogil:
    """Those of the marked blocks that lack no row."""
    cdef uint64_t common, full = 0
    cdef Py_ssize_t block, w
    while marks:
        block, common = lowest_bit(marks), ~<uint64_t>0
        for w in range(WORDS):
            common &= rows[WORDS * block + w]
        full |= <uint64_t>(~common == 0) << block
        marks &= marks - 1
    return full
