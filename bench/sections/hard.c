/* Hard inputs that the tests cannot hold, because they concern speed or need a real matrix. */
#include <math.h>
#include <omp.h>
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/driver/launch.h"
#include "bench/driver/report.h"
#include "bench/driver/solve.h"
#include "bench/sections/sections.h"
#include "lib/core/memory.h"

enum { ARROW_ROWS = 50000, CROWD = 8, CROWDED_SIZE = 50 };

static void judge(const char *name, const char *what, double figure, double limit)
{
    (void)printf("%-15s %-62s %9.3g %9.3g\n", name, what, figure, limit);
    if (!(figure <= limit))
        bench_report_fault(name, "over the limit");
}

static bool ends_with(spk_status expected, const char *name, bench_solve *solve)
{
    bench_solve_run(solve);
    if (solve->result.status != expected)
        bench_report_fault(name, spk_status_name(solve->result.status));
    return solve->result.status == expected;
}

/* A solver that penalty rows fool leaves errors as large as x itself, which is about 1. */
static void check_penalty(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    if (!bench_has_penalty_rows(problem))
        return;
    bench_solve solve = bench_solve_for(&problem->system, &settings->options);
    if (ends_with(SPK_OK, problem->name, &solve)) {
        double error = 0;
        for (int i = 0; i < problem->system.n; i++)
            error = fmax(error, fabs(solve.x[i] - problem->solution[i]));
        judge(problem->name, "penalty rows: largest error in x", error, 1e-3);
    }
    free(solve.x);
}

/* With b all ones, double precision takes this matrix to 1e-6 but not to 1e-8. */
static void check_stagnation(const bench_settings *settings, const bench_problem *problem,
                             void *data)
{
    (void)data;
    spki_system system = problem->system;
    system.b = bench_alloc(system.n, sizeof(double));
    for (int i = 0; i < system.n; i++)
        system.b[i] = 1;
    bench_solve reachable = bench_solve_for(&system, &settings->options);
    bench_solve beyond = bench_solve_for(&system, &settings->options);
    reachable.options.rtol = 1e-6;
    if (ends_with(SPK_OK, problem->name, &reachable) &&
        ends_with(SPK_STAGNATED, problem->name, &beyond)) {
        judge(problem->name, "stagnation: iterations, over those to 1e-6",
              (double)beyond.result.iterations / reachable.result.iterations, 3);
        judge(problem->name, "stagnation: residual of the x returned",
              spki_system_residual(&system, beyond.x), 1e-6);
    }
    free(reachable.x);
    free(beyond.x);
    free(system.b);
}

/* The Laplacian of a star. */
static spk_matrix *make_arrow(int n)
{
    int64_t *edge_ptr = bench_alloc((int64_t)n + 1, sizeof *edge_ptr);
    int *edge_to = bench_alloc(n, sizeof *edge_to);
    for (int i = 0; i <= n; i++)
        edge_ptr[i] = i;
    spki_system arrow;
    bench_require(spki_make_laplacian(n, edge_ptr, edge_to, 1, &arrow));
    spk_matrix *matrix = bench_matrix_of(&arrow);
    spki_system_free(&arrow);
    free(edge_ptr);
    free(edge_to);
    return matrix;
}

typedef struct {
    spk_matrix *matrix;
    iccg_options options;
} setup;

static void set_up(void *data)
{
    const setup *s = data;
    iccg_solver *solver;
    bench_require(iccg_create(s->matrix, &s->options, &solver));
    iccg_destroy(solver);
}

/* Linear growth gives 4, and somewhat more as the problem leaves the cache; quadratic gives 16. */
static void check_arrow(const bench_settings *settings, setup setups[2], const char *ordering)
{
    bench_call calls[2];
    for (int i = 0; i < 2; i++) {
        bench_require(iccg_options_choose(&setups[i].options, "ordering", ordering));
        calls[i] = (bench_call){.run = set_up, .data = &setups[i]};
    }
    double seconds[2];
    bench_time_in_turn(calls, 2, settings->rounds, seconds);
    char what[80];
    (void)snprintf(what, sizeof what, "%s: set-up for 4n rows, over %s for n", ordering,
                   bench_show_seconds(seconds[0]).text);
    judge("arrow", what, seconds[1] / seconds[0], 10);
}

static void check_arrows(const bench_settings *settings)
{
    setup setups[] = {{make_arrow(ARROW_ROWS), settings->options},
                      {make_arrow(4 * ARROW_ROWS), settings->options}};
    check_arrow(settings, setups, "auto");
    for (int i = 0; spk_variant_name("ordering", i); i++)
        check_arrow(settings, setups, spk_variant_name("ordering", i));
    spk_matrix_destroy(setups[0].matrix);
    spk_matrix_destroy(setups[1].matrix);
}

static void check_crowding(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    bench_contender alone = bench_ours("alone", &settings->options);
    alone.cores = 1;
    bench_contender crowded = alone;
    crowded.threads = crowded.options.threads = CROWD;
    const bench_arena arena = bench_arena_open(settings, problem, BENCH_SOLVE);
    const bench_outcome one = bench_launch(&arena, &alone, 0);
    const bench_outcome many = bench_launch(&arena, &crowded, 0);
    bench_arena_close(&arena);
    if (bench_expect_done(problem->name, &one) && bench_expect_done(problem->name, &many))
        judge(problem->name, "8 threads on one core: time, over one thread's",
              many.seconds / one.seconds, 2);
}

static void solve_on_every_thread(void *data)
{
    bench_solve *solves = data;
#pragma omp parallel
    bench_solve_run(&solves[omp_get_thread_num()]);
}

static void check_nesting(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    const int threads = omp_get_max_threads();
    bench_solve *solves = bench_alloc(2 * (int64_t)threads, sizeof *solves);
    for (int i = 0; i < 2 * threads; i++) {
        solves[i] = bench_solve_for(&problem->system, &settings->options);
        solves[i].options.threads = i < threads ? 0 : 1;
    }
    const bench_call calls[] = {{.run = solve_on_every_thread, .data = solves},
                                {.run = solve_on_every_thread, .data = solves + threads}};
    double seconds[2];
    bench_time_in_turn(calls, 2, settings->rounds, seconds);
    judge(problem->name, "inside a parallel region: time, over that with threads = 1",
          seconds[0] / seconds[1], 1.5);
    for (int i = 0; i < 2 * threads; i++) {
        if (!(spki_system_residual(&problem->system, solves[i].x) <= BENCH_ACCEPTED_RESIDUAL))
            bench_report_fault(problem->name, "a wrong answer");
        free(solves[i].x);
    }
    free(solves);
}

void bench_hard(const bench_settings *settings)
{
    (void)printf("%-15s %-62s %9s %9s\n", "problem", "check", "figure", "limit");
    bench_visit_problems(settings, BENCH_SPD, check_penalty, NULL);
    if (settings->matrices)
        bench_visit_problem(settings, BENCH_SPD, "s3rmt3m3", check_stagnation, NULL);
    if (bench_is_selected(settings, "arrow"))
        check_arrows(settings);
    bench_settings sized = *settings;
    sized.size = settings->size ? settings->size : CROWDED_SIZE;
    bench_visit_problem(&sized, BENCH_GENERATED, "poisson", check_crowding, NULL);
    bench_visit_problem(&sized, BENCH_GENERATED, "poisson", check_nesting, NULL);
}
