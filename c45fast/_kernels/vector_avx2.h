/* The loops of vector.h, eight entries at a time. AVX2 has no masks, so tables stand in for them.
 * Its gathers, and on some processors its masked stores, are slow, and stay out of the loops. */

#define AVX2 static __attribute__((unused, target("avx2,fma,popcnt")))
#define AVX2_INLINE AVX2 inline __attribute__((always_inline))
#define EIGHT(value) _mm256_set1_epi32((int32_t)(value))
#define SIGNS(lanes) ((uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(lanes)))
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define STORE(address, lanes) _mm256_storeu_si256((__m256i *)(address), lanes)
#define LOAD_SOME(address, live) _mm256_maskload_epi32((const int *)(address), live)
#define STORE_SOME(address, live, lanes) _mm256_maskstore_epi32((int *)(address), live, lanes)
#define LANE_NUMBERS _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)
#define FIRST(count) _mm256_cmpgt_epi32(EIGHT(count), LANE_NUMBERS)
#define BITS_IN_NIBBLES(bytes)                                                              \
    _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(                                        \
                            _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4)), \
                        bytes)
#define STAY_IN_MEMORY(array) __asm__("" : "+m"(array)) /* loads beat extracting lanes */

/* A set of lanes, as the orders that move them together and that spread them out again. The sign of
 * an entry of `spread` says whether its lane is in the set. */
typedef struct {
    _Alignas(64) uint32_t together[8];
    uint32_t spread[8];
} c45_set;

static c45_set c45_eights[256], c45_fours[16]; /* four doubles have two lanes each */

static void tabulate_sets(void) {
    for (uint32_t set = 0; set < 256; set++)
        for (uint32_t lane = 0, before = 0; lane < 8; lane++) {
            c45_eights[set].spread[lane] = before | set >> lane << 31;
            if (set >> lane & 1) c45_eights[set].together[before++] = lane;
        }
    for (uint32_t set = 0; set < 16; set++)
        c45_fours[set] =
            c45_eights[3 * ((set & 1) | (set & 2) << 1 | (set & 4) << 2 | (set & 8) << 3)];
}

#define REORDER(lanes, order) _mm256_permutevar8x32_epi32(lanes, LOAD(order))

/* table[indexes[i] >> shift], for eight indexes. */
AVX2_INLINE __m256i look_up_eight(const void *table, const uint32_t *indexes, int shift) {
#define ITEM(i) \
    _mm256_castps_si256(_mm256_broadcast_ss((const float *)table + (indexes[i] >> shift)))
#define PAIR(i) _mm256_blend_epi32(ITEM(i), ITEM(i + 1), 0xaa)
    return _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(2), 0xcc),
                              _mm256_blend_epi32(PAIR(4), PAIR(6), 0xcc), 0xf0);
}

/* Run a block on `eight` entries of a list at a time. The last are a copy, filled up with zeros. */
#define EACH_EIGHT(list, n, ...)                         \
    {                                                    \
        int32_t i = 0;                                   \
        for (; i + 8 < n; i += 8) {                      \
            const uint32_t *eight = list + i;            \
            __VA_ARGS__                                  \
        }                                                \
        uint32_t eight[8];                               \
        STORE(eight, LOAD_SOME(list + i, FIRST(n - i))); \
        STAY_IN_MEMORY(eight);                           \
        __VA_ARGS__                                      \
    }

AVX2 void xlogx_avx2(double *x, int32_t n) {
    int32_t i = 0;
    for (; i + 4 <= n; i += 4) xlogx_portable(x + i, 4);
    if (i < n) {
        double lanes[4];
        STORE(lanes, LOAD_SOME(x + i, FIRST(2 * (n - i))));
        xlogx_portable(lanes, 4);
        x[i] = lanes[0], x[n - 1] = lanes[n - 1 - i], x[(i + n) / 2] = lanes[(n - i) / 2];
    }
}

AVX2 int round_to_steps_avx2(const double *values, int32_t n, double scale, double origin,
                             int32_t *steps) {
    return round_to_steps_portable(values, n, scale, origin, steps);
}

