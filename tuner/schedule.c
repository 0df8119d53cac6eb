#include "tuner/schedule.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"

/* From one size to the next, so that the records' reaches meet. */
enum { SIZE_STEP = SPKI_REACH * SPKI_REACH };

/* From one thread count to the next. An int has at most 17 such steps. */
enum { THREAD_STEP = 4, MAX_THREAD_COUNTS = 17 };

/* The jobs for one shape and thread count, from small to large. */
typedef struct {
    spki_job job; /* the next */
    char shape[SPKI_NAME_ROOM];
    int threads;
    int delay; /* rounds of the schedule to sit out */
    double last_seconds;
    double *allowance; /* the seconds left of its family's share */
    bool ended;
} series;

typedef struct {
    series *all;
    int count;
    double *allowances; /* of each family */
    int families;
} schedule;

/* Only the library knows its shapes, so the workloads are sorted by asking it. */
static spk_status find_shape(const spki_family *family, int workload, char shape[SPKI_NAME_ROOM])
{
    const spki_sample problem = {.workload = workload, .size = family->first_size * SIZE_STEP};
    spki_region region = {0};
    const spk_status status = family->open(&problem, &region);
    if (status == SPK_OK)
        (void)snprintf(shape, SPKI_NAME_ROOM, "%s", region.key.shape);
    family->close(region.data);
    return status;
}

static spk_status add_shapes(const spki_family *family, double *allowance, schedule *plan)
{
    series *const first = &plan->all[plan->count];
    for (int workload = 0; workload < family->workloads; workload++) {
        series fresh = {.job = {.family = family, .size = family->first_size},
                        .threads = omp_get_max_threads(),
                        .delay = family->delay};
        fresh.allowance = allowance;
        const spk_status status = find_shape(family, workload, fresh.shape);
        if (status != SPK_OK)
            return status;
        series *s = first;
        while (s < &plan->all[plan->count] && strcmp(s->shape, fresh.shape) != 0)
            s++;
        if (s == &plan->all[plan->count])
            plan->all[plan->count++] = fresh;
        if (s->job.workload_count < SPKI_MAX_WITNESSES)
            s->job.workloads[s->job.workload_count++] = workload;
    }
    return SPK_OK;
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

/* What is left of the shares of the families that still have jobs. */
static double promised_seconds(const schedule *plan)
{
    double seconds = 0;
    for (int i = 0; i < plan->families; i++) {
        bool open = false;
        for (const series *s = plan->all; s < plan->all + plan->count; s++)
            open |= s->allowance == &plan->allowances[i] && !s->ended;
        if (open && isfinite(plan->allowances[i]))
            seconds += fmax(0, plan->allowances[i]);
    }
    return seconds;
}

static spk_status advance(const schedule *plan, series *s, spki_progress *progress,
                          spki_results *results)
{
    const double start = spki_seconds();
    spk_status status = SPK_STOPPED;
    spki_record record;
    spki_session session = progress->session;
    session.deadline = s->job.family->share > 0 ? fmin(session.deadline, start + *s->allowance)
                                                : session.deadline - promised_seconds(plan);
    if (start + SIZE_STEP * s->last_seconds < session.deadline) {
        spki_show_job(progress, &s->job, s->shape, s->threads);
        omp_set_num_threads(s->threads);
        status = spki_run_job(&s->job, &session, &record);
    }
    s->last_seconds = spki_seconds() - start;
    *s->allowance -= s->last_seconds;
    const bool serves_the_rest = is_far_beyond_cache(s);
    if (serves_the_rest)
        record.largest = INT64_MAX;
    s->job.size *= SIZE_STEP;
    s->ended = status != SPK_OK || serves_the_rest || s->job.size > s->job.family->last_size;
    if (status == SPK_OK)
        return spki_results_add(results, &record);
    spki_note_unfinished(progress, status);
    return SPK_OK;
}

static spk_status run_schedule(const schedule *plan, spki_progress *progress, spki_results *results)
{
    const int threads = omp_get_max_threads();
    spk_status status = SPK_OK;
    for (bool open = true; open && status == SPK_OK;) {
        open = false;
        for (series *s = plan->all; status == SPK_OK && s < plan->all + plan->count; s++) {
            if (!s->ended && s->delay-- <= 0)
                status = advance(plan, s, progress, results);
            open |= !s->ended;
        }
    }
    omp_set_num_threads(threads);
    return status;
}

/* Returns the seconds that the family's jobs may take. */
static double begin_family(const spki_family *family, spki_progress *progress)
{
    const double start = spki_seconds(), seconds = progress->session.deadline - progress->start;
    const spk_status status =
        family->survey ? family->survey(&progress->session, progress->out) : SPK_OK;
    if (status != SPK_OK)
        spki_note_unfinished(progress, status);
    return family->share > 0 ? family->share * seconds - (spki_seconds() - start) : INFINITY;
}

spk_status spki_tune_families(const spki_family *const families[], spki_progress *progress,
                              spki_results *results)
{
    int count = 0;
    int64_t most = 0;
    for (; families[count]; count++)
        most += (int64_t)families[count]->workloads * MAX_THREAD_COUNTS;
    double *allowances = spki_alloc(count, sizeof *allowances);
    schedule plan = {spki_alloc(most, sizeof *plan.all), 0, allowances, count};
    spk_status status = plan.all && allowances ? SPK_OK : SPK_OUT_OF_MEMORY;
    for (int i = 0; status == SPK_OK && i < count; i++) {
        allowances[i] = begin_family(families[i], progress);
        status = add_shapes(families[i], &allowances[i], &plan);
    }
    if (status == SPK_OK) {
        add_thread_counts(&plan);
        status = run_schedule(&plan, progress, results);
    }
    free(allowances);
    free(plan.all);
    return status;
}
