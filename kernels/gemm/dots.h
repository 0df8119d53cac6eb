/* Inner products: each entry of a small block of C is summed in a vector of its own, along k.
 *
 * It needs a_col = b_row = 1. It wins where k is long and C has too few rows to fill a vector, or
 * is too small to repay transposing A.
 */
#ifndef SPKI_KERNELS_GEMM_DOTS_H
#define SPKI_KERNELS_GEMM_DOTS_H

#include "kernels/gemm/tile.h"

INLINE real updated(const spki_product *p, real sum, const real *c)
{
    return p->beta == 0 ? (real)p->alpha * sum : (real)p->alpha * sum + (real)p->beta * *c;
}

INLINE vec load_steps(tile_shape t, const real *x)
{
    return vec_held(t.partial ? vec_load_first(x, (int)t.rows) : vec_load(x));
}

/* Adds one vector's worth of k, or `t.rows` steps of it if `t.partial`. */
INLINE void add_inner_products(tile_shape t, const spki_product *p, const real *a, const real *b,
                               tile_sums *sum)
{
    vec row[MAX_HEIGHT];
    UNROLLED
    for (int i = 0; i < t.height; i++)
        row[i] = load_steps(t, a + i * p->a_row);
    UNROLLED
    for (int j = 0; j < t.width; j++) {
        const vec column = load_steps(t, b + j * p->b_col);
        UNROLLED
        for (int i = 0; i < t.height; i++)
            sum->at[i][j] = vec_fma(row[i], column, sum->at[i][j]);
    }
}

INLINE void dots(int height, int width, const spki_product *p, const real *a, const real *b,
                 real *c)
{
    const tile_shape whole = {height, width, false, LANES};
    tile_sums sum, odd;
    EACH_ENTRY (whole, i, j)
        sum.at[i][j] = odd.at[i][j] = (vec){0};
    int64_t at = 0;
    /* A few sums would wait on the latency of each addition, so they are kept twice. */
    if (height * width <= 4) {
        for (; at + 2 * LANES <= p->k; at += 2 * LANES) {
            add_inner_products(whole, p, a + at, b + at, &sum);
            add_inner_products(whole, p, a + at + LANES, b + at + LANES, &odd);
        }
        EACH_ENTRY (whole, i, j)
            sum.at[i][j] += odd.at[i][j];
    }
    ROLLED
    for (; at + LANES <= p->k; at += LANES)
        add_inner_products(whole, p, a + at, b + at, &sum);
    if (at < p->k)
        add_inner_products((tile_shape){height, width, true, p->k - at}, p, a + at, b + at, &sum);

    real total[MAX_WIDTH][MAX_HEIGHT];
    EACH_ENTRY (whole, i, j)
        total[j][i] = vec_sum(sum.at[i][j]);
    ROLLED
    for (int j = 0; j < width; j++) {
        UNROLLED
        for (int i = 0; i < height; i++) {
            real *entry = c + i * p->c_row + j * p->c_col;
            *entry = updated(p, total[j][i], entry);
        }
    }
}

/* The textbook's three loops, with the innermost unrolled. */
INLINE void plain_loops(int depth, const spki_product *p, const real *a, const real *b, real *c)
{
    for (int64_t j = 0; j < p->n; j++)
        for (int64_t i = 0; i < p->m; i++) {
            const real *row = a + i * p->a_row, *column = b + j * p->b_col;
            real sum = 0, *entry = c + i * p->c_row + j * p->c_col;
            int64_t at = 0;
            for (; at + depth <= p->k; at += depth) {
                OPAQUE(at); /* keeps the depth as written */
                UNROLLED
                for (int step = 0; step < depth; step++)
                    sum += row[(at + step) * p->a_col] * column[(at + step) * p->b_row];
            }
            for (; at < p->k; at++) {
                OPAQUE(at);
                sum += row[at * p->a_col] * column[at * p->b_row];
            }
            *entry = updated(p, sum, entry);
        }
}

#endif
