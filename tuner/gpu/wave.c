/* Tuning the wave on the GPU: its variant, its tile, and the size from which it beats the CPU. */
#include "tuner/gpu/wave.h"

#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/fdm/wave.h"
#include "tuner/random.h"

/* A timed run sends one field from the host, and fetches one after these steps. */
enum { CHECKED_STEPS = 4, TIMED_STEPS = 48 };

/* The fields stay near 1, and a half step rounds about 16 times. */
static const float TOLERANCE = 2e-5F;

static spk_status restart(const spki_checked_wave *c)
{
    spk_status status = spk_wave_set_step(c->wave, 0);
    for (int field = 0; status == SPK_OK && field < SPKI_WAVE_FIELDS; field++)
        status = spk_wave_set(c->wave, field, c->start + field);
    return status == SPK_OK ? spk_wave_step(c->wave, CHECKED_STEPS) : status;
}

/* The force starts late enough for the check to meet steps with it and without. */
static spk_status add_source(spk_wave *w)
{
    const double dt = w->medium.dt;
    const spk_wave_source source = {.moment = {1, 2, 3, 4, 5, 6},
                                    .force = {1, 2, 3},
                                    .wavelet = SPK_KUPPER,
                                    .start = 1.5 * dt,
                                    .duration = 5 * dt};
    return spk_wave_add_source(w, &source);
}

spk_status spki_checked_wave_open(spki_checked_wave *c, const spki_sample *problem, bool everything)
{
    spk_status status = spki_create_sample_wave(problem, everything, &c->wave);
    if (status == SPK_OK)
        status = spk_wave_choose(c->wave, "device", "cpu");
    if (status == SPK_OK)
        status = add_source(c->wave);
    if (status != SPK_OK)
        return status;
    c->cells = spki_own_cells(&c->wave->medium);
    c->start = spki_alloc(c->cells + SPKI_WAVE_FIELDS, sizeof(float));
    c->expected = spki_alloc(SPKI_STRESSES * c->cells, sizeof(float));
    c->found = spki_alloc(c->cells, sizeof(float));
    if (!c->start || !c->expected || !c->found)
        return SPK_OUT_OF_MEMORY;
    spki_random random = {1};
    for (int64_t n = 0; n < c->cells + SPKI_WAVE_FIELDS; n++)
        c->start[n] = (float)spki_random_between(&random, -1, 1);
    status = restart(c);
    for (int n = 0; status == SPK_OK && n < SPKI_STRESSES; n++)
        status = spk_wave_get(c->wave, SPK_SXX + n, c->expected + n * c->cells);
    return status;
}

void spki_checked_wave_close(const spki_checked_wave *c)
{
    spk_wave_destroy(c->wave);
    free(c->start);
    free(c->expected);
    free(c->found);
}

spk_status spki_check_wave(const spki_checked_wave *c)
{
    spk_status status = restart(c);
    for (int n = 0; status == SPK_OK && n < SPKI_STRESSES; n++) {
        const float *expected = c->expected + n * c->cells;
        status = spk_wave_get(c->wave, SPK_SXX + n, c->found);
        for (int64_t cell = 0; status == SPK_OK && cell < c->cells; cell++)
            if (!(fabsf(c->found[cell] - expected[cell]) <= TOLERANCE))
                return SPKI_FAIL(SPK_UNSUPPORTED, "a stress is %g, where the CPU has %g",
                                 c->found[cell], expected[cell]);
    }
    return status;
}

/* ---- The family ---- */

/* The choices are named, since a record that finds no room on the GPU would quietly stay on the
 * CPU. */
static spk_status prepare(void *data, const char *choices)
{
    static const char *const parameters[] = {"device", "wave", "wave_columns", "wave_rows",
                                             "wave_planes"};
    const spki_checked_wave *c = data;
    char value[SPKI_NAME_ROOM];
    if (*choices && !spki_find_choice(choices, "device", value))
        return SPKI_FAIL(SPK_UNSUPPORTED, "the GPU lost at this size");
    spk_status status = SPK_OK;
    for (int n = 0; status == SPK_OK && n < SPKI_COUNT(parameters); n++) {
        const bool given = spki_find_choice(choices, parameters[n], value);
        status = spk_wave_choose(c->wave, parameters[n], given ? value : n == 0 ? "cpu" : NULL);
    }
    return status;
}

static spk_status run(void *data)
{
    const spki_checked_wave *c = data;
    spk_status status = spk_wave_set(c->wave, SPK_VX, c->start);
    if (status == SPK_OK)
        status = spk_wave_step(c->wave, TIMED_STEPS);
    return status == SPK_OK ? spk_wave_get(c->wave, SPK_VZ, c->found) : status;
}

static spk_status check(void *data)
{
    return spki_check_wave(data);
}

static spk_status offer(spki_region *region)
{
    static const spki_setting tiles[] = {
        {"wave_rows", "4"},     {"wave_rows", "16"},    {"wave_columns", "16"},
        {"wave_columns", "24"}, {"wave_columns", "64"}, {"wave_columns", "128"},
        {"wave_planes", "8"},   {"wave_planes", "32"},  {"wave_planes", "128"}};
    spk_status status = spki_region_offer(region, "device", "gpu");
    for (int n = SPKI_WAVE_CPU_VARIANTS; status == SPK_OK && spki_wave_variant_name(n); n++)
        status = spki_region_offer(region, "wave", spki_wave_variant_name(n));
    for (int n = 0; status == SPK_OK && n < SPKI_COUNT(tiles); n++)
        status = spki_region_offer(region, tiles[n].parameter, tiles[n].value);
    return status;
}

static spk_status open_wave(const spki_sample *problem, spki_region *region)
{
    spki_checked_wave *c = spki_alloc_zeroed(1, sizeof *c);
    *region = (spki_region){.data = c, .prepare = prepare, .run = run, .check = check};
    spki_put_on_trial("");
    const spk_status status = c ? spki_checked_wave_open(c, problem, true) : SPK_OUT_OF_MEMORY;
    if (status != SPK_OK)
        return status;
    region->key = spki_wave_key(&c->wave->medium, 0);
    region->key.operation = spki_get_device()->operation(SPKI_WAVE_STEPS);
    return offer(region);
}

static void close_wave(void *data)
{
    spki_put_on_trial(NULL);
    if (data)
        spki_checked_wave_close(data);
    free(data);
}

const spki_family spki_gpu_wave_family = {.operation = "wave on the GPU",
                                          .workloads = SPKI_WAVE_WORKLOADS,
                                          .first_size = 1 << 13,
                                          .last_size = 1 << 25,
                                          .unit_bytes = 72,
                                          .share = 0.15,
                                          .numerical = (const char *const[]){NULL},
                                          .open = open_wave,
                                          .close = close_wave};
