/* The table "jacobi", and the choices for one call. */
#ifndef SPKI_JACOBI_PLAN_H
#define SPKI_JACOBI_PLAN_H

#include <stdbool.h>

#include "kernels/jacobi/jacobi.h"
#include "lib/autotune/lookup.h"
#include "spkernels/jacobi.h"

/* The most points in a patch whose values of ss are kept, and so in the row of a tile. */
enum { SPKI_JACOBI_PATCH = 4096 };

typedef enum {
    SPKI_SWEEP_AND_COPY, /* into a second array, and back */
    SPKI_ALTERNATE,      /* between p and a second array */
    SPKI_IN_PLACE,       /* through a few spare planes */
    SPKI_SKEWED,         /* alternating, several sweeps to a tile */
    SPKI_WINDOWED        /* and with the tile's coefficients copied side by side */
} spki_jacobi_schedule;

typedef struct {
    const char *name; /* of the variant */
    spki_jacobi_schedule schedule;
    spki_jacobi_kernel *sweep;
    double (*sum_of_squares)(const float *x, int64_t count);
    int rows, levels; /* of a skewed tile */
    int columns;      /* of any tile */
    int threads;
    bool on_device;     /* of the members above, only the name and the threads then apply */
    int device_variant; /* counted from the device's first */
    int planes;         /* to a thread of the device; zero leaves that to it */
    bool tuned;         /* a record made a choice */
    spki_key key;
} spki_jacobi_plan;

/* The GPU's variants follow the CPU's, once it is enabled. */
enum { SPKI_JACOBI_CPU_VARIANTS = 7 };
const char *spki_jacobi_variant_name(int index);

spki_jacobi_grid spki_jacobi_grid_of(const spk_jacobi_stencil *s);

/* For a stencil whose sizes have been checked. */
spk_status spki_jacobi_choose(const spk_jacobi_stencil *s, int sweeps, spki_jacobi_plan *plan);

/* Fails unless the sides are positive and within the limits. */
spk_status spki_jacobi_check_sizes(int ni, int nj, int nk);

#endif
