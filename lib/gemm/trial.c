/* The operands are small whole numbers, so every order of summation gives the same C exactly. That
 * allows Freivalds' check, x' C y = (x' A)(B y), in integers modulo 2^64: it costs one pass over C,
 * and with odd weights x and y it cannot miss a single wrong element. */
#include "lib/gemm/trial.h"

#include <math.h>
#include <stdio.h>

#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"

static uint64_t scramble(uint64_t index)
{
    const uint64_t spread = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (spread ^ spread >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

static void put(const spki_gemm_trial *t, void *matrix, int64_t at, double value)
{
    if (t->plan.precision == SPKI_FLOAT)
        ((float *)matrix)[at] = (float)value;
    else
        ((double *)matrix)[at] = value;
}

/* Fills a column of A or a row of B with -3, -1, 1 and 3, and returns its weighted sum. */
static uint64_t fill_line(const spki_gemm_trial *t, void *matrix, int64_t start, int64_t step,
                          int64_t count, const uint64_t *weights)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = start + i * step;
        const int64_t value = 2 * (int64_t)(scramble((uint64_t)at + *weights) >> 62) - 3;
        put(t, matrix, at, (double)value);
        sum += weights[i] * (uint64_t)value;
    }
    return sum;
}

/* C starts as ones, unless beta is zero. */
static void fill(spki_gemm_trial *t)
{
    const spki_product *p = &t->plan.product;
    uint64_t products = 0, totals[2] = {0};
    for (int64_t i = 0; i < p->m + p->n; i++)
        totals[i >= p->m] += t->weights[i] = scramble((uint64_t)i) | 1;
    for (int64_t l = 0; l < p->k; l++)
        products += fill_line(t, t->a, l * p->a_col, p->a_row, p->m, t->weights) *
                    fill_line(t, t->b, l * p->b_row, p->b_col, p->n, t->weights + p->m);
    t->checksum =
        (uint64_t)(int64_t)p->alpha * products + (uint64_t)(int64_t)p->beta * totals[0] * totals[1];
}

spk_status spki_gemm_trial_prepare(void *trial, const char *choices)
{
    spki_gemm_trial *t = trial;
    const spki_product *p = &t->plan.product;
    const double start = p->beta == 0 ? NAN : 1;
    for (int64_t j = 0; j < p->n; j++)
        for (int64_t i = 0; i < p->m; i++)
            put(t, t->c, i + j * p->c_col, start);
    t->plan.is_tuned = true;
    (void)snprintf(t->plan.tuned, sizeof t->plan.tuned, "%s", choices);
    return spki_gemm_replan(&t->plan);
}

static spk_status run(void *data)
{
    const spki_gemm_trial *t = data;
    return t->plan.precision == SPKI_FLOAT ? spk_sgemm_run(&t->plan, t->a, t->b, t->c)
                                           : spk_dgemm_run(&t->plan, t->a, t->b, t->c);
}

static spk_status compare(void *data)
{
    const spki_gemm_trial *t = data;
    const spki_product *p = &t->plan.product;
    uint64_t checksum = 0;
    for (int64_t j = 0; j < p->n; j++) {
        uint64_t column = 0;
        for (int64_t i = 0, at = j * p->c_col; i < p->m; i++, at++) {
            const double value = t->plan.precision == SPKI_FLOAT ? ((const float *)t->c)[at]
                                                                 : ((const double *)t->c)[at];
            if (!(fabs(value) < 0x1p53) || (double)(int64_t)value != value)
                return SPKI_FAIL(SPK_UNSUPPORTED, "C(%d, %d) is %g, and should be a whole number",
                                 (int)i, (int)j, value);
            column += t->weights[i] * (uint64_t)(int64_t)value;
        }
        checksum += column * t->weights[p->m + j];
    }
    return checksum == t->checksum ? SPK_OK
                                   : SPKI_FAIL(SPK_UNSUPPORTED, "C has the wrong checksum");
}

/* With traps off, since a wrong C may hold NaN. */
static spk_status check(void *data)
{
    return spki_with_team(1, compare, data);
}

/* Kernels take shorter ways for 0 and 1. Every other scalar costs the same as -1. */
static double whole(double scalar)
{
    return scalar == 0 || scalar == 1 ? scalar : -1;
}

spk_status spki_gemm_trial_open(spki_gemm_trial *trial, const spk_gemm *plan, spki_region *region)
{
    trial->plan = *plan;
    spki_product *p = &trial->plan.product;
    p->alpha = whole(p->alpha);
    p->beta = whole(p->beta);

    spki_isa isa;
    const spk_status status = spki_choose_isa(&isa);
    *region = (spki_region){
        .key = spki_gemm_key(plan->precision, p, spki_threads_on_offer(plan->threads), isa),
        .data = trial,
        .prepare = spki_gemm_trial_prepare,
        .run = run,
        .check = check};
    if (status != SPK_OK)
        return status;
    const size_t bytes = (size_t)plan->choices.kernels->bytes;
    const double m = (double)p->m, n = (double)p->n, k = (double)p->k;
    region->flops = 2 * m * n * k;
    region->bytes = (double)bytes * (m * k + k * n + (p->beta == 0 ? 1 : 2) * m * n);
    trial->a = spki_alloc((p->m - 1) * p->a_row + (p->k - 1) * p->a_col + 1, bytes);
    trial->b = spki_alloc((p->k - 1) * p->b_row + (p->n - 1) * p->b_col + 1, bytes);
    trial->c = spki_alloc((p->n - 1) * p->c_col + p->m, bytes);
    trial->weights = spki_alloc(p->m + p->n, sizeof *trial->weights);
    if (!trial->a || !trial->b || !trial->c || !trial->weights)
        return SPK_OUT_OF_MEMORY;
    fill(trial);
    return SPK_OK;
}

void spki_gemm_trial_close(spki_gemm_trial *trial)
{
    free(trial->a);
    free(trial->b);
    free(trial->c);
    free(trial->weights);
}
