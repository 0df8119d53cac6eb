/* Building the coarse level: its aggregates, W and E. */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/iccg/coarse.h"
#include "lib/ordering/aggregates.h"

enum { LEAST_AGGREGATE = 32 };

spk_status spki_coarse_create(spki_coarse *coarse, const spki_sweeps *sweeps)
{
    const spki_problem *problem = sweeps->setup.problem;
    const spki_crs *a = problem->a;
    const int parts = sweeps->setup.schedule->parts;
    /* One thread solves with E, which for m aggregates holds about m^(5/3) entries in three
     * dimensions and m^(3/2) in two. That should take a small share of an iteration. */
    const double power = spki_is_planar(&problem->survey) ? 2.0 / 3 : 3.0 / 5;
    const double wanted =
        fmin(pow((double)spki_entries(a) / (20.0 * parts), power), SPKI_MAX_AGGREGATES / 2.0);
    const int32_t size = (int32_t)fmin(a->rows, fmax(LEAST_AGGREGATE, a->rows / wanted));
    *coarse = (spki_coarse){.sweeps = sweeps};
    coarse->aggregate = spki_alloc(a->rows, sizeof *coarse->aggregate);
    coarse->links = spki_alloc_zeroed(parts, sizeof *coarse->links);
    int count = 0;
    if (!coarse->aggregate || !coarse->links ||
        spki_find_aggregates(a, problem->survey.diagonal, size, coarse->aggregate, &count) !=
            SPK_OK)
        return SPK_OUT_OF_MEMORY;

    /* Element 0 of every coarse vector stands for the rows in no aggregate, and solves to zero. */
    coarse->matrix.n = count + 1;
    coarse->stride = (count + 8) / 8 * 8;
    coarse->matrix.first = spki_alloc(count + 1, sizeof *coarse->matrix.first);
    coarse->matrix.origin = spki_alloc(count + 1, sizeof *coarse->matrix.origin);
    coarse->latest =
        spki_alloc((2 + 2 * (int64_t)parts) * SPKI_MAX_COLUMNS * coarse->stride, sizeof(double));
    if (!coarse->matrix.first || !coarse->matrix.origin || !coarse->latest)
        return SPK_OUT_OF_MEMORY;
    coarse->correction = coarse->latest + SPKI_MAX_COLUMNS * coarse->stride;
    coarse->partial = coarse->correction + SPKI_MAX_COLUMNS * coarse->stride;
    return SPK_OK;
}

/* Where aggregates are mostly surface, as on a graph with no geometry, W is no shorter than A. */
static int64_t most_links(const spki_coarse *coarse)
{
    const spki_setup *setup = &coarse->sweeps->setup;
    return spki_entries(setup->problem->a) / 2 / setup->schedule->parts +
           4 * (int64_t)coarse->matrix.n + 1024;
}

/* Appends row i of W, and returns the new end. `slot` has room for every aggregate. */
static spki_link *link_row(const spki_coarse *coarse, int32_t i, spki_link *first, int32_t *slot)
{
    const spki_setup *setup = &coarse->sweeps->setup;
    const spki_crs a = *setup->problem->a;
    const uint16_t *aggregate = coarse->aggregate, own = aggregate[i];
    const int32_t position = coarse->sweeps->layout.position[i];
    const double scale = setup->factor->scale[i];
    double sum = 0, magnitude = 0;
    int32_t count = 0;
    for (int64_t e = a.ptr[i]; e < a.ptr[i + 1]; e++) {
        const uint16_t other = aggregate[a.col[e]];
        sum += a.val[e];
        magnitude += fabs(a.val[e]);
        if (other == own)
            continue;
        if (slot[other] >= count || first[slot[other]].column != other)
            first[slot[other] = count++] = (spki_link){position, other, own, 0};
        first[slot[other]].value += scale * a.val[e];
    }
    if (!spki_is_balanced(sum, magnitude, 0))
        first[count++] = (spki_link){position, SPKI_NO_AGGREGATE, own, -scale * sum};
    return first + count;
}

