#include "bench/common/timing.h"

#include <math.h>
#include <stdlib.h>

#include "lib/core/clock.h"

enum { MOST_SAMPLES = 200 };
static const double BUDGET = 0.1, SHORTEST_SAMPLE = 2e-4;

static double time_batch(const bench_call *call, int runs)
{
    if (call->prepare)
        call->prepare(call->data);
    const double start = spki_seconds();
    for (int i = 0; i < runs; i++)
        call->run(call->data);
    const double seconds = spki_seconds() - start;
    return call->slowest ? call->slowest(seconds) : seconds;
}

double bench_time_once(const bench_call *call)
{
    return time_batch(call, 1);
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_lower_quartile(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof *samples, ascending);
    return samples[(count - 1) / 4];
}

double bench_time_for(const bench_call *call, double first, double budget)
{
    const double shortest = fmin(SHORTEST_SAMPLE, budget / 12);
    double samples[MOST_SAMPLES] = {first};
    int count = 1, runs = 1;
    for (double spent = first; spent < budget && count < MOST_SAMPLES;) {
        const double seconds = time_batch(call, runs);
        spent += seconds;
        if (seconds < shortest && !call->prepare)
            runs *= 2;
        else
            samples[count++] = seconds / runs;
    }
    return bench_lower_quartile(samples, count);
}

double bench_time_again(const bench_call *call, double first)
{
    return bench_time_for(call, first, BUDGET);
}

void bench_time_in_turn(const bench_call *calls, int count, int rounds, double *seconds)
{
    for (int i = 0; i < count; i++)
        seconds[i] = HUGE_VAL;
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            seconds[i] = fmin(seconds[i], bench_time_again(&calls[i], bench_time_once(&calls[i])));
}
