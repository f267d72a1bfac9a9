/* The loops over sets of rows, a bit for each. A block is the 512 rows of one cache line, and
 * a chunk is 64 blocks. A word of `marks` picks some blocks of a chunk.
 *
 * Each loop is written once, and compiled for each kind of processor that vector.h tells apart.
 */
#ifndef C45_BITS_H
#define C45_BITS_H

#include "vector.h"

#if defined(__GNUC__) && !defined(__clang__)
/* GCC would unroll so short a loop first, and then fail to vectorise it. */
#define EACH_WORD _Pragma("GCC ivdep") _Pragma("GCC unroll 1") for (int w = 0; w < 8; w++)
#else
#define EACH_WORD for (int w = 0; w < 8; w++)
#endif

/* A loop around EACH_WORD. Its count is hidden, or GCC would jam two rounds into slower code. */
#define EACH(i, n) for (int64_t i = 0; i < (n); i = next_of(i))
C45_INLINE int64_t next_of(int64_t i) {
    STAY_SCALAR(i);
    return i + 1;
}

/* A loop over the marked blocks. */
#define EACH_BLOCK(block, marks) \
    for (uint64_t todo = marks, block; todo && (block = c45_lowest_bit(todo), 1); todo &= todo - 1)

#if defined(__GNUC__)
#define c45_count_bits(word) ((uint64_t)__builtin_popcountll(word))
#else
static inline uint64_t c45_count_bits(uint64_t word) {
    uint64_t count = 0;
    for (; word; word &= word - 1) count++;
    return count;
}
#endif

C45_INLINE int is_empty(const uint64_t *block) {
    uint64_t any = 0;
    EACH_WORD any |= block[w];
    return !any;
}

/* Some rows of a chunk. Only the marked blocks may be read. */
typedef struct {
    const uint64_t *rows;
    uint64_t marks;
} c45_marked;

C45_INLINE const uint64_t *block_or_empty(c45_marked set, uint64_t block) {
    static const uint64_t empty[8] = {0};
    return set.marks >> block & 1 ? set.rows + 8 * block : empty;
}

/* Add the weight of some rows of a word to sums[0], and of those that are `right` to sums[1]. */
C45_INLINE void add_weights(uint64_t rows, uint64_t right, const double *weights, double *sums) {
    double all = 0, some = 0;
    for (; rows; rows &= rows - 1) {
        int row = c45_lowest_bit(rows);
        all += weights[row];
        some += weights[row] * (double)(int)(right >> row & 1);
    }
    sums[0] += all, sums[1] += some;
}

/* The same for a block. With no weights, two counts go to each of the `lanes` instead. */
C45_INLINE void add_block(const uint64_t *rows, const uint64_t *right, const double *weights,
                          int64_t block, uint64_t *lanes, double *sums) {
    int64_t at = 8 * block;
    if (!weights) {
        EACH_WORD lanes[w] +=
            c45_count_bits(rows[w]) | c45_count_bits(rows[w] & right[at + w]) << 32;
    } else if (!is_empty(rows)) {
        EACH_WORD add_weights(rows[w], right[at + w], weights + 64 * (at + w), sums);
    }
}

C45_INLINE void add_lanes(const uint64_t *lanes, double *sums) {
    uint64_t both = 0;
    EACH_WORD both += lanes[w];
    sums[0] += (double)(uint32_t)both, sums[1] += (double)(uint32_t)(both >> 32);
}

C45_INLINE void slice_any(const uint32_t *codes, int32_t n_planes, uint64_t *planes) {
    for (int32_t p = 0; p < n_planes; p++) {
        uint64_t word = 0;
        for (uint64_t row = 0; row < 64; row++) word |= (uint64_t)(codes[row] >> p & 1) << row;
        planes[8 * p] = word;
    }
}

C45_INLINE uint64_t narrow_any(const uint64_t *planes, int64_t n_planes, const int32_t *codes,
                               int64_t n_codes, int is_set, int negated, const uint64_t *among,
                               uint64_t *rows, uint64_t marks) {
    uint64_t emptied = 0, flip = negated ? ~(uint64_t)0 : 0;
    EACH_BLOCK(block, marks) {
        const uint64_t *plane = planes + block * n_planes * 8;
        uint64_t known[8] = {0}, outside[8] = {0};
        if (is_set) {
            EACH_WORD outside[w] = ~(uint64_t)0;
            EACH(p, n_planes) EACH_WORD known[w] |= plane[8 * p + w];
            for (int64_t c = 0; c < n_codes; c++) {
                uint64_t differs[8] = {0};
                EACH(p, n_planes) {
                    uint64_t digit = -(uint64_t)(codes[c] >> p & 1);
                    EACH_WORD differs[w] |= plane[8 * p + w] ^ digit;
                }
                EACH_WORD outside[w] &= differs[w];
            }
        } else {
            /* A code is above the bound if taking it from the bound leaves a borrow. */
            EACH(p, n_planes) {
                uint64_t zero = (uint64_t)(codes[0] >> p & 1) - 1;
                EACH_WORD {
                    uint64_t digit = plane[8 * p + w];
                    outside[w] = (outside[w] & digit) | (zero & (outside[w] | digit));
                    known[w] |= digit;
                }
            }
        }
        EACH_WORD rows[8 * block + w] = among[8 * block + w] & known[w] & (~outside[w] ^ flip);
        emptied |= (uint64_t)is_empty(rows + 8 * block) << block;
    }
    return emptied;
}

