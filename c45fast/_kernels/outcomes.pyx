"""Applying a test: a node's cases are put in order of their outcome, stably and in place."""

from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from .memory cimport Arena
from .store cimport BY_GROUP, BY_ONE_VALUE, BY_THRESHOLD, BY_VALUE, Store, Subtree
from .table cimport Column, Table, code_at, gather
from .vector cimport has_vectors, pick, split

cdef enum:
    MOST_PASSES = 9


cdef Sorter new_sorter(
    Table table, Store store, Arena arena, int32_t most_cases, bint weighted
) except *:
    cdef Sorter sorter
    cdef int32_t most_runs = max(table.most_categories, 2) + 2
    sorter.columns = table.columns
    sorter.groups = <int32_t*>arena.hold(store.groups.items, sizeof(int32_t))
    sorter.outcome = <int32_t*>arena.empty(most_runs, sizeof(int32_t))
    sorter.end = <int32_t*>arena.empty(most_runs, sizeof(int32_t))
    sorter.counts = <int32_t*>arena.zeros(most_runs, sizeof(int32_t))
    sorter.codes = <uint32_t*>arena.empty(most_cases, sizeof(uint32_t))
    sorter.rows = <int32_t*>arena.empty(most_cases + 16, sizeof(int32_t))
    sorter.weights = <double*>arena.empty(most_cases + 16 if weighted else 0, sizeof(double))
    return sorter


cdef void read_codes(
    Sorter* sorter, const Subtree* test, const int32_t* rows, int32_t n
) noexcept nogil:
    gather(&sorter.columns[test.attribute], rows, n, sorter.codes)


cdef void read_list(
    Sorter* sorter, const Subtree* test, const int32_t* rows, int32_t n, const uint32_t* entries,
    int32_t length,
) noexcept nogil:
    """Fill in codes that a threshold treats as it would the real ones, from its sorted list."""
    cdef const Column* column = &sorter.columns[test.attribute]
    cdef uint32_t* codes = sorter.codes
    cdef uint32_t low = test.cut, high = low + 1
    cdef int32_t i, middle, n_low = 0, stop = length
    while n_low < stop:
        middle = n_low + (stop - n_low) // 2
        if code_at(column, rows[entries[middle] >> 1]) <= low:
            n_low = middle + 1
        else:
            stop = middle
    cdef uint32_t unwritten = 0 if length < n else low if 2 * n_low > n else high
    for i in range(n):
        codes[i] = unwritten
    for i in range(0 if unwritten == low else n_low):
        codes[entries[i] >> 1] = low
    for i in range(n_low, 0 if unwritten == high else length):
        codes[entries[i] >> 1] = high


cdef void sort_by_outcome(
    Sorter* sorter, const Subtree* test, int32_t* rows, double* weights, int32_t n, int32_t* place
) noexcept nogil:
    """Sort the cases whose codes were just read.

    Unless it is NULL, `place` is told where each case went. NULL `weights` are all 1.
    """
    cdef const Column* column = &sorter.columns[test.attribute]
    cdef uint32_t* codes = sorter.codes
    cdef uint32_t cut = test.cut, fill = test.fill
    cdef int32_t n_outcomes = column.n_values if test.kind == BY_VALUE else 2
    cdef int32_t i
    if fill:
        for i in range(n):
            codes[i] = codes[i] if codes[i] else fill
    if test.kind == BY_ONE_VALUE:
        for i in range(n):
            codes[i] = 2 * (codes[i] != 0) - (codes[i] == cut)
    elif test.kind == BY_GROUP:
        for i in range(n):
            codes[i] = sorter.groups[cut + codes[i]]
            n_outcomes = max(n_outcomes, <int32_t>codes[i])

    cut = cut if test.kind == BY_THRESHOLD else 1
    if has_vectors() and n_outcomes <= MOST_PASSES:
        sort_in_passes(
            sorter, cut, n_outcomes, column.has_gaps and not fill, rows, weights, n, place)
    elif n_outcomes == 2:
        sort_two_ways(sorter, cut, rows, weights, n, place)
    else:
        sort_many_ways(sorter, n_outcomes, rows, weights, n, place)
    memcpy(rows, sorter.rows, n * sizeof(int32_t))
    if weights != NULL:
        memcpy(weights, sorter.weights, n * sizeof(double))


