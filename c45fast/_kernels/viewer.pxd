from libc.stdint cimport int32_t, uint16_t

from .store cimport Node, Share
from .view cimport View


cdef class Viewer:
    cdef const uint16_t* all_labels
    cdef const int32_t* class_start
    cdef uint16_t* labels
    cdef uint16_t* local_label
    cdef double* class_weight
    cdef int32_t* class_end
    cdef int32_t* entry_end
    cdef int32_t* rows_by_class
    cdef double* weights_by_class
    cdef bint is_counted  # whether any attribute has no sorted list
    cdef bint has_lists
    cdef View view

    cdef void look_at(
        self, const Node* node, const Share* mix, const int32_t* rows, const double* weights
    ) noexcept nogil
    cdef void pick_classes(
        self, const Share* mix, const int32_t* rows, const double* weights) noexcept nogil
    cdef void order_by_class(self, const int32_t* rows, const double* weights) noexcept nogil
