"""The nodes of trees that are being built. store.pxd explains their fields."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from .memory cimport address

import threading

import numpy as np

cdef enum:
    WORTH_THE_GIL = 16384  # fewer bytes are copied sooner than the GIL changes hands

WEIGHT_TOLERANCE, GAIN_TOLERANCE = TW, TG

NODE = np.dtype([
    ("threshold", "f8"), ("estimate", "f8"), ("attribute", "i4"), ("kind", "i4"), ("cut", "i4"),
    ("fill", "i4"), ("n_unknown", "i4"), ("first_child", "i4"), ("n_children", "i4"),
    ("n_nodes", "i4"), ("weight", "f8"), ("errors", "f8"), ("grown_errors", "f8"),
    ("mix_start", "i8"), ("mix_size", "i4"), ("start", "i4"), ("size", "i4"), ("outcome", "i4"),
    ("change", "i4"), ("depth", "i4"), ("grown_size", "i8"),
])
SHARE = np.dtype([("weight", "f8"), ("label", "i4")])


cdef class Pool:
    """An array that only grows.

    No item changes while a kernel needs it, so a kernel may go on reading an `items` that another
    thread has since replaced.
    """

    def __init__(self, dtype, Py_ssize_t room):
        self.items = np.empty(room, dtype)
        self.item_size, self.lock = self.items.itemsize, threading.Lock()

    cpdef Py_ssize_t add(self, object items) except -1:
        """Append items, and give the index of the first."""
        cdef Py_ssize_t n = len(items), size = n * self.item_size
        cdef const void* source = address(items, self.item_size)
        cdef void* out
        with self.lock:
            out = self.extend(n)
            # The first write to a page can be slow, and other threads need not wait for it.
            if size > WORTH_THE_GIL:
                with nogil:
                    memcpy(out, source, size)
            else:
                memcpy(out, source, size)
            return self.size - n

    cdef void* extend(self, Py_ssize_t n) except NULL:
        """Room for `n` more items, to be filled while `lock` is held."""
        if self.size + n > len(self.items):
            larger = np.empty(2 * (self.size + n), self.items.dtype)
            memcpy(
                address(larger, self.item_size), address(self.items, self.item_size),
                self.size * self.item_size)
            self.items = larger
        self.size += n
        return <char*>address(self.items, self.item_size) + (self.size - n) * self.item_size


cdef class Store:
    """Finished nodes. A subtree that is pruned again is added beside its old self."""

    def __init__(self, Py_ssize_t n_rows):
        # Room that is never written takes no memory, and saves copying.
        room = min(n_rows, 2**22) + 16
        self.nodes, self.mixes = Pool(NODE, room), Pool(SHARE, 4 * room)
        self.groups = Pool(np.int32, 16)

    def attach(self, parents, where, children, const int64_t[::1] first_child):
        """Store the children of the parents where `where` is true."""
        cdef Node* parent = <Node*>address(parents, sizeof(Node))
        cdef const Node* child = <Node*>address(children, sizeof(Node))
        cdef const char* chosen = <char*>address(where, 1)
        cdef Py_ssize_t i, added = 0
        for i in range(first_child.shape[0]):
            added += parent[i].below.n_children if chosen[i] else 0
        if self.nodes.size + added >= 2**31:
            raise MemoryError("the tree has too many nodes")
        cdef Node* stored
        with self.nodes.lock:
            i = self.nodes.size
            stored = <Node*>self.nodes.extend(added) - i
            if added * sizeof(Node) > WORTH_THE_GIL:
                with nogil:
                    copy_children(parent, chosen, child, first_child, stored, i)
            else:
                copy_children(parent, chosen, child, first_child, stored, i)

    def adopt(self, nodes, mixes, groups):
        """Store nodes that refer only to one another and to these. Gives the index of the first."""
        cdef Py_ssize_t first_mix = self.mixes.add(mixes), first_group = self.groups.add(groups)
        cdef Py_ssize_t i, first = 0, n = len(nodes)
        if max(self.nodes.size + n, self.groups.size) >= 2**31:
            raise MemoryError("the tree has too many nodes")
        cdef const void* source = address(nodes, sizeof(Node))
        cdef Node* out
        with self.nodes.lock:
            out = <Node*>self.nodes.extend(n)
            first = self.nodes.size - n
            memcpy(out, source, n * sizeof(Node))
            for i in range(n):
                out[i].below.first_child += first
                out[i].below.cut += first_group if out[i].below.kind == BY_GROUP else 0
                out[i].mix_start += first_mix
                self.has_fractions |= out[i].below.n_unknown > 0
        self.n_grown += n
        return first


cdef void copy_children(
    Node* parents, const char* chosen, const Node* children, const int64_t[::1] first_child,
    Node* stored, Py_ssize_t end,
) noexcept nogil:
    cdef Subtree* below
    cdef Py_ssize_t i
    for i in range(first_child.shape[0]):
        if chosen[i]:
            below = &parents[i].below
            memcpy(stored + end, children + first_child[i], below.n_children * sizeof(Node))
            below.first_child, end = end, end + below.n_children


def sum_grown(parents, children):
    """Give each parent the summed grown errors and sizes of its children, which are in order."""
    cdef Node* parent = <Node*>address(parents, sizeof(Node))
    cdef const Node* child = <Node*>address(children, sizeof(Node))
    for _ in range(len(parents)):
        parent.grown_errors, parent.grown_size = 0, 1
        for _ in range(parent.below.n_children):
            parent.grown_errors += child.grown_errors
            parent.grown_size += child.grown_size
            child += 1
        parent += 1


def sum_children(parents, children):
    """Likewise their estimates, and their sizes as they are now."""
    cdef Node* parent = <Node*>address(parents, sizeof(Node))
    cdef const Node* child = <Node*>address(children, sizeof(Node))
    cdef Subtree* below
    cdef Py_ssize_t i
    for i in range(len(parents)):
        below = &parent[i].below
        below.estimate, below.n_nodes = 0, 1
        for _ in range(below.n_children):
            below.estimate += child.below.estimate
            below.n_nodes += child.below.n_nodes
            child += 1


def graft(nodes, sources):
    """Give each node the subtree of another, in place of any that it had."""
    cdef Node* node = <Node*>address(nodes, sizeof(Node))
    cdef const Node* source = <Node*>address(sources, sizeof(Node))
    cdef Py_ssize_t i
    for i in range(len(sources)):
        raised_whole = node[i].below.attribute != LEAF and node[i].below.n_unknown == 0
        node[i].below, node[i].change = source[i].below, ADDED_TO if raised_whole else CHANGED


def breadth_first(Store store, root):
    """All the nodes of a tree, level by level."""
    cdef const Node* top = <Node*>address(root, sizeof(Node))
    nodes, stored = np.empty(top.below.n_nodes, NODE), store.nodes.items
    cdef Node* out = <Node*>address(nodes, sizeof(Node))
    cdef const Node* source = <Node*>address(stored, sizeof(Node))
    cdef Py_ssize_t i, n_children, n = 1
    out[0] = top[0]
    with nogil:
        for i in range(top.below.n_nodes):
            n_children = out[i].below.n_children
            memcpy(out + n, source + out[i].below.first_child, n_children * sizeof(Node))
            n += n_children
    return nodes


def collect_mixes(Store store, nodes, Py_ssize_t n_shares):
    """The classes of each node in turn, and their weights."""
    labels, weights, stored = np.empty(n_shares, np.int32), np.empty(n_shares), store.mixes.items
    cdef const Node* node = <Node*>address(nodes, sizeof(Node))
    cdef const Share* mixes = <Share*>address(stored, sizeof(Share))
    cdef int32_t[::1] label = labels
    cdef double[::1] weight = weights
    cdef Py_ssize_t i, j, n = 0
    for i in range(len(nodes)):
        for j in range(node[i].mix_start, node[i].mix_start + node[i].mix_size):
            label[n], weight[n] = mixes[j].label, mixes[j].weight
            n += 1
    return labels, weights


def make_leaves(nodes, where, const double[:] estimates):
    """Drop the subtrees of the nodes where `where` is true, and give them these estimates."""
    cdef Node* node = <Node*>address(nodes, sizeof(Node))
    cdef const char* chosen = <char*>address(where, 1)
    cdef Py_ssize_t i
    for i in range(estimates.shape[0]):
        if chosen[i]:
            node[i].below = Subtree(0, estimates[i], LEAF, 0, 0, 0, 0, 0, 0, 1)
