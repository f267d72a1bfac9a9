"""Reading a column of any type as doubles, where it lies. A missing category becomes NaN."""

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport NAN
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t

from .vector cimport prefetch

ctypedef fused number_t:
    int8_t
    int16_t
    int32_t
    int64_t
    uint8_t
    float
    double


cdef struct Input:
    const char* cells
    Py_ssize_t stride
    char kind  # f, i or u
    int size
    bint is_categorical


cdef inline object readable(array):
    """The array itself, unless its cells are of a rare type or lie at odd addresses."""
    dtype = array.dtype
    if dtype.char in "bBhilqfd" and dtype.isnative and array.flags.aligned:
        return array
    return array.astype("f8")


cdef inline Input describe(array) except *:
    """An array's cells, along its last axis."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef Input column = Input(<char*>view.buf, view.strides[view.ndim - 1], 0, view.itemsize, False)
    PyBuffer_Release(&view)
    column.kind = ord(array.dtype.kind)
    return column


cdef inline void convert(
    const Input* column, const number_t* cells, const int64_t* rows, Py_ssize_t n, double* out
) noexcept nogil:
    cdef Py_ssize_t i, stride = column.stride
    if rows != NULL:
        for i in range(n):
            out[i] = (<const number_t*>(<const char*>cells + rows[i] * stride))[0]
    elif stride == sizeof(number_t):
        for i in range(n):
            out[i] = cells[i]
    else:
        for i in range(n):
            out[i] = (<const number_t*>(<const char*>cells + i * stride))[0]
    if column.is_categorical:
        for i in range(n):
            out[i] = NAN if out[i] < 0 else out[i]


cdef inline void convert_any(
    const Input* column, Py_ssize_t start, const int64_t* rows, Py_ssize_t n, double* out
) noexcept nogil:
    cdef const char* cells = column.cells + start * column.stride
    if column.kind == b"f" and column.size == 8:
        convert(column, <double*>cells, rows, n, out)
    elif column.kind == b"f":
        convert(column, <float*>cells, rows, n, out)
    elif column.size == 8:
        convert(column, <int64_t*>cells, rows, n, out)
    elif column.size == 4:
        convert(column, <int32_t*>cells, rows, n, out)
    elif column.size == 2:
        convert(column, <int16_t*>cells, rows, n, out)
    elif column.kind == b"i":
        convert(column, <int8_t*>cells, rows, n, out)
    else:
        convert(column, <uint8_t*>cells, rows, n, out)


cdef inline void prefetch_cells(const Input* column, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
    """Start on some cells, if they lie side by side."""
    cdef Py_ssize_t line
    for line in range(n * column.size // 64 if column.stride == column.size else 0):
        prefetch(column.cells + start * column.size + 64 * line)
