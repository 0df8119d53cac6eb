/* Contests between lists of a region's choices. Each fails as a contest does. */
#ifndef SPKI_AUTOTUNE_SEARCH_H
#define SPKI_AUTOTUNE_SEARCH_H

#include "lib/autotune/contest.h"

/* Tries each value of one parameter in the list `best`, which keeps it only if it wins. Unless
 * `gain` is NULL, it gets how many times as fast the list has become. A value that gives a wrong
 * answer is withdrawn, lest it be lucky the next time. */
spk_status spki_search_parameter(const spki_region *region, const spki_session *session,
                                 spki_parameter *parameter, char best[SPKI_CHOICES_ROOM],
                                 double *gain);

/* Times one list of choices against the default. The best of many candidates owes part of its lead
 * to luck, so a record's gain is taken from this fresh measurement. */
spk_status spki_compare_with_default(const spki_region *region, const spki_session *session,
                                     const char *choices, spki_candidate *outcome);

#endif
