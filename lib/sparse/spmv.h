/* The table of SpMV variants, and a matrix's packed form. */
#ifndef SPKI_SPARSE_SPMV_H
#define SPKI_SPARSE_SPMV_H

#include "lib/autotune/lookup.h"
#include "spkernels/matrix.h"

/* NULL past the last. */
const char *spki_spmv_variant_name(int index);

/* Operation "spmv", whose parameters are "spmv" and "threads". */
spki_key spki_spmv_key(const spk_matrix *a);

/* spk_spmv() on checked vectors that are both in the host's memory. */
spk_status spki_spmv_from_host(const spk_matrix *a, double alpha, const double *x, double beta,
                               double *y);

/* Drops the packed form, after a change to the values or the settings. */
void spki_spmv_forget(spk_matrix *a);

#endif
