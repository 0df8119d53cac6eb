/* spk_matrix_tune(). The cost is one product: packing is paid once, and counts only in the budget.
 */
#include "lib/sparse/spmv_tune.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/autotune/budget.h"
#include "lib/autotune/tune_path.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/profile/phase.h"
#include "lib/sparse/matrix.h"

/* Less than this repays no contest: each turn packs the matrix, and runs it for milliseconds. */
enum { FEWEST_CALLS = 1000, LEAST_WORK = 500000000 };

static void fill_x(void *context, int part)
{
    const spki_trial_product *p = context;
    const spki_range mine = spki_share(p->a->crs.cols, part, p->parts);
    for (int64_t j = mine.begin; j < mine.end; j++)
        p->x[j] = sin(1.0 + (double)j);
}

/* The reference: a plain loop, with the classical bound on a dot product's rounding in any order,
 * taken twice because the reference rounds too. */
static void multiply_plainly(void *context, int part)
{
    const spki_trial_product *p = context;
    const spki_crs *a = &p->a->crs;
    const spki_range mine = spki_share_rows(a, part, p->parts);
    for (int64_t i = mine.begin; i < mine.end; i++) {
        double sum = 0, magnitude = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            const double term = a->val[e] * p->x[a->col[e]];
            sum += term;
            magnitude += fabs(term);
        }
        p->expected[i] = sum;
        p->tolerance[i] =
            (double)(a->ptr[i + 1] - a->ptr[i] + 2) * (DBL_EPSILON * magnitude + DBL_TRUE_MIN);
    }
}

static void spoil_y(void *context, int part)
{
    const spki_trial_product *p = context;
    const spki_range mine = spki_share_rows(&p->a->crs, part, p->parts);
    for (int64_t i = mine.begin; i < mine.end; i++)
        p->y[i] = NAN;
}

spk_status spki_trial_product_prepare(spki_trial_product *trial)
{
    spki_for_parts(trial->parts, spoil_y, trial);
    return spk_spmv_prepare(trial->a, NULL);
}

static void adopt(spk_matrix *a, bool is_tuned, const char *choices)
{
    a->spmv.is_tuned = is_tuned;
    (void)snprintf(a->spmv.tuned, sizeof a->spmv.tuned, "%s", choices);
    spki_spmv_forget(a);
}

static spk_status prepare(void *data, const char *choices)
{
    spki_trial_product *p = data;
    adopt(p->a, true, choices);
    return spki_trial_product_prepare(p);
}

static spk_status run(void *data)
{
    const spki_trial_product *p = data;
    return spk_spmv(p->a, 1, p->x, 0, p->y);
}

/* A row with an infinity or a NaN has no bound. */
static spk_status compare(void *data)
{
    const spki_trial_product *p = data;
    for (int i = 0; i < p->n; i++)
        if (isfinite(p->tolerance[i]) && !(fabs(p->y[i] - p->expected[i]) <= p->tolerance[i]))
            return SPKI_FAIL(SPK_UNSUPPORTED, "row %d is %.17g, and a plain loop gives %.17g",
                             i + p->a->base, p->y[i], p->expected[i]);
    return SPK_OK;
}

static spk_status check(void *data)
{
    return spki_with_team(1, compare, data);
}

/* The table ends with its best variants, and a short budget reaches only the first on offer. */
static spk_status offer_variants(const char *current, spki_region *region)
{
    int count = 0;
    while (spki_spmv_variant_name(count) && spki_offload_find(spki_spmv_variant_name(count)) < 0)
        count++;
    spk_status status = SPK_OK;
    while (status == SPK_OK && count-- > 0)
        if (strcmp(spki_spmv_variant_name(count), current) != 0)
            status = spki_region_offer(region, "spmv", spki_spmv_variant_name(count));
    return status;
}

