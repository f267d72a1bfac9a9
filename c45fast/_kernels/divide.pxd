cimport cython

from .store cimport Store
from .table cimport Table


@cython.final
cdef class Division:
    cdef Table table
    cdef Store store
    cdef object rows, weights, places, shares, known_start
    cdef readonly object nodes, children, parent, first_child, known_weight
    cdef readonly bint has_unknown

    cdef Py_ssize_t sort_cases(self, lists) except -1
    cdef Py_ssize_t recall_children(self) except -1
