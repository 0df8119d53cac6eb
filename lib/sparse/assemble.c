/* A counting sort by row, then a sort within each row. Each part owns a range of rows and skips the
 * batches of slots that cannot touch it, so no two threads write one place and repeats are always
 * added in the order given. A source that is in order already is only counted and copied. */
#include "lib/sparse/assemble.h"

#include <string.h>

#include "lib/core/inline.h"
#include "lib/core/memory.h"
#include "lib/sparse/outline.h"

typedef struct {
    const spki_source *source;
    int parts;
    spki_outline outline;
    bool mirrors, mirrors_values;
    spki_crs *a;
    spki_value_map *map;
} assembly;

/* One part's pass over the source. It advances `next[row]` past each key of the part's rows, and
 * stores the keys unless `key` is NULL. */
typedef struct {
    const assembly *job;
    spki_range rows;
    int64_t *next;
    uint64_t *key;
} dealer;

static bool meets(spki_hull hull, spki_range range)
{
    return hull.most >= range.begin && hull.least < range.end;
}

/* Has no branch on an entry: in a shuffled source, none could be predicted. */
static int select_own(spki_range rows, const int32_t *row, int count, int32_t *own)
{
    const uint32_t begin = (uint32_t)rows.begin, length = (uint32_t)rows.end - begin;
    int kept = 0;
    for (int k = 0; k < count; k++) {
        own[kept] = k;
        kept += (uint32_t)row[k] - begin < length;
    }
    return kept;
}

/* Deals the entries that `own` lists, or without it the first `count`, or their mirror images. */
SPKI_ALWAYS_INLINE void deal_entries(dealer d, int64_t first_slot, const spki_batch *e,
                                     const int32_t *own, int count, bool mirrored)
{
    const int32_t *row = mirrored ? e->col : e->row, *col = mirrored ? e->row : e->col;
    const uint64_t blank = mirrored && !d.job->mirrors_values ? SPKI_ZERO_SLOT : 0;
    const bool has_blocks = d.job->source->has_blocks;
    for (int n = 0; n < count; n++) {
        const int k = own ? own[n] : n;
        if (mirrored && (row[k] == col[k] || (has_blocks && row[k] / 3 == col[k] / 3)))
            continue;
        const int64_t place = d.next[row[k]]++;
        if (d.key)
            d.key[place] =
                (uint64_t)col[k] << SPKI_SLOT_BITS | (uint64_t)(first_slot + e->slot[k]) | blank;
    }
}

SPKI_ALWAYS_INLINE void deal_batch(const dealer *d, const spki_batch_outline *b,
                                   const spki_batch *e, bool mirrored)
{
    const spki_hull hull = mirrored ? b->cols : b->rows;
    int32_t own[SPKI_BATCH];
    if (!meets(hull, d->rows) || (mirrored && !d->job->mirrors))
        return;
    if (hull.least >= d->rows.begin && hull.most < d->rows.end)
        deal_entries(*d, b->slot, e, NULL, e->count, mirrored);
    else
        deal_entries(*d, b->slot, e, own,
                     select_own(d->rows, mirrored ? e->col : e->row, e->count, own), mirrored);
}

/* What falls left of the diagonal comes first, so that an ordered triangle needs no sorting. */
static void deal(const dealer *d)
{
    const spki_outline *outline = &d->job->outline;
    spki_batch e;
    for (const spki_batch_outline *b = outline->batch; b < outline->batch + outline->count; b++) {
        if (!meets(b->rows, d->rows) && !(d->job->mirrors && meets(b->cols, d->rows)))
            continue;
        spki_decode(b, &e);
        if (!outline->has_lower)
            deal_batch(d, b, &e, true);
        deal_batch(d, b, &e, false);
        if (outline->has_lower)
            deal_batch(d, b, &e, true);
    }
}

static void count_keys(void *context, int part)
{
    const assembly *job = context;
    const spki_range mine = spki_share(job->source->rows, part, job->parts);
    int64_t *count = job->a->ptr + 1;
    memset(count + mine.begin, 0, (size_t)(mine.end - mine.begin) * sizeof *count);
    deal(&(dealer){job, mine, count, NULL});
}

/* The keys that have a later column than the key before. */
static int64_t count_rises(const uint64_t *key, int64_t count)
{
    int64_t rises = count > 0;
    for (int64_t k = 1; k < count; k++)
        rises += key[k] > (key[k - 1] | SPKI_ZERO_SLOT);
    return rises;
}

