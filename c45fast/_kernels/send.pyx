"""Sending a node's cases down the subtree of one of its branches, to see what it would cost."""

from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from .divide cimport Division
from .estimate cimport Estimator
from .memory cimport Arena, address, optional_weights, reserve, weights_at
from .outcomes cimport Sorter, new_sorter, read_codes, sort_by_outcome
from .store cimport LEAF, Node, Share, Store, Subtree, find_child, largest_size
from .table cimport Table
from .tally cimport Tally, add_cases, add_mix, new_tally, scaled, take_mix, total_weight
from .vector cimport prefetch


# A test that has yet to see its cases. The known ones end the stack of cases when it is taken up.
cdef struct Visit:
    const Node* node
    Py_ssize_t start
    Py_ssize_t unknown_start
    int32_t size
    int32_t n_unknown
    double share


cdef class Sender:
    cdef Estimator estimator
    cdef const Node* stored
    cdef const Share* mixes
    cdef Share* mix
    cdef Share* unknown_mix
    cdef Sorter sorter
    cdef Tally tally
    cdef bint weighted, only_rises
    cdef int32_t* rows
    cdef double* weights
    cdef Visit* visits
    cdef Py_ssize_t case_room, visit_room, n_visits

    def __cinit__(self, Table table, Store store, Estimator estimator, Arena arena, int32_t most):
        self.estimator = estimator
        # Where cases are divided, adding some shifts the shares, and an estimate may then fall.
        self.only_rises = estimator.rises_with_cases and not store.has_fractions
        self.stored = <Node*>arena.hold(store.nodes.items, sizeof(Node))
        self.mixes = <Share*>arena.hold(store.mixes.items, sizeof(Share))
        self.mix = <Share*>arena.empty(table.n_classes, sizeof(Share))
        self.unknown_mix = <Share*>arena.empty(table.n_classes, sizeof(Share))
        self.sorter = new_sorter(table, store, arena, most, True)
        self.tally = new_tally(table, arena)

    def __dealloc__(self):
        free(self.rows)
        free(self.weights)
        free(self.visits)

    cdef int make_room(self, Py_ssize_t cases, Py_ssize_t visits) except -1 nogil:
        if cases > self.case_room:
            self.case_room = 2 * cases
            reserve(<void**>&self.rows, self.case_room, sizeof(int32_t))
            reserve(<void**>&self.weights, self.case_room, sizeof(double))
        if visits > self.visit_room:
            self.visit_room = 2 * visits + 64
            reserve(<void**>&self.visits, self.visit_room, sizeof(Visit))
        return 0

    cdef void load(
        self, Py_ssize_t at, const int32_t* rows, const double* weights, int32_t start, int32_t stop
    ) noexcept nogil:
        cdef int32_t i
        memcpy(self.rows + at, rows + start, (stop - start) * sizeof(int32_t))
        if self.weighted:
            for i in range(stop - start):
                self.weights[at + i] = 1 if weights == NULL else weights[start + i]

    cdef double try_branch(
        self, const Node* node, const Node* branch, int32_t before, const int32_t* rows,
        const double* weights, double ceiling,
    ) except -1 nogil:
        cdef double estimate
        self.make_room(node.size, 1)
        if node.below.n_unknown == 0:
            # The branch already holds its own cases, so only the others need be sent.
            self.weighted = weights != NULL
            self.load(0, rows, weights, 0, before)
            self.load(before, rows, weights, before + branch.size, node.size)
            estimate = self.send(branch, node.size - branch.size, True, ceiling)
            if not isnan(estimate):
                return estimate
        self.weighted = True
        self.load(0, rows, weights, 0, node.size)
        return self.send(branch, node.size, False, ceiling)

    cdef double send(
        self, const Node* top, int32_t size, bint adding, double ceiling
    ) except -1 nogil:
        """The subtree's estimate for the loaded cases, with those that it holds if `adding`.

        Adding gives NaN if it meets an unknown value, since the shares would then change.
        """
        cdef double estimate = top.below.estimate if adding else 0
        cdef Visit visit
        self.visits[0], self.n_visits = Visit(top, 0, 0, size, 0, 0), 1
        if adding and (self.weighted or not self.only_rises):
            ceiling = INFINITY
        while self.n_visits > 0 and estimate <= ceiling:
            self.n_visits -= 1
            visit = self.visits[self.n_visits]
            self.prefetch_leaves(&visit.node.below)
            self.apply_test(&visit)
            if adding and (visit.node.below.n_unknown > 0 or self.sorter.end[0] > 0):
                return NAN
            estimate += self.follow_branches(&visit, adding)
        return estimate

    cdef inline void prefetch_leaves(self, const Subtree* test) noexcept nogil:
        cdef const Node* child = self.stored + test.first_child
        cdef int32_t i
        for i in range(min(test.n_children, 4)):
            prefetch(self.mixes + child[i].mix_start)
            prefetch_children(self.stored, &child[i].below)

    cdef int apply_test(self, Visit* visit) except -1 nogil:
        cdef Py_ssize_t i, end = visit.start + visit.size
        self.make_room(end + visit.n_unknown, 0)
        cdef double* weights = self.weights
        memcpy(self.rows + end, self.rows + visit.unknown_start, visit.n_unknown * sizeof(int32_t))
        for i in range(visit.n_unknown):
            weights[end + i] = scaled(weights[visit.unknown_start + i], visit.share)
        visit.size += visit.n_unknown
        read_codes(&self.sorter, &visit.node.below, self.rows + visit.start, visit.size)
        sort_by_outcome(
            &self.sorter, &visit.node.below, self.rows + visit.start,
            weights + visit.start if self.weighted else NULL, visit.size, NULL)
        self.make_room(0, self.n_visits + self.sorter.n_runs)
        return 0

    cdef double follow_branches(self, const Visit* visit, bint adding) noexcept nogil:
        """Queue the branches that have tests, and give what the leaves add to the estimate."""
        cdef const int32_t* rows = self.rows + visit.start
        cdef double* weights = self.weights + visit.start if self.weighted else NULL
        cdef const int32_t* end = self.sorter.end
        cdef const Node* child
        cdef int32_t run, start, unknown_classes = -1
        cdef double weight, errors, share = 0, change = 0
        cdef double known = total_weight(weights, end[0], visit.size) if end[0] > 0 else 0
        for run in range(1, self.sorter.n_runs):
            start = end[run - 1]
            child = find_child(self.stored, &visit.node.below, self.sorter.outcome[run])
            if end[0] > 0:
                share = total_weight(weights, start, end[run]) / known
            if child != NULL and child.below.attribute != LEAF:
                self.visits[self.n_visits] = Visit(
                    child, visit.start + start, visit.start, end[run] - start, end[0], share)
                self.n_visits += 1
                continue
            if unknown_classes < 0:
                add_cases(&self.tally, rows, weights, end[0])
                unknown_classes = take_mix(&self.tally, self.unknown_mix, &weight, &errors)
            add_mix(&self.tally, self.unknown_mix, unknown_classes, share)
            add_cases(&self.tally, rows + start, weights_at(weights, start), end[run] - start)
            if adding and child != NULL:
                add_mix(&self.tally, self.mixes + child.mix_start, child.mix_size, 1)
                change -= child.below.estimate
            take_mix(&self.tally, self.mix, &weight, &errors)
            change += self.estimator.expected(weight, errors)
        return change


