/* OpenBLAS, with the kernels that it chooses itself. Its batch call is left out: in 0.3.34, built
 * for several processors, it crashes on small matrices. */
#include <stdio.h>

#include "bench/runners/gemm_blas.h"

/* Its cblas.h may have been overwritten by another BLAS's. */
char *openblas_get_config(void);

bench_multiplier bench_gemm_prepare(const bench_product *product, const char *method,
                                    bench_outcome *outcome)
{
    (void)product;
    (void)method;
    (void)snprintf(outcome->note, sizeof outcome->note, "%s", openblas_get_config());
    return bench_blas;
}
