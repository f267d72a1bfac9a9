"""The training set as the kernels read it."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from .memory cimport Arena, address, large
from .store cimport Node
from .vector cimport look_up, xlogx

import numpy as np

cdef enum:
    FEWEST_LANES = 6  # fewer columns are counted as quickly one by one


cdef struct Packed:
    uint8_t codes[LANES]


cdef class Table:
    """Coded columns, with the rows in order of class.

    `values` has each numeric attribute's distinct values, and None for a categorical one. If they
    are empty, tests are left for `snap_thresholds` to finish.
    """

    def __init__(
        self, list codes, list n_values, list values, labels, int32_t n_classes, nlogn=None
    ):
        cdef Column* column
        cdef Py_ssize_t a
        self.arena = Arena()
        self.n_rows, self.n_attributes, self.n_classes = len(labels), len(codes), n_classes
        self.labels = <uint16_t*>self.arena.hold(labels, sizeof(uint16_t))
        self.find_classes()
        self.columns = <Column*>self.arena.zeros(self.n_attributes, sizeof(Column))
        for a in range(self.n_attributes):
            column = &self.columns[a]
            column.width, column.n_values, column.lane = codes[a].itemsize, n_values[a], -1
            column.codes = self.arena.hold(codes[a], column.width)
            column.has_gaps = has_zero(column, self.n_rows)
            self.has_gaps |= column.has_gaps
            if values[a] is None:
                column.sorted_list = -1
                self.most_categories = max(self.most_categories, column.n_values)
            else:
                if len(values[a]):
                    column.values = <double*>self.arena.hold(values[a], sizeof(double))
                column.sorted_list = self.n_lists
                self.n_lists += 1
                self.has_lists |= has_list(column)

        nlogn = tabulate_nlogn(self.n_rows) if nlogn is None else nlogn
        self.nlogn = <double*>self.arena.hold(nlogn, sizeof(double))

    def plan_packs(self):
        """Give the narrow columns lanes, if there are enough. `fill_packs` must follow."""
        cdef int32_t a, lane = 0
        narrow = sorted(
            (self.columns[a].n_values, a) for a in range(self.n_attributes)
            if 2 <= self.columns[a].n_values <= NARROW and self.columns[a].width == 1)
        self.n_packs = (len(narrow) + LANES - FEWEST_LANES) // LANES
        self.packs = <uint8_t*>self.arena.empty(<Py_ssize_t>self.n_packs * self.n_rows, LANES)
        self.pack_codes = <int32_t*>self.arena.empty(self.n_packs, sizeof(int32_t))
        for n_values, a in narrow[:self.n_packs * LANES]:
            self.columns[a].lane, self.pack_codes[lane // LANES] = lane, n_values // 4 * 4 + 4
            lane += 1

    def fill_packs(self, Py_ssize_t start, Py_ssize_t stop):
        """Copy some rows of the narrow columns into their lanes."""
        cdef Py_ssize_t a, row, end, lane
        cdef const uint8_t* codes
        cdef uint8_t* out
        with nogil:
            while start < stop:
                end = min(start + 1024, stop)
                for a in range(self.n_packs):
                    memset(self.packs + (a * self.n_rows + start) * LANES, 0, (end - start) * LANES)
                for a in range(self.n_attributes):
                    codes, lane = <const uint8_t*>self.columns[a].codes, self.columns[a].lane
                    if lane >= 0:
                        out = self.packs + lane // LANES * LANES * self.n_rows + lane % LANES
                        for row in range(start, end):
                            out[row * LANES] = codes[row]
                start = end

    cdef int find_classes(self) except -1:
        cdef int32_t* start = <int32_t*>self.arena.empty(self.n_classes + 1, sizeof(int32_t))
        cdef int32_t c, middle, high, low = 0
        for c in range(self.n_classes + 1):
            high = self.n_rows
            while low < high:
                middle = low + (high - low) // 2
                if self.labels[middle] < c:
                    low = middle + 1
                else:
                    high = middle
            start[c] = low
        self.class_start = start
        while self.n_rows >> self.block_bits > 128 * self.n_classes:
            self.block_bits += 1
        cdef int32_t block, n_blocks = ((self.n_rows - 1) >> self.block_bits) + 1
        self.block_labels = <uint16_t*>self.arena.empty(n_blocks, sizeof(uint16_t))
        for block in range(n_blocks):
            self.block_labels[block] = self.labels[block << self.block_bits]
        return 0

    def extract(self, nodes, int32_t[::1] rows, bint with_packs):
        """A table with a row for each case of these nodes, whose `rows` are renumbered to match.

        Also gives the old number of each new row. Deep in a tree a node's rows lie far apart, and
        every code read costs a cache miss. In the copy, those of each class lie side by side.
        """
        cdef Arena arena = Arena()
        cdef const Node* node = <Node*>address(nodes, sizeof(Node))
        cdef Py_ssize_t a, n_nodes = len(nodes)
        cdef int32_t n = nodes["size"].sum()
        old_rows = large(n, np.dtype(np.int32))
        cdef int32_t[::1] old_row = old_rows
        cdef uint32_t* labels = <uint32_t*>arena.empty(n, sizeof(uint32_t))
        cdef int32_t* cursors = <int32_t*>arena.zeros(self.n_classes + 1, sizeof(int32_t))

        cdef Table part = Table.__new__(Table)
        part.arena, part.whole, part.nlogn, part.n_rows = Arena(), self, self.nlogn, n
        part.n_attributes, part.n_classes = self.n_attributes, self.n_classes
        part.has_gaps, part.has_lists = self.has_gaps, self.has_lists
        part.n_lists, part.most_categories = self.n_lists, self.most_categories
        part.columns = <Column*>part.arena.empty(self.n_attributes, sizeof(Column))
        memcpy(part.columns, self.columns, self.n_attributes * sizeof(Column))
        cdef Py_ssize_t room = n + 3 & ~3, row_bytes = sizeof(uint16_t)
        for a in range(self.n_attributes):
            row_bytes += self.columns[a].width
        cdef char* out = <char*>part.arena.empty(room, row_bytes)
        part.n_packs, part.pack_codes = self.n_packs if with_packs else 0, self.pack_codes
        part.packs = <uint8_t*>part.arena.empty(<Py_ssize_t>part.n_packs * n, LANES)
        with nogil:
            self.number_by_class(node, n_nodes, &rows[0], labels, cursors, &old_row[0])
            for a in range(part.n_packs):
                copy_rows(
                    self.packs + a * self.n_rows * LANES, LANES, &old_row[0], n,
                    part.packs + a * n * LANES)
            part.labels = <uint16_t*>out
            out += room * copy_rows(self.labels, sizeof(uint16_t), &old_row[0], n, out)
            for a in range(self.n_attributes):
                part.columns[a].codes = out
                out += room * copy_rows(
                    self.columns[a].codes, self.columns[a].width, &old_row[0], n, out)
        part.find_classes()
        return part, old_rows

    cdef void number_by_class(
        self, const Node* nodes, Py_ssize_t n_nodes, int32_t* rows, uint32_t* labels,
        int32_t* cursors, int32_t* old_rows,
    ) noexcept nogil:
        cdef Py_ssize_t i, j, n = 0
        cdef int32_t row
        for i in range(n_nodes):
            look_up(self.labels, sizeof(uint16_t), rows + nodes[i].start, nodes[i].size, labels + n)
            n += nodes[i].size
        for i in range(n):
            cursors[labels[i] + 1] += 1
        for i in range(self.n_classes):
            cursors[i + 1] += cursors[i]
        for i in range(n_nodes):
            for j in range(nodes[i].start, nodes[i].start + nodes[i].size):
                row = cursors[labels[0]]
                cursors[labels[0]], old_rows[row], rows[j] = row + 1, rows[j], row
                labels += 1


def tabulate_nlogn(int32_t most):
    """n * log2(n), for each n up to `most`. Vectors may read a little way past either end."""
    table = large(most + 17, np.dtype(np.float64))
    table[:8] = table[most + 9:] = 0
    cdef double* nlogn = <double*>address(table, sizeof(double)) + 8
    cdef int32_t n
    with nogil:
        for n in range(most + 1):
            nlogn[n] = n
        xlogx(nlogn + 1, most)
    return table[8:most + 9]


def restore_rows(nodes, int32_t[::1] rows, const int32_t[::1] old_rows):
    """Undo the renumbering of `Table.extract`."""
    cdef const Node* node = <Node*>address(nodes, sizeof(Node))
    cdef Py_ssize_t i, n_nodes = len(nodes)
    cdef int32_t* own
    with nogil:
        for i in range(n_nodes):
            own = &rows[node[i].start]
            look_up(&old_rows[0], sizeof(int32_t), own, node[i].size, <uint32_t*>own)


cdef bint has_zero(const Column* column, int32_t n) noexcept nogil:
    cdef int32_t row
    cdef bint found = False
    for row in range(n):
        found |= code_at(column, row) == 0
    return found


cdef int32_t copy_rows(
    const void* codes, int32_t width, const int32_t* rows, int32_t n, void* out
) noexcept nogil:
    cdef int32_t i
    if width == 1:
        for i in range(n):
            (<uint8_t*>out)[i] = (<const uint8_t*>codes)[rows[i]]
    elif width == 2:
        for i in range(n):
            (<uint16_t*>out)[i] = (<const uint16_t*>codes)[rows[i]]
    elif width == LANES:
        for i in range(n):
            (<Packed*>out)[i] = (<const Packed*>codes)[rows[i]]
    else:
        look_up(codes, width, rows, n, <uint32_t*>out)
    return width
