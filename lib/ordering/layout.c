#include "lib/ordering/layout.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

/* A range is levelled a stretch at a time, and a stretch ends once its levels are this wide on
 * average. That is wide enough for vectors, and keeps a level's rows near each other in cache. */
enum { WIDE_LEVEL = 512 };

typedef struct {
    const spki_crs *graph;
    const spki_schedule *schedule;
    spki_levels *levels;
    spki_layout_request request;
    spki_layout *layout;
    bool by_color;
} planning;

/* Levels are numbered from the range's first rank. So a row of an earlier stage counts as lower
 * than any here, as does one not yet reached, and no rank need be looked up. */
static int32_t level_range(const planning *job, spki_range range)
{
    const spki_crs g = *job->graph;
    const int32_t *order = job->schedule->order;
    int32_t *level = job->levels->level, *size = job->levels->size;
    int32_t top = (int32_t)range.begin, floor = top, stretch = top;
    for (int32_t k = stretch; k < range.end; k++) {
        const int32_t i = order[k];
        spki_prefetch_rows(&g, order, k, range.end, false, NULL);
        int32_t highest = floor - 1;
        for (int64_t e = g.ptr[i]; e < g.ptr[i + 1]; e++)
            highest = level[g.col[e]] > highest ? level[g.col[e]] : highest;
        level[i] = ++highest;
        if (highest == top)
            size[top++] = 0;
        size[highest]++;
        if (k + 1 - stretch >= (int64_t)WIDE_LEVEL * (top - floor)) {
            stretch = k + 1;
            floor = top;
        }
    }
    return top - (int32_t)range.begin;
}

/* The colours that a range overlaps are its levels. `color` is where the search for them starts. */
static int32_t level_by_color(const planning *job, spki_range range, int *color)
{
    const int32_t *color_end = job->schedule->color_end, *order = job->schedule->order;
    int32_t top = (int32_t)range.begin;
    for (int64_t k = range.begin; k < range.end; top++) {
        while (color_end[*color] <= k)
            ++*color;
        const int64_t end = color_end[*color] < range.end ? color_end[*color] : range.end;
        job->levels->size[top] = (int32_t)(end - k);
        while (k < end)
            job->levels->level[order[k++]] = top;
    }
    return top - (int32_t)range.begin;
}

static void level_stages(void *context, const spki_team *team)
{
    const planning *job = context;
    const spki_schedule *s = job->schedule;
    const spki_range mine = spki_share(s->parts, team->rank, team->size);
    const spki_range rows = spki_share(s->n, team->rank, team->size);
    memset(job->levels->level + rows.begin, -1, (size_t)(rows.end - rows.begin) * sizeof(int32_t));
    for (int stage = 0, color = 0; stage < s->stages; stage++) {
        spki_team_barrier(team);
        for (int part = (int)mine.begin; part < mine.end; part++) {
            const spki_range range = spki_range_of(s, stage, part);
            job->levels->count[(int64_t)stage * s->parts + part] =
                job->by_color ? level_by_color(job, range, &color) : level_range(job, range);
        }
    }
}

spk_status spki_find_levels(const spki_crs *graph, bool is_ordered_graph, const spki_schedule *s,
                            spki_levels *out)
{
    out->level = spki_alloc(s->n, sizeof *out->level);
    out->size = spki_alloc(s->n, sizeof *out->size);
    out->count = spki_alloc(spki_range_count(s), sizeof *out->count);
    if (!out->level || !out->size || !out->count)
        return SPK_OUT_OF_MEMORY;
    spki_team_run(s->parts, level_stages,
                  &(planning){.graph = graph,
                              .schedule = s,
                              .levels = out,
                              .by_color = is_ordered_graph && s->color_end});
    return SPK_OK;
}

void spki_levels_free(spki_levels *levels)
{
    free(levels->level);
    free(levels->size);
    free(levels->count);
    *levels = (spki_levels){0};
}

/* `lanes` is a power of two. */
static int32_t whole_slices(int32_t rows, int lanes)
{
    return (rows + lanes - 1) & -lanes;
}

static int64_t padded_range(const spki_schedule *s, const spki_levels *levels, int64_t r, int lanes)
{
    int64_t positions = 0;
    for (int32_t l = 0; l < levels->count[r]; l++)
        positions += whole_slices(levels->size[s->bound[r] + l], lanes);
    return positions;
}

int64_t spki_padded_rows(const spki_schedule *s, const spki_levels *levels, int lanes)
{
    int64_t positions = 0;
    for (int64_t r = 0; r < spki_range_count(s); r++)
        positions += padded_range(s, levels, r, lanes);
    return positions;
}

