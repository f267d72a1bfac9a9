cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from .bits cimport Marked
from .memory cimport Arena
from .planes cimport Planes


# What is known of one condition in the blocks of one chunk.
cdef struct Marks:
    uint64_t some  # a row may meet it
    uint64_t every  # every row does
    uint64_t read  # `rows` says which do


cdef struct Held:
    int32_t condition
    int64_t last_used
    Marks* marks  # by chunk
    uint64_t* rows


@cython.final
cdef class Sieve:
    cdef Arena arena
    cdef Planes planes
    cdef const int32_t[:, :, ::1] bounds
    cdef Held* slots
    cdef Held** slot_of  # by condition
    cdef Py_ssize_t n_slots
    cdef int64_t clock
    # The rule at hand, and in one chunk the rows that fail none of it, and at most one condition.
    cdef Held** rule
    cdef int32_t n
    cdef Marked* meets
    cdef uint64_t* none
    cdef uint64_t* near

    cdef uint64_t covered(self, Py_ssize_t chunk) noexcept nogil
    cdef void take(self, const int32_t* conditions, int32_t n) noexcept nogil
    cdef Held* load(self, int32_t condition) noexcept nogil
    cdef void mark(self, Held* held) noexcept nogil
    cdef Marked read(self, Held* held, Py_ssize_t chunk, uint64_t live) noexcept nogil
    cdef uint64_t sift(
        self, Py_ssize_t chunk, uint64_t live, uint64_t failed, Held* old
    ) noexcept nogil