AVX2 int32_t count_new_avx2(const uint32_t *list, int32_t n) {
    int32_t count = 0, i = 0;
    for (; i + 32 < n; i += 32) {
        __m256i bits = _mm256_slli_epi32(LOAD(list + i), 31);
        for (int j = 1; j < 4; j++)
            bits |= _mm256_slli_epi32(LOAD(list + i + 8 * j) & EIGHT(1), 31 - 8 * j);
        count += COUNT(_mm256_movemask_epi8(bits));
    }
    for (int j = 0; j < 4; j++, i += 8)
        count += COUNT(SIGNS(_mm256_slli_epi32(LOAD_SOME(list + i, FIRST(n - i)), 31)));
    return count;
}

/* Twice the number of sixteen entries that are below a bound. */
#define TWICE_BELOW(a, b, bound) \
    COUNT(_mm256_movemask_epi8(  \
        _mm256_packs_epi32(_mm256_cmpgt_epi32(bound, a), _mm256_cmpgt_epi32(bound, b))))

AVX2 void count_below_avx2(const uint32_t *list, int32_t n, int32_t block, const int32_t *bounds,
                           int32_t n_bounds, int32_t stride, int32_t *counts) {
    int32_t whole = (n - 1) & ~15;
    __m256i last[2];
    for (int j = 0; j < 2; j++) {
        __m256i live = FIRST(n - whole - 8 * j);
        last[j] = LOAD_SOME(list + whole + 8 * j, live) | _mm256_srli_epi32(~live, 1);
    }
    for (int32_t b = 0; b < n_bounds; b++) {
        __m256i bound = EIGHT(bounds[b]);
        int32_t i = 0, *out = counts + b * stride;
        uint32_t twice = 0;
        for (int32_t stop = block; stop < n; stop += block) {
            for (; i < stop; i += 16) {
                if (b == 0) AHEAD(list + i);
                twice += TWICE_BELOW(LOAD(list + i), LOAD(list + i + 8), bound);
            }
            *out++ = (int32_t)(twice / 2);
        }
        for (; i < whole; i += 16) twice += TWICE_BELOW(LOAD(list + i), LOAD(list + i + 8), bound);
        *out = (int32_t)((twice + TWICE_BELOW(last[0], last[1], bound)) / 2);
    }
}

AVX2 double weigh_rows_avx2(const int32_t *rows, const double *weights, int32_t n, uint32_t first,
                            uint32_t span) {
    __m256d sum[2] = {{0}, {0}};
#define WEIGH_ROWS(live)                                                                     \
    for (int half = 0; half < 2; half++) {                                                   \
        __m256i row = _mm256_sub_epi32(LOAD_SOME(rows + i, live), EIGHT(first + INT32_MIN)); \
        __m256i mine = live & _mm256_cmpgt_epi32(EIGHT(span + INT32_MIN), row);              \
        mine = _mm256_cvtepi32_epi64(half ? _mm256_extracti128_si256(mine, 1)                \
                                          : _mm256_castsi256_si128(mine));                   \
        sum[half] += _mm256_maskload_pd(weights + i + 4 * half, mine);                       \
    }
    int32_t i = 0;
    for (; i + 8 < n; i += 8) WEIGH_ROWS(EIGHT(-1));
    WEIGH_ROWS(FIRST(n - i));
    double sums[8];
    memcpy(sums, sum, sizeof sums);
    return add_eight(sums);
}

