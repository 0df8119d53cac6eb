/* A matrix's products as a region to tune, for spk_matrix_tune() and the install-time tuner. */
#ifndef SPKI_SPARSE_SPMV_TUNE_H
#define SPKI_SPARSE_SPMV_TUNE_H

#include "lib/autotune/region.h"
#include "spkernels/matrix.h"

typedef struct {
    spk_matrix *a;
    int n, parts; /* rows; and shares of them, for the reference */
    double *x, *y;
    double *expected, *tolerance; /* for each row */
} spki_trial_product;

/* Takes a trial that is zero but for its matrix, and fills in a zeroed region, whose candidates
 * become the matrix's own tuning.
 * The trial is closed even after a failure. */
spk_status spki_trial_product_open(spki_trial_product *trial, spki_region *region);

/* spk_spmv_prepare(), and spoils y, so that a row that a variant forgets cannot pass its check. */
spk_status spki_trial_product_prepare(spki_trial_product *trial);

/* Leaves the matrix. */
void spki_trial_product_close(spki_trial_product *trial);

#endif
