/* Where a medium lies in the whole grid. On one process it is all of it. Across ranks it is a block
 * and the halo around it, or nothing at all. */
#ifndef SPKI_FDM_WAVE_PLACE_H
#define SPKI_FDM_WAVE_PLACE_H

#include "lib/core/ranks.h"
#include "lib/fdm/walk.h"
#include "spkernels/wave.h"

struct spki_medium;

/* What a wave does only across ranks. */
typedef struct {
    /* Makes the velocities in the halo good for one step, except for their images. */
    void (*refresh)(const struct spki_medium *m);

    /* Makes room for runs of this many steps. It is not collective. */
    spk_status (*prepare)(const spk_wave *w, int64_t steps);

    /* Takes the block through a run, and brings each receiver's notes to the rank that keeps it. */
    void (*run)(const spk_wave *w, const spki_stencil *stencil, int64_t steps);

    void (*destroy)(void *spread);
} spki_wave_hooks;

typedef struct {
    int64_t whole[3], origin[3]; /* the grid's cells, and which of them is the medium's first */
    spki_box own;                /* the block, in the medium's cells */

    /* The rest is zero on one process. */
    int64_t largest[3];           /* of all the blocks */
    int usual_halo, deepest_halo; /* in half steps, for tiles in time */
    const spki_ranks *ranks;
    const spki_wave_hooks *hooks;
    void *spread;
} spki_place;

/* Where a row of the block starts in an array of the block alone. */
static inline int64_t spki_row_start(const spki_box *own, int64_t j, int64_t k)
{
    const int64_t *begin = own->begin, *end = own->end;
    return ((k - begin[2]) * (end[1] - begin[1]) + j - begin[1]) * (end[0] - begin[0]);
}

/* The block, with x in units of `lanes` cells. It begins at a multiple of any vector's length. */
static inline spki_box spki_own_blocks(spki_box own, int64_t lanes)
{
    own.begin[0] /= lanes;
    own.end[0] = (own.end[0] + lanes - 1) / lanes;
    return own;
}

#endif
