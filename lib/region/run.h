/* What the library keeps in an spk_run between begin and end. */
#ifndef SPKI_REGION_RUN_H
#define SPKI_REGION_RUN_H

#include <math.h>
#include <string.h>

#include "lib/region/handle.h"

/* Places in run->reserved. */
enum { SPKI_RUN_PICK, SPKI_RUN_TICKET, SPKI_RUN_START };

/* Member by member: clearing the whole struct would double the cost of a settled call. */
static inline void spki_fill_run(spk_run *run, const spki_grid *grid, spki_pick pick, int64_t size)
{
    run->size = size;
    memset(run->value, 0, sizeof run->value);
    spki_grid_values(grid, pick, run->value);
    run->rehearsal = run->measured = run->wrong = run->unmet = 0;
    run->cost = NAN;
    run->reserved[SPKI_RUN_PICK] = (int64_t)pick;
}

static inline spki_pick spki_pick_of(const spk_run *run)
{
    return (spki_pick)run->reserved[SPKI_RUN_PICK];
}

static inline bool spki_find_settled(spk_region *region, int64_t size, spki_pick *pick)
{
    if (region->moment == SPK_MOMENT_DYNAMIC) {
        const spki_pick word = region->settled[spki_class_of(size)];
        *pick = word & ~SPKI_SETTLED;
        return word != 0;
    }
    if (!region->ready || region->sweep || region->barred_count > 0)
        return false;
    *pick = spki_step_for(&region->stored, size)->pick;
    return true;
}

/* Fills in the run if that needs no lock. */
static inline bool spki_begin_settled(spk_region *region, int64_t size, spk_run *run)
{
    spki_pick pick;
    if (size < 0 || !spki_find_settled(region, size, &pick))
        return false;
    spki_fill_run(run, &region->grid, pick, size);
    return spki_region_allows(region, run->value, size);
}

static inline void spki_start_clock(const spk_region *region, spk_run *run)
{
    const double start = region->clock(NULL);
    memcpy(&run->reserved[SPKI_RUN_START], &start, sizeof start);
}

/* What the body has reported, or the time since the clock was started. */
static inline double spki_cost_so_far(const spk_region *region, const spk_run *run)
{
    if (!run->measured || !spki_is_timed(region))
        return run->cost;
    double start;
    memcpy(&start, &run->reserved[SPKI_RUN_START], sizeof start);
    return region->clock(NULL) - start;
}

#endif
