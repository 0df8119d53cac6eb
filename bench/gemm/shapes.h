/* Lists of shapes, from the command line's text or a section's. */
#ifndef BENCH_GEMM_SHAPES_H
#define BENCH_GEMM_SHAPES_H

#include "bench/common/gemm_exchange.h"
#include "bench/driver/settings.h"

enum { BENCH_MOST_SHAPES = 1024 };

/* Starts zeroed. */
typedef struct {
    int count;
    bench_gemm_shape at[BENCH_MOST_SHAPES];
} bench_shapes;

/* Adds each of `sizes`, written as for --shape, with each of these transposes and betas. Any list
 * that the command line gave takes the place of the one here. */
void bench_shapes_add(bench_shapes *shapes, const bench_settings *settings, const char *sizes,
                      const char *transposes, const char *betas);

/* Whether --precision allows this one. */
bool bench_wants_precision(const bench_settings *settings, bool single);

typedef struct {
    char text[64];
} bench_shape_name;

bench_shape_name bench_name_shape(const bench_gemm_shape *shape);

#endif
