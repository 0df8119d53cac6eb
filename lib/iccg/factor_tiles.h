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
    const spki_schedule *schedule;
    int side, workers;
    int32_t rows;
    int32_t *first_row;  /* of each range, and one more */
    int32_t *first_rank; /* of each row, and one more */
    int32_t *range;      /* of each row */
    uint32_t *place;   /* of each of the matrix's rows: its row here times `side`, plus its lane */
    double *scale;     /* 1 / sqrt|a_ii| at each place */
    spki_shelf *shelf; /* of each worker */
} spki_tiles;

/* Leaves the shelves without room. The caller frees, after a failure too. */
spk_status spki_tiles_create(spki_tiles *u, const spki_problem *problem,
                             const spki_schedule *schedule);

/* The rows that a worker makes in a stage. */
static inline spki_range spki_tiles_share(const spki_tiles *u, int stage, int worker)
{
    const spki_range parts = spki_share(u->schedule->parts, worker, u->workers);
    const int32_t *first = u->first_row + (int64_t)stage * u->schedule->parts;
    return (spki_range){first[parts.begin], first[parts.end]};
}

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
spk_status spki_tiles_export(const spki_tiles *u, const spki_problem *problem, spki_factor *factor);

void spki_tiles_free(spki_tiles *u);

#endif
