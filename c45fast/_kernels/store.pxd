from libc.stdint cimport int32_t, int64_t


cdef extern from *:
    """
    #define C45_TW 1e-6
    #define C45_TG 1e-9
    """
    const double TW "C45_TW"  # weights this close are equal
    const double TG "C45_TG"  # and so are gains


cpdef enum:
    LEAF = -1

# How a test turns a known code into an outcome. A missing value's outcome is 0.
cpdef enum:
    BY_THRESHOLD  # 1 up to the code `cut`, 2 above it
    BY_VALUE  # the code itself
    BY_ONE_VALUE  # 1 for the code `cut`, 2 for the others
    BY_GROUP  # the store's groups[cut + code]

# How a node's cases differ from those that its subtree was last pruned with.
cpdef enum:
    CHANGED
    ADDED_TO
    UNCHANGED
    AS_GROWN  # it has not been pruned, and they still lie as growing divided them


cdef struct Subtree:
    double threshold
    double estimate  # the expected errors of the leaves, once they are pruned
    int32_t attribute
    int32_t kind
    int32_t cut
    int32_t fill  # the code that stands for a missing value, or 0 to divide the case
    int32_t n_unknown  # how many cases the test divides
    int32_t first_child
    int32_t n_children
    int32_t n_nodes


cdef struct Node:
    Subtree below
    double weight
    double errors
    double grown_errors  # of the leaves that it had before any pruning
    int64_t mix_start  # its class weights, in the store
    int32_t mix_size
    int32_t start  # its cases, in its batch
    int32_t size
    int32_t outcome  # of its parent's test
    int32_t change
    int32_t depth
    int64_t grown_size  # and how many nodes it had


cdef packed struct Share:
    double weight
    int32_t label


cdef class Pool:
    cdef readonly object items
    cdef object lock
    cdef readonly Py_ssize_t size
    cdef Py_ssize_t item_size

    cpdef Py_ssize_t add(self, object items) except -1
    cdef void* extend(self, Py_ssize_t n) except NULL


cdef class Store:
    cdef readonly Pool nodes, mixes, groups
    cdef readonly bint has_fractions  # whether any of its tests has divided a case
    cdef public int64_t n_grown  # how many nodes have been grown, here or where they came from


cdef inline const Node* find_child(
    const Node* stored, const Subtree* parent, int32_t outcome
) noexcept nogil:
    """The child on this outcome's branch, or NULL."""
    cdef const Node* child = stored + parent.first_child
    cdef int32_t half, n = parent.n_children
    if outcome <= n and child[outcome - 1].outcome == outcome:
        return child + outcome - 1
    while n > 1:
        half = n // 2
        child += half if child[half].outcome <= outcome else 0
        n -= half
    return child if n > 0 and child.outcome == outcome else NULL


cdef inline int32_t largest_size(const Node* nodes, Py_ssize_t n) noexcept nogil:
    cdef int32_t size = 0
    cdef Py_ssize_t i
    for i in range(n):
        size = max(size, nodes[i].size)
    return size
