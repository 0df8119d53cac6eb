/* The yardstick for kernels that are bound by the device's memory. */
#ifndef BENCH_GPU_COPY_RATE_H
#define BENCH_GPU_COPY_RATE_H

/* Bytes read plus bytes written in a second, by the best of several copies far larger than the
 * cache. It is measured on the first call. */
double bench_copy_rate(void);

#endif
