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

/* A word that the compiler knows nothing of. GCC copies and clears a block in small parts, which a
 * wide load must then wait for; with this in the loop, it uses whole vectors. */
C45_INLINE uint64_t hidden(uint64_t word) {
    STAY_SCALAR(word);
    return word;
}

/* A loop around EACH_WORD. Its count is hidden, or GCC would jam two rounds into slower code. */
#define EACH(i, n) for (int64_t i = 0; i < (n); i = (int64_t)hidden((uint64_t)i) + 1)

/* A loop over the marked blocks of a chunk. */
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

/* Two counts go to each of the `lanes`: of a block's rows, and above it of those that are right. */
typedef void c45_counter(const uint64_t *rows, const uint64_t *right, uint64_t *lanes);

static inline void count_words(const uint64_t *rows, const uint64_t *right, uint64_t *lanes) {
    EACH_WORD lanes[w] += c45_count_bits(rows[w]) | c45_count_bits(rows[w] & right[w]) << 32;
}

#ifdef AVX2
/* AVX2 cannot count a word's bits, but can look up those of each half byte. */
AVX2 inline void count_bytes(const uint64_t *rows, const uint64_t *right, uint64_t *lanes) {
    const __m256i low = _mm256_set1_epi8(15), zero = _mm256_setzero_si256();
#define IN_BYTES(x) (BITS_IN_NIBBLES((x) & low) + BITS_IN_NIBBLES(_mm256_srli_epi64(x, 4) & low))
#define IN_WORDS(x, y) _mm256_sad_epu8(IN_BYTES(x) + IN_BYTES(y), zero)
    __m256i a = LOAD(rows), b = LOAD(rows + 4);
    __m256i some = IN_WORDS(a & LOAD(right), b & LOAD(right + 4));
    STORE(lanes, LOAD(lanes) + (IN_WORDS(a, b) | some << 32));
}
#endif

