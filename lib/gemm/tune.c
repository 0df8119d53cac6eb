#include "lib/gemm/tune.h"

#include <math.h>
#include <string.h>

#include "lib/autotune/budget.h"
#include "lib/autotune/tune_path.h"
#include "lib/core/status.h"
#include "lib/gemm/trial.h"
#include "lib/profile/phase.h"

/* Less than this repays no contest, whose turns take milliseconds each. Work is in multiply-adds,
 * and a call itself costs as much as CALL_WORK of them. */
enum { FEWEST_CALLS = 50, CALL_WORK = 300 };
static const double LEAST_WORK = 5e9;

enum { OWN_TILES = 10 };

static bool is_open(const spk_gemm *plan, const char *parameter)
{
    char value[SPKI_NAME_ROOM];
    return !spki_find_choice(plan->named, parameter, value);
}

spk_status spki_gemm_offer_variant(const spk_gemm *plan, const spki_gemm_variant *variant,
                                   spki_region *region)
{
    bool known = strcmp(variant->name, plan->recipe.blocking.variant->name) == 0;
    for (int i = 0; i < region->parameter_count; i++)
        for (int v = 0; v < region->parameters[i].count; v++)
            known |= strcmp(region->parameters[i].values[v], variant->name) == 0;
    return known || !is_open(plan, "gemm") ? SPK_OK
                                           : spki_region_offer(region, "gemm", variant->name);
}

/* The loads in one step of k: B once for each row of tiles, and A once for each column of them. Of
 * tiles that load equally, a smaller one is likelier to be used whole. */
static double cost_of(const spki_gemm_recipe *r, const spki_gemm_variant *v)
{
    const double m = (double)r->product.m, n = (double)r->product.n;
    const double loads = ceil(m / v->rows) * n + ceil(n / v->cols) * ceil(m / r->kernels->lanes);
    return loads * (1 + 1e-6 * (v->rows * v->cols + v->cols));
}

/* The cheapest tile that costs more than `floor`, at its first depth; or NULL. */
static const spki_gemm_variant *next_tile(const spki_gemm_recipe *r, double floor)
{
    const spki_gemm_variant *best = NULL, *v;
    for (int i = 0; (v = r->kernels->variant(i)); i++)
        if (v->form == SPKI_GEMM_TILE && cost_of(r, v) > floor &&
            (!best || cost_of(r, v) < cost_of(r, best)))
            best = v;
    return best;
}

static spk_status offer_variants(const spk_gemm *plan, int tiles, spki_region *region)
{
    const spki_gemm_recipe *r = &plan->recipe;
    const spki_product *p = &r->product;
    spk_status status = SPK_OK;
    if (p->k >= 4 * r->kernels->lanes && (p->m < p->k / 4 || p->n < p->k / 4))
        status = spki_gemm_offer_variant(plan, r->kernels->dots, region);
    for (const spki_gemm_variant *v = next_tile(r, 0); status == SPK_OK && v && tiles-- > 0;
         v = next_tile(r, cost_of(r, v)))
        status = spki_gemm_offer_variant(plan, v, region);
    return status;
}

static spk_status offer_drivers(const spk_gemm *plan, const spk_gemm_info *now, spki_region *region)
{
    spk_status status = SPK_OK;
    const char *name;
    for (int i = 0; status == SPK_OK && (name = spki_gemm_driver_name(i)); i++)
        if (is_open(plan, "gemm_driver") && strcmp(name, now->driver) != 0)
            status = spki_region_offer(region, "gemm_driver", name);
    return status;
}

/* Threads can share only a side that is not much shorter than the others. */
static spk_status offer_splits(const spk_gemm *plan, const spk_gemm_info *now, spki_region *region)
{
    const spki_product *p = &plan->product;
    const int64_t sides[] = {[SPKI_SPLIT_M] = p->m,
                             [SPKI_SPLIT_N] = p->n,
                             [SPKI_SPLIT_K] = p->k / 4,
                             [SPKI_SPLIT_MN] = p->m > p->n ? p->m : p->n};
    spk_status status = SPK_OK;
    for (int split = SPKI_SPLIT_M; status == SPK_OK && split <= SPKI_SPLIT_MN; split++) {
        const char *name = spki_gemm_split_name(split - 1);
        if (now->threads > 1 && is_open(plan, "gemm_split") && strcmp(name, now->split) != 0 &&
            2 * sides[split] >= sides[SPKI_SPLIT_MN])
            status = spki_region_offer(region, "gemm_split", name);
    }
    return status;
}

