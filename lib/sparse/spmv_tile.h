/* A tile of rows, rearranged by diagonals. */
#ifndef SPKI_SPARSE_SPMV_TILE_H
#define SPKI_SPARSE_SPMV_TILE_H

#include "kernels/spmv/spmv.h"
#include "lib/sparse/crs.h"

/* A tile with more diagonals than this, or more values for each entry, is not packed. */
enum { SPKI_MOST_DIAGONALS = 128, SPKI_MOST_TILE_GROWTH = 3 };

/* Start with no diagonals. The list is kept from tile to tile, as on a grid it seldom changes. */
typedef struct {
    int diagonals;
    int32_t offset[SPKI_MOST_DIAGONALS + 1]; /* column minus row, ascending */
    bool used[SPKI_MOST_DIAGONALS];          /* by an entry of this tile, even a stored zero */
    int terms;                               /* how many are */
    double value[SPKI_MOST_DIAGONALS][SPKI_TILE_ROWS];
} spki_tile;

/* Loads the tile whose first row is `first`. False if it is not worth packing, or if a term would
 * reach outside x. */
bool spki_load_tile(const spki_crs *a, int32_t first, spki_tile *tile);

/* Measures of a matrix, from a sample of its tiles. All are between 0 and 1. */
typedef struct {
    double fill; /* entries for each value stored, where a tile that is not packed counts 0 */

    /* Of the tiles that are packed: */
    double mirrored; /* the share of entries on lasting diagonals that equal their mirror image */
    double repeated; /* the share of values that repeat along their diagonal */
} spki_tile_survey;

spki_tile_survey spki_survey_tiles(const spki_crs *a);

#endif
