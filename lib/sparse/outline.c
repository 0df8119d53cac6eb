#include "lib/sparse/outline.h"

#include <inttypes.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"

typedef struct {
    const spki_source *source;
    int parts;
    spki_outline *outline;
} outlining;

/* Each lane has a hull of its own, so that no comparison waits for the one before. */
static spki_hull hull_of(const int32_t *number, int count)
{
    enum { LANES = 16 };
    int32_t low[LANES], high[LANES];
    for (int i = 0; i < LANES; i++)
        low[i] = INT32_MAX, high[i] = -1;
    for (int k = 0; k < count; k += LANES) {
        const int lanes = (int)least(count - k, LANES);
#pragma omp simd
        for (int i = 0; i < lanes; i++) {
            low[i] = number[k + i] < low[i] ? number[k + i] : low[i];
            high[i] = number[k + i] > high[i] ? number[k + i] : high[i];
        }
    }
    spki_hull hull = {INT32_MAX, -1};
    for (int i = 0; i < LANES; i++)
        hull = (spki_hull){low[i] < hull.least ? low[i] : hull.least,
                           high[i] > hull.most ? high[i] : hull.most};
    return hull;
}

static int64_t position(const spki_batch *e, int k)
{
    return (int64_t)e->row[k] * (INT64_C(1) << 32) + e->col[k];
}

static bool is_in_order(const spki_batch *e)
{
    int falls = 0;
#pragma omp simd reduction(| : falls)
    for (int k = 1; k < e->count; k++)
        falls |= (e->row[k] < e->row[k - 1]) |
                 ((e->row[k] == e->row[k - 1]) & (e->col[k] <= e->col[k - 1]));
    return !falls;
}

/* A block on the diagonal reaches two places from it, and any other further. */
static bool any_exceeds(const int32_t *these, const int32_t *those, int count, bool has_blocks)
{
    const int32_t reach = has_blocks ? 2 : 0;
    int found = 0;
#pragma omp simd reduction(| : found)
    for (int k = 0; k < count; k++)
        found |= these[k] - reach > those[k];
    return found;
}

static void outline_batches(void *context, int part)
{
    const outlining *job = context;
    const spki_range mine = spki_share(job->outline->count, part, job->parts);
    const bool has_blocks = job->source->has_blocks;
    bool has_lower = false, has_upper = false, in_order = true; /* once settled, not asked again */
    spki_batch e;
    for (int64_t index = mine.begin; index < mine.end; index++) {
        spki_batch_outline *b = &job->outline->batch[index];
        spki_decode(b, &e);
        b->rows = hull_of(e.row, e.count);
        b->cols = hull_of(e.col, e.count);
        b->has_lower = has_lower = has_lower || any_exceeds(e.row, e.col, e.count, has_blocks);
        b->has_upper = has_upper = has_upper || any_exceeds(e.col, e.row, e.count, has_blocks);
        b->in_order = in_order = in_order && e.count == b->count && is_in_order(&e);
        if (in_order) {
            b->front = position(&e, 0);
            b->back = position(&e, e.count - 1);
        }
    }
}

/* The message has the caller's own numbers, which a decoder may have cut short. */
static spk_status refuse_batch(const spki_source *source, const spki_batch_outline *b)
{
    spki_batch e;
    spki_decode(b, &e);
    int k = 0;
    while (e.row[k] >= 0 && e.row[k] < source->rows && e.col[k] >= 0 && e.col[k] < source->cols)
        k++;
    const spki_segment *s = b->segment;
    const int base = source->base;
    const int64_t slot = b->first + e.slot[k];
    const int64_t row = s->row.data ? spki_index_at(s->row, slot) : e.row[k] + base;
    const int64_t col = source->has_blocks ? 3 * (spki_index_at(s->col, slot / 9) - base) + base
                                           : spki_index_at(s->col, slot);
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "index out of range: row %" PRId64 " has an entry in column %" PRId64
                     ", but rows run from %d to %" PRId64 " and columns from %d to %" PRId64
                     "; check the index base and the size",
                     row, col, base, source->rows - 1 + base, base, source->cols - 1 + base);
}

static spk_status cut_into_batches(const spki_source *source, spki_outline *outline)
{
    for (int s = 0; s < source->segments; s++)
        outline->count += (source->segment[s].slots + SPKI_BATCH - 1) / SPKI_BATCH;
    spki_batch_outline *next = outline->batch = spki_alloc(outline->count, sizeof *next);
    if (!next)
        return SPK_OUT_OF_MEMORY;
    int64_t slot = 0;
    for (const spki_segment *s = source->segment; s < source->segment + source->segments; s++) {
        for (int64_t first = 0; first < s->slots; first += SPKI_BATCH)
            *next++ = (spki_batch_outline){.segment = s,
                                           .first = first,
                                           .slot = slot + first,
                                           .count = (int)least(s->slots - first, SPKI_BATCH)};
        slot += s->slots;
    }
    return SPK_OK;
}

spk_status spki_outline_source(const spki_source *source, int parts, spki_outline *outline)
{
    const bool both = source->has_both_triangles;
    *outline = (spki_outline){.has_lower = both, .has_upper = both, .in_order = true};
    const spk_status status = cut_into_batches(source, outline);
    if (status != SPK_OK)
        return status;
    spki_for_parts(parts, outline_batches, &(outlining){source, parts, outline});
    for (int64_t index = 0; index < outline->count; index++) {
        const spki_batch_outline *b = &outline->batch[index];
        if (b->rows.least < 0 || b->rows.most >= source->rows || b->cols.least < 0 ||
            b->cols.most >= source->cols)
            return refuse_batch(source, b);
        outline->has_lower |= b->has_lower;
        outline->has_upper |= b->has_upper;
        outline->in_order &= b->in_order && (index == 0 || b[-1].back < b->front);
    }
    return SPK_OK;
}
