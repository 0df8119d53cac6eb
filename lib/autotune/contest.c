#include "lib/autotune/contest.h"

#include <math.h>
#include <stdlib.h>

#include "lib/core/status.h"

static const double MIN_SAMPLE = 2e-3; /* seconds; shorter runs are timed in batches */

/* As fractions of the incumbent's time. */
static const double MARGIN = 0.04;    /* smaller differences do not outlive the process */
static const double CLEAR_GAP = 0.15; /* one that needs no more than SPKI_MIN_ROUNDS */

/* A candidate's first turn is allowed for as this many of the incumbent's. */
static const double FIRST_TURN = 3;

typedef struct {
    const spki_region *region;
    const spki_session *session;
    spki_candidate *candidates;
    int count;
} contest;

/* Doubles a batch of runs until the clock can resolve it and the caches have settled. */
static spk_status time_batch(const spki_region *region, double *seconds)
{
    for (int64_t runs = 1;; runs *= 2) {
        spk_status status = SPK_OK;
        const double start = spki_region_clock(region);
        for (int64_t i = 0; status == SPK_OK && i < runs; i++)
            status = region->run(region->data);
        const double elapsed = spki_region_clock(region) - start;
        *seconds = elapsed / (double)runs;
        if (status != SPK_OK || (elapsed >= MIN_SAMPLE && runs >= region->warm_ups))
            return status;
    }
}

/* Every turn is checked, since a race may show only now and then. */
spk_status spki_take_turn(const spki_region *region, spki_candidate *candidate)
{
    const double turn_start = spki_region_clock(region);
    spk_status status = region->prepare(region->data, candidate->choices);
    const double start = spki_region_clock(region);
    if (status == SPK_OK)
        status = region->run(region->data);
    double seconds = spki_region_clock(region) - start;
    if (status == SPK_OK && (status = region->check(region->data)) != SPK_OK) {
        candidate->verdict = SPKI_WRONG;
        return status;
    }
    if (status == SPK_OK && (seconds < MIN_SAMPLE || region->warm_ups > 0))
        status = time_batch(region, &seconds);
    candidate->turn_seconds = spki_region_clock(region) - turn_start;
    if (status == SPK_OK)
        candidate->seconds[candidate->rounds++] = seconds;
    else
        candidate->verdict = status == SPK_STOPPED ? SPKI_SLOWER : SPKI_DECLINED;
    return status;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double spki_median(int count, double values[])
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Each sample is set against the incumbent's of the same round, which cancels slow drift. The noise
 * is the median absolute deviation of those ratios, scaled to a standard deviation. */
static spki_verdict judge(const spki_candidate *incumbent, spki_candidate *challenger, bool last)
{
    const int n = challenger->rounds;
    double ratios[SPKI_MAX_ROUNDS] = {0}, deviations[SPKI_MAX_ROUNDS];
    for (int i = 0; i < n; i++)
        ratios[i] = challenger->seconds[i] / incumbent->seconds[i];
    const double ratio = challenger->ratio = spki_median(n, ratios);
    for (int i = 0; i < n; i++)
        deviations[i] = fabs(ratios[i] - ratio);
    const double bar = fmax(MARGIN, 1.5 * spki_median(n, deviations));
    const double best = ratios[0], worst = ratios[n - 1];

    if (best > 1 + (n == 1 ? 3 * CLEAR_GAP : MARGIN))
        return SPKI_SLOWER;
    if (n >= SPKI_MIN_ROUNDS && worst < 1 - CLEAR_GAP)
        return SPKI_FASTER;
    /* A winner may lose one round in a full contest, to a stray interruption, and never two. */
    const double counted = n == SPKI_MAX_ROUNDS ? ratios[n - 2] : worst;
    if (last && counted < 1 && ratio < 1 - bar)
        return SPKI_FASTER;
    if (last || (n >= SPKI_MIN_ROUNDS && ratios[n - 2] > 1 - MARGIN / 2))
        return ratio > 1 + MARGIN ? SPKI_SLOWER : SPKI_LEVEL;
    return SPKI_UNDECIDED;
}

static void announce(const contest *c, const spki_candidate *candidate)
{
    if (candidate->verdict != SPKI_UNDECIDED && c->session->observe)
        c->session->observe(c->session->data, c->region, candidate);
}

static bool has_time_for(const contest *c, const spki_candidate *candidate)
{
    const double expected =
        candidate->rounds ? candidate->turn_seconds : FIRST_TURN * c->candidates[0].turn_seconds;
    return spki_region_clock(c->region) + expected < c->session->deadline;
}

static spk_status play_round(const contest *c)
{
    spki_candidate *incumbent = &c->candidates[0];
    if (!has_time_for(c, incumbent))
        return SPK_STOPPED;
    const spk_status status = spki_take_turn(c->region, incumbent);
    if (status != SPK_OK)
        return status;
    for (int i = 1; i < c->count; i++) {
        spki_candidate *challenger = &c->candidates[i];
        if (challenger->verdict != SPKI_UNDECIDED)
            continue;
        if (!has_time_for(c, challenger))
            return SPK_STOPPED;
        if (spki_take_turn(c->region, challenger) == SPK_OK)
            challenger->verdict =
                judge(incumbent, challenger, challenger->rounds == SPKI_MAX_ROUNDS);
        announce(c, challenger);
    }
    return SPK_OK;
}

static bool is_open(const contest *c)
{
    for (int i = 1; i < c->count; i++)
        if (c->candidates[i].verdict == SPKI_UNDECIDED)
            return true;
    return false;
}

/* At the deadline, the rounds so far must do. */
static spk_status judge_early(const contest *c)
{
    for (int i = 1; i < c->count; i++) {
        spki_candidate *challenger = &c->candidates[i];
        if (challenger->verdict != SPKI_UNDECIDED)
            continue;
        if (challenger->rounds < SPKI_MIN_ROUNDS)
            return SPKI_FAIL(SPK_STOPPED, "the time for tuning ran out");
        challenger->verdict = judge(c->candidates, challenger, true);
        announce(c, challenger);
    }
    return SPK_OK;
}

spk_status spki_hold_contest(const spki_region *region, const spki_session *session, int count,
                             spki_candidate candidates[], int *winner)
{
    const contest c = {region, session, candidates, count};
    spk_status status = SPK_OK;
    candidates[0].verdict = SPKI_LEVEL;
    candidates[0].ratio = 1;
    while (status == SPK_OK && is_open(&c))
        status = play_round(&c);
    if (status == SPK_STOPPED)
        status = judge_early(&c);
    if (session->recount)
        session->recount(region, count, candidates);
    *winner = 0;
    for (int i = 1; status == SPK_OK && i < count; i++)
        if (candidates[i].verdict == SPKI_FASTER && candidates[i].ratio < candidates[*winner].ratio)
            *winner = i;
    return status;
}
