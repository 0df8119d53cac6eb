/* The choices of an install or static region: one for each size that was tuned. */
#ifndef SPKI_REGION_STORED_H
#define SPKI_REGION_STORED_H

#include "lib/autotune/records.h"
#include "lib/region/grid.h"

/* It serves the sizes above the step before, up to its own. */
typedef struct {
    int64_t size;
    spki_pick pick;
    spk_source source;
} spki_step;

typedef struct {
    spki_step *steps; /* rising; once loaded, there is one at least */
    int64_t count, room;
    spki_results own; /* what this handle has measured, under any basic parameters */
} spki_stored;

static inline const spki_step *spki_step_for(const spki_stored *stored, int64_t size)
{
    const spki_step *step = stored->steps;
    for (int64_t left = stored->count; left > 1; left -= left / 2)
        step += step[left / 2 - 1].size < size ? left / 2 : 0;
    return step;
}

/* Gathers the steps once, so that a call needs no look-up whatever its size. */
spk_status spki_stored_load(spk_region *region);

/* Keeps a winner for the next load, and saves it unless pins narrowed the search. */
spk_status spki_store(spk_region *region, int64_t size, spki_pick pick, int percent);

void spki_stored_release(spki_stored *stored);

#endif
