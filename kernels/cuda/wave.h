/* A wave on the device: its layout, and the launches that work on it.
 *
 * Each field and each factor of the material is an array of its own, and all have one layout. A row
 * ends in at least two zeros and a plane in two rows of them, which also serve the row and the
 * plane that follow. Along z the zeros, and the images above a free surface, are made in registers.
 */
#ifndef SPKI_KERNELS_CUDA_WAVE_H
#define SPKI_KERNELS_CUDA_WAVE_H

#include "kernels/cuda/launch.h"
#include "kernels/fdm/formulas.h"
#include "kernels/fdm/wave.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How far a derivative reaches. */
enum { SPKI_RIM = 2 };

typedef struct {
    int64_t cells[SPKI_AXES];
    int64_t row, plane, array; /* floats from one to the next */
    float *fields;             /* the velocities, then the stresses */
    float *next;               /* where a fused step writes them */
    const float *buoyancy, *moduli, *attenuation, *sponge[SPKI_AXES]; /* the third may be NULL */
    fdm_weights weights[SPKI_AXES];
    bool free_surface;
    int *alarm; /* set to 1 by any thread that meets a value that is not finite */
} spki_device_grid;

/* A block of threads updates a tile. */
typedef struct {
    int size[SPKI_AXES];
    int64_t count[SPKI_AXES], all;
} spki_wave_tiles;

typedef struct {
    int64_t at; /* from `fields` */
    int32_t owner;
    float weight;
} spki_device_tap;

typedef enum {
    SPKI_WAVE_VELOCITIES, /* these five take a thread to a cell */
    SPKI_WAVE_STRESSES,
    SPKI_WAVE_VET,    /* raises the alarm if `packed` is not finite */
    SPKI_WAVE_PUT,    /* from `packed`, in the caller's layout, to `array` */
    SPKI_WAVE_TAKE,   /* and back */
    SPKI_WAVE_INJECT, /* these two take a thread to a tap */
    SPKI_WAVE_NOTE    /* from the taps to `packed` */
} spki_wave_job_kind;

typedef struct {
    spki_wave_job_kind kind;
    int64_t threads; /* at least one */
    float *packed, *array;
    const spki_device_tap *taps; /* those on one value are neighbours */
    const double *wavelets;      /* of each owner */
} spki_wave_job;

int spki_launch_wave_job(spki_launch how, const spki_device_grid *g, const spki_wave_job *job);

/* Half a step, with a thread to each column of a tile. */
int spki_launch_wave_march(spki_launch how, const spki_device_grid *g, const spki_wave_tiles *t,
                           bool stresses);

/* A whole step, from `fields` to `next`, with a thread to each column of a tile and of its rim. */
int spki_launch_wave_fused(spki_launch how, const spki_device_grid *g, const spki_wave_tiles *t);

#ifdef __cplusplus
}
#endif

#endif
