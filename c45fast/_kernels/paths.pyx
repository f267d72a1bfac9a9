"""The nodes on the way to those at which rows end."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def climb(
    const int64_t[::1] parent, const int64_t[::1] depth, const int64_t[::1] rows,
    const int64_t[::1] ends,
):
    """The nodes that each row visits, ascending, and how many. Its ends come together, ascending.

    In breadth-first order a later node never has an earlier parent. So a row's visits come out
    from the last to the first by merging its ends with the parents of those found so far.
    """
    cdef Py_ssize_t i, n = rows.shape[0], room = n
    for i in range(n):
        room += depth[ends[i]]
    visits, sizes = np.empty(room, np.int32), np.empty(n, np.int64)
    cdef int32_t[::1] nodes = visits
    cdef int64_t[::1] counts = sizes
    cdef Py_ssize_t end = n - 1, first = room, first_count = n, stop, child
    cdef int64_t row, node, next_end, next_parent
    with nogil:
        while end >= 0:
            row, node, stop, child = rows[end], ends[end], first, first - 1
            while node >= 0:
                first -= 1
                nodes[first] = node
                end -= end >= 0 and rows[end] == row and ends[end] == node
                next_parent = parent[nodes[child]]
                while next_parent >= node:
                    child -= 1
                    next_parent = parent[nodes[child]]
                next_end = ends[end] if end >= 0 and rows[end] == row else -1
                node = max(next_end, next_parent)
            first_count -= 1
            counts[first_count] = stop - first
    return visits[first:], sizes[first_count:]
