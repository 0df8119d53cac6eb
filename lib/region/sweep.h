/* Tuning an install or static region, at one size after another. */
#ifndef SPKI_REGION_SWEEP_H
#define SPKI_REGION_SWEEP_H

#include "spkernels/region.h"

typedef struct spki_sweep spki_sweep;

/* These need a sweep under way. The end of its last rehearsal finishes it. */
spk_status spki_sweep_begin(const spk_region *region, spk_run *run);
spk_status spki_sweep_end(spk_region *region, const spk_run *run, double cost);

/* Releases any sweep, and the protected data. */
void spki_sweep_finish(spk_region *region);

#endif
