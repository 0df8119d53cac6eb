/* Timing dense products. The contenders' processes take turns of about a millisecond, so that a
 * change in the machine's speed falls on all of them alike. */
#ifndef BENCH_GEMM_RACE_H
#define BENCH_GEMM_RACE_H

#include "bench/gemm/contenders.h"

typedef struct {
    const bench_settings *settings;
    int peak_cores; /* whose FMA peak is measured in each round; zero for none */
    int count;
    bench_entrant entrants[BENCH_MOST_ENTRANTS];

    /* The rest is the race's own, and starts zeroed. */
    bench_child children[BENCH_MOST_ENTRANTS];
    int losses[BENCH_MOST_ENTRANTS]; /* large shapes in a row on which it was beaten */
    bench_gemm_exchange *exchange;
    size_t bytes;
    int file;
} bench_race;

typedef struct {
    bench_outcome outcomes[BENCH_MOST_ENTRANTS];
    int best[BENCH_COLUMNS];    /* the entrant that a column shows; -1 if none was right */
    double rate[BENCH_COLUMNS]; /* its GFLOP/s, or zero */
    double peak;
} bench_race_result;

/* Makes room for shapes whose exchange takes up to `bytes`. */
void bench_race_open(bench_race *race, size_t bytes);
void bench_race_close(bench_race *race);

/* Goes on for `seconds`, if the rounds asked for take less. */
void bench_race_run(bench_race *race, const bench_gemm_shape *shape, double seconds,
                    bench_race_result *result);

#endif
