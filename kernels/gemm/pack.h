/* Copying a block so that the elements of each vector lie together. */
#ifndef SPKI_KERNELS_GEMM_PACK_H
#define SPKI_KERNELS_GEMM_PACK_H

#include "kernels/simd.h"

INLINE int64_t least(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

INLINE int64_t in_whole_vectors(int64_t count)
{
    return (count + LANES - 1) & -(int64_t)LANES;
}

/* May write as far as the end of the last vector. */
INLINE void copy_run(int64_t length, const real *from, real *to)
{
    int64_t at = 0;
    ROLLED
    for (; at + LANES <= length; at += LANES) {
        vec_store(to + at, vec_load(from + at));
        OPAQUE(at); /* or the loop becomes a call of memcpy() */
    }
    if (at < length)
        vec_store(to + at, vec_load_first(from + at, (int)(length - at)));
}

/* Writes `length` whole vectors from `runs` runs; the lanes past those repeat the last run. */
INLINE void transpose_square(int runs, int length, const real *from, int64_t from_step, real *to,
                             int64_t to_step)
{
    vec square[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        square[i] = length == LANES ? vec_load(from) : vec_load_first(from, length);
        from += i + 1 < runs ? from_step : 0;
    }
    vec_transpose(square);
    UNROLLED
    for (int i = 0; i < LANES; i++)
        if (i < length)
            vec_store(to + i * to_step, square[i]);
}

/* to[i + p to_step] = from[i from_step + p], for i < runs and p < length. The step of `to` must
 * allow for whole vectors. */
static void transpose(int64_t runs, int64_t length, const real *from, int64_t from_step, real *to,
                      int64_t to_step)
{
    for (int64_t i = 0; i < runs; i += LANES)
        for (int64_t p = 0; p < length; p += LANES) {
            const real *source = from + i * from_step + p;
            real *target = to + i + p * to_step;
            if (i + LANES <= runs && p + LANES <= length)
                transpose_square(LANES, LANES, source, from_step, target, to_step);
            else
                transpose_square((int)least(runs - i, LANES), (int)least(length - p, LANES), source,
                                 from_step, target, to_step);
        }
}

#endif
