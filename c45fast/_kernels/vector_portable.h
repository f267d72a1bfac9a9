/* The loops of vector.h in plain C. */

#define LOOK_UP_ONE(type, table, indexes, shift)                       \
    {                                                                  \
        uint32_t item = ((const type *)(table))[indexes[i] >> shift]; \
        STAY_SCALAR(item);                                             \
        out[i++] = item;                                               \
    }
#define LOOK_UP(type, table, indexes, shift)                                       \
    for (ptrdiff_t i = 0; i < n;) {                                                \
        while (i + 16 <= n) {                                                      \
            AHEAD(indexes + i), AHEAD(out + i);                                    \
            UNROLLED for (int j = 0; j < 16; j++) LOOK_UP_ONE(type, table, indexes, shift) \
        }                                                                          \
        while (i < n) LOOK_UP_ONE(type, table, indexes, shift)                     \
    }

static inline void c45_gather(const void *codes, int32_t width, const int32_t *rows, int32_t n,
                              uint32_t *out) {
    if (width == 1) {
        LOOK_UP(uint8_t, codes, rows, 0)
    } else if (width == 2) {
        LOOK_UP(uint16_t, codes, rows, 0)
    } else {
        LOOK_UP(uint32_t, codes, rows, 0)
    }
}

/* Plain arithmetic, so that it vectorises and rounds alike everywhere. Good to about 2 ulp. */
C45_INLINE void xlogx_portable(double *x, int32_t n) {
    for (int32_t i = 0; i < n; i++) {
        double value = x[i] > 1e-300 ? x[i] : 1e-300, mantissa, exponent;
        uint64_t bits, high;
        memcpy(&bits, &value, 8);
        high = (bits + 0x00095f619980c433u) >> 52; /* centres the mantissa on 1 */
        bits -= (high - 1023) << 52;
        high |= 0x4330000000000000u;
        memcpy(&mantissa, &bits, 8);
        memcpy(&exponent, &high, 8);
        exponent -= 0x1p52 + 1023;
        /* ln(mantissa) = 2 atanh(s) */
        double s = (mantissa - 1) / (mantissa + 1), q = s * s, q2 = q * q, q4 = q2 * q2;
        double head = (1 + q * (1. / 3)) + q2 * (1. / 5 + q * (1. / 7));
        double body = (1. / 9 + q * (1. / 11)) + q2 * (1. / 13 + q * (1. / 15));
        double series = head + q4 * (body + q4 * (1. / 17 + q * (1. / 19)));
        x[i] = value * (exponent + s * series * 2.8853900817779268);
    }
}

/* Exact below 2^51 in size. */
C45_INLINE double c45_nearest_whole(double x) { return (x + 0x1.8p52) - 0x1.8p52; }

C45_INLINE int round_to_steps_portable(const double *values, int32_t n, double scale,
                                       double origin, int32_t *steps) {
    int64_t strays = 0;
    for (int32_t i = 0; i < n; i++) {
        double whole = c45_nearest_whole(values[i] * scale), back = whole / scale;
        strays |= (back < values[i]) | (back > values[i]);
        steps[i] = (int32_t)(whole > origin ? whole - origin : 0);
    }
    return strays != 0;
}

C45_INLINE int32_t count_new_portable(const uint32_t *list, int32_t n) {
    int32_t count = 0;
    for (int32_t i = 0; i < n; i++) count += list[i] & 1;
    return count;
}

C45_INLINE void count_below_portable(const uint32_t *list, int32_t n, int32_t block,
                                     const int32_t *bounds, int32_t n_bounds, int32_t stride,
                                     int32_t *counts) {
    for (int32_t b = 0; b < n_bounds; b++) {
        int32_t count = 0, bound = bounds[b], *out = counts + b * stride;
        for (int32_t start = 0; start < n; start += block) {
            int32_t stop = n - start < block ? n : start + block;
            for (int32_t i = start; i < stop; i++) count += (int32_t)list[i] < bound;
            *out++ = count;
        }
    }
}

