/* What the machine's counters say of one run of a region. */
#ifndef SPKI_TUNER_COUNTED_RUN_H
#define SPKI_TUNER_COUNTED_RUN_H

#include "lib/autotune/region.h"

enum { SPKI_RUN_EVENTS = 6 };

/* By PAPI's names. */
extern const char *const spki_run_events[SPKI_RUN_EVENTS];

/* Prepares the choices, and gives each event's count in one run, summed over the key's threads,
 * waiting ones too. An event that does not count here is NaN. */
spk_status spki_count_run(const spki_region *region, const char *choices,
                          double counts[SPKI_RUN_EVENTS]);

#endif