AVX2 void weigh_blocks_avx2(const uint32_t *list, int32_t n, int32_t block, const double *tagged,
                            int32_t k, int32_t stride, double *edges) {
    for (int32_t first = 0; first <= k; first += 4) {
        /* The lane after the last class looks at no bit of the tag, and so takes every case. */
        __m256i label = _mm256_setr_epi64x(0, 1, 2, 3) + first;
        __m256i tag = _mm256_cmpgt_epi64(_mm256_set1_epi64x(k), label) & C45_TAG;
        __m256d sum[4] = {{0}};
        label &= tag;
#define WEIGH_ONE(j, entry)                                                     \
    {                                                                           \
        __m256i weight = (__m256i)_mm256_broadcast_sd(tagged + ((entry) >> 1)); \
        sum[j] += (__m256d)(weight & _mm256_cmpeq_epi64(weight & tag, label));  \
    }
        double *out = edges + first * (size_t)stride;
        for (int32_t i = 0, stop = 0;; out++) {
            for (; i + 4 <= stop; i += 4) {
                AHEAD(list + i);
                for (int j = 0; j < 4; j++) WEIGH_ONE(j, list[i + j]);
            }
            for (; i < stop; i++) WEIGH_ONE(0, list[i]);
            __m256d lanes = (sum[0] + sum[1]) + (sum[2] + sum[3]);
            for (int32_t c = 0; c < 4; c++)
                if (first + c <= k) out[c * (size_t)stride] = lanes[c];
            if (stop == n) break;
            stop = n - stop < block ? n : stop + block;
        }
    }
}

AVX2_INLINE __m256 rough_xlogx_avx2(__m256 x) {
    x = _mm256_max_ps(x, _mm256_set1_ps(1e-20f));
    __m256 mantissa = (__m256)(((__m256i)x & EIGHT(0x007fffff)) | EIGHT(0x3f800000));
    __m256 log = _mm256_set1_ps(C45_ROUGH_LOG[0]);
    for (int i = 1; i < 5; i++)
        log = _mm256_fmadd_ps(log, mantissa, _mm256_set1_ps(C45_ROUGH_LOG[i]));
    __m256i exponent = _mm256_sub_epi32(_mm256_srli_epi32((__m256i)x, 23), EIGHT(127));
    return x * (log + _mm256_cvtepi32_ps(exponent));
}

AVX2_INLINE __m256 running_sums(__m256 x) {
    x += (__m256)_mm256_slli_si256((__m256i)x, 4);
    x += (__m256)_mm256_slli_si256((__m256i)x, 8);
    return x + _mm256_permute_ps(_mm256_permute2f128_ps(x, x, 0x08), 0xff);
}

AVX2_INLINE float rough_gain_of_avx2(const uint32_t *list, int32_t n, const float *tagged,
                                     int32_t k, float least, float slack, int32_t *tried) {
    const __m256 zero = _mm256_setzero_ps(), never = _mm256_set1_ps(-__builtin_inff());
    __m256 left[C45_MOST_SCREENED_CASES / 8][C45_MOST_SCREENED], total[C45_MOST_SCREENED];
    for (int32_t c = 0; c < k; c++) total[c] = zero;
    EACH_EIGHT(list, n, {
        __m256i weight = look_up_eight(tagged, eight, 1) & FIRST(n - i);
        for (int32_t c = 0; c < k; c++) {
            __m256i is_its = _mm256_cmpeq_epi32(weight & EIGHT(C45_MOST_SCREENED - 1), EIGHT(c));
            __m256 sum = running_sums((__m256)(weight & is_its));
            left[i / 8][c] = total[c] + sum;
            total[c] += _mm256_permutevar8x32_ps(sum, EIGHT(7));
        }
    });
    __m256 known = zero, entropy = zero, best = never;
    for (int32_t c = 0; c < k; c++) known += total[c], entropy -= rough_xlogx_avx2(total[c]);
    int32_t n_tried = 0;
    for (int32_t i = 0; i + 1 < n; i += 8) {
        __m256 low = zero;
        for (int32_t c = 0; c < k; c++) low += left[i / 8][c];
        __m256 high = known - low, side = _mm256_min_ps(low, high);
        __m256i cuts = _mm256_slli_epi32(LOAD_SOME(list + i + 1, FIRST(n - i - 1)), 31);
        cuts &= (__m256i)(side >= least - slack);
        if (!SIGNS(cuts)) continue;
        n_tried += COUNT(SIGNS(cuts & (__m256i)(side >= least + slack)));
        __m256 gain = -(rough_xlogx_avx2(low) + rough_xlogx_avx2(high));
        for (int32_t c = 0; c < k; c++)
            gain += rough_xlogx_avx2(left[i / 8][c]) + rough_xlogx_avx2(total[c] - left[i / 8][c]);
        best = _mm256_max_ps(best, _mm256_blendv_ps(never, gain, (__m256)cuts));
    }
    *tried = n_tried;
    best += entropy + rough_xlogx_avx2(known);
    best = _mm256_max_ps(best, _mm256_permute2f128_ps(best, best, 1));
    best = _mm256_max_ps(best, _mm256_permute_ps(best, 0x4e));
    return _mm256_max_ps(best, _mm256_permute_ps(best, 0xb1))[0];
}

