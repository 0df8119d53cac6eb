/* spk_stress_update(): choosing a variant, and running it. */
#include "lib/fdm/stress.h"

#include <limits.h>
#include <stddef.h>

#include "lib/autotune/knobs.h"
#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/fdm/pass.h"
#include "lib/profile/phase.h"

static const spki_stress_kernels *const KERNELS[] = {
    SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_stress_single)};

enum { ARRAYS = SPKI_MOST_OUTPUTS + SPKI_MOST_INPUTS + 1, SHORT_ROW = 64, MAX_NUMBER = 1 << 20 };

enum { VARIANT, ROWS, AHEAD, THREADS };
static const spki_knob KNOBS[] = {{"stress", spki_stress_variant_name, 0},
                                  {"stress_rows", NULL, MAX_NUMBER},
                                  {"stress_ahead", NULL, MAX_NUMBER},
                                  {"threads", NULL, SPKI_MAX_PARTS},
                                  {0}};

typedef struct {
    const spki_stress_kernels *kernels;
    spk_stress_variant variant;
    spki_pass_plan plan;
    bool tuned;
} choices;

const char *spki_stress_variant_name(int index)
{
    return index >= 0 && index < SPKI_STRESS_VARIANTS ? KERNELS[0]->variants[index].name : NULL;
}

spki_key spki_stress_key(int64_t width, int64_t cells, int threads, spki_isa isa)
{
    return (spki_key){"stress", width < SHORT_ROW ? "short-rows" : "long-rows", cells, threads,
                      isa};
}

static spk_status look_up(const spki_pass *pass, int requested_threads, choices *c)
{
    spki_isa isa;
    spk_status status = spki_choose_isa(&isa);
    const spki_key key = spki_stress_key(spki_pass_size(pass, 0), spki_pass_cells(pass),
                                         spki_threads_on_offer(requested_threads), isa);
    spki_knob_settings found = {0};
    if (status == SPK_OK)
        status = spki_look_up_knobs(KNOBS, &key, "", key.size ? NULL : "", &found);
    const int *value = found.value;
    const spki_pass_plan plan = spki_pass_default_plan(pass, ARRAYS, requested_threads);
    /* In cache, where nothing is prefetched, one loop does the least arithmetic. */
    *c = (choices){KERNELS[isa], plan.ahead ? SPK_STRESS_BLOCKED : SPK_STRESS_FUSED, plan,
                   found.tuned};
    if (value[VARIANT])
        c->variant = (spk_stress_variant)value[VARIANT];
    if (value[ROWS])
        c->plan.rows = value[ROWS];
    if (value[AHEAD])
        c->plan.ahead = value[AHEAD];
    if (value[THREADS])
        c->plan.threads = value[THREADS] < key.threads ? value[THREADS] : key.threads;
    return status;
}

static spk_status choose(const spki_pass *pass, int requested_threads,
                         const spk_stress_options *options, choices *c)
{
    if (options && (unsigned)options->form > SPK_SHEAR_LOCAL)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "form is %d, which is no spk_shear_form",
                         (int)options->form);
    if (options && (unsigned)options->variant > SPKI_STRESS_VARIANTS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "variant is %d, which is no spk_stress_variant",
                         (int)options->variant);
    const spk_status status = look_up(pass, requested_threads, c);
    if (options && options->variant != SPK_STRESS_AUTO)
        c->variant = options->variant;
    if (c->variant != SPK_STRESS_BLOCKED)
        c->plan = (spki_pass_plan){.rows = INT_MAX, .threads = c->plan.threads};
    return status;
}

static int64_t collapsed_iterations(const spki_pass *pass, spki_nest nest, int lanes)
{
    const int64_t rows = spki_pass_size(pass, 1) * spki_pass_size(pass, 2);
    if (nest == SPKI_OVER_VECTORS)
        return rows * ((spki_pass_size(pass, 0) + lanes - 1) / lanes);
    return nest == SPKI_OVER_ROWS ? rows : 0;
}

spk_status spk_stress_update(const spk_grid *grid, float dt, const spk_stress_arrays *arrays,
                             const spk_damping *damping, const spk_stress_options *options)
{
    SPKI_PHASE("spk_stress_update");
    static const char *const names[] = {"sxx",  "syy",  "szz",  "sxy",    "sxz",  "syz",
                                        "dxvx", "dyvy", "dzvz", "dxvy",   "dyvx", "dxvz",
                                        "dzvx", "dyvz", "dzvy", "lambda", "mu"};
    const spk_stress_arrays *a = arrays;
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "arrays is NULL");
    spki_pass pass = {.out = {a->sxx, a->syy, a->szz, a->sxy, a->sxz, a->syz},
                      .in = {a->dxvx, a->dyvy, a->dzvz, a->dxvy, a->dyvx, a->dxvz, a->dzvx, a->dyvz,
                             a->dzvy, a->lambda, a->mu},
                      .step = dt,
                      .harmonic = !options || options->form == SPK_SHEAR_HARMONIC};
    choices c;
    spk_status status =
        spki_pass_open(&pass, grid, damping, SPKI_MOST_OUTPUTS, SPKI_MOST_INPUTS, names);
    if (status == SPK_OK)
        status = choose(&pass, grid->threads, options, &c);
    if (status != SPK_OK)
        return status;
    const spki_stress_variant *v = &c.kernels->variants[c.variant - 1];
    spki_pass_run(&pass, &c.plan, v->run, collapsed_iterations(&pass, v->nest, c.kernels->lanes));
    return SPK_OK;
}

spk_status spk_stress_get_info(const spk_grid *grid, const spk_stress_options *options,
                               spk_stress_info *info)
{
    if (!info)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "info is NULL");
    spki_pass pass = {0};
    choices c;
    spk_status status = spki_pass_read_grid(&pass, grid);
    if (status == SPK_OK)
        status = choose(&pass, grid->threads, options, &c);
    if (status != SPK_OK)
        return status;
    const int64_t rows = spki_pass_size(&pass, 1);
    *info = (spk_stress_info){.variant = c.variant,
                              .rows = c.plan.rows < rows ? c.plan.rows : (int)rows,
                              .ahead = c.plan.ahead,
                              .threads = c.plan.threads,
                              .tuned = c.tuned};
    return SPK_OK;
}
