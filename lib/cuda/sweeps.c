#include "lib/cuda/sweeps.h"

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/cuda/levels.h"

/* Long rows get several threads each, as long as a level alone would not fill a device. */
static int choose_shift(const spki_crs *entries, int32_t levels)
{
    enum { ENTRIES_FOR_A_THREAD = 8, PLENTY_OF_THREADS = 1 << 16 };
    int shift = 0;
    for (int64_t threads = entries->rows;
         (1 << shift) < SPKI_WARP && spki_entries(entries) > ENTRIES_FOR_A_THREAD * threads &&
         threads / levels < PLENTY_OF_THREADS;
         threads *= 2)
        shift++;
    return shift;
}

static void send_layout(spki_cuda_sweeps *sweeps, const spki_device_levels *levels)
{
    const spki_cuda_system *s = sweeps->system;
    spki_numbering *m = &sweeps->numbering;
    sweeps->stages = spki_alloc(levels->count, sizeof *sweeps->stages);
    if (!sweeps->stages) {
        *s->status = SPK_OUT_OF_MEMORY;
        return;
    }
    sweeps->shift = choose_shift(sweeps->setup.factor->entries, levels->count);
    sweeps->stage_count = spki_plan_stages(levels, sweeps->shift, sweeps->block, sweeps->stages);
    sweeps->level_end = spki_system_send(s, NULL, levels->end, levels->count, sizeof(int32_t));
    m->n = sweeps->setup.schedule->n;
    m->row_at = spki_system_send(s, NULL, levels->row_at, m->n, sizeof *m->row_at);
    m->position = spki_cuda_alloc(s->status, m->n, sizeof *m->position);
    spki_system_do(s, (spki_chore){SPKI_FIND_POSITIONS, m->n, .numbering = *m}, NULL);
    sweeps->excess = spki_cuda_alloc(s->status, m->n, spki_cuda_real_size(sweeps));
    sweeps->weight = spki_cuda_alloc(s->status, m->n, spki_cuda_real_size(sweeps));
}

/* The colours serve as levels, unless the factor has fill that joins rows of one. */
void spki_cuda_sweeps_lay_out(spki_cuda_sweeps *sweeps)
{
    const spki_schedule *schedule = sweeps->setup.schedule;
    const spki_crs *entries = sweeps->setup.factor->entries;
    spki_device_levels levels = {schedule->colors, schedule->color_end, schedule->order};
    const bool has_fixed_pattern = sweeps->setup.factor->method->eliminate != NULL;
    if (levels.end && has_fixed_pattern &&
        spki_entries(entries) == spki_entries(sweeps->setup.problem->a)) {
        send_layout(sweeps, &levels);
        return;
    }
    *sweeps->system->status = spki_sort_by_level(entries, schedule, &levels);
    if (*sweeps->system->status == SPK_OK)
        send_layout(sweeps, &levels);
    free(levels.end);
    free(levels.row_at);
}

static void free_slices(spki_slices *slices)
{
    spki_cuda_free(slices->start);
    spki_cuda_free(slices->col);
    spki_cuda_free(slices->val);
    *slices = (spki_slices){0};
}

/* Turns the slices' sizes into their starts, and returns the slots in all. */
static int64_t accumulate(spk_status *status, uint32_t *start, int32_t count)
{
    uint32_t *host = spki_alloc(count + 1, sizeof *host);
    if (!host) {
        *status = SPK_OUT_OF_MEMORY;
        return 0;
    }
    int64_t steps = host[0] = 0;
    spki_cuda_copy(status, host + 1, start + 1, (size_t)count * sizeof *host);
    for (int32_t s = 1; s <= count && *status == SPK_OK; s++)
        host[s] = (uint32_t)(steps += host[s]);
    if (steps > UINT32_MAX)
        *status = SPKI_FAIL(SPK_TOO_LARGE, "this matrix's rows are too uneven for the GPU's "
                                           "slices: choose the CPU");
    spki_cuda_copy(status, start, host, ((size_t)count + 1) * sizeof *host);
    free(host);
    return steps * SPKI_WARP;
}

static void allocate_slices(const spki_cuda_sweeps *sweeps, spki_slicing *job)
{
    spk_status *status = sweeps->system->status;
    spki_slices *slices = &job->slices;
    const int32_t rows = SPKI_WARP >> sweeps->shift, count = (job->numbering.n + rows - 1) / rows;
    slices->shift = sweeps->shift;
    slices->start = spki_cuda_alloc(status, count + 1, sizeof *slices->start);
    spki_system_do(sweeps->system, (spki_chore){SPKI_SIZE_SLICES, count, .slicing = *job}, NULL);
    const int64_t slots = *status == SPK_OK ? accumulate(status, slices->start, count) : 0;
    slices->col = spki_cuda_alloc(status, slots, sizeof *slices->col);
    slices->val = spki_cuda_alloc(status, slots, spki_cuda_real_size(sweeps));
    spki_cuda_fill(status, slices->col, -1, (size_t)slots * sizeof *slices->col);
    spki_cuda_fill(status, slices->val, 0, (size_t)slots * spki_cuda_real_size(sweeps));
    if (*status != SPK_OK)
        free_slices(slices);
}

