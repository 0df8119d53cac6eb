/* The automatic plan against the best that trying every combination of the tables finds. */
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/driver/report.h"
#include "bench/driver/solve.h"
#include "bench/sections/sections.h"
#include "lib/core/clock.h"
#include "lib/core/memory.h"

/* Hundreds of plans are legal, so the problems are small unless a size is given. */
enum { DEFAULT_SIZE = 36, FINALISTS = BENCH_MOST_SOLVES - 1 };

static const char *const TABLES[] = {"ordering", "layout", "factor", "format", "form", "precision"};

/* Reads `number` as one digit for each table. False once it is past the last combination. */
static bool choose_plan(int number, iccg_options *options)
{
    for (int t = 0; t < SPKI_COUNT(TABLES); t++) {
        int variants = 1;
        while (spk_variant_name(TABLES[t], variants))
            variants++;
        bench_require(iccg_options_choose(options, TABLES[t],
                                          spk_variant_name(TABLES[t], number % variants)));
        number /= variants;
    }
    return number == 0;
}

static int is_past_deadline(void *deadline, int rhs, int iteration, double residual)
{
    (void)rhs, (void)iteration, (void)residual;
    return spki_seconds() > *(const double *)deadline;
}

/* Tries each plan once, for as long as it could still displace the slowest finalist. The
 * finalists start as copies of the automatic plan. Returns the number of legal plans. */
static int find_finalists(const bench_solve *automatic, bench_solve *finalists)
{
    bench_solve trial = *automatic;
    const bench_call call = {.run = bench_solve_run, .data = &trial};
    double seconds[FINALISTS];
    for (int i = 0; i < FINALISTS; i++)
        seconds[i] = 1.2 * bench_time_once(&call);
    int legal = 0;
    iccg_options plan = automatic->options;
    for (int number = 0; choose_plan(number, &plan); number++) {
        int slowest = 0;
        for (int i = 1; i < FINALISTS; i++)
            slowest = seconds[i] > seconds[slowest] ? i : slowest;
        double deadline = spki_seconds() + seconds[slowest];
        trial.options = plan;
        trial.options.monitor = is_past_deadline;
        trial.options.monitor_data = &deadline;
        const double taken = bench_time_once(&call);
        const spk_status status = trial.result.status;
        legal += status != SPK_INVALID_ARGUMENT && status != SPK_UNSUPPORTED;
        if (status == SPK_OK && taken < seconds[slowest]) {
            seconds[slowest] = taken;
            finalists[slowest].options = plan;
        }
    }
    return legal;
}

static void print_plan(const char *name, const char *which, const bench_solve *solve,
                       double seconds, double best_seconds)
{
    char description[160];
    bench_describe_plan(&solve->result, description, sizeof description);
    (void)printf("%-15s %-12s %9s %6d %6.2f  %s\n", name, which, bench_show_seconds(seconds).text,
                 solve->result.iterations, seconds / best_seconds, description);
}

static void compare_plans(const bench_settings *settings, const bench_problem *problem,
                          void *summary)
{
    bench_solve solves[1 + FINALISTS];
    for (int i = 0; i <= FINALISTS; i++)
        solves[i] = bench_solve_for(&problem->system, &settings->options);
    char among[32];
    (void)snprintf(among, sizeof among, "best of %d", find_finalists(&solves[0], &solves[1]));
    double seconds[1 + FINALISTS];
    if (bench_time_solves(settings, problem->name, solves, 1 + FINALISTS, seconds)) {
        int best = 0;
        for (int i = 1; i <= FINALISTS; i++)
            best = seconds[i] < seconds[best] ? i : best;
        print_plan(problem->name, "automatic", &solves[0], seconds[0], seconds[best]);
        print_plan("", among, &solves[best], seconds[best], seconds[best]);
        bench_summary_add(summary, problem->name, seconds[0] / seconds[best]);
    }
    for (int i = 0; i <= FINALISTS; i++)
        free(solves[i].x);
}

static void compare_on(const bench_settings *settings, int families)
{
    (void)printf("%-15s %-12s %9s %6s %6s  %s\n", "problem", "choice", "time", "iter.", "ratio",
                 "plan");
    bench_summary ratios = {0};
    bench_visit_problems(settings, families, compare_plans, &ratios);
    bench_summary_print(&ratios, "automatic/best");
}

void bench_plans(const bench_settings *settings)
{
    bench_settings sized = *settings;
    sized.size = settings->size ? settings->size : DEFAULT_SIZE;
    compare_on(&sized, BENCH_GENERATED);
}

void bench_plans_real(const bench_settings *settings)
{
    compare_on(settings, BENCH_MESHES | BENCH_SPD);
}
