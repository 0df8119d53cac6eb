/* What the sections' tables share. */
#ifndef BENCH_DRIVER_REPORT_H
#define BENCH_DRIVER_REPORT_H

#include <stdbool.h>

#include "bench/common/exchange.h"

/* Returned by value, so that a call can be an argument of printf. */
typedef struct {
    char text[24];
} bench_cell;

/* Three digits and a unit. */
bench_cell bench_show_seconds(double seconds);

/* An outcome's time, a bound on it, or a word for what went wrong. */
bench_cell bench_show_outcome(const bench_outcome *outcome);

/* Ratios gathered over a table's rows. Starts zeroed. */
typedef struct {
    int count;
    double sum_of_logs;
    struct {
        double ratio;
        char name[64];
    } lowest, highest;
} bench_summary;

void bench_summary_add(bench_summary *summary, const char *name, double ratio);

/* Prints the geometric mean and the extremes, if there are any. */
void bench_summary_print(const bench_summary *summary, const char *what);

/* Says that this library failed or gave a wrong answer, which makes the exit status non-zero. */
void bench_report_fault(const char *name, const char *why);
int bench_fault_count(void);

/* Whether this library's runner gave a right answer. If not, reports the fault. */
bool bench_expect_done(const char *name, const bench_outcome *outcome);

#endif
