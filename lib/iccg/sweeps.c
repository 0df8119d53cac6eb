#include "lib/iccg/sweeps.h"

#include <string.h>

#include "lib/core/memory.h"

static const struct {
    const char *name;
    const spki_format *format;
} formats[] = {
    [ICCG_FORMAT_CRS] = {"crs", &spki_format_crs},
    [ICCG_FORMAT_ELL] = {"ell", &spki_format_ell},
    [ICCG_FORMAT_SELL] = {"sell", &spki_format_sell},
    [ICCG_FORMAT_SELL_RUNS] = {"sell-runs", &spki_format_sell_runs},
};

static const spki_pass_kernels *const kernels[2][spki_isa_count] = {
    {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_passes)},
    {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_passes_single)},
};

const char *spki_format_name(iccg_format format)
{
    return (int)format < SPKI_COUNT(formats) ? formats[format].name : NULL;
}

static int64_t range_number(const spki_schedule *s, int stage, int part)
{
    return (int64_t)stage * s->parts + part;
}

void spki_sweeps_clear(const spki_sweeps *sweeps, int part, void *vector)
{
    const spki_schedule *s = sweeps->setup.schedule;
    const size_t size = spki_real_size(sweeps);
    for (int stage = 0; stage < s->stages; stage++) {
        const spki_range span = sweeps->layout.span[range_number(s, stage, part)];
        memset((char *)vector + (size_t)span.begin * size, 0,
               (size_t)(span.end - span.begin) * size);
    }
}

/* ---- Patterns ---- */

typedef struct {
    spki_sweeps *sweeps;
    spki_packed *packed;
    spki_view view;
    _Atomic spk_status status;
} packing;

static spk_status pack_portion(const packing *job, int part, spki_portion portion)
{
    const spki_sweeps *sweeps = job->sweeps;
    const spki_schedule *s = sweeps->setup.schedule;
    spk_status status = SPK_OK;
    for (int k = 0; k < s->stages && status == SPK_OK; k++) {
        const int64_t r = range_number(s, portion == SPKI_LATER ? s->stages - 1 - k : k, part);
        const spki_range span = sweeps->layout.span[r];
        if (span.begin < span.end)
            status = spki_pack_pattern(&job->packed->pack[part], formats[sweeps->format].format,
                                       &job->view, portion, (int32_t)span.begin, (int32_t)span.end,
                                       &sweeps->mark[portion][r]);
    }
    return status;
}

static void pack_part(void *context, int part)
{
    packing *job = context;
    spki_sweeps *sweeps = job->sweeps;
    const bool is_factor = job->packed == &sweeps->factor;
    spk_status status = pack_portion(job, part, is_factor ? SPKI_EARLIER : SPKI_WHOLE);
    if (is_factor) {
        status = status == SPK_OK ? pack_portion(job, part, SPKI_LATER) : status;
        spki_sweeps_clear(sweeps, part, sweeps->excess);
        spki_sweeps_clear(sweeps, part, sweeps->weight);
    }
    if (status == SPK_OK)
        status = spki_pack_allocate(&job->packed->pack[part], sweeps->single);
    if (status != SPK_OK)
        job->status = status;
}

static void free_packed(spki_packed *packed, int parts)
{
    for (int part = 0; packed->pack && part < parts; part++)
        spki_pack_free(&packed->pack[part]);
    free(packed->pack);
    free(packed->slot);
    *packed = (spki_packed){0};
}

static spk_status pack_pattern(spki_sweeps *sweeps, const spki_crs *a, spki_packed *packed)
{
    const spki_schedule *s = sweeps->setup.schedule;
    const spki_layout *layout = &sweeps->layout;
    packed->pack = spki_alloc_zeroed(s->parts, sizeof *packed->pack);
    packed->slot = spki_alloc(spki_entries(a), sizeof *packed->slot);
    packing job = {.sweeps = sweeps,
                   .packed = packed,
                   .view = {.a = a,
                            .row_at = layout->row_at,
                            .position = layout->position,
                            .rank = s->rank,
                            .width = layout->positions,
                            .lanes = sweeps->kernels->lanes,
                            .slot = packed->slot}};
    if (packed->pack && packed->slot)
        spki_for_parts(s->parts, pack_part, &job);
    else
        job.status = SPK_OUT_OF_MEMORY;
    if (job.status != SPK_OK)
        free_packed(packed, s->parts);
    return spki_pack_failure(job.status);
}

/* Slices pay unless thin levels leave them mostly empty. */
static iccg_format choose_format(const spki_sweeps *sweeps, const spki_levels *levels, bool stencil)
{
    const spki_schedule *s = sweeps->setup.schedule;
    if (spki_padded_rows(s, levels, sweeps->kernels->lanes) > 3 * (int64_t)s->n / 2)
        return ICCG_FORMAT_CRS;
    return stencil ? ICCG_FORMAT_SELL_RUNS : ICCG_FORMAT_SELL;
}

static spk_status lay_out(spki_sweeps *sweeps, const iccg_options *plan)
{
    const spki_setup *setup = &sweeps->setup;
    spki_levels levels = {0};
    spk_status status = spki_find_levels(setup->factor->entries, setup->schedule, &levels);
    if (status == SPK_OK) {
        const bool stencil = setup->problem->survey.is_stencil;
        sweeps->format = plan->format ? plan->format : choose_format(sweeps, &levels, stencil);
        const spki_layout_request request = {.lanes = sweeps->kernels->lanes,
                                             .pads_levels = sweeps->format != ICCG_FORMAT_CRS,
                                             .sequential = plan->layout == ICCG_LAYOUT_SEQUENTIAL,
                                             .sorts_rows = sweeps->format == ICCG_FORMAT_SELL};
        status =
            spki_lay_out(setup->problem->a, setup->schedule, &levels, request, &sweeps->layout);
    }
    spki_levels_free(&levels);
    return status;
}

