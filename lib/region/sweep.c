#include "lib/region/sweep.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/autotune/contest.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/region/handle.h"
#include "lib/region/run.h"

enum {
    MOST_SIZES = 4096,
    MOST_RUNS_IN_SAMPLE = 4096,
    MOST_RESTORED = 16 << 20 /* bytes, in the course of one sample */
};

typedef struct {
    bool tried, won;
    spki_pick winner;
} outcome;

struct spki_sweep {
    int64_t first, step;
    int count, current;
    int64_t most_protected; /* bytes, on any rank */
    bool begun, running;    /* any rehearsal; one that has yet to end */
    spki_exploration search;
    double first_cost; /* at this size; zero until it is known */
    outcome outcomes[];
};

void spki_sweep_finish(spk_region *region)
{
    if (region->sweep)
        spki_exploration_clear(&region->sweep->search);
    free(region->sweep);
    region->sweep = NULL;
    spki_protected_release(&region->protected_data);
}

/* A size is tuned again if its winner has since been caught in a wrong answer. A size that fails
 * does not stop the others. */
static spk_status next_size(spk_region *region)
{
    spki_sweep *s = region->sweep;
    spk_status status = SPK_OK;
    for (s->current = 0; s->current < s->count; s->current++) {
        outcome *o = &s->outcomes[s->current];
        if (o->tried && !(o->won && spki_is_barred(region, o->winner)))
            continue;
        *o = (outcome){.tried = true};
        s->first_cost = 0;
        region->protected_data.has_reference = false;
        const spk_status started =
            spki_explore(&s->search, region, s->first + s->current * s->step);
        if (started == SPK_OK)
            return status;
        status = started;
    }
    spki_sweep_finish(region);
    return status;
}

static int percent_of_first(const spki_sweep *s)
{
    const double best = s->search.best_cost;
    return best > 0 && best < s->first_cost ? (int)lround(100 * (best / s->first_cost)) : 100;
}

static spk_status close_size(spk_region *region)
{
    spki_sweep *s = region->sweep;
    spk_status status = spki_exploration_status(&s->search);
    if (status == SPK_OK) {
        s->outcomes[s->current] = (outcome){.tried = true, .won = true, .winner = s->search.best};
        status = spki_store(region, s->search.size, s->search.best, percent_of_first(s));
    }
    const spk_status next = next_size(region);
    return next == SPK_OK ? status : next;
}

static spk_status conclude(spk_region *region, spki_fault fault, double cost)
{
    spki_exploration *search = &region->sweep->search;
    spk_status status = SPK_OK;
    if (fault != SPKI_NO_FAULT) {
        status = spki_reject(region, search->asked, search->size, fault);
        spki_drop_asked(search);
    } else {
        region->sweep->first_cost = search->has_best ? region->sweep->first_cost : cost;
        spki_accept_asked(search, cost);
    }
    const spk_status closed = search->searcher ? SPK_OK : close_size(region);
    return closed == SPK_OK ? status : closed;
}

spk_status spki_sweep_begin(const spk_region *region, spk_run *run)
{
    spki_sweep *s = region->sweep;
    if (s->running)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "region %s is begun again before its rehearsal has ended", region->name);
    if (!s->begun) /* the program may have written its data since it protected it */
        spki_protected_copy(&region->protected_data);
    s->begun = s->running = true;
    spki_fill_run(run, &region->grid, s->search.asked, s->search.size);
    run->rehearsal = run->measured = 1;
    /* This also starts the ranks together, so that none is timed waiting for a latecomer. */
    s->most_protected =
        (int64_t)spki_fold_one(region->ranks, SPKI_MOST, (double)region->protected_data.bytes);
    return SPK_OK;
}

spk_status spki_sweep_end(spk_region *region, const spk_run *run, double cost)
{
    if (!region->sweep->running)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "a rehearsal of region %s is ended twice",
                         region->name);
    region->sweep->running = false;
    spki_protected *data = &region->protected_data;
    spki_fault fault = spki_fault_of(region, run);
    spki_take_worst(region, &fault, &cost); /* before a rejected answer can become the reference */
    if (fault == SPKI_NO_FAULT && !spki_protected_agrees(data, region->options.tolerance))
        fault = SPKI_FAULT_WRONG;
    spki_take_worst(region, &fault, &cost);
    spki_protected_restore(data);
    const int most_runs = (int)(MOST_RESTORED / (region->sweep->most_protected +
                                                 MOST_RESTORED / MOST_RUNS_IN_SAMPLE));
    if (fault == SPKI_NO_FAULT && !spki_sample_run(&region->sweep->search, most_runs, &cost))
        return SPK_OK;
    return conclude(region, fault, cost);
}

