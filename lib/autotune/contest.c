#include "lib/autotune/contest.h"

#include <math.h>
#include <stddef.h>

#include "lib/core/status.h"

/* In seconds. A shorter run is repeated to fill a sample, in batches that a clock can resolve. */
static const double SAMPLE = 3e-3, BATCH = 2.5e-4;
enum { MOST_BATCHES = 12 };

/* A candidate's first turn is allowed for as this many of the incumbent's. */
static const double FIRST_TURN = 3;

typedef struct {
    const spki_region *region;
    const spki_session *session;
    spki_candidate *candidates;
} contest;

/* A rank that fails finishes the batch, since the others may be waiting for it in a later run. */
static spk_status time_runs(const spki_region *region, int64_t runs, double *elapsed)
{
    spk_status status = SPK_OK;
    const double start = spki_region_clock(region);
    for (int64_t i = 0; i < runs && (status == SPK_OK || region->ranks); i++) {
        const spk_status ran = region->run(region->data);
        status = ran == SPK_OK ? status : ran;
    }
    *elapsed = spki_region_elapsed(region, start);
    return spki_agree(region->ranks, status);
}

/* Replaces the first run's time with the median of the batches, which an interruption cannot move.
 * Nor does one end the sample early, since its length is reckoned from the least time. */
static spk_status time_batches(const spki_region *region, double *seconds)
{
    double each[MOST_BATCHES], least = *seconds;
    int count = 0;
    for (int64_t runs = 1, done = 0;
         count < MOST_BATCHES && (count == 0 || (double)done * least < SAMPLE);) {
        double elapsed;
        const spk_status status = time_runs(region, runs, &elapsed);
        if (status != SPK_OK)
            return status;
        if (elapsed < BATCH || runs < region->warm_ups) {
            runs *= 2;
        } else {
            each[count] = elapsed / (double)runs;
            least = fmin(least, each[count++]);
            done += runs;
        }
    }
    *seconds = spki_median(count, each);
    return SPK_OK;
}

/* Every turn is checked, since a race may show only now and then. */
spk_status spki_take_turn(const spki_region *region, spki_candidate *candidate)
{
    const double turn_start = spki_region_clock(region);
    const spki_ranks *ranks = region->ranks;
    spk_status status = spki_agree(ranks, region->prepare(region->data, candidate->choices));
    double seconds = 0;
    if (status == SPK_OK)
        status = time_runs(region, 1, &seconds);
    if (status == SPK_OK && (status = spki_agree(ranks, region->check(region->data))) != SPK_OK) {
        candidate->verdict = SPKI_WRONG;
        return status;
    }
    if (status == SPK_OK && (seconds < SAMPLE || region->warm_ups > 0))
        status = time_batches(region, &seconds);
    candidate->turn_seconds = spki_region_elapsed(region, turn_start);
    if (status == SPK_OK)
        candidate->seconds[candidate->rounds++] = seconds;
    else
        candidate->verdict = status == SPK_STOPPED ? SPKI_SLOWER : SPKI_DECLINED;
    return status;
}

/* A failed turn has set a verdict that says more than the race knows. */
static void announce(void *data, int lane, const spki_lane *standing)
{
    const contest *c = data;
    spki_candidate *candidate = &c->candidates[lane];
    if (candidate->verdict == SPKI_UNDECIDED)
        candidate->verdict = standing->verdict;
    if (standing->rounds > 0)
        candidate->ratio = standing->ratio;
    if (c->session->observe)
        c->session->observe(c->session->data, c->region, candidate);
}

static bool has_time_for(const contest *c, int lane)
{
    const spki_candidate *candidate = &c->candidates[lane];
    const double expected =
        candidate->rounds > 0 ? candidate->turn_seconds : FIRST_TURN * c->candidates->turn_seconds;
    return expected < spki_region_time_left(c->region, c->session->deadline);
}

/* *started counts the candidates that have had a turn. */
static spk_status play(const contest *c, spki_race *race, int *started)
{
    while (spki_race_is_open(race)) {
        const int lane = race->turn;
        if (!has_time_for(c, lane))
            return spki_race_cut_short(race)
                       ? SPK_OK
                       : SPKI_FAIL(SPK_STOPPED, "the time for tuning ran out");
        *started += lane == *started;
        spki_candidate *candidate = &c->candidates[lane];
        const spk_status status = spki_take_turn(c->region, candidate);
        if (status != SPK_OK && lane == 0)
            return status;
        spki_race_record(race,
                         status == SPK_OK ? candidate->seconds[candidate->rounds - 1] : INFINITY);
    }
    return SPK_OK;
}

spk_status spki_hold_contest(const spki_region *region, const spki_session *session, int count,
                             spki_candidate candidates[], int *winner)
{
    contest c = {region, session, candidates};
    spki_race race = {.judged = announce, .data = &c};
    for (int i = 0; i < count; i++)
        spki_race_enter(&race, i);
    candidates[0].verdict = SPKI_LEVEL;
    candidates[0].ratio = 1;
    int started = 0;
    const spk_status status = play(&c, &race, &started);
    if (started > 0 && session->recount)
        session->recount(region, started, candidates);
    *winner = status == SPK_OK ? spki_race_winner(&race) : 0;
    return status;
}
