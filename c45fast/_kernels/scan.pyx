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
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .memory cimport Arena
from .store cimport TG, TW
from .vector cimport (
    TAG, count_below, count_new, has_vectors, is_wide, tabulate_sides, walk_wide, weigh_blocks,
    xlogx,
)
from .view cimport (
    Rules, Score, View, amount_t, charge_for, least_side, split_bits, sum_xlogx,
    unknown_xlogx, walks_wide,
)

cdef enum:
    STAGE = 128  # weighted cases walked at a time

cdef double[2] UNLESS_CUT = [-INFINITY, 0]


cdef struct Scan:
    const View* view
    const uint32_t* entries
    int32_t n
    int32_t block
    int32_t n_blocks
    int32_t first  # the positions that count, both included
    int32_t last
    double entropy  # H(t)
    bint by_ratio  # whether a cut's worth is its gain ratio, and not its gain


cdef inline int32_t block_size(const View* view, int32_t n) noexcept nogil:
    """Chance moves counts by about sqrt(n), so much longer blocks give bounds of no use."""
    if n < 96:
        return n
    cdef int32_t size = 16 * (1 + view.k // 4 + <int32_t>(sqrt(n) / 48))
    if view.weights == NULL:
        return size if n >= (16 if walks_wide(view) else 6) * size else n
    # Slivers of cases move the gain little, however many they are.
    return min(n, max(size, <int32_t>(n / (1 + 3 * sqrt(view.weight))) + 3 & ~3))


cdef Scanner new_scanner(
    Arena arena, int32_t most_cases, int32_t n_classes, bint weighted, bint by_ratio
) except *:
    cdef Scanner scanner
    cdef Py_ssize_t most_edges = 3 * <Py_ssize_t>sqrt(most_cases) + 8
    cdef Py_ssize_t cells = min(most_edges * (n_classes + 1), most_cases // 2 + 2 * n_classes + 2)
    scanner.edges = arena.empty(cells, sizeof(double))
    scanner.edge_terms = <double*>arena.empty(2 * cells, sizeof(double))
    scanner.left = arena.empty(n_classes, sizeof(double))
    scanner.total = arena.empty(n_classes, sizeof(double))
    scanner.term = <double*>arena.empty(n_classes, sizeof(double))
    scanner.gain = <double*>arena.empty(most_cases, sizeof(double))
    scanner.ratios = <double*>arena.empty(most_cases if by_ratio else 0, sizeof(double))
    scanner.left_weight = <double*>arena.empty(most_cases if weighted else 0, sizeof(double))
    scanner.tagged = <double*>arena.empty(most_cases if weighted else 0, sizeof(double))
    scanner.tagged_serial = 0
    scanner.staged = <double*>arena.empty(2 * max(2 * STAGE, n_classes), sizeof(double))
    scanner.bound = <double*>arena.empty(most_edges, sizeof(double))
    scanner.chord_start, scanner.chords_n = <double*>arena.empty(most_edges, sizeof(double)), 0
    scanner.slope = <double*>arena.empty(most_edges, sizeof(double))
    scanner.steps = <double*>arena.empty(most_cases + 16, sizeof(double))
    scanner.sides = <double*>arena.empty(most_cases + 16, sizeof(double))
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
    cdef int32_t block = block_size(view, n)
    cdef int32_t n_blocks = 1 if block == n else (n - 1) // block + 1
    cdef Scan scan = Scan(view, entries, n, block, n_blocks, 0, 0, 0, rules.cut_by_ratio)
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
    cut = best_cut(scanner, scan, edges, known, charge)
    if cut < 0 or scanner.gain[cut] - charge <= TG * view.weight:
        return
    score.gain, score.cut = (scanner.gain[cut] - charge) / view.weight, cut
    score.split_info = split_bits(view, left_at(scanner, cut, known), known) / view.weight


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


cdef inline amount_t left_at(const Scanner* scanner, int32_t cut, amount_t known) noexcept nogil:
    return cut if amount_t is int32_t else <amount_t>scanner.left_weight[cut]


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


cdef inline amount_t count_blocks(
    Scanner* scanner, const Scan* scan, amount_t* edges
) noexcept nogil:
    """Fill in `edges` and `scanner.total`, and give the known amount."""
    cdef const View* view = scan.view
    cdef amount_t* total = <amount_t*>scanner.total
    cdef int32_t c, j, k = view.k, stride = scan.n_blocks + 1
    if scan.n_blocks == 1 and scan.n == view.n:
        for c in range(k):
            edges[2 * c] = 0
            edges[2 * c + 1] = total[c] = <amount_t>view.class_weight[c]
        return <amount_t>view.weight

    cdef amount_t* everything = edges + k * stride
    cdef amount_t* row
    cdef amount_t running
    if amount_t is int32_t and k <= (24 if is_wide() else 12 if has_vectors() else 6):
        # Cases are numbered by class, so counting those below each class's end needs no lookup.
        count_below(
            scan.entries, scan.n, scan.block, view.entry_end, k - 1, stride, <int32_t*>edges + 1)
        row = edges + (k - 1) * stride
        for j in range(stride - 1):
            row[j] = everything[j] = j * scan.block
        row[stride - 1] = everything[stride - 1] = scan.n
        for c in range(k - 1, 0, -1):
            row = edges + c * stride
            subtract(row + 1, row + 1 - stride, stride - 1)
        for c in range(k):
            edges[c * stride], total[c] = 0, edges[c * stride + stride - 1]
        return scan.n

    if amount_t is double and k <= TAG + 1 and is_wide():
        if scanner.tagged_serial != view.serial:
            tag_weights(scanner, view)
        weigh_blocks(scan.entries, scan.n, scan.block, scanner.tagged, k, stride, <double*>edges)
        for c in range(k):
            total[c] = edges[c * stride + stride - 1]
        return everything[stride - 1]

    count_by_label(scan, edges)
    for j in range(stride):
        everything[j] = 0
    for c in range(k):
        row, running = edges + c * stride, 0
        for j in range(1, stride):
            running += row[j]
            row[j] = running
            everything[j] += running
        total[c] = running
    return everything[stride - 1]


cdef void tag_weights(Scanner* scanner, const View* view) noexcept nogil:
    """A tag moves a weight by a few parts in 10^15, far less than any tolerance."""
    cdef uint64_t bits
    cdef int32_t i
    for i in range(view.n):
        memcpy(&bits, view.weights + i, sizeof(double))
        bits = bits & ~<uint64_t>TAG | view.labels[i]
        memcpy(scanner.tagged + i, &bits, sizeof(double))
    scanner.tagged_serial = view.serial


cdef inline void subtract(amount_t* amounts, const amount_t* less, int32_t n) noexcept nogil:
    cdef int32_t i
    for i in range(n):
        amounts[i] -= less[i]


cdef inline void count_by_label(const Scan* scan, amount_t* edges) noexcept nogil:
    cdef const uint32_t* entries = scan.entries
    cdef int32_t i, j = 0, lane, block = scan.block, stride = scan.n_blocks + 1
    cdef View view = scan.view[0]
    for i in range(view.k * stride):
        edges[i] = 0
    # Four blocks advance together, since adding to one cell twice running would wait on memory.
    while (j + 4) * <Py_ssize_t>block <= scan.n:
        for i in range(j * block, (j + 1) * block):
            for lane in range(4):
                add_entry(&view, entries[i + lane * block], edges + j + lane + 1, stride)
        j += 4
    for j in range(j, scan.n_blocks):
        for i in range(j * block, min((j + 1) * block, scan.n)):
            add_entry(&view, entries[i], edges + j + 1, stride)


cdef inline void add_entry(
    const View* view, uint32_t entry, amount_t* amounts, Py_ssize_t stride
) noexcept nogil:
    if amount_t is double:
        amounts[view.labels[entry >> 1] * stride] += view.weights[entry >> 1]
    else:
        amounts[view.labels[entry >> 1] * stride] += 1


cdef inline int32_t best_cut(
    Scanner* scanner, const Scan* scan, const amount_t* edges, amount_t known, double charge
) noexcept nogil:
    """The first position that ties with the greatest worth, or -1 if that is too low."""
    cdef double floor = 0 if scan.by_ratio else charge
    cdef double tolerance = TG if scan.by_ratio else TG * scan.view.weight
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
    p = max(j * scan.block, scan.first)
    while worth[p] < best - tolerance:
        p += 1
    return p


cdef inline double open_block(
    Scanner* scanner, const Scan* scan, const amount_t* edges, amount_t known, int32_t j
) noexcept nogil:
    """Write the worth at each position of block `j` that counts, and give the greatest."""
    cdef int32_t p, start = j * scan.block
    cdef int32_t first = max(start, scan.first), stop = min(start + scan.block, scan.last + 1)
    if first >= stop or (scan.n_blocks > 1 and count_new(scan.entries + first, stop - first) == 0):
        return -INFINITY
    cdef double best = walk(scanner, scan, edges + j, known, start, first, stop)
    if not scan.by_ratio:
        return best
    cdef const double* f = scan.view.nlogn
    cdef double sides, whole = unknown_xlogx(scan.view, known)
    best = -INFINITY
    for p in range(first, stop):
        sides = scanner.sides[p] if amount_t is double else f[p] + f[scan.n - p]
        scanner.ratios[p] = scanner.gain[p] / max(whole - sides, 1e-300)
        best = max(best, scanner.ratios[p])
    return best


cdef inline void bound_ratios(
    Scanner* scanner, const Scan* scan, const amount_t* left, amount_t known
) noexcept nogil:
    """Split information is concave, so in a block it is least at one end."""
    cdef double at_start, at_end = split_bits(scan.view, left[0], known)
    cdef double slack = TG * scan.view.weight
    cdef int32_t j
    for j in range(scan.n_blocks):
        at_start, at_end = at_end, split_bits(scan.view, left[j + 1], known)
        scanner.bound[j] = (scanner.bound[j] + slack) / max(min(at_start, at_end) - slack, 1e-100)


cdef inline void bound_blocks(
    Scanner* scanner, const Scan* scan, const amount_t* edges
) noexcept nogil:
    """Bound the gain of the cuts in each block.

    Inside a block, -g(sum l) lies no more than a known sag above its chord. Put the chord in its
    place, and the gain falls apart into a convex term for each class, which is greatest at one
    end of the block.
    """
    cdef int32_t c, j, k = scan.view.k, n_blocks = scan.n_blocks, stride = n_blocks + 1
    cdef const amount_t* row
    cdef const double* slope = scanner.slope
    cdef const double* g = scanner.edge_terms
    cdef double* bound = scanner.bound
    cdef double entropy = scan.entropy
    # With counts, the node's next list of this length has the same chords.
    cdef bint needs_chords = scanner.chords_n != scan.n or scanner.chords_block != scan.block
    scanner.chords_n, scanner.chords_block = scan.n if amount_t is int32_t else 0, scan.block
    needs_chords |= amount_t is double
    both_sides(scanner.edge_terms, scan.view, edges, k + needs_chords, stride)
    if needs_chords:
        draw_chords(scanner, n_blocks, edges + k * stride, g + k * stride)
    for j in range(n_blocks):
        bound[j] = entropy + scanner.chord_start[j]
    for c in range(k):
        row = edges + c * stride
        for j in range(n_blocks):
            bound[j] += max(g[j], g[j + 1] - slope[j] * (row[j + 1] - row[j]))
        g += stride


cdef inline void draw_chords(
    Scanner* scanner, int32_t n_blocks, const amount_t* left, const double* g
) noexcept nogil:
    cdef double* slope = scanner.slope
    cdef double* start = scanner.chord_start
    cdef double width, before, after, known = left[n_blocks]
    cdef int32_t j
    for j in range(n_blocks):
        width = max(<double>(left[j + 1] - left[j]), 1e-100)
        before = max(<double>left[j], width / 3)
        after = max(known - left[j + 1], width / 3)
        slope[j] = (g[j + 1] - g[j]) / width
        # The sag is under width^2 / 8 times the second derivative, and 0.54 width at either end.
        start[j] = 0.1804 * width * width * (before + after) / (before * after) - g[j]


cdef inline void both_sides(
    double* g, const View* view, const amount_t* edges, int32_t n_rows, int32_t stride
) noexcept nogil:
    """Write g(left, total) for each of some rows' edges. Weights need twice the room."""
    cdef const double* f = view.nlogn
    cdef amount_t total
    cdef int32_t row, j, n = n_rows * stride
    for row in range(n_rows):
        total = edges[(row + 1) * stride - 1]
        for j in range(row * stride, (row + 1) * stride):
            if amount_t is double:
                g[j], g[n + j] = edges[j], total - edges[j]
            else:
                g[j] = f[edges[j]] + f[total - edges[j]]
    if amount_t is double:
        xlogx(g, 2 * n)
        for j in range(n):
            g[j] += g[n + j]


cdef inline double walk(
    Scanner* scanner, const Scan* scan, const amount_t* edges, amount_t known, int32_t start,
    int32_t first, int32_t stop,
) noexcept nogil:
    """Write some gains of the block that `edges` and `start` are at, and give the greatest."""
    cdef amount_t* left = <amount_t*>scanner.left
    cdef int32_t c, p
    if amount_t is int32_t and walks_wide(scan.view):
        return walk_steps(scanner, scan, <const int32_t*>edges, start, first, stop)
    for c in range(scan.view.k):
        left[c] = edges[c * (scan.n_blocks + 1)]
    for p in range(start, first):
        add_entry(scan.view, scan.entries[p], left, 1)
    if amount_t is double:
        return walk_weights(scanner, scan, known, first, stop)
    else:
        return walk_counts(scanner, scan, first, stop)


cdef inline double walk_counts(
    Scanner* scanner, const Scan* scan, int32_t first, int32_t stop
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
        gains[p], best = gain, max(best, gain)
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
    """`walk_counts`, sixteen entries at a time."""
    cdef const View* view = scan.view
    # All the short lists that hold every case of a node take the same steps, each in its own order.
    cdef int32_t serial = view.serial if scan.n_blocks == 1 and scan.n == view.n else 0
    if serial == 0 or serial != scanner.steps_serial:
        tabulate_steps(scanner, scan, edges, start, first, stop)
        scanner.steps_serial = serial
    return walk_wide(
        scan.entries + start, stop - start, view.entry_end, view.k, scanner.steps,
        scanner.first_step, scanner.sides, scanner.first_terms, scanner.gain + start)


cdef void tabulate_steps(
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
    Scanner* scanner, const Scan* scan, double known, int32_t first, int32_t stop
) noexcept nogil:
    cdef const double* weights = scan.view.weights
    cdef const uint16_t* labels = scan.view.labels
    cdef const double* total = <double*>scanner.total
    cdef const uint32_t* entries
    cdef double* left = <double*>scanner.left
    cdef double* term = scanner.term
    cdef double* x = scanner.staged
    cdef double gain, changed, terms = scan.entropy, side = 0, best = -INFINITY
    cdef int32_t c, i, n, k = scan.view.k
    for c in range(k):
        x[c], x[k + c] = left[c], total[c] - left[c]
        side += left[c]
    xlogx(x, 2 * k)
    for c in range(k):
        term[c] = x[c] + x[k + c]
        terms += term[c]
    while first < stop:
        n, entries = min(stop - first, STAGE), scan.entries + first
        for i in range(n):
            c = labels[entries[i] >> 1]
            scanner.left_weight[first + i] = x[4 * i] = side
            x[4 * i + 1] = known - side
            side += weights[entries[i] >> 1]
            left[c] += weights[entries[i] >> 1]
            x[4 * i + 2], x[4 * i + 3] = left[c], total[c] - left[c]
        xlogx(x, 4 * n)
        for i in range(n):
            scanner.sides[first + i] = x[4 * i] + x[4 * i + 1]
            gain = terms - (x[4 * i] + x[4 * i + 1]) + UNLESS_CUT[entries[i] & 1]
            scanner.gain[first + i], best = gain, max(best, gain)
            c, changed = labels[entries[i] >> 1], x[4 * i + 2] + x[4 * i + 3]
            terms += changed - term[c]
            term[c] = changed
        first += n
    return best
