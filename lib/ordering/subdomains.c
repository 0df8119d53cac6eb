/* One slab of consecutive rows for each part, eliminated in alternating directions:
 *
 *     ----->|<-----:----->|<-----
 *
 * Slabs start from the separators marked ':', which go first, and end at those marked '|', which go
 * last. So there are three stages whatever the number of parts, and nearly every row keeps the
 * earlier and later neighbours that it has in the natural order, along with its convergence. With
 * two parts this is van der Vorst's twisted factorisation.
 */
#include "lib/core/memory.h"
#include "lib/ordering/ordering.h"

typedef enum { FIRST, INTERIOR, LAST, STAGES } stage;

typedef struct {
    const spki_crs *graph;
    int slabs;
    spki_schedule *schedule;
    int32_t separator_rows[SPKI_MAX_PARTS]; /* or -1 if an edge passes over the next slab */
} slicing;

/* A slab's separator is the rows that touch the next slab. */
static int32_t last_neighbor(const spki_crs *g, int64_t row)
{
    return g->ptr[row + 1] > g->ptr[row] ? g->col[g->ptr[row + 1] - 1] : 0;
}

static void count_separator(void *context, int slab)
{
    slicing *job = context;
    const spki_crs *g = job->graph;
    const spki_range rows = spki_share_rows(g, slab, job->slabs);
    int32_t count = 0, farthest = 0;
    for (int64_t i = rows.begin; i < rows.end && slab + 1 < job->slabs; i++) {
        const int32_t j = last_neighbor(g, i);
        count += j >= rows.end;
        farthest = j > farthest ? j : farthest;
    }
    const bool too_far = count > 0 && farthest >= spki_share_rows(g, slab + 1, job->slabs).end;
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
    const spki_range rows = spki_share_rows(job->graph, slab, job->slabs);
    const bool has_separator = job->separator_rows[slab] > 0;
    int64_t interior = spki_range_of(s, stage_number(job, INTERIOR), slab).begin;
    int64_t separator =
        has_separator ? spki_range_of(s, stage_number(job, separator_stage(slab)), slab).begin : 0;
    for (int64_t k = 0; k < rows.end - rows.begin; k++) {
        const int64_t i = slab % 2 == 0 ? rows.begin + k : rows.end - 1 - k;
        const bool separates = has_separator && last_neighbor(job->graph, i) >= rows.end;
        const int64_t rank = separates ? separator++ : interior++;
        s->order[rank] = (int32_t)i;
        s->rank[i] = (int32_t)rank;
    }
}

spk_status spki_order_subdomains(const spki_ordering_request *request, spki_schedule *out)
{
    slicing job = {.graph = request->graph, .slabs = request->parts, .schedule = out};
    while (!slabs_are_separated(&job))
        job.slabs -= (job.slabs + 3) / 4;

    *out = (spki_schedule){.n = job.graph->rows, .parts = request->parts};
    out->stages = job.slabs < STAGES ? job.slabs : STAGES;
    if (spki_schedule_allocate(out) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    int32_t *size = out->bound + 1;
    for (int slab = 0; slab < job.slabs; slab++) {
        const spki_range rows = spki_share_rows(job.graph, slab, job.slabs);
        const int32_t separator = job.separator_rows[slab];
        size[stage_number(&job, INTERIOR) * out->parts + slab] =
            (int32_t)(rows.end - rows.begin) - separator;
        if (separator > 0)
            size[stage_number(&job, separator_stage(slab)) * out->parts + slab] = separator;
    }
    for (int64_t r = 0; r < spki_range_count(out); r++)
        out->bound[r + 1] += out->bound[r];
    spki_for_parts(job.slabs, order_slab, &job);
    return SPK_OK;
}
