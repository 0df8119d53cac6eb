/* The memory through which the driver hands a problem to a runner and gets its answer back. */
#ifndef BENCH_COMMON_EXCHANGE_H
#define BENCH_COMMON_EXCHANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spkernels/iccg.h"

typedef enum {
    BENCH_SOLVE,   /* A out = in, from zero, set-up included */
    BENCH_MULTIPLY /* out = A in */
} bench_job;

typedef struct {
    bench_job job;
    int rows, cols, entries;
    bool symmetric;
    int elastic_nodes[3]; /* the unit grid of a problem with three unknowns a node; else zero */
    double rtol;
    double limit;         /* seconds after which the first call is abandoned; zero for none */
    iccg_options options; /* for this library */
} bench_task;

typedef enum { BENCH_ABSENT, BENCH_FAILED, BENCH_WRONG, BENCH_CUT_OFF, BENCH_DONE } bench_state;

typedef struct {
    bench_state state;
    double seconds;      /* of one call, or the limit that cut it off */
    double load_seconds; /* of converting the matrix, which is not counted */
    double error;        /* the driver's own measure of the answer */
    int64_t peak_bytes;  /* by which the first call raised the resident set */
    int iterations;
    char note[160]; /* what ran */
} bench_outcome;

typedef struct {
    bench_task *task;
    bench_outcome *outcome;
    int *row_ptr, *col;
    double *val, *in, *out;
    size_t bytes;
} bench_exchange;

static inline size_t bench_whole_lines(size_t bytes)
{
    const size_t line = 64;
    return (bytes + line - 1) / line * line;
}

/* A new file in memory. Like all the benchmarks' plumbing, exits on failure. */
int bench_memory_file(void);

/* Gives the file this size, and maps it. */
void *bench_share(int file, size_t bytes);

/* The same, laid out for this task. */
bench_exchange bench_exchange_map(int file, const bench_task *task);

/* For a runner that stops itself between its turns: maps the file that argv[1] names. */
void *bench_join_driver(int argc, char **argv);

#endif