spk_status spki_sweeps_create(spki_sweeps *sweeps, const spki_setup *setup,
                              const iccg_options *plan)
{
    const bool single = plan->precision == ICCG_PRECISION_MIXED;
    *sweeps =
        (spki_sweeps){.setup = *setup, .kernels = kernels[single][setup->isa], .single = single};
    const spk_status status = lay_out(sweeps, plan);
    if (status != SPK_OK)
        return status;
    for (int portion = 0; portion < SPKI_COUNT(sweeps->mark); portion++) {
        sweeps->mark[portion] = spki_alloc(spki_range_count(setup->schedule), sizeof(spki_mark));
        if (!sweeps->mark[portion])
            return SPK_OUT_OF_MEMORY;
    }
    sweeps->excess = spki_alloc(sweeps->layout.positions, spki_real_size(sweeps));
    sweeps->weight = spki_alloc(sweeps->layout.positions, spki_real_size(sweeps));
    if (!sweeps->excess || !sweeps->weight)
        return SPK_OUT_OF_MEMORY;
    return pack_pattern(sweeps, setup->factor->entries, &sweeps->factor);
}

void spki_sweeps_free(spki_sweeps *sweeps)
{
    free_packed(&sweeps->factor, sweeps->setup.schedule->parts);
    free_packed(&sweeps->matrix, sweeps->setup.schedule->parts);
    for (int portion = 0; portion < SPKI_COUNT(sweeps->mark); portion++)
        free(sweeps->mark[portion]);
    free(sweeps->excess);
    free(sweeps->weight);
    spki_layout_free(&sweeps->layout);
}

/* ---- Values ---- */

static void fill_values(const spki_sweeps *sweeps, const spki_packed *packed, const spki_crs *a,
                        int part, spki_range ranks)
{
    spki_pack_values(&packed->pack[part], a, packed->slot, sweeps->setup.factor->scale,
                     sweeps->setup.schedule->order, (int32_t)ranks.begin, (int32_t)ranks.end);
}

static void fill_factor_part(void *context, int part)
{
    const spki_sweeps *sweeps = context;
    const spki_schedule *s = sweeps->setup.schedule;
    const double *scale = sweeps->setup.factor->scale;
    const double *diagonal = sweeps->setup.problem->survey.diagonal, unit = sweeps->weight_unit;
    for (int stage = 0; stage < s->stages; stage++) {
        const spki_range ranks = spki_range_of(s, stage, part);
        fill_values(sweeps, &sweeps->factor, sweeps->setup.factor->entries, part, ranks);
        for (int64_t k = ranks.begin; k < ranks.end; k++) {
            const int32_t i = s->order[k], position = sweeps->layout.position[i];
            const double size = fabs(scale[i]);
            spki_set_real(sweeps->single, sweeps->excess, position,
                          scale[i] * size * diagonal[i] - 2);
            spki_set_real(sweeps->single, sweeps->weight, position, 1 / (size * unit));
        }
    }
}

void spki_sweeps_fill_factor(spki_sweeps *sweeps)
{
    sweeps->weight_unit = sqrt(sweeps->setup.problem->survey.most_diagonal);
    spki_for_parts(sweeps->setup.schedule->parts, fill_factor_part, sweeps);
}

static void fill_matrix_part(void *context, int part)
{
    const spki_sweeps *sweeps = context;
    const spki_schedule *s = sweeps->setup.schedule;
    for (int stage = 0; stage < s->stages; stage++)
        fill_values(sweeps, &sweeps->matrix, sweeps->setup.problem->a, part,
                    spki_range_of(s, stage, part));
}

spk_status spki_sweeps_fill_matrix(spki_sweeps *sweeps)
{
    spk_status status = SPK_OK;
    if (!sweeps->matrix.pack)
        status = pack_pattern(sweeps, sweeps->setup.problem->a, &sweeps->matrix);
    if (status == SPK_OK)
        spki_for_parts(sweeps->setup.schedule->parts, fill_matrix_part, sweeps);
    return status;
}

/* ---- Running ---- */

static spki_portion portion_of(spki_pass_kind kind)
{
    if (kind == SPKI_PLAIN_PRODUCT)
        return SPKI_WHOLE;
    return spki_is_backward(kind) ? SPKI_LATER : SPKI_EARLIER;
}

void spki_sweeps_run(const spki_sweeps *sweeps, spki_pass_kind kind, const spki_pass *pass,
                     const spki_team *team, spki_sums sums[])
{
    const spki_schedule *s = sweeps->setup.schedule;
    const spki_portion portion = portion_of(kind);
    const spki_pack *pack = portion == SPKI_WHOLE ? sweeps->matrix.pack : sweeps->factor.pack;
    spki_pass_kernel *kernel = sweeps->kernels->run[formats[sweeps->format].format->storage][kind];
    const spki_range mine = spki_share(s->parts, team->rank, team->size);
    for (int k = 0; k < s->stages; k++) {
        if (k > 0 && portion != SPKI_WHOLE)
            spki_team_barrier(team);
        for (int part = (int)mine.begin; part < mine.end; part++) {
            const int64_t r = range_number(s, portion == SPKI_LATER ? s->stages - 1 - k : k, part);
            const spki_range span = sweeps->layout.span[r];
            if (span.begin < span.end)
                kernel(pass, spki_pack_stream(&pack[part], sweeps->mark[portion][r]),
                       (int32_t)span.begin, (int32_t)span.end, &sums[part]);
        }
    }
}
