"""Lists of the parts of rows that are on their way down a tree; see route.h."""

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free

from .memory cimport reserve


cdef extern from "route.h" nogil:
    enum: PASS "C45_PASS"

    ctypedef struct Step "c45_route_step":
        double threshold
        int32_t next
        uint16_t column, last

    ctypedef struct Parts "c45_parts":
        uint64_t* places
        double* shares
        int64_t n, room

    # Take one step with the moving parts from `first` on, at most PASS of them. Those that cannot
    # go on are added to `ended`, with their node for a step, or to `stuck`.
    void take_steps "c45_pass"(
        const Step* steps, const double* values, int64_t stride, int64_t first, Parts* moving,
        Parts* ended, Parts* stuck)


cdef inline Py_ssize_t row_of(const Parts* parts, Py_ssize_t i) noexcept nogil:
    return <uint32_t>parts.places[i]


cdef inline Py_ssize_t step_of(const Parts* parts, Py_ssize_t i) noexcept nogil:
    return parts.places[i] >> 32


cdef inline void add(Parts* parts, uint64_t step, uint32_t row, double share) noexcept nogil:
    cdef int64_t n = parts.n
    parts.places[n], parts.shares[n], parts.n = step << 32 | row, share, n + 1


cdef inline int make_room(Parts* parts, Py_ssize_t more) except -1 nogil:
    if parts.n + more > parts.room:
        parts.room = 2 * (parts.n + more) + 32
        reserve(<void**>&parts.places, parts.room + 8, sizeof(uint64_t))
        reserve(<void**>&parts.shares, parts.room + 8, sizeof(double))
    return 0


cdef inline void release(Parts* parts) noexcept nogil:
    free(parts.places)
    free(parts.shares)
