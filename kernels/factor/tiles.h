/* One row of a threshold Cholesky factor U, held in small dense tiles: finding and sorting the
 * pattern is then paid once for a tile, and the arithmetic fills vectors.
 *
 * A tile is 1 by 1 or SPKI_WIDE_TILE square, and stored row by row. Those that are kept are major
 * or minor. Minor tiles serve the elimination alone, and are no part of the factor.
 */
#ifndef SPKI_KERNELS_FACTOR_TILES_H
#define SPKI_KERNELS_FACTOR_TILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "kernels/isa.h"

enum { SPKI_WIDE_TILE = 4, SPKI_NO_TILE = -1 };

typedef struct {
    int32_t row, column;
    int32_t above; /* the shelf's previous tile in this column */
    int32_t major; /* the first major tile from this one on, or the end of the row */
} spki_tile;

/* Finished rows. Each is contiguous: its diagonal tile, then the others by ascending column. */
typedef struct {
    _Alignas(64) spki_tile *tile;
    double *value;
    int32_t *lowest; /* the last tile so far in each column, not counting the diagonal */
    int32_t *end;    /* of each row that is here */
    int32_t count;
} spki_shelf;

/* The row in the making. Each column met takes a slot, the diagonal first. */
typedef struct {
    int32_t *slot; /* of each column, or SPKI_NO_TILE */
    uint64_t *key; /* of each slot in use: its column in the upper half, its number in the lower */
    double *sum;   /* a tile for each slot */
    double *size;  /* for each slot: its sum of squares, each over the diagonal of its row */
    int32_t count;
} spki_draft;

static inline int32_t spki_key_column(uint64_t key)
{
    return (int32_t)(key >> 32);
}

/* The draft's tile in a column, which starts at zero. */
static inline double *spki_draft_tile(int side, spki_draft *d, int32_t column)
{
    const int64_t area = (int64_t)side * side;
    if (d->slot[column] == SPKI_NO_TILE) {
        d->key[d->count] = (uint64_t)column << 32 | (uint32_t)d->count;
        memset(d->sum + d->count * area, 0, (size_t)area * sizeof *d->sum);
        d->slot[column] = d->count++;
    }
    return d->sum + d->slot[column] * area;
}

/* The steps of a row, in order. */
typedef struct {
    /* Subtracts the products of a shelf's rows, except those of two minor tiles. */
    void (*subtract)(spki_draft *draft, const spki_shelf *shelf);

    /* Sets the sizes. */
    void (*measure)(spki_draft *draft);

    /* Keeps the keys of the tiles larger than `threshold`, and frees every column's slot. Of what
     * would make up for the others, `share` is added to this row's diagonal, and to `owed` for
     * theirs. A tile whose size is zero goes without. */
    void (*drop)(spki_draft *draft, double threshold, double share, double *owed);

    /* Divides the draft, whose keys now ascend, by its pivots and puts it on the shelf. A tile is
     * major if its squares sum to more than `threshold`. False means a breakdown. */
    bool (*shelve)(const spki_draft *draft, double threshold, spki_shelf *shelf);
} spki_tile_steps;

typedef struct {
    spki_tile_steps narrow, wide;
} spki_tile_kernels;

#define SPKI_DECLARE_TILES(name, isa) extern const spki_tile_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_TILES, spki_tiles)

#endif
