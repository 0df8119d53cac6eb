/* The contract of the passes of CG with diagonal scaling alone, on the matrix as it stands. */
#ifndef SPKI_KERNELS_SCALING_H
#define SPKI_KERNELS_SCALING_H

#include "kernels/isa.h"
#include "kernels/sparse.h"

/* With s = scale, the preconditioner is z = s |s| r. In a sum, a residual is first multiplied by
 * `unit` and a direction by `scaled_unit`; rows of negative s count with their sign turned. */
typedef struct {
    const spki_crs *a;
    const double *scale;
    double *r, *p, *q, *x;
    double unit, scaled_unit;
    double coefficient; /* beta or alpha; a zero one leaves its vectors unread */
} spki_scaling_pass;

typedef enum {
    SPKI_SCALING_DIRECTION, /* p = z + beta p */
    SPKI_SCALING_PRODUCT,   /* q = A p; sums p.q and p.r */
    SPKI_SCALING_UPDATE,    /* x += alpha p, r -= alpha q; sums r.z and r.r */
    SPKI_SCALING_PASSES
} spki_scaling_kind;

/* Covers rows [begin, end), and adds to the two sums. */
typedef void spki_scaling_kernel(const spki_scaling_pass *pass, int64_t begin, int64_t end,
                                 double sum[2]);

typedef struct {
    spki_scaling_kernel *run[SPKI_SCALING_PASSES];
} spki_scaling_kernels;

#define SPKI_DECLARE_SCALING(name, isa) extern const spki_scaling_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_SCALING, spki_scaling)

#endif
