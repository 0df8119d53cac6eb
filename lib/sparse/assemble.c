/* A counting sort by row, then a sort within each row. Each part owns a range of rows and skips the
 * batches of slots that cannot touch it, so no two threads write one place and repeats are always
 * added in the order given. */
#include "lib/sparse/assemble.h"

#include <inttypes.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "spkernels/matrix.h"

enum { BATCH = 1024, SLOT_BITS = 34 };

#define ZERO_SLOT ((UINT64_C(1) << SLOT_BITS) - 1)

_Static_assert(SPK_MAX_ENTRIES < ZERO_SLOT && SPK_MAX_ROWS < UINT64_C(1) << (64 - SLOT_BITS),
               "a key holds a column and a slot");

typedef struct {
    const spki_segment *segment;
    int64_t first, slot; /* within the segment, and within the source */
    int count;
    int64_t least_row, most_row, least_col, most_col;
    bool has_lower, has_upper;
} batch;

typedef struct {
    const spki_source *source;
    int parts;
    int64_t batches;
    batch *batch;
    bool mirrors, mirrors_values;
    spki_crs *a;
    spki_value_map *map;
} assembly;

/* -1 below the diagonal, 1 above, 0 on it. */
static int side_of(const spki_source *source, int64_t row, int64_t col)
{
    if (source->has_blocks)
        return (col / 3 > row / 3) - (col / 3 < row / 3);
    return (col > row) - (col < row);
}

static void survey_batches(void *context, int part)
{
    const assembly *job = context;
    const spki_range mine = spki_share(job->batches, part, job->parts);
    int64_t row[BATCH], col[BATCH];
    for (int64_t index = mine.begin; index < mine.end; index++) {
        batch b = job->batch[index];
        b.segment->decode(b.segment, b.first, b.count, row, col);
        b.least_row = b.least_col = INT64_MAX;
        b.most_row = b.most_col = -1;
        for (int k = 0; k < b.count; k++) {
            if (row[k] == SPKI_NO_ROW)
                continue;
            b.least_row = row[k] < b.least_row ? row[k] : b.least_row;
            b.most_row = row[k] > b.most_row ? row[k] : b.most_row;
            b.least_col = col[k] < b.least_col ? col[k] : b.least_col;
            b.most_col = col[k] > b.most_col ? col[k] : b.most_col;
            const int side = side_of(job->source, row[k], col[k]);
            b.has_lower |= side < 0;
            b.has_upper |= side > 0;
        }
        job->batch[index] = b;
    }
}

static spk_status check_batch(const spki_source *source, const batch *b)
{
    if (b->least_row >= 0 && b->least_col >= 0 && b->most_row < source->rows &&
        b->most_col < source->cols)
        return SPK_OK;
    int64_t row[BATCH], col[BATCH];
    b->segment->decode(b->segment, b->first, b->count, row, col);
    int k = 0;
    while (row[k] == SPKI_NO_ROW ||
           (row[k] >= 0 && row[k] < source->rows && col[k] >= 0 && col[k] < source->cols))
        k++;
    const int base = source->base;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "index out of range: row %" PRId64 " has an entry in column %" PRId64
                     ", but rows run from %d to %" PRId64 " and columns from %d to %" PRId64
                     "; check the index base and the size",
                     row[k] + base, col[k] + base, base, source->rows - 1 + base, base,
                     source->cols - 1 + base);
}

static spk_status survey(assembly *job)
{
    const spki_source *source = job->source;
    job->batches = 0;
    for (int s = 0; s < source->segments; s++)
        job->batches += (source->segment[s].slots + BATCH - 1) / BATCH;
    job->batch = spki_alloc_zeroed(job->batches, sizeof *job->batch);
    if (!job->batch)
        return SPK_OUT_OF_MEMORY;
    batch *next = job->batch;
    int64_t slot = 0;
    for (const spki_segment *s = source->segment; s < source->segment + source->segments; s++) {
        for (int64_t first = 0; first < s->slots; first += BATCH) {
            const int count = s->slots - first < BATCH ? (int)(s->slots - first) : BATCH;
            *next++ = (batch){.segment = s, .first = first, .slot = slot + first, .count = count};
        }
        slot += s->slots;
    }
    spki_for_parts(job->parts, survey_batches, job);

    bool has_lower = source->has_both_triangles, has_upper = has_lower;
    for (const batch *b = job->batch; b < next; b++) {
        const spk_status status = check_batch(source, b);
        if (status != SPK_OK)
            return status;
        has_lower |= b->has_lower;
        has_upper |= b->has_upper;
    }
    job->mirrors_values = source->mirroring != SPKI_AS_GIVEN && has_lower != has_upper;
    job->mirrors = job->mirrors_values || source->mirroring == SPKI_MIRROR_PATTERN;
    return SPK_OK;
}

static inline void put_key(uint64_t *key, int64_t place, int64_t col, uint64_t slot)
{
    if (key)
        key[place] = (uint64_t)col << SLOT_BITS | slot;
}

/* Advances `next[row]` past each key of the part's rows, and stores the keys unless `key` is
 * NULL. */
