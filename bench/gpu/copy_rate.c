#include "bench/gpu/copy_rate.h"

#include <math.h>

#include "bench/gpu/bench.h"
#include "lib/core/clock.h"

enum { BYTES = 1 << 30, COPIES = 10, ROUNDS = 5 };

static double measure(void)
{
    char *from, *to;
    MUST(cudaMalloc((void **)&from, BYTES));
    MUST(cudaMalloc((void **)&to, BYTES));
    MUST(cudaMemsetAsync(from, 1, BYTES, bench_stream));
    MUST(cudaStreamSynchronize(bench_stream));
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double began = spki_seconds();
        for (int k = 0; k < COPIES; k++)
            MUST(cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDeviceToDevice, bench_stream));
        MUST(cudaStreamSynchronize(bench_stream));
        least = fmin(least, spki_seconds() - began);
    }
    MUST(cudaFree(from));
    MUST(cudaFree(to));
    return 2.0 * BYTES * COPIES / least;
}

double bench_copy_rate(void)
{
    static double rate;
    if (rate == 0)
        rate = measure();
    return rate;
}
