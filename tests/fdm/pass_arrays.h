/* A caller's arrays between guard pages, and a plain time step in double to compare with. */
#ifndef SPKI_TESTS_FDM_PASS_ARRAYS_H
#define SPKI_TESTS_FDM_PASS_ARRAYS_H

#include <stdbool.h>
#include <stddef.h>

#include "spkernels/stress.h"
#include "spkernels/wave.h"

/* The nine fields come first, as in spk_wave_field. */
enum { FIELDS = 9, TERMS = FIELDS, LAMBDA = TERMS + 9, MU, DENSITY, Q, GX, GY, GZ, ARRAYS };

typedef struct {
    spk_grid grid;
    int64_t extent[3], stride[3], span;
    float *array[ARRAYS];
    double *twin[ARRAYS]; /* what each should hold */
    spk_damping damping;
    char *mapping;
    size_t mapped;
} pass_arrays;

/* Random fields, and a medium that varies from cell to cell, with some fluid. Each array touches a
 * guard page, at its start or at its end. Gaps between rows hold NaNs. */
void pass_arrays_open(pass_arrays *a, spk_grid grid, bool guard_end);
void pass_arrays_close(pass_arrays *a);

/* Leaves out the damping arrays whose bit is set: q, gx, gy, gz from the lowest. */
void omit_damping(pass_arrays *a, unsigned bits);

/* Both take their derivatives from TERMS on, in the order of their members. */
spk_stress_arrays stress_arrays_of(const pass_arrays *a);
spk_velocity_arrays velocity_arrays_of(const pass_arrays *a);

/* These update the twins. */
void plain_derivative(pass_arrays *a, int axis, spk_stagger stagger, double h, int from, int to);
void plain_stress(pass_arrays *a, double dt, spk_shear_form form);
void plain_velocity(pass_arrays *a, double dt);
void plain_sponge(pass_arrays *a, int field);

/* The largest difference from the twins, over all elements, or infinity if a gap was written. */
double largest_difference(const pass_arrays *a);

#endif
