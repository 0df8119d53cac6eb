#include "lib/autotune/searcher/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Along one dimension, points are correlated as 1 / (1 + distance). Across a fraction x of a range,
 * the distance is SMOOTH x^2 + ROUGH x: the first part carries trends, and the second detail. */
static const double BETWEEN_NAMES = 1, SMOOTH = 0.6, ROUGH = 0.08;

/* The share of the variance that parameters explain one by one. The rest is their interaction. */
static const double ADDITIVE = 0.5;

/* The scatter of one score about the model, as a fraction of the model's variance. */
static const double NOISE = 0.1, ROUNDING = 1e-4;

static const double GOOD = 0.2; /* the share of the known points that score under a half */
static const double WORST = 1;  /* the score of a rejected point, and of one far from all known */

static spki_known take_out(spki_model *model, int place)
{
    const spki_known taken = model->known[place];
    memmove(&model->known[place], &model->known[place + 1],
            (size_t)(--model->count - place) * sizeof taken);
    return taken;
}

void spki_model_learn(spki_model *model, const spki_point *point, double cost, uint64_t random_bits)
{
    enum { HALF = SPKI_MODEL_ROOM / 2 };
    spki_known known = {.point = *point, .least = INFINITY};
    int place = 0;
    while (place < model->count && memcmp(&model->known[place].point, point, sizeof *point) != 0)
        place++;
    if (place < model->count)
        known = take_out(model, place);
    else if (model->count == SPKI_MODEL_ROOM)
        (void)take_out(model, HALF + (int)(random_bits % HALF));
    known.costs[known.count++] = cost;
    known.least = isfinite(cost) ? fmin(known.least, cost) : INFINITY;

    for (place = model->count++; place > 0 && known.least < model->known[place - 1].least; place--)
        model->known[place] = model->known[place - 1];
    model->known[place] = known;
}

/* Maps costs onto [0, 1], steeply near the best. Neither a bad point nor an interrupted measurement
 * can then drown the differences between the good ones. Costs are quartered against overflow. */
static double score(const spki_known *known, double best, double good)
{
    if (isinf(known->least))
        return WORST;
    double sum = 0;
    for (int i = 0; i < known->count; i++) {
        const double excess = known->costs[i] / 4 - best / 4;
        sum += excess > 0 ? excess / (excess + (good / 4 - best / 4)) : 0;
    }
    return sum / known->count;
}

/* The cost that scores a half. */
static double good_cost(const spki_model *model)
{
    const double best = model->known[0].least;
    double good = best;
    for (int i = 1; i < model->count && isfinite(model->known[i].least); i++)
        if (i <= GOOD * model->count || good == best)
            good = model->known[i].least;
    return good;
}

/* Fills v with the point's correlations with the first `count` known ones. */
static void correlate(const spki_model *model, const spki_space *space, const spki_point *point,
                      int count, double v[])
{
    double product[SPKI_MODEL_ROOM];
    for (int i = 0; i < count; i++) {
        v[i] = 0;
        product[i] = 1 - ADDITIVE;
    }
    for (int d = 0; d < space->dimensions; d++) {
        const double step = 1 / fmax(1, space->count[d] - 1), share = ADDITIVE / space->dimensions;
        for (int i = 0; i < count; i++) {
            const double x = step * abs(point->at[d] - model->known[i].point.at[d]);
            const double distance =
                space->values[d] ? (SMOOTH * x + ROUGH) * x : BETWEEN_NAMES * (x > 0);
            const double alike = 1 / (1 + distance);
            v[i] += share * alike;
            product[i] *= alike;
        }
    }
    for (int i = 0; i < count; i++)
        v[i] += product[i];
}

static double dot(int count, const double x[], const double y[])
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

/* Solves L v = those correlations, and returns the share of the variance that they leave open. */
static double whiten(const spki_model *model, const spki_space *space, const spki_point *point,
                     int count, double v[])
{
    correlate(model, space, point, count, v);
    for (int i = 0; i < count; i++)
        v[i] = (v[i] - dot(i, model->factor[i], v)) / model->factor[i][i];
    return fmax(0, 1 - dot(count, v, v));
}

void spki_model_fit(spki_model *model, const spki_space *space, bool noisy)
{
    const double best = model->known[0].least, good = good_cost(model);
    for (int i = 0; i < model->count; i++) {
        const spki_known *known = &model->known[i];
        const double scatter = noisy ? NOISE / known->count : ROUNDING;
        double *row = model->factor[i];
        row[i] = sqrt(whiten(model, space, &known->point, i, row) + scatter);
        model->whitened[i] =
            (score(known, best, good) - WORST - dot(i, row, model->whitened)) / row[i];
    }
    model->variance = dot(model->count, model->whitened, model->whitened) / model->count;
}

double spki_model_hope(const spki_model *model, const spki_space *space, const spki_point *point,
                       double optimism)
{
    double v[SPKI_MODEL_ROOM];
    const double open = whiten(model, space, point, model->count, v);
    return WORST + dot(model->count, v, model->whitened) - optimism * sqrt(model->variance * open);
}