AVX2 float rough_gain_avx2(const uint32_t *list, int32_t n, const float *tagged, int32_t k,
                           float least, float slack, int32_t *tried) {
    return k == 2   ? rough_gain_of_avx2(list, n, tagged, 2, least, slack, tried)
           : k == 3 ? rough_gain_of_avx2(list, n, tagged, 3, least, slack, tried)
                    : rough_gain_of_avx2(list, n, tagged, k, least, slack, tried);
}

#define AS_ENTRIES(cases, old) (_mm256_slli_epi32(cases, 1) | ((old) & EIGHT(1)))

AVX2 void renumber_avx2(const uint32_t *list, int32_t n, const int32_t *place, int32_t n_places,
                        uint32_t *out) {
    (void)n_places;
    EACH_EIGHT(list, n, {
        AHEAD(list + i);
        STORE(out + i, AS_ENTRIES(look_up_eight(place, eight, 1), LOAD(eight)));
    });
}

AVX2 void note_sides_avx2(const int32_t *place, int32_t n, int32_t n_low, uint32_t *sides) {
    for (int32_t i = 0, before = 0; i < n; i += 8) {
        uint32_t low = SIGNS(_mm256_cmpgt_epi32(EIGHT(n_low), LOAD_SOME(place + i, FIRST(n - i))));
        sides[i / 8] = (uint32_t)before << 8 | low;
        before += COUNT(low);
    }
}

AVX2 void renumber_by_sides_avx2(const uint32_t *list, int32_t n, const uint32_t *sides,
                                 int32_t n_low, uint32_t *out) {
    EACH_EIGHT(list, n, {
        AHEAD(list + i), AHEAD(out + i);
        __m256i from = _mm256_srli_epi32(LOAD(eight), 1), word = look_up_eight(sides, eight, 4);
        __m256i bit = _mm256_sllv_epi32(EIGHT(1), from & EIGHT(7));
        __m256i earlier = word & _mm256_sub_epi32(bit, EIGHT(1));
        __m256i low = _mm256_add_epi32(BITS_IN_NIBBLES(earlier & EIGHT(15)),
                                       BITS_IN_NIBBLES(_mm256_srli_epi32(earlier, 4)));
        low = _mm256_add_epi32(low, _mm256_srli_epi32(word, 8));
        __m256i high = _mm256_sub_epi32(_mm256_add_epi32(from, EIGHT(n_low)), low);
        __m256i to = _mm256_blendv_epi8(high, low, _mm256_cmpeq_epi32(word & bit, bit));
        STORE(out + i, AS_ENTRIES(to, LOAD(eight)));
    });
}

