/* Which jobs a tune runs, and in what order. */
#ifndef SPKI_TUNER_SCHEDULE_H
#define SPKI_TUNER_SCHEDULE_H

#include "tuner/progress.h"

/* Tunes each family for each of its shapes, at rising sizes and on several thread counts. The
 * cheapest jobs go first and one that would miss the deadline is left out, so any budget gives
 * valid records. A job that fails is reported, and costs only its larger successors. `families`
 * ends in NULL. */
spk_status spki_tune_families(const spki_family *const families[], spki_progress *progress,
                              spki_results *results);

#endif
