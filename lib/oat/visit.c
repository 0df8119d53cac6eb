/* What happens on each arrival at a site. A settled one takes no lock and reads no clock. */
#include <omp.h>
#include <stdio.h>

#include "lib/oat/site.h"
#include "lib/region/run.h"

/* Places in visit->reserved, while a dynamic site's estimates are compared. */
enum { BEST_PICK, BEST_COST, TRACED };

static void run_first(const spki_description *description, int64_t size, spk_visit *visit)
{
    visit->run = (spk_run){.size = size};
    memcpy(visit->run.value, description->first, sizeof description->first);
}

/* A callee may share work among the team, so no thread may try a candidate that others do not. */
static void run_as_team(spki_site *site, spk_region *region, int64_t size, spk_visit *visit)
{
    spk_region_info info;
    run_first(&site->description, size, visit);
    if (spki_site_ok(site, spk_region_get_info(region, size, &info)))
        memcpy(visit->run.value, info.value, sizeof info.value);
}

static void tell_of_team(spki_site *site)
{
    if (!site->told_of_team && !atomic_exchange(&site->told_of_team, true))
        (void)fprintf(
            stderr, "spkernels: region %s has calls, so it is not tuned inside a parallel region\n",
            site->description.name);
}

static bool is_pinned(const spk_region *region)
{
    return spki_pinned_count(&region->grid) == region->grid.count;
}

static void start_estimates(spki_site *site, spk_region *region, int64_t size, spk_visit *visit)
{
    const double none = INFINITY;
    spki_fill_run(&visit->run, &region->grid, spki_first_pick(&region->grid), size);
    visit->surveying = 1;
    visit->reserved[BEST_PICK] = (int64_t)spki_pick_of(&visit->run);
    memcpy(&visit->reserved[BEST_COST], &none, sizeof none);
    visit->reserved[TRACED] =
        region->options.trace && atomic_exchange(&site->traced_size, size) != size;
}

/* An estimate may depend on anything, so none is remembered from one call to the next. */
static void next_estimate(spk_visit *visit)
{
    const spk_region *region = visit->region;
    spk_run *run = &visit->run;
    double best;
    memcpy(&best, &visit->reserved[BEST_COST], sizeof best);
    if (visit->reserved[TRACED])
        spki_trace_cost(region, spki_pick_of(run), run->size, run->cost);
    if (isless(run->cost, best)) {
        visit->reserved[BEST_PICK] = (int64_t)spki_pick_of(run);
        memcpy(&visit->reserved[BEST_COST], &run->cost, sizeof best);
    }
    const spki_pick next = spki_next_pick(&region->grid, spki_pick_of(run));
    visit->surveying = next != spki_first_pick(&region->grid);
    spki_fill_run(run, &region->grid,
                  visit->surveying ? next : (spki_pick)visit->reserved[BEST_PICK], run->size);
}

static void begin_real_run(spki_site *site, int64_t size, spk_visit *visit)
{
    spk_region *region = visit->region = site->serving;
    const bool is_dynamic = region->moment == SPK_MOMENT_DYNAMIC;
    if (is_dynamic && region->options.cost == SPK_COST_ESTIMATED) {
        start_estimates(site, region, size, visit);
    } else if (is_dynamic && visit->in_team && !region->settled[spki_class_of(size)]) {
        if (!is_pinned(region))
            tell_of_team(site);
        run_as_team(site, region, size, visit);
    } else {
        const spk_status status = spk_region_begin(region, size, &visit->run);
        if (status != SPK_OK && !spki_site_ok(site, status))
            run_first(&site->description, size, visit);
    }
}

/* Another thread's data may be what a rehearsal writes, so only one that is alone rehearses. */
static bool can_rehearse(const spki_site *site)
{
    return site->description.cost == SPK_COST_ESTIMATED ||
           (site->description.survey != SPKI_SURVEY_NONE && !omp_in_parallel() &&
            pthread_equal(site->order.thread, pthread_self()));
}

static void obey_order(spki_site *site, int64_t size, spk_visit *visit)
{
    if (visit->in_team && !is_pinned(site->serving))
        tell_of_team(site);
    if (atomic_exchange(&site->busy, true))
        return;
    if (site->order_seen != spki_latest_order[site->description.moment]) {
        const bool armed = spki_take_order(&site->description, &site->order);
        site->wake_size = armed && !is_pinned(site->serving) ? 0 : INT64_MAX;
        site->largest = -1;
        site->order_seen = site->order.number;
    }
    if (size >= site->wake_size && !visit->in_team) {
        if (can_rehearse(site)) {
            spki_rehearsals_start(site, size, visit);
            return;
        }
        spki_site_publish(site, SPK_MOMENT_DYNAMIC);
        site->wake_size = INT64_MAX;
    }
    site->busy = false;
}

static bool has_work(const spki_site *site, int64_t size)
{
    return size >= site->wake_size ||
           site->order_seen != spki_latest_order[site->description.moment];
}

__attribute__((noinline)) static void enter_unsettled(spki_site *site, const char *text,
                                                      int64_t size, int safe, spk_visit *visit)
{
    spki_description read;
    if (!site)
        (void)spki_read_description(text, &read);
    const spki_description *description = site ? &site->description : &read;
    visit->site = site;
    visit->region = visit->rehearsal = NULL;
    visit->in_team = description->calls && omp_in_parallel();
    if (!site || !site->serving || !safe || size < 0) {
        run_first(description, size, visit);
    } else {
        if (has_work(site, size))
            obey_order(site, size, visit);
        if (!visit->rehearsal)
            begin_real_run(site, size, visit);
    }
    visit->candidate = spki_candidate_of(description, visit->run.value);
}

void spk_site_enter(spk_site *place, const char *description, int64_t size, int safe,
                    spk_visit *visit)
{
    spki_site *site = __atomic_load_n(&place->address, __ATOMIC_ACQUIRE);
    spk_region *region = site ? site->serving : NULL;
    visit->surveying = 0;
    if (region && safe && !has_work(site, size) && spki_begin_settled(region, size, &visit->run)) {
        visit->candidate = spki_candidate_of(&site->description, visit->run.value);
        visit->in_team = site->description.calls && omp_in_parallel();
        return;
    }
    enter_unsettled(site ? site : spki_site_at(place, description), description, size, safe, visit);
}

__attribute__((noinline)) static int next_unsettled(spk_visit *visit)
{
    spki_site *site = visit->site;
    if (visit->rehearsal) {
        spki_rehearsals_next(visit);
        if (!visit->rehearsal)
            begin_real_run(site, visit->run.size, visit);
    } else if (visit->surveying) {
        next_estimate(visit);
    } else {
        spk_region *region = visit->region;
        (void)spki_site_ok(site, spk_region_end(region, &visit->run));
        if (spki_explores_for_keeps(site, region) &&
            region->settled[spki_class_of(visit->run.size)])
            (void)spki_site_save(site, region, false);
        return 0;
    }
    visit->candidate = spki_candidate_of(&site->description, visit->run.value);
    return 1;
}

int spk_site_next(spk_visit *visit)
{
    return visit->run.measured || visit->surveying ? next_unsettled(visit) : 0;
}
