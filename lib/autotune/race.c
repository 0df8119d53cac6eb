#include "lib/autotune/race.h"

#include <math.h>
#include <stdlib.h>

/* As fractions of the incumbent's time. */
static const double MARGIN = 0.04;    /* smaller differences do not outlive the process */
static const double CLEAR_GAP = 0.15; /* one that needs no more than SPKI_MIN_ROUNDS */

static const double TICK = 1e-100; /* stands for a time of zero, which has no ratio */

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
static spki_verdict judge(const spki_lane *incumbent, spki_lane *challenger, bool last)
{
    const int n = challenger->rounds;
    double ratios[SPKI_MAX_ROUNDS] = {0}, deviations[SPKI_MAX_ROUNDS];
    for (int i = 0; i < n; i++)
        ratios[i] = fmax(challenger->seconds[i], TICK) / fmax(incumbent->seconds[i], TICK);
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

bool spki_clearly_beats(double challenger, double incumbent)
{
    return challenger < (1 - MARGIN) * incumbent;
}

void spki_race_enter(spki_race *race, int entrant)
{
    const bool leads = race->count == 0;
    race->lanes[race->count++] =
        (spki_lane){.entrant = entrant, .verdict = leads ? SPKI_LEVEL : SPKI_UNDECIDED, .ratio = 1};
    race->turn = 0;
}

static int undecided_from(const spki_race *race, int lane)
{
    while (lane < race->count && race->lanes[lane].verdict != SPKI_UNDECIDED)
        lane++;
    return lane;
}

bool spki_race_is_open(const spki_race *race)
{
    return race->count > 0 && (race->lanes[0].rounds == 0 || undecided_from(race, 1) < race->count);
}

/* Without the incumbent the ratios mean nothing, so all that could still run start again. */
static void restart(spki_race *race)
{
    const int count = race->count;
    race->count = 0;
    for (int i = 1; i < count; i++)
        if (race->lanes[i].verdict != SPKI_DECLINED)
            spki_race_enter(race, race->lanes[i].entrant);
}

static void decide(spki_race *race, int lane, spki_verdict verdict)
{
    race->lanes[lane].verdict = verdict;
    if (verdict != SPKI_UNDECIDED && race->judged)
        race->judged(race->data, lane, &race->lanes[lane]);
}

void spki_race_record(spki_race *race, double seconds)
{
    const int turn = race->turn;
    spki_lane *lane = &race->lanes[turn];
    if (isfinite(seconds)) {
        lane->seconds[lane->rounds++] = seconds;
        if (turn > 0)
            decide(race, turn, judge(race->lanes, lane, lane->rounds == SPKI_MAX_ROUNDS));
    } else if (turn > 0) {
        decide(race, turn, SPKI_DECLINED);
    } else {
        restart(race);
        return;
    }
    race->turn = undecided_from(race, turn + 1) % race->count;
}

bool spki_race_cut_short(spki_race *race)
{
    for (int i = 1; i < race->count; i++) {
        if (race->lanes[i].verdict != SPKI_UNDECIDED)
            continue;
        if (race->lanes[i].rounds < SPKI_MIN_ROUNDS)
            return false;
        decide(race, i, judge(race->lanes, &race->lanes[i], true));
    }
    return true;
}

int spki_race_winner(const spki_race *race)
{
    const spki_lane *winner = race->lanes;
    for (int i = 1; i < race->count; i++)
        if (race->lanes[i].verdict == SPKI_FASTER && race->lanes[i].ratio < winner->ratio)
            winner = &race->lanes[i];
    return winner->entrant;
}
