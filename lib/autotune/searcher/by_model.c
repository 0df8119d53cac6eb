/* The default search. After a few scattered points, it measures the one that a model expects to
 * improve most on the best so far (Jones, Schonlau and Welch), out of a pool that is drawn afresh
 * for each step: variations on the leaders, and points from anywhere. */
#include <limits.h>
#include <math.h>

#include "lib/autotune/searcher/method.h"
#include "lib/autotune/searcher/model.h"
#include "lib/core/memory.h"

enum { POOL = 96, DRAWS = 4 * POOL, LEADERS = 4, SCATTERED = 6 };

/* Its own budget is a fifth of the allowed points, within these limits. */
enum { LEAST_BUDGET = 64, BUDGET_PER_DIMENSION = 64, MOST_POINTS = 1 << 20 };

typedef struct {
    spki_random random;
    spki_walk walk;
    spki_model model;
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

static bool next(spki_searcher *s, spki_point *point)
{
    explorer *e = s->state;
    spki_model_learn(&e->model, &s->ledger.trials[s->ledger.count - 1],
                     spki_random_bits(&e->random));
    for (int i = 0; i < POOL && s->ledger.count < SCATTERED; i++)
        if (draw(s, e, true, point))
            return true;
    spki_model_fit(&e->model, &s->space, s->search.noisy);
    int pooled = 0;
    double greatest = 0;
    for (int i = 0; i < DRAWS && pooled < POOL; i++) {
        spki_point drawn;
        if (!draw(s, e, i % 3 == 0, &drawn))
            continue;
        const double promise = spki_model_promise(&e->model, &s->space, &drawn);
        if (pooled++ == 0 || promise > greatest) {
            greatest = promise;
            *point = drawn;
        }
    }
    return pooled > 0 || spki_searcher_walk(s, &e->walk, point);
}

const spki_method spki_by_model = {.begin = begin, .next = next};
