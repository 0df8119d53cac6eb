#include "lib/gemm/plan.h"

#include <stdio.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/profile/phase.h"

spk_status spki_gemm_replan(spk_gemm *plan)
{
    const spki_product *p = &plan->product;
    spki_gemm_choices choices;
    const spk_status status =
        spki_gemm_look_up(plan->precision, p, spki_threads_on_offer(plan->threads), plan->named,
                          plan->is_tuned ? plan->tuned : NULL, &choices);
    if (status != SPK_OK)
        return status;
    plan->choices = choices;
    const bool direct = spki_is_small(p) && spki_leaves_small_alone(&choices);
    plan->shortcut[plan->precision] = direct ? choices.kernels->shortcut(p) : NULL;
    spki_gemm_decide(p, &choices, direct ? 1 : plan->threads, &plan->recipe);
    return SPK_OK;
}

static spk_status make_plan(spki_precision precision, spki_blas_arguments x, spk_gemm **out)
{
    if (!out)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "out is NULL");
    *out = NULL;
    spk_gemm plan = {.precision = precision};
    spk_status status = spki_describe(x, &plan.product);
    if (status == SPK_OK)
        status = spki_gemm_replan(&plan);
    if (status != SPK_OK)
        return status;
    *out = spki_alloc(1, sizeof plan);
    if (!*out)
        return SPK_OUT_OF_MEMORY;
    **out = plan;
    return SPK_OK;
}

spk_status spk_dgemm_plan(char transa, char transb, int m, int n, int k, double alpha, int lda,
                          int ldb, double beta, int ldc, spk_gemm **out)
{
    const spki_blas_arguments x = {transa, transb, m, n, k, alpha, lda, ldb, beta, ldc};
    return make_plan(SPKI_DOUBLE, x, out);
}

spk_status spk_sgemm_plan(char transa, char transb, int m, int n, int k, float alpha, int lda,
                          int ldb, float beta, int ldc, spk_gemm **out)
{
    const spki_blas_arguments x = {transa, transb, m, n, k, alpha, lda, ldb, beta, ldc};
    return make_plan(SPKI_FLOAT, x, out);
}

static __attribute__((noinline)) spk_status
run_recipe(const spk_gemm *plan, const void *a, const void *b, void *c, spki_precision precision)
{
    if (!plan)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "plan is NULL");
    if (plan->precision != precision)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the plan is for %s precision: run it with %s",
                         precision == SPKI_FLOAT ? "double" : "single",
                         precision == SPKI_FLOAT ? "spk_dgemm_run()" : "spk_sgemm_run()");
    SPKI_PHASE("spk_gemm");
    const spk_status status = spki_check_operands(&plan->product, a, b, c);
    if (status == SPK_OK)
        spki_gemm_execute(&plan->recipe, a, b, c);
    return status;
}

SPKI_ALWAYS_INLINE spk_status run(const spk_gemm *plan, const void *a, const void *b, void *c,
                                  spki_precision precision)
{
    if (__builtin_expect(!plan || !plan->shortcut[precision] || !spki_are_usable(a, b, c), 0))
        return run_recipe(plan, a, b, c, precision);
    plan->shortcut[precision](&plan->product, a, b, c, plan->product.m, NULL);
    return SPK_OK;
}

spk_status spk_dgemm_run(const spk_gemm *plan, const double *a, const double *b, double *c)
{
    return run(plan, a, b, c, SPKI_DOUBLE);
}

spk_status spk_sgemm_run(const spk_gemm *plan, const float *a, const float *b, float *c)
{
    return run(plan, a, b, c, SPKI_FLOAT);
}

static spk_status adopt(spk_gemm *plan, spk_gemm *changed)
{
    const spk_status status = spki_gemm_replan(changed);
    if (status == SPK_OK)
        *plan = *changed;
    return status;
}

spk_status spk_gemm_set_threads(spk_gemm *plan, int threads)
{
    if (!plan)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "plan is NULL");
    if (threads < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "threads is %d; it must not be negative", threads);
    spk_gemm changed = *plan;
    changed.threads = threads;
    return adopt(plan, &changed);
}

spk_status spk_gemm_choose(spk_gemm *plan, const char *parameter, const char *value)
{
    if (!plan)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "plan is NULL");
    spk_gemm changed = *plan;
    const spk_status status = spki_name_knob(spki_gemm_knobs, parameter, value, changed.named);
    return status == SPK_OK ? adopt(plan, &changed) : status;
}

spk_status spk_gemm_get_info(const spk_gemm *plan, spk_gemm_info *info)
{
    if (!plan || !info)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", plan ? "info" : "plan");
    const spki_gemm_recipe *r = &plan->recipe;
    const spki_gemm_blocking *how = &r->blocking;
    *info = (spk_gemm_info){.threads = 1};
    if (!spki_multiplies(&plan->product))
        return SPK_OK;
    *info = (spk_gemm_info){.mc = (int)how->mc,
                            .nc = (int)how->nc,
                            .kc = (int)how->kc,
                            .threads = r->row_parts * r->column_parts * r->k_parts,
                            .tuned = plan->choices.tuned};
    (void)snprintf(info->variant, sizeof info->variant, "%s", how->variant->name);
    (void)snprintf(info->driver, sizeof info->driver, "%s",
                   spki_gemm_driver_name(how->pack_a + how->pack_b));
    (void)snprintf(info->split, sizeof info->split, "%s", spki_gemm_split_name((int)r->split - 1));
    return SPK_OK;
}

void spk_gemm_destroy(spk_gemm *plan)
{
    free(plan);
}
