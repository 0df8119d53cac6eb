/* A runner of dense products: bench-gemm_NAME EXCHANGE METHOD. It lives for a whole table, and
 * stops itself, threads and all, after each turn. */
#ifndef BENCH_RUNNERS_GEMM_RUNNER_H
#define BENCH_RUNNERS_GEMM_RUNNER_H

#include "bench/common/gemm_exchange.h"

/* The arguments of one call, ready for any library. */
typedef struct {
    bench_gemm_shape shape;
    int lda, ldb, ldc, stride_a, stride_b, stride_c;
    double alpha, beta;
    float alpha_single, beta_single;
    char *a, *b, *c;
} bench_product;

/* The functions that multiply a bench_product, in double and in single precision. With none, the
 * adapter declines. A batch is multiplied by a parallel loop over them unless they take it whole.
 */
typedef struct {
    void (*in_double)(void *product), (*in_single)(void *product);
    bool whole_batch;
} bench_multiplier;

/* Each adapter defines this. It is called for each new shape, before any other use of the library,
 * and says in the outcome's note what will run. */
bench_multiplier bench_gemm_prepare(const bench_product *product, const char *method,
                                    bench_outcome *outcome);

#endif
