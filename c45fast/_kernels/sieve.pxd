cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from .bits cimport Query
from .memory cimport Arena
from .planes cimport Planes


# The codes that meet a condition lie in a span. If it `is_whole`, all that lie there do.
cdef struct Span:
    int32_t column
    int32_t low
    int32_t high
    bint is_whole


# What is known of one condition. Marks have a word for each chunk.
cdef struct Held:
    int32_t condition
    int64_t last_used
    Span span
    uint64_t* some  # marks the blocks in which a row may meet it
    uint64_t* every  # in which every row does
    uint64_t* read  # in which `fails` is written
    uint64_t* fails  # the rows that do not meet it


cdef inline bint implies(Span narrow, Span wide) noexcept nogil:
    """Whether every row that meets one condition is sure to meet another."""
    return (
        (narrow.column == wide.column) & wide.is_whole
        & (narrow.low >= wide.low) & (narrow.high <= wide.high))


@cython.final
cdef class Sieve:
    cdef Arena arena
    cdef Planes planes
    cdef const int32_t[:, :, ::1] bounds
    cdef Py_ssize_t n_slots, n_chunks
    cdef Held* slots
    cdef Held** slot_of  # by condition
    cdef int64_t clock
    cdef Held** rule  # the rule at hand
    cdef int32_t n
    # The last query: its chunks and blocks, its conditions, and their places in the rule.
    cdef Py_ssize_t n_marked
    cdef int32_t* chunks
    cdef int32_t* blocks
    cdef const uint64_t** fails
    cdef int32_t* asked

    cdef void take(self, const int32_t* conditions, int32_t n) noexcept nogil
    cdef Held* load(self, int32_t condition) noexcept nogil
    cdef void mark(self, Held* held) noexcept nogil
    cdef Query ask(self, const uint64_t* marks, Held* failed, int32_t but) noexcept nogil
    cdef void read(self, Held* held, const uint64_t* marks) noexcept nogil
    cdef void read_chunk(self, Held* held, Py_ssize_t chunk, uint64_t marks) noexcept nogil