/* Eight running sums, added up in one fixed order, so that both versions round alike. */
C45_INLINE double add_eight(const double *s) {
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

C45_INLINE double weigh_rows_portable(const int32_t *rows, const double *weights, int32_t n,
                                      uint32_t first, uint32_t span) {
    double sums[8] = {0};
    int32_t i = 0;
    for (; i + 8 <= n; i += 8) {
        ROLLED for (int j = 0; j < 8; j++)
            sums[j] += weights[i + j] * (int32_t)((uint32_t)rows[i + j] - first < span);
    }
    for (; i < n; i++) sums[i & 7] += weights[i] * ((uint32_t)rows[i] - first < span);
    return add_eight(sums);
}

C45_INLINE void renumber_portable(const uint32_t *list, int32_t n, const int32_t *place,
                                  int32_t n_places, uint32_t *out) {
    (void)n_places;
    LOOK_UP(int32_t, place, list, 1)
    for (int32_t i = 0; i < n; i++) out[i] = out[i] << 1 | (list[i] & 1);
}

C45_INLINE int32_t keep_rest(const uint32_t *list, int32_t n, uint32_t n_unknown, uint32_t start,
                             uint32_t size, uint32_t *out, uint32_t kept, uint32_t is_new) {
    uint32_t shift = (start - n_unknown) << 1;
    /* Stopping when full keeps the unconditional store inside `out`. */
    for (int32_t i = 0; i < n && kept < n_unknown + size; i++) {
        uint32_t entry = list[i], known = (entry >> 1) - start < size;
        uint32_t keep = known | ((entry >> 1) < n_unknown);
        is_new |= entry & 1;
        out[kept] = (entry - (shift & (0 - known))) | is_new;
        kept += keep;
        is_new &= keep - 1;
    }
    return (int32_t)kept;
}

C45_INLINE int32_t keep_portable(const uint32_t *list, int32_t n, uint32_t n_unknown,
                                 uint32_t start, uint32_t size, uint32_t *out) {
    return n_unknown ? keep_rest(list, n, n_unknown, start, size, out, 0, 0)
                     : keep_rest(list, n, 0, start, size, out, 0, 0);
}

static inline void c45_split(const uint32_t *codes, int32_t n, uint32_t cut,
                             const int32_t *rows, const double *weights, int32_t *rows_out,
                             double *weights_out, int32_t *place, int32_t *ends) {
    int32_t unknown = 0, low = 0, high = 0;
    for (int32_t i = 0; i < n; i++) {
        low += codes[i] == 0;
        high += codes[i] <= cut;
    }
    for (int32_t i = 0; i < n; i++) {
        int32_t is_unknown = codes[i] == 0, is_high = codes[i] > cut;
        int32_t to = low + ((high - low) & -is_high) + ((unknown - low) & -is_unknown);
        rows_out[to] = rows[i];
        if (weights) weights_out[to] = weights[i];
        if (place) place[i] = to;
        unknown += is_unknown;
        high += is_high;
        low += 1 - is_unknown - is_high;
    }
    ends[0] = unknown, ends[1] = low, ends[2] = high;
}

/* A weight may carry its case's class in these last bits, which saves a second lookup. */
enum { C45_TAG = 15 };
enum { C45_MOST_WALKED = 16, C45_MOST_SCREENED = 8 }; /* classes */
enum { C45_MOST_SCREENED_CASES = 1024 };

/* At most this many cases are counted at once, so that a count fits a byte. */
enum { C45_RUN = 252 };

C45_INLINE void count_lanes_portable(const void *pack, const int32_t *rows, int32_t n,
                                     int32_t n_codes, int32_t *below, int32_t *totals) {
    uint8_t cases[C45_RUN][16];
    memset(below, 0, n_codes * 16 * sizeof *below);
    for (int32_t start = 0; start < n; start += C45_RUN) {
        int32_t size = n - start < C45_RUN ? n - start : C45_RUN;
        for (int32_t i = 0; i < size; i++)
            memcpy(cases[i], (const uint8_t *)pack + 16 * (size_t)rows[start + i], 16);
        /* Four codes at a time, so that their sums do not wait on one another. */
        for (int32_t first = 0; first < n_codes; first += 4) {
            uint8_t counts[4][16] = {{0}};
            for (int32_t i = 0; i < size; i++) {
                ROLLED for (int lane = 0; lane < 16; lane++)
                    for (int j = 0; j < 4; j++)
                        counts[j][lane] += (int8_t)cases[i][lane] < (int8_t)(first + j + 1);
            }
            for (int j = 0; j < 4; j++) {
                ROLLED for (int lane = 0; lane < 16; lane++)
                    below[16 * (first + j) + lane] += counts[j][lane];
            }
        }
    }
    for (int32_t i = 0; i < 16 * n_codes; i++) totals[i] += below[i];
}
