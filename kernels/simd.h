/* One vector of `real`, as wide as the instruction set being compiled for.
 *
 * GNU vector types supply the arithmetic; intrinsics fill in what they lack. Defining
 * SPKI_VECTOR_BYTES makes the baseline any width in plain GNU vectors, to test a width that the CPU
 * at hand does not have.
 */
#ifndef SPKI_KERNELS_SIMD_H
#define SPKI_KERNELS_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "kernels/row.h"

#if defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#if defined(__AVX512F__) && defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
#define SIMD_AVX512
#define VECTOR_BYTES 64
#else
#define SIMD_AVX2
#define VECTOR_BYTES 32
#endif
#elif defined(SPKI_VECTOR_BYTES)
#define VECTOR_BYTES SPKI_VECTOR_BYTES
#else
#define VECTOR_BYTES 16
#if defined(__aarch64__)
#include <arm_neon.h>
#define SIMD_NEON
#endif
#endif

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef BY_PRECISION(int32_t, int64_t) vec_index __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(real) };

/* Shapes and formats reach a kernel's body as constants, so it must be inlined to be fast. */
#define INLINE static inline __attribute__((always_inline))

/* For a loop whose count is a constant once inlined. Given a number, clang would unroll by that
 * much before inlining, while the count is still unknown, and take minutes over the result. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define ROLLED _Pragma("GCC unroll 1")

/* Hides a value's origin, so that the compiler keeps it in a register just as it is written. */
#define OPAQUE(x) __asm__("" : "+r"(x))

/* Keeps a loaded vector in a register. The compiler would rather load it again at each use. */
INLINE vec vec_held(vec v)
{
#if defined(SIMD_AVX512) || defined(SIMD_AVX2)
    __asm__("" : "+v"(v));
#endif
    return v;
}

/* No load or store needs alignment. */
INLINE vec vec_load(const real *x)
{
    typedef vec unaligned __attribute__((aligned(sizeof(real))));
    return *(const unaligned *)x;
}

INLINE void vec_store(real *x, vec v)
{
    typedef vec unaligned __attribute__((aligned(sizeof(real))));
    *(unaligned *)x = v;
}

#if defined(SIMD_AVX2)
INLINE __m256i first_lanes(int count)
{
    return BY_PRECISION(
        _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)),
        _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3)));
}
#endif

/* These two touch only the first `count` elements; the other lanes load as zero. */
INLINE vec vec_load_first(const real *x, int count)
{
#if defined(SIMD_AVX512)
    return BY_PRECISION(_mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), x),
                        _mm512_maskz_loadu_pd((__mmask8)((1U << count) - 1), x));
#elif defined(SIMD_AVX2)
    return BY_PRECISION(_mm256_maskload_ps, _mm256_maskload_pd)(x, first_lanes(count));
#else
    vec v = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        if (lane < count)
            v[lane] = x[lane];
    return v;
#endif
}

/* The other lanes load as quiet NaNs, which raise no exception whatever they meet. */
INLINE vec vec_load_first_or_nan(const real *x, int count)
{
#if defined(SIMD_AVX2)
    return (vec)((__m256i)vec_load_first(x, count) | ~first_lanes(count));
#else
    vec v = (vec)((vec_index){0} - 1);
#if defined(SIMD_AVX512)
    v = BY_PRECISION(_mm512_mask_loadu_ps(v, (__mmask16)((1U << count) - 1), x),
                     _mm512_mask_loadu_pd(v, (__mmask8)((1U << count) - 1), x));
#else
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        if (lane < count)
            v[lane] = x[lane];
#endif
    return v;
#endif
}

INLINE void vec_store_first(real *x, vec v, int count)
{
#if defined(SIMD_AVX512)
    BY_PRECISION(_mm512_mask_storeu_ps(x, (__mmask16)((1U << count) - 1), v),
                 _mm512_mask_storeu_pd(x, (__mmask8)((1U << count) - 1), v));
#elif defined(SIMD_AVX2)
    BY_PRECISION(_mm256_maskstore_ps, _mm256_maskstore_pd)(x, first_lanes(count), v);
#else
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        if (lane < count)
            x[lane] = v[lane];
#endif
}

INLINE vec vec_splat(real x)
{
    return x - (vec){0};
}

INLINE vec vec_splat_lane(vec v, int lane)
{
#if defined(SIMD_AVX512)
    return BY_PRECISION(_mm512_permutexvar_ps(_mm512_set1_epi32(lane), v),
                        _mm512_permutexvar_pd(_mm512_set1_epi32(lane), v));
#elif defined(SIMD_AVX2)
    /* A double is two adjacent 32-bit lanes. */
    return (vec)_mm256_permutevar8x32_ps(
        (__m256)v,
        BY_PRECISION(_mm256_set1_epi32(lane),
                     _mm256_set1_epi64x(lane * INT64_C(0x200000002) + INT64_C(0x100000000))));
#else
    return vec_splat(v[lane]);
#endif
}