AVX2_INLINE int32_t keep_eights(const uint32_t *list, int32_t n, uint32_t n_unknown, uint32_t start,
                                uint32_t size, uint32_t *out) {
    const uint32_t *stop = list + n;
    uint32_t carry = 0, spare[16], *to = out, *full = out + n_unknown + size;
#define KEEP_EIGHT(live)                                                                          \
    {                                                                                             \
        __m256i entries = LOAD(list), moved = _mm256_sub_epi32(entries, EIGHT(start << 1));       \
        __m256i stay = ~moved & _mm256_sub_epi32(moved, EIGHT(size << 1)); /* in its signs */     \
        if (n_unknown) {                                                                          \
            __m256i unknown = _mm256_cmpgt_epi32(EIGHT(n_unknown << 1), entries);                 \
            moved = _mm256_sub_epi32(entries, ~unknown & EIGHT((start - n_unknown) << 1));        \
            stay |= unknown;                                                                      \
        }                                                                                         \
        /* Addition carries the `is_new` of dropped entries along to the next kept one. */        \
        uint32_t keep = SIGNS(stay & live), dropped = keep ^ 0xff;                                \
        carry += dropped + (dropped & SIGNS(_mm256_slli_epi32(entries, 31)));                     \
        const uint32_t *order = c45_eights[keep].together;                                        \
        STORE(to,                                                                                 \
              REORDER(moved, order) | (_mm256_srlv_epi32(EIGHT(carry), LOAD(order)) & EIGHT(1))); \
        to += COUNT(keep);                                                                        \
        carry >>= 8;                                                                              \
    }
    for (; list + 8 <= stop && to + 8 <= full; list += 8) {
        AHEAD(to);
        KEEP_EIGHT(EIGHT(-1));
    }
    /* Under eight are still to come, and a whole vector might overrun the child's list. */
    uint32_t *rest = to;
    for (to = spare; list < stop; list += 8) KEEP_EIGHT(FIRST(stop - list));
    STORE_SOME(rest, FIRST(to - spare), LOAD(spare));
    return (int32_t)((rest - out) + (to - spare));
}

AVX2 int32_t keep_avx2(const uint32_t *list, int32_t n, uint32_t n_unknown, uint32_t start,
                       uint32_t size, uint32_t *out) {
    return n_unknown ? keep_eights(list, n, n_unknown, start, size, out)
                     : keep_eights(list, n, 0, start, size, out);
}

AVX2 int32_t pick_avx2(const uint32_t *codes, int32_t n, uint32_t low, uint32_t high,
                       const int32_t *rows, const double *weights, int32_t *rows_out,
                       double *weights_out, int32_t *place, int32_t at) {
#define PICK_EIGHT(count, load, store_places)                                                    \
    {                                                                                            \
        __m256i live = FIRST(count), code = _mm256_sub_epi32(load(codes + i, live), EIGHT(low)); \
        __m256i is_picked = _mm256_cmpeq_epi32(_mm256_min_epu32(code, EIGHT(high - low)), code); \
        uint32_t picked = SIGNS(is_picked &= live);                                              \
        STORE(rows_out + at, REORDER(load(rows + i, live), c45_eights[picked].together));        \
        __m256i to = _mm256_add_epi32(LOAD(c45_eights[picked].spread), EIGHT(at + INT32_MIN));   \
        if (place) store_places;                                                                 \
        for (int half = 0; weights && half < 8; half += 4)                                       \
            STORE(weights_out + at + (half ? COUNT(picked & 15) : 0),                            \
                  REORDER(load(weights + i + half, FIRST(2 * ((count) - half))),                 \
                          c45_fours[picked >> half & 15].together));                             \
        at += COUNT(picked);                                                                     \
    }
#define LOAD_ALL(address, live) LOAD(address)
    int32_t i = 0;
    for (; i + 8 <= n; i += 8)
        PICK_EIGHT(8, LOAD_ALL,
                   STORE(place + i, _mm256_blendv_epi8(LOAD(place + i), to, is_picked)));
    if (i < n) PICK_EIGHT(n - i, LOAD_SOME, STORE_SOME(place + i, is_picked, to));
    return at;
}

