/* Exploring across a program's real calls. The caller holds the region's lock. */
#ifndef SPKI_REGION_DYNAMIC_H
#define SPKI_REGION_DYNAMIC_H

#include "lib/region/exploration.h"

#define SPKI_SETTLED (UINT64_C(1) << 63)

enum { SPKI_SIZE_CLASSES = 64 };

/* The sizes from one power of two to the next share a search. */
typedef struct {
    spki_exploration search;

    /* Costs compare only at one size, so only calls near the anchor are measured. When those stop
     * coming it moves, and the best so far is measured again to find the new scale of costs. */
    int64_t anchor, misses, patience;
    bool rescaling;
    double scale;

    int64_t ticket; /* of the one measured run that is under way, or zero */
    int passed;     /* calls that have come and gone meanwhile */
} spki_size_class;

static inline int spki_class_of(int64_t size)
{
    return size > 0 ? 64 - __builtin_clzll((unsigned long long)size) : 0;
}

spk_status spki_dynamic_begin(spk_region *region, int64_t size, spk_run *run);
spk_status spki_dynamic_end(spk_region *region, const spk_run *run, double cost);

/* The choice in force, if a search has begun near this size. */
void spki_dynamic_choice(const spk_region *region, int64_t size, spki_pick *pick,
                         spk_source *source);

void spki_dynamic_forget(spk_region *region);

#endif