static void fill_slices(const spki_cuda_sweeps *sweeps, spki_crs a, int side, spki_slices *slices)
{
    spki_slicing job = {sweeps->numbering, a, *slices, side};
    if (!slices->start)
        allocate_slices(sweeps, &job);
    *slices = job.slices;
    spki_system_do(sweeps->system, (spki_chore){SPKI_FILL_SLICES, job.numbering.n, .slicing = job},
                   NULL);
}

void spki_cuda_sweeps_fill_factor(spki_cuda_sweeps *sweeps)
{
    const spki_cuda_system *s = sweeps->system;
    const spki_factor *factor = sweeps->setup.factor;
    spki_numbering *m = &sweeps->numbering;
    spki_crs own = {0};
    const bool has_own = factor->entries != s->problem->a;
    if (has_own)
        spki_system_send_matrix(s, factor->entries, &own);
    m->scale = spki_system_send(s, m->scale, factor->scale, m->n, sizeof *m->scale);
    fill_slices(sweeps, has_own ? own : s->a, -1, &sweeps->lower);
    fill_slices(sweeps, has_own ? own : s->a, 1, &sweeps->upper);
    spki_system_free_matrix(&own);
    sweeps->weight_unit = sqrt(s->problem->survey.most_diagonal);
    const spki_weighing job = {*m, s->diagonal, sweeps->excess, sweeps->weight,
                               sweeps->weight_unit};
    spki_system_do(s, (spki_chore){SPKI_WEIGH, m->n, .weighing = job}, NULL);
}

void spki_cuda_sweeps_fill_matrix(spki_cuda_sweeps *sweeps)
{
    fill_slices(sweeps, sweeps->system->a, 0, &sweeps->matrix);
}

static spki_stage whole_matrix(const spki_cuda_sweeps *sweeps)
{
    return spki_wide_stage(0, sweeps->numbering.n, sweeps->shift, sweeps->block);
}

static int32_t blocks_in(const spki_stage stages[], int32_t count)
{
    return stages[count - 1].first_block + stages[count - 1].blocks;
}

int32_t spki_cuda_sweeps_blocks(const spki_cuda_sweeps *sweeps)
{
    const int32_t sweep = blocks_in(sweeps->stages, sweeps->stage_count);
    return sweep > whole_matrix(sweeps).blocks ? sweep : whole_matrix(sweeps).blocks;
}

void spki_cuda_sweeps_run(spk_status *status, const spki_cuda_sweeps *sweeps, spki_launch how,
                          spki_pass_kind kind, spki_device_pass pass)
{
    const bool is_product = kind == SPKI_PLAIN_PRODUCT, backward = spki_is_backward(kind);
    const spki_stage whole = whole_matrix(sweeps), *stages = is_product ? &whole : sweeps->stages;
    const int32_t count = is_product ? 1 : sweeps->stage_count;
    pass.matrix = is_product ? sweeps->matrix : backward ? sweeps->upper : sweeps->lower;
    pass.level_end = sweeps->level_end;
    pass.excess = sweeps->excess;
    pass.weight = sweeps->weight;
    pass.blocks = blocks_in(stages, count);
    for (int32_t k = 0; k < count; k++)
        SPKI_CUDA(status, "launching a sweep",
                  (sweeps->numbering.single ? spki_launch_pass_single : spki_launch_pass)(
                      how, kind, &pass, stages[backward ? count - 1 - k : k]));
    if (kind != SPKI_PLAIN_DIRECTION)
        SPKI_CUDA(status, "launching a sum", spki_launch_settling(how, kind, &pass));
}

void spki_cuda_sweeps_free(spki_cuda_sweeps *sweeps)
{
    void *const blocks[] = {sweeps->numbering.row_at, sweeps->numbering.position,
                            sweeps->numbering.scale,  sweeps->level_end,
                            sweeps->excess,           sweeps->weight};
    for (int k = 0; k < SPKI_COUNT(blocks); k++)
        spki_cuda_free(blocks[k]);
    free_slices(&sweeps->lower);
    free_slices(&sweeps->upper);
    free_slices(&sweeps->matrix);
    free(sweeps->stages);
}
