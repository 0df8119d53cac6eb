/* From a rank's own schedule to its part in one that spans the ranks. Phase follows phase, each
 * with the own rows in the stages that they had, and then a foreign stage. */
#include "lib/core/memory.h"
#include "lib/ordering/ordering.h"
#include "lib/ordering/separators.h"

typedef struct {
    const spki_crs *graph;
    const spki_partition *p;
    const spki_schedule *local;
    int32_t *phase;
    bool reversed;
    spki_schedule out;
    int32_t placed;
} merging;

static void place(merging *job, int32_t row)
{
    job->out.order[job->placed] = row;
    job->out.rank[row] = job->placed++;
}

static void add_own_stage(merging *job, int stage, int32_t which)
{
    const spki_range own = job->p->own;
    const int32_t before = job->placed, *order = job->local->order;
    int32_t *end = job->out.bound + spki_range_count(&job->out) + 1;
    for (int part = 0; part < job->out.parts; end[part++] = job->placed) {
        const spki_range ranks = spki_range_of(job->local, stage, part);
        for (int64_t k = 0; k < ranks.end - ranks.begin; k++) {
            const int32_t i = order[job->reversed ? ranks.end - 1 - k : ranks.begin + k];
            if (job->phase[i] == which && i >= own.begin && i < own.end)
                place(job, i);
        }
    }
    job->out.stages += job->placed > before;
}

static void place_ghosts(merging *job, int64_t begin, int64_t end, int32_t which)
{
    for (int32_t i = (int32_t)begin; i < end; i++)
        if (job->phase[i] == which)
            place(job, i);
}

static void add_foreign_stage(merging *job, int32_t which, bool coupled)
{
    spki_relay *relay = job->out.relay;
    spki_relay_stage stage = {.is_foreign = true};
    for (int d = 0; coupled && d < SPKI_DIRECTIONS; d++)
        stage.trade[d] = spki_relay_add(relay, job->graph, job->phase, which + (d == SPKI_BACKWARD),
                                        (spki_direction)d);
    const int32_t before = job->placed;
    place_ghosts(job, 0, job->p->own.begin, which);
    place_ghosts(job, job->p->own.end, job->graph->rows, which);
    if (job->placed == before && spki_is_idle(stage.trade[SPKI_FORWARD]) &&
        spki_is_idle(stage.trade[SPKI_BACKWARD]))
        return;
    int32_t *end = job->out.bound + spki_range_count(&job->out) + 1;
    for (int part = 0; part < job->out.parts; part++)
        end[part] = job->placed;
    relay->stage[job->out.stages++] = stage;
}

static spk_status merge(merging *job, bool coupled)
{
    const spki_range own = job->p->own;
    int32_t first = 0, last = 0, separator = 0;
    for (int32_t i = 0; i < job->graph->rows; i++) {
        const int32_t phase = job->phase[i];
        first = phase < first ? phase : first;
        last = phase > last ? phase : last;
        separator = phase != 0 && i >= own.begin && i < own.end ? phase : separator;
    }
    const spki_schedule *local = job->local;
    const int most_stages = 2 * local->stages + last - first + 1;
    job->out = (spki_schedule){
        .n = local->n, .stages = most_stages, .parts = local->parts, .colors = local->colors};
    job->out.relay = spki_relay_create(job->p, most_stages);
    if (!job->out.relay || spki_schedule_allocate(&job->out) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    job->out.stages = 0;
    for (int32_t which = first; which <= last; which++) {
        for (int k = 0; k < local->stages && (which == 0 || which == separator); k++)
            add_own_stage(job, job->reversed ? local->stages - 1 - k : k, which);
        add_foreign_stage(job, which, coupled);
    }
    return SPK_OK;
}

spk_status spki_order_across_ranks(const spki_crs *graph, const spki_partition *partition,
                                   bool coupled, spki_schedule *schedule)
{
    merging job = {.graph = graph, .p = partition, .local = schedule};
    job.phase = spki_alloc_zeroed(graph->rows, sizeof *job.phase);
    spk_status status = spki_agree(partition->ranks, job.phase ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK && coupled)
        status = spki_find_phases(graph, partition, schedule->parts, job.phase, &job.reversed);
    if (status == SPK_OK)
        status = spki_agree(partition->ranks, merge(&job, coupled));
    free(job.phase);
    spki_schedule_free(schedule);
    *schedule = job.out;
    return status;
}
