#include "bench/driver/report.h"

#include <math.h>
#include <stdio.h>

static int faults;

static bench_cell show(const char *prefix, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; seconds < 0.9995 && unit < 3; unit++)
        seconds *= 1000;
    bench_cell cell;
    (void)snprintf(cell.text, sizeof cell.text, "%s%.*f %s", prefix,
                   (seconds < 99.95) + (seconds < 9.995), seconds, units[unit]);
    return cell;
}

bench_cell bench_show_seconds(double seconds)
{
    return show("", seconds);
}

bench_cell bench_show_outcome(const bench_outcome *outcome)
{
    static const bench_cell words[] = {
        [BENCH_ABSENT] = {"-"}, [BENCH_FAILED] = {"failed"}, [BENCH_WRONG] = {"wrong"}};
    if (outcome->state < BENCH_CUT_OFF)
        return words[outcome->state];
    return show(outcome->state == BENCH_CUT_OFF ? ">" : "", outcome->seconds);
}

void bench_summary_add(bench_summary *summary, const char *name, double ratio)
{
    if (summary->count == 0 || ratio < summary->lowest.ratio) {
        summary->lowest.ratio = ratio;
        (void)snprintf(summary->lowest.name, sizeof summary->lowest.name, "%s", name);
    }
    if (summary->count == 0 || ratio > summary->highest.ratio) {
        summary->highest.ratio = ratio;
        (void)snprintf(summary->highest.name, sizeof summary->highest.name, "%s", name);
    }
    summary->sum_of_logs += log(ratio);
    summary->count++;
}

void bench_summary_print(const bench_summary *summary, const char *what)
{
    if (summary->count > 1)
        (void)printf("%s: geometric mean %.2f of %d, lowest %.2f (%s), highest %.2f (%s)\n", what,
                     exp(summary->sum_of_logs / summary->count), summary->count,
                     summary->lowest.ratio, summary->lowest.name, summary->highest.ratio,
                     summary->highest.name);
}

void bench_report_fault(const char *name, const char *why)
{
    (void)printf("FAULT on %s: %s\n", name, why);
    faults++;
}

int bench_fault_count(void)
{
    return faults;
}

bool bench_expect_done(const char *name, const bench_outcome *outcome)
{
    char why[sizeof outcome->note + 64];
    (void)snprintf(why, sizeof why, "an answer in error by %.2e (%s)", outcome->error,
                   outcome->note);
    if (outcome->state == BENCH_ABSENT)
        bench_report_fault(name, "its runner is missing; run make bench-programs");
    else if (outcome->state != BENCH_DONE)
        bench_report_fault(name, outcome->state == BENCH_WRONG ? why : outcome->note);
    return outcome->state == BENCH_DONE;
}
