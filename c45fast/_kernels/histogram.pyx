"""Scoring a categorical attribute from its class counts."""

from libc.stdint cimport int32_t, uint32_t

from .memory cimport Arena
from .store cimport TW
from .view cimport Rules, Score, View, amount_t, score_branching, sum_xlogx

cdef enum:
    LANE = 64  # columns with fewer codes than this are counted in four tables at once


cdef Histogram new_histogram(
    Arena arena, int32_t most_values, int32_t most_cases, int32_t n_classes
) except *:
    cdef Histogram histogram
    cdef int32_t code, n_codes = min(most_values, most_cases) + 1
    cdef uint32_t* every_code = <uint32_t*>arena.empty(n_codes, sizeof(uint32_t))
    for code in range(n_codes):
        every_code[code] = code + 1
    histogram.every_code = every_code
    histogram.cell = arena.zeros(most_values + 1, sizeof(double))
    histogram.lanes = arena.zeros(3 * LANE, sizeof(double))
    histogram.branch = arena.zeros(most_values + 1, sizeof(double))
    histogram.cells_seen = arena.empty(
        min(most_cases, <Py_ssize_t>most_values * n_classes) + 1, sizeof(double))
    histogram.classes_known = arena.empty(n_classes, sizeof(double))
    return histogram


cdef void score_values(
    Histogram* histogram, const View* view, const Rules* rules, const uint32_t* codes,
    int32_t n_values, Score* score,
) noexcept nogil:
    """Score a branch for each value. `codes` are those of the cases in order of class."""
    if view.weights == NULL:
        score_branches(histogram, <int32_t*>histogram.cell, view, rules, codes, n_values, score)
    else:
        score_branches(histogram, <double*>histogram.cell, view, rules, codes, n_values, score)


cdef inline void score_branches(
    Histogram* histogram, amount_t* cell, const View* view, const Rules* rules,
    const uint32_t* codes, int32_t n_values, Score* score,
) noexcept nogil:
    # One class is counted at a time, and the table is emptied by visiting either all its values
    # or the cases' own, whichever are fewer. So the cost follows the node and not the column.
    cdef amount_t* branch = <amount_t*>histogram.branch
    cdef amount_t* seen = <amount_t*>histogram.cells_seen
    cdef amount_t* class_known = <amount_t*>histogram.classes_known
    cdef const uint32_t* visit
    cdef amount_t amount, total, known = 0
    cdef int32_t c, i, n, start = 0, n_seen = 0, n_large = 0
    for c in range(view.k):
        n, total = view.class_end[c] - start, 0
        count(cell, <amount_t*>histogram.lanes, codes, view.weights_by_class, start, n, n_values)
        cell[0] = 0
        visit = histogram.every_code if n_values <= n else codes + start
        for i in range(min(n, n_values)):
            amount = cell[visit[i]]
            cell[visit[i]] = 0
            branch[visit[i]] += amount
            total += amount
            seen[n_seen] = amount
            n_seen += amount > 0
        class_known[c] = total
        known += total
        start += n
    cdef double cells = sum_xlogx(view, seen, n_seen) - sum_xlogx(view, class_known, view.k)

    cdef double enough = rules.min_cases - TW
    visit, n_seen = histogram.every_code if n_values <= view.n else codes, 0
    for i in range(min(view.n, n_values)):
        amount = branch[visit[i]]
        branch[visit[i]] = 0
        seen[n_seen] = amount
        n_seen += amount > 0
        n_large += (amount > 0) & (amount >= enough)
    if n_large < 2:
        score.is_spent = True
        return
    score_branching(view, cells, sum_xlogx(view, seen, n_seen), known, score)


cdef inline void count(
    amount_t* cell, amount_t* lanes, const uint32_t* codes, const double* weights,
    int32_t start, int32_t n, int32_t n_values,
) noexcept nogil:
    cdef int32_t code, i = start, stop = start + n
    if n_values < LANE and n > 8 * n_values + 32:
        # Adding to one cell twice running would wait on memory.
        while i + 4 <= stop:
            add_case(cell, codes, weights, i)
            add_case(lanes, codes, weights, i + 1)
            add_case(lanes + LANE, codes, weights, i + 2)
            add_case(lanes + 2 * LANE, codes, weights, i + 3)
            i += 4
        for code in range(n_values + 1):
            cell[code] += lanes[code] + lanes[LANE + code] + lanes[2 * LANE + code]
            lanes[code] = lanes[LANE + code] = lanes[2 * LANE + code] = 0
    while i < stop:
        add_case(cell, codes, weights, i)
        i += 1


cdef inline void add_case(
    amount_t* cell, const uint32_t* codes, const double* weights, int32_t i
) noexcept nogil:
    if amount_t is double:
        cell[codes[i]] += weights[i]
    else:
        cell[codes[i]] += 1
