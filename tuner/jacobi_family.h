/* What spki_jacobi_family keeps in a region's `data`, for the families that wrap it. */
#ifndef SPKI_TUNER_JACOBI_FAMILY_H
#define SPKI_TUNER_JACOBI_FAMILY_H

#include "tuner/himeno.h"

typedef struct {
    spki_himeno problem; /* whose p stays as it began */
    int sweeps;
    float *p, *expected;
    double gosa, expected_gosa;
} spki_jacobi_trial;

#endif
