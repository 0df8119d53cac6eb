/* The contract of the SpMV kernels. */
#ifndef SPKI_KERNELS_SPMV_H
#define SPKI_KERNELS_SPMV_H

#include "kernels/isa.h"
#include "kernels/sparse.h"

/* y = alpha A x + beta y. x and y need no alignment and do not overlap, and nothing outside them is
 * read. A zero beta never reads y. */
typedef struct {
    const spki_crs *a;
    double alpha, beta;
    const double *x;
    double *y;
} spki_spmv_product;

/* Two layouts serve only SpMV, since they do not keep a slice's rows or values together.
 *
 * SORTED    Within each window of rows, the slices hold the rows in order of length. A slice is an
 *           spki_narrow and its columns. Long rows are left in the matrix.
 * TILES     A tile of rows is a count and that many spki_terms. Terms may share values, which is
 *           how a table of repeats and one triangle of a symmetric matrix are stored. A tile whose
 *           count is SPKI_LOOSE_TILE is left in the matrix.
 */
enum { SPKI_SORTED = SPKI_STORAGES, SPKI_TILES, SPKI_SPMV_LAYOUTS };
enum { SPKI_SORT_WINDOW = 512, SPKI_LONG_ROW = 128, SPKI_TILE_ROWS = 32, SPKI_LOOSE_TILE = -1 };

/* SORTED slices are this high for any vector: with a narrow one, a lone sum would wait on
 * itself. */
enum { SPKI_SORTED_ROWS = 8 };

/* A piece of a diagonal: row r of the tile gains value[place + r] x[column + r]. */
typedef struct {
    int32_t column, place;
} spki_term;

/* Rows [begin, end), packed. */
typedef struct {
    int32_t begin, end;
    spki_stream stream;
    int ahead; /* bytes to prefetch ahead, or 0 in cache; slices keep their own distance */

    /* SORTED only. */
    uint16_t *turn;     /* each row's place in its window, padded to whole slices */
    int32_t *long_rows; /* ascending, and followed by `end` */
} spki_rows;

typedef void spki_spmv_kernel(const spki_spmv_product *product, const spki_rows *rows);

typedef struct {
    int lanes;
    spki_spmv_kernel *run[SPKI_SPMV_LAYOUTS]; /* CRS reads product->a, and needs nothing packed */

    /* The sum of entries [first, last) of product->a, each times its element of x. */
    double (*dot)(const spki_spmv_product *product, int64_t first, int64_t last);
} spki_spmv_kernels;

#define SPKI_DECLARE_SPMV(name, isa) extern const spki_spmv_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_SPMV, spki_spmv)

#endif
