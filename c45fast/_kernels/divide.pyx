"""Dividing a batch of nodes' cases among their branches.

Each node's cases are first ordered in place, the unknown ones leading:

    parent    | ? ? | a a a | b b b b |

With no unknown case in the batch, those runs are the children. Otherwise each child gets a copy:

    children  | ? ? a a a | ? ? b b b b |      with the weight of each ? scaled by its share
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from .memory cimport Arena, address, large, optional_weights, weights_at
from .outcomes cimport Sorter, new_sorter, read_codes, read_list, sort_by_outcome, sort_integers
from .store cimport (
    ADDED_TO, AS_GROWN, BY_THRESHOLD, CHANGED, LEAF, UNCHANGED, Node, Share, Store, Subtree,
    find_child, largest_size,
)
from .table cimport Column, Table, has_list, prefetch_codes
from .tally cimport Tally, add_cases, add_mix, new_tally, scaled, take_mix, total_weight

import numpy as np

from .store import NODE, SHARE

cdef object INTEGER = np.dtype(np.int32)


@cython.final
cdef class Division:
    """The branches of `nodes`, which all have a test. `weights` of None are all 1.

    `children`, `parent` and `known_weight` have an item for each branch that has known cases, and
    `first_child` one for each node. A child takes over the stored subtree on its branch, if there
    is one. The batch's `lists` are needed if they are to follow the cases, and else may be None.
    """

    def __init__(self, Table table, Store store, nodes, rows, weights, lists):
        cdef const Node* node = <Node*>address(nodes, sizeof(Node))
        cdef Py_ssize_t i, n, n_cases = 0, room = 0
        for i in range(len(nodes)):
            n_cases += node[i].size
            room += 2 if node[i].below.kind == BY_THRESHOLD else min(
                node[i].size, table.columns[node[i].below.attribute].n_values)
        self.table, self.store, self.nodes = table, store, nodes
        self.rows, self.weights = rows, weights
        self.places = large(n_cases, INTEGER) if lists is not None and table.has_lists else None
        self.children, self.known_weight = np.empty(room, NODE), np.empty(room)
        self.parent, self.first_child = np.empty(room, np.int64), np.empty(len(nodes), np.int64)
        n = self.recall_children() if node.change == AS_GROWN else self.sort_cases(lists)
        store.has_fractions |= self.has_unknown
        if n < room:
            self.children, self.parent = self.children[:n], self.parent[:n]
            self.known_weight = self.known_weight[:n]
        self.known_start = self.children["start"].copy()

    cdef Py_ssize_t sort_cases(self, lists) except -1:
        """Sort each node's cases by outcome, start its children, and give how many there are."""
        cdef Arena arena = Arena()
        cdef Py_ssize_t i, run, n = 0, n_nodes = len(self.nodes)
        cdef Node* node = <Node*>address(self.nodes, sizeof(Node))
        cdef Sorter sorter = new_sorter(
            self.table, self.store, arena, largest_size(node, n_nodes), self.weights is not None)
        cdef int32_t* place = NULL if self.places is None else <int32_t*>address(self.places, 4)
        cdef const uint32_t[:, ::1] entries = lists[0] if place else None
        cdef const int32_t[:, ::1] lengths = lists[1] if place else None
        cdef const Node* stored = <Node*>arena.hold(self.store.nodes.items, sizeof(Node))
        cdef Node* children = <Node*>address(self.children, sizeof(Node))
        cdef int32_t* all_rows = <int32_t*>address(self.rows, sizeof(int32_t))
        cdef double* all_weights = optional_weights(self.weights)
        cdef int64_t* parent = <int64_t*>address(self.parent, sizeof(int64_t))
        cdef int64_t* first_child = <int64_t*>address(self.first_child, sizeof(int64_t))
        cdef double* known_weight = <double*>address(self.known_weight, sizeof(double))
        cdef const Column* column
        cdef int32_t* rows
        cdef double* weights
        with nogil:
            for i in range(n_nodes):
                if i + 1 < n_nodes:
                    column = &sorter.columns[node[1].below.attribute]
                    prefetch_codes(column, all_rows + node[1].start, node[1].size)
                rows, weights = all_rows + node.start, weights_at(all_weights, node.start)
                column = &sorter.columns[node.below.attribute]
                if place and has_list(column) and is_scattered(node.size, self.table.n_rows):
                    read_list(
                        &sorter, &node.below, rows, node.size,
                        &entries[column.sorted_list, node.start], lengths[i, node.below.attribute])
                else:
                    read_codes(&sorter, &node.below, rows, node.size)
                sort_by_outcome(&sorter, &node.below, rows, weights, node.size, place)
                first_child[i] = n
                for run in range(1, sorter.n_runs):
                    start_child(&children[n], node, &sorter, run, stored)
                    known_weight[n] = total_weight(weights, sorter.end[run - 1], sorter.end[run])
                    parent[n] = i
                    n += 1
                node.below.n_unknown, node.below.n_children = sorter.end[0], sorter.n_runs - 1
                self.has_unknown |= sorter.end[0] > 0
                place += node.size if place else 0
                node += 1
        return n

    cdef Py_ssize_t recall_children(self) except -1:
        """`sort_cases`, for nodes whose cases still lie as growing divided them."""
        cdef const Node* node = <Node*>address(self.nodes, sizeof(Node))
        cdef Node* children = <Node*>address(self.children, sizeof(Node))
        cdef int64_t[::1] parent = self.parent, first_child = self.first_child
        cdef double[::1] known_weight = self.known_weight
        items = self.store.nodes.items
        cdef const Node* stored = <Node*>address(items, sizeof(Node))
        cdef Py_ssize_t i, branch, n = 0
        with nogil:
            for i in range(first_child.shape[0]):
                first_child[i] = n
                for branch in range(node[i].below.n_children):
                    children[n] = stored[node[i].below.first_child + branch]
                    children[n].change, parent[n] = AS_GROWN, i
                    known_weight[n] = children[n].weight
                    n += 1
        return n

    def weigh(self, shares):
        """Fill in the children's class weights, given each one's share of the unknown cases.

        `shares` may be None if there are none.
        """
        cdef Arena arena = Arena()
        cdef Tally tally = new_tally(self.table, arena)
        cdef const Node* node = <Node*>address(self.nodes, sizeof(Node))
        cdef Node* child = <Node*>address(self.children, sizeof(Node))
        cdef const int32_t* rows = <int32_t*>address(self.rows, sizeof(int32_t))
        cdef double* weights = optional_weights(self.weights)
        cdef const double[::1] share = shares if self.has_unknown else self.known_weight
        cdef const int64_t[::1] parent = self.parent
        cdef Py_ssize_t i, room = 0, used = 0
        for i in range(parent.shape[0]):
            room += 0 if is_weighed(&child[i]) else min(child[i].size, node[parent[i]].mix_size)
        mixes = np.empty(room, SHARE)
        cdef Share* mix = <Share*>address(mixes, sizeof(Share))
        cdef Share* unknown = <Share*>arena.empty(self.table.n_classes, sizeof(Share))
        cdef int32_t start, n_unknown = 0, unknown_classes = 0
        cdef double weight, errors
        with nogil:
            for i in range(parent.shape[0]):
                if i == 0 or parent[i] != parent[i - 1]:
                    start, n_unknown = node[parent[i]].start, node[parent[i]].below.n_unknown
                    add_cases(&tally, rows + start, weights_at(weights, start), n_unknown)
                    unknown_classes = take_mix(&tally, unknown, &weight, &errors)
                if is_weighed(&child[i]):
                    continue
                start = child[i].start
                add_mix(&tally, unknown, unknown_classes, share[i])
                add_cases(
                    &tally, rows + start, weights_at(weights, start), child[i].size - n_unknown)
                used += record_mix(&child[i], &tally, mix, used)
        first = self.store.mixes.add(mixes[:used])
        for i in range(parent.shape[0]):
            child[i].mix_start += 0 if is_weighed(&child[i]) else first
        self.shares = shares

    def without_places(self):
        """The same division, less the array that only the lists need."""
        cdef Division twin = Division.__new__(Division)
        twin.table, twin.store, twin.rows = self.table, self.store, self.rows
        twin.weights, twin.shares, twin.known_start = self.weights, self.shares, self.known_start
        twin.nodes, twin.children, twin.parent = self.nodes, self.children, self.parent
        twin.first_child, twin.known_weight = self.first_child, self.known_weight
        twin.has_unknown = self.has_unknown
        return twin

    def cases_of(self, const int64_t[::1] chosen):
        """The nodes, rows and weights of these children."""
        nodes = self.children.take(chosen)
        if not self.has_unknown:
            return nodes, self.rows, self.weights
        cdef Node* child = <Node*>address(nodes, sizeof(Node))
        cdef Py_ssize_t i, n = 0
        for i in range(chosen.shape[0]):
            child[i].start = n
            n += child[i].size
        new_rows, new_weights = np.empty(n, np.int32), np.empty(n)
        cdef const Node* nodes_above = <Node*>address(self.nodes, sizeof(Node))
        cdef const Node* node
        cdef const int64_t[::1] parent = self.parent
        cdef const int32_t[::1] known_start = self.known_start
        cdef const double[::1] share = self.shares
        cdef const int32_t* rows = <int32_t*>address(self.rows, sizeof(int32_t))
        cdef double* weights = optional_weights(self.weights)
        cdef int32_t* rows_out = <int32_t*>address(new_rows, sizeof(int32_t))
        cdef double* weights_out = optional_weights(new_weights)
        cdef int32_t start, n_unknown
        with nogil:
            for i in range(chosen.shape[0]):
                node = nodes_above + parent[chosen[i]]
                start, n_unknown = child[i].start, node.below.n_unknown
                copy_cases(
                    rows, weights, node.start, n_unknown, share[chosen[i]],
                    rows_out + start, weights_out + start)
                copy_cases(
                    rows, weights, known_start[chosen[i]], child[i].size - n_unknown, 1,
                    rows_out + start + n_unknown, weights_out + start + n_unknown)
        return nodes, new_rows, new_weights


