/* Tuning spk_spmv(). The cost is one product: packing is paid once, and is not counted. */
#include "tuner/spmv_family.h"

#include <float.h>
#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/sparse/spmv.h"
#include "spkernels/matrix.h"
#include "tuner/sparse_problems.h"

typedef spki_trial_product product;

/* The reference: a plain loop, with the classical bound on a dot product's rounding in any order,
 * taken twice because the reference rounds too. */
static void multiply_plainly(const spki_system *system, product *p)
{
    for (int i = 0; i < p->n; i++) {
        double sum = 0, magnitude = 0;
        for (int k = system->row_ptr[i]; k < system->row_ptr[i + 1]; k++) {
            const double term = system->val[k] * p->x[system->col[k]];
            sum += term;
            magnitude += fabs(term);
        }
        p->expected[i] = sum;
        p->tolerance[i] =
            (system->row_ptr[i + 1] - system->row_ptr[i] + 2) * DBL_EPSILON * magnitude;
    }
}

static spk_status prepare(void *data, const char *choices)
{
    product *p = data;
    char variant[SPKI_NAME_ROOM];
    const bool named = p->by_name && spki_find_choice(choices, "spmv", variant);
    spki_put_on_trial(choices);
    /* A row that a variant forgets must not pass on the last one's answer. */
#pragma omp parallel for schedule(static)
    for (int i = 0; i < p->n; i++)
        p->y[i] = NAN;
    const spk_status status = spk_matrix_set_variant(p->a, named ? variant : NULL);
    return status == SPK_OK ? spk_spmv_prepare(p->a, NULL) : status;
}

static spk_status run(void *data)
{
    product *p = data;
    return spk_spmv(p->a, 1, p->x, 0, p->y);
}

static spk_status check(void *data)
{
    const product *p = data;
    for (int i = 0; i < p->n; i++)
        if (!(fabs(p->y[i] - p->expected[i]) <= p->tolerance[i]))
            return SPKI_FAIL(SPK_UNSUPPORTED, "row %d is %.17g, and a plain loop gives %.17g", i,
                             p->y[i], p->expected[i]);
    return SPK_OK;
}

static spk_status load(const spki_system *system, product *p)
{
    const int n = p->n = system->n;
    p->x = spki_alloc(n, sizeof *p->x);
    p->y = spki_alloc(n, sizeof *p->y);
    p->expected = spki_alloc(n, sizeof *p->expected);
    p->tolerance = spki_alloc(n, sizeof *p->tolerance);
    if (!p->x || !p->y || !p->expected || !p->tolerance)
        return SPK_OUT_OF_MEMORY;
#pragma omp parallel for schedule(static)
    for (int i = 0; i < n; i++)
        p->x[i] = sin(1.0 + i);
    multiply_plainly(system, p);
    return spk_matrix_from_crs(n, n, system->row_ptr, system->col, system->val, &p->a);
}

static spk_status describe(const product *p, spki_region *region)
{
    spk_spmv_plan plan;
    spki_put_on_trial("");
    spk_status status = spk_spmv_prepare(p->a, &plan);
    if (status != SPK_OK)
        return status;
    region->key = spki_spmv_key(p->a);
    status = spki_offer_table(region, "spmv", plan.variant);
    return status == SPK_OK ? spki_offer_threads(region, plan.threads) : status;
}

static spk_status open_product(const spki_sample *problem, spki_region *region)
{
    product *p = spki_alloc_zeroed(1, sizeof *p);
    if (!p)
        return SPK_OUT_OF_MEMORY;
    *region =
        (spki_region){.warm_ups = 4, .data = p, .prepare = prepare, .run = run, .check = check};
    p->by_name = problem->by_name;
    spki_system system = {0};
    spk_status status = spki_make_sparse_problem(problem, &system);
    if (status == SPK_OK)
        status = load(&system, p);
    spki_system_free(&system);
    return status == SPK_OK ? describe(p, region) : status;
}

static void close_product(void *data)
{
    product *p = data;
    spki_put_on_trial(NULL);
    if (!p)
        return;
    spk_matrix_destroy(p->a);
    free(p->x);
    free(p->y);
    free(p->expected);
    free(p->tolerance);
    free(p);
}

const spki_family spki_spmv_family = {
    .operation = "spmv",
    .workloads = SPKI_SPARSE_WORKLOADS,
    .first_size = 1 << 14,
    .last_size = 1 << 24,
    .numerical = (const char *const[]){NULL},
    .open = open_product,
    .close = close_product,
};
