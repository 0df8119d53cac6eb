/* The working precision, and the product of one compressed row with a vector. */
#ifndef SPKI_KERNELS_ROW_H
#define SPKI_KERNELS_ROW_H

#include <stdint.h>

#ifdef SPKI_SINGLE
typedef float real;
#define BY_PRECISION(single, double) single
#else
typedef double real;
#define BY_PRECISION(single, double) double
#endif

/* Two sums, since one would wait on the latency of every addition. */
static inline real spki_row_product(int64_t length, const int32_t *col, const real *val,
                                    const real *x)
{
    real even = 0, odd = 0;
    int64_t k = 0;
    for (; k + 1 < length; k += 2) {
        even += val[k] * x[col[k]];
        odd += val[k + 1] * x[col[k + 1]];
    }
    if (k < length)
        even += val[k] * x[col[k]];
    return even + odd;
}

#endif
