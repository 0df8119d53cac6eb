/* The head of a machine type's part: the machine, the gains and the counters. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "tuner/report/html.h"
#include "tuner/report/sections.h"

typedef struct {
    int records, beaten;
    double mean, most;
} gains;

static gains sum_up(const spki_section *s)
{
    gains g = {.most = (double)NAN};
    double logarithms = 0;
    for (const spki_record *r = s->records; r < s->records_end; r++) {
        g.records++;
        g.beaten += *r->choices != '\0';
        g.most = fmax(g.most, spki_gain_of(r));
        logarithms += log(spki_gain_of(r));
    }
    g.mean = g.records ? exp(logarithms / g.records) : (double)NAN;
    return g;
}

static void print_hardware(FILE *out, const spki_logged_tune *t)
{
    const spki_topology *m = &t->topology;
    const time_t began = (time_t)t->time;
    struct tm utc;
    char date[SPKI_NAME_ROOM];
    (void)strftime(date, sizeof date, "%Y-%m-%d %H:%M UTC", gmtime_r(&began, &utc));
    spki_html(out,
              "<p>%d core%s, %d hardware thread%s, %d NUMA node%s. Caches: L1 %l KiB, L2 %l KiB, "
              "L3 %l KiB. Measured on %s.\n",
              m->cores, spki_plural(m->cores), m->hardware_threads,
              spki_plural(m->hardware_threads), m->numa_nodes, spki_plural(m->numa_nodes),
              m->l1_bytes / 1024, m->l2_bytes / 1024, m->l3_bytes / 1024, date);
}

static void print_effort(FILE *out, const spki_section *machine)
{
    int64_t tried = 0, wrong = 0;
    for (const spki_logged_job *job = machine->jobs; job < machine->jobs_end; job++)
        for (int64_t i = job->first; i < job->first + job->count; i++) {
            const spki_logged_contest *contest = &machine->log->contests[i];
            tried += contest->count;
            for (int64_t c = contest->first; c < contest->first + contest->count; c++)
                wrong += machine->log->candidates[c].verdict == SPKI_WRONG;
        }
    spki_html(out, "<li%s><b>%l</b>candidates tried; %l gave a wrong answer",
              wrong ? " class=wrong" : "", tried, wrong);
}

void spki_print_machine(FILE *out, const spki_section *machine)
{
    const spki_logged_tune *t = spki_roofs_below(machine, INT64_MAX);
    const gains g = sum_up(machine);
    if (t)
        print_hardware(out, t);
    else
        spki_html(out,
                  "<p>These results have no log, so only their winners and gains are known.\n");
    spki_html(out, "<ul class=tiles>");
    if (t && t->threads > 0)
        spki_html(out,
                  "<li><b>%0 GFLOP/s</b>measured peak in double, on %d thread%s"
                  "<li><b>%1 GB/s</b>read from memory; %1 GB/s in an update",
                  1e-9 * t->peak, t->threads, spki_plural(t->threads), 1e-9 * t->bandwidth.read,
                  1e-9 * t->bandwidth.update);
    if (g.records > 0)
        spki_html(out, "<li><b>%2×</b>mean gain; the default was beaten in %d of %d", g.mean,
                  g.beaten, g.records);
    if (t)
        print_effort(out, machine);
    spki_html(out, "</ul>\n");
}

void spki_print_gains(FILE *out, const spki_section *machine)
{
    const double scale = fmax(0.25, sum_up(machine).most - 1);
    spki_html(out, "<section><h3>Gain over the default</h3><p>The mean is geometric, and counts "
                   "the cases that the default won.<div class=wide><table class=figures>"
                   "<tr><th>Operation<th>Cases<th>Improved<th>Mean<th>Best<th>\n");
    for (spki_section rest = *machine, o; spki_next_section(&rest, spki_by_operation, &o);) {
        const gains g = sum_up(&o);
        spki_html(out,
                  "<tr><td><a href=\"#%s/%s/%s\">%s</a><td>%d<td>%d<td>%2×<td>%2×<td class=bar>",
                  o.id->cpu, o.id->isa, o.id->operation, o.id->operation, g.records, g.beaten,
                  g.mean, g.most);
        spki_html(out, "<i class=faster style=\"--a:0;--m:%0;--b:%0\"></i>\n",
                  100 * fmax(0, g.mean - 1) / scale, 100 * fmax(0, g.most - 1) / scale);
    }
    spki_html(out, "</table></div></section>\n");
}

static const spki_logged_job *largest_counted_job(const spki_section *s)
{
    const spki_logged_job *largest = NULL;
    for (const spki_logged_job *job = s->jobs; job < s->jobs_end; job++)
        if (job->counter_count > 0 && (!largest || job->id.size > largest->id.size))
            largest = job;
    return largest;
}

static void print_counter(FILE *out, const spki_logged_job *job, const char *name)
{
    for (const spki_logged_counter *c = job->counters; c < job->counters + job->counter_count; c++)
        if (strcmp(c->name, name) == 0 && !isnan(c->value)) {
            spki_html(out, "<td>%q", c->value);
            return;
        }
    spki_html(out, "<td class=faint>absent");
}

void spki_print_counters(FILE *out, const spki_section *machine)
{
    const spki_logged_job *columns = largest_counted_job(machine);
    if (!columns)
        return;
    spki_html(out, "<section><h3>Counters</h3><p>In one run of the winner of each operation's "
                   "largest case, summed over the threads. The task clock is in ns. An "
                   "absent counter is one that this machine or this build cannot read."
                   "<div class=wide><table class=figures><tr><th>Operation<th>Size<th>Time");
    for (int i = 0; i < columns->counter_count; i++)
        spki_html(out, "<th>%s", columns->counters[i].name);
    for (spki_section rest = *machine, o; spki_next_section(&rest, spki_by_operation, &o);) {
        const spki_logged_job *job = largest_counted_job(&o);
        if (!job)
            continue;
        spki_html(out, "\n<tr><td>%s <small>%s</small><td>%q<td>%t", job->id.operation,
                  job->id.shape, (double)job->id.size, spki_best_seconds(o.log, job));
        for (int i = 0; i < columns->counter_count; i++)
            print_counter(out, job, columns->counters[i].name);
    }
    spki_html(out, "</table></div></section>\n");
}
