/* Moving data across the lanes of vectors: transposes and sums. */
#ifndef SPKI_KERNELS_GEMM_SHUFFLES_H
#define SPKI_KERNELS_GEMM_SHUFFLES_H

#include "kernels/simd.h"

/* Shuffles are cheapest within a group of 16 bytes, or of whole groups. */
enum { GROUP = 16 / sizeof(real) };

/* As vec_load_first() and vec_store_first(), for at most half a vector. A masked access costs by
 * its whole width: it crosses cache lines, and a load waits for a store that it overlaps. */
#ifdef SIMD_AVX512
enum { HAS_HALF_VECTORS = true };

INLINE vec load_from_half(const real *x, int count)
{
    const __mmask8 mask = (__mmask8)((1U << count) - 1);
    return BY_PRECISION(_mm512_zextps256_ps512(_mm256_maskz_loadu_ps(mask, x)),
                        _mm512_zextpd256_pd512(_mm256_maskz_loadu_pd(mask, x)));
}

INLINE void store_from_half(real *x, vec v, int count)
{
    const __mmask8 mask = (__mmask8)((1U << count) - 1);
    __m256 half = _mm512_castps512_ps256((__m512)v);
    __asm__("" : "+v"(half)); /* or GCC stores by vextract, which faults on masked lanes too */
    BY_PRECISION(_mm256_mask_storeu_ps(x, mask, half),
                 _mm256_mask_storeu_pd(x, mask, (__m256d)half));
}
#else
enum { HAS_HALF_VECTORS = false };

INLINE vec load_from_half(const real *x, int count)
{
    return vec_load_first(x, count);
}

INLINE void store_from_half(real *x, vec v, int count)
{
    vec_store_first(x, v, count);
}
#endif

/* The even or the odd groups of x, and then those of y. */
INLINE vec unzip_groups(vec x, vec y, int odd)
{
    vec_index index = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        index[lane] = (lane / GROUP * 2 + odd) * GROUP + lane % GROUP;
    return vec_shuffle(x, y, index);
}

/* The same with the lanes of each group. */
INLINE vec unzip_lanes(vec x, vec y, int odd)
{
    vec_index index = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        index[lane] =
            lane / GROUP * GROUP + 2 * lane % GROUP + odd + lane % GROUP * 2 / GROUP * LANES;
    return vec_shuffle(x, y, index);
}

/* The groups move first, so that the compiler can drop most of the shuffles if only the first few
 * vectors of the result are used. */
INLINE void transpose_vectors(vec v[LANES])
{
    UNROLLED
    for (int level = __builtin_ctz(LANES) - 1; level >= 0; level--) {
        vec from[LANES];
        UNROLLED
        for (int i = 0; i < LANES; i++)
            from[i] = v[i];
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            const int across = i / GROUP * 2 * GROUP % LANES + i % GROUP;
            const int within = i / GROUP * GROUP + 2 * i % GROUP;
            v[i] = 1 << level >= GROUP
                       ? unzip_groups(from[across], from[(across + GROUP) % LANES], 2 * i / LANES)
                       : unzip_lanes(from[within], from[within + 1], i % GROUP * 2 / GROUP);
        }
    }
}

/* Leaves the sum of the lanes of v[i] in lane i % LANES of v[i / LANES]. Vectors are folded in
 * pairs, which takes three operations for each where one by one would take twice log2(LANES). */
INLINE void sum_lanes(int count, vec *v)
{
    UNROLLED
    for (int level = 0; level < __builtin_ctz(LANES); level++) {
        const int last = (count - 1) >> level;
        UNROLLED
        for (int i = 0; i < count; i += 2) {
            if (i > last)
                continue;
            const vec x = v[i], y = v[i < last ? i + 1 : i];
            v[i / 2] = 1 << level < GROUP ? unzip_lanes(x, y, 0) + unzip_lanes(x, y, 1)
                                          : unzip_groups(x, y, 0) + unzip_groups(x, y, 1);
        }
    }
}

#endif