AVX2 void count_lanes_avx2(const void *pack, const int32_t *rows, int32_t n, int32_t n_codes,
                           int32_t *below, int32_t *totals) {
    const __m128i *packed = pack;
    __m256i cases[C45_RUN / 2 + 1];
    for (int32_t start = 0; start < n; start += C45_RUN) {
        int32_t size = n - start < C45_RUN ? n - start : C45_RUN, ahead = start + size;
        const int32_t *row = rows + start;
#define CASE(i) _mm_loadu_si128(packed + row[i])
        for (int32_t i = 0; i + 1 < size; i += 2)
            cases[i / 2] = _mm256_set_m128i(CASE(i + 1), CASE(i));
        cases[size / 2] = _mm256_set_m128i(_mm_set1_epi8(INT8_MAX), CASE(size - 1));
        /* Four codes at a time, so that their sums do not wait on one another. */
        for (int32_t first = 0; first < n_codes; first += 4) {
            __m256i above[4], sum[4] = {{0}};
            for (int j = 0; j < 4; j++) above[j] = _mm256_set1_epi8((char)(first + j + 1));
            for (int32_t i = 0; i < (size + 1) / 2; i++) {
                for (int j = 0; j < 4; j++)
                    sum[j] = _mm256_sub_epi8(sum[j], _mm256_cmpgt_epi8(above[j], cases[i]));
                if (ahead < n) c45_prefetch(packed + rows[ahead++]);
            }
            for (int j = 0; j < 4; j++) {
                __m128i bytes = _mm_add_epi8(_mm256_castsi256_si128(sum[j]),
                                             _mm256_extracti128_si256(sum[j], 1));
                for (int32_t half = 0, at = 16 * (first + j); half < 2; half++, at += 8) {
                    __m256i counts = _mm256_cvtepu8_epi32(half ? _mm_srli_si128(bytes, 8) : bytes);
                    STORE(totals + at, _mm256_add_epi32(counts, LOAD(totals + at)));
                    STORE(below + at, start ? _mm256_add_epi32(counts, LOAD(below + at)) : counts);
                }
            }
        }
    }
}

AVX2 void tabulate_sides_avx2(const double *f, int32_t left, int32_t right, int32_t n, int as_steps,
                              double *out) {
#define FOUR_SIDES(i)                  \
    (_mm256_loadu_pd(f + left + (i)) + \
     _mm256_permute4x64_pd(_mm256_loadu_pd(f + right - (i) - 3), 0x1b))
    int32_t i = 0;
    do {
        for (int32_t j = i; j < i + 8; j += 4)
            _mm256_storeu_pd(out + j, as_steps ? FOUR_SIDES(j + 1) - FOUR_SIDES(j) : FOUR_SIDES(j));
    } while ((i += 8) < n);
}

/* With two classes, each one's next steps are spread over the lanes of its cases. */
AVX2_INLINE void steps_of_two(__m256i entries, const int32_t *class_ends, const double **next,
                              __m256d *step) {
    uint32_t firsts = SIGNS(_mm256_cmpgt_epi32(EIGHT(class_ends[0]), entries));
    for (int half = 0; half < 2; half++) {
        uint32_t set = firsts >> 4 * half & 15;
        step[half] = _mm256_blendv_pd((__m256d)REORDER(LOAD(next[1]), c45_fours[set ^ 15].spread),
                                      (__m256d)REORDER(LOAD(next[0]), c45_fours[set].spread),
                                      (__m256d)LOAD(c45_fours[set].spread));
        next[0] += COUNT(set), next[1] += 4 - COUNT(set);
    }
}