def make_root(Table table, Store store, const int32_t[::1] rows, weights):
    """A leaf that holds these cases."""
    cdef Arena arena = Arena()
    cdef Tally tally = new_tally(table, arena)
    root, mix = np.zeros(1, NODE), np.empty(table.n_classes, SHARE)
    cdef Node* node = <Node*>address(root, sizeof(Node))
    node.size, node.below.attribute, node.below.n_nodes = rows.shape[0], LEAF, 1
    add_cases(&tally, &rows[0], optional_weights(weights), node.size)
    record_mix(node, &tally, <Share*>address(mix, sizeof(Share)), 0)
    node.mix_start = store.mixes.add(mix[:node.mix_size])
    return root


cdef inline void start_child(
    Node* child, const Node* node, const Sorter* sorter, int32_t run, const Node* stored
) noexcept nogil:
    cdef const Node* before = find_child(stored, &node.below, sorter.outcome[run])
    child.outcome, child.depth, child.change = sorter.outcome[run], node.depth + 1, CHANGED
    child.start = node.start + sorter.end[run - 1]
    child.size = sorter.end[run] - sorter.end[run - 1] + sorter.end[0]
    if before == NULL:
        child.below = Subtree(0, 0, LEAF, 0, 0, 0, 0, 0, 0, 1)
        return
    child.below = before.below
    if node.change == ADDED_TO and sorter.end[0] == 0:
        child.change = UNCHANGED if child.size == before.size else ADDED_TO
        child.weight, child.errors = before.weight, before.errors
        child.mix_start, child.mix_size = before.mix_start, before.mix_size


cdef inline bint is_scattered(int32_t n_cases, int32_t n_rows) noexcept nogil:
    """Whether reading a node's codes would miss the cache more than searching its list does."""
    return 256 <= n_cases <= n_rows // 8


cdef inline bint is_weighed(const Node* node) noexcept nogil:
    return node.change == UNCHANGED or node.change == AS_GROWN


cdef inline int32_t record_mix(
    Node* node, Tally* tally, Share* mixes, Py_ssize_t at
) noexcept nogil:
    sort_integers(tally.present, tally.n_present)
    node.mix_start, node.mix_size = at, take_mix(tally, mixes + at, &node.weight, &node.errors)
    node.grown_errors, node.grown_size = node.errors, 1
    return node.mix_size


cdef inline void copy_cases(
    const int32_t* rows, const double* weights, int32_t start, int32_t n, double share,
    int32_t* rows_out, double* weights_out,
) noexcept nogil:
    cdef int32_t i
    memcpy(rows_out, rows + start, n * sizeof(int32_t))
    for i in range(n):
        weights_out[i] = share if weights == NULL else scaled(weights[start + i], share)
