/* One slab of consecutive rows for each part, eliminated in alternating directions:
 *
 *     ----->|<-----:----->|<-----
 *
 * Slabs start from the separators marked ':', which go first, and end at those marked '|', which go
 * last. So there are three stages whatever the number of parts, and nearly every row keeps the
 * earlier and later neighbours that it has in the natural order, along with its convergence. With
 * two parts this is van der Vorst's twisted factorisation.
 */
#include "lib/ordering/band.h"
#include "lib/ordering/ordering.h"

typedef enum { FIRST, INTERIOR, LAST, STAGES } stage;

typedef struct {
    const spki_crs *graph;
    spki_band band;
    int slabs;
    spki_schedule *schedule;
    int32_t separator_rows[SPKI_MAX_PARTS]; /* or -1 if an edge passes over the next slab */
} slicing;

static int32_t reach_of(const slicing *job, int64_t k)
{
    return job->band.sequence ? job->band.reach[k] : job->graph->col[job->graph->ptr[k + 1] - 1];
}

static spki_range slab_rows(const slicing *job, int slab)
{
    return job->band.sequence ? spki_share(job->graph->rows, slab, job->slabs)
                              : spki_share_rows(job->graph, slab, job->slabs);
}

/* A slab's separator is the rows that touch the next slab. */
static void count_separator(void *context, int slab)
{
    slicing *job = context;
    const spki_range rows = slab_rows(job, slab);
    int32_t count = 0, farthest = 0;
    for (int64_t k = rows.begin; k < rows.end && slab + 1 < job->slabs; k++) {
        const int32_t reach = reach_of(job, k);
        count += reach >= rows.end;
        farthest = reach > farthest ? reach : farthest;
    }
    const bool too_far = count > 0 && farthest >= slab_rows(job, slab + 1).end;
    job->separator_rows[slab] = too_far ? -1 : count;
}

static bool slabs_are_separated(slicing *job)
{
    spki_for_parts(job->slabs, count_separator, job);
    for (int slab = 0; slab < job->slabs; slab++)
        if (job->separator_rows[slab] < 0)
            return false;
    return true;
}

static stage separator_stage(int slab)
{
    return slab % 2 == 0 ? LAST : FIRST;
}

/* With two slabs nothing goes first, and with one nothing goes last. */
static int stage_number(const slicing *job, stage which)
{
    return (int)which - (job->slabs <= 2);
}

static void order_slab(void *context, int slab)
{
    const slicing *job = context;
    const spki_schedule *s = job->schedule;
    const spki_range rows = slab_rows(job, slab);
    const bool has_separator = job->separator_rows[slab] > 0;
    /* A search alone is better taken in reverse, so that every row has a later neighbour. */
    const bool ascends = slab % 2 == 0 && (job->slabs > 1 || !job->band.sequence);
    int64_t interior = spki_range_of(s, stage_number(job, INTERIOR), slab).begin;
    int64_t separator =
        has_separator ? spki_range_of(s, stage_number(job, separator_stage(slab)), slab).begin : 0;
    for (int64_t step = 0; step < rows.end - rows.begin; step++) {
        const int64_t k = ascends ? rows.begin + step : rows.end - 1 - step;
        const int32_t i = spki_band_row(&job->band, k);
        const int64_t rank =
            has_separator && reach_of(job, k) >= rows.end ? separator++ : interior++;
        s->order[rank] = i;
        s->rank[i] = (int32_t)rank;
    }
}

static spk_status cut_slabs(slicing *job, int parts)
{
    spki_schedule *out = job->schedule;
    job->slabs = parts;
    while (!slabs_are_separated(job))
        job->slabs -= (job->slabs + 3) / 4;
    *out = (spki_schedule){.n = job->graph->rows, .parts = parts};
    out->stages = job->slabs < STAGES ? job->slabs : STAGES;
    if (spki_schedule_allocate(out) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    int32_t *size = out->bound + 1;
    for (int slab = 0; slab < job->slabs; slab++) {
        const spki_range rows = slab_rows(job, slab);
        const int32_t separator = job->separator_rows[slab];
        size[stage_number(job, INTERIOR) * parts + slab] =
            (int32_t)(rows.end - rows.begin) - separator;
        if (separator > 0)
            size[stage_number(job, separator_stage(slab)) * parts + slab] = separator;
    }
    spki_schedule_accumulate(out);
    spki_for_parts(job->slabs, order_slab, job);
    return SPK_OK;
}

spk_status spki_order_subdomains(const spki_ordering_request *request, spki_schedule *out)
{
    slicing job = {.graph = request->graph, .schedule = out};
    spk_status status = spki_find_band(job.graph, request->renumber, &job.band);
    if (status == SPK_OK)
        status = cut_slabs(&job, request->parts);
    spki_band_free(&job.band);
    return status;
}
