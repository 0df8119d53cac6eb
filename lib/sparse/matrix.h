/* What an spk_matrix holds. */
#ifndef SPKI_SPARSE_MATRIX_H
#define SPKI_SPARSE_MATRIX_H

#include <stdatomic.h>

#include "lib/sparse/assemble.h"
#include "lib/sparse/offload.h"
#include "lib/sparse/partition.h"
#include "lib/sparse/spmv.h"
#include "spkernels/matrix.h"

/* What the MPI library does for a matrix that is spread over ranks. */
typedef struct {
    /* These two are collective. `checked` is this rank's verdict on the vectors. */
    spk_status (*multiply)(const spk_matrix *a, spk_status checked, double alpha, const double *x,
                           double beta, double *y);
    spk_status (*set_values)(spk_matrix *a, const double *val);

    /* The own rows' entries in the own columns, as an ordinary matrix that `a` keeps. It is made
     * when first wanted, on this rank alone, and holds the variant and the tuning of products. */
    spk_status (*own_block)(const spk_matrix *a, spk_matrix **out);

    /* The matrix for a solver to work on: `a`, or a copy with its rows regrouped among the ranks,
     * which `a` keeps and gives its new values. Collective. */
    spk_status (*for_solver)(spk_matrix *a, spk_matrix **out);

    void (*release)(spk_matrix *a);
} spki_spread_ops;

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

    /* NULL unless it is spread. `crs` is then square, in the local numbering, and a ghost's row
     * holds its diagonal and its entries in the own columns. */
    const spki_partition *partition;
    const spki_spread_ops *spread;
    struct spk_matrix *own_block;
};

typedef struct {
    int threads;
    bool transient; /* the source outlives the matrix, and the values will not change */
} spki_matrix_use;

spk_status spki_matrix_create(const spki_source *source, spki_matrix_use use, spk_matrix **out);

/* The public constructors of these names, for a stated use. */
spk_status spki_matrix_from_coo(int rows, int cols, int64_t count, const int *row, const int *col,
                                const double *val, int flags, spki_matrix_use use,
                                spk_matrix **out);
spk_status spki_matrix_from_symmetric_crs(int n, const int *row_ptr, const int *col,
                                          const double *val, spki_matrix_use use, spk_matrix **out);

/* Checks and describes one rank's arguments, of which `p` need only know the ranks, the first row
 * and the total. With `finds_base`, the columns' base is found as iccg_solve() finds it.
 * The caller frees the source's copies, even after a failure. Collective. */
spk_status spki_describe_share(const spki_partition *p, int rows, const int64_t *row_ptr,
                               const int64_t *col, const double *val, int flags, bool finds_base,
                               spk_matrix **out, spki_source *source);

/* A copy of square `a` with a symmetric pattern: the mirror image of a lone triangle, or otherwise
 * zeros, fill it out. spk_matrix_set_values(copy, a->crs.val) brings it up to date. */
spk_status spki_matrix_complete(const spk_matrix *a, spki_matrix_use use, spk_matrix **out);

/* Makes a matrix of finished rows, and on success owns their arrays. */
spk_status spki_matrix_adopt(const spki_crs *crs, int base, spk_matrix **out);

/* Fills the matrix anew from one array for each segment. */
void spki_matrix_take_values(spk_matrix *a, const double *const values[]);

/* Fails if the matrix is spread over ranks. */
spk_status spki_require_whole(const spk_matrix *a, const char *user);

/* One more spk_matrix_destroy() is needed to free it. */
spk_matrix *spki_matrix_retain(spk_matrix *a);

#endif
