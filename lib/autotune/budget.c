#include "lib/autotune/budget.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/autotune/search.h"
#include "lib/core/status.h"

/* The part of the calls' time that tuning may hope to save, and so may spend. */
static const double HOPED_GAIN = 0.25;

spk_status spki_agree_on_calls(const spki_ranks *ranks, const char *name, int *calls)
{
    *calls = (int)spki_fold_one(ranks, SPKI_LEAST, *calls);
    return *calls < 0 ? SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is negative: %d", name, *calls)
                      : SPK_OK;
}

static spk_status find_start(const spki_region *region, const char *tuned, spki_choice found[],
                             char start[SPKI_CHOICES_ROOM])
{
    const char *names[SPKI_MAX_PARAMETERS];
    for (int i = 0; i < region->parameter_count; i++)
        names[i] = region->parameters[i].name;
    spk_status status = spki_lookup_for(tuned, &region->key, region->parameter_count, names, found);
    for (int i = 0; status == SPK_OK && i < region->parameter_count; i++)
        if (found[i].origin != SPKI_FROM_DEFAULT && found[i].origin != SPKI_FROM_PIN)
            status = spki_set_choice(start, names[i], found[i].value);
    return status;
}

spk_status spki_choices_in_force(const spki_region *region, char choices[SPKI_CHOICES_ROOM])
{
    spki_choice found[SPKI_MAX_PARAMETERS];
    *choices = '\0';
    return find_start(region, NULL, found, choices);
}

/* A contest that is cut short decides nothing, so it takes only the challengers that it has time
 * for. A winner and the incumbent play every round, and a loser takes about two turns. */
int spki_affordable(const spki_region *region, double deadline, double turn_seconds)
{
    const double turns = spki_region_time_left(region, deadline) / turn_seconds;
    return (int)fmax(0, fmin(SPKI_MAX_VALUES, (turns - 2 * SPKI_MIN_ROUNDS) / 2));
}

/* Ranks may start from different plans, and so have different offers. Rank 0's serve all. */
static void choose_offer(const spki_region *region, const spki_choice found[], int index,
                         spki_parameter *offer, char name[SPKI_NAME_ROOM])
{
    if (spki_is_first(region->ranks)) {
        *offer = region->parameters[index];
        offer->count = found[index].origin == SPKI_FROM_PIN ? 0 : offer->count;
        (void)snprintf(name, SPKI_NAME_ROOM, "%s", offer->name);
    }
    spki_broadcast(region->ranks, 0, offer, sizeof *offer);
    spki_broadcast(region->ranks, 0, name, SPKI_NAME_ROOM);
    offer->name = name;
}

spk_status spki_tune_for_calls(const spki_region *region, const char *tuned, int calls,
                               spki_record *record)
{
    const double began = spki_region_clock(region);
    spki_choice found[SPKI_MAX_PARAMETERS];
    spki_candidate start = {0};
    spk_status status = spki_agree(region->ranks, find_start(region, tuned, found, start.choices));
    int parameters = region->parameter_count;
    spki_broadcast(region->ranks, 0, &parameters, sizeof parameters);
    spki_broadcast(region->ranks, 0, start.choices, sizeof start.choices);
    if (status == SPK_OK)
        status = spki_take_turn(region, &start);
    if (status != SPK_OK)
        return status;
    *record = spki_record_for(&region->key, 1);
    memcpy(record->choices, start.choices, SPKI_CHOICES_ROOM);

    /* The last turn's worth is for preparing the winner. */
    const spki_session session = {.deadline = began + HOPED_GAIN * calls * start.seconds[0] -
                                              start.turn_seconds};
    bool contested = false;
    for (int i = 0; i < parameters && (status == SPK_OK || status == SPK_STOPPED); i++) {
        spki_parameter offer = {0};
        char name[SPKI_NAME_ROOM] = "";
        choose_offer(region, found, i, &offer, name);
        const int most = spki_affordable(region, session.deadline, start.turn_seconds);
        offer.count = offer.count < most ? offer.count : most;
        if (offer.count == 0)
            continue;
        status = spki_search_parameter(region, &session, &offer, record->choices, NULL);
        contested |= status == SPK_OK;
    }
    record->threads = contested ? record->threads : 0;
    return status == SPK_STOPPED ? SPK_OK : status;
}
