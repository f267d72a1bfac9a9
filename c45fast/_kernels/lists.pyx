"""Making the sorted lists follow their cases into the children, so that nothing is sorted twice.

A batch has a list for each numeric attribute. Each node's stretch of it starts where its cases
do, and names those whose value is known, in order of value. vector.h describes an entry.

`lengths` has each stretch's length, by node and attribute. It is 0 once an attribute is spent, and
for one with no list that is all it says.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t

from .divide cimport Division
from .memory cimport Arena, address
from .store cimport Node, largest_size
from .table cimport Column, Table, has_list
from .vector cimport (
    has_vectors, keep, note_sides, prefetch_list, renumber, renumber_by_sides,
)


cdef struct Branch:
    int32_t start  # of its known cases, within its parent's
    int32_t size
    uint32_t* out
    int32_t length
    int32_t last_rank


def follow_cases(
    Division division, const int64_t[::1] chosen, children,
    const uint32_t[:, ::1] lists, const int32_t[:, ::1] lengths,
    uint32_t[:, ::1] new_lists, int32_t[:, ::1] new_lengths,
    int32_t places_in_cache, Py_ssize_t first_attribute, Py_ssize_t stop_attribute,
):
    """Write some lists of the chosen children. `new_lists` may be `lists` if none is unknown."""
    cdef Arena arena = Arena()
    cdef const Node* nodes = <Node*>address(division.nodes, sizeof(Node))
    cdef const Node* child = <Node*>address(children, sizeof(Node))
    cdef const int64_t[::1] parent = division.parent
    cdef const int32_t[::1] known_start = division.known_start
    cdef const int32_t* place = <int32_t*>address(division.places, sizeof(int32_t))
    cdef int32_t most = largest_size(nodes, len(division.nodes))
    cdef uint32_t* entries = <uint32_t*>arena.empty(most + 16, sizeof(uint32_t))
    cdef int32_t* branch_of = <int32_t*>arena.empty(most, sizeof(int32_t))
    cdef uint32_t* sides = <uint32_t*>arena.empty(most // 8 + 1, sizeof(uint32_t))
    cdef Branch* branches = <Branch*>arena.empty(
        min(chosen.shape[0], division.table.most_categories + 2), sizeof(Branch))
    # A pass for each branch beats one pass with scattered writes, up to a point.
    cdef int32_t most_passes = 12 if has_vectors() else 2
    cdef Py_ssize_t a, b, n, which, at = 0, above = 0
    cdef int32_t length, n_unknown, n_low
    cdef const Node* node
    cdef const Column* columns = division.table.columns
    with nogil:
        while at < chosen.shape[0]:
            while above < parent[chosen[at]]:
                place += nodes[above].size
                above += 1
            node, n = nodes + above, 0
            n_unknown = node.below.n_unknown
            while at + n < chosen.shape[0] and parent[chosen[at + n]] == above:
                branches[n].start = known_start[chosen[at + n]] - node.start
                branches[n].size = child[at + n].size - n_unknown
                n += 1
            n_low = 0
            if has_vectors() and places_in_cache < node.size < 1 << 24 and goes_two_ways(node):
                n_low = branches[0].start or branches[0].size
                note_sides(place, node.size, n_low, sides)
            if n > most_passes:
                label_places(branches, n, node.size, branch_of)
            for a in range(first_attribute, stop_attribute):
                which, length = columns[a].sorted_list, lengths[above, a]
                if length == 0 or not has_list(&columns[a]):
                    for b in range(n):
                        new_lengths[at + b, a] = length
                    continue
                if which + 1 < lists.shape[0]:
                    prefetch_list(&lists[which + 1, node.start], node.size)
                if n_low > 0:
                    renumber_by_sides(&lists[which, node.start], length, sides, n_low, entries)
                else:
                    renumber(&lists[which, node.start], length, place, node.size, entries)
                for b in range(n):
                    branches[b].out = &new_lists[which, child[at + b].start]
                    branches[b].length = 0 if n > most_passes else keep(
                        entries, length, n_unknown, branches[b].start, branches[b].size,
                        branches[b].out)
                if n > most_passes:
                    scatter(entries, length, n_unknown, branch_of, branches, n)
                for b in range(n):
                    new_lengths[at + b, a] = branches[b].length
            at += n


def restrict_lists(
    Table table, const uint32_t[:, ::1] lists, const int32_t[::1] place, int32_t size,
    uint32_t[:, ::1] new_lists, int32_t[::1] lengths,
):
    """Copy the root's lists with only the cases whose `place` is below `size`."""
    cdef Arena arena = Arena()
    cdef uint32_t* entries = <uint32_t*>arena.empty(place.shape[0] + 16, sizeof(uint32_t))
    cdef Py_ssize_t a, which
    with nogil:
        for a in range(table.n_attributes):
            which = table.columns[a].sorted_list
            if has_list(&table.columns[a]):
                renumber(&lists[which, 0], lengths[a], &place[0], place.shape[0], entries)
                lengths[a] = keep(entries, lengths[a], 0, 0, size, &new_lists[which, 0])


cdef inline bint goes_two_ways(const Node* node) noexcept nogil:
    return node.below.n_children == 2 and node.below.n_unknown == 0


cdef void label_places(
    const Branch* branches, int32_t n_branches, int32_t n_cases, int32_t* branch_of
) noexcept nogil:
    cdef int32_t b, i
    for i in range(n_cases):
        branch_of[i] = -1
    for b in range(n_branches):
        for i in range(branches[b].start, branches[b].start + branches[b].size):
            branch_of[i] = b


cdef void scatter(
    const uint32_t* entries, int32_t length, int32_t n_unknown, const int32_t* branch_of,
    Branch* branches, int32_t n_branches,
) noexcept nogil:
    cdef int32_t b, i, place, rank = 0
    for b in range(n_branches):
        branches[b].last_rank = -1
    for i in range(length):
        rank += entries[i] & 1
        place = entries[i] >> 1
        b = branch_of[place]
        if b >= 0:
            append(&branches[b], place - branches[b].start + n_unknown, rank)
        elif place < n_unknown:
            for b in range(n_branches):
                append(&branches[b], place, rank)


cdef inline void append(Branch* branch, int32_t case, int32_t rank) noexcept nogil:
    cdef int32_t length = branch.length
    cdef bint is_new = rank != branch.last_rank
    branch.length, branch.last_rank = length + 1, rank
    branch.out[length] = <uint32_t>case << 1 | is_new
