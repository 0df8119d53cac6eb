/* The memory through which the driver hands a wave problem to its runners.
 * bench/runners/wave_devito.py mirrors it. */
#ifndef BENCH_COMMON_WAVE_EXCHANGE_H
#define BENCH_COMMON_WAVE_EXCHANGE_H

#include "bench/common/exchange.h"

enum { BENCH_WAVE_FIELDS = 9 };

/* Each array has a value for every cell, x fastest. The peers take their factors from here. */
typedef enum {
    BENCH_DENSITY,
    BENCH_LAMBDA,
    BENCH_MU,
    BENCH_BUOYANCY,                      /* at vx, vy and vz */
    BENCH_SHEAR_MU = BENCH_BUOYANCY + 3, /* at sxy, sxz and syz */
    BENCH_SPONGE = BENCH_SHEAR_MU + 3,   /* each starts with the profile along one axis */
    BENCH_INITIAL = BENCH_SPONGE + 3,    /* in the order of spk_wave_field */
    BENCH_FINAL = BENCH_INITIAL + BENCH_WAVE_FIELDS,
    BENCH_WAVE_ARRAYS = BENCH_FINAL + BENCH_WAVE_FIELDS
} bench_wave_array;

/* In each turn a runner sets the initial fields, takes the steps, and gets the final fields. */
typedef struct {
    int size[3], sponge_width, steps;
    float spacing[3], dt;
    double set_seconds, get_seconds;
    bench_outcome outcome; /* its `peak_bytes` are those that the runner allocated */
    float arrays[];
} bench_wave_exchange;

static inline int64_t bench_wave_cells(const bench_wave_exchange *e)
{
    return (int64_t)e->size[0] * e->size[1] * e->size[2];
}

static inline float *bench_wave_at(bench_wave_exchange *e, int array)
{
    return e->arrays + array * bench_wave_cells(e);
}

#endif
