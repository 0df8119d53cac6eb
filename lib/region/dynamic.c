#include "lib/region/dynamic.h"

#include <stdlib.h>

#include "lib/core/status.h"
#include "lib/region/handle.h"
#include "lib/region/run.h"

enum {
    NEAR = 50,            /* within a fiftieth of the anchor */
    FIRST_PATIENCE = 4,   /* it doubles with each move, so a cycle of sizes ends by fitting in it */
    CALLS_IN_SAMPLE = 16, /* at most, since a program may not make many */
    MOST_PASSED = 1000    /* after that, a measured run is taken never to end */
};

static void forget_class(spk_region *region, int index)
{
    spki_exploration_clear(&region->classes[index].search);
    region->classes[index] = (spki_size_class){0};
    region->settled[index] = 0;
}

void spki_dynamic_forget(spk_region *region)
{
    for (int i = 0; i < SPKI_SIZE_CLASSES; i++)
        forget_class(region, i);
}

static bool is_estimated(const spk_region *region)
{
    return region->options.cost == SPK_COST_ESTIMATED;
}

/* An estimate holds for one size, and not for its class. */
static spk_status publish(spk_region *region, int index)
{
    const spki_exploration *search = &region->classes[index].search;
    if (!search->searcher && search->has_best && !is_estimated(region))
        region->settled[index] = search->best | SPKI_SETTLED;
    return spki_exploration_status(search);
}

static bool is_near_anchor(spki_size_class *c, int64_t size)
{
    if (llabs(size - c->anchor) > c->anchor / NEAR) {
        if (++c->misses <= c->patience)
            return false;
        c->anchor = size;
        c->patience *= 2;
        c->rescaling = c->search.has_best;
        c->search.sum = 0;
        c->search.runs = 0;
    }
    c->misses = 0;
    return true;
}

/* A rank that differed in this would leave the others waiting. */
static bool is_usable_by_all(const spk_region *region, spki_pick pick, int64_t size)
{
    return spki_fold_one(region->ranks, SPKI_LEAST, spki_is_usable(region, pick, size)) > 0;
}

static void pass_over(spki_size_class *c)
{
    if (c->rescaling)
        c->rescaling = false;
    else
        spki_drop_asked(&c->search);
}

/* Whether this call is to be measured, and with which candidate. */
static bool claim(const spk_region *region, spki_size_class *c, int64_t size, spki_pick *pick)
{
    if (!c->search.searcher || (c->ticket != 0 && ++c->passed <= MOST_PASSED))
        return false;
    c->ticket = c->passed = 0;
    if (!c->search.has_best && !is_usable_by_all(region, c->search.asked, size)) {
        c->misses++; /* dropping it could leave the search with no candidate at all */
        return false;
    }
    if (is_estimated(region) ? size != c->search.size : !is_near_anchor(c, size))
        return false;
    for (; c->search.searcher; pass_over(c)) {
        *pick = c->rescaling ? c->search.best : c->search.asked;
        if (is_usable_by_all(region, *pick, size))
            return true;
    }
    return false;
}

static bool is_outdated(const spk_region *region, const spki_size_class *c, int64_t size)
{
    return is_estimated(region) && !c->search.searcher && c->search.size != size;
}

/* A search is stranded if, before its first result, the sizes that allow its candidate stop. */
static spk_status open_class(spk_region *region, spki_size_class *c, int64_t size)
{
    const bool stranded = c->misses > c->patience;
    if (c->search.region && !is_outdated(region, c, size) && !stranded)
        return SPK_OK;
    const int64_t patience = stranded ? 2 * c->patience : FIRST_PATIENCE;
    spki_exploration_clear(&c->search);
    *c = (spki_size_class){.anchor = size, .patience = patience, .scale = 1};
    return spki_explore(&c->search, region, size);
}

spk_status spki_dynamic_begin(spk_region *region, int64_t size, spk_run *run)
{
    const int index = spki_class_of(size);
    spki_size_class *c = &region->classes[index];
    spk_status status = open_class(region, c, size);
    spki_pick pick;
    if (status == SPK_OK && claim(region, c, size, &pick)) {
        spki_fill_run(run, &region->grid, pick, size);
        run->measured = 1;
        run->rehearsal = is_estimated(region);
        run->reserved[SPKI_RUN_TICKET] = c->ticket = ++region->tickets;
        return SPK_OK;
    }
    pick = c->search.best;
    if (status == SPK_OK)
        status = publish(region, index);
    if (status == SPK_OK)
        status = spki_make_usable(region, size, &pick);
    if (status == SPK_OK)
        spki_fill_run(run, &region->grid, pick, size);
    return status;
}

static void count_run(spki_size_class *c, int64_t size, double cost)
{
    if (spki_is_timed(c->search.region) && size > 0)
        cost *= (double)c->anchor / (double)size;
    if (!spki_sample_run(&c->search, CALLS_IN_SAMPLE, &cost))
        return;
    if (!c->rescaling)
        spki_accept_asked(&c->search, c->scale * cost);
    else if (cost > 0 && c->search.best_cost > 0)
        c->scale = c->search.best_cost / cost;
    c->rescaling = false;
}

/* Every search that has chosen a wrong candidate, or still might, starts again without it. */
static void reopen(spk_region *region, spki_pick wrong, const spki_size_class *spared)
{
    for (int i = 0; i < SPKI_SIZE_CLASSES; i++) {
        const spki_size_class *c = &region->classes[i];
        if (c != spared && (c->search.searcher || c->search.best == wrong))
            forget_class(region, i);
    }
}

spk_status spki_dynamic_end(spk_region *region, const spk_run *run, double cost)
{
    const int index = spki_class_of(run->size);
    spki_size_class *c = &region->classes[index];
    const bool awaited = run->measured && run->reserved[SPKI_RUN_TICKET] == c->ticket;
    spki_fault fault = spki_fault_of(region, run);
    spki_take_worst(region, &fault, &cost);
    const spki_pick pick = spki_pick_of(run);
    spk_status status = SPK_OK;
    if (fault == SPKI_FAULT_WRONG && !spki_is_barred(region, pick))
        reopen(region, pick, awaited && !c->rescaling ? c : NULL);
    if (fault == SPKI_FAULT_WRONG || (awaited && fault != SPKI_NO_FAULT))
        status = spki_reject(region, pick, run->size, fault);
    if (!awaited || !c->search.searcher)
        return status;
    c->ticket = 0;
    if (fault == SPKI_NO_FAULT)
        count_run(c, run->size, cost);
    else
        pass_over(c);
    return status == SPK_OK ? publish(region, index) : status;
}

void spki_dynamic_choice(const spk_region *region, int64_t size, spki_pick *pick,
                         spk_source *source)
{
    const spki_exploration *search = &region->classes[spki_class_of(size)].search;
    if (!search->searcher && !search->has_best)
        return;
    *pick = search->best;
    *source = search->searcher ? SPK_SOURCE_EXPLORING : SPK_SOURCE_MEASURED;
}