static void link_part(void *context, int part)
{
    const spki_coarse *coarse = context;
    const spki_schedule *s = coarse->sweeps->setup.schedule;
    const spki_crs *a = coarse->sweeps->setup.problem->a;
    const spki_layout *layout = &coarse->sweeps->layout;
    spki_links *links = &coarse->links[part];
    const spki_link *full = links->link + most_links(coarse) - coarse->matrix.n;
    spki_link *end = links->link;
    int32_t *slot = (int32_t *)(links->link + most_links(coarse));
    memset(slot, 0, (size_t)coarse->matrix.n * sizeof *slot);
    for (int stage = 0; stage < s->stages; stage++) {
        const spki_range span = layout->span[(int64_t)stage * s->parts + part];
        for (int64_t k = span.begin; k < span.end && end < full; k++) {
            spki_prefetch_rows(a, layout->row_at, k, span.end, true);
            if (layout->row_at[k] >= 0)
                end = link_row(coarse, layout->row_at[k], end, slot);
        }
    }
    links->count = end < full ? end - links->link : -1;
}

/* Returns the number of values in E, or -1 if W is incomplete. */
static int64_t find_skyline(const spki_coarse *coarse)
{
    int *first = coarse->matrix.first;
    for (int i = 0; i < coarse->matrix.n; i++)
        first[i] = i;
    for (int part = 0; part < coarse->sweeps->setup.schedule->parts; part++) {
        const spki_links links = coarse->links[part];
        if (links.count < 0)
            return -1;
        for (const spki_link *l = links.link; l < links.link + links.count; l++)
            if (l->column != SPKI_NO_AGGREGATE && l->column < first[l->row_aggregate])
                first[l->row_aggregate] = l->column;
    }
    return spki_skyline_arrange(&coarse->matrix);
}

static void factor_matrix(const spki_coarse *coarse)
{
    const spki_setup *setup = &coarse->sweeps->setup;
    const spki_skyline *e = &coarse->matrix;
    const int32_t *row_at = coarse->sweeps->layout.row_at;
    for (int part = 0; part < setup->schedule->parts; part++) {
        const spki_links links = coarse->links[part];
        for (const spki_link *l = links.link; l < links.link + links.count; l++) {
            const int64_t origin = e->origin[l->row_aggregate];
            const double value = l->value / fabs(setup->factor->scale[row_at[l->position]]);
            e->value[origin + l->row_aggregate] -= value;
            if (l->column != SPKI_NO_AGGREGATE && l->column < l->row_aggregate)
                e->value[origin + l->column] += value;
        }
    }
    /* The last pivot of a floating piece is nothing but the rounding errors of its rows' sums. */
    double *least_pivot = memset(coarse->latest, 0, (size_t)e->n * sizeof(double));
    for (int32_t i = 0; i < setup->schedule->n; i++)
        least_pivot[coarse->aggregate[i]] += 1e-11 * fabs(setup->problem->survey.diagonal[i]);
    least_pivot[SPKI_NO_AGGREGATE] = INFINITY;
    spki_skyline_factor(e, least_pivot);
}

spk_status spki_coarse_fill(spki_coarse *coarse)
{
    const spki_setup *setup = &coarse->sweeps->setup;
    coarse->aggregates = 0;
    for (spki_links *links = coarse->links; links < coarse->links + setup->schedule->parts;
         links++) {
        /* The room past the links is link_row()'s. */
        if (!links->link)
            links->link = spki_alloc(most_links(coarse) + coarse->matrix.n, sizeof *links->link);
        if (!links->link)
            return SPK_OUT_OF_MEMORY;
    }
    spki_for_parts(setup->schedule->parts, link_part, coarse);
    const int64_t values = find_skyline(coarse);
    if (values < 0 || values > spki_entries(setup->problem->a) / 2)
        return SPK_OK;
    free(coarse->matrix.value);
    coarse->matrix.value = spki_alloc_zeroed(values, sizeof *coarse->matrix.value);
    if (!coarse->matrix.value)
        return SPK_OUT_OF_MEMORY;
    factor_matrix(coarse);
    coarse->aggregates = coarse->matrix.n - 1;
    return SPK_OK;
}

void spki_coarse_free(spki_coarse *coarse)
{
    for (int part = 0; coarse->links && part < coarse->sweeps->setup.schedule->parts; part++)
        free(coarse->links[part].link);
    free(coarse->links);
    free(coarse->aggregate);
    free(coarse->matrix.first);
    free(coarse->matrix.origin);
    free(coarse->matrix.value);
    free(coarse->latest);
}
