/* The register tile: `height` vectors by `width` columns of C, summed over k in steps of `depth`.
 *
 * It needs a_row = c_row = 1. Where the rows do not fill the last vector, that vector moves up to
 * overlap the one before, and the shared rows are computed twice, alike. So only a tile of less
 * than one vector needs masks.
 */
#ifndef SPKI_KERNELS_GEMM_TILE_H
#define SPKI_KERNELS_GEMM_TILE_H

#include "kernels/gemm/gemm.h"
#include "kernels/gemm/shuffles.h"

enum { MAX_HEIGHT = 8, MAX_WIDTH = 16, STREAMS = 2 };

/* Memory to prefetch, a little at each step of k. A burst would stall the sums. */
typedef struct {
    const char *from;
    int64_t step;
} stream;

/* A row or column of like tiles, which one call takes: with a short k, a call for each would cost
 * as much as its sums. */
typedef struct spki_gemm_walk {
    const real *a, *b; /* of the present tile */
    int64_t count, a_step, b_step, c_step;
    stream ahead[STREAMS]; /* a tile deeper than 1 stays where it is, and prefetches these */
    const real *later_c;   /* and this tile of C */
} tile_walk;

/* The walk stays in memory, and the product is read afresh for each tile. Kept in registers, they
 * would cost a lone tile more than they save a walk. */
INLINE bool walks_on(tile_walk *walk, const spki_product **p, const real **a, const real **b,
                     real **c)
{
    if (__builtin_expect(!walk || --walk->count == 0, 1))
        return false;
    *a = walk->a += walk->a_step;
    *b = walk->b += walk->b_step;
    *c += walk->c_step;
    __asm__("" : "+r"(*p), "+m"(*walk));
    return true;
}

/* All but `rows` are constants. */
typedef struct {
    int height, width;
    bool partial;
    int64_t rows;
    bool half;
} tile_shape;

typedef struct {
    vec at[MAX_HEIGHT][MAX_WIDTH];
} tile_sums;

INLINE int64_t row_of(tile_shape t, int i)
{
    return i > 0 && i == t.height - 1 ? t.rows - LANES : i * LANES;
}

INLINE vec load_rows(tile_shape t, const real *x, int i)
{
    if (t.half)
        return load_from_half(x, (int)t.rows);
    return t.partial ? vec_load_first_or_nan(x, (int)t.rows) : vec_load(x + row_of(t, i));
}

INLINE void store_rows(tile_shape t, real *x, int i, vec v)
{
    if (t.half)
        store_from_half(x, v, (int)t.rows);
    else if (t.partial)
        vec_store_first(x, v, (int)t.rows);
    else
        vec_store(x + row_of(t, i), v);
}

/* The columns of B from a pointer to every fourth and two offsets, all in bytes. Left to itself the
 * compiler keeps a pointer for each column, and runs out of registers. */
typedef struct {
    const char *fourth[MAX_WIDTH / 4];
    int64_t one, three;
} columns;

INLINE columns columns_from(const real *b, int width, int64_t step)
{
    columns all = {.one = step * (int64_t)sizeof *b};
    all.three = 3 * all.one;
    OPAQUE(all.three);
    UNROLLED
    for (int j = 0; j < width; j += 4)
        all.fourth[j / 4] = (const char *)(b + j * step);
    return all;
}

INLINE const real *column(const columns *b, int j)
{
    return (const real *)(b->fourth[j / 4] + (j % 4 == 3 ? b->three : j % 4 * b->one));
}

INLINE void advance(columns *b, int width, int64_t step)
{
    UNROLLED
    for (int j = 0; j < width; j += 4) {
        b->fourth[j / 4] += step * (int64_t)sizeof(real);
        OPAQUE(b->fourth[j / 4]);
    }
}

