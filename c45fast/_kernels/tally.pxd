# Class weights of a set of cases, at a cost that follows the set and not the number of classes.

from libc.stdint cimport int32_t, uint16_t, uint32_t

from .memory cimport Arena
from .store cimport Share
from .table cimport Table
from .vector cimport count_below, has_vectors, weigh_rows

cdef enum:
    FEW_CLASSES = 16
    FEW_WEIGHED_CLASSES = 4


cdef struct Tally:
    const uint16_t* block_labels
    int32_t block_bits
    const int32_t* class_start
    double* weight  # by class; 0 for all but those in `present`
    int32_t* present
    int32_t n_present
    int32_t n_classes


cdef inline Tally new_tally(Table table, Arena arena) except *:
    return Tally(
        table.block_labels, table.block_bits, table.class_start,
        <double*>arena.zeros(table.n_classes, sizeof(double)),
        <int32_t*>arena.empty(table.n_classes + 1, sizeof(int32_t)), 0, table.n_classes)


cdef inline int32_t label_of(const Tally* tally, int32_t row) noexcept nogil:
    """Only small sets of cases ask, so a label for every row would never be in the cache."""
    cdef int32_t label = tally.block_labels[row >> tally.block_bits]
    while row >= tally.class_start[label + 1]:
        label += 1
    return label


cdef inline void add_weight(Tally* tally, int32_t label, double weight) noexcept nogil:
    tally.present[tally.n_present] = label
    tally.n_present += tally.weight[label] == 0
    tally.weight[label] += weight


cdef inline double scaled(double weight, double share) noexcept nogil:
    """A case never fades to nothing, however often it is divided."""
    return max(weight * share, 1e-300)


cdef inline void add_mix(Tally* tally, const Share* mix, int32_t n, double share) noexcept nogil:
    cdef int32_t i
    for i in range(n):
        add_weight(tally, mix[i].label, scaled(mix[i].weight, share))


cdef inline void add_cases(
    Tally* tally, const int32_t* rows, const double* weights, int32_t n
) noexcept nogil:
    cdef int32_t i, first, end
    cdef double weight
    if n <= 4 or n <= tally.n_classes:
        for i in range(n):
            add_weight(tally, label_of(tally, rows[i]), 1 if weights == NULL else weights[i])
    elif weights == NULL and tally.n_classes <= (FEW_CLASSES if has_vectors() else 4):
        count_classes(tally, rows, n)
    elif weights != NULL and tally.n_classes <= FEW_WEIGHED_CLASSES:
        for i in range(tally.n_classes):
            first, end = tally.class_start[i], tally.class_start[i + 1]
            weight = weigh_rows(rows, weights, n, first, end - first)
            if weight > 0:
                add_weight(tally, i, weight)
    else:
        add_runs(tally, rows, weights, n)


cdef inline void count_classes(Tally* tally, const int32_t* rows, int32_t n) noexcept nogil:
    """Rows are numbered by class, so those below each class's end are counted with no lookup."""
    cdef int32_t[FEW_CLASSES + 1] below
    cdef int32_t c, count, k = tally.n_classes
    below[0], below[k] = 0, n
    count_below(<const uint32_t*>rows, n, n, tally.class_start + 1, k - 1, 1, &below[1])
    for c in range(k):
        count = below[c + 1] - below[c]
        tally.present[tally.n_present] = c
        tally.n_present += (tally.weight[c] == 0) & (count > 0)
        tally.weight[c] += count


cdef inline void add_runs(
    Tally* tally, const int32_t* rows, const double* weights, int32_t n
) noexcept nogil:
    """Add cases a run of one class at a time; most are still in order."""
    cdef int32_t label, start, i = 0
    cdef uint32_t first, span
    while i < n:
        label, start = label_of(tally, rows[i]), i
        first = tally.class_start[label]
        span = tally.class_start[label + 1] - first
        while i + 4 <= n and max(
            <uint32_t>rows[i] - first, <uint32_t>rows[i + 1] - first,
            <uint32_t>rows[i + 2] - first, <uint32_t>rows[i + 3] - first,
        ) < span:
            i += 4
        while i < n and <uint32_t>rows[i] - first < span:
            i += 1
        add_weight(tally, label, total_weight(weights, start, i))


cdef inline int32_t take_mix(
    Tally* tally, Share* mix, double* weight, double* errors
) noexcept nogil:
    """Empty the tally into `mix`, and give the number of classes."""
    cdef int32_t i, label, n = tally.n_present
    cdef double total = 0, most = 0
    for i in range(n):
        label = tally.present[i]
        mix[i] = Share(tally.weight[label], label)
        total += tally.weight[label]
        most = max(most, tally.weight[label])
        tally.weight[label] = 0
    weight[0], errors[0], tally.n_present = total, total - most, 0
    return n


cdef inline double total_weight(const double* weights, int32_t start, int32_t stop) noexcept nogil:
    # Four sums, so that each addition need not wait for the last.
    cdef double a = 0, b = 0, c = 0, d = 0
    if weights == NULL:
        return stop - start
    while start + 4 <= stop:
        a += weights[start]
        b += weights[start + 1]
        c += weights[start + 2]
        d += weights[start + 3]
        start += 4
    while start < stop:
        a += weights[start]
        start += 1
    return (a + b) + (c + d)
