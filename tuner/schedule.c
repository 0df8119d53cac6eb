#include "tuner/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <string.h>

#include "lib/autotune/folder.h"
#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/guard.h"

/* From one size to the next, so that the records' reaches meet. */
enum { SIZE_STEP = SPKI_REACH * SPKI_REACH };

/* From one thread count to the next. An int has at most 17 such steps. */
enum { THREAD_STEP = 4, MAX_THREAD_COUNTS = 17 };

/* A disturbed job is run once more. */
enum { ATTEMPTS = 2 };

/* How long to wait for busy cores: this share of the tune, within these seconds. */
static const double WAITING_SHARE = 0.05, SHORTEST_WAIT = 1, LONGEST_WAIT = 15;

/* The jobs for one shape and thread count, from small to large. */
typedef struct {
    spki_job job; /* the next */
    int family;   /* its place in the list */
    char operation[SPKI_NAME_ROOM], shape[SPKI_NAME_ROOM];
    spki_isa isa;
    int threads;
    int delay; /* rounds of the schedule to sit out */
    double last_seconds;
    bool ended, recorded;
} series;

typedef struct {
    series *all;
    int count;
    const spki_family *const *families;
    spki_campaign *campaign;
    spki_progress *progress;
    spki_results *results;
} schedule;

/* Only the library knows its shapes, so the workloads are sorted by asking it. */
static spk_status find_shape(int workload, series *s)
{
    const spki_family *family = s->job.family;
    const spki_sample problem = {.workload = workload, .size = family->first_size * SIZE_STEP};
    spki_region region = {0};
    spk_status status =
        spki_begin_step("workload %d of family %d, %s", workload, s->family, family->operation);
    if (status != SPK_OK)
        return status;
    status = family->open(&problem, &region);
    if (status == SPK_OK) {
        (void)snprintf(s->operation, sizeof s->operation, "%s", region.key.operation);
        (void)snprintf(s->shape, sizeof s->shape, "%s", region.key.shape);
        s->isa = region.key.isa;
    }
    family->close(region.data);
    return status;
}

static void add_shapes(schedule *plan, int index)
{
    const spki_family *family = plan->families[index];
    series *const first = &plan->all[plan->count];
    for (int workload = 0; workload < family->workloads; workload++) {
        series fresh = {.job = {.family = family, .size = family->first_size},
                        .family = index,
                        .threads = omp_get_max_threads(),
                        .delay = family->delay};
        const spk_status status = find_shape(workload, &fresh);
        if (status != SPK_OK) {
            spki_note_unfinished(plan->progress, status);
            continue;
        }
        series *s = first;
        while (s < &plan->all[plan->count] && strcmp(s->shape, fresh.shape) != 0)
            s++;
        if (s == &plan->all[plan->count])
            plan->all[plan->count++] = fresh;
        if (s->job.workload_count < SPKI_MAX_WITNESSES)
            s->job.workloads[s->job.workload_count++] = workload;
    }
}

/* Most users run on all their threads, so the series on fewer start later. */
static void add_thread_counts(schedule *plan)
{
    const int shapes = plan->count;
    for (int threads = omp_get_max_threads(); threads > 1;) {
        threads = (threads + THREAD_STEP - 1) / THREAD_STEP;
        for (int i = 0; i < shapes; i++) {
            series *s = &plan->all[plan->count++];
            *s = plan->all[i];
            s->threads = threads;
            s->delay++;
        }
    }
}

/* Threads may have several last-level caches among them, of a few MiB a core. */
static bool is_far_beyond_cache(const series *s)
{
    const int64_t caches = spki_get_topology()->l3_bytes + s->threads * (INT64_C(4) << 20);
    return s->job.size * s->job.family->unit_bytes > 2 * caches;
}

static double whole_seconds(const schedule *plan)
{
    return plan->progress->session.deadline - plan->progress->start;
}

/* What is left of a family's share, if it has one. */
static double allowance(const schedule *plan, int family)
{
    const double share = plan->families[family]->share;
    return share > 0 ? share * whole_seconds(plan) - plan->campaign->spent[family] : INFINITY;
}

/* What is left of the shares of the families that still have jobs. */
static double promised_seconds(const schedule *plan)
{
    double seconds = 0;
    for (int i = 0; plan->families[i]; i++) {
        bool open = false;
        for (const series *s = plan->all; s < plan->all + plan->count; s++)
            open |= s->family == i && !s->ended;
        if (open && isfinite(allowance(plan, i)))
            seconds += fmax(0, allowance(plan, i));
    }
    return seconds;
}

static bool cores_come_free(const schedule *plan)
{
    spki_campaign *campaign = plan->campaign;
    if (!campaign->gauge)
        return true;
    const double wait = fmin(LONGEST_WAIT, WAITING_SHARE * whole_seconds(plan));
    const double lost = spki_wait_for_quiet(campaign->gauge, fmax(SHORTEST_WAIT, wait));
    campaign->busy = spki_is_disturbed(lost);
    if (campaign->busy)
        spki_note_busy(plan->progress, lost);
    return !campaign->busy;
}

