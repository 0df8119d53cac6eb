/* An operation's jobs: each search's path, which unfolds into the time of every candidate. */
#include <math.h>
#include <string.h>

#include "tuner/log.h"
#include "tuner/report/html.h"
#include "tuner/report/sections.h"

/* A path's picture, in pixels. The default's time is half way up, and twice that is the top. */
enum { PATH_WIDTH = 200, PATH_HEIGHT = 32 };

typedef struct {
    const spki_candidate *first, *end;
} entrants;

static entrants entrants_of(const spki_log *log, int64_t contest)
{
    const spki_logged_contest *c = &log->contests[contest];
    if (c->count == 0)
        return (entrants){0};
    return (entrants){&log->candidates[c->first], &log->candidates[c->first + c->count]};
}

/* As the contest judged it: round by round, which cancels drift. NaN if they shared no round. */
static double ratio_to(const spki_candidate *incumbent, const spki_candidate *challenger)
{
    spki_candidate ratios = {0};
    for (int i = 0; i < challenger->rounds && i < incumbent->rounds; i++)
        if (incumbent->seconds[i] > 0)
            ratios.seconds[ratios.rounds++] = challenger->seconds[i] / incumbent->seconds[i];
    return spki_median_seconds(&ratios);
}

static double height_of(double cost)
{
    return PATH_HEIGHT * fmax(0, fmin(1, (1 - log2(cost)) / 2));
}

static int64_t end_of_search(const spki_logged_job *job)
{
    return job->first + (job->has_winner ? job->searched : job->count);
}

/* Either a dot for each challenger, or the line of the incumbent. */
static void trace(FILE *out, const spki_log *log, const spki_logged_job *job, bool dots)
{
    double steps = 0, step = 0, incumbent = 1;
    for (int64_t i = job->first; i < end_of_search(job); i++)
        steps += fmax(0, (double)log->contests[i].count - 1);
    for (int64_t i = job->first; i < end_of_search(job); i++) {
        const entrants e = entrants_of(log, i);
        double best = incumbent;
        for (const spki_candidate *c = e.first; c != e.end; c++) {
            const double cost = incumbent * ratio_to(e.first, c);
            step += c != e.first;
            if (c == e.first || !(cost > 0))
                continue;
            const double x = PATH_WIDTH * step / (steps + 1);
            const bool leads = c->verdict == SPKI_FASTER && cost < best;
            best = leads ? cost : best;
            if (dots || leads)
                spki_html(out, dots ? "M%0 %0h0" : "H%0V%0", x, height_of(cost));
        }
        incumbent = best;
    }
}

static void print_path(FILE *out, const spki_log *log, const spki_logged_job *job)
{
    spki_html(out, "<svg viewBox=\"0 -2 %d %d\"><path d=\"", PATH_WIDTH, PATH_HEIGHT + 4);
    trace(out, log, job, true);
    spki_html(out, "\"/><path d=\"M0 %0", height_of(1));
    trace(out, log, job, false);
    spki_html(out, "H%d\"/></svg>", PATH_WIDTH);
}

static void print_summary(FILE *out, const spki_section *s, const spki_logged_job *job)
{
    const spki_record *record = spki_record_of(s, job), *id = &job->id;
    const double seconds = spki_best_seconds(s->log, job);
    spki_html(out, "<summary><span>%s <small>%q, %d thread%s</small></span>", id->shape,
              (double)id->size, id->threads, spki_plural(id->threads));
    if (job->is_survey) {
        spki_html(out, "<span>survey of the whole table</span></summary>");
        return;
    }
    print_path(out, s->log, job);
    spki_html(out, "<span>%t", seconds);
    if (job->flops > 0 && seconds > 0)
        spki_html(out, " <small>%q GFLOP/s</small>", 1e-9 * job->flops / seconds);
    if (!job->has_winner)
        spki_html(out, "</span><span class=faint>unfinished");
    else if (record && *record->choices && strcmp(record->choices, id->choices) == 0)
        spki_html(out, "</span><span><b>%2×</b> %c", spki_gain_of(record), id->choices);
    else
        spki_html(out, "</span><span class=faint>%c%s", id->choices,
                  *id->choices ? " (not kept)" : "");
    spki_html(out, "</span></summary>");
}