cdef inline void sort_in_passes(
    Sorter* sorter, uint32_t cut, int32_t n_outcomes, bint may_be_unknown, const int32_t* rows,
    const double* weights, int32_t n, int32_t* place,
) noexcept nogil:
    """Outcome 1 has the codes up to `cut`, the last all that remain, and the others one each."""
    cdef int32_t outcome, end, start = 0, n_runs = 0
    cdef uint32_t high, low = 0
    if not may_be_unknown:
        sorter.outcome[0], sorter.end[0], n_runs, low = 0, 0, 1, 1
    for outcome in range(low, n_outcomes + 1):
        high = 0 if outcome == 0 else 0x7fffffff if outcome == n_outcomes else cut + outcome - 1
        end = pick(
            sorter.codes, n, low, high, rows, weights, sorter.rows, sorter.weights, place, start)
        sorter.outcome[n_runs], sorter.end[n_runs] = outcome, end
        n_runs += (end > start) | (outcome == 0)
        start, low = end, high + 1
    sorter.n_runs = n_runs


cdef inline void sort_two_ways(
    Sorter* sorter, uint32_t cut, const int32_t* rows, const double* weights, int32_t n,
    int32_t* place,
) noexcept nogil:
    cdef int32_t[3] ends
    cdef int32_t outcome, n_runs = 1
    split(sorter.codes, n, cut, rows, weights, sorter.rows, sorter.weights, place, ends)
    sorter.end[0] = ends[0]
    for outcome in range(1, 3):
        sorter.outcome[n_runs], sorter.end[n_runs] = outcome, ends[outcome]
        n_runs += ends[outcome] > ends[outcome - 1]
    sorter.n_runs = n_runs


cdef inline void sort_many_ways(
    Sorter* sorter, int32_t n_outcomes, const int32_t* rows, const double* weights, int32_t n,
    int32_t* place,
) noexcept nogil:
    cdef const uint32_t* codes = sorter.codes
    cdef int32_t* counts = sorter.counts
    cdef int32_t* outcome = sorter.outcome
    cdef int32_t* sorted_rows = sorter.rows
    cdef double* sorted_weights = sorter.weights
    cdef int32_t i, to, n_runs = 1
    outcome[0] = 0
    if n_outcomes <= 16 * <Py_ssize_t>n:
        for i in range(n):
            counts[codes[i]] += 1
        for i in range(1, n_outcomes + 1):
            outcome[n_runs] = i
            n_runs += counts[i] > 0
    else:
        for i in range(n):
            outcome[n_runs] = codes[i]
            n_runs += (counts[codes[i]] == 0) & (codes[i] != 0)
            counts[codes[i]] += 1
        sort_integers(outcome, n_runs)

    to = 0
    for i in range(n_runs):
        to, counts[outcome[i]] = to + counts[outcome[i]], to
        sorter.end[i] = to
    for i in range(n):
        to = counts[codes[i]]
        counts[codes[i]] = to + 1
        sorted_rows[to] = rows[i]
        if weights != NULL:
            sorted_weights[to] = weights[i]
        if place != NULL:
            place[i] = to
    for i in range(n_runs):
        counts[outcome[i]] = 0
    sorter.n_runs = n_runs


cdef int compare_integers(const void* a, const void* b) noexcept nogil:
    return (<const int32_t*>a)[0] - (<const int32_t*>b)[0]


cdef void sort_integers(int32_t* items, int32_t n) noexcept nogil:
    """Sort integers that are not negative; most calls have a handful."""
    cdef int32_t i, j, item
    if n > 128:
        qsort(items, n, sizeof(int32_t), compare_integers)
        return
    for i in range(1, n):
        item, j = items[i], i
        while j > 0 and items[j - 1] > item:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item
