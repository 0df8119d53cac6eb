#include "tuner/stress_problem.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "tuner/random.h"

enum { STRESSES = 6, STRAINS = 6, SHEAR_TERMS = 9, LAMBDA = 15, MU, Q };
enum { PERIOD = 1021, SAMPLES = 256, SPONGE_WIDTH = 20 };
static const float DT = 0.5F;

/* Values from 1/2 to 1 keep the stresses finite and normal, however often they are updated. */
static void fill(void *context, const spki_team *team)
{
    const spki_stress_problem *p = context;
    const spki_range mine = spki_share(p->elements, team->rank, team->size);
    for (int a = 0; a < SPKI_STRESS_ARRAYS; a++) {
        float pattern[PERIOD];
        for (int i = 0; i < PERIOD; i++)
            pattern[i] = (float)(1 + spki_random_at((uint64_t)a, (uint64_t)i)) / 2;
        for (int64_t at = mine.begin; at < mine.end; at += PERIOD)
            memcpy(p->data[a] + at, pattern,
                   (size_t)(mine.end - at < PERIOD ? mine.end - at : PERIOD) * sizeof *pattern);
    }
}

spk_status spki_stress_problem_open(spki_stress_problem *p, const int size[3], int halo,
                                    bool huge_pages)
{
    *p = (spki_stress_problem){.cells = 1, .elements = 1};
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int extent = size[axis] + 2 * halo;
        p->grid.upper[axis] = extent - 1;
        p->grid.first[axis] = halo;
        p->grid.last[axis] = halo + size[axis] - 1;
        p->cells *= size[axis];
        p->elements *= extent;
        longest = extent > longest ? extent : longest;
    }
    float **d = p->data, *g = p->profile = spki_alloc(longest, sizeof *g);
    for (int a = 0; a < SPKI_STRESS_ARRAYS; a++) {
        d[a] = huge_pages ? spki_alloc(p->elements, sizeof(float))
                          : malloc((size_t)p->elements * sizeof(float));
        if (!d[a] || !g)
            return SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory for %" PRId64 " cells", p->cells);
    }
    p->arrays = (spk_stress_arrays){d[0], d[1],  d[2],  d[3],  d[4],  d[5],  d[6],      d[7],  d[8],
                                    d[9], d[10], d[11], d[12], d[13], d[14], d[LAMBDA], d[MU], {0}};
    p->damping = (spk_damping){.gx = g, .gy = g, .gz = g, .q = d[Q]};
    spki_team_run(spki_threads_on_offer(0), fill, p);
    return spk_sponge_profile(longest, SPONGE_WIDTH, g);
}

void spki_stress_problem_close(spki_stress_problem *p)
{
    for (int a = 0; a < SPKI_STRESS_ARRAYS; a++)
        free(p->data[a]);
    free(p->profile);
}

spk_status spki_stress_problem_run(const spki_stress_problem *p)
{
    return spk_stress_update(&p->grid, DT, &p->arrays, &p->damping, &p->options);
}

typedef struct {
    int64_t at, next[3];
    double damping;
} cell;

/* The first eight are the range's corners. */
static cell sample_cell(const spki_stress_problem *p, int sample)
{
    const spk_grid *g = &p->grid;
    spki_random random = {(uint64_t)sample};
    cell c = {.damping = 1};
    int64_t stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int reach = g->last[axis] - g->first[axis];
        const int index = g->first[axis] + (sample < 8 ? (sample >> axis & 1) * reach
                                                       : spki_random_below(&random, reach + 1));
        c.at += index * stride;
        c.next[axis] = index < g->upper[axis] ? stride : 0;
        c.damping *= p->profile[index];
        stride *= g->upper[axis] + 1;
    }
    c.damping *= p->data[Q][c.at];
    return c;
}

void spki_stress_problem_reset(const spki_stress_problem *p)
{
    for (int sample = 0; sample < SAMPLES; sample++)
        for (int s = 0; s < STRESSES; s++)
            p->data[s][sample_cell(p, sample).at] = 1;
}

static double rate_of(const spki_stress_problem *p, const cell *c, int stress)
{
    double v[SPKI_STRESS_ARRAYS];
    for (int a = 0; a < SPKI_STRESS_ARRAYS; a++)
        v[a] = p->data[a][c->at];
    if (stress < 3)
        return v[LAMBDA] * (v[STRAINS] + v[STRAINS + 1] + v[STRAINS + 2]) +
               2 * v[MU] * v[STRAINS + stress];
    const int plane = stress - 3;
    const float *mu = p->data[MU] + c->at;
    const int64_t one = c->next[plane / 2], other = c->next[plane ? 2 : 1];
    const double mean = 4 / (1. / mu[0] + 1. / mu[one] + 1. / mu[other] + 1. / mu[one + other]);
    return (p->options.form == SPK_SHEAR_LOCAL ? v[MU] : mean) *
           (v[SHEAR_TERMS + 2 * plane] + v[SHEAR_TERMS + 2 * plane + 1]);
}

spk_status spki_stress_problem_check(const spki_stress_problem *p)
{
    for (int sample = 0; sample < SAMPLES; sample++) {
        const cell c = sample_cell(p, sample);
        for (int s = 0; s < STRESSES; s++) {
            const double wanted = (1 + DT * rate_of(p, &c, s)) * c.damping, got = p->data[s][c.at];
            if (!(fabs(got - wanted) <= 1e-5 * wanted))
                return SPKI_FAIL(SPK_UNSUPPORTED, "stress %d at element %" PRId64 " is %g, not %g",
                                 s, c.at, got, wanted);
        }
    }
    return SPK_OK;
}
