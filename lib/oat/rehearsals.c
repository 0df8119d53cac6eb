/* Tuning an armed site ahead of its real run, and leaving its data as it was. */
#include "lib/core/memory.h"
#include "lib/oat/journal.h"
#include "lib/oat/site.h"
#include "lib/region/run.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    spk_region *tuner;
    int64_t own_size;
    bool own_size_is_due;

    int64_t size; /* that the rest is about */
    spki_journal journal;
    bool out_of_memory;
    spki_pick *surveyed;
    int64_t surveyed_count, surveyed_room;
} rehearsals;

static bool is_estimated(const spki_site *site)
{
    return site->description.cost == SPK_COST_ESTIMATED;
}

/* Also notes that it will have been made. */
static bool needs_survey(const spki_site *site, rehearsals *r, const spk_run *run)
{
    if (run->size != r->size) {
        spki_journal_clear(&r->journal);
        r->surveyed_count = 0;
        r->size = run->size;
    }
    const spki_pick pick = site->description.survey == SPKI_SURVEY_SIZE ? 0 : spki_pick_of(run);
    for (int64_t i = 0; i < r->surveyed_count; i++)
        if (r->surveyed[i] == pick)
            return false;
    spki_pick *more = spki_grow(r->surveyed, r->surveyed_count, 1, sizeof pick, &r->surveyed_room);
    r->out_of_memory = !more;
    if (more) {
        r->surveyed = more;
        more[r->surveyed_count++] = pick;
    }
    return true;
}

static void finish(spki_site *site, spk_visit *visit)
{
    rehearsals *r = visit->rehearsal;
    const spki_results *won = &r->tuner->stored.own;
    (void)pthread_mutex_lock(&site->lock);
    for (int i = 0; i < won->count; i++)
        (void)spki_site_ok(site, spki_results_merge(&site->results->stored.own, &won->records[i]));
    (void)pthread_mutex_unlock(&site->lock);
    spki_site_publish(site, (spk_moment)site->description.moment);
    visit->run.size = r->own_size;
    visit->rehearsal = NULL;
    visit->surveying = 0;
    spk_region_destroy(r->tuner);
    spki_journal_clear(&r->journal);
    free(r->surveyed);
    free(r);
    site->busy = false;
}

static void begin_next(spki_site *site, spk_visit *visit)
{
    rehearsals *r = visit->rehearsal;
    if (!r->tuner->sweep && r->own_size_is_due) {
        r->own_size_is_due = false;
        (void)spki_site_ok(site, spk_region_rehearse(r->tuner, r->own_size, r->own_size, 1));
    }
    if (!r->tuner->sweep) {
        finish(site, visit);
        return;
    }
    (void)spk_region_begin(r->tuner, 0, &visit->run); /* a rehearsal cannot fail to begin */
    visit->surveying = is_estimated(site) || needs_survey(site, r, &visit->run);
    spki_start_clock(r->tuner, &visit->run);
}

/* Sizes above the call's own would overrun its arrays, so they wait. Its own stands in for them,
 * unless one of half its size or more has been tuned by an earlier call. */
static void plan(spki_site *site, rehearsals *r)
{
    spki_sizes *sizes = &site->order.sizes;
    const int64_t own = r->own_size, reach = own < sizes->last ? own : sizes->last;
    const bool none_given = sizes->first > sizes->last;
    const bool is_far = site->largest < 0 || own / 2 > site->largest;
    if (sizes->first <= reach) {
        (void)spki_site_ok(site, spk_region_rehearse(r->tuner, sizes->first, reach, sizes->step));
        site->largest = reach - (reach - sizes->first) % sizes->step;
        sizes->first = site->largest + sizes->step;
    }
    const bool some_wait = sizes->first <= sizes->last;
    r->own_size_is_due = (none_given || some_wait) && is_far && site->largest != own;
    if (r->own_size_is_due)
        site->largest = own;
    if (!some_wait)
        site->wake_size = INT64_MAX;
    else
        site->wake_size = site->largest < sizes->first / 2 ? 2 * site->largest + 2 : sizes->first;
}

void spki_rehearsals_start(spki_site *site, int64_t size, spk_visit *visit)
{
    rehearsals *r = spki_alloc_zeroed(1, sizeof *r);
    spki_description *d = &site->description;
    if (!r || !spki_site_ok(site, spki_described_region(d, (spk_moment)d->moment, &r->tuner))) {
        (void)spki_site_ok(site, SPK_OUT_OF_MEMORY);
        free(r);
        site->wake_size = INT64_MAX;
        site->busy = false;
        return;
    }
    r->own_size = size;
    r->size = -1;
    visit->rehearsal = r;
    plan(site, r);
    begin_next(site, visit);
}

static void end_rehearsal(spki_site *site, rehearsals *r, spk_run *run)
{
    const double cost = spki_cost_so_far(r->tuner, run);
    run->wrong = spki_is_timed(r->tuner) && !run->unmet && !spki_journal_agrees(&r->journal);
    spki_journal_restore(&r->journal);
    if (run->wrong && !r->tuner->options.trace) {
        char choices[SPKI_CHOICES_ROOM];
        spki_pick_to_choices(&r->tuner->grid, spki_pick_of(run), choices);
        (void)fprintf(stderr,
                      "spkernels: region %s: %s is rejected: at size %" PRId64
                      " its answer differs from the first candidate's\n",
                      r->tuner->name, choices, run->size);
    }
    (void)spki_site_ok(site, spki_sweep_end(r->tuner, run, cost));
}

void spki_rehearsals_next(spk_visit *visit)
{
    spki_site *site = visit->site;
    rehearsals *r = visit->rehearsal;
    if (!visit->surveying || is_estimated(site)) {
        end_rehearsal(site, r, &visit->run);
        begin_next(site, visit);
        return;
    }
    spki_journal_restore(&r->journal);
    visit->surveying = 0;
    if (spki_site_ok(site, r->out_of_memory ? SPK_OUT_OF_MEMORY : SPK_OK))
        spki_start_clock(r->tuner, &visit->run);
    else
        finish(site, visit);
}

int spk_site_keep(const spk_visit *visit, void *data, int64_t count, int size, int compared)
{
    rehearsals *r = visit->rehearsal;
    if (!spki_journal_keep(&r->journal, data, count, size, compared))
        r->out_of_memory = true;
    return !r->out_of_memory;
}
