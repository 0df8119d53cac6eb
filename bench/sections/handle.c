/* What a simulation pays at each time step, when it keeps a solver. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/common/ours.h"
#include "bench/driver/launch.h"
#include "bench/driver/report.h"
#include "bench/driver/solve.h"
#include "bench/sections/sections.h"
#include "tuner/random.h"

enum { COLUMNS = 8 };

typedef struct {
    const spki_system *system;
    spk_matrix *matrix;
    iccg_solver *solver;
    double *b, *x; /* COLUMNS of each */
    iccg_result result;
} stepper;

/* The other right-hand sides are the problem's own, each element scaled at random. */
static stepper open_stepper(const bench_settings *settings, const spki_system *system)
{
    const int64_t length = (int64_t)COLUMNS * system->n;
    stepper s = {.system = system,
                 .matrix = bench_matrix_of(system),
                 .b = bench_alloc(length, sizeof(double)),
                 .x = bench_alloc(length, sizeof(double))};
    spki_random random = {(uint64_t)settings->seed};
    for (int64_t i = 0; i < length; i++)
        s.b[i] =
            system->b[i % system->n] * (i < system->n ? 1 : spki_random_between(&random, 0.5, 1.5));
    bench_require(iccg_create(s.matrix, &settings->options, &s.solver));
    return s;
}

static void close_stepper(const stepper *s, const char *name, int columns_solved)
{
    for (int64_t j = 0; j < columns_solved; j++) {
        spki_system column = *s->system;
        column.b = s->b + j * column.n;
        if (!(spki_system_residual(&column, s->x + j * column.n) <= BENCH_ACCEPTED_RESIDUAL))
            bench_report_fault(name, "a wrong answer");
    }
    iccg_destroy(s->solver);
    spk_matrix_destroy(s->matrix);
    free(s->b);
    free(s->x);
}

static void refactor(void *data)
{
    const stepper *s = data;
    bench_require(spk_matrix_set_values(s->matrix, s->system->val));
    bench_require(iccg_refactor(s->solver));
}

static void solve_one(void *data)
{
    stepper *s = data;
    bench_require(iccg_run(s->solver, s->b, s->x, NULL, &s->result));
}

static void solve_all(void *data)
{
    const stepper *s = data;
    const int n = s->system->n;
    bench_require(iccg_run_many(s->solver, COLUMNS, s->b, n, s->x, n, NULL, NULL));
}

static void print_row(const char *name, const char *what, double seconds, const char *against,
                      double base_seconds)
{
    (void)printf("%-15s %-24s %9s  %-16s %9s %7.2f\n", name, what, bench_show_seconds(seconds).text,
                 against, bench_show_seconds(base_seconds).text, seconds / base_seconds);
}

static void time_refactor(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    stepper s = open_stepper(settings, &problem->system);
    const bench_call calls[] = {{.run = refactor, .data = &s}, {.run = solve_one, .data = &s}};
    double seconds[2];
    bench_time_in_turn(calls, 2, settings->rounds, seconds);
    print_row(problem->name, "new values and refactor", seconds[0], "one iteration",
              seconds[1] / s.result.iterations);
    close_stepper(&s, problem->name, 1);
}

static void time_columns(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    stepper s = open_stepper(settings, &problem->system);
    const bench_call calls[] = {{.run = solve_one, .data = &s}, {.run = solve_all, .data = &s}};
    double seconds[2];
    bench_time_in_turn(calls, 2, settings->rounds, seconds);
    print_row(problem->name, "8 right-hand sides", seconds[1], "one", seconds[0]);
    close_stepper(&s, problem->name, COLUMNS);
}

static void time_reproducible(const bench_settings *settings, const bench_problem *problem,
                              void *summary)
{
    bench_solve solves[2];
    for (int i = 0; i < 2; i++) {
        solves[i] = bench_solve_for(&problem->system, &settings->options);
        solves[i].options.reproducible = i;
    }
    double seconds[2];
    if (bench_time_solves(settings, problem->name, solves, 2, seconds)) {
        print_row(problem->name, "reproducible", seconds[1], "default", seconds[0]);
        bench_summary_add(summary, problem->name, seconds[1] / seconds[0]);
    }
    free(solves[0].x);
    free(solves[1].x);
}

void bench_handle(const bench_settings *settings)
{
    (void)printf("%-15s %-24s %9s  %-16s %9s %7s\n", "problem", "work", "time", "against", "time",
                 "ratio");
    bench_visit_problem(settings, BENCH_GENERATED, "poisson", time_refactor, NULL);
    bench_visit_problem(settings, BENCH_GENERATED, "hex27", time_columns, NULL);
    bench_summary costs = {0};
    bench_visit_problems(settings, BENCH_LARGE, time_reproducible, &costs);
    bench_summary_print(&costs, "reproducible");
}