static spk_status check_tunable(const spk_region *region)
{
    if (!region)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "region is NULL");
    if (region->moment == SPK_MOMENT_DYNAMIC)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "region %s is dynamic: it tunes itself in the program's real calls",
                         region->name);
    return SPK_OK;
}

spk_status spk_region_protect(spk_region *region, void *data, int64_t bytes, spk_check check)
{
    const spk_status status = check_tunable(region);
    if (status != SPK_OK)
        return status;
    return spki_agree(region->ranks, spki_protect(&region->protected_data, data, bytes, check));
}

static spk_status start_sweep(spk_region *region, int64_t first, int64_t last, int64_t step)
{
    const int64_t sizes[] = {first, last, step};
    if (spki_check_same(region, "sizes", sizes, sizeof sizes) != SPK_OK)
        return SPK_INVALID_ARGUMENT;
    if (first < 0 || last < first || step < 1)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "there are no sizes from %" PRId64 " up to %" PRId64
                         " in steps of %" PRId64,
                         first, last, step);
    if ((last - first) / step >= MOST_SIZES)
        return SPKI_FAIL(SPK_TOO_LARGE, "a tune covers at most %d sizes", MOST_SIZES);
    spk_status status = spki_region_make_ready(region);
    if (status != SPK_OK)
        return status;
    const int count = (int)((last - first) / step) + 1;
    spki_sweep *s = spki_alloc_zeroed(1, sizeof *s + (size_t)count * sizeof(outcome));
    region->sweep = s;
    if ((status = spki_agree(region->ranks, s ? SPK_OK : SPK_OUT_OF_MEMORY)) != SPK_OK)
        return status;
    s->first = first;
    s->step = step;
    s->count = count;
    return next_size(region);
}

spk_status spk_region_rehearse(spk_region *region, int64_t first, int64_t last, int64_t step)
{
    spk_status status = check_tunable(region);
    if (status != SPK_OK)
        return status;
    if (region->sweep)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "region %s is already being tuned", region->name);
    status = start_sweep(region, first, last, step);
    if (status != SPK_OK)
        spki_sweep_finish(region);
    return status;
}

typedef struct {
    spk_body body;
    void *data;
    spk_run run;
} turn;

static spk_status prepare_nothing(void *data, const char *choices)
{
    (void)data, (void)choices;
    return SPK_OK;
}

static spk_status check_turn(void *data)
{
    const turn *t = data;
    return t->run.wrong || t->run.unmet ? SPK_UNSUPPORTED : SPK_OK;
}

static spk_status run_turn(void *data)
{
    turn *t = data;
    t->body(&t->run, t->data);
    return check_turn(t);
}

/* With nothing to put back between them, runs are timed in batches, as the library's own are. */
static spk_status take_turn(spk_region *region, turn *t)
{
    const spki_region timed = {.data = t,
                               .ranks = region->ranks,
                               .warm_ups = !region->sweep->search.has_best,
                               .prepare = prepare_nothing,
                               .run = run_turn,
                               .check = check_turn,
                               .clock = region->clock};
    spki_candidate candidate = {0};
    (void)spki_sweep_begin(region, &t->run);
    (void)spki_take_turn(&timed, &candidate);
    region->sweep->running = false;
    spki_fault fault = spki_fault_of(region, &t->run);
    spki_take_worst(region, &fault, &candidate.seconds[0]);
    return spki_agree(region->ranks, conclude(region, fault, candidate.seconds[0]));
}

static spk_status rehearse_once(spk_region *region, turn *t)
{
    (void)spk_region_begin(region, 0, &t->run); /* a rehearsal cannot fail to begin */
    t->body(&t->run, t->data);
    return spk_region_end(region, &t->run);
}

spk_status spk_region_tune(spk_region *region, int64_t first, int64_t last, int64_t step,
                           spk_body body, void *data)
{
    spk_status status = spki_agree(region ? region->ranks : NULL,
                                   body ? SPK_OK : SPKI_FAIL(SPK_INVALID_ARGUMENT, "body is NULL"));
    if (status == SPK_OK)
        status = spk_region_rehearse(region, first, last, step);
    if (status != SPK_OK)
        return status;
    turn t = {.body = body, .data = data};
    const bool protects =
        spki_fold_one(region->ranks, SPKI_MOST, !!region->protected_data.blocks) > 0;
    const bool batched = spki_is_timed(region) && !protects;
    char message[1024] = "";
    while (region->sweep) {
        const spk_status one = batched ? take_turn(region, &t) : rehearse_once(region, &t);
        if (one != SPK_OK && status == SPK_OK) {
            status = one;
            (void)snprintf(message, sizeof message, "%s", spk_last_error());
        }
    }
    return status == SPK_OK ? SPK_OK : SPKI_FAIL(status, "%s", message);
}
