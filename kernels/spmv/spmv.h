/* The contract of the SpMV kernels. */
#ifndef SPKI_KERNELS_SPMV_H
#define SPKI_KERNELS_SPMV_H

#include "kernels/isa.h"
#include "kernels/sparse.h"

/* y = alpha A x + beta y. x and y need no alignment and do not overlap, and nothing outside them is
 * read. A zero beta never reads y. */
typedef struct {
    const spki_crs *a;
    double alpha, beta;
    const double *x;
    double *y;
} spki_product;

/* Computes rows [begin, end). `packed` holds exactly those rows, in slices of `lanes`. */
typedef void spki_spmv_kernel(const spki_product *product, spki_stream packed, int32_t begin,
                              int32_t end);

typedef struct {
    int lanes;
    spki_spmv_kernel *run[SPKI_STORAGES]; /* CRS reads product->a, and needs nothing packed */
} spki_spmv_kernels;

#define SPKI_DECLARE_SPMV(name, isa) extern const spki_spmv_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_SPMV, spki_spmv)

#endif
