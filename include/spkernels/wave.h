/* Elastic waves in three dimensions: velocities and stresses on a staggered grid, to fourth order
 * in space and second in time, in single precision.
 *
 * Units are SI; x is north, y east and z down. The normal stresses of cell (i, j, k), from 0, lie
 * at (i dx, j dy, k dz). Each velocity lies half a cell further along its own axis, and each shear
 * stress half a cell along both of its axes. Outside the grid every field is zero. After n steps
 * the stresses are those of time n dt, and the velocities those of (n - 1/2) dt.
 */
#ifndef SPKERNELS_WAVE_H
#define SPKERNELS_WAVE_H

#include <stdint.h>

#include "status.h"
#include "variants.h"

/* Larger grids are refused with SPK_TOO_LARGE before their arrays are read. */
#define SPK_MAX_CELLS INT64_C(100000000000)

#ifdef __cplusplus
extern "C" {
#endif

/* A simulation: its material, nine fields, sources and receivers. */
typedef struct spk_wave spk_wave;

/* Each array has nx ny nz values, x fastest, with no halo. From `sponge_width` on, whatever is zero
 * and can be is off. */
typedef struct spk_wave_model {
    int nx, ny, nz;
    int sponge_width; /* in cells, on every face but a free surface; 20 is usual */
    float dx, dy, dz, dt;
    const float *density, *lambda, *mu; /* mu = 0 is a fluid */
    const float *quality;               /* Q, which may be infinite */
    float reference_frequency;          /* amplitudes decay as exp(-pi f t / Q) */
    int free_surface;                   /* the plane z = 0 is free of traction */
    int threads;
    spk_device device; /* see spkernels/cuda.h */
    int64_t reserved[8];
} spk_wave_model;

/* The three velocities and the six stresses. */
typedef enum spk_wave_field {
    SPK_VX,
    SPK_VY,
    SPK_VZ,
    SPK_SXX,
    SPK_SYY,
    SPK_SZZ,
    SPK_SXY,
    SPK_SXZ,
    SPK_SYZ
} spk_wave_field;

/* Copies the model, and starts at rest at step 0. An unphysical cell is refused by name, and an
 * unstable dt with its limit. On failure *out is NULL. */
spk_status spk_wave_create(const spk_wave_model *model, spk_wave **out);

/* The largest dt that spk_wave_create() accepts. model->dt is not read. */
spk_status spk_wave_stable_dt(const spk_wave_model *model, float *dt);

/* A field, laid out as the model's arrays. Values that are not finite are refused. On a free
 * surface szz is zero, whatever is set. */
spk_status spk_wave_set(spk_wave *w, spk_wave_field field, const float *values);
spk_status spk_wave_get(const spk_wave *w, spk_wave_field field, float *values);

/* Sets the count of steps taken, and empties the traces. With the nine fields and the same sources,
 * that restarts a run bit for bit. */
spk_status spk_wave_set_step(spk_wave *w, int64_t step);

/* Many steps in one call are several times faster than one at a time, and give the same bits.
 * Returns SPK_NOT_FINITE, possibly early, if a field overflows. */
spk_status spk_wave_step(spk_wave *w, int steps);

/* A source's history in time. */
typedef enum spk_wavelet {
    SPK_KUPPER, /* 3 pi / (4 T) sin^3(pi t / T) for t from 0 to T = `duration`; its integral is 1 */
    SPK_RICKER, /* (1 - 2 u^2) exp(-u^2), with u = pi `frequency` t - 1.5 pi */
    SPK_SAMPLED /* `samples`, `interval` apart from t = 0, joined by lines; zero outside them */
} spk_wavelet;

/* With s the wavelet at time t - `start`, the moment grows at the rate `moment` s, and the force is
 * `force` s. A duration or a period under four steps is refused. */
typedef struct spk_wave_source {
    double x, y, z;
    double moment[6]; /* xx, yy, zz, xy, xz, yz */
    double force[3];
    spk_wavelet wavelet;
    int sample_count;
    double start, duration, frequency, interval;
    const float *samples; /* copied */
    int64_t reserved[4];
} spk_wave_source;

/* Sources and receivers lie from 0 to (n - 1) h along each axis, and are interpolated by cubics. */
spk_status spk_wave_add_source(spk_wave *w, const spk_wave_source *source);

/* Records one field at one place after every step from now on. Receivers are numbered from 0 in the
 * order added; `number` may be NULL. */
spk_status spk_wave_add_receiver(spk_wave *w, spk_wave_field field, double x, double y, double z,
                                 int *number);

/* Copies what a receiver recorded in `count` steps from step `first`. Step n, from 0, records a
 * velocity at time (n + 1/2) dt and a stress at (n + 1) dt. */
spk_status spk_wave_get_trace(const spk_wave *w, int receiver, int64_t first, int count,
                              float *samples);

/* Names a row of the table "wave", or gives a tile's "wave_columns" (along x), "wave_rows",
 * "wave_planes" or "wave_steps", the "wave_halo" across ranks, or the "threads", as a number in
 * text; or the "device", "cpu" or "gpu", which forgets a named row. NULL or "auto" restores the
 * automatic choice. The fields follow a change of device, and no other choice changes their bits.
 */
spk_status spk_wave_choose(spk_wave *w, const char *parameter, const char *value);

/* Times variants, tiles and threads on this grid, and keeps the fastest. It aims to take at most a
 * quarter of the time of `expected_steps` steps, and does nothing if that is too short. It works on
 * nine fields of its own, so the handle's fields, step count and traces stay as they are. So do
 * choices that were named or pinned. It leaves a wave on the GPU as it is. */
spk_status spk_wave_tune(spk_wave *w, int expected_steps);

/* What spk_wave_get_info() reports. */
typedef struct spk_wave_info {
    char variant[32];
    int columns, rows, planes, steps; /* of a tile */
    int threads;
    int tuned;            /* a tuning record made a choice */
    int64_t step;         /* steps taken */
    int64_t bytes;        /* held on the host */
    int64_t halo;         /* across ranks, the half steps between two exchanges; otherwise zero */
    int64_t device_bytes; /* zero while the fields are on the host */
    int64_t reserved[4];
} spk_wave_info;

/* Gives the choices in force, the steps taken and the memory held. */
spk_status spk_wave_get_info(const spk_wave *w, spk_wave_info *info);

/* Accepts NULL. */
void spk_wave_destroy(spk_wave *w);

#ifdef __cplusplus
}
#endif

#endif
