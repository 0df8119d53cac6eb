#include "lib/cuda/levels.h"

#include "lib/core/memory.h"

typedef struct {
    const spki_crs *graph;
    const spki_schedule *schedule;
    int32_t *level;
    int32_t highest[SPKI_MAX_PARTS];
} levelling;

static void level_range(void *context, int part, spki_range ranks)
{
    levelling *job = context;
    const spki_crs g = *job->graph;
    const int32_t *rank = job->schedule->rank;
    int32_t highest = job->highest[part];
    for (int64_t k = ranks.begin; k < ranks.end; k++) {
        const int32_t i = job->schedule->order[k];
        int32_t level = 0;
        for (int64_t e = g.ptr[i]; e < g.ptr[i + 1]; e++)
            if (rank[g.col[e]] < k && job->level[g.col[e]] >= level)
                level = job->level[g.col[e]] + 1;
        job->level[i] = level;
        highest = level > highest ? level : highest;
    }
    job->highest[part] = highest;
}

spk_status spki_sort_by_level(const spki_crs *graph, const spki_schedule *schedule,
                              spki_device_levels *out)
{
    levelling job = {graph, schedule, spki_alloc(schedule->n, sizeof *job.level), {0}};
    *out = (spki_device_levels){.row_at = spki_alloc(schedule->n, sizeof *out->row_at)};
    if (job.level && out->row_at) {
        spki_schedule_walk(schedule, level_range, &job);
        for (int part = 0; part < schedule->parts; part++)
            out->count = job.highest[part] >= out->count ? job.highest[part] + 1 : out->count;
        out->end = spki_alloc(out->count, sizeof *out->end);
    }
    if (out->end)
        spki_sort_by_key(schedule->n, NULL, job.level, out->count, out->end, out->row_at);
    free(job.level);
    return out->end ? SPK_OK : SPK_OUT_OF_MEMORY;
}

/* A launch starts at the beginning of a slice. */
static int64_t threads_for(int32_t begin, int32_t end, int shift)
{
    return ((int64_t)end << shift) - ((int64_t)begin << shift) / SPKI_WARP * SPKI_WARP;
}

spki_stage spki_wide_stage(int32_t begin, int32_t end, int shift, int block)
{
    return (spki_stage){.begin = begin,
                        .end = end,
                        .levels = 1,
                        .blocks = (int32_t)((threads_for(begin, end, shift) + block - 1) / block)};
}

int32_t spki_plan_stages(const spki_device_levels *levels, int shift, int block,
                         spki_stage stages[])
{
    int32_t count = 0;
    bool after_thin = false;
    for (int32_t l = 0, begin = 0; l < levels->count; begin = levels->end[l++]) {
        const bool thin = threads_for(begin, levels->end[l], shift) <= SPKI_THIN_BLOCK;
        if (thin && after_thin) {
            stages[count - 1].end = levels->end[l];
            stages[count - 1].levels++;
            stages[count - 1].blocks = 1;
            continue;
        }
        spki_stage *stage = &stages[count++];
        *stage = spki_wide_stage(begin, levels->end[l], shift, block);
        stage->first_level = l;
        stage->first_block = l > 0 ? stage[-1].first_block + stage[-1].blocks : 0;
        after_thin = thin;
    }
    return count;
}
