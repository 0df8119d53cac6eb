/* Tolerances, limits, the monitor, the history and the condition estimate. */
#include "tests/iccg/solving.h"

static const iccg_options defaults = {0};

PLANS_TEST(stopping, the_loosest_tolerance_ends_the_solve)
{
    EACH_SIDE (m) {
        spki_system s = held_grid(m);
        s.b = times(s.n, random_vector(s.n, 1), 1e5);
        const double size = norm(s.n, s.b), *guess = times(s.n, random_vector(s.n, 2), 1e8);
        const double first = spki_system_residual(&s, guess);
        const struct {
            iccg_options options;
            iccg_stop stop;
            double residual;
        } cases[] = {
            {{.rtol = 1e-2}, ICCG_STOP_RTOL, 1e-2},
            {{.rtol = 1e-13}, ICCG_STOP_RTOL, 1e-13},
            {{.atol = 1e-11 * size}, ICCG_STOP_ATOL, 1e-11},
            {{.reduction = 1e-6}, ICCG_STOP_REDUCTION, 1e-6 * first},
            {{.rtol = 1e-12, .atol = 1e-4 * size, .reduction = 1e-14}, ICCG_STOP_ATOL, 1e-4},
            {{.rtol = 1e-4, .atol = 1e-12 * size}, ICCG_STOP_RTOL, 1e-4},
        };
        for (int k = 0; k < SPKI_COUNT(cases); k++) {
            test_case("side %d, case %d", m, k);
            const solution got = solved(&s, cases[k].options, guess);
            CHECK_OK(got.status);
            CHECK(got.result.stop == cases[k].stop);
            CHECK_AT_MOST(got.result.residual, cases[k].residual);
            CHECK_AT_MOST(0.01 * cases[k].residual, got.result.residual);
            CHECK_AT_MOST(fabs(got.result.initial_residual / first - 1), 1e-10);
        }
    }
}

PLANS_TEST(stopping, a_tolerance_that_zero_meets_takes_no_iterations)
{
    const spki_system s = held_grid(SMALL);
    const solution got = solved(&s, (iccg_options){.atol = 1e300}, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.iterations == 0 && got.result.initial_residual == 1 && norm(s.n, got.x) == 0);
}

PLANS_TEST(stopping, the_iteration_limit_leaves_an_x_to_go_on_from)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        const solution got = solved(&s, (iccg_options){.max_iterations = 7}, NULL);
        CHECK_STATUS(got.status, SPK_NOT_CONVERGED);
        CHECK_MESSAGE("max_iterations");
        CHECK(got.result.iterations == 7 && got.result.stop == ICCG_STOP_MAX_ITERATIONS);
        const solution rest = solved(&s, defaults, got.x);
        CHECK_OK(rest.status);
        CHECK_AT_MOST(fabs(rest.result.initial_residual / got.result.residual - 1), 1e-10);
        const iccg_options just_enough = {.max_iterations = rest.result.iterations};
        CHECK_OK(solved(&s, just_enough, got.x).status);
    }
}

PLANS_TEST(stopping, the_least_iterations_are_taken_and_do_no_harm)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        const solution got = solved(&s, (iccg_options){.rtol = 0.9, .min_iterations = 15}, NULL);
        CHECK_OK(got.status);
        CHECK(got.result.iterations >= 15);
        CHECK_OK(solved(&s, (iccg_options){.min_iterations = 600}, NULL).status);
    }
    const spki_system exact_at_once = from_dense(1, (double[]){3});
    CHECK_OK(solved(&exact_at_once, (iccg_options){.min_iterations = 5}, NULL).status);
}

enum { ROOM = 400 };

typedef struct {
    int calls[2], starts[2], stop_at[2];
    double seen[2][ROOM];
} diary;

static int take_note(void *data, int rhs, int iteration, double residual)
{
    diary *d = data;
    if (iteration == 0) {
        d->starts[rhs]++;
        d->calls[rhs] = 0;
    }
    CHECK(iteration == d->calls[rhs]++);
    if (iteration < ROOM)
        d->seen[rhs][iteration] = residual;
    return iteration == d->stop_at[rhs];
}

PLANS_TEST(stopping, the_monitor_and_the_history_see_every_iteration)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        diary d = {.stop_at = {-1}};
        const iccg_options watched = {.monitor = take_note,
                                      .monitor_data = &d,
                                      .history = filled(ROOM, -1),
                                      .history_length = ROOM};
        const solution got = solved(&s, watched, NULL);
        const int last = got.result.iterations;
        REQUIRE(got.status == SPK_OK && last + 1 < ROOM);
        CHECK(d.starts[0] == 1 && d.calls[0] == last + 1 && d.seen[0][0] == 1);
        CHECK(identical(last + 1, d.seen[0], watched.history) && watched.history[last + 1] == -1);
        CHECK_AT_MOST(fabs(d.seen[0][last] / got.result.residual - 1), 0.1);
        const solution early = solved(&s, (iccg_options){.max_iterations = 5}, NULL);
        CHECK_AT_MOST(fabs(d.seen[0][5] / early.result.residual - 1), 0.01);
    }
}

PLANS_TEST(stopping, the_monitor_stops_with_the_last_iterate)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        for (int at = 0; at <= 4; at += 4) {
            diary d = {.stop_at = {at}};
            const solution got =
                solved(&s, (iccg_options){.monitor = take_note, .monitor_data = &d}, NULL);
            CHECK_STATUS(got.status, SPK_STOPPED);
            CHECK_MESSAGE("monitor");
            CHECK(got.result.stop == ICCG_STOP_MONITOR && got.result.iterations == at);
            CHECK_AT_MOST(fabs(d.seen[0][at] / got.result.residual - 1), 0.01);
        }
    }
}

/* At 1e-17 a mixed or deflated plan gives way, and the column that has not stopped starts again. */
PLANS_TEST(stopping, each_right_hand_side_has_its_own_monitor_and_history)
{
    const spki_system s = held_grid(LARGE);
    for (int k = 0; k < 2; k++) {
        iccg_solver *solver = solver_for(&s, defaults);
        diary d = {.stop_at = {2, -1}};
        const iccg_options options = {.rtol = k ? 1e-17 : 1e-8,
                                      .monitor = take_note,
                                      .monitor_data = &d,
                                      .history = filled(11, -1),
                                      .history_length = 5};
        iccg_result results[2];
        double *both = random_vector(2 * s.n, 1);
        CHECK_STATUS(iccg_run_many(solver, 2, both, s.n, both, s.n, &options, results),
                     SPK_STOPPED);
        CHECK(results[0].iterations == 2 && d.calls[0] == 3);
        CHECK(d.starts[0] == 1 && d.starts[1] == 1 + results[1].replans);
        CHECK_STATUS(results[1].status, k ? SPK_STAGNATED : SPK_OK);
        CHECK(identical(3, options.history, d.seen[0]) && options.history[3] == -1);
        CHECK(identical(5, options.history + 5, d.seen[1]) && options.history[10] == -1);
        iccg_destroy(solver);
    }
}

TEST(stopping, the_condition_estimate_is_close_from_below)
{
    EACH_SIDE (m) {
        spki_system s = held_grid(m);
        s.b = random_vector(s.n, 1);
        const double exact = pow(tan(M_PI / (2 * (m + 1))), -2);
        const solution got = solved(&s, (iccg_options){.factor = ICCG_FACTOR_JACOBI}, NULL);
        CHECK_AT_MOST(got.result.condition, 1.02 * exact);
        CHECK_AT_MOST(0.9 * exact, got.result.condition);
    }
}
