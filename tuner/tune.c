#include "tuner/tune.h"

#include <limits.h>
#include <omp.h>
#include <stdlib.h>

#include "lib/autotune/folder.h"
#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "tuner/guard.h"
#include "tuner/log.h"
#include "tuner/schedule.h"

static const double DEFAULT_PATIENCE = 10;

/* What outlives a worker. Its pointers do not: each worker sets its own. */
typedef struct {
    char folder[PATH_MAX];
    double seconds, start;
    bool verbose;
    int threads;
    spki_progress progress;
    spki_campaign campaign;
    int records;
} shared_state;

static struct {
    const spki_family *const *(*families)(void);
    spki_load_gauge *gauge;
} service;

/* Jobs that failed or found no time will be met again, so those counts start afresh. */
static void take_over_progress(shared_state *s)
{
    const spki_progress before = s->progress;
    spki_start_progress(&s->progress, stdout, s->seconds, s->verbose);
    s->progress.start = s->start;
    s->progress.session.deadline = s->start + s->seconds;
    s->progress.timed = before.timed;
    s->progress.wrong = before.wrong;
}

static spk_status conclude(shared_state *s, spki_results *results)
{
    s->records = results->count;
    spk_status status = spki_begin_step("the closing table");
    if (status == SPK_OK && (results->count > 0 || !s->campaign.busy))
        spki_show_winners(&s->progress, results);
    if (status != SPK_OK || s->campaign.busy)
        return status;
    status = spki_forget_unfinished(s->folder);
    if (status == SPK_OK && results->count == 0 && s->progress.failed > 0)
        return SPKI_FAIL(SPK_UNSUPPORTED, "no job succeeded");
    return status;
}

static spk_status work(void *state)
{
    shared_state *s = state;
    spki_results results = {0}, finished = {0};
    omp_set_num_threads(s->threads);
    take_over_progress(s);
    s->campaign.folder = s->folder;
    s->campaign.gauge = service.gauge;
    s->campaign.finished = &finished;
    spk_status status = spki_load_unfinished(s->folder, &finished);
    if (status == SPK_OK)
        status = spki_open_log(s->folder);
    if (status == SPK_OK)
        status = spki_tune_families(service.families(), &s->campaign, &s->progress, &results);
    if (status == SPK_OK)
        status = conclude(s, &results);
    spki_close_log();
    free(finished.records);
    free(results.records);
    return status;
}

void spki_serve_tunes(const spki_family *const *(*families)(void), spki_load_gauge *gauge)
{
    service.families = families;
    service.gauge = gauge;
    spki_work_if_worker(work);
}

/* A damaged file or a read-only folder should stop a tune before it starts. */
static spk_status check_folder(const char *folder, int *unfinished)
{
    spki_results earlier = {0};
    spk_status status = spki_load_unfinished(folder, &earlier);
    *unfinished = earlier.count;
    if (status == SPK_OK)
        status = spki_load_folder(folder, &earlier);
    free(earlier.records);
    return status == SPK_OK ? spki_save_to_folder(folder, &(spki_results){0}) : status;
}

spk_status spki_tune_machine(const spki_tune_request *request, FILE *out,
                             spki_tune_outcome *outcome)
{
    *outcome = (spki_tune_outcome){0};
    spki_isa isa;
    int unfinished = 0;
    spk_status status = spki_choose_isa(&isa);
    if (status == SPK_OK)
        status = check_folder(request->folder, &unfinished);
    if (status != SPK_OK)
        return status;
    shared_state s = {.seconds = request->seconds,
                      .start = spki_seconds(),
                      .verbose = request->verbose,
                      .threads = omp_get_max_threads()};
    (void)snprintf(s.folder, sizeof s.folder, "%s", request->folder);
    (void)fprintf(out, "Tuning for %s with %s, for at most %g s. Threads: %d.\n", spki_cpu_model(),
                  spki_isa_name(isa), s.seconds, s.threads);
    if (unfinished > 0)
        (void)fprintf(out,
                      "Resuming a tune that finished %d jobs. To start afresh, remove "
                      "%s/%s" SPKI_UNFINISHED_SUFFIX ".\n",
                      unfinished, s.folder, spki_cpu_model());

    const double patience = request->patience > 0 ? request->patience : DEFAULT_PATIENCE;
    status = spki_supervise(&s, sizeof s, patience, out, &outcome->deaths);
    outcome->records = s.records;
    outcome->busy = s.campaign.busy;
    if (outcome->deaths > 0)
        (void)fprintf(out, "WARNING: %d crashes or hangs; see above.\n", outcome->deaths);
    return status;
}
