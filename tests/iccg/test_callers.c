/* The solver among its caller's threads, processes and floating-point settings. */
#include <fenv.h>
#include <omp.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/iccg/solving.h"

/* Makes no assertion, so that any thread or process may call it. */
static bool solves_to(const spki_system *s, iccg_options options, const double *expected)
{
    double *x = malloc((size_t)s->n * sizeof *x);
    const bool same =
        x && iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, x, &options, NULL) == SPK_OK &&
        identical(s->n, x, expected);
    free(x);
    return same;
}

TEST(callers, reproducible_gives_the_same_bits_on_any_number_of_threads)
{
    spki_system systems[] = {generated(spki_make_jump, 36), generated(spki_make_elastic, 7),
                             floating_grid(LARGE, 1), held_grid(SMALL)};
    systems[2].b = product(&systems[2], random_vector(systems[2].n, 1));
    for (int k = 0; k < SPKI_COUNT(systems); k++) {
        const double *x = solved(&systems[k], (iccg_options){.reproducible = 1}, NULL).x;
        for (int threads = 1; threads <= 8; threads += 1 + threads / 3 * 4) {
            test_case("system %d, %d threads", k, threads);
            CHECK(solves_to(&systems[k], (iccg_options){.reproducible = 1, .threads = threads}, x));
        }
    }
}

TEST(callers, the_bits_do_not_depend_on_where_the_arrays_lie)
{
    spki_system s = held_grid(LARGE);
    const double *b = s.b = random_vector(s.n, 1), *x = solved(&s, (iccg_options){0}, NULL).x;
    for (int offset = 1; offset < 4; offset++) {
        s.b = memcpy(filled(s.n + offset, 0) + offset, b, (size_t)s.n * sizeof *b);
        CHECK(solves_to(&s, (iccg_options){0}, x));
    }
}

TEST(callers, solves_inside_a_parallel_region_give_the_same_bits)
{
    const spki_system s = held_grid(LARGE);
    const iccg_options four = {.threads = 4};
    const double *x = solved(&s, four, NULL).x;
    const int levels = omp_get_max_active_levels();
    for (int nested = 1; nested <= 2; nested++) {
        int wrong = 0;
        omp_set_max_active_levels(nested);
#pragma omp parallel for num_threads(3) reduction(+ : wrong)
        for (int caller = 0; caller < 3; caller++)
            wrong += !solves_to(&s, four, x);
        CHECK(wrong == 0);
    }
    omp_set_max_active_levels(levels);
}

TEST(callers, several_threads_share_one_matrix_and_keep_their_own_errors)
{
    enum { CALLERS = 4 };
    const spki_system s = held_grid(LARGE);
    spk_matrix *a = matrix_of(&s);
    double *x = filled(CALLERS * s.n, 0), *y = filled(CALLERS * s.n, 0);
    int wrong = 0;
#pragma omp parallel for num_threads(CALLERS) reduction(+ : wrong)
    for (int c = 0; c < CALLERS; c++) {
        iccg_solver *solver;
        wrong += iccg_create(a, NULL, &solver) != SPK_OK;
        wrong += iccg_run(solver, s.b, x + c * s.n, NULL, NULL) != SPK_OK;
        wrong += spk_spmv(a, 1, x + c * s.n, 0, y + c * s.n) != SPK_OK;
        wrong += iccg_run(solver, c % 2 ? NULL : s.b, c % 2 ? x : NULL, NULL, NULL) == SPK_OK;
        iccg_destroy(solver);
        wrong += strcmp(spk_last_error(), c % 2 ? "b is NULL" : "x is NULL") != 0;
    }
    CHECK(wrong == 0);
    CHECK_AT_MOST(error_in(CALLERS * s.n, y, filled(CALLERS * s.n, 1)), 1e-6);
    spk_matrix_destroy(a);
}

TEST(callers, a_forked_child_solves_on_one_core)
{
    const spki_system s = held_grid(LARGE);
    const iccg_options eight = {.threads = 8};
    const double *x = solved(&s, eight, NULL).x;
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        alarm(60);
        cpu_set_t one = {0};
        CPU_SET(sched_getcpu(), &one);
        _exit(!solves_to(&s, eight, x) || sched_setaffinity(0, sizeof one, &one) != 0 ||
              !solves_to(&s, eight, x));
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

typedef struct {
    spki_system inner;
    const double *x;
    int wrong;
} nesting;

static int solve_another(void *data, int rhs, int iteration, double residual)
{
    nesting *n = data;
    n->wrong += fegetround() != FE_UPWARD || rhs != 0 || !(residual > 0);
    n->wrong += iteration < 2 && !solves_to(&n->inner, (iccg_options){.threads = 2}, n->x);
    return 0;
}

TEST(callers, a_monitor_runs_in_the_callers_mode_and_may_call_the_library)
{
    nesting n = {.inner = held_grid(LARGE)};
    n.x = solved(&n.inner, (iccg_options){.threads = 2}, NULL).x;
    const iccg_options options = {.monitor = solve_another, .monitor_data = &n};
    (void)fesetround(FE_UPWARD);
    CHECK_OK(solved(&n.inner, options, NULL).status);
    CHECK(n.wrong == 0 && fegetround() == FE_UPWARD);
    (void)fesetround(FE_TONEAREST);
}

static void set_traps(bool on)
{
    enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };
#pragma omp parallel
    {
        (void)feclearexcept(FE_ALL_EXCEPT);
        (void)(on ? feenableexcept(TRAPS) : fedisableexcept(TRAPS));
    }
}

PLANS_TEST(callers, no_valid_input_sets_off_a_trap)
{
    spki_system systems[] = {assembled(&(triplets){0}, 0),
                             from_dense(1, (double[]){2}),
                             kershaw(1),
                             held_grid(SMALL),
                             held_grid(LARGE),
                             floating_grid(LARGE, 0)};
    systems[3].b = filled(systems[3].n, 0);
    *entry_at(&systems[4], 0, 0) = systems[4].b[0] = 1e200;
    for (const spki_system *s = systems; s < systems + SPKI_COUNT(systems); s++) {
        double *x = filled(s->n, 0), *y = filled(s->n, NAN);
        iccg_result result;
        set_traps(true);
        const iccg_options options = {.null_constants = 1, .atol = 1e-9, .rtol = 1e-8};
        CHECK_OK(iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, x, &options, &result));
        spk_matrix *a = matrix_of(s);
        iccg_solver *solver;
        CHECK_OK(iccg_create(a, NULL, &solver));
        CHECK_OK(iccg_refactor(solver));
        CHECK_OK(iccg_get_plan(solver, &result));
        CHECK_OK(iccg_precondition(solver, s->b, x));
        CHECK_OK(spk_spmv(a, 1, x, 0, y));
        set_traps(false);
        iccg_destroy(solver);
        spk_matrix_destroy(a);
    }
}
