# What the scoring kernels share: one node's cases, the rules of scoring, and entropy.

from libc.stdint cimport int32_t, uint16_t

from .store cimport TG
from .vector cimport MOST_WALKED, has_vectors, xlogx

# Counts when every case weighs 1, and weights otherwise.
ctypedef fused amount_t:
    int32_t
    double


cdef struct Rules:
    double min_cases
    bint wide_ends  # whether large nodes keep more than `min_cases` on each side of a cut
    bint charge_cuts  # whether log2(cuts tried) comes off the gain
    bint cut_by_ratio  # whether gain ratio picks the cut, and not gain
    bint fill_missing  # whether the most common value stands for a missing one
    bint one_value  # whether a categorical test is one value against the rest
    bint group_values  # whether it puts the values in groups
    bint by_ratio  # whether gain ratio picks such a test, and not gain
    double least_split_info
    bint midpoints  # whether a threshold lies halfway, and not on a value of the training set


cdef struct View:
    int32_t serial  # differs from one node to the next
    int32_t n
    double weight
    const double* weights  # NULL if all are 1; the cases are then in order of class
    const uint16_t* labels  # among the `k` classes that are present; unset if walks_by_vectors
    int32_t k
    const double* class_weight
    # The cases again, in order of class.
    const int32_t* class_end
    const int32_t* entry_end  # the same as list entries; only if all weights are 1
    const int32_t* rows_by_class
    const double* weights_by_class
    # About the whole table.
    int32_t n_classes
    const double* nlogn


cdef struct Score:
    double gain  # NaN if the attribute is no candidate
    double split_info
    bint is_spent  # whether it can be no candidate below this node either
    int32_t cut  # a position in the sorted list, two codes, or the code of the one value


cdef inline bint walks_by_vectors(const View* view) noexcept nogil:
    """Whether the node's lists are walked by vector instructions, which look up no label."""
    return has_vectors() and view.weights == NULL and view.k <= MOST_WALKED


cdef inline double sum_xlogx(const View* view, amount_t* amounts, int32_t n) noexcept nogil:
    """The sum of x * log2(x). It overwrites weights."""
    cdef double total = 0
    cdef int32_t i
    if amount_t is double:
        xlogx(amounts, n)
        for i in range(n):
            total += amounts[i]
    else:
        for i in range(n):
            total += view.nlogn[amounts[i]]
    return total


cdef inline double one_xlogx(const View* view, amount_t amount) noexcept nogil:
    return sum_xlogx(view, &amount, 1)


cdef inline double unknown_xlogx(const View* view, amount_t known) noexcept nogil:
    """What the split information has besides the branches: f(W) - f(unknown weight)."""
    cdef amount_t weight = <amount_t>view.weight
    return one_xlogx(view, weight) - one_xlogx(view, <amount_t>(weight - known))


cdef inline double split_bits(const View* view, amount_t left, amount_t known) noexcept nogil:
    """The split information of a cut, times the node's weight."""
    cdef amount_t[2] sides
    sides[0], sides[1] = left, known - left
    return unknown_xlogx(view, known) - sum_xlogx(view, &sides[0], 2)


cdef inline void score_branching(
    const View* view, double cells, double branches, amount_t known, Score* score
) noexcept nogil:
    """Score a test from sums of x log2(x): its cells' less its classes', and its branches'."""
    score.gain = (cells + one_xlogx(view, known) - branches) / view.weight
    score.split_info = (unknown_xlogx(view, known) - branches) / view.weight


cdef inline double least_side(const View* view, const Rules* rules, double known) noexcept nogil:
    """The weight that a cut needs on each side to be tried."""
    cdef double least = 0.1 * known / view.n_classes
    return min(least, 25) if rules.wide_ends and least > rules.min_cases else rules.min_cases


cdef inline double charge_for(const View* view, const Rules* rules, int32_t tried) noexcept nogil:
    """The bits that come off an attribute's gain for the cuts that were tried."""
    return view.nlogn[tried] / tried if rules.charge_cuts else 0


cdef inline double cut_tolerance(const View* view, const Rules* rules) noexcept nogil:
    """Cuts whose worths are this close tie. A worth is a gain ratio, or a gain in bits."""
    return TG if rules.cut_by_ratio else TG * view.weight


cdef inline void score_cut(
    const View* view, double net_gain, amount_t left, amount_t known, int32_t cut, Score* score
) noexcept nogil:
    """The best cut makes its attribute a candidate if any gain is left after the charge."""
    if net_gain > TG * view.weight:
        score.gain, score.cut = net_gain / view.weight, cut
        score.split_info = split_bits(view, left, known) / view.weight
