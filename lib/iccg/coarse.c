/* The coarse level's part in an iteration. Each part's links touch only its own positions. */
#include "lib/iccg/coarse.h"

#include <string.h>

#include "kernels/untrapped.h"
#include "lib/iccg/host.h"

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

static double *latest_of(const spki_coarse *coarse, int column)
{
    return coarse->latest + column * coarse->stride;
}

static void add_parts(const spki_coarse *coarse, int column, double *c)
{
    (void)cleared(coarse, c);
    for (int part = 0; part < parts_of(coarse); part++) {
        const double *partial = partial_of(coarse, part, column);
#pragma omp simd
        for (int k = 0; k < coarse->matrix.n; k++)
            c[k] += partial[k];
    }
}

/* Adds the partial sums, in order, into each column's `latest`, in time for the thread that solves
 * for it. Across ranks, `sums` share their reduction unless they are NULL. */
static void add_up(const spki_coarse *coarse, const spki_team *team, const spki_columns *index,
                   spki_sums *sums)
{
    const spki_ranks *ranks = spki_ranks_of(coarse->sweeps->setup.problem->partition);
    const int64_t n = coarse->matrix.n;
    spki_team_barrier(team);
    if (!ranks) {
        for (int k = team->rank; k < index->count; k += team->size)
            add_parts(coarse, index->column[k], latest_of(coarse, index->column[k]));
        return;
    }
    if (team->rank == 0) {
        for (int k = 0; k < index->count; k++)
            add_parts(coarse, index->column[k], coarse->message + k * n);
        if (sums)
            spki_fold_sums(ranks, sums, parts_of(coarse), index->count, coarse->message,
                           index->count * n);
        else
            spki_fold(ranks, SPKI_SUM, coarse->message, index->count * n);
        for (int k = 0; k < index->count; k++)
            memcpy(latest_of(coarse, index->column[k]), coarse->message + k * n,
                   (size_t)n * sizeof(double));
    }
    spki_team_barrier(team);
}

static void subtract_links(const spki_coarse *coarse, const spki_team *team,
                           const spki_columns *index, void *const target[])
{
    const bool single = coarse->sweeps->single;
    const spki_range mine = spki_share(parts_of(coarse), team->rank, team->size);
    for (int64_t part = mine.begin; part < mine.end; part++) {
        const spki_links links = coarse->links[part];
        for (int k = 0; k < index->count; k++) {
            const double *c = latest_of(coarse, index->column[k]);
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
    add_up(coarse, team, index, sums);
    for (int k = team->rank; k < index->count; k += team->size)
        sums->of[k][0] -= spki_skyline_solve(&coarse->matrix, latest_of(coarse, index->column[k]));
    spki_team_barrier(team);
    subtract_links(coarse, team, index, target);
}

void spki_coarse_load(const spki_coarse *coarse, const spki_team *team, const spki_columns *index,
                      const double *const residual[], const double gain[], void *const loaded[])
{
    const spki_setup *setup = &coarse->sweeps->setup;
    const spki_range mine = spki_share(parts_of(coarse), team->rank, team->size);
    for (int part = (int)mine.begin; part < mine.end; part++) {
        const spki_range rows = spki_own_rows(setup->problem, part, parts_of(coarse));
        for (int k = 0; k < index->count; k++) {
            double *g = cleared(coarse, partial_of(coarse, part, index->column[k]));
            for (int64_t i = rows.begin; i < rows.end; i++)
                g[coarse->aggregate[i]] +=
                    copysign(gain[k], setup->factor->scale[i]) * residual[k][i];
        }
    }
    add_up(coarse, team, index, NULL);
    for (int k = team->rank; k < index->count; k += team->size) {
        const int64_t at = index->column[k] * coarse->stride;
        (void)spki_skyline_solve(&coarse->matrix, coarse->latest + at);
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
