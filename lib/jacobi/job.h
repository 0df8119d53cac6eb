/* One call's sweeps, and the two ways to carry them out. */
#ifndef SPKI_JACOBI_JOB_H
#define SPKI_JACOBI_JOB_H

#include "lib/jacobi/plan.h"

/* It has at least one interior point and one sweep. */
typedef struct {
    spki_jacobi_plan plan;
    spki_jacobi_grid grid;
    int64_t ni, sweeps;
    float *p;
    double *row_sums; /* of ss^2 for each interior row, so that gosa owes nothing to the threads */
} spki_jacobi_job;

/* Each fails only for lack of memory, before it writes to p. */
spk_status spki_jacobi_with_second_array(const spki_jacobi_job *job);
spk_status spki_jacobi_in_place(const spki_jacobi_job *job);

/* The last sweep also sums its rows, whose pieces must come in order. */
void spki_jacobi_sweep_patch(const spki_jacobi_job *job, int64_t sweep,
                             const spki_jacobi_patch *patch);

/* Planes like p's, and aligned as they are, but in other sets of the caches. */
typedef struct {
    float *block; /* for free(); NULL if memory ran out */
    float *first;
    int64_t stride;
} spki_jacobi_planes;

spki_jacobi_planes spki_jacobi_spare_planes(const spki_jacobi_job *job, int64_t count);

#endif
