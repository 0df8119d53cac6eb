#include "lib/autotune/contest.h"

#include <math.h>
#include <stddef.h>

#include "lib/core/status.h"

static const double MIN_SAMPLE = 2e-3; /* seconds; shorter runs are timed in batches */

/* A candidate's first turn is allowed for as this many of the incumbent's. */
static const double FIRST_TURN = 3;

typedef struct {
    const spki_region *region;
    const spki_session *session;
    const spki_field *field;
    int seated; /* lanes in use in this race */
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

/* Doubles a batch of runs until the clock can resolve it and the caches have settled. */
static spk_status time_batch(const spki_region *region, double *seconds)
{
    for (int64_t runs = 1;; runs *= 2) {
        double elapsed;
        const spk_status status = time_runs(region, runs, &elapsed);
        *seconds = elapsed / (double)runs;
        if (status != SPK_OK || (elapsed >= MIN_SAMPLE && runs >= region->warm_ups))
            return status;
    }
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
    if (status == SPK_OK && (seconds < MIN_SAMPLE || region->warm_ups > 0))
        status = time_batch(region, &seconds);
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
    spki_candidate *candidate = &c->field->lanes[lane];
    if (candidate->verdict == SPKI_UNDECIDED)
        candidate->verdict = standing->verdict;
    if (standing->rounds > 0)
        candidate->ratio = standing->ratio;
    if (c->session->observe)
        c->session->observe(c->session->data, c->region, candidate);
}

static bool has_time_for(const contest *c, int lane, int turns)
{
    const spki_candidate *lanes = c->field->lanes;
    double expected = lane > 0 ? FIRST_TURN * lanes[0].turn_seconds : 0;
    if (turns > 0)
        expected = lanes[lane].turn_seconds;
    return expected < spki_region_time_left(c->region, c->session->deadline);
}

static void recount(const contest *c)
{
    if (c->seated > 0 && c->session->recount)
        c->session->recount(c->region, c->seated, c->field->lanes);
}

static spk_status seat(contest *c, int lane, const spki_point *point)
{
    const spki_field *field = c->field;
    if (lane == 0)
        recount(c);
    c->seated = lane + 1;
    spki_candidate *candidate = &field->lanes[lane];
    if (lane == 0) {
        candidate->verdict = SPKI_LEVEL;
        candidate->ratio = 1;
    } else {
        candidate->verdict = SPKI_UNDECIDED;
        candidate->ratio = 0;
    }
    candidate->rounds = 0;
    return field->describe ? field->describe(field->data, point, candidate->choices) : SPK_OK;
}

static spk_status play(contest *c, spki_searcher *searcher)
{
    spki_point point;
    while (spki_searcher_ask(searcher, &point)) {
        int turns;
        const int lane = spki_searcher_lane(searcher, &turns);
        if (!has_time_for(c, lane, turns))
            return SPK_STOPPED;
        spk_status status = turns == 0 ? seat(c, lane, &point) : SPK_OK;
        if (status != SPK_OK)
            return status;
        spki_candidate *candidate = &c->field->lanes[lane];
        status = spki_take_turn(c->region, candidate);
        if (status != SPK_OK && lane == 0)
            return status;
        spki_searcher_tell(searcher,
                           status == SPK_OK ? candidate->seconds[candidate->rounds - 1] : INFINITY);
    }
    return SPK_OK;
}

spk_status spki_race_field(const spki_region *region, const spki_session *session,
                           const spki_field *field, spki_point *best)
{
    contest c = {.region = region, .session = session, .field = field};
    const spki_search search = {
        .method = SPKI_SEARCH_BY_PARAMETER, .noisy = true, .judged = announce, .data = &c};
    spki_searcher *searcher;
    *best = search.start;
    spk_status status =
        spki_agree(region->ranks, spki_searcher_create(&field->space, &search, &searcher));
    if (status != SPK_OK) {
        spki_searcher_destroy(searcher);
        return status;
    }
    status = play(&c, searcher);
    if (status == SPK_STOPPED)
        status = spki_searcher_stop(searcher)
                     ? SPK_OK
                     : SPKI_FAIL(SPK_STOPPED, "the time for tuning ran out");
    recount(&c);
    double seconds;
    (void)spki_searcher_best(searcher, best, &seconds);
    spki_searcher_destroy(searcher);
    return status;
}

spk_status spki_hold_contest(const spki_region *region, const spki_session *session, int count,
                             spki_candidate candidates[], int *winner)
{
    const spki_field field = {.space = {.dimensions = 1, .count = {count}}, .lanes = candidates};
    spki_point best;
    const spk_status status = spki_race_field(region, session, &field, &best);
    *winner = best.at[0];
    return status;
}
