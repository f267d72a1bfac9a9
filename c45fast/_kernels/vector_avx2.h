/* The loops of vector.h, eight entries at a time. Most are the portable ones, compiled anew. */

#define AVX2 static __attribute__((unused, target("avx2,popcnt")))
#define EIGHT(value) _mm256_set1_epi32((int32_t)(value))
#define SIGNS(lanes) (uint32_t) _mm256_movemask_ps(_mm256_castsi256_ps(lanes))

AVX2 void xlogx_avx2(double *x, int32_t n) { xlogx_portable(x, n); }

AVX2 int round_to_steps_avx2(const double *values, int32_t n, double scale, double origin,
                             int32_t *steps) {
    return round_to_steps_portable(values, n, scale, origin, steps);
}

AVX2 int32_t count_new_avx2(const uint32_t *list, int32_t n) { return count_new_portable(list, n); }

AVX2 void count_below_avx2(const uint32_t *list, int32_t n, int32_t block, const int32_t *bounds,
                           int32_t n_bounds, int32_t stride, int32_t *counts) {
    for (int32_t b = 0; b < n_bounds; b++) {
        int32_t count = 0, i = 0, *out = counts + b * stride;
        __m256i bound = EIGHT(bounds[b]);
        while (i < n) {
            int32_t stop = n - i < block ? n : i + block;
            for (; i + 8 <= stop; i += 8)
                count += COUNT(SIGNS(_mm256_cmpgt_epi32(bound, _mm256_loadu_si256((void *)(list + i)))));
            for (; i < stop; i++) count += (int32_t)list[i] < bounds[b];
            *out++ = count;
        }
    }
}

AVX2 double weigh_rows_avx2(const int32_t *rows, const double *weights, int32_t n, uint32_t first,
                            uint32_t span) {
    return weigh_rows_portable(rows, weights, n, first, span);
}

AVX2 void renumber_avx2(const uint32_t *list, int32_t n, const int32_t *place, int32_t n_places,
                        uint32_t *out) {
    renumber_portable(list, n, place, n_places, out);
}

/* For each set of lanes, their numbers in order, four bits each. */
static uint32_t c45_chosen_lanes[256];

static void list_chosen_lanes(void) {
    for (uint32_t set = 0; set < 256; set++)
        for (int lane = 7; lane >= 0; lane--)
            if (set >> lane & 1) c45_chosen_lanes[set] = c45_chosen_lanes[set] << 4 | lane;
}

AVX2 int32_t keep_avx2(const uint32_t *list, int32_t n, uint32_t n_unknown, uint32_t start,
                       uint32_t size, uint32_t *out) {
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    uint32_t kept = 0, carry = 0;
    int32_t i = 0;
    for (; i + 8 <= n && kept + 8 <= n_unknown + size; i += 8) {
        __m256i entries = _mm256_loadu_si256((void *)(list + i));
        __m256i places = _mm256_srli_epi32(entries, 1);
        __m256i known = _mm256_andnot_si256(_mm256_cmpgt_epi32(EIGHT(start), places),
                                            _mm256_cmpgt_epi32(EIGHT(start + size), places));
        uint32_t keep = SIGNS(_mm256_or_si256(known, _mm256_cmpgt_epi32(EIGHT(n_unknown), places)));
        /* Addition carries the `is_new` of dropped entries along to the next kept one. */
        carry += (keep ^ 0xff) + (~keep & SIGNS(_mm256_slli_epi32(entries, 31)));
        entries = _mm256_sub_epi32(entries, known & EIGHT((start - n_unknown) << 1));
        entries |= _mm256_srlv_epi32(EIGHT(carry), lanes) & EIGHT(1);
        __m256i order = _mm256_srlv_epi32(EIGHT(c45_chosen_lanes[keep]), _mm256_slli_epi32(lanes, 2));
        _mm256_storeu_si256((void *)(out + kept), _mm256_permutevar8x32_epi32(entries, order));
        kept += COUNT(keep);
        carry >>= 8;
    }
    return keep_rest(list + i, n - i, n_unknown, start, size, out, kept, carry);
}

AVX2 void count_lanes_avx2(const void *pack, const int32_t *rows, int32_t n, int32_t n_codes,
                           int32_t *below, int32_t *totals) {
    count_lanes_portable(pack, rows, n, n_codes, below, totals);
}
