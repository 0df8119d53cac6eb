/* A solve in the driver's own process, for the sections that time this library against itself. */
#ifndef BENCH_DRIVER_SOLVE_H
#define BENCH_DRIVER_SOLVE_H

#include "bench/common/timing.h"
#include "bench/driver/problems.h"

typedef struct {
    const spki_system *system;
    iccg_options options;
    double *x;
    iccg_result result;
} bench_solve;

/* Release x with free(). */
bench_solve bench_solve_for(const spki_system *system, const iccg_options *options);

/* Calls iccg_solve() on a bench_solve. */
void bench_solve_run(void *data);

/* Times up to BENCH_MOST_SOLVES solves in turn. Reports a fault and returns false if one fails or
 * its answer is wrong. */
enum { BENCH_MOST_SOLVES = 4 };
bool bench_time_solves(const bench_settings *settings, const char *name, bench_solve *solves,
                       int count, double *seconds);

/* Exits on failure. */
spk_matrix *bench_matrix_of(const spki_system *system);

#endif
