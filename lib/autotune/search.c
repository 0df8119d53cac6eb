#include "lib/autotune/search.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"

_Static_assert((int)SPKI_MAX_VALUES < (int)SPKI_MAX_LANES, "a parameter's values fit one race");

/* The value that the list has already gives its lane to the automatic choice. */
static spk_status enter(const spki_parameter *parameter, const char best[SPKI_CHOICES_ROOM],
                        spki_candidate field[])
{
    char present[SPKI_NAME_ROOM] = "";
    (void)spki_find_choice(best, parameter->name, present);
    memcpy(field[0].choices, best, SPKI_CHOICES_ROOM);
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < parameter->count; i++) {
        const char *value = parameter->values[i];
        memcpy(field[1 + i].choices, best, SPKI_CHOICES_ROOM);
        status = spki_set_choice(field[1 + i].choices, parameter->name,
                                 strcmp(value, present) == 0 ? NULL : value);
    }
    return status;
}

static void withdraw_wrong(spki_parameter *parameter, const spki_candidate field[])
{
    int kept = 0;
    for (int i = 0; i < parameter->count; i++)
        if (field[1 + i].verdict != SPKI_WRONG)
            memmove(parameter->values[kept++], parameter->values[i], SPKI_NAME_ROOM);
    parameter->count = kept;
}

spk_status spki_search_parameter(const spki_region *region, const spki_session *session,
                                 spki_parameter *parameter, char best[SPKI_CHOICES_ROOM],
                                 double *gain)
{
    const int count = 1 + parameter->count;
    spki_candidate *field = spki_alloc_zeroed(count, sizeof *field);
    spk_status status =
        spki_agree(region->ranks, field ? enter(parameter, best, field) : SPK_OUT_OF_MEMORY);
    int winner = 0;
    if (status == SPK_OK && field) {
        status = spki_hold_contest(region, session, count, field, &winner);
        withdraw_wrong(parameter, field);
    }
    if (winner > 0)
        memcpy(best, field[winner].choices, SPKI_CHOICES_ROOM);
    if (gain)
        *gain = winner > 0 ? 1 / field[winner].ratio : 1;
    free(field);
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
