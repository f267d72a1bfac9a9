"""Lists of Python values as arrays. Unlike the other kernels, these need the GIL."""

cimport cython
from cpython.datetime cimport date, datetime, import_datetime
from cpython.dict cimport PyDict_GetItemWithError
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject
from libc.math cimport NAN, fabs, isinf, isnan
from libc.stdint cimport int32_t, int64_t

from .memory cimport address

import numpy as np

cdef object empty = np.empty, DOUBLE = np.dtype(np.float64), CODE = np.dtype(np.int32)
cdef double EXACT = 2.0**53

import_datetime()


def types_of(list cells):
    """The set of the cells' types."""
    cdef set types = set()
    last = None
    for cell in cells:
        if type(cell) is not last:
            last = type(cell)
            types.add(last)
    return types


def transposed(list rows, Py_ssize_t width):
    """Rows of one length as columns. `zip` would make an iterator for each row."""
    cdef Py_ssize_t i, j, n = len(rows)
    cdef list columns = [[None] * n for _ in range(width)]
    for i in range(n):
        row = rows[i]
        for j in range(width):
            with cython.boundscheck(True):
                (<list>columns[j])[i] = row[j]
    return columns


def as_doubles(list cells):
    """Floats, ints and None as doubles and NaN. None if a cell is anything else, or past 2^53."""
    doubles = empty(len(cells), DOUBLE)
    cdef double* out = <double*>address(doubles, sizeof(double))
    cdef Py_ssize_t i
    cdef int overflow = 0
    for i, cell in enumerate(cells):
        if type(cell) is float:
            out[i] = PyFloat_AS_DOUBLE(cell)
        elif type(cell) is int:
            out[i] = PyLong_AsLongLongAndOverflow(cell, &overflow)
        elif cell is None:
            out[i] = NAN
        else:
            return None
        if overflow or (fabs(out[i]) >= EXACT and not isinf(out[i])):
            return None
    return doubles


def as_moments(list cells, not_a_time):
    """Dates and datetimes as microseconds since 1970, and gaps as NaN.

    None if a cell is anything else, or has a time zone.
    """
    moments = empty(len(cells), DOUBLE)
    cdef double* out = <double*>address(moments, sizeof(double))
    cdef Py_ssize_t i
    cdef datetime moment
    cdef int64_t seconds
    for i, cell in enumerate(cells):
        if cell is None or cell is not_a_time or is_nan(cell):
            out[i] = NAN
        elif type(cell) is date:
            out[i] = 86_400_000_000 * day_number(cell)
        elif isinstance(cell, datetime) and (<datetime>cell).tzinfo is None:
            moment = cell
            seconds = ((day_number(cell) * 24 + moment.hour) * 60 + moment.minute) * 60
            out[i] = (seconds + moment.second) * 1_000_000 + moment.microsecond
        else:
            return None
    return moments


cdef inline int64_t day_number(date day):
    """Days since 1970. Years are counted from March, so that a leap day comes last."""
    cdef int64_t year = day.year - (day.month < 3), month = (day.month + 9) % 12
    cdef int64_t leap_days = year // 4 - year // 100 + year // 400
    return 365 * year + leap_days + (153 * month + 2) // 5 + day.day - 719_469


cdef inline bint is_nan(cell):
    return type(cell) is float and isnan(PyFloat_AS_DOUBLE(cell))


def as_known_codes(list cells, dict codes):
    """Strings as their codes, and None and NaN as -1. None if a cell is anything else."""
    known = empty(len(cells), CODE)
    cdef int32_t* out = <int32_t*>address(known, sizeof(int32_t))
    cdef Py_ssize_t i
    cdef PyObject* code
    for i, cell in enumerate(cells):
        if cell is None or is_nan(cell):
            out[i] = -1
            continue
        code = PyDict_GetItemWithError(codes, cell) if type(cell) is str else NULL
        if code == NULL:
            return None
        out[i] = <object>code
    return known


def as_new_codes(list cells):
    """Each cell's index among the distinct ones, or -1 for None; and those, in order of coming."""
    cdef Py_ssize_t i, n = len(cells)
    indexes = empty(n, CODE)
    cdef int32_t* out = <int32_t*>address(indexes, sizeof(int32_t))
    cdef dict codes = {None: -1}
    cdef PyObject* code
    for i in range(n):
        cell = cells[i]
        code = PyDict_GetItemWithError(codes, cell)
        out[i] = <object>code if code != NULL else codes.setdefault(cell, len(codes) - 1)
    return indexes, list(codes)[1:]
