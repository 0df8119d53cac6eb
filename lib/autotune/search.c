#include "lib/autotune/search.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"

spk_status spki_search_parameter(const spki_region *region, const spki_session *session,
                                 const spki_parameter *parameter, char best[SPKI_CHOICES_ROOM])
{
    const int count = 1 + parameter->count;
    spki_candidate *candidates = spki_alloc_zeroed(count, sizeof *candidates);
    spk_status status = candidates ? SPK_OK : SPK_OUT_OF_MEMORY;
    for (int i = 0; status == SPK_OK && i < count; i++) {
        memcpy(candidates[i].choices, best, SPKI_CHOICES_ROOM);
        if (i > 0)
            status =
                spki_set_choice(candidates[i].choices, parameter->name, parameter->values[i - 1]);
    }
    int winner = 0;
    if (status == SPK_OK)
        status = spki_hold_contest(region, session, count, candidates, &winner);
    if (status == SPK_OK)
        memcpy(best, candidates[winner].choices, SPKI_CHOICES_ROOM);
    free(candidates);
    return status;
}

spk_status spki_search_by_parameter(const spki_region *region, const spki_session *session,
                                    char best[SPKI_CHOICES_ROOM])
{
    spk_status status = SPK_OK;
    memset(best, 0, SPKI_CHOICES_ROOM);
    for (int i = 0; status == SPK_OK && i < region->parameter_count; i++)
        status = spki_search_parameter(region, session, &region->parameters[i], best);
    return status;
}

spk_status spki_compare_with_default(const spki_region *region, const spki_session *session,
                                     const char *choices, spki_candidate *outcome)
{
    spki_candidate pair[2] = {0};
    int winner;
    (void)snprintf(pair[1].choices, SPKI_CHOICES_ROOM, "%s", choices);
    const spk_status status = spki_hold_contest(region, session, 2, pair, &winner);
    *outcome = pair[1];
    return status;
}
