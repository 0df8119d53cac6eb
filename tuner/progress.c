#include "tuner/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/clock.h"
#include "tuner/log.h"

static void show_candidate(void *data, const spki_region *region, const spki_candidate *candidate)
{
    static const char *const verdicts[] = {
        [SPKI_FASTER] = "faster", [SPKI_LEVEL] = "level", [SPKI_SLOWER] = "slower"};
    spki_progress *progress = data;
    progress->timed += candidate->rounds > 0;
    progress->wrong += candidate->verdict == SPKI_WRONG;
    if (!progress->verbose && candidate->verdict != SPKI_WRONG)
        return;
    (void)fprintf(progress->out, "    %9" PRId64 " %-40s ", region->key.size, candidate->choices);
    if (candidate->verdict == SPKI_WRONG)
        (void)fprintf(progress->out, "WRONG ANSWER, rejected: %s\n", spk_last_error());
    else if (candidate->verdict == SPKI_DECLINED)
        (void)fprintf(progress->out, "declined: %s\n", spk_last_error());
    else if (candidate->rounds == 0)
        (void)fputs("abandoned\n", progress->out);
    else
        (void)fprintf(progress->out, "%-6s %5.2fx  %10.4f ms  rounds: %d\n",
                      verdicts[candidate->verdict], 1 / candidate->ratio,
                      1e3 * candidate->seconds[candidate->rounds - 1], candidate->rounds);
}

void spki_start_progress(spki_progress *progress, FILE *out, double seconds, bool verbose)
{
    const double now = spki_seconds();
    *progress = (spki_progress){.session = {.deadline = now + seconds,
                                            .observe = show_candidate,
                                            .data = progress,
                                            .recount = spki_log_contest},
                                .out = out,
                                .verbose = verbose,
                                .start = now};
}

void spki_show_job(const spki_progress *progress, const spki_job *job, const char *shape,
                   int threads)
{
    (void)fprintf(progress->out, "[%4.0f of %g s] %s, %s, size about %" PRId64 ", %d thread%s\n",
                  spki_seconds() - progress->start, progress->session.deadline - progress->start,
                  job->family->operation, shape, job->size, threads, threads == 1 ? "" : "s");
    (void)fflush(progress->out);
}

void spki_note_unfinished(spki_progress *progress, spk_status status)
{
    if (status == SPK_STOPPED) {
        progress->out_of_time++;
        return;
    }
    progress->failed++;
    (void)fprintf(progress->out, "    FAILED, so this size and larger ones are left out: %s\n",
                  spk_last_error());
}

void spki_note_disturbed(const spki_progress *progress, double lost)
{
    (void)fprintf(progress->out,
                  "    DISTURBED: a thread had no core for %.0f%% of the time, so these timings "
                  "are dropped\n",
                  100 * lost);
}

void spki_note_busy(const spki_progress *progress, double lost)
{
    (void)fprintf(progress->out,
                  "WARNING: the cores are busy: other processes, a CPU quota or a hypervisor take "
                  "%.0f%% of the time.\nThe tune stops here, and keeps the earlier choices. Run it "
                  "again when the cores are free, or with a lower OMP_NUM_THREADS.\n",
                  100 * lost);
}

void spki_show_untuned(const spki_progress *progress, const spki_family *family)
{
    (void)fprintf(progress->out, "No job was finished for a family of %s.\n", family->operation);
}

static int in_reading_order(const void *first, const void *second)
{
    const spki_record *a = first, *b = second;
    int order = strcmp(a->operation, b->operation);
    if (order == 0)
        order = strcmp(a->shape, b->shape);
    if (order == 0)
        order = b->threads - a->threads;
    return order != 0 ? order : (a->size > b->size) - (a->size < b->size);
}

static void show_table(FILE *out, const spki_results *results)
{
    (void)fprintf(out, "\n%-9s %-16s %7s %10s %6s  %s\n", "operation", "shape", "threads", "size",
                  "gain", "winner");
    for (const spki_record *r = results->records; r < results->records + results->count; r++)
        (void)fprintf(out, "%-9s %-16s %7d %10" PRId64 " %5.2fx  %s\n", r->operation, r->shape,
                      r->threads, r->size, 100.0 / r->percent,
                      *r->choices ? r->choices : "default");
}

void spki_show_winners(const spki_progress *progress, spki_results *results)
{
    FILE *out = progress->out;
    int beaten = 0;
    for (int i = 0; i < results->count; i++)
        beaten += *results->records[i].choices != '\0';
    if (results->count > 0) {
        qsort(results->records, (size_t)results->count, sizeof *results->records, in_reading_order);
        show_table(out, results);
    }
    (void)fprintf(out,
                  "\nChecked and timed %d candidates in %.0f s. The default was beaten in %d of %d "
                  "cases.\n",
                  progress->timed, spki_seconds() - progress->start, beaten, results->count);
    if (progress->out_of_time > 0)
        (void)fputs("Larger sizes keep their earlier choices; a longer tune would reach them.\n",
                    out);
    if (progress->wrong > 0 || progress->failed > 0)
        (void)fprintf(out, "WARNING: %d wrong answers and %d failed jobs; see above.\n",
                      progress->wrong, progress->failed);
}
