from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from .bits cimport Test


cdef class Planes:
    cdef uint64_t[:, ::1] planes
    cdef uint64_t[::1] all_rows, all_blocks
    cdef const int64_t[::1] plane_start, code_start
    cdef const int32_t[::1] column, codes
    cdef const uint8_t[::1] is_set, negated
    cdef readonly Py_ssize_t n_rows, n_blocks
    cdef Py_ssize_t n_chunks

    cdef const uint64_t* digits(self, Py_ssize_t column, Py_ssize_t block) noexcept nogil
    cdef Py_ssize_t n_digits(self, Py_ssize_t column) noexcept nogil
    cdef Test test(self, int32_t condition, Py_ssize_t chunk) noexcept nogil
