"""Scoring every attribute at every node of a batch, and completing the tests that are chosen."""

cimport cython
from libc.math cimport NAN, isfinite
from libc.stdint cimport int32_t, uint8_t, uint32_t

from .groups cimport Grouper, new_grouper
from .histogram cimport Histogram, new_histogram, score_values
from .memory cimport Arena, address, optional_weights, weights_at
from .modes cimport end_of_mode, fill_codes, fill_list
from .narrow cimport count_pack, score_codes, score_lane
from .scan cimport new_scanner, score_cuts
from .scanner cimport Scanner
from .store cimport (
    BY_GROUP, BY_ONE_VALUE, BY_THRESHOLD, BY_VALUE, Node, Share, Store, Subtree, largest_size,
)
from .table cimport LANES, NARROW, Column, Table, code_at, gather, has_list
from .vector cimport prefetch, prefetch_list
from .view cimport Rules, Score, View, least_side
from .viewer cimport Viewer

import numpy as np


@cython.final
cdef class Scorer:
    """One thread's scratch for scoring a batch."""

    cdef Arena arena
    cdef Table table
    cdef Rules rules
    cdef const Share* mixes
    cdef const int32_t* rows
    cdef double* weights
    cdef Viewer viewer
    cdef Scanner scanner
    cdef Histogram histogram
    cdef Grouper grouper
    cdef uint32_t* codes
    cdef uint8_t* is_known
    cdef double* tally
    cdef uint32_t fill
    cdef void* below
    cdef int32_t* pack_counts
    cdef int32_t* pack_serial  # by pack: the node that it was last counted for
    cdef Py_ssize_t pack_size

    def __cinit__(self, Table table, Store store, Rules rules, nodes, rows, weights):
        cdef Arena arena = Arena()
        cdef const Node* node = <Node*>address(nodes, sizeof(Node))
        cdef int32_t k = 0, most = largest_size(node, len(nodes))
        cdef Py_ssize_t i
        for i in range(len(nodes)):
            k = max(k, node[i].mix_size)
        self.arena, self.table, self.rules = arena, table, rules
        self.mixes = <Share*>arena.hold(store.mixes.items, sizeof(Share))
        self.rows = <int32_t*>address(rows, sizeof(int32_t))
        self.weights = optional_weights(weights)
        self.viewer = Viewer(table, arena, most, weights is not None)
        self.codes = <uint32_t*>arena.empty(most + 1, sizeof(uint32_t))
        if table.has_lists:
            self.scanner = new_scanner(arena, most, k, weights is not None, rules.cut_by_ratio)
        if table.n_lists > 0:
            self.below = arena.empty((k + 1) * (NARROW + 1), sizeof(double))
        if table.n_packs > 0:
            self.pack_size = (k + 1) * (NARROW + 1) * LANES
            self.pack_counts = <int32_t*>arena.empty(
                table.n_packs * self.pack_size, sizeof(int32_t))
            self.pack_serial = <int32_t*>arena.zeros(table.n_packs, sizeof(int32_t))
        if table.n_lists < table.n_attributes:
            self.histogram = new_histogram(arena, table.most_categories, most, k)
        if rules.group_values or rules.one_value:
            self.grouper = new_grouper(arena, table.most_categories, most, k, rules.group_values)
        if rules.fill_missing:
            self.is_known = <uint8_t*>arena.empty(most, 1)
            self.tally = <double*>arena.zeros(
                max(table.most_categories, NARROW) + 1, sizeof(double))

    cdef inline void look_at(self, const Node* node) noexcept nogil:
        self.viewer.look_at(
            node, self.mixes + node.mix_start, self.rows + node.start,
            weights_at(self.weights, node.start))

    cdef inline void prefetch_pack(self, const Node* node) noexcept nogil:
        """Start on a node's first rows. A large node overlaps its own cache misses."""
        cdef int32_t i
        for i in range(node.start, node.start + min(node.size, 64)):
            prefetch(self.table.packs + <Py_ssize_t>self.rows[i] * LANES)

    cdef inline void score_by_counting(self, const Column* column, Score* score) noexcept nogil:
        cdef int32_t kind = kind_of_test(column, &self.rules)
        if (
            column.lane >= 0 and self.table.n_packs > 0 and self.viewer.view.weights == NULL
            and not self.rules.fill_missing and (kind == BY_THRESHOLD or kind == BY_VALUE)
        ):
            self.score_in_pack(column, score)
            return
        gather(column, self.viewer.view.rows_by_class, self.viewer.view.n, self.codes)
        if self.rules.fill_missing:
            self.fill = fill_codes(&self.viewer.view, self.codes, self.tally)
        if kind == BY_THRESHOLD:
            score_codes(
                &self.viewer.view, &self.rules, self.codes, column.n_values, self.below, score)
        elif kind == BY_GROUP:
            self.grouper.score_groups(&self.viewer.view, &self.rules, self.codes, score)
        elif kind == BY_ONE_VALUE:
            self.grouper.score_one_value(&self.viewer.view, &self.rules, self.codes, score)
        else:
            score_values(
                &self.histogram, &self.viewer.view, &self.rules, self.codes, column.n_values, score)

    cdef inline void score_in_pack(self, const Column* column, Score* score) noexcept nogil:
        cdef Py_ssize_t pack = column.lane // LANES
        cdef int32_t n_codes = self.table.pack_codes[pack]
        cdef int32_t* counts = self.pack_counts + pack * self.pack_size
        if self.pack_serial[pack] != self.viewer.view.serial:
            self.pack_serial[pack] = self.viewer.view.serial
            count_pack(
                &self.viewer.view, self.table.packs + pack * self.table.n_rows * LANES, n_codes,
                counts)
        score_lane(
            &self.viewer.view, &self.rules, counts + column.lane % LANES, n_codes, column.n_values,
            column.sorted_list >= 0, score)

    cdef inline void score_list(
        self, const uint32_t* entries, int32_t n, Score* score
    ) noexcept nogil:
        cdef int32_t filled_at, n_unknown = self.viewer.view.n - n
        if not self.rules.fill_missing or n_unknown == 0:
            score_cuts(&self.scanner, &self.viewer.view, &self.rules, entries, n, score)
            return
        filled_at = fill_list(&self.viewer.view, entries, n, self.is_known, self.codes)
        score_cuts(&self.scanner, &self.viewer.view, &self.rules, self.codes, n + n_unknown, score)
        score.cut -= n_unknown if score.cut > filled_at else 0


