#include "lib/region/exploration.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "lib/core/fpmode.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/region/handle.h"

/* Seconds. Shorter runs are added up, so that the clock's steps average out. */
static const double SHORTEST_SAMPLE = 1e-4;
static const double LEAST_TIME = 1e-12; /* searches compare times by their ratios */

enum { LINE_ROOM = 2 * SPKI_CHOICES_ROOM, MOST_SCANNED = 1 << 22 };

bool spki_is_barred(const spk_region *region, spki_pick pick)
{
    for (int i = 0; i < region->barred_count; i++)
        if (region->barred[i] == pick)
            return true;
    return false;
}

bool spki_is_usable(const spk_region *region, spki_pick pick, int64_t size)
{
    int value[SPK_MAX_PARAMETERS] = {0};
    spki_grid_values(&region->grid, pick, value);
    return spki_region_allows(region, value, size) && !spki_is_barred(region, pick);
}

spk_status spki_make_usable(const spk_region *region, int64_t size, spki_pick *pick)
{
    if (spki_is_usable(region, *pick, size))
        return SPK_OK;
    const spki_pick first = spki_first_pick(&region->grid);
    *pick = first;
    for (int tried = 1; !spki_is_usable(region, *pick, size); tried++) {
        *pick = spki_next_pick(&region->grid, *pick);
        if (*pick == first || tried == MOST_SCANNED)
            return SPKI_FAIL(SPK_UNSUPPORTED,
                             "region %s, size %" PRId64 ": each of the %d candidates%s breaks the "
                             "constraint or has given a wrong answer",
                             region->name, size, tried,
                             spki_pinned_count(&region->grid) ? " that SPK_PIN leaves" : "");
    }
    return SPK_OK;
}

static void describe(const spk_region *region, spki_pick pick, int64_t size, const char *outcome,
                     char line[LINE_ROOM])
{
    char choices[SPKI_CHOICES_ROOM];
    spki_pick_to_choices(&region->grid, pick, choices);
    (void)snprintf(line, LINE_ROOM, "%s size=%" PRId64 " %s %s", region->name, size, choices,
                   outcome);
    if (region->options.trace)
        (void)fprintf(stderr, "%s\n", line);
}

spki_fault spki_fault_of(const spk_region *region, const spk_run *run)
{
    if (run->wrong)
        return SPKI_FAULT_WRONG;
    if (run->unmet)
        return SPKI_FAULT_UNMET;
    return spki_is_timed(region) || isfinite(run->cost) ? SPKI_NO_FAULT : SPKI_FAULT_COST;
}

static spk_status bar(spk_region *region, spki_pick pick)
{
    spki_pick *barred =
        spki_grow(region->barred, region->barred_count, 1, sizeof *barred, &region->barred_room);
    if (!barred)
        return SPK_OUT_OF_MEMORY;
    region->barred = barred;
    barred[region->barred_count] = pick;
    region->barred_count++;
    return SPK_OK;
}