/* `add_weights` for a block. With no weights, it is counted instead. */
C45_INLINE void add_block(const uint64_t *rows, const uint64_t *right, const double *weights,
                          int64_t block, uint64_t *lanes, double *sums, c45_counter *count) {
    int64_t at = 8 * block;
    if (!weights) {
        count(rows, right + at, lanes);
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

C45_INLINE void within_any(const int32_t *lows, const int32_t *highs, int32_t low, int32_t high,
                           int64_t n_chunks, uint64_t *marks) {
    EACH(chunk, n_chunks) {
        uint64_t word = 0;
        for (uint64_t i = 0; i < 64; i++)
            word |= (uint64_t)((lows[i] >= low) & (highs[i] <= high)) << i;
        marks[chunk] = word, lows += 64, highs += 64;
    }
}

C45_INLINE int64_t list_any(const uint64_t *marks, const int32_t *chunks, int64_t n_chunks,
                            int32_t *blocks) {
    int64_t n = 0;
    EACH(i, n_chunks) {
        uint64_t todo = marks[chunks[i]];
        int32_t *out = blocks + n, first = 64 * chunks[i];
        n += (int64_t)c45_count_bits(todo);
        for (; todo; out += 8) { /* by eights, since the end of a loop is hard to predict */
            UNROLLED for (int k = 0; k < 8; k++) {
                out[k] = first + c45_lowest_bit(todo | (uint64_t)1 << 63);
                todo &= todo - 1;
            }
        }
    }
    return n;
}

typedef struct {
    const uint64_t *planes;
    int64_t n_planes;
    const int32_t *codes;
    int64_t n_codes;
    int is_set, negated;
} c45_test;

typedef struct {
    uint64_t some, every;
} c45_met;

C45_INLINE c45_met narrow_any(c45_test test, const uint64_t *among, uint64_t *rows, int failing,
                              uint64_t marks) {
    c45_met met = {0, 0};
    const int32_t *codes = test.codes;
    int64_t n_planes = test.n_planes;
    uint64_t flip = -(uint64_t)!!test.negated, swap = -(uint64_t)!!failing, zeros[32];
    const uint64_t nothing = hidden(0);
    EACH(p, n_planes) zeros[p] = (uint64_t)(codes[0] >> p & 1) - 1;
    EACH_BLOCK(block, marks) {
        const uint64_t *plane = test.planes + block * n_planes * 8;
        uint64_t known[8], outside[8], meets[8], fails[8];
        EACH_WORD known[w] = outside[w] = nothing;
        if (test.is_set) {
            EACH(p, n_planes) EACH_WORD {
                known[w] |= plane[8 * p + w];
                outside[w] |= plane[8 * p + w] ^ ~zeros[p];
            }
            for (int64_t c = 1; c < test.n_codes; c++) {
                uint64_t differs[8];
                EACH_WORD differs[w] = nothing;
                EACH(p, n_planes) {
                    uint64_t digit = -(uint64_t)(codes[c] >> p & 1);
                    EACH_WORD differs[w] |= plane[8 * p + w] ^ digit;
                }
                EACH_WORD outside[w] &= differs[w];
            }
        } else {
            /* A code is above the bound if taking it from the bound leaves a borrow. */
            EACH(p, n_planes) EACH_WORD {
                uint64_t digit = plane[8 * p + w];
                outside[w] = (outside[w] & (digit ^ zeros[p])) ^ (digit & zeros[p]);
                known[w] |= digit;
            }
        }
        EACH_WORD {
            meets[w] = among[8 * block + w] & known[w] & (~outside[w] ^ flip);
            fails[w] = among[8 * block + w] ^ meets[w];
            rows[8 * block + w] = (fails[w] & swap) | (meets[w] & ~swap);
        }
        met.some |= (uint64_t)!is_empty(meets) << block;
        met.every |= (uint64_t)is_empty(fails) << block;
    }
    return met;
}

typedef struct {
    const int32_t *blocks;
    int64_t n_blocks;
    const uint64_t *among;
    const uint64_t **fails;
    int64_t n;
} c45_query;

C45_INLINE void tally_any(c45_query query, const uint64_t *right, const double *weights,
                          double *sums, c45_counter *count) {
    uint64_t lanes[8] = {0}, a[8], b[8], all = ~hidden(0);
    for (int64_t k = 0; k < query.n_blocks; k += 2) { /* two at once keep more loads in flight */
        uint64_t has_second = k + 1 < query.n_blocks;
        int64_t i = query.blocks[k], j = query.blocks[k + (int64_t)has_second];
        EACH_WORD a[w] = query.among[8 * i + w] & all, b[w] = query.among[8 * j + w] & -has_second;
        EACH(c, query.n) EACH_WORD {
            a[w] &= ~query.fails[c][8 * i + w], b[w] &= ~query.fails[c][8 * j + w];
        }
        add_block(a, right, weights, i, lanes, sums, count);
        add_block(b, right, weights, j, lanes, sums, count);
    }
    add_lanes(lanes, sums);
}

C45_INLINE void tally_each_any(c45_query query, const uint64_t *right, const double *weights,
                               uint64_t *lanes, double *sums, c45_counter *count) {
    const uint64_t all = ~hidden(0);
    memset(lanes, 0, 64 * (size_t)(query.n + 1));
    memset(sums, 0, 2 * sizeof(double) * (size_t)(query.n + 1));
    EACH(k, query.n_blocks) {
        int64_t block = query.blocks[k];
        uint64_t none[8], near[8], rows[8];
        EACH_WORD none[w] = near[w] = query.among[8 * block + w] & all;
        EACH(c, query.n) EACH_WORD {
            uint64_t fails = query.fails[c][8 * block + w];
            near[w] &= none[w] | ~fails, none[w] &= ~fails;
        }
        if (is_empty(near)) continue;
        EACH(c, query.n) {
            EACH_WORD rows[w] = near[w] & query.fails[c][8 * block + w];
            add_block(rows, right, weights, block, lanes + 8 * c, sums + 2 * c, count);
        }
        add_block(none, right, weights, block, lanes + 8 * query.n, sums + 2 * query.n, count);
    }
    EACH(c, query.n + 1) add_lanes(lanes + 8 * c, sums + 2 * c);
}

C45_INLINE int64_t sift_any(c45_query query, int32_t *blocks, uint64_t *bits) {
    const uint64_t all = ~hidden(0);
    int64_t n = 0;
    EACH(k, query.n_blocks) {
        int64_t block = query.blocks[k];
        uint64_t rows[8];
        EACH_WORD rows[w] = query.among[8 * block + w] & all;
        EACH(c, query.n) EACH_WORD rows[w] &= ~query.fails[c][8 * block + w];
        EACH_WORD bits[8 * n + w] = rows[w];
        blocks[n] = (int32_t)block;
        n += !is_empty(rows);
    }
    return n;
}

C45_INLINE void weigh_any(const int32_t *blocks, const uint64_t *bits, int64_t n,
                          const uint64_t *among, const uint64_t *right, const double *weights,
                          double *sums, c45_counter *count) {
    uint64_t lanes[8] = {0}, rows[8];
    EACH(i, n) {
        int64_t block = blocks[i];
        AHEAD(bits + 8 * i);
        EACH_WORD rows[w] = bits[8 * i + w] & among[8 * block + w];
        add_block(rows, right, weights, block, lanes, sums, count);
    }
    add_lanes(lanes, sums);
}

/* The loops that count take the way to do so as a last argument, which WITH adds. */
#define WITH(counter, ...) (__VA_ARGS__, counter)
#define PLAIN(counter, ...) (__VA_ARGS__)

#ifdef AVX512 /* vector.h can tell processors apart */
#define FOR_EACH_PROCESSOR(type, give, name, parameters, pass, ...)                               \
    AVX2 type name##_256 parameters {                                                             \
        give name##_any pass(count_bytes, __VA_ARGS__);                                           \
    }                                                                                             \
    __attribute__((unused, target("avx512f,avx512vl,avx512bw,avx512dq,avx512vpopcntdq")))         \
    static type name##_512 parameters { give name##_any pass(count_words, __VA_ARGS__); }         \
    static inline type c45_##name parameters {                                                    \
        give c45_is_wide() && __builtin_cpu_supports("avx512vpopcntdq") ? name##_512(__VA_ARGS__) \
             : c45_has_vectors() ? name##_256(__VA_ARGS__)                                        \
                                 : name##_any pass(count_words, __VA_ARGS__);                     \
    }
