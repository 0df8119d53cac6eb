/* Timing a call on a noisy machine. */
#ifndef BENCH_COMMON_TIMING_H
#define BENCH_COMMON_TIMING_H

#include <stdbool.h>

typedef struct {
    void (*run)(void *data);
    void *data;
    void (*prepare)(void *data);       /* optional: comes before each run, and is not timed */
    double (*slowest)(double seconds); /* optional: the maximum over cooperating processes */
} bench_call;

/* The seconds that one run takes. */
double bench_time_once(const bench_call *call);

/* Given the time of a first run, repeats the call for a tenth of a second in all and returns the
 * lower quartile: noise only ever adds time. */
double bench_time_again(const bench_call *call, double first);

/* The same, for `budget` seconds in all. */
double bench_time_for(const bench_call *call, double first, double budget);

/* Sorts the samples. */
double bench_lower_quartile(double *samples, int count);

/* Times the calls in turn, `rounds` times over, and keeps each one's best figure. */
void bench_time_in_turn(const bench_call *calls, int count, int rounds, double *seconds);

#endif
