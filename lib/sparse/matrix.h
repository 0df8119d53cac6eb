/* What an spk_matrix holds. */
#ifndef SPKI_SPARSE_MATRIX_H
#define SPKI_SPARSE_MATRIX_H

#include <stdatomic.h>

#include "lib/sparse/assemble.h"
#include "lib/sparse/offload.h"
#include "lib/sparse/partition.h"
#include "lib/sparse/spmv.h"
#include "spkernels/matrix.h"

struct spk_matrix {
    spki_crs crs;
    spki_value_map map;
    bool borrows_col, borrows_val;
    bool lower_may_be_upper; /* faces: a NULL `lower` stands for `upper` */
    int base;                /* the caller's, for messages */
    int threads;             /* as requested; zero for the default */
    uint64_t revision;       /* of the values, so that a solver notices new ones */
    atomic_int references;
    const struct spki_spmv_variant *spmv_variant; /* the caller's choice, or NULL */
    spki_spmv_state spmv;
    spki_offload offload;
    spki_partition *partition; /* NULL for a whole matrix */
};

typedef struct {
    int threads;
    bool transient; /* the source outlives the matrix, and the values will not change */
} spki_matrix_use;

spk_status spki_matrix_create(const spki_source *source, spki_matrix_use use, spk_matrix **out);

/* spk_matrix_from_symmetric_crs(), for a stated use. */
spk_status spki_matrix_from_symmetric_crs(int n, const int *row_ptr, const int *col,
                                          const double *val, spki_matrix_use use, spk_matrix **out);

/* A copy of square `a` with a symmetric pattern: the mirror image of a lone triangle, or otherwise
 * zeros, fill it out. spk_matrix_set_values(copy, a->crs.val) brings it up to date. */
spk_status spki_matrix_complete(const spk_matrix *a, spki_matrix_use use, spk_matrix **out);

/* Makes a matrix of finished rows, and on success owns their arrays. */
spk_status spki_matrix_adopt(const spki_crs *crs, int base, spk_matrix **out);

/* One more spk_matrix_destroy() is needed to free it. */
spk_matrix *spki_matrix_retain(spk_matrix *a);

#endif
