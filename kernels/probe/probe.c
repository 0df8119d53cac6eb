#include "kernels/probe/probe.h"

#include "kernels/simd.h"

/* Enough independent chains to hide the latency of every pipe, and few enough for the registers. */
#if defined(SIMD_AVX512) || defined(SIMD_NEON)
enum { CHAINS = 16 };
#else
enum { CHAINS = 12 };
#endif
enum { SUMS = 4 };

static double multiply_add(int64_t steps)
{
    const vec half = vec_splat(0.5);
    vec x[CHAINS];
    UNROLLED
    for (int chain = 0; chain < CHAINS; chain++)
        x[chain] = vec_splat(1.0 / (chain + 2));
    for (int64_t step = 0; step < steps; step++) {
        UNROLLED
        for (int chain = 0; chain < CHAINS; chain++)
            x[chain] = vec_fma(x[chain], half, half);
    }
    UNROLLED
    for (int chain = 1; chain < CHAINS; chain++)
        x[0] += x[chain];
    return vec_sum(x[0]) / (CHAINS * LANES);
}

static double sum(int64_t length, const double *x)
{
    vec sums[SUMS] = {{0}};
    for (int64_t i = 0; i < length; i += SUMS * LANES) {
        UNROLLED
        for (int s = 0; s < SUMS; s++)
            sums[s] += vec_load(x + i + s * LANES);
    }
    return vec_sum(sums[0] + sums[1] + sums[2] + sums[3]);
}

static void add(int64_t length, const double *x, double *y)
{
    for (int64_t i = 0; i < length; i += LANES)
        vec_store(y + i, vec_load(y + i) + vec_load(x + i));
}

const spki_probe_kernels SPKI_KERNELS(spki_probe) = {2 * CHAINS * LANES, multiply_add, sum, add};
