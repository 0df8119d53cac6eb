/* Tuning on the user's own problem, within what the calls to come can repay. */
#ifndef SPKI_AUTOTUNE_BUDGET_H
#define SPKI_AUTOTUNE_BUDGET_H

#include "lib/autotune/records.h"
#include "lib/autotune/region.h"

/* Starts from the plan in force, which is `tuned` or if that is NULL a record's, and leaves pinned
 * parameters alone. If any contest was held, `record` serves this problem alone; otherwise its
 * `threads` is zero. After a success, its choices are the ones to prepare either way. */
spk_status spki_tune_for_calls(const spki_region *region, const char *tuned, int calls,
                               spki_record *record);

/* Refuses a negative count of calls, whose argument has this name. Ranks all take the least. */
spk_status spki_agree_on_calls(const spki_ranks *ranks, const char *name, int *calls);

/* What a record now gives the region's parameters. */
spk_status spki_choices_in_force(const spki_region *region, char choices[SPKI_CHOICES_ROOM]);

/* How many challengers one contest has time for, with turns this long. */
int spki_affordable(const spki_region *region, double deadline, double turn_seconds);

#endif