cdef inline void prefetch_children(const Node* stored, const Subtree* test) noexcept nogil:
    cdef int32_t line
    for line in range(4):
        prefetch(<const char*>(stored + test.first_child) + 64 * line)


def estimate_branches(
    Division division, Estimator estimator, const int64_t[::1] branches,
    const double[::1] ceilings, double[::1] out, Py_ssize_t first, Py_ssize_t stop,
):
    """For some divided nodes, write the estimate of one child's subtree for all their cases.

    An estimate that passes its ceiling may be left unfinished.
    """
    cdef Arena arena = Arena()
    cdef const Node* node = <Node*>address(division.nodes, sizeof(Node)) + first
    cdef const Node* children = <Node*>address(division.children, sizeof(Node))
    cdef const int32_t* known_start = <int32_t*>address(division.known_start, sizeof(int32_t))
    cdef const int32_t* rows = <int32_t*>address(division.rows, sizeof(int32_t))
    cdef double* weights = optional_weights(division.weights)
    cdef Sender sender = Sender(
        division.table, division.store, estimator, arena, largest_size(node, stop - first))
    cdef const Node* branch
    cdef Py_ssize_t i
    with nogil:
        for i in range(first, stop):
            branch = children + branches[i]
            if ceilings[i] < 0:
                out[i] = INFINITY
            elif branch.below.attribute == LEAF:
                out[i] = estimator.expected(node.weight, node.errors)
            else:
                out[i] = sender.try_branch(
                    node, branch, known_start[branches[i]] - node.start, rows + node.start,
                    weights_at(weights, node.start), ceilings[i])
            node += 1


def estimate_subtrees(
    Table table, Store store, Estimator estimator, nodes, const int32_t[::1] rows, weights,
    bint adding, double ceiling,
):
    """The summed estimates of tests' subtrees for their cases; see `Sender.send`."""
    cdef Arena arena = Arena()
    cdef const Node* node = <Node*>address(nodes, sizeof(Node))
    cdef Py_ssize_t i, n_nodes = len(nodes)
    cdef double* all_weights = optional_weights(weights)
    cdef Sender sender = Sender(table, store, estimator, arena, largest_size(node, n_nodes))
    cdef double total = 0
    sender.weighted = weights is not None or not adding
    with nogil:
        for i in range(n_nodes):
            sender.make_room(node[i].size, 1)
            sender.load(0, &rows[0], all_weights, node[i].start, node[i].start + node[i].size)
            total += sender.send(&node[i], node[i].size, adding, ceiling - total)
    return total
