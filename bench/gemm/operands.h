/* Operands whose product can be checked exactly, in time proportional to their size.
 *
 * The entries are whole numbers, as large as they can be with no sum rounded in any order. A right
 * C then has exactly the right u' C v for random u and v, modulo 2^64 (Freivalds, 1977). */
#ifndef BENCH_GEMM_OPERANDS_H
#define BENCH_GEMM_OPERANDS_H

#include "bench/common/gemm_exchange.h"

/* Fills A and B for the exchange's shape, and returns the fingerprint of the right answer. */
uint64_t bench_gemm_fill(bench_gemm_exchange *e, int seed);

/* Gives C its first value, which is NaN if beta is zero. */
void bench_gemm_reset(bench_gemm_exchange *e);

bool bench_gemm_is_right(bench_gemm_exchange *e, uint64_t fingerprint);

#endif
