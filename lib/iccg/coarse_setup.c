/* Building the coarse level: its aggregates, W and E. */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/iccg/coarse.h"
#include "lib/ordering/aggregates.h"

enum { LEAST_AGGREGATE = 32 };

static const spki_ranks *ranks_of(const spki_coarse *coarse)
{
    return spki_ranks_of(coarse->sweeps->setup.problem->partition);
}

/* The work that a coarse solve may always have, since ranks wait about as long for a reduction. */
static double allowance(const spki_problem *problem)
{
    return 8000 * log2(spki_rank_count(problem));
}

/* One thread solves with E, which for m aggregates holds about m^(5/3) entries in three dimensions
 * and m^(3/2) in two. That should take a small share of an iteration. */
static int32_t aggregate_size(const spki_coarse *coarse)
{
    const spki_setup *setup = &coarse->sweeps->setup;
    const spki_problem *problem = setup->problem;
    const spki_range own = spki_own_range(problem);
    const double parts = spki_fold_one(ranks_of(coarse), SPKI_SUM, setup->schedule->parts);
    const double power = spki_is_planar(&problem->survey) ? 2.0 / 3 : 3.0 / 5;
    const double wanted =
        fmin(pow((double)spki_total_entries(problem) / (20 * parts) + allowance(problem), power),
             SPKI_MAX_AGGREGATES / 2.0);
    return (int32_t)fmin((double)(own.end - own.begin),
                         fmax(LEAST_AGGREGATE, (double)spki_total_rows(problem) / wanted));
}

/* Continues the numbering from rank to rank, for as long as it fits. */
static spk_status number_across_ranks(const spki_coarse *coarse, int *count)
{
    const spki_partition *p = coarse->sweeps->setup.problem->partition;
    int64_t before;
    const spk_status status = spki_sum_before(p->ranks, *count, &before);
    if (status != SPK_OK)
        return status;
    for (uint16_t *a = coarse->aggregate + p->own.begin; a < coarse->aggregate + p->own.end; a++)
        if (*a != SPKI_NO_AGGREGATE)
            *a = *a + before < SPKI_MAX_AGGREGATES ? (uint16_t)(*a + before) : SPKI_NO_AGGREGATE;
    spki_update_ghosts(p, coarse->aggregate, sizeof *coarse->aggregate);
    *count = (int)fmin(spki_fold_one(p->ranks, SPKI_SUM, *count), SPKI_MAX_AGGREGATES - 1);
    return SPK_OK;
}

spk_status spki_coarse_create(spki_coarse *coarse, const spki_sweeps *sweeps)
{
    const spki_problem *problem = sweeps->setup.problem;
    const int parts = sweeps->setup.schedule->parts;
    *coarse = (spki_coarse){.sweeps = sweeps};
    const int32_t size = aggregate_size(coarse);
    coarse->aggregate = spki_alloc(problem->a->rows, sizeof *coarse->aggregate);
    coarse->links = spki_alloc_zeroed(parts, sizeof *coarse->links);
    int count = 0;
    spk_status status = SPK_OUT_OF_MEMORY;
    if (coarse->aggregate && coarse->links)
        status = spki_find_aggregates(problem->a, spki_own_range(problem), problem->survey.diagonal,
                                      size, coarse->aggregate, &count);
    status = spki_agree(ranks_of(coarse), status);
    if (status == SPK_OK && problem->partition)
        status = number_across_ranks(coarse, &count);
    if (status != SPK_OK)
        return status;

    /* Element 0 of every coarse vector stands for the rows in no aggregate, and solves to zero. */
    coarse->matrix.n = count + 1;
    coarse->stride = (count + 8) / 8 * 8;
    coarse->matrix.first = spki_alloc(count + 1, sizeof *coarse->matrix.first);
    coarse->matrix.origin = spki_alloc(count + 1, sizeof *coarse->matrix.origin);
    coarse->latest =
        spki_alloc((4 + 2 * (int64_t)parts) * SPKI_MAX_COLUMNS * coarse->stride, sizeof(double));
    if (!coarse->matrix.first || !coarse->matrix.origin || !coarse->latest)
        return spki_agree(ranks_of(coarse), SPK_OUT_OF_MEMORY);
    coarse->correction = coarse->latest + SPKI_MAX_COLUMNS * coarse->stride;
    coarse->message = coarse->correction + SPKI_MAX_COLUMNS * coarse->stride;
    coarse->partial = coarse->message + 2 * SPKI_MAX_COLUMNS * coarse->stride;
    return spki_agree(ranks_of(coarse), SPK_OK);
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
        for (int64_t k = span.begin; k < span.end && end < full && !spki_is_foreign(s, stage);
             k++) {
            spki_prefetch_rows(a, layout->row_at, k, span.end, true, NULL);
            if (layout->row_at[k] >= 0)
                end = link_row(coarse, layout->row_at[k], end, slot);
        }
    }
    links->count = end < full ? end - links->link : -1;
}

