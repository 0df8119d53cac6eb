#include "bench/runners/gemm_blas.h"

typedef void gemm(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                  const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                  const void *beta, void *c, const int *ldc);

gemm dgemm_, sgemm_;

static inline void call(gemm *routine, const bench_product *p, const void *alpha, const void *beta)
{
    const bench_gemm_shape *s = &p->shape;
    routine(&s->transa, &s->transb, &s->m, &s->n, &s->k, alpha, p->a, &p->lda, p->b, &p->ldb, beta,
            p->c, &p->ldc);
}

static void in_double(void *product)
{
    const bench_product *p = product;
    call(dgemm_, p, &p->alpha, &p->beta);
}

static void in_single(void *product)
{
    const bench_product *p = product;
    call(sgemm_, p, &p->alpha_single, &p->beta_single);
}

const bench_multiplier bench_blas = {in_double, in_single, .whole_batch = false};
