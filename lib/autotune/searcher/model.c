#include "lib/autotune/searcher/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"

/* Points are correlated as exp(-distance). These are the distances between two names, and between
 * the ends of an ordered dimension. */
static const double NAME_DISTANCE = 0.6, RANGE_DISTANCE = 1.0;

/* As fractions of the scores' variance. A noisy fit takes the likeliest of these noises. */
static const double NOISES[] = {0.03, 0.15, 0.6}, ROUNDING = 1e-6;

static const double MEAN = 0.5; /* the score expected far from all that is known */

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

/* Returns the log likelihood of the scores, but for a constant. */
static double factorise(spki_model *model, const spki_space *space, const double scores[],
                        double noise)
{
    double likelihood = 0;
    model->variance = ROUNDING;
    for (int i = 0; i < model->count; i++) {
        double *row = model->factor[i], rest = scores[i] - MEAN;
        const double explained = whiten(model, space, &model->known[i].point, i, row);
        row[i] = sqrt(fmax(0, 1 - explained) + noise);
        for (int k = 0; k < i; k++)
            rest -= row[k] * model->whitened[k];
        model->whitened[i] = rest / row[i];
        model->variance += model->whitened[i] * model->whitened[i] / model->count;
        likelihood -= log(row[i]);
    }
    return likelihood - model->count * log(model->variance) / 2;
}

static double predict(const spki_model *model, const spki_space *space, const spki_point *point,
                      double *deviation)
{
    double v[SPKI_MODEL_ROOM], expected = MEAN;
    const double explained = whiten(model, space, point, model->count, v);
    for (int i = 0; i < model->count; i++)
        expected += v[i] * model->whitened[i];
    *deviation = sqrt(model->variance * fmax(ROUNDING, 1 - explained));
    return expected;
}

void spki_model_fit(spki_model *model, const spki_space *space, bool noisy)
{
    const double shrink = fmin(1, 4.0 / space->dimensions);
    for (int d = 0; d < space->dimensions; d++)
        model->step[d] = shrink * (space->values[d] ? RANGE_DISTANCE / fmax(1, space->count[d] - 1)
                                                    : NAME_DISTANCE);
    double scores[SPKI_MODEL_ROOM] = {0}, noise = ROUNDING, likeliest = -INFINITY;
    score(model, scores);
    for (int i = 0; noisy && i < SPKI_COUNT(NOISES); i++) {
        const double likelihood = factorise(model, space, scores, NOISES[i]);
        noise = likelihood > likeliest ? NOISES[i] : noise;
        likeliest = fmax(likeliest, likelihood);
    }
    (void)factorise(model, space, scores, noise);

    model->best = 1;
    for (int i = 0; i < model->count; i++) {
        double deviation;
        model->best = fmin(model->best, predict(model, space, &model->known[i].point, &deviation));
    }
}

double spki_model_promise(const spki_model *model, const spki_space *space, const spki_point *point)
{
    double deviation;
    const double gain = model->best - predict(model, space, point, &deviation);
    const double z = fmax(-30, gain / deviation);
    return deviation * (z * erfc(-z / M_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}
