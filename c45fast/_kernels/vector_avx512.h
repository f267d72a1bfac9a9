/* The loops of vector.h, sixteen entries at a time. */

#define AVX512 \
    static __attribute__((unused, target("avx512f,avx512vl,avx512bw,avx512dq,bmi2,popcnt")))

#define LANES(left) ((__mmask16)_bzhi_u32(0xffff, (left) < 16 ? (left) : 16))
#define ALL(value) _mm512_set1_epi32((int32_t)(value))

AVX512 void xlogx_avx512(double *x, int32_t n) {
    int32_t i = 0;
    for (; i + 8 <= n; i += 8) xlogx_portable(x + i, 8);
    if (i < n) {
        __mmask8 live = (__mmask8)LANES(n - i);
        double lanes[8];
        _mm512_storeu_pd(lanes, _mm512_mask_loadu_pd(_mm512_set1_pd(1), live, x + i));
        xlogx_portable(lanes, 8);
        _mm512_mask_storeu_pd(x + i, live, _mm512_loadu_pd(lanes));
    }
}

AVX512 int round_to_steps_avx512(const double *values, int32_t n, double scale, double origin,
                                 int32_t *steps) {
    return round_to_steps_portable(values, n, scale, origin, steps);
}

AVX512 int32_t count_new_avx512(const uint32_t *list, int32_t n) {
    int32_t count = 0, i = 0;
    for (; i + 16 < n; i += 16)
        count += COUNT(_mm512_test_epi32_mask(_mm512_loadu_si512(list + i), ALL(1)));
    __m512i last = _mm512_maskz_loadu_epi32(LANES(n - i), list + i);
    return count + COUNT(_mm512_test_epi32_mask(last, ALL(1)));
}

AVX512 void count_below_avx512(const uint32_t *list, int32_t n, int32_t block,
                               const int32_t *bounds, int32_t n_bounds, int32_t stride,
                               int32_t *counts) {
    int32_t whole = (n - 1) & ~15;
    __m512i last = _mm512_mask_loadu_epi32(ALL(-1), LANES(n - whole), list + whole);
    for (int32_t b = 0; b < n_bounds; b++) {
        __m512i bound = ALL(bounds[b]);
        int32_t count = 0, i = 0, *out = counts + b * stride;
        for (int32_t stop = block; stop < n; stop += block) {
            for (; i < stop; i += 16) {
                if (b == 0) AHEAD(list + i);
                count += COUNT(_mm512_cmplt_epu32_mask(_mm512_loadu_si512(list + i), bound));
            }
            *out++ = count;
        }
        for (; i < whole; i += 16)
            count += COUNT(_mm512_cmplt_epu32_mask(_mm512_loadu_si512(list + i), bound));
        *out = count + COUNT(_mm512_cmplt_epu32_mask(last, bound));
    }
}

AVX512 double weigh_rows_avx512(const int32_t *rows, const double *weights, int32_t n,
                                uint32_t first, uint32_t span) {
    __m512d sum = _mm512_setzero_pd();
    for (int32_t i = 0; i < n; i += 16) {
        __mmask16 live = LANES(n - i);
        __m512i row = _mm512_sub_epi32(_mm512_maskz_loadu_epi32(live, rows + i), ALL(first));
        __mmask16 mine = _mm512_mask_cmplt_epu32_mask(live, row, ALL(span));
        sum = _mm512_add_pd(sum, _mm512_maskz_loadu_pd((__mmask8)mine, weights + i));
        sum = _mm512_add_pd(sum, _mm512_maskz_loadu_pd((__mmask8)(mine >> 8), weights + i + 8));
    }
    double sums[8];
    _mm512_storeu_pd(sums, sum);
    return add_eight(sums);
}

