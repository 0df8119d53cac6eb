/* Each search's winner under the machine's roofs (Williams, Waterman and Patterson, 2009). */
#include <math.h>

#include "lib/core/memory.h"
#include "tuner/chart.h"
#include "tuner/report/html.h"
#include "tuner/report/sections.h"

/* The legend has room for no more. */
enum { MOST_OPERATIONS = 11, ROOFS = 2, CORNERS = 3 };

typedef struct {
    double *intensity, *rate; /* with room for every job */
    int points, series_count;
    spki_series series[MOST_OPERATIONS + ROOFS];
} plot;

static void add_operation(plot *p, const spki_section *operation, int threads)
{
    spki_series dots = {.name = operation->id->operation,
                        .x = p->intensity + p->points,
                        .y = p->rate + p->points,
                        .style = SPKI_DOTS};
    for (const spki_logged_job *job = operation->jobs; job < operation->jobs_end; job++) {
        const double seconds = spki_best_seconds(operation->log, job);
        if (job->id.threads != threads || !(job->flops > 0 && job->bytes > 0 && seconds > 0))
            continue;
        p->intensity[p->points] = job->flops / job->bytes;
        p->rate[p->points++] = 1e-9 * job->flops / seconds;
        dots.count++;
    }
    if (dots.count > 0 && p->series_count < MOST_OPERATIONS)
        p->series[p->series_count++] = dots;
}

static void draw(FILE *out, plot p, const spki_logged_tune *t)
{
    const double bandwidth = 1e-9 * fmax(t->bandwidth.read, t->bandwidth.update);
    double left = 1e-9 * t->peak / bandwidth / 2, right = 8 * left;
    for (int i = 0; i < p.points; i++) {
        left = fmin(left, p.intensity[i]);
        right = fmax(right, p.intensity[i]);
    }
    left = exp2(floor(log2(left)));
    right = exp2(ceil(log2(right)));
    double x[ROOFS][CORNERS], y[ROOFS][CORNERS];
    for (int roof = 0; roof < ROOFS; roof++) {
        const double peak = 1e-9 * t->peak * (ROOFS - roof);
        const double corners[CORNERS] = {left, peak / bandwidth, right};
        for (int i = 0; i < CORNERS; i++) {
            x[roof][i] = corners[i];
            y[roof][i] = fmin(peak, corners[i] * bandwidth);
        }
        p.series[p.series_count++] =
            (spki_series){roof ? "roof, double" : "roof, single", CORNERS, x[roof], y[roof],
                          roof ? SPKI_LIMIT : SPKI_DASHED_LIMIT};
    }
    char title[SPKI_NAME_ROOM];
    (void)snprintf(title, sizeof title, "On %d thread%s", t->threads, spki_plural(t->threads));
    const spki_chart chart = {
        title, {"operations per byte", true}, {"GFLOP/s", true}, p.series_count, p.series};
    spki_html(out, "<figure>");
    spki_write_charts(out, &chart, 1);
    spki_html(out, "</figure>\n");
}

spk_status spki_print_rooflines(FILE *out, const spki_section *machine)
{
    const int64_t jobs = machine->jobs ? machine->jobs_end - machine->jobs : 0;
    const spki_logged_tune *t = spki_roofs_below(machine, INT64_MAX);
    if (jobs == 0 || !t || t->threads == 0)
        return SPK_OK;
    double *values = spki_alloc(2 * jobs, sizeof *values);
    if (!values)
        return SPK_OUT_OF_MEMORY;
    spki_html(out, "<section><h3>Roofline</h3><p>Each dot is the winner of one search. Bytes are "
                   "the least that a run must move, so a problem that fits in cache can lie above "
                   "the slope of the memory's bandwidth.\n");
    for (; t && t->threads > 0; t = spki_roofs_below(machine, t->threads)) {
        plot p = {.intensity = values, .rate = values + jobs};
        for (spki_section rest = *machine, o; spki_next_section(&rest, spki_by_operation, &o);)
            add_operation(&p, &o, t->threads);
        if (t->peak > 0 && t->bandwidth.read > 0)
            draw(out, p, t);
    }
    spki_html(out, "</section>\n");
    free(values);
    return SPK_OK;
}
