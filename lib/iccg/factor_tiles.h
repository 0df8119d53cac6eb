/* The factor U^T U of the matrix scaled to a unit diagonal, while its pattern is still growing. A
 * row of tiles holds consecutive ranks of one range.
 *
 * Rows are made by a few workers, each with a share of the schedule's parts. A worker writes to its
 * own shelf only, and reads what the others put on theirs in earlier stages.
 */
#ifndef SPKI_ICCG_FACTOR_TILES_H
#define SPKI_ICCG_FACTOR_TILES_H

#include "kernels/factor/tiles.h"
#include "lib/iccg/factor.h"

typedef struct {
    _Alignas(64) spki_draft draft;
    double *owed;  /* to the diagonal at each place, for what this worker has dropped */
    int64_t room;  /* on its shelf, for tiles off the diagonal */
    int64_t spent; /* of that */
    int64_t read;  /* entries of the matrix so far, which earn the room bit by bit */
} spki_tile_worker;

typedef struct {
    const spki_problem *problem;
    const spki_schedule *schedule;
    int side, workers;
    int32_t rows;
    int32_t *first_row;  /* of each range, and one more */
    int32_t *first_rank; /* of each row, and one more */
    int32_t *range;      /* of each row */
    uint32_t *place;   /* of each of the matrix's rows: its row here times `side`, plus its lane */
    double *scale;     /* 1 / sqrt|a_ii| at each place */
    spki_shelf *shelf; /* of each worker */
    spki_tile_worker *worker;
    double tiles_an_entry; /* the room that an entry earns */
} spki_tiles;

/* The shelves get so many bytes for each entry of the matrix, and more if it is small. The caller
 * frees, after a failure too. */
spk_status spki_tiles_create(spki_tiles *u, const spki_attempt *attempt, int side,
                             int bytes_an_entry);

/* Puts a row on a worker's shelf, or returns false. Columns in `barred` belong to other ranges of
 * the row's stage, and can have no tile. */
typedef bool spki_row_maker(const void *context, int worker, int32_t row, spki_range barred);

/* Empties the shelves and makes every row, stopping at the first that fails. */
bool spki_tiles_eliminate(spki_tiles *u, spki_row_maker *make_row, const void *context);

/* The lanes in use, which are fewer than `side` at the end of a range. */
static inline int spki_tiles_height(const spki_tiles *u, int64_t row)
{
    return u->first_rank[row + 1] - u->first_rank[row];
}

/* The matrix's row in each of them. */
static inline const int32_t *spki_tiles_members(const spki_tiles *u, int64_t row)
{
    return u->schedule->order + u->first_rank[row];
}

/* Gives `factor` the major tiles, in the matrix's own units and numbering. */
spk_status spki_tiles_export(const spki_tiles *u, spki_factor *factor);

void spki_tiles_free(spki_tiles *u);

#endif
