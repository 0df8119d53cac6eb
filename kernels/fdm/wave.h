/* The two halves of a wave's time step, with the derivatives fused into the updates.
 *
 * A row is cut into blocks of one vector's length, and a block holds that vector of each component
 * in turn. A sweep is then a few long streams through memory, and every load is aligned. The fields
 * have two rows and two planes of zeros around them. Along x, and across a flat grid, the zeros are
 * supplied in registers.
 *
 * Exchanging x and y changes no bit of a result, so the rows may run along either of the caller's.
 */
#ifndef SPKI_KERNELS_FDM_WAVE_H
#define SPKI_KERNELS_FDM_WAVE_H

#include <stdbool.h>

#include "kernels/fdm/box.h"
#include "kernels/isa.h"

/* The components of a block. */
enum { SPKI_X, SPKI_Y, SPKI_Z, SPKI_AXES };
enum { SPKI_XX, SPKI_YY, SPKI_ZZ, SPKI_XY, SPKI_XZ, SPKI_YZ, SPKI_STRESSES };
enum { SPKI_LAMBDA, SPKI_MU, SPKI_MU_XY, SPKI_MU_XZ, SPKI_MU_YZ, SPKI_MODULI };

typedef struct {
    int64_t size[SPKI_AXES];       /* in blocks, rows and planes */
    int64_t plane;                 /* blocks from one plane of a field to the next */
    float *velocity, *stress;      /* at the first cell */
    float *buoyancy, *moduli;      /* with no halo */
    float *attenuation;            /* likewise; or NULL */
    float *sponge[SPKI_AXES];      /* along x it is zero past the last cell, and keeps those zero */
    double step_over_h[SPKI_AXES]; /* dt over the spacing */
    int flat;                      /* SPKI_Y or SPKI_Z, if one cell thick with no halo; or zero */
    bool outgrows_l2;
} spki_wave_grid;

static inline int64_t spki_field_block(const spki_wave_grid *g, int64_t j, int64_t k)
{
    return k * g->plane + j * g->size[SPKI_X];
}

static inline int64_t spki_material_block(const spki_wave_grid *g, int64_t j, int64_t k)
{
    return (k * g->size[SPKI_Y] + j) * g->size[SPKI_X];
}

/* The caller's arrays. */
typedef struct {
    int64_t nx, stride[SPKI_AXES]; /* along the grid's axes */
    const float *density, *lambda, *mu;
} spki_wave_material;

typedef struct {
    int lanes;
    void (*prepare_row)(const spki_wave_grid *g, const spki_wave_material *m, int64_t j, int64_t k);
    void (*velocities)(const spki_wave_grid *g, const spki_box *box);
    /* False if a stress is not finite, as it becomes near any velocity that is not. */
    bool (*stresses)(const spki_wave_grid *g, const spki_box *box);
} spki_wave_kernels;

#define SPKI_DECLARE_WAVE(name, isa) extern const spki_wave_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_WAVE, spki_wave_single)

#endif
