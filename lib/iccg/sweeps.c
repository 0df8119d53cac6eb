#include "lib/iccg/sweeps.h"

#include <string.h>

#include "lib/core/memory.h"

static const struct {
    const char *name;
    const spki_format *format;
} formats[] = {
    [ICCG_FORMAT_CRS] = {"crs", &spki_format_crs},
    [ICCG_FORMAT_ELL] = {"ell", &spki_format_ell},
    [ICCG_FORMAT_SELL] = {"sell", &spki_format_narrow},
    [ICCG_FORMAT_SELL_RUNS] = {"sell-runs", &spki_format_sell_runs},
    [ICCG_FORMAT_PANEL] = {"panel", &spki_format_panel},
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

void spki_sweeps_copy(const spki_sweeps *sweeps, int part, const void *from, void *to)
{
    const spki_schedule *s = sweeps->setup.schedule;
    const size_t size = spki_real_size(sweeps);
    for (int stage = 0; stage < s->stages; stage++) {
        const spki_range span = sweeps->layout.span[range_number(s, stage, part)];
        const size_t first = (size_t)span.begin * size, bytes = (size_t)span.end * size - first;
        if (from)
            memcpy((char *)to + first, (const char *)from + first, bytes);
        else
            memset((char *)to + first, 0, bytes);
    }
}

/* ---- Patterns ---- */

typedef struct {
    spki_sweeps *sweeps;
    spki_packed *packed;
    spki_view view;
    _Atomic spk_status status;
} packing;

static void pack_part(void *context, int part)
{
    packing *job = context;
    const spki_sweeps *sweeps = job->sweeps;
    const spki_schedule *s = sweeps->setup.schedule;
    spki_pack *pack = &job->packed->pack[part];
    spk_status status = SPK_OK;
    pack->expected_entries = spki_entries(job->view.a) / s->parts;
    for (int stage = 0; stage < s->stages && status == SPK_OK; stage++) {
        const int64_t r = range_number(s, stage, part);
        if (sweeps->layout.span[r].begin < sweeps->layout.span[r].end)
            status = spki_pack_pattern(pack, formats[sweeps->format].format, &job->view,
                                       sweeps->layout.span[r], &job->packed->mark[r]);
    }
    if (status == SPK_OK)
        status = spki_pack_allocate(pack, sweeps->single);
    if (status != SPK_OK)
        job->status = status;
    if (job->packed == &sweeps->factor) {
        spki_sweeps_copy(sweeps, part, NULL, sweeps->excess);
        spki_sweeps_copy(sweeps, part, NULL, sweeps->weight);
    }
}

static void free_packed(spki_packed *packed, int parts)
{
    for (int part = 0; packed->pack && part < parts; part++)
        spki_pack_free(&packed->pack[part]);
    free(packed->pack);
    free(packed->mark);
    free(packed->slot);
    *packed = (spki_packed){0};
}

static spk_status pack_pattern(spki_sweeps *sweeps, const spki_crs *a, const int32_t *rank,
                               spki_packed *packed)
{
    const spki_schedule *s = sweeps->setup.schedule;
    const spki_layout *layout = &sweeps->layout;
    packed->pack = spki_alloc_zeroed(s->parts, sizeof *packed->pack);
    packed->mark = spki_alloc(spki_range_count(s), sizeof *packed->mark);
    packed->slot = spki_alloc(spki_entries(a), sizeof *packed->slot);
    packing job = {.sweeps = sweeps,
                   .packed = packed,
                   .view = {.a = a,
                            .row_at = layout->row_at,
                            .position = layout->position,
                            .rank = rank,
                            .width = layout->positions,
                            .lanes = sweeps->kernels->lanes,
                            .slot = packed->slot}};
    if (packed->pack && packed->mark && packed->slot)
        spki_for_parts(s->parts, pack_part, &job);
    else
        job.status = SPK_OUT_OF_MEMORY;
    if (job.status != SPK_OK)
        free_packed(packed, s->parts);
    return spki_pack_failure(job.status);
}

static spk_status find_levels(const spki_setup *setup, spki_levels *levels)
{
    const spki_crs *graph = setup->factor->entries;
    return spki_find_levels(graph, graph == setup->problem->a, setup->schedule, levels);
}

/* By the cycles that each format spends on an entry, roughly. Slices of independent rows pay unless
 * thin levels leave them mostly empty; panels pay where neighbouring rows share their columns. */
static spk_status choose_format(spki_sweeps *sweeps, spki_levels *levels)
{
    const spki_setup *setup = &sweeps->setup;
    const int lanes = sweeps->kernels->lanes;
    const bool stencil = setup->problem->survey.is_stencil;
    const double density =
        spki_panel_density(setup->factor->entries, setup->schedule->order, lanes);
    const double panel = 2.5 / density, crs = 1.6, slice = stencil ? 3.5 / lanes : 1.1;
    sweeps->format = panel < crs ? ICCG_FORMAT_PANEL : ICCG_FORMAT_CRS;
    if (panel <= slice)
        return SPK_OK;
    const spk_status status = find_levels(setup, levels);
    if (status == SPK_OK && slice * (double)spki_padded_rows(setup->schedule, levels, lanes) <
                                fmin(panel, crs) * setup->schedule->n)
        sweeps->format = stencil ? ICCG_FORMAT_SELL_RUNS : ICCG_FORMAT_SELL;
    return status;
}

static spk_status lay_out(spki_sweeps *sweeps, const iccg_options *plan)
{
    const spki_setup *setup = &sweeps->setup;
    spki_levels levels = {0};
    sweeps->format = plan->format;
    spk_status status = plan->format ? SPK_OK : choose_format(sweeps, &levels);
    if (sweeps->format == ICCG_FORMAT_PANEL)
        spki_levels_free(&levels);
    else if (status == SPK_OK && !levels.level)
        status = find_levels(setup, &levels);
    const spki_storage storage = formats[sweeps->format].format->storage;
    const spki_layout_request request = {.lanes = sweeps->kernels->lanes,
                                         .pads_levels =
                                             storage != SPKI_CRS && storage != SPKI_PANEL,
                                         .sequential = plan->layout == ICCG_LAYOUT_SEQUENTIAL,
                                         .sorts_rows = sweeps->format == ICCG_FORMAT_SELL};
    if (status == SPK_OK)
        status = spki_lay_out(setup->problem->a, setup->schedule, levels.level ? &levels : NULL,
                              request, &sweeps->layout);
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
    sweeps->excess = spki_alloc(sweeps->layout.positions, spki_real_size(sweeps));
    sweeps->weight = spki_alloc(sweeps->layout.positions, spki_real_size(sweeps));
    if (!sweeps->excess || !sweeps->weight)
        return SPK_OUT_OF_MEMORY;
    /* Coalesced positions follow the order of elimination, and save looking up a second array. */
    const bool in_order = plan->layout == ICCG_LAYOUT_COALESCED || setup->schedule->parts == 1;
    return pack_pattern(sweeps, setup->factor->entries,
                        in_order ? sweeps->layout.position : setup->schedule->rank,
                        &sweeps->factor);
}

void spki_sweeps_free(spki_sweeps *sweeps)
{
    free_packed(&sweeps->factor, sweeps->setup.schedule->parts);
    free_packed(&sweeps->matrix, sweeps->setup.schedule->parts);
    free(sweeps->excess);
    free(sweeps->weight);
    spki_layout_free(&sweeps->layout);
}

spk_status spki_sweeps_pack_matrix(spki_sweeps *sweeps)
{
    return sweeps->matrix.pack
               ? SPK_OK
               : pack_pattern(sweeps, sweeps->setup.problem->a, NULL, &sweeps->matrix);
}

void spki_sweeps_forget_slots(spki_sweeps *sweeps)
{
    free(sweeps->factor.slot);
    free(sweeps->matrix.slot);
    sweeps->factor.slot = sweeps->matrix.slot = NULL;
}

/* ---- Running ---- */

/* Later rows read t, and r too if the pass measures; the product reads p. */
static void trade(const spki_sweeps *sweeps, spki_pass_kind kind, const spki_pass *pass,
                  spki_trade rows)
{
    spki_goods goods = {.element_bytes = spki_real_size(sweeps),
                        .position = sweeps->layout.position};
    for (int c = 0; c < pass->columns; c++) {
        goods.array[goods.count++] = kind == SPKI_PLAIN_PRODUCT ? pass->p[c] : pass->t[c];
        if (kind == SPKI_EISENSTAT_MEASURE)
            goods.array[goods.count++] = pass->r[c];
    }
    spki_relay_trade(sweeps->setup.schedule->relay, rows, &goods);
}

void spki_sweeps_run(const spki_sweeps *sweeps, spki_pass_kind kind, const spki_pass *pass,
                     const spki_team *team, spki_sums sums[])
{
    const spki_schedule *s = sweeps->setup.schedule;
    const bool is_sweep = kind != SPKI_PLAIN_PRODUCT;
    const spki_direction direction = spki_is_backward(kind) ? SPKI_BACKWARD : SPKI_FORWARD;
    const spki_packed *packed = is_sweep ? &sweeps->factor : &sweeps->matrix;
    spki_pass_kernel *kernel = sweeps->kernels->run[formats[sweeps->format].format->storage][kind];
    const spki_range mine = spki_share(s->parts, team->rank, team->size);
    if (s->relay && !is_sweep) {
        if (team->rank == 0)
            trade(sweeps, kind, pass, s->relay->whole);
        spki_team_barrier(team);
    }
    for (int k = 0; k < s->stages; k++) {
        const int stage = direction == SPKI_BACKWARD ? s->stages - 1 - k : k;
        const bool is_foreign = spki_is_foreign(s, stage);
        if (k > 0 && is_sweep)
            spki_team_barrier(team);
        if (is_foreign && is_sweep && team->rank == 0)
            trade(sweeps, kind, pass, s->relay->stage[stage].trade[direction]);
        for (int part = (int)mine.begin; part < mine.end && !is_foreign; part++) {
            const int64_t r = range_number(s, stage, part);
            const spki_range span = sweeps->layout.span[r];
            if (span.begin < span.end)
                kernel(pass, spki_pack_stream(&packed->pack[part], packed->mark[r], direction),
                       (int32_t)span.begin, (int32_t)span.end, &sums[part]);
        }
    }
}
