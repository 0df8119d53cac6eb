/* A search measures its start, then the points that its method proposes. If costs are noisy, it
 * ends with a final: a race between the start and the leaders, whose first times may have been
 * luck. */
#include "lib/autotune/searcher.h"

#include <limits.h>
#include <math.h>

#include "lib/autotune/searcher/method.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

enum { MAX_COUNT = 1 << 20, FINALISTS = 6 };

static const spki_method *const METHODS[] = {[SPKI_SEARCH_DEFAULT] = &spki_by_model,
                                             [SPKI_SEARCH_EXHAUSTIVE] = &spki_exhaustively,
                                             [SPKI_SEARCH_BY_PARAMETER] = &spki_by_parameter,
                                             [SPKI_SEARCH_LEAST_SQUARES] = &spki_by_least_squares,
                                             [SPKI_SEARCH_DSPLINE] = &spki_by_dspline};

static spk_status check(const spki_space *space, const spki_search *search)
{
    if (space->dimensions < 1 || space->dimensions > SPKI_MAX_DIMENSIONS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "a search takes 1 to %d parameters, not %d",
                         SPKI_MAX_DIMENSIONS, space->dimensions);
    for (int d = 0; d < space->dimensions; d++) {
        if (space->count[d] < 1 || space->count[d] > MAX_COUNT)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "a parameter takes 1 to %d values, not %d",
                             MAX_COUNT, space->count[d]);
        if (search->start.at[d] < 0 || search->start.at[d] >= space->count[d])
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the search starts outside its space");
    }
    if ((unsigned)search->method >= SPKI_COUNT(METHODS))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "there is no search method %d", (int)search->method);
    if (search->budget < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the budget of %d is negative", search->budget);
    return SPK_OK;
}

static spk_status begin(spki_searcher *s)
{
    spki_point *start = &s->search.start;
    for (int d = s->space.dimensions; d < SPKI_MAX_DIMENSIONS; d++)
        start->at[d] = 0;
    if (!spki_space_find(&s->space, start))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s",
                         spki_space_size(&s->space) > SPKI_WALK_LIMIT
                             ? "found no candidate that meets the constraints; start from one"
                             : "no candidate meets the constraints");
    if (s->search.budget == 0)
        s->search.budget = INT_MAX;
    const spk_status status = s->method->begin(s);
    if (status != SPK_OK)
        return status;
    s->ledger.room = (int)fmin(s->ledger.room + 1.0, s->search.budget);
    s->ledger.trials = spki_alloc(s->ledger.room, sizeof *s->ledger.trials);
    if (!s->ledger.trials)
        return SPK_OUT_OF_MEMORY;
    (void)spki_ledger_add(&s->ledger, start);
    return SPK_OK;
}

spk_status spki_searcher_create(const spki_space *space, const spki_search *search,
                                spki_searcher **out)
{
    *out = NULL;
    spk_status status = check(space, search);
    if (status != SPK_OK)
        return status;
    spki_searcher *s = spki_alloc(1, sizeof *s);
    if (!s)
        return SPK_OUT_OF_MEMORY;
    *s = (spki_searcher){.space = *space,
                         .search = *search,
                         .method = METHODS[search->method],
                         .asked = -1,
                         .champion = -1};
    status = begin(s);
    if (status == SPK_OK)
        *out = s;
    else
        spki_searcher_destroy(s);
    return status;
}

void spki_searcher_destroy(spki_searcher *s)
{
    if (!s)
        return;
    free(s->state);
    free(s->ledger.trials);
    free(s);
}

static bool only_races(const spki_searcher *s)
{
    return s->search.noisy && s->method->challengers;
}

static int best_trial(const spki_searcher *s)
{
    const spki_trial *trials = s->ledger.trials;
    if (s->champion >= 0 && isfinite(trials[s->champion].cost))
        return s->champion;
    int leader;
    if (spki_ledger_leaders(&s->ledger, 0, 1, &leader) == 0)
        return -1;
    return s->search.noisy && !spki_clearly_beats(trials[leader].cost, trials[0].cost) ? 0 : leader;
}

bool spki_searcher_best(const spki_searcher *s, spki_point *point, double *cost)
{
    const int best = best_trial(s);
    if (best < 0)
        return false;
    *point = s->ledger.trials[best].point;
    *cost = s->ledger.trials[best].cost;
    return true;
}

