/* Sparse matrices and their product with a vector.
 *
 * Every constructor copies its input and leaves it untouched. Entries may come in any order, and
 * repeated entries are added. On failure *out is NULL.
 */
#ifndef SPKERNELS_MATRIX_H
#define SPKERNELS_MATRIX_H

#include <stdint.h>

#include "status.h"
#include "variants.h"

/* Larger matrices are refused with SPK_TOO_LARGE before their arrays are read. */
#define SPK_MAX_ROWS 1000000000
#define SPK_MAX_ENTRIES INT64_C(16000000000)

#ifdef __cplusplus
extern "C" {
#endif

/* A sparse matrix in double precision, which owns its data. */
typedef struct spk_matrix spk_matrix;

/* How to read a constructor's arrays. Combine with |. */
enum {
    SPK_ONE_BASED = 1,   /* row and column numbers start at 1 */
    SPK_SYMMETRIC = 2,   /* if only one triangle is given, the other is its mirror image */
    SPK_COLUMN_MAJOR = 4 /* an ELL array, or each 3x3 block, is stored column by column */
};

/* Compressed rows. row_ptr[0] is 0 or 1, and is the base of the columns too. Never mirrors. */
spk_status spk_matrix_from_crs(int rows, int cols, const int *row_ptr, const int *col,
                               const double *val, spk_matrix **out);

/* Compressed rows as iccg_solve() takes them: the full matrix or either triangle, with row_ptr and
 * the columns starting at 0 or 1 independently. The diagonal entries reveal the columns' base. */
spk_status spk_matrix_from_symmetric_crs(int n, const int *row_ptr, const int *col,
                                         const double *val, spk_matrix **out);

/* Compressed rows with 64-bit indices. Here and below, pointer arrays start at 0 or 1 as they
 * please, and SPK_ONE_BASED gives the base of row and column numbers. */
spk_status spk_matrix_from_crs64(int64_t rows, int64_t cols, const int64_t *row_ptr,
                                 const int64_t *col, const double *val, int flags,
                                 spk_matrix **out);

/* Coordinate triplets: entry k is val[k] at (row[k], col[k]). The triangle that SPK_SYMMETRIC
 * mirrors is that of the whole matrix: an element's own may fall on both sides of the diagonal. */
spk_status spk_matrix_from_coo(int rows, int cols, int64_t count, const int *row, const int *col,
                               const double *val, int flags, spk_matrix **out);

/* ELL: `width` slots for each row, slot j of row i at [i * width + j], or at [j * rows + i] with
 * SPK_COLUMN_MAJOR. A slot is padding if its column is below the base, or is past the last column
 * and holds zero. */
spk_status spk_matrix_from_ell(int rows, int cols, int width, const int *col, const double *val,
                               int flags, spk_matrix **out);

/* A diagonal, and the strict lower and upper triangles each in compressed rows. Either triangle's
 * three arrays may be NULL; with SPK_SYMMETRIC it then mirrors the other. */
spk_status spk_matrix_from_dlu(int n, const double *diag, const int *lower_ptr,
                               const int *lower_col, const double *lower, const int *upper_ptr,
                               const int *upper_col, const double *upper, int flags,
                               spk_matrix **out);

/* Finite-volume faces: face f puts upper[f] at (owner[f], neighbour[f]) and lower[f] at
 * (neighbour[f], owner[f]). A NULL `lower` stands for `upper`. */
spk_status spk_matrix_from_faces(int cells, int64_t faces, const int *owner, const int *neighbour,
                                 const double *diag, const double *lower, const double *upper,
                                 int flags, spk_matrix **out);

/* Compressed rows of 3x3 blocks, nine values each. With SPK_SYMMETRIC the blocks of one triangle
 * suffice; diagonal blocks are always given whole. */
spk_status spk_matrix_from_bcrs3(int block_rows, int block_cols, const int *row_ptr, const int *col,
                                 const double *val, int flags, spk_matrix **out);

/* New values on the same pattern, laid out as the constructor's `val` was. Allocates nothing.
 * Values that serve only a few products each are not packed for spk_spmv(), as it would not pay. */
spk_status spk_matrix_set_values(spk_matrix *a, const double *val);

/* The same for a matrix from spk_matrix_from_dlu() or spk_matrix_from_faces(). Pass NULL for an
 * array that was NULL there. */
spk_status spk_matrix_set_dlu_values(spk_matrix *a, const double *diag, const double *lower,
                                     const double *upper);

/* The most threads that spk_spmv() may use; 0 restores the default. */
spk_status spk_matrix_set_threads(spk_matrix *a, int threads);

/* Chooses a variant of the "spmv" table by name; NULL or "auto" restores the automatic choice.
 * A variant that declines this matrix is an error, and the matrix stays as it was. */
spk_status spk_matrix_set_variant(spk_matrix *a, const char *name);

/* Says where spk_spmv() runs, and leaves the variant automatic. */
spk_status spk_matrix_set_device(spk_matrix *a, spk_device device);

/* For a matrix that is spread over ranks, the first three describe this rank's part: the lengths of
 * its y and its x, which are equal, and the entries in its rows. */
typedef struct spk_matrix_info {
    int rows, cols;
    int64_t entries;   /* after mirroring, and adding repeats */
    int64_t first_row; /* of this rank, counted from 0 */
    int64_t total_rows, total_entries;
    int64_t reserved[3];
} spk_matrix_info;

/* Gives the sizes. It is not collective. */
spk_status spk_matrix_get_info(const spk_matrix *a, spk_matrix_info *info);

/* Copies the matrix out as sorted, 0-based compressed rows: rows + 1 pointers, and `entries`
 * columns and values. An array that is NULL is skipped. */
spk_status spk_matrix_get_crs(const spk_matrix *a, int64_t *row_ptr, int *col, double *val);

/* How spk_spmv() will multiply by a matrix. */
typedef struct spk_spmv_plan {
    char variant[32]; /* a name in the table "spmv" */
    int threads;
    int tuned;     /* a tuning record made the choice */
    int64_t bytes; /* of matrix data that one product reads */
    int64_t reserved[6];
} spk_spmv_plan;

/* Packs the matrix for spk_spmv() now, which the first product would otherwise do, and says what
 * was chosen. `plan` may be NULL. */
spk_status spk_spmv_prepare(const spk_matrix *a, spk_spmv_plan *plan);

/* Times other variants and thread counts on this matrix, and keeps the fastest for the life of the
 * matrix. It aims to spend at most a quarter of the time of `expected_calls` products, and does
 * nothing if that is too little. A variant that was named stays. The result is also saved in the
 * first folder of SPK_TUNE_PATH, if that is set. */
spk_status spk_matrix_tune(spk_matrix *a, int expected_calls);

/* y = alpha A x + beta y. With beta = 0, y is not read; with alpha = 0, x is not. They must not
 * overlap. */
spk_status spk_spmv(const spk_matrix *a, double alpha, const double *x, double beta, double *y);

/* Accepts NULL. A solver made from the matrix keeps it alive for as long as it needs it. */
void spk_matrix_destroy(spk_matrix *a);

#ifdef __cplusplus
}
#endif

#endif