/* Lane l is lane index[l] of the two vectors laid end to end. The indices must be constants. */
INLINE vec vec_shuffle(vec low, vec high, vec_index index)
{
#if defined(__clang__)
    vec v;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = index[lane] < LANES ? low[index[lane]] : high[index[lane] - LANES];
    return v;
#else
    return __builtin_shuffle(low, high, index);
#endif
}

/* The vector that starts `by` lanes into the two laid end to end. `by` must be a constant. */
INLINE vec vec_slide(vec low, vec high, int by)
{
#if defined(SIMD_AVX512) && defined(SPKI_SINGLE) && defined(__OPTIMIZE__) && !defined(__clang__)
    /* GCC would take a general shuffle, which overwrites one of its sources. */
    return (vec)_mm512_alignr_epi32((__m512i)high, (__m512i)low, by);
#else
    vec_index index = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        index[lane] = lane + by;
    return vec_shuffle(low, high, index);
#endif
}

/* a b + c, fused where the instruction set can. */
INLINE vec vec_fma(vec a, vec b, vec c)
{
#if defined(SIMD_AVX512)
    return BY_PRECISION(_mm512_fmadd_ps, _mm512_fmadd_pd)(a, b, c);
#elif defined(SIMD_AVX2)
    return BY_PRECISION(_mm256_fmadd_ps, _mm256_fmadd_pd)(a, b, c);
#elif defined(SIMD_NEON)
    return BY_PRECISION(vfmaq_f32, vfmaq_f64)(c, a, b);
#else
    return a * b + c;
#endif
}

INLINE real vec_sum(vec v)
{
#if defined(SIMD_AVX512)
    return BY_PRECISION(_mm512_reduce_add_ps, _mm512_reduce_add_pd)(v);
#else
    real sum = v[0];
    UNROLLED
    for (int lane = 1; lane < LANES; lane++)
        sum += v[lane];
    return sum;
#endif
}

INLINE bool vec_has_nan(vec v)
{
#if defined(SIMD_AVX512)
    return BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)(v, v, _CMP_UNORD_Q) != 0;
#elif defined(SIMD_AVX2)
    return BY_PRECISION(_mm256_movemask_ps(_mm256_cmp_ps(v, v, _CMP_UNORD_Q)),
                        _mm256_movemask_pd(_mm256_cmp_pd(v, v, _CMP_UNORD_Q))) != 0;
#else
    bool found = false;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        found |= __builtin_isnan(v[lane]) != 0;
    return found;
#endif
}

#define AT2(l) x[index[l]], x[index[(l) + 1]]
#define AT4(l) AT2(l), AT2((l) + 2)
#define AT8(l) AT4(l), AT4((l) + 4)
#if VECTOR_BYTES == 64
#define GATHERED BY_PRECISION(((vec){AT8(0), AT8(8)}), ((vec){AT8(0)}))
#elif VECTOR_BYTES == 32
#define GATHERED BY_PRECISION(((vec){AT8(0)}), ((vec){AT4(0)}))
#else
#define GATHERED BY_PRECISION(((vec){AT4(0)}), ((vec){AT2(0)}))
#endif

/* Lane l is x[index[l]]. Separate loads measure faster than the gather instruction on Zen 5. */
INLINE vec vec_gather(const real *x, const int32_t *index)
{
    return GATHERED;
}

/* The same, with 16-bit indices. Loads bound a gather, so the indices are loaded in pairs, which
 * the empty statement keeps the compiler from splitting again. */
INLINE vec vec_gather_narrow(const real *x, const uint16_t *narrow)
{
    uint32_t index[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane += 2) {
        const bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
        uint32_t pair;
        memcpy(&pair, narrow + lane, sizeof pair);
        OPAQUE(pair);
        index[lane + !little] = pair & UINT16_MAX;
        index[lane + little] = pair >> 16;
    }
    return GATHERED;
}

/* Lane l is x[offset[l]], with every offset below 2 LANES. All of those elements may be read. */
INLINE vec vec_window(const real *x, const uint8_t *offset)
{
#if defined(SIMD_AVX512)
    const vec low = vec_load(x), high = vec_load(x + LANES);
    return BY_PRECISION(
        _mm512_permutex2var_ps(low, _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)offset)),
                               high),
        _mm512_permutex2var_pd(low, _mm512_cvtepu8_epi64(_mm_loadl_epi64((const void *)offset)),
                               high));
#elif defined(SIMD_AVX2) && defined(SPKI_SINGLE)
    const __m256i lane = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)offset));
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(vec_load(x), lane),
                            _mm256_permutevar8x32_ps(vec_load(x + LANES), lane),
                            _mm256_castsi256_ps(_mm256_slli_epi32(lane, 28)));
#else
    int32_t index[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        index[lane] = offset[lane];
    return vec_gather(x, index);
#endif
}

#endif
