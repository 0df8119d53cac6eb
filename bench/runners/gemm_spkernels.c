/* This library, through its shared object as the peers are. The method "call" is the BLAS-style or
 * the batch call. Any other is a plan, and lists its choices as NAME=VALUE with commas between. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/runners/gemm_runner.h"

static spk_gemm *plan;

/* The timed calls drop their status: a failure leaves C as it was, which the driver's check sees.
 */
static void call_double(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    (void)spk_dgemm(s->transa, s->transb, s->m, s->n, s->k, p->alpha, (void *)p->a, p->lda,
                    (void *)p->b, p->ldb, p->beta, (void *)p->c, p->ldc);
}

static void call_single(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    (void)spk_sgemm(s->transa, s->transb, s->m, s->n, s->k, p->alpha_single, (void *)p->a, p->lda,
                    (void *)p->b, p->ldb, p->beta_single, (void *)p->c, p->ldc);
}

static void batch_double(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    (void)spk_dgemm_batch(s->transa, s->transb, s->m, s->n, s->k, p->alpha, (void *)p->a, p->lda,
                          p->stride_a, (void *)p->b, p->ldb, p->stride_b, p->beta, (void *)p->c,
                          p->ldc, p->stride_c, s->batch);
}

static void batch_single(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    (void)spk_sgemm_batch(s->transa, s->transb, s->m, s->n, s->k, p->alpha_single, (void *)p->a,
                          p->lda, p->stride_a, (void *)p->b, p->ldb, p->stride_b, p->beta_single,
                          (void *)p->c, p->ldc, p->stride_c, s->batch);
}

static void plan_double(void *product)
{
    const bench_product *p = product;
    (void)spk_dgemm_run(plan, (void *)p->a, (void *)p->b, (void *)p->c);
}

static void plan_single(void *product)
{
    const bench_product *p = product;
    (void)spk_sgemm_run(plan, (void *)p->a, (void *)p->b, (void *)p->c);
}

static void make_plan(const bench_product *p)
{
    const bench_gemm_shape *s = &p->shape;
    spk_gemm_destroy(plan);
    bench_require(s->single
                      ? spk_sgemm_plan(s->transa, s->transb, s->m, s->n, s->k, p->alpha_single,
                                       p->lda, p->ldb, p->beta_single, p->ldc, &plan)
                      : spk_dgemm_plan(s->transa, s->transb, s->m, s->n, s->k, p->alpha, p->lda,
                                       p->ldb, p->beta, p->ldc, &plan));
}

static void choose(const char *choices)
{
    char *copy = strdup(choices), *rest;
    for (char *value = strtok_r(copy, ",", &rest); value; value = strtok_r(NULL, ",", &rest)) {
        const char *name = strsep(&value, "=");
        if (!value)
            errx(EXIT_FAILURE, "--choose takes NAME=VALUE, not '%s'", name);
        bench_require(spk_gemm_choose(plan, name, value));
    }
    free(copy);
}

bench_multiplier bench_gemm_prepare(const bench_product *product, const char *method,
                                    bench_outcome *outcome)
{
    const bool planned = strcmp(method, "call") != 0;
    make_plan(product);
    if (planned)
        choose(method);
    spk_gemm_info info;
    bench_require(spk_gemm_get_info(plan, &info));
    (void)snprintf(outcome->note, sizeof outcome->note, "%s %s %s %d/%d/%d, %d thr", info.variant,
                   info.driver, info.split, info.mc, info.nc, info.kc, info.threads);
    if (planned)
        return (bench_multiplier){plan_double, plan_single, .whole_batch = false};
    if (product->shape.batch)
        return (bench_multiplier){batch_double, batch_single, .whole_batch = true};
    return (bench_multiplier){call_double, call_single, .whole_batch = false};
}
