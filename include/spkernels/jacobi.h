/* Weighted Jacobi sweeps of a 19-point stencil with variable coefficients: the kernel of Ryutaro
 * Himeno's benchmark. At each interior point, with p+x for the neighbour at i + 1, y for j and z
 * for k:
 *
 *     s  = a0 p+x + a1 p+y + a2 p+z + c0 p-x + c1 p-y + c2 p-z + source
 *        + b0 (p+x+y - p+x-y - p-x+y + p-x-y)
 *        + b1 (p+y+z - p-y+z - p+y-z + p-y-z)
 *        + b2 (p+x+z - p-x+z - p+x-z + p-x-z)
 *     ss = (s a3 - p) bnd
 *     new p = p + omega ss
 */
#ifndef SPKERNELS_JACOBI_H
#define SPKERNELS_JACOBI_H

#include "status.h"
#include "variants.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each array has ni nj nk elements, k fastest. They may share memory with each other, but not with
 * p. Their values on the grid's faces have no effect. */
typedef struct spk_jacobi_stencil {
    int ni, nj, nk; /* the faces included */
    const float *a[4], *b[3], *c[3], *bnd, *source;
    float omega; /* it has no default: zero leaves p as it is, and only measures gosa */
    int threads; /* the most to use; zero for as many as OpenMP offers */
    spk_device device;
    int reserved[7];
} spk_jacobi_stencil;

/* Sweeps p in place. Its faces keep their values. Unless it is NULL, *gosa receives the sum of ss^2
 * in the last sweep, or zero if there was none.
 *
 * SPK_NOT_FINITE means that p now holds a NaN or an infinity. After any other failure p and *gosa
 * are as they were, unless a GPU failed while p was being written.
 *
 * Once a GPU is enabled, each array may be in its memory or the host's: see spkernels/cuda.h. */
spk_status spk_jacobi_sweep(const spk_jacobi_stencil *s, float *p, int sweeps, double *gosa);

#ifdef __cplusplus
}
#endif

#endif