/* Half and twice the block, in whole units. A side that is one block was found to fit the cache. */
static spk_status offer_blocks(const spk_gemm *plan, const char *parameter, int64_t block,
                               int64_t side, int unit, spki_region *region)
{
    if (block >= side || !is_open(plan, parameter))
        return SPK_OK;
    const int half = (int)(block / 2 / unit * unit);
    const spk_status status = spki_offer_number(region, parameter, (int)(2 * block));
    return status == SPK_OK && half > 0 ? spki_offer_number(region, parameter, half) : status;
}

/* In the order of their effect, since a short budget reaches only the first. The tile
 * decides which driver pays. */
spk_status spki_gemm_offer(const spk_gemm *plan, int tiles, spki_region *region)
{
    const spki_gemm_blocking *how = &plan->recipe.blocking;
    const spki_product *p = &plan->recipe.product;
    spk_gemm_info now;
    spk_status status = spk_gemm_get_info(plan, &now);
    if (status == SPK_OK && !spki_is_small(p) && is_open(plan, "threads"))
        status = spki_offer_threads(region, now.threads);
    if (status == SPK_OK)
        status = offer_variants(plan, tiles, region);
    if (status == SPK_OK)
        status = offer_drivers(plan, &now, region);
    if (status == SPK_OK)
        status = offer_splits(plan, &now, region);
    if (status == SPK_OK)
        status = offer_blocks(plan, "gemm_kc", how->kc, p->k, 1, region);
    if (status == SPK_OK)
        status = offer_blocks(plan, "gemm_mc", how->mc, p->m, how->variant->rows, region);
    if (status == SPK_OK)
        status = offer_blocks(plan, "gemm_nc", how->nc, p->n, how->variant->cols, region);
    return status;
}

spk_status spki_gemm_offer_widely(const spk_gemm *plan, spki_region *region)
{
    const spki_gemm_variant *now = plan->recipe.blocking.variant, *v;
    spk_status status = spki_gemm_offer(plan, OWN_TILES, region);
    for (int i = 0; status == SPK_OK && (v = plan->recipe.kernels->variant(i)); i++)
        if (v->form == now->form && v->rows == now->rows && v->cols == now->cols)
            status = spki_gemm_offer_variant(plan, v, region);
    return status;
}

static spk_status search(const spk_gemm *plan, int expected_calls, spki_record *record)
{
    spki_gemm_trial trial = {0};
    spki_region region;
    /* A small product takes no record, and so starts from none. */
    const char *start = plan->is_tuned || spki_is_small(&plan->product) ? plan->tuned : NULL;
    spk_status status = spki_gemm_trial_open(&trial, plan, &region);
    if (status == SPK_OK)
        status = spki_gemm_offer_widely(plan, &region);
    if (status == SPK_OK)
        status = spki_tune_for_calls(&region, start, expected_calls, record);
    spki_gemm_trial_close(&trial);
    return status;
}

spk_status spk_gemm_tune(spk_gemm *plan, int expected_calls)
{
    SPKI_PHASE("spk_gemm_tune");
    if (!plan)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "plan is NULL");
    if (expected_calls < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "expected_calls is negative: %d", expected_calls);
    const spki_product *p = &plan->product;
    const double work = (double)p->m * (double)p->n * (double)p->k + CALL_WORK;
    if (!spki_multiplies(p) || expected_calls < FEWEST_CALLS || work * expected_calls < LEAST_WORK)
        return SPK_OK;

    spki_record record = {0};
    spk_status status = search(plan, expected_calls, &record);
    if (status != SPK_OK || record.threads == 0)
        return status;
    spk_gemm tuned = *plan;
    tuned.is_tuned = true;
    memcpy(tuned.tuned, record.choices, sizeof tuned.tuned);
    status = spki_gemm_replan(&tuned);
    if (status != SPK_OK)
        return status;
    *plan = tuned;
    /* What suits a named choice says nothing of the automatic one. */
    return *plan->named || spki_is_small(p) ? SPK_OK : spki_save_to_tune_path(&record);
}