spk_status spki_trial_product_open(spki_trial_product *trial, spki_region *region)
{
    const spk_matrix *a = trial->a;
    *region = (spki_region){.key = spki_spmv_key(a),
                            .warm_ups = 4,
                            .data = trial,
                            .prepare = prepare,
                            .run = run,
                            .check = check};
    /* Indices are left out, since some formats need almost none. */
    const double entries = (double)spki_entries(&a->crs);
    region->flops = 2 * entries;
    region->bytes = sizeof(double) * (entries + a->crs.rows + a->crs.cols);
    trial->n = a->crs.rows;
    trial->parts = spki_parts_for(spki_entries(&a->crs), SPKI_PASS_GRAIN, a->threads);
    trial->x = spki_alloc(a->crs.cols, sizeof *trial->x);
    trial->y = spki_alloc(trial->n, sizeof *trial->y);
    trial->expected = spki_alloc(trial->n, sizeof *trial->expected);
    trial->tolerance = spki_alloc(trial->n, sizeof *trial->tolerance);
    if (!trial->x || !trial->y || !trial->expected || !trial->tolerance)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(trial->parts, fill_x, trial);
    spki_for_parts(trial->parts, multiply_plainly, trial);
    spk_spmv_plan plan;
    spk_status status = spk_spmv_prepare(a, &plan);
    if (status == SPK_OK && !a->spmv_variant)
        status = offer_variants(plan.variant, region);
    return status == SPK_OK ? spki_offer_threads(region, plan.threads) : status;
}

void spki_trial_product_close(spki_trial_product *trial)
{
    free(trial->x);
    free(trial->y);
    free(trial->expected);
    free(trial->tolerance);
}

static spk_status save(const spk_matrix *a, const spki_ranks *ranks, const spki_record *won)
{
    const spki_key key = ranks ? spki_spmv_common_key(a) : spki_spmv_key(a);
    spki_record record = spki_record_for(&key, 1);
    memcpy(record.choices, won->choices, sizeof record.choices);
    return spki_save_for_ranks(ranks, &record);
}

/* With ranks, `a` is this one's own block: no choice affects the exchange, so that is left out. */
static spk_status search(spk_matrix *a, const spki_ranks *ranks, int expected_calls)
{
    spki_trial_product trial = {.a = a};
    spki_region region = {0};
    spki_record record = {0};
    char before[SPKI_CHOICES_ROOM] = "";
    const char *tuned;
    const bool was_tuned = a->spmv.is_tuned;
    spk_status status = spki_spmv_find_tuning(a, before, &tuned);
    if (status == SPK_OK)
        status = spki_trial_product_open(&trial, &region);
    region.ranks = ranks;
    if ((status = spki_agree(ranks, status)) == SPK_OK)
        status = spki_tune_for_calls(&region, tuned, expected_calls, &record);
    spki_trial_product_close(&trial);
    const bool decided = status == SPK_OK && record.threads > 0;
    adopt(a, decided || was_tuned, decided ? record.choices : before);
    if (status == SPK_OK)
        status = spki_agree(ranks, spk_spmv_prepare(a, NULL));
    /* What suits a named variant says nothing of the automatic one. */
    const bool named = spki_fold_one(ranks, SPKI_MOST, a->spmv_variant != NULL) > 0;
    return status == SPK_OK && decided && !named ? save(a, ranks, &record) : status;
}

spk_status spk_matrix_tune(spk_matrix *a, int expected_calls)
{
    SPKI_PHASE("spk_matrix_tune");
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    const spki_ranks *ranks = spki_ranks_of(a->partition);
    const int64_t entries =
        spki_mean_share(a->partition, spki_whole_entries(&a->crs, a->partition));
    spk_status status = spki_agree_on_calls(ranks, "expected_calls", &expected_calls);
    if (status != SPK_OK || expected_calls < FEWEST_CALLS || entries <= LEAST_WORK / expected_calls)
        return status;
    spki_device_matrix *offloaded = NULL;
    spk_matrix *block = a;
    status = ranks ? spki_agree(ranks, a->spread->own_block(a, &block))
                   : spki_offload_prepare(a, SPKI_SPMV_FROM_HOST, &offloaded);
    return status != SPK_OK || offloaded ? status : search(block, ranks, expected_calls);
}
