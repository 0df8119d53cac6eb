/* The inside of an spk_region. */
#ifndef SPKI_REGION_HANDLE_H
#define SPKI_REGION_HANDLE_H

#include <pthread.h>
#include <stdatomic.h>

#include "lib/region/dynamic.h"
#include "lib/region/protected.h"
#include "lib/region/shared.h"
#include "lib/region/stored.h"
#include "lib/region/sweep.h"

enum { SPKI_MOST_BASICS = 8, SPKI_MOST_REJECTIONS = 1000 };

typedef struct {
    char name[SPKI_NAME_ROOM];
    int64_t value;
} spki_basic;

struct spk_region {
    /* What a settled call reads, without the lock. */
    spk_moment moment;
    _Atomic bool ready; /* pins and records have been looked up */
    _Atomic int barred_count;
    spk_constraint allows;
    void *allows_data;
    spki_stored stored;
    spki_sweep *sweep; /* NULL unless a tune is under way */
    spki_ranks *ranks; /* that tune it together, or NULL */
    spki_grid grid;
    _Atomic spki_pick settled[SPKI_SIZE_CLASSES]; /* zero, or a pick with SPKI_SETTLED */

    char name[SPKI_NAME_ROOM];
    spk_region_options options;
    spki_isa isa;
    bool used;         /* so its parameters are fixed */
    spki_grid samples; /* at most one axis */
    int basic_count;
    spki_basic basics[SPKI_MOST_BASICS]; /* in the order of their names */
    char shape[SPKI_SHAPE_ROOM];         /* the name and those, as records have them */
    spki_protected protected_data;
    double (*clock)(void *data); /* tests replace it */

    pthread_mutex_t lock; /* for all below */
    int64_t measurements, tickets;
    spki_size_class classes[SPKI_SIZE_CLASSES];
    spki_pick *barred;
    int64_t barred_room;
    int rejection_count;
    char *rejections[SPKI_MOST_REJECTIONS];
};

static inline bool spki_is_timed(const spk_region *region)
{
    return region->options.cost == SPK_COST_TIME;
}

static inline bool spki_region_allows(const spk_region *region, const int value[], int64_t size)
{
    return !region->allows || region->allows(value, size, region->allows_data);
}

/* Looks up pins and records, unless that is done. */
spk_status spki_region_make_ready(spk_region *region);

#endif
