/* The benchmarks. Each prints one table; main.c says what it shows. */
#ifndef BENCH_SECTIONS_SECTIONS_H
#define BENCH_SECTIONS_SECTIONS_H

#include "bench/driver/settings.h"

void bench_model(const bench_settings *settings);
void bench_large(const bench_settings *settings);
void bench_real(const bench_settings *settings);
void bench_multigrid(const bench_settings *settings);
void bench_direct(const bench_settings *settings);
void bench_spmv_large(const bench_settings *settings);
void bench_spmv_real(const bench_settings *settings);
void bench_hard(const bench_settings *settings);
void bench_handle(const bench_settings *settings);
void bench_files(const bench_settings *settings);
void bench_calls(const bench_settings *settings);
void bench_memory(const bench_settings *settings);
void bench_scaling(const bench_settings *settings);
void bench_stages(const bench_settings *settings);
void bench_plans(const bench_settings *settings);
void bench_plans_real(const bench_settings *settings);
void bench_himeno(const bench_settings *settings);
void bench_stress(const bench_settings *settings);
void bench_stress_variants(const bench_settings *settings);
void bench_searches(const bench_settings *settings);
void bench_searches_record(const bench_settings *settings);
void bench_limits(const bench_settings *settings);
void bench_regions(const bench_settings *settings);
void bench_profiler(const bench_settings *settings);
void bench_directives(const bench_settings *settings);
void bench_gemm(const bench_settings *settings);
void bench_gemm_small(const bench_settings *settings);
void bench_gemm_medium(const bench_settings *settings);
void bench_gemm_large(const bench_settings *settings);
void bench_gemm_sweep(const bench_settings *settings);
void bench_gemm_batch(const bench_settings *settings);
void bench_wave(const bench_settings *settings);
void bench_mpi(const bench_settings *settings);
void bench_mpi_wave(const bench_settings *settings);

/* What tuning is worth. The first runs the second too. */
void bench_tuning(const bench_settings *settings);
void bench_bad_defaults(const bench_settings *settings);

#endif