/* Leaves the number of distinct columns of row i in a->ptr[i + 1]. */
static void place_and_sort_keys(void *context, int part)
{
    const assembly *job = context;
    const spki_crs keys = {.rows = job->a->rows, .ptr = job->map->ptr};
    const spki_range mine = spki_share_rows(&keys, part, job->parts);
    const int64_t *start = keys.ptr;
    int64_t *next = job->a->ptr + 1;
    memcpy(next + mine.begin, start + mine.begin, (size_t)(mine.end - mine.begin) * sizeof *next);
    deal(&(dealer){job, mine, next, job->map->key});
    for (int64_t i = mine.begin; i < mine.end; i++) {
        uint64_t *key = job->map->key + start[i];
        const int64_t count = start[i + 1] - start[i];
        if ((next[i] = count_rises(key, count)) < count) {
            spki_sort_keys(key, count);
            next[i] = count_rises(key, count);
        }
    }
}

static void columns_of_keys(void *context, int part)
{
    const assembly *job = context;
    const spki_crs a = *job->a;
    const spki_value_map map = *job->map;
    const spki_range mine = spki_share_rows(&a, part, job->parts);
    if (!map.ptr) {
        const int64_t begin = a.ptr[mine.begin], end = a.ptr[mine.end];
#pragma omp simd
        for (int64_t e = begin; e < end; e++)
            a.col[e] = (int32_t)(map.key[e] >> SPKI_SLOT_BITS);
        return;
    }
    for (int64_t i = mine.begin; i < mine.end; i++) {
        int64_t e = a.ptr[i] - 1;
        int32_t last = -1;
        for (int64_t k = map.ptr[i]; k < map.ptr[i + 1]; k++) {
            const int32_t j = (int32_t)(map.key[k] >> SPKI_SLOT_BITS);
            e += j != last;
            a.col[e] = last = j;
        }
    }
}

static void columns_of_slots(void *context, int part)
{
    const assembly *job = context;
    const spki_range mine = spki_share(job->outline.count, part, job->parts);
    spki_batch e;
    for (int64_t index = mine.begin; index < mine.end; index++) {
        const spki_batch_outline *b = &job->outline.batch[index];
        spki_decode(b, &e);
        memcpy(job->a->col + b->slot, e.col, (size_t)e.count * sizeof *e.col);
    }
}

/* `sum` may be `count`; both have the count of row i at [i + 1]. */
static int64_t accumulate(int32_t rows, const int64_t *count, int64_t *sum)
{
    int64_t total = sum[0] = 0;
    for (int32_t i = 1; i <= rows; i++)
        sum[i] = total += count[i];
    return total;
}

/* Turns the counts of keys in a->ptr into counts of entries. */
static spk_status make_keys(assembly *job)
{
    const spki_crs *a = job->a;
    spki_value_map *map = job->map;
    map->ptr = spki_alloc(a->rows + 1, sizeof *map->ptr);
    if (map->ptr)
        map->key = spki_alloc(accumulate(a->rows, a->ptr, map->ptr), sizeof *map->key);
    if (!map->key)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->parts, place_and_sort_keys, job);
    return SPK_OK;
}

static spk_status build(assembly *job)
{
    spki_crs *a = job->a;
    spki_value_map *map = job->map;
    a->ptr = spki_alloc(a->rows + 1, sizeof *a->ptr);
    if (!a->ptr)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->parts, count_keys, job);
    const bool needs_keys = job->mirrors || !job->outline.in_order;
    if (needs_keys && make_keys(job) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    const int64_t entries = accumulate(a->rows, a->ptr, a->ptr);
    if (needs_keys && map->ptr[a->rows] == entries) {
        free(map->ptr);
        map->ptr = NULL;
    }
    a->col = spki_alloc(entries, sizeof *a->col);
    a->val = spki_alloc(entries, sizeof *a->val);
    if (!a->col || !a->val)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->parts, needs_keys ? columns_of_keys : columns_of_slots, job);
    return SPK_OK;
}

spki_source spki_source_of(const spki_crs *a, spki_mirroring mirroring)
{
    return (spki_source){.rows = a->rows,
                         .cols = a->cols,
                         .mirroring = mirroring,
                         .segments = 1,
                         .segment = {{.decode = spki_decode_crs,
                                      .slots = spki_entries(a),
                                      .val = a->val,
                                      .ptr = {a->ptr, true},
                                      .col = {a->col, false},
                                      .lines = a->rows}}};
}

spk_status spki_assemble(const spki_source *source, int parts, spki_crs *a, spki_value_map *map)
{
    *a = (spki_crs){.rows = (int32_t)source->rows, .cols = (int32_t)source->cols};
    assembly job = {.source = source, .parts = parts, .a = a, .map = map};
    spk_status status = spki_outline_source(source, parts, &job.outline);
    job.mirrors_values =
        source->mirroring != SPKI_AS_GIVEN && job.outline.has_lower != job.outline.has_upper;
    job.mirrors = job.mirrors_values || source->mirroring == SPKI_MIRROR_PATTERN;
    if (status == SPK_OK)
        status = build(&job);
    free(job.outline.batch);
    return status;
}
