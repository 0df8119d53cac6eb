/* The coarse level's part in an iteration. Each part's links touch only its own positions. */
#include "lib/iccg/coarse.h"

#include <string.h>

#include "kernels/untrapped.h"

static int parts_of(const spki_coarse *coarse)
{
    return coarse->sweeps->setup.schedule->parts;
}

static double *partial_of(const spki_coarse *coarse, int64_t part, int column)
{
    return coarse->partial + 2 * (part * SPKI_MAX_COLUMNS + column) * coarse->stride;
}

static double *cleared(const spki_coarse *coarse, double *vector)
{
    return memset(vector, 0, (size_t)coarse->matrix.n * sizeof *vector);
}

/* Adds the partial sums in order, solves for c, and returns c.(E c). */
static double solve(const spki_coarse *coarse, int column)
{
    double *c = cleared(coarse, coarse->latest + column * coarse->stride);
    for (int part = 0; part < parts_of(coarse); part++) {
        const double *partial = partial_of(coarse, part, column);
#pragma omp simd
        for (int k = 0; k < coarse->matrix.n; k++)
            c[k] += partial[k];
    }
    return spki_skyline_solve(&coarse->matrix, c);
}

static void subtract_links(const spki_coarse *coarse, const spki_team *team,
                           const spki_columns *index, void *const target[])
{
    const bool single = coarse->sweeps->single;
    const spki_range mine = spki_share(parts_of(coarse), team->rank, team->size);
    for (int64_t part = mine.begin; part < mine.end; part++) {
        const spki_links links = coarse->links[part];
        for (int k = 0; k < index->count; k++) {
            const double *c = coarse->latest + index->column[k] * coarse->stride;
            void *v = target[k];
            for (const spki_link *l = links.link; l < links.link + links.count; l++)
                spki_set_real(single, v, l->position,
                              spki_real_at(single, v, l->position) -
                                  l->value * (c[l->column] - c[l->row_aggregate]));
        }
    }
}

void spki_coarse_deflate(const spki_coarse *coarse, const spki_team *team,
                         const spki_columns *index, void *const direction[], void *const target[],
                         spki_sums *sums)
{
    const bool single = coarse->sweeps->single;
    const spki_range mine = spki_share(parts_of(coarse), team->rank, team->size);
    for (int64_t part = mine.begin; part < mine.end; part++) {
        const spki_links links = coarse->links[part];
        for (int k = 0; k < index->count; k++) {
            double *g = cleared(coarse, partial_of(coarse, part, index->column[k]));
            double *own = cleared(coarse, g + coarse->stride); /* apart, so that fewer sums wait */
            const void *v = direction[k];
            for (const spki_link *l = links.link; l < links.link + links.count; l++) {
                const double term = l->value * spki_real_at(single, v, l->position);
                g[l->column] += term;
                own[l->row_aggregate] -= term;
            }
            for (int j = 0; j < coarse->matrix.n; j++)
                g[j] += own[j];
        }
    }
    spki_team_barrier(team);
    for (int k = team->rank; k < index->count; k += team->size)
        sums->of[k][0] -= solve(coarse, index->column[k]);
    spki_team_barrier(team);
    subtract_links(coarse, team, index, target);
}

void spki_coarse_load(const spki_coarse *coarse, const spki_team *team, const spki_columns *index,
                      const double *const residual[], const double gain[], void *const loaded[])
{
    const spki_setup *setup = &coarse->sweeps->setup;
    const spki_range mine = spki_share(parts_of(coarse), team->rank, team->size);
    for (int part = (int)mine.begin; part < mine.end; part++) {
        const spki_range rows = spki_share_rows(setup->problem->a, part, parts_of(coarse));
        for (int k = 0; k < index->count; k++) {
            double *g = cleared(coarse, partial_of(coarse, part, index->column[k]));
            for (int64_t i = rows.begin; i < rows.end; i++)
                g[coarse->aggregate[i]] +=
                    copysign(gain[k], setup->factor->scale[i]) * residual[k][i];
        }
    }
    spki_team_barrier(team);
    for (int k = team->rank; k < index->count; k += team->size) {
        const int64_t at = index->column[k] * coarse->stride;
        (void)solve(coarse, index->column[k]);
        memcpy(coarse->correction + at, coarse->latest + at,
               (size_t)coarse->matrix.n * sizeof(double));
    }
    spki_team_barrier(team);
    subtract_links(coarse, team, index, loaded);
}

void spki_coarse_step(const spki_coarse *coarse, int column, double alpha)
{
    const int64_t at = column * coarse->stride;
    for (int k = 0; k < coarse->matrix.n; k++)
        coarse->correction[at + k] -= alpha * coarse->latest[at + k];
}

void spki_coarse_add(const spki_coarse *coarse, int column, double gain, spki_range rows, double *x)
{
    const double *correction = coarse->correction + column * coarse->stride, loss = 1 / gain;
    for (int64_t i = rows.begin; i < rows.end; i++)
        x[i] += correction[coarse->aggregate[i]] * loss;
}
