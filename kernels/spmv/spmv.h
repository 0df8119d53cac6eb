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

/* How the library packs a matrix for a kernel. kernels/sparse.h describes the slices; the layouts
 * after those do not keep a slice's rows or values together, and so serve only SpMV. */
typedef enum {
    SPKI_PLAIN_ROWS, /* the kernel reads product->a */
    SPKI_ELL_SLICES,
    SPKI_SELL_SLICES, /* of gathers alone */
    SPKI_RUN_SLICES,
    SPKI_PANEL_SLICES,

    /* Within each window of rows, the slices hold the rows in order of length. A slice is an
     * spki_narrow and its columns. Long rows are left in the matrix. */
    SPKI_SORTED_SLICES,

    /* A tile of rows is a count and that many spki_terms. One whose count is SPKI_LOOSE_TILE is
     * left in the matrix. In the second and third kinds, terms share values. */
    SPKI_TILES,
    SPKI_SYMMETRIC_TILES,
    SPKI_REPEATING_TILES,

    /* Groups of strips: an spki_strips, then for each strip its first row and the first column of
     * each block. A block's values are stored by rows. An empty group ends the stream. */
    SPKI_NODE_BLOCKS,
} spki_spmv_layout;

enum { SPKI_SORT_WINDOW = 512, SPKI_LONG_ROW = 128, SPKI_TILE_ROWS = 32, SPKI_LOOSE_TILE = -1 };

/* Sorted slices are this high for any vector: with a narrow one, a lone sum would wait on
 * itself. */
enum { SPKI_SORTED_ROWS = 8 };

/* A piece of a diagonal: row r of the tile gains value[place + r] x[column + r]. */
typedef struct {
    int32_t column, place;
} spki_term;

enum { SPKI_NODE_ROWS = 3, SPKI_ABREAST = 4 };

typedef struct {
    uint8_t height, width; /* up to SPKI_NODE_ROWS */
    uint8_t abreast;       /* 1, or SPKI_ABREAST strips of single entries, interleaved */
} spki_node_block;

/* A strip is the blocks of one width in the rows of one node. */
typedef struct {
    spki_node_block block;
    int32_t count;
    int32_t plain, mirrored; /* blocks in each strip, in this order */
    int32_t reach;           /* this group and the earlier ones touch only the rows before this */
} spki_strips;

enum { SPKI_STRIPS_WORDS = sizeof(spki_strips) / sizeof(int32_t) };

/* Rows [begin, end), packed. */
typedef struct {
    int32_t begin, end;
    spki_stream stream;
    int ahead;    /* bytes to prefetch ahead, or 0 in cache; slices keep their own distance */
    int64_t lead; /* x[row + lead] is beyond what most rows so far have read; or 0 in cache */

    /* Sorted slices only. */
    uint16_t *turn;     /* each row's place in its window, padded to whole slices */
    int32_t *long_rows; /* ascending, and followed by `end` */
} spki_rows;

typedef struct spki_spmv_variant {
    const char *name;
    void (*run)(const spki_spmv_product *product, const spki_rows *rows);
    spki_spmv_layout layout;
} spki_spmv_variant;

typedef struct {
    int lanes;
    const spki_spmv_variant *variants; /* the same for every instruction set; a NULL name ends it */

    /* The sum of entries [first, last) of product->a, each times its element of x. */
    double (*dot)(const spki_spmv_product *product, int64_t first, int64_t last);
} spki_spmv_kernels;

#define SPKI_DECLARE_SPMV(name, isa) extern const spki_spmv_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_SPMV, spki_spmv)

#endif