#else
#define FOR_EACH_PROCESSOR(type, give, name, parameters, pass, ...) \
    static inline type c45_##name parameters { give name##_any pass(count_words, __VA_ARGS__); }
#endif

FOR_EACH_PROCESSOR(void, , slice, (const uint32_t *codes, int32_t n_planes, uint64_t *planes),
                   PLAIN, codes, n_planes, planes)
FOR_EACH_PROCESSOR(void, , within,
                   (const int32_t *lows, const int32_t *highs, int32_t low, int32_t high,
                    int64_t n_chunks, uint64_t *marks),
                   PLAIN, lows, highs, low, high, n_chunks, marks)
FOR_EACH_PROCESSOR(int64_t, return, list,
                   (const uint64_t *marks, const int32_t *chunks, int64_t n, int32_t *blocks),
                   PLAIN, marks, chunks, n, blocks)
FOR_EACH_PROCESSOR(c45_met, return, narrow,
                   (c45_test test, const uint64_t *among, uint64_t *rows, int failing,
                    uint64_t marks),
                   PLAIN, test, among, rows, failing, marks)
FOR_EACH_PROCESSOR(void, , tally,
                   (c45_query query, const uint64_t *right, const double *weights, double *sums),
                   WITH, query, right, weights, sums)
FOR_EACH_PROCESSOR(void, , tally_each,
                   (c45_query query, const uint64_t *right, const double *weights, uint64_t *lanes,
                    double *sums),
                   WITH, query, right, weights, lanes, sums)
FOR_EACH_PROCESSOR(int64_t, return, sift, (c45_query query, int32_t *blocks, uint64_t *bits),
                   PLAIN, query, blocks, bits)
FOR_EACH_PROCESSOR(void, , weigh,
                   (const int32_t *blocks, const uint64_t *bits, int64_t n, const uint64_t *among,
                    const uint64_t *right, const double *weights, double *sums),
                   WITH, blocks, bits, n, among, right, weights, sums)

#endif
