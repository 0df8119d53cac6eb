/* The factor's diagonal holds the inverse of each pivot's root. */
#include "lib/iccg/skyline.h"

#include <math.h>

#include "kernels/untrapped.h"

static double dot(const double *x, const double *y, int count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (int k = 0; k < count; k++)
        sum += x[k] * y[k];
    return sum;
}

static double *entry(const spki_skyline *s, int i, int j)
{
    return s->value + (s->origin[i] + j);
}

int64_t spki_skyline_arrange(const spki_skyline *s)
{
    int64_t values = 0;
    for (int i = 0; i < s->n; i++) {
        s->origin[i] = values - s->first[i];
        values += i + 1 - s->first[i];
    }
    return values;
}

void spki_skyline_factor(const spki_skyline *s, const double *least_pivot)
{
    for (int i = 0; i < s->n; i++) {
        for (int j = s->first[i]; j <= i; j++) {
            const int from = s->first[i] > s->first[j] ? s->first[i] : s->first[j];
            const double rest =
                *entry(s, i, j) - dot(entry(s, i, from), entry(s, j, from), j - from);
            if (j < i)
                *entry(s, i, j) = rest * *entry(s, j, j);
            else
                *entry(s, i, i) = rest > least_pivot[i] ? 1 / sqrt(rest) : 0;
        }
    }
}

double spki_skyline_solve(const spki_skyline *s, double *g)
{
    for (int i = 0; i < s->n; i++) {
        const int from = s->first[i];
        g[i] = (g[i] - dot(entry(s, i, from), g + from, i - from)) * *entry(s, i, i);
    }
    const double energy = dot(g, g, s->n);
    for (int i = s->n - 1; i >= 0; i--) {
        const int from = s->first[i];
        const double *row = entry(s, i, from), solved = g[i] *= *entry(s, i, i);
#pragma omp simd
        for (int j = from; j < i; j++)
            g[j] -= row[j - from] * solved;
    }
    return energy;
}
