/* Regions that ranks tune together. Each rank runs the same search on the same costs, so all that
 * must pass between them is what each run came to. For a region that is not shared, these calls
 * change nothing. */
#ifndef SPKI_REGION_SHARED_H
#define SPKI_REGION_SHARED_H

#include "lib/core/ranks.h"
#include "lib/region/exploration.h"

/* Collective. The region takes `ranks` over, unless the call fails. */
spk_status spki_region_share(spk_region *region, spki_ranks *ranks);

/* Whether every rank has these bytes. The second fails if not, and says `what` they stand for. */
bool spki_all_have(const spk_region *region, const void *data, size_t bytes);
spk_status spki_check_same(const spk_region *region, const char *what, const void *data,
                           size_t bytes);

/* Replaces a run's fault and cost with the worst of any rank. */
void spki_take_worst(const spk_region *region, spki_fault *fault, double *cost);

/* Looks up the choices for each size now, so that no later call need, and gives all ranks those of
 * rank 0. After a failure, all use the first candidate. */
spk_status spki_share_stored(spk_region *region);

#endif
