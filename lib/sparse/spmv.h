/* What SpMV keeps in a matrix, and what the rest of the library asks of it. */
#ifndef SPKI_SPARSE_SPMV_H
#define SPKI_SPARSE_SPMV_H

#include <stdatomic.h>

#include "lib/autotune/region.h"
#include "spkernels/matrix.h"

/* What products keep in a matrix. They change the atomic members, even of a const matrix. */
typedef struct {
    struct spki_spmv *_Atomic packed;
    struct spki_spmv *_Atomic plain; /* serves values that may not last; it holds none itself */
    atomic_int products;             /* with these values, counted until they would repay packing */
    int patience;                    /* how many of them go without it */
    bool is_tuned;
    char tuned[SPKI_CHOICES_ROOM]; /* by spk_matrix_tune(), in place of any record */
    int64_t mean_share; /* of entries, if this is one rank's block of a spread matrix; else zero */
} spki_spmv_state;

/* NULL past the last. */
const char *spki_spmv_variant_name(int index);

/* Operation "spmv", whose parameters are "spmv" and "threads". */
spki_key spki_spmv_key(const spk_matrix *a);

/* The blocks of a spread matrix differ in shape and size, so what they won together is kept under
 * this key, which is the same on every rank. */
spki_key spki_spmv_common_key(const spk_matrix *block);

/* Gives *tuned the choices of the matrix's own tune, or of such a record, or else NULL. `room`
 * holds them. */
spk_status spki_spmv_find_tuning(const spk_matrix *a, char room[SPKI_CHOICES_ROOM],
                                 const char **tuned);

/* spk_spmv() on checked vectors that are both in the host's memory. */
spk_status spki_spmv_from_host(const spk_matrix *a, double alpha, const double *x, double beta,
                               double *y);

/* Drops the packed form, after a change to the settings. */
void spki_spmv_forget(spk_matrix *a);

void spki_spmv_note_new_values(spk_matrix *a);

#endif