C45_INLINE uint64_t sift_any(const uint64_t *among, c45_marked old, uint64_t failed,
                             const c45_marked *meets, int32_t n, uint64_t *none, uint64_t *near,
                             uint64_t marks) {
    EACH_BLOCK(block, marks) {
        const uint64_t *gone = block_or_empty(old, block);
        uint64_t at = 8 * block;
        EACH_WORD near[at + w] = none[at + w] = among[at + w] & ~gone[w];
    }
    for (int32_t c = 0; c < n; c++) {
        const uint64_t *meet = meets[c].rows;
        EACH_BLOCK(block, meets[c].marks & failed) {
            uint64_t at = 8 * block;
            EACH_WORD near[at + w] &= meet[at + w];
        }
        EACH_BLOCK(block, meets[c].marks & ~failed) {
            uint64_t at = 8 * block;
            EACH_WORD near[at + w] &= none[at + w] | meet[at + w], none[at + w] &= meet[at + w];
        }
    }
    uint64_t emptied = 0;
    EACH_BLOCK(block, marks) emptied |= (uint64_t)is_empty(near + 8 * block) << block;
    return emptied;
}

C45_INLINE void tally_any(const uint64_t *among, c45_marked but, const uint64_t *right,
                          const double *weights, uint64_t marks, double *sums) {
    uint64_t lanes[8] = {0}, rows[8];
    EACH_BLOCK(block, marks) {
        const uint64_t *gone = block_or_empty(but, block);
        EACH_WORD rows[w] = among[8 * block + w] & ~gone[w];
        add_block(rows, right, weights, (int64_t)block, lanes, sums);
    }
    add_lanes(lanes, sums);
}

C45_INLINE void weigh_any(const int32_t *blocks, const uint64_t *bits, int64_t n,
                          const uint64_t *among, const uint64_t *right, const double *weights,
                          double *sums) {
    uint64_t lanes[8] = {0}, rows[8];
    sums[0] = sums[1] = 0;
    EACH(i, n) {
        int64_t block = blocks[i];
        EACH_WORD rows[w] = bits[8 * i + w] & among[8 * block + w];
        add_block(rows, right, weights, block, lanes, sums);
    }
    add_lanes(lanes, sums);
}

#ifdef AVX512 /* vector.h can tell processors apart */
#define FOR_EACH_PROCESSOR(type, give, name, parameters, arguments)                          \
    __attribute__((unused, target("avx2,popcnt"))) static type name##_256 parameters {       \
        give name##_any arguments;                                                           \
    }                                                                                        \
    __attribute__((unused, target("avx512f,avx512vl,avx512bw,avx512dq,avx512vpopcntdq")))    \
    static type name##_512 parameters { give name##_any arguments; }                         \
    static inline type c45_##name parameters {                                               \
        give c45_is_wide() && __builtin_cpu_supports("avx512vpopcntdq") ? name##_512 arguments \
             : c45_level != PORTABLE                                    ? name##_256 arguments \
                                                                        : name##_any arguments; \
    }
#else
#define FOR_EACH_PROCESSOR(type, give, name, parameters, arguments) \
    static inline type c45_##name parameters { give name##_any arguments; }
#endif

FOR_EACH_PROCESSOR(void, , slice, (const uint32_t *codes, int32_t n_planes, uint64_t *planes),
                   (codes, n_planes, planes))
FOR_EACH_PROCESSOR(uint64_t, return, narrow,
                   (const uint64_t *planes, int64_t n_planes, const int32_t *codes, int64_t n_codes,
                    int is_set, int negated, const uint64_t *among, uint64_t *rows, uint64_t marks),
                   (planes, n_planes, codes, n_codes, is_set, negated, among, rows, marks))
FOR_EACH_PROCESSOR(uint64_t, return, sift,
                   (const uint64_t *among, c45_marked old, uint64_t failed, const c45_marked *meets,
                    int32_t n, uint64_t *none, uint64_t *near, uint64_t marks),
                   (among, old, failed, meets, n, none, near, marks))
FOR_EACH_PROCESSOR(void, , tally,
                   (const uint64_t *among, c45_marked but, const uint64_t *right,
                    const double *weights, uint64_t marks, double *sums),
                   (among, but, right, weights, marks, sums))
FOR_EACH_PROCESSOR(void, , weigh,
                   (const int32_t *blocks, const uint64_t *bits, int64_t n, const uint64_t *among,
                    const uint64_t *right, const double *weights, double *sums),
                   (blocks, bits, n, among, right, weights, sums))

#endif
