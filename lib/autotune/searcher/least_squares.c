/* Fits a polynomial in the parameter's value to samples, and measures its minimum, as ABCLibScript
 * does (Katagiri, Kise, Honda and Yuba). */
#include <math.h>

#include "lib/autotune/searcher/line.h"
#include "lib/core/status.h"

enum { USUAL_ORDER = 2, MAX_ORDER = 16 };

static spk_status begin(spki_searcher *s)
{
    spki_search *search = &s->search;
    if (search->order < 0 || search->order > MAX_ORDER)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "least squares takes an order of 1 to %d, not %d",
                         MAX_ORDER, search->order);
    if (search->sample_count < 0 || (search->sample_count > 0 && !search->samples))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "least squares was not given its %d samples",
                         search->sample_count);
    if (search->order == 0)
        search->order = USUAL_ORDER;
    return spki_line_begin(s);
}

/* A sum over the polynomials that are orthogonal on the measured points, by Forsythe's three-term
 * recurrence, so there is no system to solve. Needs two measured points. */
static void fit(const spki_searcher *s, spki_line *line)
{
    const int n = line->count, order = (int)fmin(s->search.order, spki_line_measured(line) - 1);
    double *x = line->scratch, *p = x + n, *before = p + n, norm_before = 1;
    for (int i = 0; i < n; i++) {
        x[i] = (line->values[i] - line->values[0]) / (line->values[n - 1] - line->values[0]);
        p[i] = 1;
        before[i] = line->fit[i] = 0;
    }
    for (int degree = 0; degree <= order; degree++) {
        double norm = 0, moment = 0, share = 0;
        for (int i = 0; i < n; i++) {
            if (line->trial[i] < 0)
                continue;
            norm += p[i] * p[i];
            moment += x[i] * p[i] * p[i];
            share += (s->ledger.trials[line->trial[i]].cost - line->fit[i]) * p[i];
        }
        if (norm == 0)
            return;
        for (int i = 0; i < n; i++) {
            const double after = (x[i] - moment / norm) * p[i] - norm / norm_before * before[i];
            line->fit[i] += share / norm * p[i];
            before[i] = p[i];
            p[i] = after;
        }
        norm_before = norm;
    }
}

static int index_of(const spki_line *line, double value)
{
    for (int i = 0; i < line->count; i++)
        if (line->values[i] == value)
            return i;
    return -1;
}

/* Where the caller's samples are too few for the order, evenly spaced ones make up for them. */
static int rule(const spki_searcher *s, spki_line *line)
{
    const int given = s->search.sample_count, spaced = s->search.order + 3;
    while (line->step < given) {
        const int index = index_of(line, s->search.samples[line->step++]);
        if (index >= 0)
            return index;
    }
    if (line->step == given && spki_line_measured(line) > s->search.order)
        line->step += spaced;
    if (line->step < given + spaced)
        return spki_line_sample(line, line->step++ - given, spaced);
    if (spki_line_measured(line) < 2)
        return spki_line_untried(line);
    if (line->agreed && line->trial[line->minimum] != SPKI_BARRED)
        return -1;
    fit(s, line);
    line->agreed = 1;
    return line->minimum = spki_line_minimum(line);
}

static bool next(spki_searcher *s, spki_point *point)
{
    return spki_line_next(s, rule, point);
}

const spki_method spki_by_least_squares = {.begin = begin, .next = next};
