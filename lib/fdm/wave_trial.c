/* No choice changes the fields' bits, so a candidate must match the checksum of the plainest walk.
 */
#include "lib/fdm/wave_trial.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "kernels/untrapped.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"

/* A step takes 18 differences of 5 operations, and 33 more to update nine fields. Tiles in time
 * could read those and 8 coefficients, and write the fields, just once for all the steps. */
enum { FLOPS_PER_CELL = 18 * 5 + 33, BYTES_PER_CELL = (9 + 8 + 9) * sizeof(float) };

/* Odd, and different for each row. */
static uint32_t weight_of(const spki_medium *m, int64_t j, int64_t k)
{
    return (uint32_t)(2 * spki_field_block(&m->grid, j, k) + 1) * 0x9e3779b1U;
}

/* Velocities so small that no impedance makes a stress overflow. */
static void stir_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    const spki_medium *m = context;
    spki_zero_fields(m, j, k);
    const spki_strand row = spki_blocks_row(m, false, j, k);
    const int64_t count = m->grid.size[SPKI_X] * row.block;
    const uint32_t weight = weight_of(m, j, k);
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        row.first[i] = 1e-18F * (float)(int32_t)((uint32_t)i * weight);
}

typedef struct {
    const spki_medium *medium;
    _Atomic uint64_t sum;
} tally;

/* The stresses were updated last, and so tell of the velocities too. */
static void add_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    tally *t = context;
    if (!spki_owns_row(t->medium, j, k))
        return;
    const spki_strand row = spki_own_part(t->medium, spki_blocks_row(t->medium, true, j, k));
    const spki_box own = spki_own_blocks(t->medium->own, row.lanes);
    const int64_t count = (own.end[SPKI_X] - own.begin[SPKI_X]) * row.block;
    uint64_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, row.first + i, sizeof bits);
        sum += bits;
    }
    atomic_fetch_add_explicit(&t->sum, sum * weight_of(t->medium, j, k), memory_order_relaxed);
}

static uint64_t checksum_of(const spki_medium *m)
{
    tally t = {.medium = m};
    spki_for_rows(m, add_row, &t);
    return atomic_load(&t.sum);
}

spk_status spki_wave_trial_prepare(void *trial, const char *choices)
{
    spk_wave *w = &((spki_wave_trial *)trial)->wave;
    spki_for_rows(&w->medium, stir_row, &w->medium);
    w->plan.is_tuned = true;
    (void)snprintf(w->plan.tuned, sizeof w->plan.tuned, "%s", choices);
    return spki_wave_replan(&w->medium, &w->plan);
}

static spk_status run(void *data)
{
    return spk_wave_step(&((spki_wave_trial *)data)->wave, SPKI_WAVE_TRIAL_STEPS);
}

static spk_status check(void *data)
{
    const spki_wave_trial *trial = data;
    return checksum_of(&trial->wave.medium) == trial->checksum
               ? SPK_OK
               : SPKI_FAIL(SPK_UNSUPPORTED, "the stresses have the wrong checksum");
}

static bool is_open(const spki_wave_plan *plan, const char *parameter)
{
    char value[SPKI_NAME_ROOM];
    return !spki_find_choice(plan->named, parameter, value);
}

static spk_status offer_variants(const spki_wave_plan *plan, spki_region *region)
{
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < SPKI_WAVE_CPU_VARIANTS; i++) {
        const char *name = spki_wave_variant_name(i);
        if (is_open(plan, "wave") && strcmp(name, plan->variant->name) != 0)
            status = spki_region_offer(region, "wave", name);
    }
    return status;
}

/* Half and twice the present size, where they are within these bounds and change the tile. */
static spk_status offer_sizes(const spki_wave_plan *plan, const char *parameter, int size,
                              int least, int64_t side, spki_region *region)
{
    if (!is_open(plan, parameter))
        return SPK_OK;
    const int now = size < side ? size : (int)side;
    const int larger = now < side - now ? 2 * now : (int)side;
    const spk_status status = larger > now ? spki_offer_number(region, parameter, larger) : SPK_OK;
    return status == SPK_OK && now / 2 >= least ? spki_offer_number(region, parameter, now / 2)
                                                : status;
}

static spk_status offer_depths(const spki_wave_plan *plan, int now, spki_region *region)
{
    static const int depths[] = {6, 4, SPKI_WAVE_TRIAL_STEPS, 2};
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < SPKI_COUNT(depths); i++)
        if (is_open(plan, "wave_steps") && depths[i] != now)
            status = spki_offer_number(region, "wave_steps", depths[i]);
    return status;
}

/* In the order of their effect, since a short budget reaches only the first. Only the sizes that
 * the present variant uses are offered. */
static spk_status offer(const spk_wave *w, spki_region *region)
{
    const spki_wave_plan *plan = &w->plan;
    const int64_t *size = w->medium.grid.size;
    spk_wave_info now;
    spk_status status = spk_wave_get_info(w, &now);
    if (status == SPK_OK)
        status = offer_variants(plan, region);
    if (status == SPK_OK && plan->halo > 0)
        status =
            offer_sizes(plan, "wave_halo", plan->halo, 1, w->medium.place.deepest_halo, region);
    if (status == SPK_OK && plan->variant->skewed)
        status = offer_depths(plan, now.steps, region);
    if (status == SPK_OK && plan->variant->tiled)
        status = offer_sizes(plan, "wave_rows", now.rows, 2, size[SPKI_Y], region);
    if (status == SPK_OK && plan->variant->skewed)
        status = offer_sizes(plan, "wave_planes", now.planes, 1, size[SPKI_Z], region);
    if (status == SPK_OK && plan->variant->tiled)
        status = offer_sizes(plan, "wave_columns", now.columns, 96, w->medium.columns, region);
    if (status == SPK_OK && is_open(plan, "threads"))
        status = spki_offer_threads(region, now.threads);
    return status;
}

spk_status spki_wave_trial_open(spki_wave_trial *trial, const spk_wave *w, spki_region *region)
{
    *region = (spki_region){.key = spki_wave_key(&w->medium, w->plan.threads),
                            .data = trial,
                            .ranks = w->medium.place.ranks,
                            .prepare = spki_wave_trial_prepare,
                            .run = run,
                            .check = check};
    region->flops = (double)region->key.size * FLOPS_PER_CELL * SPKI_WAVE_TRIAL_STEPS;
    region->bytes = (double)region->key.size * BYTES_PER_CELL;
    trial->wave.plan = (spki_wave_plan){.threads = w->plan.threads, .named = "wave=fused"};
    spk_status status =
        spki_agree(region->ranks, spki_medium_share(&w->medium, &trial->wave.medium));
    if (status == SPK_OK)
        status = spki_wave_trial_prepare(trial, "");
    if (status == SPK_OK)
        status = run(trial);
    if (status != SPK_OK)
        return status;
    trial->checksum = checksum_of(&trial->wave.medium);
    trial->wave.plan = w->plan;
    return spki_agree(region->ranks, offer(w, region));
}

void spki_wave_trial_close(const spki_wave_trial *trial)
{
    free(trial->wave.medium.memory);
}