/* Leaves *made false if no attempt was free of disturbance. */
static spk_status run_undisturbed(const schedule *plan, const series *s,
                                  const spki_session *session, spki_record *record, bool *made)
{
    spki_load_gauge *const gauge = plan->campaign->gauge;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (gauge)
            (void)gauge(0);
        const spk_status status = spki_run_job(&s->job, session, record);
        const double lost = gauge ? gauge(0) : 0;
        *made = status == SPK_OK && !spki_is_disturbed(lost);
        if (status != SPK_OK || *made)
            return status;
        spki_note_disturbed(plan->progress, lost);
        if (!cores_come_free(plan))
            break;
    }
    return SPK_OK;
}

static spk_status run_in_time(const schedule *plan, series *s, spki_record *record, bool *made)
{
    const double start = spki_seconds();
    spki_session session = plan->progress->session;
    session.deadline = s->job.family->share > 0
                           ? fmin(session.deadline, start + allowance(plan, s->family))
                           : session.deadline - promised_seconds(plan);
    if (start + SIZE_STEP * s->last_seconds >= session.deadline)
        return SPK_STOPPED;
    spki_show_job(plan->progress, &s->job, s->shape, s->threads);
    omp_set_num_threads(s->threads);
    spk_status status = spki_begin_step("the job for %s, %s, size %" PRId64 ", threads %d",
                                        s->operation, s->shape, s->job.size, s->threads);
    if (status == SPK_OK)
        status = run_undisturbed(plan, s, &session, record, made);
    s->last_seconds = spki_seconds() - start;
    plan->campaign->spent[s->family] += s->last_seconds;
    return status;
}

static const spki_record *finished_earlier(const schedule *plan, const series *s)
{
    const spki_results *finished = plan->campaign->finished;
    const spki_key key = {s->operation, s->shape, s->job.size, s->threads, s->isa};
    const spki_record *record =
        finished ? spki_nearest_record(finished->records, finished->count, &key) : NULL;
    return record && record->threads == s->threads ? record : NULL;
}

static spk_status advance(const schedule *plan, series *s)
{
    const spki_record *earlier = finished_earlier(plan, s);
    spki_record record = earlier ? *earlier : (spki_record){0};
    bool made = false;
    const spk_status status = earlier ? SPK_OK : run_in_time(plan, s, &record, &made);
    const bool serves_the_rest = is_far_beyond_cache(s);
    if (serves_the_rest && status == SPK_OK && record.largest > record.size)
        record.largest = INT64_MAX;
    s->job.size *= SIZE_STEP;
    s->ended = status != SPK_OK || serves_the_rest || s->job.size > s->job.family->last_size;
    if (status != SPK_OK)
        spki_note_unfinished(plan->progress, status);
    if (!made && !earlier)
        return SPK_OK;
    s->recorded = true;
    const char *folder = plan->campaign->folder;
    const spk_status saved =
        made && folder ? spki_save_unfinished(folder, &(spki_results){&record, 1, 1}) : SPK_OK;
    return saved == SPK_OK ? spki_results_merge(plan->results, &record) : saved;
}

static spk_status run_schedule(const schedule *plan)
{
    for (bool open = true; open;) {
        open = false;
        for (series *s = plan->all; s < plan->all + plan->count; s++) {
            const spk_status status = !s->ended && s->delay-- <= 0 ? advance(plan, s) : SPK_OK;
            if (status != SPK_OK || plan->campaign->busy)
                return status;
            open |= !s->ended;
        }
    }
    return SPK_OK;
}

/* A survey is started once only, so one that crashes costs nothing else. */
static void survey(const schedule *plan, int index)
{
    const spki_family *family = plan->families[index];
    if (!family->survey || index < plan->campaign->surveyed)
        return;
    plan->campaign->surveyed = index + 1;
    const double start = spki_seconds();
    spk_status status = spki_begin_step("the survey of %s", family->operation);
    if (status == SPK_OK)
        status = family->survey(&plan->progress->session, plan->progress->out);
    if (status != SPK_OK)
        spki_note_unfinished(plan->progress, status);
    plan->campaign->spent[index] += spki_seconds() - start;
}

static void show_untuned_families(const schedule *plan)
{
    for (int i = 0; plan->families[i]; i++) {
        bool recorded = false;
        for (const series *s = plan->all; s < plan->all + plan->count; s++)
            recorded |= s->family == i && s->recorded;
        if (!recorded && plan->families[i]->workloads > 0)
            spki_show_untuned(plan->progress, plan->families[i]);
    }
}

spk_status spki_tune_families(const spki_family *const families[], spki_campaign *campaign,
                              spki_progress *progress, spki_results *results)
{
    int count = 0;
    int64_t most = 0;
    for (; families[count]; count++)
        most += (int64_t)families[count]->workloads * MAX_THREAD_COUNTS;
    if (count > SPKI_MAX_FAMILIES)
        return SPKI_FAIL(SPK_TOO_LARGE, "more than %d families", SPKI_MAX_FAMILIES);
    schedule plan = {NULL, 0, families, campaign, progress, results};
    if (!cores_come_free(&plan))
        return SPK_OK;
    plan.all = spki_alloc(most, sizeof *plan.all);
    if (!plan.all)
        return SPK_OUT_OF_MEMORY;
    for (int i = 0; i < count; i++) {
        survey(&plan, i);
        add_shapes(&plan, i);
    }
    add_thread_counts(&plan);
    const int threads = omp_get_max_threads();
    const spk_status status = run_schedule(&plan);
    omp_set_num_threads(threads);
    if (status == SPK_OK && !campaign->busy)
        show_untuned_families(&plan);
    free(plan.all);
    return status;
}
