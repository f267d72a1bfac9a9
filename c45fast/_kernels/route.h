/* One step down a tree for many parts of rows at once, with no branch to guess. */
#ifndef C45_ROUTE_H
#define C45_ROUTE_H

#include "vector.h"

/* A value leads to the step `next + ceil(value - threshold)`, held between `next` and
 * `next + last`. With a threshold of NaN it leads nowhere: the step is an end at the node `next` if
 * `last` is 0, and is otherwise one that needs care, as any is where the value is missing. */
typedef struct {
    double threshold;
    int32_t next;
    uint16_t column, last;
} c45_route_step;

/* Parts of rows. A place is `step << 32 | row`. Both arrays have 8 spare entries beyond `room`. */
typedef struct {
    uint64_t *places;
    double *shares;
    int64_t n, room;
} c45_parts;

enum { C45_PASS = 512 };

C45_INLINE void pass_portable(const c45_route_step *steps, const double *values, int64_t stride,
                              int64_t first, c45_parts *moving, c45_parts *ended,
                              c45_parts *stuck) {
    c45_parts on = *moving, end = *ended, care = *stuck;
    int64_t kept = first;
    for (int64_t i = first; i < on.n; i++) {
        uint64_t place = on.places[i], row = (uint32_t)place;
        c45_route_step step = steps[place >> 32];
        double share = on.shares[i], excess = values[step.column * stride + row] - step.threshold;
        if (excess == excess) {
            int64_t branch = excess > 0;
            if (step.last > 1 && branch) branch = excess < step.last ? (int64_t)excess : step.last;
            on.places[kept] = (uint64_t)(step.next + branch) << 32 | row;
            on.shares[kept++] = share;
        } else if (step.last == 0) {
            end.places[end.n] = (uint64_t)step.next << 32 | row;
            end.shares[end.n++] = share;
        } else {
            care.places[care.n] = place;
            care.shares[care.n++] = share;
        }
    }
    moving->n = kept, ended->n = end.n, stuck->n = care.n;
}

#ifdef AVX512
/* These move on the `n` parts that lie past the end of `moving`. A rest is a step's second half. */
#define APPEND(parts, chosen, place, share)                                       \
    STORE(parts.places + parts.n, REORDER(place, c45_fours[chosen].together));    \
    STORE(parts.shares + parts.n, REORDER(share, c45_fours[chosen].together));    \
    parts.n += COUNT(chosen)

AVX2 void pass_avx2(const double *excesses, const uint64_t *rests, int64_t n, c45_parts *moving,
                    c45_parts *ended, c45_parts *stuck) {
    c45_parts on = *moving, end = *ended, care = *stuck;
    const uint64_t *places = on.places + on.n;
    const double *shares = on.shares + on.n;
    for (int64_t i = 0; i < n; i += 4) {
        __m256d excess = _mm256_loadu_pd(excesses + i), zero = _mm256_setzero_pd();
        __m256i rest = LOAD(rests + i), place = LOAD(places + i), share = LOAD(shares + i);
        __m256i last = _mm256_srli_epi64(rest, 48);
        /* A whole number that is added to 2^52 is the low half of the sum. */
        __m256d whole = _mm256_min_pd(_mm256_max_pd(excess, zero), _mm256_set1_pd(UINT16_MAX));
        __m256i branch = _mm256_min_epu32((__m256i)(_mm256_ceil_pd(whole) + 0x1p52), last);
        __m256i to = _mm256_blend_epi32(place, _mm256_slli_epi64(rest + branch, 32), 0xaa);
        uint32_t live = n - i < 4 ? (1u << (n - i)) - 1 : 15;
        uint32_t moves = live & _mm256_movemask_pd(_mm256_cmp_pd(excess, excess, _CMP_ORD_Q));
        uint32_t ends = live & _mm256_movemask_pd((__m256d)(last == 0));
        uint32_t sticks = live ^ moves ^ ends;
        APPEND(on, moves, to, share);
        APPEND(end, ends, to, share);
        if (sticks) {
            APPEND(care, sticks, place, share);
        }
    }
    moving->n = on.n, ended->n = end.n, stuck->n = care.n;
}

#undef APPEND
#define APPEND(parts, chosen, place, share)                                               \
    _mm512_storeu_si512(parts.places + parts.n, _mm512_maskz_compress_epi64(chosen, place)); \
    _mm512_storeu_pd(parts.shares + parts.n, _mm512_maskz_compress_pd(chosen, share));    \
    parts.n += COUNT(chosen)

AVX512 void pass_avx512(const double *excesses, const uint64_t *rests, int64_t n, c45_parts *moving,
                        c45_parts *ended, c45_parts *stuck) {
    c45_parts on = *moving, end = *ended, care = *stuck;
    const uint64_t *places = on.places + on.n;
    const double *shares = on.shares + on.n;
    for (int64_t i = 0; i < n; i += 8) {
        __mmask8 live = (__mmask8)LANES(n - i);
        __m512d excess = _mm512_loadu_pd(excesses + i), share = _mm512_loadu_pd(shares + i);
        __m512i rest = _mm512_loadu_si512(rests + i), place = _mm512_loadu_si512(places + i);
        __m512i last = _mm512_srli_epi64(rest, 48);
        __m512i branch = _mm512_cvt_roundpd_epu64(_mm512_max_pd(excess, _mm512_setzero_pd()),
                                                  _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);
        __m512i to = _mm512_add_epi64(rest, _mm512_min_epu64(branch, last));
        to = _mm512_mask_blend_epi32(0xaaaa, place, _mm512_slli_epi64(to, 32));
        __mmask8 moves = _mm512_mask_cmp_pd_mask(live, excess, excess, _CMP_ORD_Q);
        __mmask8 ends = _mm512_mask_testn_epi64_mask(live, last, last);
        __mmask8 sticks = live ^ moves ^ ends;
        APPEND(on, moves, to, share);
        APPEND(end, ends, to, share);
        APPEND(care, sticks, place, share);
    }
    moving->n = on.n, ended->n = end.n, stuck->n = care.n;
}
#undef APPEND
#endif

static inline void c45_pass(const c45_route_step *steps, const double *values, int64_t stride,
                            int64_t first, c45_parts *moving, c45_parts *ended, c45_parts *stuck) {
    if (!c45_has_vectors()) {
        pass_portable(steps, values, stride, first, moving, ended, stuck);
        return;
    }
    /* The loads have a loop of their own, so that many cache misses overlap. */
    double excesses[C45_PASS];
    uint64_t rests[C45_PASS];
    const uint64_t *places = moving->places + first;
    int64_t n = moving->n - first;
    UNROLLED for (int64_t i = 0; i < n; i++) {
        uint64_t place = places[i];
        STAY_SCALAR(place);
        const c45_route_step *step = steps + (place >> 32);
        excesses[i] = values[step->column * stride + (uint32_t)place] - step->threshold;
        memcpy(rests + i, &step->next, 8);
    }
    moving->n = first;
    VECTORS_ONLY(((void)excesses, (void)rests), pass, excesses, rests, n, moving, ended, stuck);
}

#endif
