#include "lib/autotune/searcher/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Points are correlated as exp(-distance). These are the distances between two names, and between
 * the ends of an ordered dimension. */
static const double NAME_DISTANCE = 0.6, RANGE_DISTANCE = 1.0;

/* As fractions of the scores' variance. */
static const double NOISE = 0.03, ROUNDING = 1e-6;

void spki_model_learn(spki_model *model, const spki_trial *trial, uint64_t random_bits)
{
    enum { HALF = SPKI_MODEL_ROOM / 2 };
    if (model->count == SPKI_MODEL_ROOM) {
        const size_t forgotten = HALF + random_bits % HALF;
        memmove(&model->known[forgotten], &model->known[forgotten + 1],
                ((size_t)--model->count - forgotten) * sizeof *trial);
    }
    int place = model->count++;
    for (; place > 0 && trial->cost < model->known[place - 1].cost; place--)
        model->known[place] = model->known[place - 1];
    model->known[place] = *trial;
}

/* Costs mapped onto [0, 1], with the best at 0 and the median at a half: how bad the bad points are
 * must not drown the differences between the good ones. */
static void score(const spki_model *model, double scores[])
{
    int finite = 0;
    while (finite < model->count && isfinite(model->known[finite].cost))
        finite++;
    for (int i = 0; i < finite; i++) {
        const double best = model->known[0].cost / 4, excess = model->known[i].cost / 4 - best;
        scores[i] = excess > 0 ? excess / (excess + model->known[finite / 2].cost / 4 - best) : 0;
    }
    for (int i = finite; i < model->count; i++)
        scores[i] = 1;
}

/* Solves L v = the point's correlations with the first `count` known ones, and returns v . v. */
static double whiten(const spki_model *model, const spki_space *space, const spki_point *point,
                     int count, double v[])
{
    double explained = 0;
    for (int i = 0; i < count; i++) {
        double distance = 0;
        for (int d = 0; d < space->dimensions; d++) {
            const int apart = abs(point->at[d] - model->known[i].point.at[d]);
            distance += model->step[d] * (space->values[d] ? apart : apart > 0);
        }
        double sum = exp(-distance);
        for (int k = 0; k < i; k++)
            sum -= model->factor[i][k] * v[k];
        v[i] = sum / model->factor[i][i];
        explained += v[i] * v[i];
    }
    return explained;
}

void spki_model_fit(spki_model *model, const spki_space *space, bool noisy)
{
    const double shrink = fmin(1, 4.0 / space->dimensions);
    for (int d = 0; d < space->dimensions; d++)
        model->step[d] = shrink * (space->values[d] ? RANGE_DISTANCE / fmax(1, space->count[d] - 1)
                                                    : NAME_DISTANCE);
    double scores[SPKI_MODEL_ROOM] = {0};
    score(model, scores);
    model->mean = 0.5;
    model->variance = ROUNDING;
    for (int i = 0; i < model->count; i++) {
        double *row = model->factor[i], rest = scores[i] - model->mean;
        const double explained = whiten(model, space, &model->known[i].point, i, row);
        row[i] = sqrt(fmax(0, 1 - explained) + (noisy ? NOISE : ROUNDING));
        for (int k = 0; k < i; k++)
            rest -= row[k] * model->whitened[k];
        model->whitened[i] = rest / row[i];
        model->variance += model->whitened[i] * model->whitened[i] / model->count;
    }
}

double spki_model_promise(const spki_model *model, const spki_space *space, const spki_point *point)
{
    double v[SPKI_MODEL_ROOM], expected = model->mean;
    const double explained = whiten(model, space, point, model->count, v);
    for (int i = 0; i < model->count; i++)
        expected += v[i] * model->whitened[i];
    const double deviation = sqrt(model->variance * fmax(ROUNDING, 1 - explained));
    const double z = fmax(-30, -expected / deviation);
    return deviation * (z * erfc(-z / M_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}
