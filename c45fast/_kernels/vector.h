/* The few loops that gain from vector instructions. Each has a portable twin that gives the same
 * result, and the processor's best is chosen at run time.
 *
 * An entry of a sorted list is `case << 1 | is_new`, where `case` counts from the node's first
 * case and `is_new` says that its value is greater than the one before it.
 */
#ifndef C45_VECTOR_H
#define C45_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__GNUC__)
#define c45_prefetch(address) __builtin_prefetch(address)
#define c45_lowest_bit(word) __builtin_ctzll(word)
#define C45_INLINE static inline __attribute__((always_inline))
/* Plain loads beat both the gather instruction and the compiler's imitation of it. */
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1") /* so that it becomes one vector operation */
#define STAY_SCALAR(value) __asm__("" : "+r"(value))
#else
#define c45_prefetch(address) ((void)0)
#define C45_INLINE static inline
#define UNROLLED
#define ROLLED
#define STAY_SCALAR(value)
static inline int c45_lowest_bit(uint64_t word) {
    int bit = 0;
    while (!(word >> bit & 1)) bit++;
    return bit;
}
#endif

/* The processor is slow to notice a stream among scattered reads, so it is told. */
#define AHEAD(stream) c45_prefetch((const char *)(stream) + 2048)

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

/* Portable loops. */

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
    for (int32_t i = 0; i < n; i++) sums[i & 7] += weights[i] * ((uint32_t)rows[i] - first < span);
    return add_eight(sums);
}

C45_INLINE void renumber_portable(const uint32_t *list, int32_t n, const int32_t *place,
                                  int32_t n_places, uint32_t *out) {
    (void)n_places;
    LOOK_UP(int32_t, place, list, 1)
    for (int32_t i = 0; i < n; i++) out[i] = out[i] << 1 | (list[i] & 1);
}

C45_INLINE int32_t keep_portable(const uint32_t *list, int32_t n, uint32_t n_unknown,
                                 uint32_t start, uint32_t size, uint32_t *out) {
    uint32_t kept = 0, is_new = 0, shift = (start - n_unknown) << 1;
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
enum { C45_MOST_WALKED = 16 }; /* classes */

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
        for (int32_t code = 0; code < n_codes; code++) {
            uint8_t counts[16] = {0};
            for (int32_t i = 0; i < size; i++) {
                ROLLED for (int lane = 0; lane < 16; lane++)
                    counts[lane] += (int8_t)cases[i][lane] <= (int8_t)code;
            }
            for (int lane = 0; lane < 16; lane++) below[16 * code + lane] += counts[lane];
        }
    }
    for (int32_t i = 0; i < 16 * n_codes; i++) totals[i] += below[i];
}

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_MSC_VER)
#include <immintrin.h>

#define AVX2 static __attribute__((unused, target("avx2")))
#define AVX512 \
    static __attribute__((unused, target("avx512f,avx512vl,avx512bw,avx512dq,bmi2,popcnt")))

enum { PORTABLE, HAS_AVX2, HAS_AVX512 };
static int c45_level = PORTABLE;

/* C45FAST_VECTORS=portable or avx2 holds the choice down, to test those paths. */
__attribute__((constructor)) static void c45_detect(void) {
    const char *limit = getenv("C45FAST_VECTORS");
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || (limit && !strcmp(limit, "portable"))) return;
    c45_level = HAS_AVX2;
    if (limit && !strcmp(limit, "avx2")) return;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        c45_level = HAS_AVX512;
}

#define LANES(left) ((__mmask16)_bzhi_u32(0xffff, (left) < 16 ? (left) : 16))
#define ALL(value) _mm512_set1_epi32((int32_t)(value))
#define COUNT(mask) __builtin_popcount(mask)

AVX2 void xlogx_avx2(double *x, int32_t n) { xlogx_portable(x, n); }

AVX512 void xlogx_avx512(double *x, int32_t n) {
    for (int32_t i = 0; i < n; i += 8) {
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

AVX512 void c45_weigh_blocks(const uint32_t *list, int32_t n, int32_t block, const double *tagged,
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

AVX512 void c45_note_sides(const int32_t *place, int32_t n, int32_t n_low, uint32_t *sides) {
    for (int32_t i = 0, before = 0; i < n; i += 8) {
        __m256i to = _mm256_maskz_loadu_epi32((__mmask8)LANES(n - i), place + i);
        uint32_t low = _mm256_cmplt_epi32_mask(to, _mm256_set1_epi32(n_low));
        sides[i / 8] = (uint32_t)before << 8 | low;
        before += COUNT(low);
    }
}

AVX512 void c45_renumber_by_sides(const uint32_t *list, int32_t n, const uint32_t *sides,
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

AVX512 int32_t c45_pick(const uint32_t *codes, int32_t n, uint32_t low, uint32_t high,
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

AVX512 void c45_tabulate_sides(const double *f, int32_t left, int32_t right, int32_t n,
                               int as_steps, double *out) {
    const __m512i mirror = _mm512_set_epi64(0, 1, 2, 3, 4, 5, 6, 7);
#define SIDES(i) \
    (_mm512_loadu_pd(f + left + (i)) + _mm512_permutexvar_pd(mirror, _mm512_loadu_pd(f + right - (i) - 7)))
    int32_t i = 0;
    do _mm512_storeu_pd(out + i, as_steps ? SIDES(i + 1) - SIDES(i) : SIDES(i));
    while ((i += 8) < n);
}

AVX512 double c45_walk(const uint32_t *list, int32_t n, const int32_t *class_ends, int32_t k,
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

#define c45_is_wide() (c45_level == HAS_AVX512)
#define BEST(name, ...) (c45_is_wide() ? name##_avx512(__VA_ARGS__) : name##_portable(__VA_ARGS__))
#define c45_xlogx(x, n) (c45_level == HAS_AVX2 ? xlogx_avx2(x, n) : BEST(xlogx, x, n))
#else
#define c45_is_wide() 0
#define c45_pick(...) 0   /* its portable twins are c45_split and sort_many_ways */
#define c45_weigh_blocks(...) ((void)0) /* its portable twin is count_by_label, in scan.pyx */
#define c45_note_sides(...) ((void)0)
#define c45_renumber_by_sides(...) ((void)0) /* its portable twin is renumber_portable */
#define c45_tabulate_sides(...) ((void)0)
#define c45_walk(...) 0.0 /* its portable twin is walk_counts, in scan.pyx */
#define BEST(name, ...) name##_portable(__VA_ARGS__)
#define c45_xlogx(x, n) xlogx_portable(x, n)
#endif

#define c45_round_to_steps(...) BEST(round_to_steps, __VA_ARGS__)
#define c45_count_lanes(...) BEST(count_lanes, __VA_ARGS__)
#define c45_weigh_rows(...) BEST(weigh_rows, __VA_ARGS__)
#define c45_count_new(...) BEST(count_new, __VA_ARGS__)
#define c45_count_below(...) BEST(count_below, __VA_ARGS__)
#define c45_renumber(...) BEST(renumber, __VA_ARGS__)
#define c45_keep(...) BEST(keep, __VA_ARGS__)

#endif
