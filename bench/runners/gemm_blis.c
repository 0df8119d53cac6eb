/* BLIS takes a processor newer than itself for a generic one, so its kernels are chosen here by
 * the processor's features. The method "widest" takes those for AVX-512, or else BLIS's own choice.
 * "avx2" takes those for AVX2, which alone have a path for small matrices. */
#include <blis/blis.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/runners/gemm_blas.h"

static void configure(arch_t kernels)
{
    char number[16];
    (void)snprintf(number, sizeof number, "%d", (int)kernels);
    (void)setenv("BLIS_ARCH_TYPE", number, true);
}

static bool choose_kernels(const char *method)
{
    const bool widest = strcmp(method, "widest") == 0;
#ifdef __x86_64__
    if (widest && __builtin_cpu_supports("avx512vl"))
        configure(BLIS_ARCH_SKX);
    if (!widest && __builtin_cpu_supports("avx2")) {
        configure(__builtin_cpu_is("amd") ? BLIS_ARCH_ZEN3 : BLIS_ARCH_HASWELL);
        return true;
    }
#endif
    return widest;
}

bench_multiplier bench_gemm_prepare(const bench_product *product, const char *method,
                                    bench_outcome *outcome)
{
    if (!choose_kernels(method))
        return (bench_multiplier){0};
    /* The loop over a batch has the threads. A table of batches has runners of its own. */
    if (product->shape.batch)
        (void)setenv("BLIS_NUM_THREADS", "1", true);
    bli_init();
    (void)snprintf(outcome->note, sizeof outcome->note, "BLIS %s, kernels for %s",
                   bli_info_get_version_str(), bli_arch_string(bli_arch_query_id()));
    return bench_blas;
}
