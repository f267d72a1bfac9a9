"""Finding a numeric attribute's best cut in its sorted list.

With f(x) = x log2(x) and g(x, t) = f(x) + f(t - x), a cut that leaves `l[c]` of each class's
`t[c]` on its left gains, in bits,

    H(t) - g(sum l, sum t) + sum over c of g(l[c], t[c])

Passing one case changes one class's term, so a walk along the list costs the same for any number
of classes. A long list is not walked in full. Its classes are counted in blocks, the gain inside
each block is bounded from the counts at its two ends, and only blocks that might hold the best
cut are opened. Position `p` is the cut before entry `p`.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, uint32_t

from .blocks cimport (
    FEWEST_BLOCKS, block_size, bound_blocks, bound_ratios, count_blocks, usual_block,
)
from .memory cimport Arena
from .scanner cimport STAGE, Scan, Scanner
from .screen cimport is_ruled_out, is_worth_screening
from .store cimport TW
from .vector cimport MOST_SCREENED_CASES, count_new, xlogx
from .view cimport (
    Rules, Score, View, amount_t, charge_for, cut_tolerance, least_side, score_cut, unknown_xlogx,
)
from .walk cimport walk


cdef Scanner new_scanner(
    Arena arena, int32_t most_cases, int32_t n_classes, bint weighted, bint by_ratio
) except *:
    cdef Scanner scanner
    cdef Py_ssize_t longest = most_cases if weighted else min(
        most_cases, FEWEST_BLOCKS * usual_block(most_cases, n_classes))
    cdef Py_ssize_t most_edges = 3 * <Py_ssize_t>sqrt(most_cases) + 8
    cdef Py_ssize_t cells = min(most_edges * (n_classes + 1), most_cases // 2 + 2 * n_classes + 2)
    scanner.edges = arena.empty(cells, sizeof(double))
    scanner.edge_terms = <double*>arena.empty(2 * cells, sizeof(double))
    scanner.left = arena.empty(n_classes, sizeof(double))
    scanner.total = arena.empty(n_classes, sizeof(double))
    scanner.term = <double*>arena.empty(n_classes, sizeof(double))
    scanner.gain = <double*>arena.empty(longest + 16, sizeof(double))
    scanner.ratios = <double*>arena.empty(longest if by_ratio else 0, sizeof(double))
    scanner.left_weight = <double*>arena.empty(longest if weighted else 0, sizeof(double))
    scanner.tagged = <double*>arena.empty(most_cases if weighted else 0, sizeof(double))
    scanner.screened = <float*>arena.empty(min(most_cases, MOST_SCREENED_CASES), sizeof(float))
    scanner.tagged_serial = scanner.screened_serial = 0
    scanner.staged = <double*>arena.empty(2 * max(2 * STAGE, n_classes), sizeof(double))
    scanner.bound = <double*>arena.empty(most_edges, sizeof(double))
    scanner.chord_start, scanner.chords_n = <double*>arena.empty(most_edges, sizeof(double)), 0
    scanner.slope = <double*>arena.empty(most_edges, sizeof(double))
    scanner.steps = <double*>arena.empty(longest + 16, sizeof(double))
    scanner.sides = <double*>arena.empty(longest + 16, sizeof(double))
    scanner.first_step = <int32_t*>arena.empty(n_classes, sizeof(int32_t))
    scanner.steps_serial = 0
    return scanner


cdef void score_cuts(
    Scanner* scanner, const View* view, const Rules* rules, const uint32_t* entries, int32_t n,
    Score* score,
) noexcept nogil:
    """Score the best cut of a list of `n` known cases."""
    if n < 2:
        score.is_spent = True
        return
    if is_worth_screening(view, rules) and is_ruled_out(scanner, view, rules, entries, n, score):
        return
    cdef int32_t block = block_size(view, n)
    cdef int32_t n_blocks = 1 if block == n else (n - 1) // block + 1
    cdef Scan scan = Scan(view, entries, n, block, n_blocks, 0, 0, 0, 0, rules.cut_by_ratio)
    if view.weights == NULL:
        find_cut(scanner, &scan, <int32_t*>scanner.edges, rules, score)
    else:
        find_cut(scanner, &scan, <double*>scanner.edges, rules, score)


cdef inline void find_cut(
    Scanner* scanner, Scan* scan, amount_t* edges, const Rules* rules, Score* score
) noexcept nogil:
    cdef const View* view = scan.view
    cdef amount_t known = count_blocks(scanner, scan, edges)
    if known < 2 * rules.min_cases - TW:
        score.is_spent = True
        return
    cdef double least = least_side(view, rules, known)
    cdef int32_t tried = limit_cuts(scan, edges, known, least)
    if tried == 0 or least < rules.min_cases:
        score.is_spent = limit_cuts(scan, edges, known, rules.min_cases) == 0
    if tried == 0 or score.is_spent:
        return

    cdef double charge = charge_for(view, rules, tried)
    cdef int32_t cut
    scan.entropy = entropy_of(scanner, view, <const amount_t*>scanner.total, known)
    if scan.entropy <= charge:
        return
    cut = best_cut(scanner, scan, edges, known, charge, cut_tolerance(view, rules))
    if cut < 0:
        return
    cdef int32_t at = cut - scan.opened * scan.block
    cdef amount_t left = cut if amount_t is int32_t else <amount_t>scanner.left_weight[at]
    score_cut(view, scanner.gain[at] - charge, left, known, cut, score)


cdef inline double entropy_of(
    Scanner* scanner, const View* view, const amount_t* amounts, amount_t total
) noexcept nogil:
    cdef double* x = scanner.staged
    cdef int32_t c, k = view.k
    for c in range(k):
        x[c] = amounts[c] if amount_t is double else view.nlogn[<Py_ssize_t>amounts[c]]
    x[k] = total if amount_t is double else view.nlogn[<Py_ssize_t>total]
    if amount_t is double:
        xlogx(x, k + 1)
    cdef double entropy = x[k]
    for c in range(k):
        entropy -= x[c]
    return entropy


cdef inline int32_t limit_cuts(
    Scan* scan, const amount_t* edges, amount_t known, double least
) noexcept nogil:
    """Keep the positions with at least `least` on each side, and give how many are cuts."""
    cdef const double* weights = scan.view.weights
    cdef const amount_t* before = edges + scan.view.k * (scan.n_blocks + 1)
    cdef int32_t j, first = 0, last = scan.n
    cdef double left = 0, right = 0
    least -= TW
    if amount_t is int32_t:
        first = max(<int32_t>least + (<int32_t>least < least), 1)
        last -= first
    else:
        # Whole blocks are stepped over, unless `known` is too large to subtract from exactly.
        for j in range(1, scan.n_blocks if known < 1e3 * least else 0):
            if before[j] < least:
                first, left = j * scan.block, before[j]
            if known - before[scan.n_blocks - j] < least:
                last, right = (scan.n_blocks - j) * scan.block, known - before[scan.n_blocks - j]
        while first < scan.n and (first == 0 or left < least):
            left += weights[scan.entries[first] >> 1]
            first += 1
        while last > 0 and (last == scan.n or right < least):
            last -= 1
            right += weights[scan.entries[last] >> 1]
    scan.first, scan.last = first, last
    return count_new(scan.entries + first, last - first + 1) if first <= last else 0


cdef inline int32_t best_cut(
    Scanner* scanner, Scan* scan, const amount_t* edges, amount_t known, double charge,
    double tolerance,
) noexcept nogil:
    """The first position that ties with the greatest worth, or -1 if that is too low."""
    cdef double floor = 0 if scan.by_ratio else charge
    cdef const double* worth = scanner.ratios if scan.by_ratio else scanner.gain
    cdef double* bound = scanner.bound
    cdef double best
    cdef int32_t j = 0, p, top = 0
    if scan.n_blocks == 1:
        best = open_block(scanner, scan, edges, known, 0)
    else:
        bound_blocks(scanner, scan, edges)
        if scan.by_ratio:
            bound_ratios(scanner, scan, edges + scan.view.k * (scan.n_blocks + 1), known)
        for j in range(scan.n_blocks):
            top = j if bound[j] > bound[top] else top
        if bound[top] < floor:
            return -1
        # A block's bound gives way to its true best once it is opened.
        best = bound[top] = open_block(scanner, scan, edges, known, top)
        for j in range(scan.n_blocks):
            if j != top and bound[j] >= max(best, floor) - 2 * tolerance:
                bound[j] = open_block(scanner, scan, edges, known, j)
                best = max(best, bound[j])
        j = 0
        while bound[j] < best - tolerance:
            j += 1
    if best <= floor:
        return -1
    if j != scan.opened:
        open_block(scanner, scan, edges, known, j)
    p = max(scan.first - j * scan.block, 0)
    while worth[p] < best - tolerance:
        p += 1
    return j * scan.block + p


cdef inline double open_block(
    Scanner* scanner, Scan* scan, const amount_t* edges, amount_t known, int32_t j
) noexcept nogil:
    """Write the worth at each position of block `j` that counts, and give the greatest."""
    cdef int32_t p, start = j * scan.block
    cdef int32_t first = max(start, scan.first), stop = min(start + scan.block, scan.last + 1)
    if first >= stop or (scan.n_blocks > 1 and count_new(scan.entries + first, stop - first) == 0):
        return -INFINITY
    scan.opened = j
    cdef double best = walk(scanner, scan, edges + j, known, start, first, stop)
    if not scan.by_ratio:
        return best
    cdef const double* f = scan.view.nlogn
    cdef double sides, whole = unknown_xlogx(scan.view, known)
    best = -INFINITY
    for p in range(first, stop):
        sides = scanner.sides[p - start] if amount_t is double else f[p] + f[scan.n - p]
        scanner.ratios[p - start] = scanner.gain[p - start] / max(whole - sides, 1e-300)
        best = max(best, scanner.ratios[p - start])
    return best
