#ifndef BENCH_GEMM_PLOT_H
#define BENCH_GEMM_PLOT_H

#include "bench/gemm/table.h"

/* Draws the rate against m, in the file that --plot names, for those of the table's first `count`
 * shapes that have the transposes and beta of the very first. */
void bench_plot_rates(const bench_settings *settings, const bench_table *table, int count);

#endif
