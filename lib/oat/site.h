/* The inside of an spk_site. */
#ifndef SPKI_OAT_SITE_H
#define SPKI_OAT_SITE_H

#include "lib/oat/orders.h"
#include "lib/region/handle.h"
#include "spkernels/site.h"

/* Threads read a region with no lock, so a tune makes a new one and never changes the old. */
typedef struct spki_edition {
    struct spki_edition *older;
    spk_region *region;
} spki_edition;

typedef struct spki_site {
    _Atomic(spk_region *) serving; /* NULL if none could be made */
    _Atomic int order_seen;
    _Atomic int64_t wake_size; /* calls from this size up have tuning to do */
    spki_description description;

    _Atomic bool complained, told_of_team;
    _Atomic int64_t traced_size;
    struct spki_site *next;

    _Atomic bool busy; /* who sets it owns the next three */
    spki_order order;  /* less the sizes that are done */
    int64_t largest;   /* size tuned under this order, or -1 */
    spki_edition *editions;

    pthread_mutex_t lock; /* for the last two */
    spk_region *results;  /* has all that was tuned here, and serves no call */
    uint64_t saved;       /* the size classes of an exploring edition that are in it */
} spki_site;

/* Makes the site, unless another thread just has. NULL if memory ran out. */
spki_site *spki_site_at(spk_site *place, const char *description);

/* Whether an install or static site that cannot rehearse is exploring across real calls. */
static inline bool spki_explores_for_keeps(const spki_site *site, const spk_region *region)
{
    return (int)region->moment != site->description.moment;
}

/* Saves what that has found and not yet saved. Returns the number of sizes with a result. */
int spki_site_save(spki_site *site, spk_region *explorer, bool even_unsettled);

/* Prints spk_last_error() if the status is the site's first failure. True if it is none. */
bool spki_site_ok(spki_site *site, spk_status status);

/* Serves calls from a new region: one with the results so far, or a dynamic one that explores. */
void spki_site_publish(spki_site *site, spk_moment moment);

/* Starts the rehearsals that the order asks of a call of this size. The caller has set `busy`, and
 * the last rehearsal clears it. If none starts, visit->rehearsal stays NULL. */
void spki_rehearsals_start(spki_site *site, int64_t size, spk_visit *visit);

/* Ends a survey or a rehearsal, and begins the next. After the last, visit->rehearsal is NULL and
 * visit->run.size is the call's own again. */
void spki_rehearsals_next(spk_visit *visit);

#endif
