/* The register tile: `height` vectors by `width` columns of C, summed over k in steps of `depth`.
 *
 * It needs a_row = c_row = 1. Where the rows do not fill the last vector, that vector moves up to
 * overlap the one before, and the shared rows are computed twice, alike. So only a tile of less
 * than one vector needs masks.
 */
#ifndef SPKI_KERNELS_GEMM_TILE_H
#define SPKI_KERNELS_GEMM_TILE_H

#include "kernels/gemm/gemm.h"
#include "kernels/simd.h"

enum { MAX_SIDE = 8 };

/* All but `rows` are constants. */
typedef struct {
    int height, width;
    bool partial;
    int64_t rows;
} tile_shape;

typedef struct {
    vec at[MAX_SIDE][MAX_SIDE];
} tile_sums;

INLINE int64_t row_of(tile_shape t, int i)
{
    return i > 0 && i == t.height - 1 ? t.rows - LANES : i * LANES;
}

INLINE vec load_rows(tile_shape t, const real *column, int i)
{
    return t.partial ? vec_load_first(column, (int)t.rows) : vec_load(column + row_of(t, i));
}

INLINE void store_rows(tile_shape t, real *column, int i, vec v)
{
    if (t.partial)
        vec_store_first(column, v, (int)t.rows);
    else
        vec_store(column + row_of(t, i), v);
}

/* Eight columns of B from two pointers and two offsets, all in bytes. Left to itself the compiler
 * keeps a pointer for each column, and runs out of registers. */
typedef struct {
    const char *half[2];
    int64_t one, three;
} columns;

INLINE real element(columns b, int j)
{
    return *(const real *)(b.half[j / 4] + (j % 4 == 3 ? b.three : j % 4 * b.one));
}

/* The shorter side stays in registers while the longer one streams past. */
INLINE void add_outer_product(tile_shape t, const real *a, columns b, tile_sums *sum)
{
    const bool tall = t.height > t.width;
    const int shorter = tall ? t.width : t.height, longer = tall ? t.height : t.width;
    vec held[MAX_SIDE];
    UNROLLED
    for (int s = 0; s < shorter; s++)
        held[s] = tall ? vec_splat(element(b, s)) : load_rows(t, a, s);
    UNROLLED
    for (int l = 0; l < longer; l++) {
        const vec passing = tall ? load_rows(t, a, l) : vec_splat(element(b, l));
        UNROLLED
        for (int s = 0; s < shorter; s++) {
            vec *entry = tall ? &sum->at[l][s] : &sum->at[s][l];
            *entry = vec_fma(held[s], passing, *entry);
        }
    }
}

INLINE void take_step(tile_shape t, int64_t a_step, int64_t b_step, const real **a, columns *b,
                      tile_sums *sum)
{
    add_outer_product(t, *a, *b, sum);
    *a += a_step;
    b->half[0] += b_step;
    b->half[1] += b_step;
    OPAQUE(*a);
    OPAQUE(b->half[0]);
    if (t.width > 4)
        OPAQUE(b->half[1]);
}

#define EACH_ENTRY(t, i, j)                 \
    UNROLLED                                \
    for (int j = 0; (j) < (t).width; (j)++) \
        UNROLLED                            \
    for (int i = 0; (i) < (t).height; (i)++)

/* All of C is loaded before any is stored, since vectors may overlap. */
INLINE void update_c(tile_shape t, const spki_product *p, tile_sums *sum, real *c)
{
    const int64_t ldc = p->c_col;
    if (p->alpha != 1) {
        const vec alpha = vec_splat((real)p->alpha);
        EACH_ENTRY (t, i, j)
            sum->at[i][j] *= alpha;
    }
    if (p->beta != 0) {
        const vec beta = vec_splat((real)p->beta);
        const real *old = c;
        OPAQUE(old);
        EACH_ENTRY (t, i, j)
            sum->at[i][j] = vec_fma(beta, load_rows(t, old + j * ldc, i), sum->at[i][j]);
    }
    EACH_ENTRY (t, i, j)
        store_rows(t, c + j * ldc, i, sum->at[i][j]);
}

INLINE void tile(tile_shape t, int depth, const spki_product *p, const real *a, const real *b,
                 real *c)
{
    const int64_t a_step = p->a_col, b_step = p->b_row * (int64_t)sizeof *b;
    const int64_t one = p->b_col * (int64_t)sizeof *b;
    columns from = {{(const char *)b, (const char *)b + (t.width > 4 ? 4 * one : 0)}, one, 3 * one};
    tile_sums sum;
    EACH_ENTRY (t, i, j)
        sum.at[i][j] = (vec){0};
    int64_t left = p->k;
    if (left < 1)
        __builtin_unreachable();
    for (; left >= depth; left -= depth) {
        UNROLLED
        for (int step = 0; step < depth; step++)
            take_step(t, a_step, b_step, &a, &from, &sum);
    }
    ROLLED
    for (; left > 0; left--)
        take_step(t, a_step, b_step, &a, &from, &sum);
    update_c(t, p, &sum, c);
}

#endif
