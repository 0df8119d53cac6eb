/* Which way the vectors should run. Costs are in multiply-adds of a vector. */
#ifndef SPKI_KERNELS_GEMM_COSTS_H
#define SPKI_KERNELS_GEMM_COSTS_H

#include "kernels/gemm/block.h"

INLINE float vectors_in(int64_t count)
{
    return (float)(int64_t)((uint64_t)(count + LANES - 1) / LANES);
}

INLINE float cost_to_transpose(int64_t count, int64_t length)
{
    return vectors_in(count) * (float)(2 * LANES + 5 * length);
}

/* Each vector of A is loaded at least once, which few columns cannot hide. */
INLINE float cost_of_tiles(int64_t m, int64_t n, int64_t k)
{
    return vectors_in(m) * (float)(k * (n > 2 ? n : 2) + 3 * n);
}

/* These three take `m` rows of the product. */
INLINE float cost_along_m(const spki_product *p, int64_t m)
{
    return cost_of_tiles(m, p->n, p->k) + (p->a_row != 1 ? cost_to_transpose(m, p->k) : 0);
}

INLINE float cost_along_n(const spki_product *p, int64_t m)
{
    return cost_of_tiles(p->n, m, p->k) + (float)(p->c_col != 1 ? 2 * m * p->n : 0) + 100;
}

INLINE float cost_along_k(const spki_product *p, int64_t m)
{
    return (float)(m * p->n) * (1.25F * vectors_in(p->k) + 4) + 60 +
           (p->a_col != 1 ? cost_to_transpose(p->k, m) : 0) +
           (p->b_row != 1 ? cost_to_transpose(p->k, p->n) : 0);
}

/* Over before the costs could be weighed. */
INLINE bool is_brief(const spki_product *p)
{
    return p->n * p->k <= 256 && p->k <= 24 && p->m <= 32;
}

INLINE spki_gemm_axis axis_for(const spki_product *p)
{
    if (is_brief(p) || (p->m >= LANES && (p->a_row == 1 || p->n > 16)))
        return SPKI_ALONG_M;
    const float along_m = cost_along_m(p, p->m), along_k = cost_along_k(p, p->m);
    const float along_n = p->b_col == 1 && p->m < LANES ? cost_along_n(p, p->m) : along_m;
    if (along_n < along_m && along_n < along_k)
        return SPKI_ALONG_N;
    return along_k < along_m ? SPKI_ALONG_K : SPKI_ALONG_M;
}

/* The last rows, if they would leave most of a vector idle and are cheaper along another axis. */
INLINE int64_t stray_rows(const spki_product *p)
{
    const int64_t rows = (int64_t)((uint64_t)p->m % LANES);
    if (rows == 0 || rows > LANES / 2 || p->m < LANES || is_brief(p))
        return 0;
    const float apart = p->b_row == 1 ? cost_along_k(p, rows) : cost_along_n(p, rows);
    return apart + 100 < cost_along_m(p, rows) ? rows : 0;
}

#endif