spki_point spki_searcher_base(const spki_searcher *s)
{
    const int best = best_trial(s);
    return s->ledger.trials[best < 0 ? 0 : best].point;
}

int spki_searcher_line_points(const spki_searcher *s)
{
    int points = 0;
    for (int d = 0; d < s->space.dimensions; d++)
        points += s->space.count[d];
    return points;
}

/* How many challengers can play the fewest rounds that decide a race. */
static int affordable(int measurements, int most)
{
    const int challengers = measurements / SPKI_MIN_ROUNDS - 1;
    return challengers < most ? challengers : most;
}

static void open_race(spki_searcher *s, int incumbent, int count, const int challengers[])
{
    if (incumbent >= 0)
        spki_race_enter(&s->race, incumbent);
    for (int i = 0; i < count; i++)
        spki_race_enter(&s->race, challengers[i]);
}

static bool open_heat(spki_searcher *s)
{
    int challengers[SPKI_MAX_LANES];
    const int most = affordable(s->search.budget - s->spent, SPKI_MAX_LANES - 1);
    const int count = most > 0 ? s->method->challengers(s, most, challengers) : 0;
    if (count == 0 && s->spent > 0)
        return false;
    s->champion = s->spent == 0 ? 0 : best_trial(s);
    open_race(s, s->champion, count, challengers);
    return true;
}

static bool open_final(spki_searcher *s)
{
    int leaders[FINALISTS];
    const int most = affordable(s->search.budget - s->spent, FINALISTS);
    if (!s->search.noisy || most < 1)
        return false;
    const int count = spki_ledger_leaders(&s->ledger, 1, most, leaders);
    if (count > 0)
        open_race(s, isfinite(s->ledger.trials[0].cost) ? 0 : -1, count, leaders);
    s->stage = SPKI_IN_FINAL;
    return count > 0;
}

/* The final gets up to a quarter of the budget, unless that would buy only one challenger. */
static bool may_explore(const spki_searcher *s)
{
    const int challengers = s->search.noisy ? affordable(s->search.budget / 4, FINALISTS) : 0;
    const int kept = challengers > 1 ? (challengers + 1) * SPKI_MIN_ROUNDS : 0;
    return s->spent < s->search.budget - kept && s->ledger.count < s->ledger.room;
}

static void close_race(spki_searcher *s)
{
    if (s->race.count > 0 && only_races(s))
        s->champion = spki_race_winner(&s->race);
    s->race.count = 0;
}

/* The trial to measure next, or -1. */
static int choose(spki_searcher *s)
{
    if (s->spent == s->search.budget)
        return -1;
    if (!spki_race_is_open(&s->race)) {
        spki_point point;
        if (s->stage != SPKI_EXPLORING)
            return -1;
        if (!only_races(s) && s->spent == 0)
            return 0;
        if (!only_races(s) && may_explore(s) && s->method->next(s, &point)) {
            const int trial = spki_ledger_find(&s->ledger, &point);
            return trial >= 0 ? trial : spki_ledger_add(&s->ledger, &point);
        }
        if (!(only_races(s) ? open_heat(s) : open_final(s)))
            return -1;
    }
    return s->race.lanes[s->race.turn].entrant;
}

static void settle(spki_searcher *s)
{
    if (spki_race_cut_short(&s->race))
        close_race(s);
    s->stage = SPKI_SETTLED;
}

bool spki_searcher_ask(spki_searcher *s, spki_point *point)
{
    if (s->asked < 0 && s->stage != SPKI_SETTLED && (s->asked = choose(s)) < 0)
        settle(s);
    if (s->asked >= 0)
        *point = s->ledger.trials[s->asked].point;
    return s->asked >= 0;
}

void spki_searcher_tell(spki_searcher *s, double cost)
{
    if (s->asked < 0)
        return;
    if (s->race.count > 0)
        spki_race_record(&s->race, cost);
    else if (s->method->learn)
        s->method->learn(s, &s->ledger.trials[s->asked].point, cost);
    double *kept = &s->ledger.trials[s->asked].cost;
    *kept = isfinite(cost) ? fmin(*kept, cost) : INFINITY;
    s->asked = -1;
    s->spent++;
    if (!spki_race_is_open(&s->race))
        close_race(s);
}