static inline void deal(const assembly *job, int part, int64_t *next, uint64_t *key)
{
    const spki_range mine = spki_share(job->source->rows, part, job->parts);
    const bool mirrors = job->mirrors, mirrors_values = job->mirrors_values;
    int64_t row[BATCH], col[BATCH];
    for (const batch *b = job->batch; b < job->batch + job->batches; b++) {
        if ((b->most_row < mine.begin || b->least_row >= mine.end) &&
            (!mirrors || b->most_col < mine.begin || b->least_col >= mine.end))
            continue;
        b->segment->decode(b->segment, b->first, b->count, row, col);
        for (int k = 0; k < b->count; k++) {
            const int64_t i = row[k], j = col[k];
            const uint64_t slot = (uint64_t)(b->slot + k);
            if (i >= mine.begin && i < mine.end)
                put_key(key, next[i]++, j, slot);
            if (mirrors && j >= mine.begin && j < mine.end && i != SPKI_NO_ROW &&
                side_of(job->source, i, j) != 0)
                put_key(key, next[j]++, i, mirrors_values ? slot : ZERO_SLOT);
        }
    }
}

static void count_keys(void *context, int part)
{
    const assembly *job = context;
    const spki_range mine = spki_share(job->source->rows, part, job->parts);
    int64_t *count = job->a->ptr + 1;
    memset(count + mine.begin, 0, (size_t)(mine.end - mine.begin) * sizeof *count);
    deal(job, part, count, NULL);
}

/* Leaves the number of distinct columns of row i in a->ptr[i + 1]. */
static void place_and_sort_keys(void *context, int part)
{
    const assembly *job = context;
    const spki_range mine = spki_share(job->source->rows, part, job->parts);
    const int64_t *start = job->map->ptr;
    int64_t *next = job->a->ptr + 1;
    memcpy(next + mine.begin, start + mine.begin, (size_t)(mine.end - mine.begin) * sizeof *next);
    deal(job, part, next, job->map->key);
    for (int64_t i = mine.begin; i < mine.end; i++) {
        uint64_t *key = job->map->key + start[i];
        const int64_t count = start[i + 1] - start[i];
        spki_sort_keys(key, count);
        int64_t distinct = count > 0;
        for (int64_t k = 1; k < count; k++)
            distinct += key[k] >> SLOT_BITS != key[k - 1] >> SLOT_BITS;
        next[i] = distinct;
    }
}

static void write_columns(void *context, int part)
{
    const assembly *job = context;
    const spki_crs *a = job->a;
    const spki_value_map *map = job->map;
    const spki_range mine = spki_share_rows(a, part, job->parts);
    for (int64_t i = mine.begin; i < mine.end; i++) {
        int64_t e = a->ptr[i] - 1;
        int32_t last = -1;
        for (int64_t k = map->ptr[i]; k < map->ptr[i + 1]; k++) {
            const int32_t j = (int32_t)(map->key[k] >> SLOT_BITS);
            e += j != last;
            a->col[e] = last = j;
        }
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

static spk_status build(assembly *job)
{
    spki_crs *a = job->a;
    spki_value_map *map = job->map;
    a->ptr = spki_alloc(a->rows + 1, sizeof *a->ptr);
    map->ptr = spki_alloc(a->rows + 1, sizeof *map->ptr);
    if (!a->ptr || !map->ptr)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->parts, count_keys, job);
    map->key = spki_alloc(accumulate(a->rows, a->ptr, map->ptr), sizeof *map->key);
    if (!map->key)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->parts, place_and_sort_keys, job);
    const int64_t entries = accumulate(a->rows, a->ptr, a->ptr);
    a->col = spki_alloc(entries, sizeof *a->col);
    a->val = spki_alloc(entries, sizeof *a->val);
    if (!a->col || !a->val)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->parts, write_columns, job);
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
    spk_status status = survey(&job);
    if (status == SPK_OK)
        status = build(&job);
    free(job.batch);
    return status;
}

typedef struct {
    const spki_value_map *map;
    const double *const *values;
    int parts;
    spki_crs *a;
} gathering;

static double value_in(const gathering *job, int64_t slot)
{
    for (int s = 0; s < job->map->segments; slot -= job->map->slots[s++])
        if (slot < job->map->slots[s])
            return job->values[s][slot];
    return 0;
}

static void copy_values(const gathering *job, int64_t begin, int64_t end)
{
    int64_t start = 0;
    for (int s = 0; s < job->map->segments; start += job->map->slots[s++]) {
        const int64_t limit = start + job->map->slots[s], stop = end < limit ? end : limit;
        if (begin < stop) {
            memcpy(job->a->val + begin, job->values[s] + (begin - start),
                   (size_t)(stop - begin) * sizeof(double));
            begin = stop;
        }
    }
}

static void gather_rows(void *context, int part)
{
    const gathering *job = context;
    const spki_crs *a = job->a;
    const spki_value_map *map = job->map;
    const spki_range mine = spki_share_rows(a, part, job->parts);
    if (!map->ptr) {
        copy_values(job, a->ptr[mine.begin], a->ptr[mine.end]);
        return;
    }
    for (int64_t i = mine.begin; i < mine.end; i++) {
        int64_t e = a->ptr[i] - 1;
        uint64_t last = UINT64_MAX;
        for (int64_t k = map->ptr[i]; k < map->ptr[i + 1]; k++) {
            const double value = value_in(job, (int64_t)(map->key[k] & ZERO_SLOT));
            if (map->key[k] >> SLOT_BITS == last)
                a->val[e] += value;
            else
                a->val[++e] = value;
            last = map->key[k] >> SLOT_BITS;
        }
    }
}

void spki_gather_values(const spki_value_map *map, const double *const values[], int parts,
                        spki_crs *a)
{
    spki_for_parts(parts, gather_rows, &(gathering){map, values, parts, a});
}

void spki_value_map_free(spki_value_map *map)
{
    free(map->ptr);
    free(map->key);
    map->ptr = NULL;
    map->key = NULL;
}
