/* libxsmm 2, which generates a kernel for each shape. The method "call" is its BLAS-style call,
 * which looks the kernel up each time, and "kernel" keeps the dispatched kernel. */
#include <libxsmm.h>
#include <stdio.h>
#include <string.h>

#include "bench/runners/gemm_runner.h"

/* Its kernels transpose A onto the stack. */
enum { MOST_TRANSPOSED_BYTES = 2 << 20 };

static libxsmm_gemmfunction kernel;

static void in_double(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    libxsmm_dgemm(&s->transa, &s->transb, &s->m, &s->n, &s->k, &p->alpha, (void *)p->a, &p->lda,
                  (void *)p->b, &p->ldb, &p->beta, (void *)p->c, &p->ldc);
}

static void in_single(void *product)
{
    const bench_product *p = product;
    const bench_gemm_shape *s = &p->shape;
    libxsmm_sgemm(&s->transa, &s->transb, &s->m, &s->n, &s->k, &p->alpha_single, (void *)p->a,
                  &p->lda, (void *)p->b, &p->ldb, &p->beta_single, (void *)p->c, &p->ldc);
}

static void run_kernel(void *product)
{
    const bench_product *p = product;
    libxsmm_gemm_param operands; /* clearing the members that it never reads would cost time */
    operands.a.primary = p->a;
    operands.b.primary = p->b;
    operands.c.primary = p->c;
    kernel(&operands);
}

bench_multiplier bench_gemm_prepare(const bench_product *product, const char *method,
                                    bench_outcome *outcome)
{
    const bench_gemm_shape *s = &product->shape;
    if (s->transa != 'N' && bench_gemm_bytes(s, BENCH_A) > MOST_TRANSPOSED_BYTES)
        return (bench_multiplier){0};
    const libxsmm_datatype type = s->single ? LIBXSMM_DATATYPE_F32 : LIBXSMM_DATATYPE_F64;
    const int flags =
        LIBXSMM_GEMM_FLAGS(s->transa, s->transb) | (s->beta == 0 ? LIBXSMM_GEMM_FLAG_BETA_0 : 0);
    libxsmm_init();
    kernel = libxsmm_dispatch_gemm(libxsmm_create_gemm_shape(s->m, s->n, s->k, product->lda,
                                                             product->ldb, product->ldc, type, type,
                                                             type, type),
                                   (libxsmm_bitfield)flags, LIBXSMM_GEMM_PREFETCH_NONE);
    (void)snprintf(outcome->note, sizeof outcome->note, "libxsmm %s, kernels for %s",
                   LIBXSMM_VERSION, libxsmm_get_target_arch());
    if (!kernel)
        return (bench_multiplier){0};
    if (strcmp(method, "kernel") == 0)
        return (bench_multiplier){run_kernel, run_kernel, .whole_batch = false};
    return (bench_multiplier){in_double, in_single, .whole_batch = false};
}