/* Sorts by the numbers of earlier and later neighbours, a window of rows at a time. */
static void sort_level(const planning *job, int32_t first, int32_t rows)
{
    enum { WINDOW = 512, MOST = 15, KEYS = (MOST + 1) * (MOST + 1) };
    const spki_crs g = *job->graph;
    const int32_t *rank = job->schedule->rank;
    int32_t *row_at = job->layout->row_at;
    const int64_t coarseness = 1 + spki_entries(&g) / g.rows / (MOST + 1);
    for (int32_t begin = first; begin < first + rows; begin += WINDOW) {
        const int32_t count = first + rows - begin < WINDOW ? first + rows - begin : WINDOW;
        int32_t row[WINDOW], key[WINDOW], sorted[WINDOW], end[KEYS];
        for (int32_t k = 0; k < count; k++) {
            const int32_t i = row[k] = row_at[begin + k];
            int64_t earlier = 0;
            spki_prefetch_rows(&g, row_at, begin + k, first + rows, false, NULL);
            for (int64_t e = g.ptr[i]; e < g.ptr[i + 1]; e++)
                earlier += rank[g.col[e]] < rank[i];
            const int64_t major = earlier / coarseness;
            const int64_t later = (g.ptr[i + 1] - g.ptr[i] - earlier) / coarseness;
            const int64_t minor = later < MOST ? later : MOST;
            /* The minor key runs up and down by turns, so it never jumps. */
            key[k] = (int32_t)((major < MOST ? major : MOST) * (MOST + 1) +
                               (major % 2 ? MOST - minor : minor));
        }
        spki_sort_by_key(count, NULL, key, KEYS, end, sorted);
        for (int32_t k = 0; k < count; k++) {
            row_at[begin + k] = row[sorted[k]];
            job->layout->position[row[sorted[k]]] = begin + k;
        }
    }
}

static void place_range(const planning *job, int64_t r)
{
    const spki_schedule *s = job->schedule;
    const spki_layout *out = job->layout;
    const spki_range span = out->span[r];
    memset(out->row_at + span.begin, -1, (size_t)(span.end - span.begin) * sizeof *out->row_at);
    for (int32_t k = s->bound[r]; !job->levels && k < s->bound[r + 1]; k++) {
        const int32_t position = (int32_t)span.begin + k - s->bound[r];
        out->row_at[position] = s->order[k];
        out->position[s->order[k]] = position;
    }
    if (!job->levels)
        return;
    const int level_lanes = job->request.pads_levels ? job->request.lanes : 1;
    const int32_t levels = job->levels->count[r], *level = job->levels->level;
    int32_t *next = job->levels->size + s->bound[r];
    for (int32_t l = 0, start = (int32_t)span.begin; l < levels; l++) {
        const int32_t size = next[l];
        next[l] = start;
        start += whole_slices(size, level_lanes);
    }
    for (int32_t k = s->bound[r], end = s->bound[r + 1]; k < end; k++) {
        const int32_t i = s->order[k], position = job->levels->size[level[i]]++;
        out->row_at[position] = i;
        out->position[i] = position;
    }
    for (int32_t l = 0, start = (int32_t)span.begin; job->request.sorts_rows && l < levels; l++) {
        if (next[l] - start > job->request.lanes)
            sort_level(job, start, next[l] - start);
        start = whole_slices(next[l], level_lanes);
    }
}

static void place_part(void *context, int part)
{
    const planning *job = context;
    for (int stage = 0; stage < job->schedule->stages; stage++)
        place_range(job, (int64_t)stage * job->schedule->parts + part);
}

spk_status spki_lay_out(const spki_crs *graph, const spki_schedule *s, spki_levels *levels,
                        spki_layout_request request, spki_layout *out)
{
    const int64_t ranges = spki_range_count(s);
    out->span = spki_alloc(ranges, sizeof *out->span);
    if (!out->span)
        return SPK_OUT_OF_MEMORY;
    int64_t positions = 0;
    for (int64_t k = 0; k < ranges; k++) {
        const int64_t r = request.sequential ? k % s->stages * s->parts + k / s->stages : k;
        out->span[r].begin = positions;
        positions += request.pads_levels
                         ? padded_range(s, levels, r, request.lanes)
                         : whole_slices(s->bound[r + 1] - s->bound[r], request.lanes);
        out->span[r].end = positions;
    }
    if (positions > INT32_MAX / 4 * 3)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "padding this ordering's thin levels to whole vectors takes "
                         "too many rows; use the format \"crs\"");
    out->positions = (int32_t)positions;
    out->row_at = spki_alloc(positions, sizeof *out->row_at);
    out->position = spki_alloc(s->n, sizeof *out->position);
    if (!out->row_at || !out->position)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(s->parts, place_part, &(planning){graph, s, levels, request, out, false});
    return SPK_OK;
}

void spki_layout_free(spki_layout *layout)
{
    free(layout->row_at);
    free(layout->position);
    free(layout->span);
    *layout = (spki_layout){0};
}
