/* Dense matrix products, C = alpha op(A) op(B) + beta C, with the arguments and rules of BLAS.
 *
 * Matrices are stored by columns. op(A) is m x k and op(B) is k x n; `transa` and `transb` are 'N',
 * 'T' or 'C', in either case. With beta = 0, C is not read. With alpha = 0 or k = 0, A and B are
 * not, and may be NULL. C must not overlap them. After a failure C is as it was.
 */
#ifndef SPKERNELS_GEMM_H
#define SPKERNELS_GEMM_H

#include <stdint.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One product, in double or in single precision. */
spk_status spk_dgemm(char transa, char transb, int m, int n, int k, double alpha, const double *a,
                     int lda, const double *b, int ldb, double beta, double *c, int ldc);
spk_status spk_sgemm(char transa, char transb, int m, int n, int k, float alpha, const float *a,
                     int lda, const float *b, int ldb, float beta, float *c, int ldc);

/* `count` products of one shape: product i takes a + i stride_a, b + i stride_b and c + i stride_c.
 * A stride of 0 shares one A or one B. Strides that would make two of the Cs overlap are refused.
 */
spk_status spk_dgemm_batch(char transa, char transb, int m, int n, int k, double alpha,
                           const double *a, int lda, int64_t stride_a, const double *b, int ldb,
                           int64_t stride_b, double beta, double *c, int ldc, int64_t stride_c,
                           int count);
spk_status spk_sgemm_batch(char transa, char transb, int m, int n, int k, float alpha,
                           const float *a, int lda, int64_t stride_a, const float *b, int ldb,
                           int64_t stride_b, float beta, float *c, int ldc, int64_t stride_c,
                           int count);

/* A plan: one shape, checked and decided once, for a product that is called many times. */
typedef struct spk_gemm spk_gemm;

/* On failure *out is NULL. */
spk_status spk_dgemm_plan(char transa, char transb, int m, int n, int k, double alpha, int lda,
                          int ldb, double beta, int ldc, spk_gemm **out);
spk_status spk_sgemm_plan(char transa, char transb, int m, int n, int k, float alpha, int lda,
                          int ldb, float beta, int ldc, spk_gemm **out);

/* The plan must be of the same precision. */
spk_status spk_dgemm_run(const spk_gemm *plan, const double *a, const double *b, double *c);
spk_status spk_sgemm_run(const spk_gemm *plan, const float *a, const float *b, float *c);

/* The most threads that the plan may use; 0 restores the default. */
spk_status spk_gemm_set_threads(spk_gemm *plan, int threads);

/* Names a row of the table "gemm", "gemm_driver" or "gemm_split", or gives a cache block "gemm_mc",
 * "gemm_nc" or "gemm_kc" as a number in text. NULL or "auto" restores the automatic choice. After a
 * failure the plan is as it was. */
spk_status spk_gemm_choose(spk_gemm *plan, const char *parameter, const char *value);

/* Times the plausible choices on made-up operands of the plan's shape, and keeps the fastest. It
 * aims to take at most a quarter of the time of `expected_calls` products, and does nothing if that
 * is too short. Choices that were named or pinned stay. */
spk_status spk_gemm_tune(spk_gemm *plan, int expected_calls);

/* A plan's choices, as spk_gemm_choose() would name them. */
typedef struct spk_gemm_info {
    char variant[32], driver[32], split[32];
    int mc, nc, kc;
    int threads;
    int tuned; /* a tuning record made a choice */
    int64_t reserved[6];
} spk_gemm_info;

/* Gives the choices in force. */
spk_status spk_gemm_get_info(const spk_gemm *plan, spk_gemm_info *info);

/* Accepts NULL. */
void spk_gemm_destroy(spk_gemm *plan);

#ifdef __cplusplus
}
#endif

#endif
