/* Searches of a region's parameters, as series of contests. Each fails as a contest does. */
#ifndef SPKI_AUTOTUNE_SEARCH_H
#define SPKI_AUTOTUNE_SEARCH_H

#include "lib/autotune/contest.h"

/* Tries each value of one parameter in the list `best`, which keeps it only if it wins. */
spk_status spki_search_parameter(const spki_region *region, const spki_session *session,
                                 const spki_parameter *parameter, char best[SPKI_CHOICES_ROOM]);

/* From the default, tries every value of one parameter at a time, and keeps a value only if it
 * beats the best so far. The work is the sum of the parameters' counts, not their product. Even
 * after SPK_STOPPED, `best` is the best so far. */
spk_status spki_search_by_parameter(const spki_region *region, const spki_session *session,
                                    char best[SPKI_CHOICES_ROOM]);

/* Times one list of choices against the default. The best of many candidates owes part of its lead
 * to luck, so a search's gain is taken from this fresh measurement. */
spk_status spki_compare_with_default(const spki_region *region, const spki_session *session,
                                     const char *choices, spki_candidate *outcome);

#endif