cdef inline int32_t kind_of_test(const Column* column, const Rules* rules) noexcept nogil:
    if column.sorted_list >= 0:
        return BY_THRESHOLD
    if column.n_values > 2 and rules.group_values:
        return BY_GROUP
    return BY_ONE_VALUE if column.n_values > 2 and rules.one_value else BY_VALUE


def score_attributes(
    Table table, Store store, rules, nodes, rows, weights,
    const uint32_t[:, ::1] lists, int32_t[:, ::1] lengths,
    double[:, ::1] gains, double[:, ::1] split_infos, int32_t[:, ::1] cuts,
    Py_ssize_t first_attribute, Py_ssize_t stop_attribute,
):
    """Fill in some rows of three attribute-by-node tables. A gain of NaN marks no candidate.

    An attribute that is spent has its length set to 0.
    """
    cdef Scorer scorer = Scorer(table, store, rules, nodes, rows, weights)
    cdef const Node* node = <Node*>address(nodes, sizeof(Node))
    cdef Score score
    cdef Py_ssize_t a, i, which
    with nogil:
        for i in range(gains.shape[1]):
            if i + 1 < gains.shape[1] and table.n_packs > 0:
                scorer.prefetch_pack(node + 1)
            scorer.look_at(node)
            for a in range(first_attribute, stop_attribute):
                which, score = table.columns[a].sorted_list, Score(NAN, 1, False, 0)
                if lengths[i, a] > 0 and not has_list(&table.columns[a]):
                    scorer.score_by_counting(&table.columns[a], &score)
                elif lengths[i, a] > 0:
                    if which + 1 < table.n_lists:
                        prefetch_list(&lists[which + 1, node.start], node.size)
                    elif i + 1 < gains.shape[1]:
                        prefetch_list(&lists[0, node[1].start], node[1].size)
                    scorer.score_list(&lists[which, node.start], lengths[i, a], &score)
                if score.is_spent and not scorer.rules.fill_missing:
                    lengths[i, a] = 0
                gains[a, i], split_infos[a, i], cuts[a, i] = score.gain, score.split_info, score.cut
            node += 1