AVX512 void weigh_blocks_avx512(const uint32_t *list, int32_t n, int32_t block, const double *tagged,
                                int32_t k, int32_t stride, double *edges) {
    for (int32_t first = 0; first <= k; first += 8) {
        /* The lane after the last class looks at no bit of the tag, and so takes every case. */
        __m512i label = _mm512_add_epi64(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7),
                                         _mm512_set1_epi64(first));
        __mmask8 is_class = _mm512_cmplt_epi64_mask(label, _mm512_set1_epi64(k));
        __m512i tag = _mm512_maskz_set1_epi64(is_class, C45_TAG);
        label = _mm512_and_si512(label, tag);
        __m512d sum[4] = {0};
#define WEIGH(j, entry)                                                                           \
    {                                                                                             \
        __m512d weight = _mm512_set1_pd(tagged[(entry) >> 1]);                                    \
        __m512i its = _mm512_and_si512(_mm512_castpd_si512(weight), tag);                         \
        sum[j] = _mm512_mask_add_pd(sum[j], _mm512_cmpeq_epi64_mask(its, label), sum[j], weight); \
    }
        double *out = edges + first * (size_t)stride, lanes[8];
        for (int32_t i = 0, stop = 0;; out++) {
            for (; i + 4 <= stop; i += 4) {
                AHEAD(list + i);
                for (int j = 0; j < 4; j++) WEIGH(j, list[i + j])
            }
            for (; i < stop; i++) WEIGH(0, list[i])
            _mm512_storeu_pd(lanes, (sum[0] + sum[1]) + (sum[2] + sum[3]));
            for (int32_t c = 0; c < 8; c++)
                if (first + c <= k) out[c * (size_t)stride] = lanes[c];
            if (stop == n) break;
            stop = n - stop < block ? n : stop + block;
        }
    }
}

