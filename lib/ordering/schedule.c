#include "lib/ordering/schedule.h"

#include <string.h>

#include "lib/core/memory.h"

/* A colour with fewer entries is solved in less time than a barrier takes. */
enum { LEAST_SHARED_ENTRIES = 1024 };

spk_status spki_schedule_allocate(spki_schedule *s)
{
    s->order = spki_alloc(s->n, sizeof *s->order);
    s->rank = spki_alloc(s->n, sizeof *s->rank);
    s->bound = spki_alloc_zeroed(spki_range_count(s) + 1, sizeof *s->bound);
    return s->order && s->rank && s->bound ? SPK_OK : SPK_OUT_OF_MEMORY;
}

void spki_schedule_accumulate(spki_schedule *s)
{
    for (int64_t r = 0; r < spki_range_count(s); r++)
        s->bound[r + 1] += s->bound[r];
}

spk_status spki_schedule_uncut(const spki_crs *graph, int parts, spki_schedule *s)
{
    *s = (spki_schedule){.n = graph->rows, .stages = 1, .parts = parts};
    if (spki_schedule_allocate(s) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    for (int32_t i = 0; i < graph->rows; i++)
        s->order[i] = s->rank[i] = i;
    for (int part = 0; part < parts; part++)
        s->bound[part + 1] = (int32_t)spki_share_rows(graph, part, parts).end;
    return SPK_OK;
}

void spki_sort_by_key(int32_t n, const int32_t *sequence, const int32_t *key, int keys,
                      int32_t *end, int32_t *sorted)
{
    memset(end, 0, (size_t)keys * sizeof *end);
    for (int32_t i = 0; i < n; i++)
        end[key[i]]++;
    for (int32_t k = 0, total = 0; k < keys; k++) {
        total += end[k];
        end[k] = total - end[k];
    }
    for (int32_t k = 0; k < n; k++) {
        const int32_t i = sequence ? sequence[k] : k;
        sorted[end[key[i]]++] = i;
    }
}

/* Each colour that is worth sharing is a stage. A run of others is one stage for the first part.
 * Returns the number of stages, and fills `bound` unless it is NULL. */
static int cut_stages(const int32_t *end, int colors, int parts, int32_t least_shared,
                      int32_t *bound)
{
    int stages = 0;
    bool in_serial_run = false;
    for (int32_t c = 0, begin = 0; c < colors; begin = end[c++]) {
        const bool shared = parts > 1 && end[c] - begin >= least_shared;
        stages += shared || !in_serial_run;
        in_serial_run = !shared;
        for (int part = 0; bound && part < parts; part++)
            bound[(int64_t)(stages - 1) * parts + part + 1] =
                shared ? begin + (int32_t)spki_share(end[c] - begin, part, parts).end : end[c];
    }
    return stages;
}

spk_status spki_schedule_colors(const spki_crs *graph, const int32_t *color, int colors,
                                const int32_t *sequence, int parts, spki_schedule *s)
{
    const int32_t n = graph->rows;
    const int32_t least_shared =
        (int32_t)((int64_t)LEAST_SHARED_ENTRIES * n / (spki_entries(graph) + 1));
    *s = (spki_schedule){.n = n, .parts = parts, .colors = colors};
    int32_t *end = s->color_end = spki_alloc(colors, sizeof *end);
    s->order = spki_alloc(n, sizeof *s->order);
    s->rank = spki_alloc(n, sizeof *s->rank);
    if (end && s->order && s->rank) {
        spki_sort_by_key(n, sequence, color, colors, end, s->order);
        for (int32_t k = 0; k < n; k++)
            s->rank[s->order[k]] = k;
        s->stages = cut_stages(end, colors, parts, least_shared, NULL);
        s->bound = spki_alloc_zeroed(spki_range_count(s) + 1, sizeof *s->bound);
    }
    if (end && s->bound)
        cut_stages(end, colors, parts, least_shared, s->bound);
    return s->bound ? SPK_OK : SPK_OUT_OF_MEMORY;
}

typedef struct {
    const spki_schedule *schedule;
    const spki_goods *goods;
    void (*body)(void *context, int part, spki_range);
    void *context;
} walk;

static void walk_stages(void *context, const spki_team *team)
{
    const walk *job = context;
    const spki_schedule *s = job->schedule;
    const spki_range mine = spki_share(s->parts, team->rank, team->size);
    for (int stage = 0; stage < s->stages; stage++) {
        const bool trades = job->goods && spki_is_foreign(s, stage);
        if (trades && team->rank == 0)
            spki_relay_trade(s->relay, s->relay->stage[stage].trade[SPKI_FORWARD], job->goods);
        for (int part = (int)mine.begin; part < mine.end && !trades; part++)
            job->body(job->context, part, spki_range_of(s, stage, part));
        spki_team_barrier(team);
    }
}

void spki_schedule_walk(const spki_schedule *s, void (*body)(void *context, int part, spki_range),
                        void *context)
{
    spki_schedule_walk_together(s, NULL, body, context);
}

void spki_schedule_walk_together(const spki_schedule *s, const spki_goods *goods,
                                 void (*body)(void *context, int part, spki_range), void *context)
{
    spki_team_run(s->parts, walk_stages, &(walk){s, goods, body, context});
}

double spki_schedule_balance(const spki_schedule *s)
{
    int64_t critical = 0;
    for (int stage = 0; stage < s->stages; stage++) {
        int64_t busiest = 0;
        for (int part = 0; part < s->parts; part++) {
            const spki_range r = spki_range_of(s, stage, part);
            busiest = r.end - r.begin > busiest ? r.end - r.begin : busiest;
        }
        critical += busiest;
    }
    return critical > 0 ? (double)s->n / s->parts / (double)critical : 1;
}

void spki_schedule_free(spki_schedule *s)
{
    free(s->order);
    free(s->rank);
    free(s->bound);
    free(s->color_end);
    spki_relay_destroy(s->relay);
    *s = (spki_schedule){0};
}