spk_status spki_reject(spk_region *region, spki_pick pick, int64_t size, spki_fault fault)
{
    static const char *const outcomes[] = {
        [SPKI_FAULT_WRONG] = "rejected: a wrong answer",
        [SPKI_FAULT_UNMET] = "rejected: the condition is not met",
        [SPKI_FAULT_COST] = "rejected: the cost is not finite, or was not set"};
    if (spki_is_barred(region, pick))
        return SPK_OK;
    if (fault == SPKI_FAULT_WRONG && bar(region, pick) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    char *line = spki_alloc(LINE_ROOM, 1);
    if (!line)
        return SPK_OUT_OF_MEMORY;
    describe(region, pick, size, outcomes[fault], line);
    if (region->rejection_count < SPKI_MOST_REJECTIONS)
        region->rejections[region->rejection_count++] = line;
    else
        free(line);
    return SPK_OK;
}

static bool allows_point(void *data, const spki_point *point)
{
    const spki_exploration *e = data;
    return spki_is_usable(e->region, spki_pick_at(&e->region->grid, point), e->size);
}

static void ask(spki_exploration *e)
{
    spki_point point;
    e->sum = 0;
    e->runs = 0;
    bool more = spki_searcher_ask(e->searcher, &point);
    if (more)
        e->asked = spki_pick_at(&e->region->grid, &point);
    e->has_best = spki_searcher_best(e->searcher, &point, &e->best_cost);
    if (e->has_best)
        e->best = spki_pick_at(&e->region->grid, &point);
    const int64_t state[] = {more, (int64_t)e->asked, e->has_best ? (int64_t)e->best : -1};
    e->is_split = !spki_all_have(e->region, state, sizeof state);
    if (e->is_split) {
        more = e->has_best = false;
        e->best = spki_first_pick(&e->region->grid);
    }
    if (!more) {
        spki_searcher_destroy(e->searcher);
        e->searcher = NULL;
    }
}

static spki_search search_of(const spk_region *region, spki_pick start)
{
    static const spki_search_method methods[] = {
        [SPK_SEARCH_AUTO] = SPKI_SEARCH_DEFAULT,
        [SPK_SEARCH_EXHAUSTIVE] = SPKI_SEARCH_EXHAUSTIVE,
        [SPK_SEARCH_BY_PARAMETER] = SPKI_SEARCH_BY_PARAMETER,
        [SPK_SEARCH_LEAST_SQUARES] = SPKI_SEARCH_LEAST_SQUARES,
        [SPK_SEARCH_DSPLINE] = SPKI_SEARCH_DSPLINE};
    const spk_region_options *options = &region->options;
    const bool is_free = options->cost == SPK_COST_ESTIMATED && options->search == SPK_SEARCH_AUTO;
    return (spki_search){.method = is_free ? SPKI_SEARCH_EXHAUSTIVE : methods[options->search],
                         .start = spki_point_of(&region->grid, start),
                         .noisy = spki_is_timed(region),
                         .budget = options->budget,
                         .order = options->order > 0 ? options->order : 2,
                         .sample_count = region->samples.axes[0].count,
                         .samples = region->samples.axes[0].values};
}

spk_status spki_explore(spki_exploration *e, spk_region *region, int64_t size)
{
    spki_exploration_clear(e);
    spki_pick start = spki_first_pick(&region->grid);
    spk_status status = spki_agree(region->ranks, spki_make_usable(region, size, &start));
    if (status != SPK_OK)
        return status;
    spki_space space = {.dimensions = region->grid.count, .allows = allows_point, .data = e};
    for (int i = 0; i < region->grid.count; i++) {
        const spki_axis *axis = &region->grid.axes[i];
        space.count[i] = axis->count;
        space.values[i] = axis->labels ? NULL : axis->values;
    }
    const spki_search search = search_of(region, start);
    *e = (spki_exploration){.region = region, .size = size, .best = start};
    const spki_fp_mode callers = spki_fp_get();
    spki_fp_set_default();
    status = spki_agree(region->ranks, spki_searcher_create(&space, &search, &e->searcher));
    if (status == SPK_OK)
        ask(e);
    else
        spki_exploration_clear(e);
    spki_fp_set(callers);
    return e->is_split ? spki_exploration_status(e) : status;
}

bool spki_sample_run(spki_exploration *e, int most_runs, double *cost)
{
    if (!spki_is_timed(e->region))
        return true;
    if (!e->warm) {
        e->warm = true;
        return false;
    }
    e->sum += *cost;
    if (++e->runs < most_runs && e->sum < SHORTEST_SAMPLE)
        return false;
    *cost = fmax(LEAST_TIME, e->sum / e->runs);
    e->sum = 0;
    e->runs = 0;
    return true;
}

static void tell(spki_exploration *e, double cost)
{
    const spki_fp_mode callers = spki_fp_get();
    spki_fp_set_default();
    spki_searcher_tell(e->searcher, cost);
    ask(e);
    spki_fp_set(callers);
}

void spki_trace_cost(const spk_region *region, spki_pick pick, int64_t size, double cost)
{
    if (region->options.trace) {
        char outcome[SPKI_NAME_ROOM], line[LINE_ROOM];
        (void)snprintf(outcome, sizeof outcome, "cost=%.4g", cost);
        describe(region, pick, size, outcome, line);
    }
}

void spki_accept_asked(spki_exploration *e, double cost)
{
    e->region->measurements++;
    spki_trace_cost(e->region, e->asked, e->size, cost);
    tell(e, cost);
}

void spki_drop_asked(spki_exploration *e)
{
    tell(e, INFINITY);
}

spk_status spki_exploration_status(const spki_exploration *e)
{
    if (e->searcher || e->has_best)
        return SPK_OK;
    if (e->is_split)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "region %s, size %" PRId64 ": the constraint differs between ranks; set "
                         "run.unmet for a candidate that does not suit one of them",
                         e->region->name, e->size);
    return SPKI_FAIL(SPK_UNSUPPORTED,
                     "region %s, size %" PRId64
                     ": every candidate tried was rejected, for a wrong answer, an unmet condition "
                     "or a cost that is not finite: trace the region to see which",
                     e->region->name, e->size);
}

void spki_exploration_clear(spki_exploration *e)
{
    spki_searcher_destroy(e->searcher);
    *e = (spki_exploration){0};
}
