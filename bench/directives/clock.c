/* Repeats a region, prints the seconds of its fastest run, and ends the program. The first run, in
 * which a translated region is tuned, does not count. */
#include "bench/directives/clock.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_RUNS = 4 };
static const double LEAST_SECONDS = 0.1;

int bench_lap_(void)
{
    static double previous, total, best = INFINITY;
    static int runs = -2;
    const double seconds = omp_get_wtime() - previous;
    if (++runs > 0) {
        total += seconds;
        best = seconds < best ? seconds : best;
    }
    if (runs >= LEAST_RUNS && total >= LEAST_SECONDS) {
        (void)printf("\n%g\n", best);
        exit(EXIT_SUCCESS);
    }
    previous = omp_get_wtime();
    return 1;
}