/* The shorter side stays in registers while the longer one streams past. */
INLINE void add_outer_product(tile_shape t, const real *a, const columns *b, tile_sums *sum)
{
    const bool tall = t.height > t.width;
    const int shorter = tall ? t.width : t.height, longer = tall ? t.height : t.width;
    vec held[MAX_HEIGHT];
    UNROLLED
    for (int s = 0; s < shorter; s++)
        held[s] = tall ? vec_splat(*column(b, s)) : vec_held(load_rows(t, a, s));
    UNROLLED
    for (int l = 0; l < longer; l++) {
        const vec passing = tall ? vec_held(load_rows(t, a, l)) : vec_splat(*column(b, l));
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
    advance(b, t.width, b_step);
}

// NOLINTBEGIN(bugprone-macro-parentheses): i and j are declared
#define EACH_ENTRY(t, i, j)                 \
    UNROLLED                                \
    for (int j = 0; (j) < (t).width; (j)++) \
        UNROLLED                            \
    for (int i = 0; (i) < (t).height; (i)++)
// NOLINTEND(bugprone-macro-parentheses)

/* The column of C that holds entry (i, j), from that of the entry before. Left to itself the
 * compiler works out every address ahead of time, and spills them. */
INLINE real *column_of_c(real *c, int64_t ldc, int i, int j)
{
    if (i == 0) {
        c += j > 0 ? ldc : 0;
        __asm__ volatile("" : "+r"(c));
    }
    return c;
}

INLINE void load_c(tile_shape t, real *c, int64_t ldc, tile_sums *sum)
{
    EACH_ENTRY (t, i, j) {
        c = column_of_c(c, ldc, i, j);
        sum->at[i][j] = load_rows(t, c, i);
    }
}

INLINE void store_c(tile_shape t, real *c, int64_t ldc, const tile_sums *sum)
{
    EACH_ENTRY (t, i, j) {
        c = column_of_c(c, ldc, i, j);
        store_rows(t, c, i, sum->at[i][j]);
    }
}

/* All of C is loaded before any is stored, since vectors may overlap. */
INLINE void update_c(tile_shape t, const spki_product *p, tile_sums *sum, real *c)
{
    if (__builtin_expect(p->alpha != 1, 0)) {
        const vec alpha = vec_splat((real)p->alpha);
        EACH_ENTRY (t, i, j)
            sum->at[i][j] *= alpha;
    }
    if (p->beta != 0) {
        const vec beta = vec_splat((real)p->beta);
        real *old = c;
        EACH_ENTRY (t, i, j) {
            old = column_of_c(old, p->c_col, i, j);
            sum->at[i][j] = vec_fma(beta, load_rows(t, old, i), sum->at[i][j]);
        }
    }
    store_c(t, c, p->c_col, sum);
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

INLINE int64_t sum_deeply(tile_shape t, int depth, int64_t left, int64_t a_step, int64_t b_step,
                          const real **a, columns *b, const tile_walk *walk, tile_sums *sum)
{
    stream first = walk->ahead[0], second = walk->ahead[1];
    for (; left >= depth; left -= depth) {
        __builtin_prefetch(first.from, 0, 2);
        __builtin_prefetch(second.from, 0, 2);
        first.from += depth * first.step;
        second.from += depth * second.step;
        UNROLLED
        for (int step = 0; step < depth; step++)
            take_step(t, a_step, b_step, a, b, sum);
    }
    return left;
}

INLINE void tile(tile_shape t, int depth, const spki_product *p, const real *a, const real *b,
                 real *c, const tile_walk *walk)
{
    const int64_t a_step = p->a_col, b_step = p->b_row;
    columns from = columns_from(b, t.width, p->b_col);
    tile_sums sum;
    int64_t left = p->k;
    if (left < 1)
        __builtin_unreachable();
    /* Starting from C saves a step. A lone tile would wait for its last call's stores. */
    const bool starts_from_c = t.height > 2 && t.height * t.width >= 20 && depth == 1 && walk &&
                               p->beta == 1 && p->alpha == 1;
    if (starts_from_c) {
        load_c(t, c, p->c_col, &sum);
    } else {
        EACH_ENTRY (t, i, j)
            sum.at[i][j] = (vec){0};
    }
    if (t.height * t.width <= 5 && __builtin_expect(left > 12, 0))
        left = sum_in_chains(t, t.height * t.width <= 2 ? 4 : 2, left, a_step, b_step, &a, &from,
                             &sum);
    if (depth > 1) {
        EACH_ENTRY (t, i, j)
            __builtin_prefetch(walk->later_c + j * p->c_col + i * LANES);
        left = sum_deeply(t, depth, left, a_step, b_step, &a, &from, walk, &sum);
    }
    ROLLED
    for (; left > 0; left--)
        take_step(t, a_step, b_step, &a, &from, &sum);
    if (starts_from_c)
        store_c(t, c, p->c_col, &sum);
    else if (HAS_HALF_VECTORS && t.partial && t.rows <= LANES / 2)
        update_c((tile_shape){1, t.width, true, t.rows, true}, p, &sum, c);
    else
        update_c(t, p, &sum, c);
}

#endif