def complete_tests(
    Table table, Store store, Rules rules, nodes, const int32_t[::1] rows, weights,
    const uint32_t[:, ::1] lists, const int32_t[:, ::1] lengths, const int32_t[:, ::1] cuts,
):
    """Fill in the rest of the test of each node that has been given an attribute."""
    cdef Node* node = <Node*>address(nodes, sizeof(Node))
    cdef const Column* column
    cdef const uint32_t* entry
    cdef const int32_t* own
    cdef Subtree* test
    cdef Py_ssize_t i
    with nogil:
        for i in range(cuts.shape[1]):
            test, own = &node[i].below, &rows[node[i].start]
            if test.attribute < 0:
                continue
            column = &table.columns[test.attribute]
            test.kind, test.cut = kind_of_test(column, &rules), cuts[test.attribute, i]
            if test.kind == BY_THRESHOLD and not has_list(column):
                set_threshold(
                    test, column.values, (test.cut >> 8) - 1, (test.cut & 255) - 1, rules.midpoints)
            elif test.kind == BY_THRESHOLD:
                entry = &lists[column.sorted_list, node[i].start + test.cut - 1]
                set_threshold(
                    test, column.values, code_at(column, own[entry[0] >> 1]) - 1,
                    code_at(column, own[entry[1] >> 1]) - 1, rules.midpoints)
    if rules.fill_missing or rules.group_values:
        scorer = Scorer(table, store, rules, nodes, rows.base, weights)
        find_modes_and_groups(scorer, table, store, node, lists, lengths)


cdef int find_modes_and_groups(
    Scorer scorer, Table table, Store store, Node* node, const uint32_t[:, ::1] lists,
    const int32_t[:, ::1] lengths,
) except -1:
    """Scoring keeps neither, so they are worked out again for the chosen attribute alone."""
    cdef const Column* column
    cdef const uint32_t* entries
    cdef Subtree* test
    cdef Score score
    cdef Py_ssize_t i, end, size = 0
    for i in range(lengths.shape[0]):
        if node[i].below.kind == BY_GROUP:
            node[i].below.cut = size
            size += table.columns[node[i].below.attribute].n_values + 1
    groups = np.empty(size, np.int32)
    cdef int32_t* outcomes = <int32_t*>address(groups, sizeof(int32_t))
    with nogil:
        for i in range(lengths.shape[0]):
            test = &node[i].below
            if test.attribute < 0 or not (test.kind == BY_GROUP or scorer.rules.fill_missing):
                continue
            column = &table.columns[test.attribute]
            scorer.look_at(&node[i])
            if has_list(column):
                entries = &lists[column.sorted_list, node[i].start]
                end = end_of_mode(&scorer.viewer.view, entries, lengths[i, test.attribute])
                test.fill = code_at(column, scorer.rows[node[i].start + (entries[end - 1] >> 1)])
                continue
            scorer.score_by_counting(column, &score)
            test.fill = scorer.fill
            if test.kind == BY_GROUP:
                scorer.grouper.write_outcomes(outcomes + test.cut, column.n_values)
    cdef Py_ssize_t first = store.groups.add(groups)
    if first + size >= 2**31:
        raise MemoryError("the tree has too many groups of values")
    for i in range(lengths.shape[0]):
        node[i].below.cut += first if node[i].below.kind == BY_GROUP else 0
    return 0


def least_to_try(Rules rules, double known, int32_t n_classes):
    """The weight that a cut needs on each side to be tried."""
    cdef View view
    view.n_classes = n_classes
    return least_side(&view, &rules, known)


def snap_thresholds(nodes, const double[::1] values, bint midpoints):
    """Finish tests of one attribute that were made without its values."""
    cdef Node* node = <Node*>address(nodes, sizeof(Node))
    cdef Subtree* test
    cdef Py_ssize_t i
    for i in range(len(nodes)):
        test = &node[i].below
        set_threshold(test, &values[0], test.cut - 1, <int32_t>test.threshold, midpoints)


cdef inline void set_threshold(
    Subtree* test, const double* values, int32_t low, int32_t high, bint midpoint
) noexcept nogil:
    """Cut between two of a column's distinct values, which need not be neighbours in it."""
    if values == NULL:
        test.cut, test.threshold = low + 1, high  # divides this node's cases as the final test will
        return
    cdef double lo = values[low], hi = values[high]
    cdef double bound = lo / 2 + hi / 2 if midpoint else lo + 0.500001 * (hi - lo)
    cdef double part
    cdef int32_t middle, guesses = 6
    if not isfinite(bound) or (midpoint and not lo <= bound < hi):
        bound = lo
    while high - low > 1:
        # Each look misses the cache, and values that are close lie about evenly.
        part = (bound - values[low]) / (values[high] - values[low])
        part, guesses = part if guesses > 0 and 0 <= part <= 1 else 0.5, guesses - 1
        middle = min(max(low + <int32_t>(part * (high - low)), low + 1), high - 1)
        low, high = (middle, high) if values[middle] <= bound else (low, middle)
    test.kind, test.cut = BY_THRESHOLD, low + 1
    test.threshold = bound if midpoint else values[low]
