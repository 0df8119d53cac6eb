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

enum { MAX_HEIGHT = 8, MAX_WIDTH = 16, STREAMS = 2 };

/* Memory to prefetch, a little at each step of k. A burst would stall the sums. */
typedef struct {
    const char *from;
    int64_t step;
} stream;

/* What a tile deeper than 1 is given in place of a bare product. */
typedef struct {
    spki_product p;
    stream ahead[STREAMS];
    const real *later_c; /* a tile to prefetch */
} deep_product;

/* All but `rows` are constants. */
typedef struct {
    int height, width;
    bool partial;
    int64_t rows;
} tile_shape;

typedef struct {
    vec at[MAX_HEIGHT][MAX_WIDTH];
} tile_sums;

INLINE int64_t row_of(tile_shape t, int i)
{
    return i > 0 && i == t.height - 1 ? t.rows - LANES : i * LANES;
}

INLINE vec load_rows(tile_shape t, const real *column, int i)
{
    return t.partial ? vec_load_first_or_nan(column, (int)t.rows) : vec_load(column + row_of(t, i));
}

INLINE void store_rows(tile_shape t, real *column, int i, vec v)
{
    if (t.partial)
        vec_store_first(column, v, (int)t.rows);
    else
        vec_store(column + row_of(t, i), v);
}

/* The columns of B from a pointer to every fourth and two offsets, all in bytes. Left to itself the
 * compiler keeps a pointer for each column, and runs out of registers. */
typedef struct {
    const char *fourth[MAX_WIDTH / 4];
    int64_t one, three;
} columns;

INLINE real element(const columns *b, int j)
{
    return *(const real *)(b->fourth[j / 4] + (j % 4 == 3 ? b->three : j % 4 * b->one));
}

/* The shorter side stays in registers while the longer one streams past. */
INLINE void add_outer_product(tile_shape t, const real *a, const columns *b, tile_sums *sum)
{
    const bool tall = t.height > t.width;
    const int shorter = tall ? t.width : t.height, longer = tall ? t.height : t.width;
    vec held[MAX_HEIGHT];
    UNROLLED
    for (int s = 0; s < shorter; s++)
        held[s] = tall ? vec_splat(element(b, s)) : vec_held(load_rows(t, a, s));
    UNROLLED
    for (int l = 0; l < longer; l++) {
        const vec passing = tall ? vec_held(load_rows(t, a, l)) : vec_splat(element(b, l));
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
    add_outer_product(t, *a, b, sum);
    *a += a_step;
    OPAQUE(*a);
    UNROLLED
    for (int j = 0; j < t.width; j += 4) {
        b->fourth[j / 4] += b_step;
        OPAQUE(b->fourth[j / 4]);
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): i and j are declared
#define EACH_ENTRY(t, i, j)                 \
    UNROLLED                                \
    for (int j = 0; (j) < (t).width; (j)++) \
        UNROLLED                            \
    for (int i = 0; (i) < (t).height; (i)++)
// NOLINTEND(bugprone-macro-parentheses)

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

/* A few sums would wait on the latency of each addition, so they are kept several times over. */
INLINE int64_t sum_in_chains(tile_shape t, int chains, int64_t left, int64_t a_step, int64_t b_step,
                             const real **a, columns *b, tile_sums *sum)
{
    tile_sums chain[4];
    UNROLLED
    for (int at = 0; at < chains; at++)
        EACH_ENTRY (t, i, j)
            chain[at].at[i][j] = (vec){0};
    for (; left > chains; left -= chains) {
        UNROLLED
        for (int at = 0; at < chains; at++)
            take_step(t, a_step, b_step, a, b, &chain[at]);
    }
    UNROLLED
    for (int at = 0; at < chains; at++)
        EACH_ENTRY (t, i, j)
            sum->at[i][j] += chain[at].at[i][j];
    return left;
}

INLINE void tile(tile_shape t, int depth, const spki_product *p, const real *a, const real *b,
                 real *c)
{
    const int64_t a_step = p->a_col, b_step = p->b_row * (int64_t)sizeof *b;
    const int64_t one = p->b_col * (int64_t)sizeof *b;
    columns from = {.one = one, .three = 3 * one};
    OPAQUE(from.three);
    UNROLLED
    for (int j = 0; j < t.width; j += 4)
        from.fourth[j / 4] = (const char *)b + j * one;
    tile_sums sum;
    EACH_ENTRY (t, i, j)
        sum.at[i][j] = (vec){0};
    int64_t left = p->k;
    if (left < 1)
        __builtin_unreachable();
    if (t.height * t.width <= 5 && __builtin_expect(left > 12, 0))
        left = sum_in_chains(t, t.height * t.width <= 2 ? 4 : 2, left, a_step, b_step, &a, &from,
                             &sum);
    if (depth > 1) {
        const deep_product *deep = (const deep_product *)p;
        EACH_ENTRY (t, i, j)
            __builtin_prefetch(deep->later_c + j * p->c_col + i * LANES);
        stream first = deep->ahead[0], second = deep->ahead[1];
        for (; left >= depth; left -= depth) {
            __builtin_prefetch(first.from, 0, 2);
            __builtin_prefetch(second.from, 0, 2);
            first.from += depth * first.step;
            second.from += depth * second.step;
            UNROLLED
            for (int step = 0; step < depth; step++)
                take_step(t, a_step, b_step, &a, &from, &sum);
        }
    }
    ROLLED
    for (; left > 0; left--)
        take_step(t, a_step, b_step, &a, &from, &sum);
    update_c(t, p, &sum, c);
}

#endif
