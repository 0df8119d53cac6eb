/* What iccg_tune() shares with the install-time tuner. */
#ifndef SPKI_ICCG_TUNE_H
#define SPKI_ICCG_TUNE_H

#include "lib/autotune/region.h"
#include "spkernels/iccg.h"

/* Gives the region the solver's key, and offers every alternative to its plan, except for the
 * options that `fixed` names. */
spk_status spki_offer_plans(const iccg_solver *solver, const iccg_options *fixed,
                            spki_region *region);

/* Fills a zeroed region with iccg_tune()'s solves, on a new solver with the default options. Its
 * `data` is closed even after a failure. */
spk_status spki_trial_solve_open(spk_matrix *a, spki_region *region);
void spki_trial_solve_close(void *data);

/* No iteration is so much cheaper than another plan's that this many could beat its
 * `iterations`. */
static inline int spki_hopeless_after(int iterations)
{
    return iterations < INT32_MAX / 8 ? 5 * (iterations + 2) : INT32_MAX;
}

#endif