AVX512 inline __m512 rough_xlogx(__m512 x) {
    x = _mm512_max_ps(x, _mm512_set1_ps(1e-20f));
    __m512 mantissa = _mm512_getmant_ps(x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
    __m512 log = _mm512_set1_ps(C45_ROUGH_LOG[0]);
    for (int i = 1; i < 5; i++) log = _mm512_fmadd_ps(log, mantissa, _mm512_set1_ps(C45_ROUGH_LOG[i]));
    return x * (log + _mm512_getexp_ps(x));
}

AVX512 inline __attribute__((always_inline)) float rough_gain_of(
    const uint32_t *list, int32_t n, const float *tagged, int32_t k, float least, float slack,
    int32_t *tried) {
    const __m512 zero = _mm512_setzero_ps();
    __m512 left[C45_MOST_SCREENED_CASES / 16][C45_MOST_SCREENED], total[C45_MOST_SCREENED];
    for (int32_t c = 0; c < k; c++) total[c] = zero;
#define EARLIER(x, by) _mm512_castsi512_ps(_mm512_alignr_epi32(_mm512_castps_si512(x), ALL(0), 16 - by))
    for (int32_t i = 0; i < n; i += 16) {
        __m512i cases = _mm512_srli_epi32(_mm512_maskz_loadu_epi32(LANES(n - i), list + i), 1);
        __m512 weight = _mm512_mask_i32gather_ps(zero, LANES(n - i), cases, tagged, 4);
        __m512i label = _mm512_and_si512(_mm512_castps_si512(weight), ALL(C45_MOST_SCREENED - 1));
        for (int32_t c = 0; c < k; c++) {
            __m512 sum = _mm512_maskz_mov_ps(_mm512_cmpeq_epi32_mask(label, ALL(c)), weight);
            sum += EARLIER(sum, 1), sum += EARLIER(sum, 2), sum += EARLIER(sum, 4), sum += EARLIER(sum, 8);
            left[i / 16][c] = total[c] + sum;
            total[c] += _mm512_permutexvar_ps(ALL(15), sum);
        }
    }
    __m512 known = zero, entropy = zero, best = _mm512_set1_ps(-__builtin_inff());
    for (int32_t c = 0; c < k; c++) known += total[c], entropy -= rough_xlogx(total[c]);
    int32_t n_tried = 0;
    for (int32_t i = 0; i + 1 < n; i += 16) {
        __m512 low = zero;
        for (int32_t c = 0; c < k; c++) low += left[i / 16][c];
        __m512 high = known - low, side = _mm512_min_ps(low, high);
        __m512i next = _mm512_maskz_loadu_epi32(LANES(n - i - 1), list + i + 1);
        __mmask16 cuts = _mm512_mask_cmp_ps_mask(_mm512_test_epi32_mask(next, ALL(1)), side,
                                                 _mm512_set1_ps(least - slack), _CMP_GE_OQ);
        if (!cuts) continue;
        n_tried += COUNT(_mm512_mask_cmp_ps_mask(cuts, side, _mm512_set1_ps(least + slack), _CMP_GE_OQ));
        __m512 gain = -(rough_xlogx(low) + rough_xlogx(high));
        for (int32_t c = 0; c < k; c++)
            gain += rough_xlogx(left[i / 16][c]) + rough_xlogx(total[c] - left[i / 16][c]);
        best = _mm512_mask_max_ps(best, cuts, best, gain);
    }
    *tried = n_tried;
    return _mm512_reduce_max_ps(best + entropy + rough_xlogx(known));
}

AVX512 float rough_gain_avx512(const uint32_t *list, int32_t n, const float *tagged, int32_t k,
                               float least, float slack, int32_t *tried) {
    return k == 2   ? rough_gain_of(list, n, tagged, 2, least, slack, tried)
           : k == 3 ? rough_gain_of(list, n, tagged, 3, least, slack, tried)
                    : rough_gain_of(list, n, tagged, k, least, slack, tried);
}

AVX512 void renumber_avx512(const uint32_t *list, int32_t n, const int32_t *place,
                            int32_t n_places, uint32_t *out) {
    __m512i held[4];
    int fits = n_places <= 64;
    for (int i = 0; i < 4; i++)
        held[i] = _mm512_maskz_loadu_epi32(
            (__mmask16)(_bzhi_u64(~0ull, fits ? n_places : 0) >> 16 * i), place + 16 * i);
    if (!fits) LOOK_UP(int32_t, place, list, 1)
    for (int32_t i = 0; i < n; i += 16) {
        __m512i to, entries = _mm512_maskz_loadu_epi32(LANES(n - i), list + i);
        if (fits) {
            __m512i from = _mm512_srli_epi32(entries, 1);
            to = _mm512_mask_blend_epi32(_mm512_test_epi32_mask(from, ALL(32)),
                                         _mm512_permutex2var_epi32(held[0], from, held[1]),
                                         _mm512_permutex2var_epi32(held[2], from, held[3]));
        } else {
            to = _mm512_loadu_si512(out + i);
        }
        to = _mm512_or_si512(_mm512_slli_epi32(to, 1), _mm512_and_si512(entries, ALL(1)));
        _mm512_storeu_si512(out + i, to);
    }
}

AVX512 void note_sides_avx512(const int32_t *place, int32_t n, int32_t n_low, uint32_t *sides) {
    for (int32_t i = 0, before = 0; i < n; i += 8) {
        __m256i to = _mm256_maskz_loadu_epi32((__mmask8)LANES(n - i), place + i);
        uint32_t low = _mm256_cmplt_epi32_mask(to, _mm256_set1_epi32(n_low));
        sides[i / 8] = (uint32_t)before << 8 | low;
        before += COUNT(low);
    }
}

AVX512 void renumber_by_sides_avx512(const uint32_t *list, int32_t n, const uint32_t *sides,
                                     int32_t n_low, uint32_t *out) {
    const __m512i bits_in = _mm512_setr_epi32(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    for (int32_t i = 0; i < n; i += 16) {
        __m512i entries = _mm512_maskz_loadu_epi32(LANES(n - i), list + i);
        __m512i from = _mm512_srli_epi32(entries, 1);
        AHEAD(list + i), AHEAD(out + i);
        __m512i word = _mm512_i32gather_epi32(_mm512_srli_epi32(from, 3), sides, 4);
        __m512i bit = _mm512_sllv_epi32(ALL(1), _mm512_and_si512(from, ALL(7)));
        __m512i earlier = _mm512_and_si512(word, _mm512_sub_epi32(bit, ALL(1)));
        __m512i to = _mm512_add_epi32(_mm512_srli_epi32(word, 8),
                                      _mm512_permutexvar_epi32(earlier, bits_in));
        to = _mm512_add_epi32(to, _mm512_permutexvar_epi32(_mm512_srli_epi32(earlier, 4), bits_in));
        to = _mm512_mask_sub_epi32(to, _mm512_testn_epi32_mask(word, bit),
                                   _mm512_add_epi32(from, ALL(n_low)), to);
        to = _mm512_or_si512(_mm512_slli_epi32(to, 1), _mm512_and_si512(entries, ALL(1)));
        _mm512_storeu_si512(out + i, to);
    }
}

AVX512 inline __attribute__((always_inline)) int32_t keep_lanes(
    const uint32_t *list, int32_t n, uint32_t n_unknown, uint32_t start, uint32_t size,
    uint32_t *out) {
    uint32_t kept = 0, carry = 0;
#define KEEP(live, store)                                                                   \
    {                                                                                       \
        __m512i entries = _mm512_loadu_si512(list + i);                                     \
        __m512i moved = _mm512_sub_epi32(entries, ALL(start << 1));                         \
        __mmask16 keep = _mm512_mask_cmplt_epu32_mask(live, moved, ALL(size << 1));         \
        if (n_unknown) {                                                                    \
            moved = _mm512_mask_add_epi32(entries, keep, moved, ALL(n_unknown << 1));       \
            keep |= _mm512_mask_cmplt_epu32_mask(live, entries, ALL(n_unknown << 1));       \
        }                                                                                   \
        /* Addition carries the `is_new` of dropped entries along to the next kept one. */  \
        uint32_t dropped = keep ^ 0xffff, count = COUNT(keep);                              \
        carry += dropped + (dropped & _mm512_test_epi32_mask(entries, ALL(1)));             \
        moved = _mm512_mask_or_epi32(moved, (__mmask16)carry, moved, ALL(1));               \
        moved = _mm512_mask_compress_epi32(moved, keep, moved);                             \
        store;                                                                              \
        kept += count;                                                                      \
        carry >>= 16;                                                                       \
    }
    int32_t i = 0;
    for (; i + 16 <= n && kept + 16 <= n_unknown + size; i += 16)
        KEEP(0xffff, (AHEAD(list + i), AHEAD(out + kept), _mm512_storeu_si512(out + kept, moved)))
    for (; i < n; i += 16)
        KEEP(LANES(n - i), _mm512_mask_storeu_epi32(out + kept, _bzhi_u32(0xffff, count), moved))
    return (int32_t)kept;
}

AVX512 int32_t keep_avx512(const uint32_t *list, int32_t n, uint32_t n_unknown, uint32_t start,
                           uint32_t size, uint32_t *out) {
    return n_unknown ? keep_lanes(list, n, n_unknown, start, size, out)
                     : keep_lanes(list, n, 0, start, size, out);
}

AVX512 int32_t pick_avx512(const uint32_t *codes, int32_t n, uint32_t low, uint32_t high,
                           const int32_t *rows, const double *weights, int32_t *rows_out,
                           double *weights_out, int32_t *place, int32_t at) {
    const __m512i steps = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#define PICK(live)                                                                              \
    {                                                                                           \
        __m512i code = _mm512_sub_epi32(_mm512_maskz_loadu_epi32(live, codes + i), ALL(low));   \
        __mmask16 picked = _mm512_mask_cmple_epu32_mask(live, code, ALL(high - low));           \
        __m512i row = _mm512_maskz_loadu_epi32(live, rows + i);                                 \
        _mm512_storeu_si512(rows_out + at, _mm512_mask_compress_epi32(row, picked, row));       \
        if (place)                                                                              \
            _mm512_mask_storeu_epi32(                                                           \
                place + i, picked,                                                              \
                _mm512_mask_expand_epi32(steps, picked, _mm512_add_epi32(steps, ALL(at))));     \
        for (int half = 0; weights && half < 16; half += 8) {                                   \
            __m512d weight = _mm512_maskz_loadu_pd((__mmask8)(live >> half), weights + i + half); \
            _mm512_storeu_pd(weights_out + at + (half ? COUNT(picked & 0xff) : 0),              \
                             _mm512_mask_compress_pd(weight, (__mmask8)(picked >> half), weight)); \
        }                                                                                       \
        at += COUNT(picked);                                                                    \
    }
    int32_t i = 0;
    for (; i + 16 < n; i += 16) PICK(0xffff)
    PICK(LANES(n - i))
    return at;
}

AVX512 void count_lanes_avx512(const void *pack, const int32_t *rows, int32_t n, int32_t n_codes,
                               int32_t *below, int32_t *totals) {
    const __m128i *packed = pack;
    const __m512i one = _mm512_set1_epi8(1);
    __m512i cases[C45_RUN / 4];
    for (int32_t start = 0; start < n; start += C45_RUN) {
        int32_t size = n - start < C45_RUN ? n - start : C45_RUN, last = (size - 1) / 4;
        const int32_t *row = rows + start;
        UNROLLED for (int32_t i = 0; i < size; i++)
            ((__m128i *)cases)[i] = _mm_loadu_si128(packed + row[i]);
        int32_t ahead = start + size;
        cases[last] = _mm512_mask_mov_epi32(ALL(-1), LANES(4 * (size - 4 * last)), cases[last]);
        /* Four codes at a time: their sums do not wait on one another, and fold into one vector. */
        for (int32_t first = 0; first < n_codes; first += 4) {
            __m512i code[4], sum[4];
            for (int j = 0; j < 4; j++)
                code[j] = _mm512_set1_epi8((char)(first + j)), sum[j] = _mm512_setzero_si512();
            for (int32_t i = 0; i <= last; i++) {
                for (int j = 0; j < 4; j++)
                    sum[j] = _mm512_mask_add_epi8(
                        sum[j], _mm512_cmple_epu8_mask(cases[i], code[j]), sum[j], one);
                if (ahead < n) c45_prefetch(packed + rows[ahead++]);
            }
#define FOLD(a, b, low, high) \
    _mm512_add_epi8(_mm512_shuffle_i32x4(a, b, low), _mm512_shuffle_i32x4(a, b, high))
            __m512i folded =
                FOLD(FOLD(sum[0], sum[1], 0x44, 0xee), FOLD(sum[2], sum[3], 0x44, 0xee), 0x88, 0xdd);
            for (int32_t at = 16 * first; at < 16 * (first + 4); at += 16) {
                __m512i counts = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(folded));
                folded = _mm512_alignr_epi32(folded, folded, 4);
                _mm512_storeu_si512(totals + at,
                                    _mm512_add_epi32(counts, _mm512_loadu_si512(totals + at)));
                if (start) counts = _mm512_add_epi32(counts, _mm512_loadu_si512(below + at));
                _mm512_storeu_si512(below + at, counts);
            }
        }
    }
}

AVX512 void tabulate_sides_avx512(const double *f, int32_t left, int32_t right, int32_t n,
                                  int as_steps, double *out) {
    const __m512i mirror = _mm512_set_epi64(0, 1, 2, 3, 4, 5, 6, 7);
#define SIDES(i) \
    (_mm512_loadu_pd(f + left + (i)) + _mm512_permutexvar_pd(mirror, _mm512_loadu_pd(f + right - (i) - 7)))
    int32_t i = 0;
    do _mm512_storeu_pd(out + i, as_steps ? SIDES(i + 1) - SIDES(i) : SIDES(i));
    while ((i += 8) < n);
}

AVX512 double walk_avx512(const uint32_t *list, int32_t n, const int32_t *class_ends, int32_t k,
                          const double *steps, const int32_t *first_steps, const double *sides,
                          double terms, double *gains) {
    int32_t cursors[C45_MOST_WALKED];
    _mm512_storeu_si512(cursors, _mm512_maskz_loadu_epi32(LANES(k), first_steps));
    const __m512i zero = _mm512_setzero_si512(), last = _mm512_set1_epi64(7);
    __m512d running = _mm512_set1_pd(terms), never = _mm512_set1_pd(-__builtin_inf()), best = never;
    for (int32_t i = 0; i < n; i += 16) {
        __m512i entries = _mm512_mask_loadu_epi32(ALL(-2), LANES(n - i), list + i);
        __m512d step[2] = {_mm512_setzero_pd(), _mm512_setzero_pd()};
        uint32_t earlier = 0, is_cut = _mm512_test_epi32_mask(entries, ALL(1));
        for (int32_t c = 0; c < k; c++) {
            uint32_t mine = _mm512_cmplt_epu32_mask(entries, ALL(class_ends[c])) ^ earlier;
            const double *next = steps + cursors[c];
            step[0] = _mm512_mask_expand_pd(step[0], (__mmask8)mine, _mm512_loadu_pd(next));
            next += COUNT(mine & 0xff);
            step[1] = _mm512_mask_expand_pd(step[1], (__mmask8)(mine >> 8), _mm512_loadu_pd(next));
            cursors[c] += COUNT(mine);
            earlier ^= mine;
        }
#define SHIFTED(x, by) _mm512_castsi512_pd(_mm512_alignr_epi64(_mm512_castpd_si512(x), zero, 8 - by))
        for (int half = 0; half < 2; half++) {
            __m512d sum = _mm512_add_pd(step[half], SHIFTED(step[half], 1));
            sum = _mm512_add_pd(sum, SHIFTED(sum, 2));
            sum = _mm512_add_pd(sum, SHIFTED(sum, 4));
            __m512d gain = _mm512_mask_sub_pd(never, (__mmask8)(is_cut >> 8 * half),
                                              _mm512_add_pd(running, SHIFTED(sum, 1)),
                                              _mm512_loadu_pd(sides + i + 8 * half));
            _mm512_mask_storeu_pd(gains + i + 8 * half, (__mmask8)(earlier >> 8 * half), gain);
            best = _mm512_max_pd(best, gain);
            running = _mm512_add_pd(running, _mm512_permutexvar_pd(last, sum));
        }
    }
    return _mm512_reduce_max_pd(best);
}
