/* The memory through which the driver hands dense products to their runners. All contenders work
 * on the very same operands, so none is luckier in its pages or its alignment. */
#ifndef BENCH_COMMON_GEMM_EXCHANGE_H
#define BENCH_COMMON_GEMM_EXCHANGE_H

#include "bench/common/exchange.h"

/* C = op(A) op(B) + beta C, with no gaps between columns or between the matrices of a batch. */
typedef struct {
    int m, n, k;
    int batch; /* zero for a lone product */
    char transa, transb;
    bool single;
    int beta;
} bench_gemm_shape;

/* A call that lasts this many seconds needs no warming up. */
#define BENCH_GEMM_LONG_CALL 0.02

/* The operands follow this header. */
typedef struct {
    bench_gemm_shape shape;
    bool fresh;            /* prepare for this shape and call once; otherwise time another turn */
    bench_outcome outcome; /* BENCH_ABSENT if the contender declines */
} bench_gemm_exchange;

typedef enum { BENCH_A, BENCH_B, BENCH_C, BENCH_END } bench_gemm_operand;

static inline int bench_gemm_count(const bench_gemm_shape *s)
{
    return s->batch ? s->batch : 1;
}

static inline double bench_gemm_flops(const bench_gemm_shape *s)
{
    return 2.0 * s->m * s->n * s->k * bench_gemm_count(s);
}

/* The entries of one matrix. */
static inline int64_t bench_gemm_entries(const bench_gemm_shape *s, bench_gemm_operand operand)
{
    return (int64_t)(operand == BENCH_B ? s->k : s->m) * (operand == BENCH_A ? s->k : s->n);
}

static inline size_t bench_gemm_bytes(const bench_gemm_shape *s, bench_gemm_operand operand)
{
    return (size_t)bench_gemm_entries(s, operand) * (s->single ? sizeof(float) : sizeof(double));
}

/* In bytes from the start of the exchange. Each operand starts a cache line. */
static inline size_t bench_gemm_offset(const bench_gemm_shape *s, bench_gemm_operand operand)
{
    size_t offset = bench_whole_lines(sizeof(bench_gemm_exchange));
    for (bench_gemm_operand before = BENCH_A; before < operand; before++)
        offset += bench_whole_lines(bench_gemm_bytes(s, before) * (size_t)bench_gemm_count(s));
    return offset;
}

static inline void *bench_gemm_matrix(bench_gemm_exchange *e, bench_gemm_operand operand)
{
    return (char *)e + bench_gemm_offset(&e->shape, operand);
}

#endif
