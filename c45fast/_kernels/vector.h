/* The few loops that gain from vector instructions; vector.pxd says what each does. The
 * processor's best is chosen at run time, and portable code gives the same trees.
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

#include "vector_portable.h"

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_MSC_VER)
#include <immintrin.h>

#define COUNT(mask) __builtin_popcount(mask)

/* A polynomial for log2 from 1 to 2, highest power first. It is wrong by under 0.00012. */
static const float C45_ROUGH_LOG[] = {-0.0784407f, 0.6260322f, -2.0783352f, 4.0292114f, -2.4983531f};

#include "vector_avx2.h"
#include "vector_avx512.h"

enum { PORTABLE, HAS_AVX2, HAS_AVX512 };
static int c45_level = PORTABLE;

/* C45FAST_VECTORS=portable or avx2 holds the choice down, to test those paths. */
__attribute__((constructor)) static void c45_detect(void) {
    const char *limit = getenv("C45FAST_VECTORS");
    __builtin_cpu_init();
    if (limit && !strcmp(limit, "portable")) return;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return;
    c45_level = HAS_AVX2;
    tabulate_sets();
    if (limit && !strcmp(limit, "avx2")) return;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        c45_level = HAS_AVX512;
}

#define c45_is_wide() (c45_level == HAS_AVX512)
#define c45_has_vectors() (c45_level != PORTABLE)
#define VECTORS_ONLY(otherwise, name, ...) \
    (c45_is_wide() ? name##_avx512(__VA_ARGS__) : name##_avx2(__VA_ARGS__))
#define BEST(name, ...) \
    (c45_has_vectors() ? VECTORS_ONLY(, name, __VA_ARGS__) : name##_portable(__VA_ARGS__))
#else
#define c45_is_wide() 0
#define c45_has_vectors() 0
#define BEST(name, ...) name##_portable(__VA_ARGS__)
#define VECTORS_ONLY(otherwise, ...) otherwise
#endif

#define c45_xlogx(...) BEST(xlogx, __VA_ARGS__)
#define c45_round_to_steps(...) BEST(round_to_steps, __VA_ARGS__)
#define c45_count_lanes(...) BEST(count_lanes, __VA_ARGS__)
#define c45_weigh_rows(...) BEST(weigh_rows, __VA_ARGS__)
#define c45_count_new(...) BEST(count_new, __VA_ARGS__)
#define c45_count_below(...) BEST(count_below, __VA_ARGS__)
#define c45_renumber(...) BEST(renumber, __VA_ARGS__)
#define c45_keep(...) BEST(keep, __VA_ARGS__)
/* Without vectors these are never called, since other ways to the same result are quicker. */
#define c45_pick(...) VECTORS_ONLY(0, pick, __VA_ARGS__)
#define c45_weigh_blocks(...) VECTORS_ONLY((void)0, weigh_blocks, __VA_ARGS__)
#define c45_rough_gain(...) VECTORS_ONLY(0.0f, rough_gain, __VA_ARGS__)
#define c45_note_sides(...) VECTORS_ONLY((void)0, note_sides, __VA_ARGS__)
#define c45_renumber_by_sides(...) VECTORS_ONLY((void)0, renumber_by_sides, __VA_ARGS__)
#define c45_tabulate_sides(...) VECTORS_ONLY((void)0, tabulate_sides, __VA_ARGS__)
#define c45_walk(...) VECTORS_ONLY(0.0, walk, __VA_ARGS__)

#endif
