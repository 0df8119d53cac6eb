/* The default search. After a few scattered points, it measures the one for which a model has most
 * hope, out of a pool that is drawn afresh for each step: variations on the leaders, and points
 * from anywhere. If costs are noisy, measured points compete with the pool for another turn. */
#include <limits.h>
#include <math.h>

#include "lib/autotune/searcher/method.h"
#include "lib/autotune/searcher/model.h"
#include "lib/core/memory.h"

enum { POOL = 64, DRAWS = 4 * POOL, LEADERS = 4, SCATTERED = 6 };

/* Its own budget is a fifth of the allowed points, within these limits. */
enum { LEAST_BUDGET = 64, BUDGET_PER_DIMENSION = 64, MOST_POINTS = 1 << 20 };

/* In standard deviations. The greater its reach, the more a search can afford to try the unknown.
 */
static const double LEAST_OPTIMISM = 0.5, MOST_OPTIMISM = 4;

typedef struct {
    spki_random random;
    spki_walk walk;
    spki_model model;
    double
        reach; /* log budget / log size: 1 if the budget covers the space, near 0 if it is vast */
} explorer;

static spk_status begin(spki_searcher *s)
{
    const double size = spki_space_size(&s->space);
    if (s->search.budget == INT_MAX) {
        const int most = BUDGET_PER_DIMENSION * s->space.dimensions;
        const int fifth = size > SPKI_WALK_LIMIT ? most : spki_space_count(&s->space, 5 * most) / 5;
        s->search.budget = fifth > LEAST_BUDGET ? fifth : LEAST_BUDGET;
    }
    s->ledger.room = (int)fmin(size, MOST_POINTS);
    explorer *e = s->state = spki_alloc_zeroed(1, sizeof *e);
    if (!e)
        return SPK_OUT_OF_MEMORY;
    e->random.state = s->search.seed;
    e->reach = log(fmin(s->search.budget, size)) / log(size + 1);
    return SPK_OK;
}

/* Changes one dimension, to a neighbouring value or to any, and returns which. */
static int vary(const spki_space *space, spki_random *random, spki_point *point)
{
    const int d = spki_random_below(random, space->dimensions), count = space->count[d];
    int index = spki_random_below(random, count);
    if (space->values[d] && spki_random_below(random, 2)) {
        const int by = (int)pow(fmax(1, count / 4.0), spki_random_unit(random));
        const int near = point->at[d] + (spki_random_below(random, 2) ? by : -by);
        index = near >= 0 && near < count ? near : index;
    }
    point->at[d] = index;
    return d;
}

static bool draw(const spki_searcher *s, explorer *e, bool anywhere, spki_point *point)
{
    int held = -1;
    if (anywhere) {
        *point = spki_space_draw(&s->space, &e->random);
    } else {
        const int leaders = e->model.count < LEADERS ? e->model.count : LEADERS;
        *point = e->model.known[spki_random_below(&e->random, leaders)].point;
        do
            held = vary(&s->space, &e->random, point);
        while (spki_random_below(&e->random, 2));
    }
    return spki_space_mend(&s->space, held, point) && spki_ledger_find(&s->ledger, point) < 0;
}

static void learn(spki_searcher *s, const spki_point *point, double cost)
{
    explorer *e = s->state;
    spki_model_learn(&e->model, point, cost, spki_random_bits(&e->random));
}

typedef struct {
    spki_point point;
    double hope;
} favourite;

static void consider(const spki_searcher *s, const explorer *e, const spki_point *point,
                     favourite *f)
{
    const double optimism = LEAST_OPTIMISM + (MOST_OPTIMISM - LEAST_OPTIMISM) * e->reach;
    const double hope = spki_model_hope(&e->model, &s->space, point, optimism);
    if (hope < f->hope)
        *f = (favourite){*point, hope};
}

static bool next(spki_searcher *s, spki_point *point)
{
    explorer *e = s->state;
    spki_model *model = &e->model;
    for (int i = 0; i < POOL && s->ledger.count < SCATTERED; i++)
        if (draw(s, e, true, point))
            return true;
    spki_model_fit(model, &s->space, s->search.noisy);
    favourite f = {.hope = INFINITY};
    int pooled = 0;
    for (int i = 0; i < DRAWS && pooled < POOL; i++) {
        if (draw(s, e, i % 3 == 0, point)) {
            consider(s, e, point, &f);
            pooled++;
        }
    }
    if (pooled == 0)
        return spki_searcher_walk(s, &e->walk, point);
    /* Until the search has come near the optimum, telling its leaders apart is a waste. */
    const bool confirming = s->search.noisy && s->spent >= (1 - e->reach) * s->search.budget;
    for (int i = 0; confirming && i < model->count; i++)
        if (model->known[i].count < SPKI_MODEL_SAMPLES && isfinite(model->known[i].least))
            consider(s, e, &model->known[i].point, &f);
    *point = f.point;
    return true;
}

const spki_method spki_by_model = {.begin = begin, .next = next, .learn = learn};
