/* How each ordering would feed a large machine. Only the analysis runs, so any machine will do. */
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/driver/solve.h"
#include "bench/sections/sections.h"

enum { THREADS = 64, SWEEPS_PER_ITERATION = 2 };

static void print_ordering(const char *problem, spk_matrix *matrix, iccg_options options,
                           const char *ordering)
{
    options.threads = THREADS;
    bench_require(iccg_options_choose(&options, "ordering", ordering));
    (void)printf("%-15s %-12s", problem, ordering);
    iccg_solver *solver;
    if (iccg_create(matrix, &options, &solver) != SPK_OK) {
        (void)printf(" %s\n", spk_last_error());
        return;
    }
    iccg_result plan;
    bench_require(iccg_get_plan(solver, &plan));
    char description[160];
    bench_describe_plan(&plan, description, sizeof description);
    (void)printf(" %7d %8d %8.2f  %s\n", plan.stages,
                 plan.threads > 1 ? SWEEPS_PER_ITERATION * plan.stages : 0, plan.balance,
                 description);
    iccg_destroy(solver);
}

static void print_orderings(const bench_settings *settings, const bench_problem *problem,
                            void *data)
{
    (void)data;
    spk_matrix *matrix = bench_matrix_of(&problem->system);
    print_ordering(problem->name, matrix, settings->options, "auto");
    for (int i = 0; spk_variant_name("ordering", i); i++)
        print_ordering("", matrix, settings->options, spk_variant_name("ordering", i));
    spk_matrix_destroy(matrix);
}

void bench_stages(const bench_settings *settings)
{
    (void)printf("%-15s %-12s %7s %8s %8s  %s\n", "problem", "ordering", "stages", "barriers",
                 "balance", "plan");
    bench_visit_problems(settings, BENCH_LARGE, print_orderings, NULL);
}
