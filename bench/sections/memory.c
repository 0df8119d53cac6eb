/* Peak memory, and how set-up grows with the problem. A fresh process measures each figure. */
#include <stdio.h>

#include "bench/driver/launch.h"
#include "bench/driver/report.h"
#include "bench/sections/sections.h"
#include "lib/core/memory.h"

static const double MEGABYTE = 1e6;

static bench_outcome fastest_of(int rounds, const bench_settings *settings,
                                const bench_problem *problem)
{
    const bench_contender ours = bench_ours("default", &settings->options);
    const bench_arena arena = bench_arena_open(settings, problem, BENCH_SOLVE);
    bench_outcome best = bench_launch(&arena, &ours, 0);
    for (int round = 1; round < rounds && best.state == BENCH_DONE; round++) {
        const bench_outcome latest = bench_launch(&arena, &ours, 0);
        if (latest.state != BENCH_DONE || latest.seconds < best.seconds)
            best = latest;
    }
    bench_arena_close(&arena);
    return best;
}

static void measure_peak(const bench_settings *settings, const bench_problem *problem,
                         void *summary)
{
    const bench_outcome outcome = fastest_of(1, settings, problem);
    if (!bench_expect_done(problem->name, &outcome))
        return;
    const double rows = problem->system.n, entries = problem->system.row_ptr[problem->system.n];
    const double crs = entries * (sizeof(double) + sizeof(int)) + (rows + 1) * sizeof(int);
    const double peak = (double)outcome.peak_bytes;
    (void)printf("%-15s %9.1f %10.1f %9.1f %9.2f\n", problem->name, crs / MEGABYTE,
                 rows * sizeof(double) / MEGABYTE, peak / MEGABYTE, peak / crs);
    bench_summary_add(summary, problem->name, peak / crs);
}

void bench_memory(const bench_settings *settings)
{
    (void)printf("%-15s %9s %10s %9s %9s\n", "problem", "CRS, MB", "vector, MB", "peak, MB",
                 "peak/CRS");
    bench_summary ratios = {0};
    bench_visit_problems(settings, BENCH_LARGE, measure_peak, &ratios);
    bench_summary_print(&ratios, "peak/CRS");
}

static void measure_setup(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    const bench_outcome outcome = fastest_of(settings->rounds, settings, problem);
    if (!bench_expect_done(problem->name, &outcome))
        return;
    const int rows = problem->system.n;
    (void)printf("%-15s %9d %9s %9.1f %9.1f %11.1f  %s\n", problem->name, rows,
                 bench_show_seconds(outcome.seconds).text, 1e9 * outcome.seconds / rows,
                 (double)outcome.peak_bytes / MEGABYTE, (double)outcome.peak_bytes / rows,
                 outcome.note);
}

void bench_scaling(const bench_settings *settings)
{
    /* Sizes that give about 1, 3 and 10 million rows. */
    static const struct {
        const char *name;
        int size;
    } steps[] = {{"poisson", 100}, {"poisson", 147}, {"poisson", 216},
                 {"mesh", 157},    {"mesh", 230},    {"mesh", 337}};
    (void)printf("%-15s %9s %9s %9s %9s %11s  %s\n", "problem", "rows", "time", "ns a row",
                 "peak, MB", "bytes a row", "plan");
    bench_settings step = *settings;
    step.options.max_iterations = 1;
    for (int i = 0; i < SPKI_COUNT(steps); i++) {
        step.size = steps[i].size;
        bench_visit_problem(&step, BENCH_GENERATED, steps[i].name, measure_setup, NULL);
    }
}
