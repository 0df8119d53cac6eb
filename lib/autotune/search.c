#include "lib/autotune/search.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"

_Static_assert((int)SPKI_MAX_PARAMETERS <= (int)SPKI_MAX_DIMENSIONS &&
                   (int)SPKI_MAX_VALUES < (int)SPKI_MAX_LANES,
               "a region fits a space, and a parameter's values fit one race");

/* Index 0 of each dimension leaves the parameter as the start has it. */
typedef struct {
    int count;
    const spki_parameter *parameters;
    char start[SPKI_CHOICES_ROOM];
} offers;

static spk_status describe(void *data, const spki_point *point, char choices[SPKI_CHOICES_ROOM])
{
    const offers *o = data;
    spk_status status = SPK_OK;
    memcpy(choices, o->start, SPKI_CHOICES_ROOM);
    for (int d = 0; status == SPK_OK && d < o->count; d++)
        if (point->at[d] > 0)
            status = spki_set_choice(choices, o->parameters[d].name,
                                     o->parameters[d].values[point->at[d] - 1]);
    return status;
}

static spk_status improve(const spki_region *region, const spki_session *session, int count,
                          const spki_parameter parameters[], char best[SPKI_CHOICES_ROOM])
{
    if (count == 0)
        return SPK_OK;
    offers o = {.count = count, .parameters = parameters};
    memcpy(o.start, best, SPKI_CHOICES_ROOM);
    spki_field field = {.space.dimensions = count,
                        .describe = describe,
                        .data = &o,
                        .lanes = spki_alloc_zeroed(SPKI_MAX_LANES, sizeof *field.lanes)};
    for (int d = 0; d < count; d++)
        field.space.count[d] = 1 + parameters[d].count;
    spki_point winner = {0};
    spk_status status = spki_agree(region->ranks, field.lanes ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = spki_race_field(region, session, &field, &winner);
    free(field.lanes);
    (void)describe(&o, &winner, best); /* it fitted when it ran */
    return status;
}

spk_status spki_search_parameter(const spki_region *region, const spki_session *session,
                                 const spki_parameter *parameter, char best[SPKI_CHOICES_ROOM])
{
    return improve(region, session, 1, parameter, best);
}

spk_status spki_search_by_parameter(const spki_region *region, const spki_session *session,
                                    char best[SPKI_CHOICES_ROOM])
{
    memset(best, 0, SPKI_CHOICES_ROOM);
    return improve(region, session, region->parameter_count, region->parameters, best);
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
