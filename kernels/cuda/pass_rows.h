/* One thread's share of a pass, in the working precision.
 *
 * It comes in steps so that a kernel can load the matrix, which never changes, while the level
 * before is still running, and then have all its other loads in flight at once.
 */
#ifndef SPKI_KERNELS_CUDA_PASS_ROWS_H
#define SPKI_KERNELS_CUDA_PASS_ROWS_H

#include "kernels/cuda/passes.h"
#include "kernels/row.h"

enum { SPKI_ENTRY_BURST = 6 };

/* A thread's next few entries, and the slots of the rest. */
typedef struct {
    int32_t col[SPKI_ENTRY_BURST];
    real val[SPKI_ENTRY_BURST];
    int64_t slot;
    int32_t left;
} spki_entries_ahead;

typedef struct {
    real *r, *p, *t, *x;
} spki_pass_vectors;

/* One row's own elements, and its entries' products with the swept vector and with r. */
typedef struct {
    real r, p, t, x, excess, weight;
    real swept, of_residual;
} spki_pass_row;

SPKI_THREAD spki_pass_vectors spki_vectors_of(const spki_device_pass *pass, int c)
{
    const int64_t at = pass->scalars->of[c].column * pass->stride;
    const spki_pass_vectors v = {(real *)pass->r + at, (real *)pass->p + at, (real *)pass->t + at,
                                 (real *)pass->x + at};
    return v;
}

SPKI_THREAD void spki_load_burst(const spki_slices *m, spki_entries_ahead *ahead)
{
    const int32_t *col = m->col + ahead->slot;
    const real *val = (const real *)m->val + ahead->slot;
    SPKI_UNROLLED
    for (int u = 0; u < SPKI_ENTRY_BURST; u++) {
        ahead->col[u] = u < ahead->left ? col[u * SPKI_WARP] : -1;
        ahead->val[u] = u < ahead->left ? val[u * SPKI_WARP] : 0;
    }
    ahead->slot += SPKI_ENTRY_BURST * SPKI_WARP;
    ahead->left -= SPKI_ENTRY_BURST;
}

/* Threads are numbered from the first of position 0. */
SPKI_THREAD spki_entries_ahead spki_first_entries(const spki_slices *m, int64_t thread, bool active)
{
    const uint32_t *start = m->start + (uint64_t)thread / SPKI_WARP;
    spki_entries_ahead ahead;
    ahead.slot = active ? (int64_t)start[0] * SPKI_WARP + (thread & (SPKI_WARP - 1)) : 0;
    ahead.left = active ? (int32_t)(start[1] - start[0]) : 0;
    spki_load_burst(m, &ahead);
    return ahead;
}

SPKI_THREAD void spki_add_entries(spki_pass_kind kind, const spki_slices *m,
                                  spki_entries_ahead ahead, spki_pass_vectors v, bool measure,
                                  spki_pass_row *row)
{
    const real *swept = kind == SPKI_PLAIN_PRODUCT ? v.p : v.t;
    for (;; spki_load_burst(m, &ahead)) {
        SPKI_UNROLLED
        for (int u = 0; u < SPKI_ENTRY_BURST; u++)
            row->swept += ahead.val[u] * (ahead.col[u] >= 0 ? swept[ahead.col[u]] : 0);
        if (kind == SPKI_EISENSTAT_UPDATE && measure) {
            SPKI_UNROLLED
            for (int u = 0; u < SPKI_ENTRY_BURST; u++)
                row->of_residual += ahead.val[u] * (ahead.col[u] >= 0 ? v.r[ahead.col[u]] : 0);
        }
        if (ahead.left <= 0)
            return;
    }
}

/* With a constant kind, the compiler drops the loads that it has no use for. */
SPKI_THREAD void spki_load_row(spki_pass_kind kind, const spki_device_pass *pass,
                               spki_pass_vectors v, int32_t i, bool measure, spki_pass_row *row)
{
    row->r = v.r[i];
    row->p = v.p[i];
    row->t = v.t[i];
    row->x = v.x[i];
    row->excess = ((const real *)pass->excess)[i];
    row->weight = measure || kind == SPKI_PLAIN_UPDATE ? ((const real *)pass->weight)[i] : 0;
}

SPKI_THREAD void spki_add_square(double *sum, real value)
{
    *sum += (double)value * (double)value;
}

SPKI_THREAD void spki_finish_row(spki_pass_kind kind, spki_pass_vectors v, int32_t i,
                                 spki_pass_row row, real alpha, real beta, double sum[2])
{
    if (kind == SPKI_PLAIN_DIRECTION) {
        const real z = v.t[i] = row.t - row.swept;
        v.p[i] = z + beta * row.p;
    } else if (kind == SPKI_PLAIN_PRODUCT) {
        v.t[i] = row.swept;
        sum[0] += (double)row.p * (double)row.swept;
        sum[1] += (double)row.p * (double)row.r;
    } else if (kind == SPKI_PLAIN_UPDATE) {
        const real r = v.r[i] = row.r - alpha * row.t;
        v.x[i] = row.x + alpha * row.p;
        spki_add_square(&sum[0], v.t[i] = r - row.swept);
        spki_add_square(&sum[1], row.weight * r);
    } else if (kind == SPKI_EISENSTAT_DIRECTION) {
        const real p = v.p[i] = row.r + beta * row.p;
        const real t = v.t[i] = p - row.swept;
        sum[0] += (double)t * (double)(row.excess * t + (p + p));
        sum[1] += (double)p * (double)row.r;
    } else {
        const real w = v.t[i] = row.excess * row.t + row.p - row.swept;
        const real r = v.r[i] = row.r - alpha * (row.t + w);
        v.x[i] = row.x + alpha * row.t;
        spki_add_square(&sum[0], r);
        spki_add_square(&sum[1], row.weight * (r + row.of_residual));
    }
}

#endif