/* With more, a lane has four bits for each of eight classes, which count the cases before it. */
AVX2_INLINE void steps_of_many(__m256i entries, const int32_t *class_ends, int32_t k, int n_banks,
                               const double *steps, __m256i *cursors, __m256d *step) {
    __m256i label = EIGHT(k - 1), index = EIGHT(0);
    for (int32_t c = 0; c + 1 < k; c++)
        label = _mm256_add_epi32(label, _mm256_cmpgt_epi32(EIGHT(class_ends[c]), entries));
    for (int bank = 0; bank < n_banks; bank++) {
        __m256i shift = _mm256_slli_epi32(label ^ EIGHT(8 * bank), 2);
        __m256i own = _mm256_sllv_epi32(EIGHT(1), shift), counts = own;
        counts = _mm256_add_epi32(counts, _mm256_slli_si256(counts, 4));
        counts = _mm256_add_epi32(counts, _mm256_slli_si256(counts, 8));
        counts = _mm256_add_epi32(
            counts, _mm256_shuffle_epi32(_mm256_permute2x128_si256(counts, counts, 0x08), 0xff));
        __m256i before = _mm256_srlv_epi32(_mm256_sub_epi32(counts, own), shift) & EIGHT(15);
        __m256i at = _mm256_add_epi32(_mm256_permutevar8x32_epi32(cursors[bank], label), before);
        index = bank ? _mm256_blendv_epi8(at, index, _mm256_cmpgt_epi32(EIGHT(8), label)) : at;
        __m256i passed = _mm256_srlv_epi32(_mm256_permutevar8x32_epi32(counts, EIGHT(7)),
                                           _mm256_slli_epi32(LANE_NUMBERS, 2));
        cursors[bank] = _mm256_add_epi32(cursors[bank], passed & EIGHT(15));
    }
    uint32_t indexes[8];
    STORE(indexes, index);
    STAY_IN_MEMORY(indexes);
#define STEP(i) _mm256_broadcast_sd(steps + indexes[4 * half + i])
    for (int half = 0; half < 2; half++)
        step[half] = _mm256_blend_pd(_mm256_blend_pd(STEP(0), STEP(1), 2),
                                     _mm256_blend_pd(STEP(2), STEP(3), 8), 12);
}

AVX2_INLINE double walk_eights(int n_banks, const uint32_t *list, int32_t n,
                               const int32_t *class_ends, int32_t k, const double *steps,
                               const int32_t *first_steps, const double *sides, double terms,
                               double *gains) {
    const double *next[2];
    __m256i cursors[2];
    if (n_banks == 0) next[0] = steps + first_steps[0], next[1] = steps + first_steps[1];
    for (int bank = 0; bank < n_banks; bank++)
        cursors[bank] = LOAD_SOME(first_steps + 8 * bank, FIRST(k - 8 * bank));
    const __m256d zero = _mm256_setzero_pd(), never = _mm256_set1_pd(-__builtin_inf());
    __m256d running = _mm256_set1_pd(terms), best = never, step[2];
    for (int32_t i = 0; i < n; i += 8) {
        __m256i entries = LOAD_SOME(list + i, FIRST(n - i));
        uint32_t is_cut = SIGNS(_mm256_slli_epi32(entries, 31));
        if (n_banks == 0)
            steps_of_two(entries, class_ends, next, step);
        else
            steps_of_many(entries, class_ends, k, n_banks, steps, cursors, step);
        for (int half = 0; half < 2; half++, is_cut >>= 4) {
            __m256d before = _mm256_unpacklo_pd(zero, step[half]), pairs = step[half] + before;
            __m256d lower = _mm256_permute_pd(_mm256_permute2f128_pd(pairs, pairs, 0x08), 15);
            __m256d gain = running + (before + lower) - _mm256_loadu_pd(sides + i + 4 * half);
            gain = _mm256_blendv_pd(never, gain, (__m256d)LOAD(c45_fours[is_cut & 15].spread));
            _mm256_storeu_pd(gains + i + 4 * half, gain);
            best = _mm256_max_pd(best, gain);
            running += _mm256_permute4x64_pd(pairs + lower, 0xff);
        }
    }
    best = _mm256_max_pd(best, _mm256_permute2f128_pd(best, best, 1));
    return best[0] > best[1] ? best[0] : best[1];
}

AVX2 double walk_avx2(const uint32_t *list, int32_t n, const int32_t *class_ends, int32_t k,
                      const double *steps, const int32_t *first_steps, const double *sides,
                      double terms, double *gains) {
#define WALK(n_banks) \
    walk_eights(n_banks, list, n, class_ends, k, steps, first_steps, sides, terms, gains)
    return k == 2 ? WALK(0) : k <= 8 ? WALK(1) : WALK(2);
}
