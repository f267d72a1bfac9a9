"""Scoring an attribute that has few values, with no sorted list.

`below` has a row for each class and one for all. Entry `j` of a row is the amount whose code is at
most `j`. Sixteen narrow columns are packed side by side, so with whole cases one pass fills in the
tables of them all.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t

from .store cimport TW
from .table cimport LANES, NARROW
from .vector cimport count_lanes, xlogx
from .view cimport (
    Rules, Score, View, amount_t, charge_for, cut_tolerance, least_side, score_branching, score_cut,
    split_bits,
)


cdef struct Layout:
    Py_ssize_t between_codes
    Py_ssize_t between_rows


cdef void count_pack(
    const View* view, const void* pack, int32_t n_codes, int32_t* below
) noexcept nogil:
    cdef Py_ssize_t c, i, start = 0, size = n_codes * LANES
    cdef int32_t* everything = below + view.k * size
    for i in range(size):
        everything[i] = 0
    for c in range(view.k):
        count_lanes(
            pack, view.rows_by_class + start, view.class_end[c] - start, n_codes, below + c * size,
            everything)
        start = view.class_end[c]


cdef void score_lane(
    const View* view, const Rules* rules, const int32_t* below, int32_t n_codes, int32_t n_values,
    bint is_numeric, Score* score,
) noexcept nogil:
    """Score one attribute of a counted pack. `below` starts at its lane."""
    cdef Layout layout = Layout(LANES, n_codes * LANES)
    cdef const int32_t* everything = below + view.k * layout.between_rows
    cdef int32_t[NARROW + 1] present
    cdef int32_t code, n = 0
    for code in range(1, n_values + 1):
        present[n] = code
        n += everything[code * LANES] > everything[(code - 1) * LANES]
    if n < 2:
        score.is_spent = True
    elif is_numeric:
        best_cut(view, rules, below, layout, present, n, score)
    else:
        branch_on_values(view, rules, below, layout, present, n, score)


cdef void score_codes(
    const View* view, const Rules* rules, const uint32_t* codes, int32_t n_values, void* below,
    Score* score,
) noexcept nogil:
    """Score a numeric attribute from its codes, which are those of the cases in order of class."""
    if view.weights == NULL:
        count_and_cut(view, rules, codes, n_values + 1, <int32_t*>below, score)
    else:
        count_and_cut(view, rules, codes, n_values + 1, <double*>below, score)


cdef inline void count_and_cut(
    const View* view, const Rules* rules, const uint32_t* codes, int32_t n_codes, amount_t* below,
    Score* score,
) noexcept nogil:
    cdef amount_t[4][NARROW + 1] cells  # four, so that a repeated code does not wait on memory
    cdef amount_t* everything = below + view.k * n_codes
    cdef amount_t amount, running
    cdef int32_t[NARROW + 1] present
    cdef int32_t c, i, code, start = 0, n = 0
    cdef uint32_t seen = 0
    for code in range(n_codes):
        everything[code] = 0
    for c in range(view.k):
        for code in range(n_codes):
            cells[0][code] = cells[1][code] = cells[2][code] = cells[3][code] = 0
        for i in range(start, view.class_end[c]):
            amount = <amount_t>view.weights_by_class[i] if amount_t is double else 1
            cells[i & 3][codes[i]] += amount
        start, running, below[c * n_codes] = view.class_end[c], 0, 0
        for code in range(1, n_codes):
            amount = (cells[0][code] + cells[1][code]) + (cells[2][code] + cells[3][code])
            seen |= <uint32_t>(amount > 0) << code
            running += amount
            below[c * n_codes + code] = running
            everything[code] += running
    for code in range(1, n_codes):
        present[n] = code
        n += seen >> code & 1
    if n < 2:
        score.is_spent = True
    else:
        best_cut(view, rules, <const amount_t*>below, Layout(1, n_codes), present, n, score)


cdef inline void best_cut(
    const View* view, const Rules* rules, const amount_t* below, Layout layout,
    const int32_t* present, int32_t n, Score* score,
) noexcept nogil:
    """Cut `i` follows the code present[i]. The one chosen is given as its two codes."""
    cdef const amount_t* everything = below + view.k * layout.between_rows
    cdef amount_t[NARROW] left
    cdef amount_t known = amount_to(everything, layout, present[n - 1])
    cdef double side, least = least_side(view, rules, known)
    cdef int32_t c, i, tried = 0, n_counting = 0, first = 0
    for i in range(n - 1):
        left[i] = amount_to(everything, layout, present[i])
        side = min(left[i], known - left[i])
        tried += side >= least - TW
        n_counting += side >= max(least, rules.min_cases) - TW
        first += left[i] < max(least, rules.min_cases) - TW
    if n_counting == 0:
        score.is_spent = least <= rules.min_cases
        return

    cdef double[NARROW] gain, worth
    for i in range(n_counting):
        gain[i] = 0
    for c in range(view.k + 1):
        add_sides(
            view, below + c * layout.between_rows, layout, present + first, n_counting,
            present[n - 1], 1 if c < view.k else -1, gain)
    cdef double best = -INFINITY, tolerance = cut_tolerance(view, rules)
    for i in range(n_counting):
        worth[i] = gain[i]
        if rules.cut_by_ratio:
            worth[i] /= split_bits(view, left[first + i], known)
        best = max(best, worth[i])
    cdef double charge = charge_for(view, rules, tried)
    if not rules.cut_by_ratio and best <= charge:
        return
    i = 0
    while i + 1 < n_counting and not worth[i] >= best - tolerance:
        i += 1
    cdef int32_t cut = present[first + i] << 8 | present[first + i + 1]
    score_cut(view, gain[i] - charge, left[first + i], known, cut, score)


cdef inline amount_t amount_to(const amount_t* row, Layout layout, int32_t code) noexcept nogil:
    return row[code * layout.between_codes] - row[0]


cdef inline void add_sides(
    const View* view, const amount_t* row, Layout layout, const int32_t* codes, int32_t n,
    int32_t last, double sign, double* gain,
) noexcept nogil:
    """Add `sign` times f(left) + f(right) - f(both) to the gain of the cut after each code."""
    cdef amount_t left, total = amount_to(row, layout, last)
    cdef double[2 * NARROW + 1] x
    cdef const double* f = view.nlogn
    cdef int32_t i
    if amount_t is double:
        for i in range(n):
            x[i] = amount_to(row, layout, codes[i])
            x[n + i] = total - x[i]
        x[2 * n] = total
        xlogx(x, 2 * n + 1)
        for i in range(n):
            gain[i] += sign * (x[i] + x[n + i] - x[2 * n])
    else:
        for i in range(n):
            left = amount_to(row, layout, codes[i])
            gain[i] += sign * (f[left] + f[total - left] - f[total])


cdef inline void branch_on_values(
    const View* view, const Rules* rules, const int32_t* below, Layout layout,
    const int32_t* present, int32_t n, Score* score,
) noexcept nogil:
    cdef const double* f = view.nlogn
    cdef const int32_t* row = below + view.k * layout.between_rows
    cdef int32_t c, i, count, n_large = 0, known = amount_to(row, layout, present[n - 1])
    cdef double branches = 0, cells = 0
    for i in range(n):
        count = row[present[i] * LANES] - row[(present[i] - 1) * LANES]
        n_large += count >= rules.min_cases - TW
        branches += f[count]
    if n_large < 2:
        score.is_spent = True
        return
    for c in range(view.k):
        row = below + c * layout.between_rows
        cells -= f[amount_to(row, layout, present[n - 1])]
        for i in range(n):
            cells += f[row[present[i] * LANES] - row[(present[i] - 1) * LANES]]
    score_branching(view, cells, branches, known, score)
