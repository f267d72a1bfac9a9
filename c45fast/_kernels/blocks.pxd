# Counting a sorted list's classes in blocks, and bounding the gain inside each; see scan.pyx.

from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .scanner cimport Scan, Scanner, add_entry
from .store cimport TG
from .vector cimport MOST_WALKED, TAG, count_below, has_vectors, is_wide, weigh_blocks, xlogx
from .view cimport View, amount_t, unknown_xlogx, walks_by_vectors

cdef enum:
    FEWEST_BLOCKS = 16  # a shorter list is sooner walked whole, if that is by vectors


cdef inline int32_t usual_block(int32_t n, int32_t k) noexcept nogil:
    """Chance moves counts by about sqrt(n), so much longer blocks give bounds of no use."""
    return 16 * (1 + k // 4 + <int32_t>(sqrt(n) / 48))


cdef inline int32_t block_size(const View* view, int32_t n) noexcept nogil:
    if n < 96:
        return n
    cdef int32_t size = usual_block(n, view.k)
    if view.weights == NULL:
        return size if n >= (FEWEST_BLOCKS if walks_by_vectors(view) else 6) * size else n
    # Slivers of cases move the gain little, however many they are.
    return min(n, max(size, <int32_t>(n / (1 + 3 * sqrt(view.weight))) + 3 & ~3))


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
    if amount_t is int32_t and k <= (24 if is_wide() else MOST_WALKED if has_vectors() else 6):
        # Cases are numbered by class, so counting those below each class's end needs no lookup.
        # A node that is walked by vectors has no labels to look up.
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

    if amount_t is double and has_vectors() and k <= (TAG + 1 if is_wide() else 7):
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


cdef inline void tag_weights(Scanner* scanner, const View* view) noexcept nogil:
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


cdef inline void bound_ratios(
    Scanner* scanner, const Scan* scan, const amount_t* left, amount_t known
) noexcept nogil:
    """Split information is concave, so in a block it is least at one end."""
    cdef double* g = scanner.edge_terms
    cdef double slack = TG * scan.view.weight, whole = unknown_xlogx(scan.view, known)
    cdef int32_t j
    both_sides(g, scan.view, left, 1, scan.n_blocks + 1)
    for j in range(scan.n_blocks):
        scanner.bound[j] = (scanner.bound[j] + slack) / max(
            whole - max(g[j], g[j + 1]) - slack, 1e-100)
