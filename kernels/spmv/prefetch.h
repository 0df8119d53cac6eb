/* A kernel that takes the rows of a window out of order meets new elements of x and y in no order
 * that the hardware can foresee. On a large mesh, waiting for them can double its time. */
#ifndef SPKI_KERNELS_SPMV_PREFETCH_H
#define SPKI_KERNELS_SPMV_PREFETCH_H

#include "kernels/simd.h"
#include "kernels/spmv/spmv.h"

/* Into the second cache: around the diagonal, and beyond the last columns of the rows so far. */
INLINE void prefetch_vectors(spki_spmv_product p, int64_t row, int64_t lead)
{
    __builtin_prefetch(p.x + row + 2 * SPKI_SORT_WINDOW, 0, 2);
    __builtin_prefetch(p.y + row + 2 * SPKI_SORT_WINDOW, 0, 2);
    __builtin_prefetch(p.x + row + lead, 0, 2);
    __builtin_prefetch(p.y + row + lead, 0, 2);
}

#endif
