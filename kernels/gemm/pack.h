/* Copying a block so that the elements of each vector lie together. */
#ifndef SPKI_KERNELS_GEMM_PACK_H
#define SPKI_KERNELS_GEMM_PACK_H

#include "kernels/gemm/block.h"
#include "kernels/gemm/shuffles.h"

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

/* `most` is a constant bound on the length. */
INLINE vec load_run(const real *from, int length, int most)
{
    if (most == LANES)
        return vec_load(from);
    return most <= LANES / 2 ? load_from_half(from, length) : vec_load_first(from, length);
}

/* Writes `length` whole vectors from `count` runs; the lanes past those repeat the last run. */
INLINE void transpose_square(int count, int length, int most, const real *from, int64_t from_step,
                             real *to, int64_t to_step)
{
    vec square[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++) {
        square[i] = vec_held(load_run(from, length, most));
        from += i + 1 < count ? from_step : 0;
        OPAQUE(from);
    }
    transpose_vectors(square);
    UNROLLED
    for (int i = 0; i < most; i++) {
        if (i < length)
            vec_store(to, square[i]);
        to += to_step;
        OPAQUE(to);
    }
}

INLINE void transpose_band(int count, int64_t length, const real *from, int64_t from_step, real *to,
                           int64_t to_step)
{
    for (; length >= LANES; length -= LANES, from += LANES, to += LANES * to_step)
        transpose_square(count, LANES, LANES, from, from_step, to, to_step);
    if (length > LANES / 2)
        transpose_square(count, (int)length, LANES - 1, from, from_step, to, to_step);
    else if (length > LANES / 4)
        transpose_square(count, (int)length, LANES / 2, from, from_step, to, to_step);
    else if (length > 0)
        transpose_square(count, (int)length, LANES / 4, from, from_step, to, to_step);
}

/* to[i + p to_step] = from[i from_step + p], for i < count and p < length. The step of `to` must
 * allow for whole vectors. */
static void transpose(int64_t count, int64_t length, const real *from, int64_t from_step, real *to,
                      int64_t to_step)
{
    for (; count >= LANES; count -= LANES, from += LANES * from_step, to += LANES)
        transpose_band(LANES, length, from, from_step, to, to_step);
    if (count > 0)
        transpose_band((int)count, length, from, from_step, to, to_step);
}

/* An odd number of cache lines, so that neighbouring runs fall in different sets. */
INLINE int64_t padded(int64_t length)
{
    return ((length + LINE - 1) / LINE | 1) * LINE;
}

/* Packs `count` runs along k, and returns the step between them. */
static int64_t pack_along_k(int64_t count, int64_t k, const real *from, int64_t run_step,
                            int64_t k_step, real *to)
{
    const int64_t step = padded(k);
    if (k_step != 1)
        transpose(k, count, from, k_step, to, step);
    for (int64_t run = 0; k_step == 1 && run < count; run++)
        copy_run(k, from + run * run_step, to + run * step);
    return step;
}

/* The room for one packed piece. A vector may be written past its last element. */
INLINE int64_t piece_room(int64_t most, int64_t k)
{
    return padded(most * k + LANES);
}

/* Packs the pieces that a sweep will take from `count` adjacent rows of A or columns of B. A few
 * steps of k go at a time, so that both sides move through memory in long runs. */
INLINE void pack_across_k(int64_t count, int64_t most, int64_t unit, int64_t k, const real *from,
                          int64_t k_step, real *to)
{
    enum { STEPS = 8 };
    for (int64_t first = 0; first < k; first += STEPS) {
        real *piece = to;
        for (int64_t i = 0, length; i < count; i += length, piece += piece_room(most, k)) {
            length = next_piece(count - i, most, unit);
            ROLLED
            for (int64_t at = first; at < least(first + STEPS, k); at++) {
                prefetch_runs((runs){from + i + (at + STEPS) * k_step, 1, 0, length});
                copy_run(length, from + i + at * k_step, piece + at * most);
            }
        }
    }
}

static void pack_a(block *x, real *to)
{
    spki_product *p = &x->p;
    const int64_t most = x->variant->rows;
    if (x->variant->form != SPKI_GEMM_TILE) {
        p->a_row = pack_along_k(p->m, p->k, x->a, p->a_row, p->a_col, to);
        p->a_col = 1;
        x->a = to;
        return;
    }
    x->a_piece = piece_room(most, p->k);
    if (p->a_row == 1)
        pack_across_k(p->m, most, LANES, p->k, x->a, p->a_col, to);
    for (int64_t i = 0, rows, piece = 0; p->a_row != 1 && i < p->m; i += rows, piece++) {
        rows = next_piece(p->m - i, most, LANES);
        transpose(rows, p->k, x->a + i * p->a_row, p->a_row, to + piece * x->a_piece, most);
    }
    p->a_row = 1;
    p->a_col = most;
    x->a = to;
}

static void pack_b(block *x, real *to)
{
    spki_product *p = &x->p;
    if (x->variant->form != SPKI_GEMM_TILE || p->b_row == 1) {
        p->b_col = pack_along_k(p->n, p->k, x->b, p->b_col, p->b_row, to);
        p->b_row = 1;
    } else {
        pack_across_k(p->n, x->variant->cols, 1, p->k, x->b, p->b_row, to);
        x->b_piece = piece_room(x->variant->cols, p->k);
        p->b_row = x->variant->cols;
    }
    x->b = to;
}

/* Enough for either way of packing `count` rows or columns. */
static int64_t packed_room(int64_t count, int64_t most, int64_t k)
{
    return (count + most - 1) / most * (most * padded(k) + 2 * LINE);
}

#endif
