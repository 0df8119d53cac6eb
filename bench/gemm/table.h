/* A table of dense products in each precision, with its summary. */
#ifndef BENCH_GEMM_TABLE_H
#define BENCH_GEMM_TABLE_H

#include "bench/gemm/contenders.h"
#include "bench/gemm/shapes.h"

typedef struct {
    bench_shapes shapes;
    double seconds; /* for each shape */
    int peak_cores; /* shows the share of this many cores' FMA peak; zero for none */
    bool prepared;  /* the plan and libxsmm's kernel take part */
    int worst_rows; /* prints only so many rows, the worst first; zero for all, as they come */

    /* The result, by [single][shape]: GFLOP/s, or zero for a column that was not run. */
    double rate[2][BENCH_MOST_SHAPES][BENCH_COLUMNS];
} bench_table;

void bench_table_run(const bench_settings *settings, bench_table *table);

#endif
