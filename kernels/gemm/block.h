/* A cache block of the operands, and how it is cut into tiles. */
#ifndef SPKI_KERNELS_GEMM_BLOCK_H
#define SPKI_KERNELS_GEMM_BLOCK_H

#include "kernels/gemm/gemm.h"
#include "kernels/least.h"
#include "kernels/simd.h"

enum { LINE = 64 / sizeof(real) };

/* The next piece of `left` items, which go in units. The last two pieces share what remains, since
 * a sliver of a tile is slow; the larger comes last, so that its final vector can overlap. */
INLINE int64_t next_piece(int64_t left, int64_t most, int64_t unit)
{
    if (left <= most)
        return left;
    return left >= 2 * most ? most : (int64_t)((uint64_t)(left + unit - 1) / unit / 2) * unit;
}

/* Runs of memory that are wanted soon. */
typedef struct {
    const real *from;
    int64_t count, step, length;
} runs;

/* One cache block of each operand. In a packed one, each piece starts `piece` after the last. */
typedef struct {
    spki_product p;
    const spki_gemm_variant *variant;
    const real *a, *b;
    int64_t a_piece, b_piece;
    bool c_is_far;
    runs next_a; /* the next block to be packed */
} block;

INLINE void prefetch_runs(runs r)
{
    for (int64_t run = 0; run < r.count; run++) {
        ROLLED
        for (int64_t at = 0; at < r.length; at += LINE)
            __builtin_prefetch(r.from + run * r.step + at, 0, 2);
    }
}

#endif
