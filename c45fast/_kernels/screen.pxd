# Ruling out a light node's numeric attributes in floats, before scan.pyx spends doubles on them.
#
# Deep in a tree a node is mostly slivers of divided cases. They make many cuts, so the charge is
# high, and few attributes gain enough to pay it.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from .scanner cimport Scanner
from .store cimport TW
from .vector cimport MOST_SCREENED, MOST_SCREENED_CASES, has_vectors, rough_gain
from .view cimport Rules, Score, View, charge_for, least_side


cdef inline bint is_worth_screening(const View* view, const Rules* rules) noexcept nogil:
    return (
        view.weights != NULL and 12 <= view.n <= MOST_SCREENED_CASES and view.k <= MOST_SCREENED
        and has_vectors() and rules.charge_cuts
        and least_side(view, rules, view.weight) == rules.min_cases)


cdef inline bint is_ruled_out(
    Scanner* scanner, const View* view, const Rules* rules, const uint32_t* entries, int32_t n,
    Score* score,
) noexcept nogil:
    """Whether a list is sure to be no candidate, however the floats were rounded."""
    if scanner.screened_serial != view.serial:
        round_weights(scanner, view)
    # A side is off by under 200 roundings of 2^-24 times the node's weight, and x log2(x) then by
    # under 20 times that. The rough logarithm costs 0.00012 times the weight, four times over.
    cdef double slack = 2e-5 * view.weight + TW
    cdef double margin = 5e-4 * (view.k + 2) * view.weight
    cdef int32_t tried = 0
    cdef double gain = rough_gain(
        entries, n, scanner.screened, view.k, <float>rules.min_cases, <float>slack, &tried)
    score.is_spent = gain == -INFINITY
    return score.is_spent or (tried > 0 and gain + margin < charge_for(view, rules, tried))


cdef inline void round_weights(Scanner* scanner, const View* view) noexcept nogil:
    cdef float weight
    cdef uint32_t bits
    cdef int32_t i
    for i in range(view.n):
        weight = <float>max(view.weights[i], 1e-20)
        memcpy(&bits, &weight, sizeof(float))
        bits = bits & ~(MOST_SCREENED - 1) | view.labels[i]
        memcpy(scanner.screened + i, &bits, sizeof(float))
    scanner.screened_serial = view.serial
