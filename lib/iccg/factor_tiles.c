#include "lib/iccg/factor_tiles.h"

#include "lib/core/memory.h"

enum { LEAST_BYTES = 32 << 20 };

static void place_rows(spki_tiles *u, const double *diagonal)
{
    const spki_schedule *s = u->schedule;
    for (int64_t r = 0; r < spki_range_count(s); r++) {
        uint32_t place = (uint32_t)u->first_row[r] * (uint32_t)u->side;
        for (int32_t k = s->bound[r]; k < s->bound[r + 1]; k++, place++) {
            u->place[s->order[k]] = place;
            u->scale[place] = 1 / sqrt(fabs(diagonal[s->order[k]]));
        }
        for (int32_t row = u->first_row[r]; row < u->first_row[r + 1]; row++) {
            u->first_rank[row] = s->bound[r] + (row - u->first_row[r]) * u->side;
            u->range[row] = (int32_t)r;
        }
    }
    u->first_rank[u->rows] = s->n;
}

/* Returns the rows of tiles, and fills `first_row` unless it is NULL. */
static int32_t cut_ranges(const spki_schedule *s, int side, int32_t *first_row)
{
    int32_t rows = 0;
    for (int64_t r = 0; r < spki_range_count(s); r++) {
        rows += (int32_t)(((int64_t)s->bound[r + 1] - s->bound[r] + side - 1) / side);
        if (first_row)
            first_row[r + 1] = rows;
    }
    return rows;
}

/* Room that is never written is never paged in. */
static bool equip(spki_tiles *u, int worker)
{
    const spki_schedule *s = u->schedule;
    const int64_t *ptr = u->problem->a->ptr, area = (int64_t)u->side * u->side;
    const spki_range parts = spki_share(s->parts, worker, u->workers);
    int64_t entries = 0, rows = 0;
    for (int64_t first = 0; first < spki_range_count(s); first += s->parts) {
        rows += u->first_row[first + parts.end] - u->first_row[first + parts.begin];
        for (int32_t k = s->bound[first + parts.begin]; k < s->bound[first + parts.end]; k++)
            entries += ptr[s->order[k] + 1] - ptr[s->order[k]];
    }
    spki_tile_worker *w = &u->worker[worker];
    spki_shelf *shelf = &u->shelf[worker];
    w->room = (int64_t)fmin(fmin(u->tiles_an_entry * (double)entries, (double)(rows * u->rows)),
                            (double)(INT32_MAX - rows));
    shelf->tile = spki_alloc(w->room + rows, sizeof *shelf->tile);
    shelf->value = spki_alloc((w->room + rows) * area, sizeof *shelf->value);
    shelf->lowest = spki_alloc(u->rows, sizeof *shelf->lowest);
    shelf->end = spki_alloc(u->rows, sizeof *shelf->end);
    w->draft.slot = spki_alloc(u->rows, sizeof *w->draft.slot);
    w->draft.key = spki_alloc(u->rows, sizeof *w->draft.key);
    w->draft.sum = spki_alloc(u->rows * area, sizeof *w->draft.sum);
    w->draft.size = spki_alloc(u->rows, sizeof *w->draft.size);
    w->owed = spki_alloc((int64_t)u->rows * u->side, sizeof *w->owed);
    return shelf->tile && shelf->value && shelf->lowest && shelf->end && w->draft.slot &&
           w->draft.key && w->draft.sum && w->draft.size && w->owed;
}

spk_status spki_tiles_create(spki_tiles *u, const spki_attempt *attempt, int side,
                             int bytes_an_entry)
{
    const spki_schedule *schedule = attempt->schedule;
    const int64_t entries = spki_entries(attempt->problem->a);
    *u = (spki_tiles){.problem = attempt->problem, .schedule = schedule, .side = side};
    if ((int64_t)cut_ranges(schedule, u->side, NULL) * u->side > UINT32_MAX)
        u->side = 1;
    u->tiles_an_entry = fmax(bytes_an_entry, LEAST_BYTES / (double)entries) /
                        (double)(sizeof(spki_tile) + (size_t)(u->side * u->side) * sizeof(double));
    /* Each worker keeps a few words for every row, which should not outweigh the matrix. */
    const int64_t affordable = 1 + entries / schedule->n;
    u->workers = schedule->parts < affordable ? schedule->parts : (int)affordable;
    u->first_row = spki_alloc_zeroed(spki_range_count(schedule) + 1, sizeof *u->first_row);
    u->rows = cut_ranges(schedule, u->side, u->first_row);
    u->first_rank = spki_alloc((int64_t)u->rows + 1, sizeof *u->first_rank);
    u->range = spki_alloc(u->rows, sizeof *u->range);
    u->place = spki_alloc(schedule->n, sizeof *u->place);
    u->scale = spki_alloc((int64_t)u->rows * u->side, sizeof *u->scale);
    u->shelf = spki_alloc_zeroed(u->workers, sizeof *u->shelf);
    u->worker = spki_alloc_zeroed(u->workers, sizeof *u->worker);
    if (!u->worker || !u->first_row || !u->first_rank || !u->range || !u->place || !u->scale ||
        !u->shelf)
        return SPK_OUT_OF_MEMORY;
    place_rows(u, u->problem->survey.diagonal);
    for (int worker = 0; worker < u->workers; worker++)
        if (!equip(u, worker))
            return SPK_OUT_OF_MEMORY;
    return SPK_OK;
}

void spki_tiles_free(spki_tiles *u)
{
    for (int w = 0; u->shelf && u->worker && w < u->workers; w++) {
        free(u->shelf[w].tile);
        free(u->shelf[w].value);
        free(u->shelf[w].lowest);
        free(u->shelf[w].end);
        free(u->worker[w].draft.slot);
        free(u->worker[w].draft.key);
        free(u->worker[w].draft.sum);
        free(u->worker[w].draft.size);
        free(u->worker[w].owed);
    }
    free(u->worker);
    free(u->shelf);
    free(u->first_row);
    free(u->first_rank);
    free(u->range);
    free(u->place);
    free(u->scale);
}

typedef struct {
    const spki_tiles *u;
    spki_row_maker *make_row;
    const void *context;
    int stage;
    atomic_bool failed;
} walk;

static void start_afresh(void *context, int worker)
{
    const spki_tiles *u = context;
    spki_tile_worker *w = &u->worker[worker];
    w->spent = w->read = u->shelf[worker].count = 0;
    for (int32_t row = 0; row < u->rows; row++)
        w->draft.slot[row] = u->shelf[worker].lowest[row] = SPKI_NO_TILE;
    memset(w->owed, 0, (size_t)u->rows * (size_t)u->side * sizeof *w->owed);
}

static void make_rows(void *context, int worker)
{
    walk *job = context;
    const int parts = job->u->schedule->parts;
    const int32_t *first = job->u->first_row + (int64_t)job->stage * parts;
    const spki_range mine = spki_share(job->u->schedule->parts, worker, job->u->workers);
    for (int64_t part = mine.begin; part < mine.end; part++)
        for (int32_t row = first[part]; row < first[part + 1] && !job->failed; row++)
            if (!job->make_row(job->context, worker, row,
                               (spki_range){first[part + 1], first[parts]}))
                job->failed = true;
}

bool spki_tiles_eliminate(spki_tiles *u, spki_row_maker *make_row, const void *context)
{
    walk job = {.u = u, .make_row = make_row, .context = context};
    spki_for_parts(u->workers, start_afresh, u);
    for (; job.stage < u->schedule->stages && !job.failed; job.stage++)
        spki_for_parts(u->workers, make_rows, &job);
    return !job.failed;
}
