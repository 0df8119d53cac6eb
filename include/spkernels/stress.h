/* The pieces of an elastic time step, in place on the caller's arrays, for codes that keep their
 * own time loop. The scheme and the staggering are those of wave.h.
 *
 * A call that fails has written nothing. None allocates arrays or inspects their values: a NaN
 * spreads as it would in a loop. Subnormal numbers may be taken as zero.
 */
#ifndef SPKERNELS_STRESS_H
#define SPKERNELS_STRESS_H

#include <stdint.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The layout that all the arrays of a call share, and the cells to write. Give all four bounds;
 * they are inclusive, for x, y and z. An array is passed as the address of its element `lower`, and
 * (i, j, k) lies (i - lower[0]) + (j - lower[1]) row_stride + (k - lower[2]) plane_stride after it.
 *
 * A neighbour inside the arrays is read, so a halo must be filled. Beyond the arrays, fields are
 * zero and the material repeats the last cell, so no halo is needed. */
typedef struct spk_grid {
    int lower[3], upper[3];           /* of the arrays, halos included */
    int first[3], last[3];            /* of the cells to write; none if last = first - 1 */
    int64_t row_stride, plane_stride; /* in elements; zero if there are no gaps */
    int threads;                      /* at most; zero for OpenMP's number */
    int64_t reserved[4];
} spk_grid;

/* An update ends by multiplying cell (i, j, k) by gx[i] gy[j] gz[k] q(i, j, k). Each may be NULL,
 * for 1. A profile runs from `lower` to `upper` of its axis. */
typedef struct spk_damping {
    const float *gx, *gy, *gz;
    const float *q; /* exp(-pi f dt / Q) */
    int64_t reserved[2];
} spk_damping;

/* dyvx is the derivative of vx along y. Arrays that are only read may be the same. */
typedef struct spk_stress_arrays {
    float *sxx, *syy, *szz, *sxy, *sxz, *syz;
    const float *dxvx, *dyvy, *dzvz;                      /* SPK_BACKWARD */
    const float *dxvy, *dyvx, *dxvz, *dzvx, *dyvz, *dzvy; /* SPK_FORWARD */
    const float *lambda, *mu;
    int64_t reserved[4];
} spk_stress_arrays;

/* Which mu a shear stress takes. */
typedef enum spk_shear_form {
    SPK_SHEAR_HARMONIC, /* the harmonic mean of mu in four cells, which is zero beside a fluid */
    SPK_SHEAR_LOCAL     /* the cell's own mu */
} spk_shear_form;

/* The rows of the table "stress". A split has one loop for the normal stresses and one for the
 * shear stresses; a collapse makes one loop of several, which threads then share. */
typedef enum spk_stress_variant {
    SPK_STRESS_AUTO,
    SPK_STRESS_FUSED, /* one triple loop */
    SPK_STRESS_SPLIT_I,
    SPK_STRESS_SPLIT_J,
    SPK_STRESS_SPLIT_K,
    SPK_STRESS_SPLIT_I_COLLAPSE_KJ,
    SPK_STRESS_COLLAPSE_KJI,
    SPK_STRESS_COLLAPSE_KJ,
    SPK_STRESS_REORDERED, /* each value is used right after it is made */
    SPK_STRESS_BLOCKED    /* in blocks of rows, with prefetching */
} spk_stress_variant;

/* Zero means the default: the harmonic form, and an automatic variant. */
typedef struct spk_stress_options {
    spk_shear_form form;
    spk_stress_variant variant;
    int64_t reserved[4];
} spk_stress_options;

/* sxx = (sxx + dt (lambda (dxvx + dyvy + dzvz) + 2 mu dxvx)) damping,
 * sxy = (sxy + dt mu_xy (dxvy + dyvx)) damping, and so on. `damping` and `options` may be NULL. */
spk_status spk_stress_update(const spk_grid *grid, float dt, const spk_stress_arrays *arrays,
                             const spk_damping *damping, const spk_stress_options *options);

/* What spk_stress_get_info() reports. */
typedef struct spk_stress_info {
    spk_stress_variant variant;
    int rows, ahead; /* of SPK_STRESS_BLOCKED: a block's rows, and the cells that it prefetches */
    int threads;
    int tuned; /* a tuning record made a choice */
    int64_t reserved[4];
} spk_stress_info;

/* What spk_stress_update() would choose now. */
spk_status spk_stress_get_info(const spk_grid *grid, const spk_stress_options *options,
                               spk_stress_info *info);

/* dysxy is the derivative of sxy along y. */
typedef struct spk_velocity_arrays {
    float *vx, *vy, *vz;
    const float *dxsxx, *dysyy, *dzszz;                         /* SPK_FORWARD */
    const float *dysxy, *dzsxz, *dxsxy, *dzsyz, *dxsxz, *dysyz; /* SPK_BACKWARD */
    const float *density;
    int64_t reserved[4];
} spk_velocity_arrays;

/* vx = (vx + 2 dt / (density[i] + density[i + 1]) (dxsxx + dysxy + dzsxz)) damping, and so on.
 * `damping` may be NULL. */
spk_status spk_velocity_update(const spk_grid *grid, float dt, const spk_velocity_arrays *arrays,
                               const spk_damping *damping);

/* The direction of a derivative. */
typedef enum spk_axis { SPK_ALONG_X, SPK_ALONG_Y, SPK_ALONG_Z } spk_axis;

/* Where a derivative lies, beside its field. */
typedef enum spk_stagger {
    SPK_FORWARD, /* at i + 1/2: (9/8 (f[i+1] - f[i]) - 1/24 (f[i+2] - f[i-1])) / spacing */
    SPK_BACKWARD /* at i - 1/2 */
} spk_stagger;

/* Writes a field's fourth-order derivative along an axis whose cells are `spacing` apart. */
spk_status spk_staggered_derivative(const spk_grid *grid, spk_axis axis, spk_stagger stagger,
                                    float spacing, const float *field, float *derivative);

/* Cerjan's sponge at both ends of `cells` cells: exp(-(0.3 / width max(0, width - 1 - d))^2), where
 * d cells lie between a cell and the nearer end. A width of 20 is usual, and 0 gives ones. */
spk_status spk_sponge_profile(int cells, int width, float *profile);

/* Damps a field in a pass of its own. */
spk_status spk_sponge_apply(const spk_grid *grid, const spk_damping *damping, float *field);

#ifdef __cplusplus
}
#endif

#endif
