/* Inner products: each entry of a small block of C is summed in a vector of its own, along k.
 *
 * It needs a_col = b_row = c_row = 1. It wins where k is long and C has too few rows to fill a
 * vector, or is too small to repay transposing A.
 */
#ifndef SPKI_KERNELS_GEMM_DOTS_H
#define SPKI_KERNELS_GEMM_DOTS_H

#include <stdalign.h>

#include "kernels/gemm/shuffles.h"
#include "kernels/gemm/tile.h"
#include "kernels/least.h"

INLINE real updated(const spki_product *p, real sum, const real *c)
{
    return p->beta == 0 ? (real)p->alpha * sum : (real)p->alpha * sum + (real)p->beta * *c;
}

INLINE vec load_steps(tile_shape t, const real *x)
{
    const vec v = t.partial ? vec_load_first(x, (int)t.rows) : vec_load(x);
    return t.height > 1 && t.width > 1 ? vec_held(v) : v;
}

/* Adds `t.rows` steps of k, which fill a vector unless `t.partial`. */
INLINE void add_inner_products(tile_shape t, columns *a, columns *b, tile_sums *sum)
{
    const bool tall = t.height > t.width;
    const int shorter = tall ? t.width : t.height, longer = tall ? t.height : t.width;
    vec held[MAX_HEIGHT];
    UNROLLED
    for (int s = 0; s < shorter; s++)
        held[s] = load_steps(t, column(tall ? b : a, s));
    UNROLLED
    for (int l = 0; l < longer; l++) {
        const vec passing = load_steps(t, column(tall ? a : b, l));
        UNROLLED
        for (int s = 0; s < shorter; s++) {
            vec *entry = tall ? &sum->at[l][s] : &sum->at[s][l];
            *entry = vec_fma(held[s], passing, *entry);
        }
    }
    advance(a, t.height, t.rows);
    advance(b, t.width, t.rows);
}

INLINE void sum_along_k(tile_shape whole, int64_t left, columns *a, columns *b, tile_sums *sum)
{
    tile_sums odd;
    EACH_ENTRY (whole, i, j)
        sum->at[i][j] = odd.at[i][j] = (vec){0};
    /* A few sums would wait on the latency of each addition, so they are kept twice. */
    if (whole.height * whole.width <= 4 && left >= 8 * LANES) {
        for (; left >= 2 * LANES; left -= 2 * LANES) {
            add_inner_products(whole, a, b, sum);
            add_inner_products(whole, a, b, &odd);
        }
        EACH_ENTRY (whole, i, j)
            sum->at[i][j] += odd.at[i][j];
    }
    ROLLED
    for (; left >= LANES; left -= LANES)
        add_inner_products(whole, a, b, sum);
    if (left > 0)
        add_inner_products((tile_shape){whole.height, whole.width, true, .rows = left}, a, b, sum);
}

/* Each column of C is moved at its exact length. A masked store would hold up the load of the
 * column beside it. */
INLINE void update_from_lanes(tile_shape t, const spki_product *p, const tile_sums *sum, real *c)
{
    const int stride = t.height == 3 ? 4 : t.height, count = stride * t.width;
    vec lanes[MAX_WIDTH];
    UNROLLED
    for (int at = 0; at < count; at++)
        lanes[at] = sum->at[least(at % stride, t.height - 1)][at / stride];
    sum_lanes(count, lanes);
    alignas(64) real total[MAX_WIDTH + LANES];
    UNROLLED
    for (int at = 0; at < count; at += LANES)
        vec_store(total + at, lanes[at / LANES] * (real)p->alpha);
    __asm__("" : "+m"(total)); /* loads are cheaper than taking the vectors apart */
    const int64_t ldc = p->c_col;
    const real beta = (real)p->beta;
    if (beta == 0) {
        EACH_ENTRY (t, i, j) {
            c = column_of_c(c, ldc, i, j);
            c[i] = total[i + j * stride];
        }
    } else {
        EACH_ENTRY (t, i, j) {
            c = column_of_c(c, ldc, i, j);
            c[i] = total[i + j * stride] + beta * c[i];
        }
    }
}

INLINE void dots(int height, int width, const spki_product *p, const real *a, const real *b,
                 real *c)
{
    const tile_shape whole = {height, width, .rows = LANES};
    columns rows = columns_from(a, height, p->a_row), cols = columns_from(b, width, p->b_col);
    tile_sums sum;
    sum_along_k(whole, p->k, &rows, &cols, &sum);
    update_from_lanes(whole, p, &sum, c);
}

/* The textbook's three loops, with the innermost unrolled. */
INLINE void plain_loops(int depth, const spki_product *p, const real *a, const real *b, real *c)
{
    for (int64_t j = 0; j < p->n; j++)
        for (int64_t i = 0; i < p->m; i++) {
            const real *row = a + i * p->a_row, *down = b + j * p->b_col;
            real sum = 0, *entry = c + i * p->c_row + j * p->c_col;
            int64_t at = 0;
            for (; at + depth <= p->k; at += depth) {
                OPAQUE(at); /* keeps the depth as written */
                UNROLLED
                for (int step = 0; step < depth; step++)
                    sum += row[(at + step) * p->a_col] * down[(at + step) * p->b_row];
            }
            for (; at < p->k; at++) {
                OPAQUE(at);
                sum += row[at * p->a_col] * down[at * p->b_row];
            }
            *entry = updated(p, sum, entry);
        }
}

#endif
