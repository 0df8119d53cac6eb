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

static inline int64_t spki_jacobi_points(const spki_jacobi_job *job)
{
    return job->ni * job->grid.nj * job->grid.nk;
}

/* On the CPU, with every array on the host. */
spk_status spki_jacobi_run(spki_jacobi_job *job, double *gosa);

/* Sets the message that names this row. */
spk_status spki_jacobi_not_finite(int64_t i, int64_t j);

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

/* They start at least `rows` apart, and so may overlap if that is less than nj. */
spki_jacobi_planes spki_jacobi_spare_planes(const spki_jacobi_job *job, int64_t count,
                                            int64_t rows);

#endif
