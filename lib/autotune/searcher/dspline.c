/* d-Spline (Tanaka, Katagiri and Yuba): the f that minimises
 *     ||y - f at the measured points||^2 + 0.01 ||second differences of f||^2. */
#include <math.h>
#include <string.h>

#include "lib/autotune/searcher/line.h"

enum { FIRST_SAMPLES = 4, AGREEING_FITS = 3 };

static const double SMOOTHING = 0.1; /* the root of the weight above */

/* Rotates the equation row . f[i .. i+2] = y into a banded triangular system, whose right-hand side
 * is `fit`. The normal equations would square a condition number that grows as count^2. */
static void add_equation(spki_line *line, int i, double row[3], double y)
{
    for (; i < line->count && (row[0] != 0 || row[1] != 0 || row[2] != 0); i++) {
        double *r = &line->scratch[3 * (size_t)i];
        const double norm = hypot(r[0], row[0]);
        const double cosine = norm > 0 ? r[0] / norm : 1, sine = norm > 0 ? row[0] / norm : 0;
        r[0] = norm;
        for (int k = 1; k < 3; k++) {
            row[k - 1] = cosine * row[k] - sine * r[k];
            r[k] = cosine * r[k] + sine * row[k];
        }
        row[2] = 0;
        const double kept = cosine * line->fit[i] + sine * y;
        y = cosine * y - sine * line->fit[i];
        line->fit[i] = kept;
    }
}

/* Needs two measured points. */
static void fit(const spki_searcher *s, spki_line *line)
{
    const int n = line->count;
    memset(line->fit, 0, (size_t)n * sizeof *line->fit);
    memset(line->scratch, 0, 3 * (size_t)n * sizeof *line->scratch);
    for (int i = 0; i < n; i++) {
        if (line->trial[i] >= 0)
            add_equation(line, i, (double[3]){1}, s->ledger.trials[line->trial[i]].cost);
        if (i + 2 < n)
            add_equation(line, i, (double[3]){SMOOTHING, -2 * SMOOTHING, SMOOTHING}, 0);
    }
    for (int i = n - 1; i >= 0; i--) {
        const double *r = &line->scratch[3 * (size_t)i];
        for (int k = 1; k < 3 && i + k < n; k++)
            line->fit[i] -= r[k] * line->fit[i + k];
        line->fit[i] /= r[0];
    }
}

static int most_curved(const spki_line *line)
{
    int most = spki_line_untried(line);
    double greatest = 0;
    for (int i = 1; i + 1 < line->count; i++) {
        const double curvature = fabs(line->fit[i - 1] - 2 * line->fit[i] + line->fit[i + 1]);
        if (line->trial[i] == SPKI_UNTRIED && curvature > greatest) {
            greatest = curvature;
            most = i;
        }
    }
    return most;
}

static int rule(const spki_searcher *s, spki_line *line)
{
    if (line->step < FIRST_SAMPLES)
        return spki_line_sample(line, line->step++, FIRST_SAMPLES);
    if (spki_line_measured(line) < 2)
        return spki_line_untried(line);
    fit(s, line);
    const int minimum = spki_line_minimum(line);
    line->agreed = minimum == line->minimum ? line->agreed + 1 : 1;
    line->minimum = minimum;
    if (line->trial[minimum] == SPKI_UNTRIED)
        return minimum;
    return line->agreed >= AGREEING_FITS ? -1 : most_curved(line);
}

static bool next(spki_searcher *s, spki_point *point)
{
    return spki_line_next(s, rule, point);
}

const spki_method spki_by_dspline = {.begin = spki_line_begin, .next = next};
