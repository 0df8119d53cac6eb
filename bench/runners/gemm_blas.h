/* The Fortran interface that every BLAS has, which is also its thinnest. */
#ifndef BENCH_RUNNERS_GEMM_BLAS_H
#define BENCH_RUNNERS_GEMM_BLAS_H

#include "bench/runners/gemm_runner.h"

extern const bench_multiplier bench_blas;

#endif
