/* The data of a region that spki_spmv_family has opened. */
#ifndef SPKI_TUNER_SPMV_FAMILY_H
#define SPKI_TUNER_SPMV_FAMILY_H

#include <stdbool.h>

#include "spkernels/matrix.h"

typedef struct {
    spk_matrix *a;
    int n;
    bool by_name;
    double *x, *y;
    double *expected, *tolerance; /* for each row */
} spki_trial_product;

#endif
