/* An operation's winners against size: a row for each series, and a column for each factor of four.
 */
#include <math.h>

#include "tuner/report/html.h"
#include "tuner/report/sections.h"

/* Sizes have 63 bits. */
enum { COLUMNS = 33 };

/* A gain this large gets the deepest colour. */
static const double DEEPEST_GAIN = 1.6;

typedef struct {
    double smallest;
    double low[COLUMNS], high[COLUMNS]; /* the sizes in each; `high` is zero if there are none */
} columns;

static double size_of(const spki_record *r)
{
    return fmax(1, (double)r->size);
}

static int column_of(const columns *c, const spki_record *r)
{
    return (int)lround(log2(size_of(r) / c->smallest) / 2);
}

static columns find_columns(const spki_section *s)
{
    columns c = {.smallest = HUGE_VAL};
    for (const spki_record *r = s->records; r < s->records_end; r++)
        c.smallest = fmin(c.smallest, size_of(r));
    for (const spki_record *r = s->records; r < s->records_end; r++) {
        const int i = column_of(&c, r);
        c.low[i] = c.high[i] > 0 ? fmin(c.low[i], size_of(r)) : size_of(r);
        c.high[i] = fmax(c.high[i], size_of(r));
    }
    return c;
}

static void print_winner(FILE *out, const spki_section *series, const spki_record *r)
{
    const spki_logged_job *job = spki_job_of(series, r);
    const double gain = spki_gain_of(r);
    spki_html(out, "<a title=\"size %l\"", r->size);
    if (job)
        spki_html(out, " href=\"#j%l\"", (int64_t)(job - series->log->jobs));
    if (*r->choices)
        spki_html(out, " style=\"--gain:%2\"><b>%2×</b> ",
                  fmax(0.1, fmin(1, log(gain) / log(DEEPEST_GAIN))), gain);
    else
        spki_html(out, " class=faint>");
    spki_html(out, "%c%s</a>", r->choices, r->smallest == r->largest ? " (this size only)" : "");
}

static void print_row(FILE *out, const spki_section *series, const columns *c)
{
    spki_html(out, "\n<tr><th>%s <small>%d thread%s</small>", series->id->shape,
              series->id->threads, spki_plural(series->id->threads));
    const spki_record *r = series->records;
    for (int i = 0; i < COLUMNS; i++) {
        if (c->high[i] > 0)
            spki_html(out, "<td>");
        for (; r < series->records_end && column_of(c, r) == i; r++)
            print_winner(out, series, r);
    }
}

void spki_print_winners(FILE *out, const spki_section *operation)
{
    if (operation->records == operation->records_end)
        return;
    const columns c = find_columns(operation);
    spki_html(out, "<h4>Winners against size</h4><div class=wide><table class=winners><tr><th>");
    for (int i = 0; i < COLUMNS; i++)
        if (c.high[i] > 0)
            spki_html(out, c.low[i] < c.high[i] ? "<th>%q to %q" : "<th>%q", c.low[i], c.high[i]);
    for (spki_section rest = *operation, s; spki_next_section(&rest, spki_by_series, &s);)
        if (s.records < s.records_end)
            print_row(out, &s, &c);
    spki_html(out, "</table></div>\n");
}