/* What the challenger changes, since the rest is in the row above it. */
static void print_change(FILE *out, const char *before, const char *list)
{
    const char *separator = "";
    for (spki_setting setting; spki_next_setting(&list, &setting);) {
        char value[SPKI_NAME_ROOM];
        if (spki_find_choice(before, setting.parameter, value) && strcmp(value, setting.value) == 0)
            continue;
        spki_html(out, "%s%s=%s", separator, setting.parameter, setting.value);
        separator = ", ";
    }
}

static void print_times(FILE *out, const spki_candidate *incumbent, const spki_candidate *c,
                        double scale)
{
    const double median = spki_median_seconds(c);
    double low = median, high = median;
    for (int i = 0; i < c->rounds; i++) {
        low = fmin(low, c->seconds[i]);
        high = fmax(high, c->seconds[i]);
    }
    spki_html(out, c->rounds > 1 ? "<td>%t<td>%0%%" : "<td>%t<td>", median,
              100 * (high - low) / median);
    spki_html(out, "<td>%d<td>%2×<td class=bar><i style=--a:%0;--m:%0;--b:%0></i>", c->rounds,
              1 / ratio_to(incumbent, c), fmin(100, 100 * low / scale),
              fmin(100, 100 * median / scale), fmin(100, 100 * high / scale));
}

static void print_contest(FILE *out, entrants e, bool is_survey, double scale)
{
    for (const spki_candidate *c = e.first; c != e.end; c++) {
        const bool is_incumbent = c == e.first && c->verdict == SPKI_LEVEL;
        const bool is_plain = is_survey && c->verdict == SPKI_UNDECIDED;
        const char *verdict = is_incumbent ? "incumbent"
                              : is_plain   ? "timed"
                                           : spki_verdict_name((int)c->verdict);
        spki_html(out, "\n<tr class=%s><td>", verdict);
        if (c == e.first || !*c->choices)
            spki_html(out, "%c", c->choices);
        else
            print_change(out, e.first->choices, c->choices);
        spki_html(out, "<td>%s", verdict);
        if (spki_median_seconds(c) > 0)
            print_times(out, e.first, c, scale);
    }
}

/* The bars of a search share a scale, which a few hopeless candidates may run off. */
static double scale_for(entrants e)
{
    return e.first ? 2 * spki_median_seconds(e.first) : 0;
}

static void print_job(FILE *out, const spki_section *s, const spki_logged_job *job)
{
    const spki_log *log = s->log;
    spki_html(out, "<details>");
    print_summary(out, s, job);
    spki_html(out,
              "<div class=wide id=j%l><table class=tries><tr><th>Candidate<th>Verdict<th>Median"
              "<th>Spread<th>Rounds<th>Speed<th>",
              (int64_t)(job - log->jobs));
    for (int64_t i = job->first; i < job->first + job->count; i++) {
        const bool confirms = i >= end_of_search(job);
        if (confirms)
            spki_html(out, "\n<tr><th colspan=7>Confirmation at size %q",
                      (double)log->contests[i].size);
        print_contest(out, entrants_of(log, i), job->is_survey,
                      scale_for(entrants_of(log, confirms ? i : job->first)));
    }
    spki_html(out, "</table>");
    for (int i = 0; i < job->counter_count; i++)
        if (!isnan(job->counters[i].value))
            spki_html(out, "<small>%s %q</small> ", job->counters[i].name, job->counters[i].value);
    spki_html(out, "</div></details>\n");
}

void spki_print_searches(FILE *out, const spki_section *operation)
{
    if (operation->jobs == operation->jobs_end)
        return;
    spki_html(out,
              "<details class=searches><summary>Searches and every candidate's time (%l)</summary>"
              "<p>A path has a dot for each candidate, in the order tried, and a line for the best "
              "so far. It starts from the default, and lower is faster. Open one for the times: a "
              "bar spans the rounds, with a mark at the median.\n",
              (int64_t)(operation->jobs_end - operation->jobs));
    for (const spki_logged_job *job = operation->jobs; job < operation->jobs_end; job++)
        print_job(out, operation, job);
    spki_html(out, "</details>\n");
}
