/* A family is one operation as the tuner sees it: problems to try, each opened as a region. */
#ifndef SPKI_TUNER_FAMILY_H
#define SPKI_TUNER_FAMILY_H

#include <stdio.h>

#include "lib/autotune/contest.h"
#include "spkernels/matrix.h"

typedef struct {
    int workload; /* which of the family's generators */
    int64_t size; /* roughly, in the family's own unit */
    int instance; /* each has other proportions and coefficients */

    /* Table choices are asked for by name, so that one that declines the problem fails. Otherwise
     * they act as a record does, which the library may pass over. */
    bool by_name;

    /* A user's own problem, in place of a generated one: a grid's sides or a product's m, n and k,
     * unless they are zero; or a matrix. */
    int sides[3];
    int transposes; /* 1 for A, and 2 for B */
    int sweeps;     /* of a Jacobi call; zero for the usual number */
    spk_matrix *matrix;
} spki_sample;

typedef struct {
    const char *operation;
    int workloads;
    int64_t first_size, last_size;
    int delay; /* how many steps in size dearer than a product with the same matrix */
    double
        share; /* the most that it may take of a tune's time; zero for all that the others leave */

    /* Unless zero, the memory of one unit of size. The record of a problem far larger than the
     * caches then serves all larger ones too. */
    int unit_bytes;

    /* Parameters whose gain depends on more of a problem than its shape tells. NULL ends the
     * list. */
    const char *const *numerical;

    /* Fills a zeroed region, for as many threads as OpenMP now offers. Its `data` is closed even
     * after a failure. */
    spk_status (*open)(const spki_sample *problem, spki_region *region);
    void (*close)(void *data);

    /* Unless NULL, runs before any job, and prints what it measures. */
    spk_status (*survey)(const spki_session *session, FILE *out);
} spki_family;

extern const spki_family spki_spmv_family, spki_iccg_family, spki_dgemm_family, spki_sgemm_family,
    spki_transposed_dgemm_family, spki_transposed_sgemm_family;
extern const spki_family spki_stress_family;

extern const spki_family spki_jacobi_family;

extern const spki_family spki_wave_family;

/* From now on this thread's look-ups find these choices and nothing else; NULL ends that. */
void spki_put_on_trial(const char *choices);

#endif
