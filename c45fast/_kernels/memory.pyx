"""Scratch memory for the kernels."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport free, realloc
from libc.string cimport memset

import mmap
from contextlib import suppress

import numpy as np

cdef object empty = np.empty, zeros = np.zeros, BYTE = np.dtype(np.uint8)


cdef enum:
    SMALL = 1 << 16
    HUGE_PAGE = 1 << 21


cdef class Arena:
    """Owns blocks until it is dropped."""

    def __cinit__(self):
        self.blocks = []

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.n_small):
            free(self.small[i])

    cdef void* empty(self, Py_ssize_t count, Py_ssize_t size) except NULL:
        if count * size > SMALL or self.n_small == MOST_SMALL:
            return self.hold(large(count * size, BYTE), 1)
        self.small[self.n_small] = NULL
        reserve(&self.small[self.n_small], max(count * size, 1), 1)
        self.n_small += 1
        return self.small[self.n_small - 1]

    cdef void* zeros(self, Py_ssize_t count, Py_ssize_t size) except NULL:
        if count * size > SMALL:
            return self.hold(zeros(count * size, BYTE), 1)
        return memset(self.empty(count, size), 0, count * size)

    cdef void* hold(self, object array, Py_ssize_t size) except NULL:
        """The address of an array, which stays valid while the arena lives."""
        self.blocks.append(array)
        return address(array, size)


cdef class Slab:
    """Cuts arrays that will die together from shared huge pages, if they come to enough bytes."""

    cdef object block
    cdef Py_ssize_t used

    def __cinit__(self, Py_ssize_t total_size):
        self.block = empty(0, BYTE) if total_size >= HUGE_PAGE else None

    def empty(self, Py_ssize_t count, dtype):
        cdef Py_ssize_t start, size = count * dtype.itemsize
        if self.block is None or size > HUGE_PAGE:
            return large(count, dtype)
        # Making any object may let another thread in, so none is made while a claim is half done.
        block, start = self.block, self.used
        if start + size > len(block):
            block, start = large(4 * HUGE_PAGE, BYTE), 0
        self.used = start + size + 63 & ~63
        self.block = block
        return block[start:start + size].view(dtype)


cpdef large(Py_ssize_t count, dtype):
    """`np.empty`, on huge pages if it would fill most of one.

    NumPy asks for them only from 4 MiB up, and a first write to small pages costs far more.
    """
    cdef Py_ssize_t size = count * dtype.itemsize
    if size < HUGE_PAGE * 3 // 4:
        return empty(count, dtype)
    if size < HUGE_PAGE * 7 // 4 or not hasattr(mmap, "MADV_HUGEPAGE"):
        block = empty(size + 2 * HUGE_PAGE, BYTE)
    else:
        block = mapped(size + 2 * HUGE_PAGE)
    cdef Py_ssize_t start = -<size_t>address(block, 1) % HUGE_PAGE
    return np.frombuffer(block, dtype, count, start)


cdef mapped(Py_ssize_t size):
    """A block apart from the heap, where each thread would hold on to the most it had ever used."""
    try:
        block = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    except OSError as error:
        raise MemoryError(f"no room for {size:,} bytes") from error
    with suppress(OSError):  # Linux can be built without huge pages
        block.madvise(mmap.MADV_HUGEPAGE)
    return block


cdef void* address(object array, Py_ssize_t size) except NULL:
    """Where a contiguous array starts.

    A memoryview of records would parse their format on every call, which takes longer than most
    small batches do.
    """
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    PyBuffer_Release(&view)
    if view.itemsize != size:
        raise TypeError(f"expected items of {size} bytes, not {view.itemsize}")
    return view.buf


cdef int reserve(void** block, Py_ssize_t count, Py_ssize_t size) except -1 nogil:
    """Resize a block that the caller frees."""
    cdef void* resized = realloc(block[0], count * size)
    if resized == NULL:
        with gil:
            raise MemoryError()
    block[0] = resized
    return 0
