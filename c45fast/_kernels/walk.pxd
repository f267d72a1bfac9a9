# The gain of each cut in one block of a sorted list; see scan.pyx.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint16_t, uint32_t

from .scanner cimport STAGE, Scan, Scanner, add_entry
from .vector cimport tabulate_sides, walk_by_vectors, xlogx
from .view cimport View, amount_t, walks_by_vectors


cdef extern from *:
    """
    #include <math.h>
    static const double c45_unless_cut[2] = {-INFINITY, 0};
    """
    const double[2] UNLESS_CUT "c45_unless_cut"


cdef inline double walk(
    Scanner* scanner, const Scan* scan, const amount_t* edges, amount_t known, int32_t start,
    int32_t first, int32_t stop,
) noexcept nogil:
    """Write some gains of the block that `edges` and `start` are at, and give the greatest."""
    cdef amount_t* left = <amount_t*>scanner.left
    cdef int32_t c, p
    if amount_t is int32_t and walks_by_vectors(scan.view):
        return walk_steps(scanner, scan, <const int32_t*>edges, start, first, stop)
    for c in range(scan.view.k):
        left[c] = edges[c * (scan.n_blocks + 1)]
    for p in range(start, first):
        add_entry(scan.view, scan.entries[p], left, 1)
    if amount_t is double:
        return walk_weights(scanner, scan, known, start, first, stop)
    else:
        return walk_counts(scanner, scan, start, first, stop)


cdef inline double walk_counts(
    Scanner* scanner, const Scan* scan, int32_t start, int32_t first, int32_t stop
) noexcept nogil:
    cdef const double* f = scan.view.nlogn
    cdef const uint16_t* labels = scan.view.labels
    cdef const uint32_t* entries = scan.entries
    cdef const int32_t* total = <int32_t*>scanner.total
    cdef int32_t* left = <int32_t*>scanner.left
    cdef double* gains = scanner.gain
    cdef double gain, terms = scan.entropy, best = -INFINITY
    cdef Py_ssize_t c, p, on_left, on_right, n = scan.n
    for c in range(scan.view.k):
        terms += f[left[c]] + f[total[c] - left[c]]
    for p in range(first, stop):
        gain = terms - (f[p] + f[n - p]) + UNLESS_CUT[entries[p] & 1]
        gains[p - start], best = gain, max(best, gain)
        c = labels[entries[p] >> 1]
        on_left = left[c]
        on_right = total[c] - on_left
        left[c] = on_left + 1
        terms += (f[on_left + 1] - f[on_left]) - (f[on_right] - f[on_right - 1])
    return best


cdef inline double walk_steps(
    Scanner* scanner, const Scan* scan, const int32_t* edges, int32_t start, int32_t first,
    int32_t stop,
) noexcept nogil:
    """`walk_counts`, by vectors."""
    cdef const View* view = scan.view
    # All the short lists that hold every case of a node take the same steps, each in its own order.
    cdef int32_t serial = view.serial if scan.n_blocks == 1 and scan.n == view.n else 0
    if serial == 0 or serial != scanner.steps_serial:
        tabulate_steps(scanner, scan, edges, start, first, stop)
        scanner.steps_serial = serial
    return walk_by_vectors(
        scan.entries + start, stop - start, view.entry_end, view.k, scanner.steps,
        scanner.first_step, scanner.sides, scanner.first_terms, scanner.gain)


cdef inline void tabulate_steps(
    Scanner* scanner, const Scan* scan, const int32_t* edges, int32_t start, int32_t first,
    int32_t stop,
) noexcept nogil:
    cdef const double* f = scan.view.nlogn
    cdef double* steps = scanner.steps
    cdef double* sides = scanner.sides
    cdef Py_ssize_t c, i, left, right, passed, n = scan.n
    cdef double terms = scan.entropy
    tabulate_sides(f, start, n - start, stop - start, False, sides)
    for i in range(first - start):
        sides[i] = INFINITY
    for c in range(scan.view.k):
        left, passed = edges[0], edges[1] - edges[0]
        right = (<int32_t*>scanner.total)[c] - left
        terms += f[left] + f[right]
        scanner.first_step[c] = steps - scanner.steps
        tabulate_sides(f, left, right, passed, True, steps)
        steps += passed
        edges += scan.n_blocks + 1
    scanner.first_terms = terms


cdef inline double walk_weights(
    Scanner* scanner, const Scan* scan, double known, int32_t start, int32_t first, int32_t stop
) noexcept nogil:
    cdef const double* weights = scan.view.weights
    cdef const uint16_t* labels = scan.view.labels
    cdef const double* total = <double*>scanner.total
    cdef const uint32_t* entries
    cdef double* left = <double*>scanner.left
    cdef double* term = scanner.term
    cdef double* x = scanner.staged
    cdef double gain, changed, terms = scan.entropy, side = 0, best = -INFINITY
    cdef int32_t c, i, n, at, k = scan.view.k
    for c in range(k):
        x[c], x[k + c] = left[c], total[c] - left[c]
        side += left[c]
    xlogx(x, 2 * k)
    for c in range(k):
        term[c] = x[c] + x[k + c]
        terms += term[c]
    while first < stop:
        n, entries, at = min(stop - first, STAGE), scan.entries + first, first - start
        for i in range(n):
            c = labels[entries[i] >> 1]
            scanner.left_weight[at + i] = x[4 * i] = side
            x[4 * i + 1] = known - side
            side += weights[entries[i] >> 1]
            left[c] += weights[entries[i] >> 1]
            x[4 * i + 2], x[4 * i + 3] = left[c], total[c] - left[c]
        xlogx(x, 4 * n)
        for i in range(n):
            scanner.sides[at + i] = x[4 * i] + x[4 * i + 1]
            gain = terms - (x[4 * i] + x[4 * i + 1]) + UNLESS_CUT[entries[i] & 1]
            scanner.gain[at + i], best = gain, max(best, gain)
            c, changed = labels[entries[i] >> 1], x[4 * i + 2] + x[4 * i + 3]
            terms += changed - term[c]
            term[c] = changed
        first += n
    return best
