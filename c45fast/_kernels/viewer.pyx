"""Laying out one node's cases as the scoring kernels want them."""

from libc.stdint cimport int32_t, uint16_t, uint32_t
from libc.string cimport memset

from .memory cimport Arena
from .store cimport Node, Share
from .table cimport Table, has_list
from .vector cimport has_vectors, pick
from .view cimport walks_by_vectors

cdef enum:
    MOST_PASSES = 6


cdef class Viewer:
    def __cinit__(self, Table table, Arena arena, int32_t most_cases, bint weighted):
        cdef Py_ssize_t a
        self.all_labels, self.class_start, self.is_counted = table.labels, table.class_start, False
        for a in range(table.n_attributes):
            self.is_counted |= not has_list(&table.columns[a])
        self.has_lists = table.has_lists
        self.labels = <uint16_t*>arena.empty(most_cases, sizeof(uint16_t))
        self.local_label = <uint16_t*>arena.empty(table.n_classes, sizeof(uint16_t))
        self.class_weight = <double*>arena.empty(table.n_classes, sizeof(double))
        self.class_end = <int32_t*>arena.empty(table.n_classes + 1, sizeof(int32_t))
        self.entry_end = <int32_t*>arena.empty(table.n_classes, sizeof(int32_t))
        if weighted and self.is_counted:
            self.rows_by_class = <int32_t*>arena.empty(most_cases + 16, sizeof(int32_t))
            self.weights_by_class = <double*>arena.empty(most_cases + 16, sizeof(double))
        self.view.labels, self.view.class_end = self.labels, self.class_end
        self.view.class_weight, self.view.entry_end = self.class_weight, self.entry_end
        self.view.n_classes, self.view.nlogn = table.n_classes, table.nlogn

    cdef void look_at(
        self, const Node* node, const Share* mix, const int32_t* rows, const double* weights
    ) noexcept nogil:
        cdef uint16_t* labels = self.labels
        cdef int32_t c, i, stop, start = 0, n = node.size
        self.view.serial += 1
        self.view.n, self.view.k, self.view.weight = n, node.mix_size, node.weight
        for c in range(node.mix_size):
            self.local_label[mix[c].label], self.class_weight[c] = c, mix[c].weight
        if weights == NULL or are_whole(rows, weights, n):
            self.view.weights, self.view.rows_by_class = NULL, rows
            for c in range(node.mix_size):
                stop = self.class_end[c] = start + <int32_t>mix[c].weight
                self.entry_end[c] = 2 * stop
                if self.has_lists and not walks_by_vectors(&self.view):
                    for i in range(start, stop):
                        labels[i] = c
                start = stop
            return
        self.view.weights = weights
        if self.is_counted:
            self.view.rows_by_class = self.rows_by_class
            self.view.weights_by_class = self.weights_by_class
        if has_vectors() and node.mix_size <= MOST_PASSES:
            self.pick_classes(mix, rows, weights)
            return
        for i in range(n):
            labels[i] = self.local_label[self.all_labels[rows[i]]]
        if self.is_counted:
            self.order_by_class(rows, weights)

    cdef void pick_classes(
        self, const Share* mix, const int32_t* rows, const double* weights
    ) noexcept nogil:
        """Rows are numbered by class, so with a pass for each class no label is looked up."""
        cdef uint16_t* labels = self.labels
        cdef int32_t c, i, first, last, end = 0, n = self.view.n
        memset(labels, 0, n * sizeof(uint16_t))
        for c in range(self.view.k):
            first, last = self.class_start[mix[c].label], self.class_start[mix[c].label + 1] - 1
            for i in range(n if self.has_lists and c > 0 else 0):
                labels[i] += rows[i] >= first
            if self.is_counted:
                end = self.class_end[c] = pick(
                    <const uint32_t*>rows, n, first, last, rows, weights, self.rows_by_class,
                    self.weights_by_class, NULL, end)

    cdef void order_by_class(self, const int32_t* rows, const double* weights) noexcept nogil:
        cdef int32_t* end = self.class_end
        cdef int32_t c, i, to
        for c in range(self.view.k + 1):
            end[c] = 0
        for i in range(self.view.n):
            end[self.labels[i] + 1] += 1
        for c in range(self.view.k):
            end[c + 1] += end[c]
        for i in range(self.view.n):
            to = end[self.labels[i]]
            end[self.labels[i]] = to + 1
            self.rows_by_class[to], self.weights_by_class[to] = rows[i], weights[i]


cdef inline bint are_whole(const int32_t* rows, const double* weights, int32_t n) noexcept nogil:
    """Whether no division of an unknown case has touched this node."""
    cdef int32_t i
    for i in range(n):
        if weights[i] != 1 or (i > 0 and rows[i] < rows[i - 1]):
            return False
    return True
