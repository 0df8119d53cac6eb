/* Running one contender on one problem, in a process of its own, and checking its answer. */
#ifndef BENCH_DRIVER_LAUNCH_H
#define BENCH_DRIVER_LAUNCH_H

#include "bench/common/exchange.h"
#include "bench/driver/problems.h"
#include "bench/driver/process.h"

#define BENCH_RTOL 1e-8

/* The check sums in long double, and may differ a little from a solver's own sum. */
#define BENCH_ACCEPTED_RESIDUAL (1.01 * BENCH_RTOL)

typedef struct {
    const char *program; /* bench-PROGRAM, beside the driver */
    const char *package; /* that provides it; NULL for this library */
    bool uses_mpi;       /* cores go to ranks, not to threads */
} bench_runner;

typedef struct {
    const char *name;
    const bench_runner *runner;
    const char *method;                            /* see the runner; may be NULL */
    bool (*applies)(const bench_problem *problem); /* NULL means always */
    int cores;                                     /* zero means all */
    int threads;                                   /* or ranks; zero means one for each core */
    iccg_options options;
} bench_contender;

/* Each writes where the program belongs, beside this one, and returns whether it is there. */
bool bench_find_program(const char *name, char *path, size_t size);
bool bench_find_runner(const bench_runner *runner, char *path, size_t size);

/* Whether the runner was not built, in which case a line says what it needs. */
bool bench_mention_if_missing(const bench_runner *runner);

/* Starts or resumes the contender on the exchange in `file`, of which `outcome` is a part. */
void bench_run_contender(const bench_settings *settings, const bench_contender *contender, int file,
                         bench_child *child, bench_outcome *outcome);

/* This library, with these options. */
bench_contender bench_ours(const char *name, const iccg_options *options);

/* A problem laid out for the runners. */
typedef struct {
    const bench_settings *settings;
    const bench_problem *problem;
    bench_exchange exchange;
    int file;
} bench_arena;

bench_arena bench_arena_open(const bench_settings *settings, const bench_problem *problem,
                             bench_job job);
void bench_arena_close(const bench_arena *arena);

/* A first call that outlasts `limit` seconds is cut off; zero allows any time. */
bench_outcome bench_launch(const bench_arena *arena, const bench_contender *contender,
                           double limit);

#endif