/* Returns the number of values in E, or -1 if W is incomplete. */
static int64_t find_skyline(const spki_coarse *coarse)
{
    double *first = coarse->latest; /* in the type that ranks can fold */
    for (int i = 0; i < coarse->matrix.n; i++)
        first[i] = i;
    for (int part = 0; part < coarse->sweeps->setup.schedule->parts; part++) {
        const spki_links links = coarse->links[part];
        if (links.count < 0)
            first[SPKI_NO_AGGREGATE] = -1;
        for (int64_t k = 0; k < links.count; k++) {
            const spki_link l = links.link[k];
            if (l.column != SPKI_NO_AGGREGATE && l.column < first[l.row_aggregate])
                first[l.row_aggregate] = l.column;
        }
    }
    spki_fold(ranks_of(coarse), SPKI_LEAST, first, coarse->matrix.n);
    for (int i = 0; i < coarse->matrix.n; i++)
        coarse->matrix.first[i] = (int)first[i];
    return first[SPKI_NO_AGGREGATE] < 0 ? -1 : spki_skyline_arrange(&coarse->matrix);
}

static void factor_matrix(const spki_coarse *coarse, int64_t values)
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
    const spki_range own = spki_own_range(setup->problem);
    for (int64_t i = own.begin; i < own.end; i++)
        least_pivot[coarse->aggregate[i]] += 1e-11 * fabs(setup->problem->survey.diagonal[i]);
    spki_fold(ranks_of(coarse), SPKI_SUM, e->value, values);
    spki_fold(ranks_of(coarse), SPKI_SUM, least_pivot, e->n);
    least_pivot[SPKI_NO_AGGREGATE] = INFINITY;
    spki_skyline_factor(e, least_pivot);
}

spk_status spki_coarse_fill(spki_coarse *coarse)
{
    const spki_setup *setup = &coarse->sweeps->setup;
    coarse->aggregates = 0;
    spk_status status = SPK_OK;
    for (spki_links *links = coarse->links; links < coarse->links + setup->schedule->parts;
         links++) {
        /* The room past the links is link_row()'s. */
        if (!links->link)
            links->link = spki_alloc(most_links(coarse) + coarse->matrix.n, sizeof *links->link);
        status = links->link ? status : SPK_OUT_OF_MEMORY;
    }
    status = spki_agree(ranks_of(coarse), status);
    if (status != SPK_OK)
        return status;
    spki_for_parts(setup->schedule->parts, link_part, coarse);
    const int64_t values = find_skyline(coarse);
    const int64_t entries =
        spki_mean_share(setup->problem->partition, spki_total_entries(setup->problem));
    if (values < 0 || values > entries / 2 + (int64_t)(10 * allowance(setup->problem)))
        return SPK_OK;
    free(coarse->matrix.value);
    coarse->matrix.value = spki_alloc_zeroed(values, sizeof *coarse->matrix.value);
    status = spki_agree(ranks_of(coarse), coarse->matrix.value ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK)
        return status;
    factor_matrix(coarse, values);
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
