/* One analysis, many solves. */
#include "tests/iccg/solving.h"

static const iccg_options defaults = {0};

/* The same pattern as held_grid(m), with other values. */
static spki_system uneven_grid(int m, uint64_t seed)
{
    const spki_system s = floating_grid(m, seed);
    for (int i = 0; i < m; i++)
        *entry_at(&s, i, i) += 1;
    return s;
}

static double *preconditioned(iccg_solver *solver, int n)
{
    double *z = filled(n, NAN);
    CHECK_OK(iccg_precondition(solver, random_vector(n, 1), z));
    return z;
}

TEST(handle, repeated_solves_allocate_nothing_and_give_the_same_bits)
{
    EACH_SIDE (m) {
        spki_system systems[] = {held_grid(m), floating_grid(m, 1)};
        for (spki_system *s = systems; s < systems + 2; s++) {
            iccg_solver *solver = solver_for(s, defaults);
            double *b = s->b = product(s, random_vector(s->n, 1));
            const double *first = check_run(solver, s);
            test_fail_allocation(0);
            s->b = product(s, random_vector(s->n, 2));
            check_run(solver, s);
            CHECK_STATUS(iccg_run(solver, filled(s->n, NAN), filled(s->n, 0), NULL, NULL),
                         SPK_NOT_FINITE);
            s->b = b;
            CHECK(identical(s->n, check_run(solver, s), first));
            CHECK(test_allocation_count() == 0);
            iccg_destroy(solver);
        }
    }
}

TEST(handle, a_solve_that_overflows_leaves_no_trace)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        iccg_solver *solver = solver_for(&s, defaults);
        CHECK_STATUS(iccg_run(solver, filled(s.n, 1e308), filled(s.n, 0), NULL, NULL),
                     SPK_NOT_FINITE);
        check_run(solver, &s);
        iccg_destroy(solver);
    }
}

TEST(handle, options_given_at_creation_serve_until_a_solve_brings_its_own)
{
    const spki_system s = held_grid(SMALL);
    iccg_solver *solver = solver_for(&s, (iccg_options){.max_iterations = 2, .colors = 4});
    iccg_result result, plan;
    CHECK_STATUS(iccg_run(solver, s.b, filled(s.n, 0), NULL, &result), SPK_NOT_CONVERGED);
    CHECK_OK(iccg_run(solver, s.b, filled(s.n, 0), &defaults, &result));
    CHECK_OK(iccg_get_plan(solver, &plan));
    CHECK(plan.ordering == result.ordering && plan.factor == result.factor && plan.iterations == 0);
    CHECK(plan.ordering && plan.layout && plan.factor && plan.format && plan.form &&
          plan.precision);
    CHECK(plan.threads >= 1 && plan.stages >= 1 && plan.balance > 0 && plan.balance <= 1);
    iccg_destroy(solver);
}

typedef spk_status update(iccg_solver *solver);

static spk_status leave_to_the_next_solve(iccg_solver *solver)
{
    return solver ? SPK_OK : SPK_INVALID_ARGUMENT;
}

/* Takes one handle, made from the full matrix or a triangle, through matrices of every nature. */
static void check_changes(int m, int side, update *take_values)
{
    spki_system steps[] = {held_grid(m),      uneven_grid(m, 1), floating_grid(m, 2),
                           uneven_grid(m, 3), held_grid(m),      held_grid(m)};
    steps[3].val = times(steps[3].row_ptr[m * m], steps[3].val, -1);
    steps[4].val = times(steps[4].row_ptr[m * m], steps[4].val, -1e60);
    const spki_system first = triangle_of(&steps[0], side);
    spk_matrix *a = matrix_of(&first);
    iccg_solver *solver;
    REQUIRE_OK(iccg_create(a, NULL, &solver));
    for (int k = 1; k < SPKI_COUNT(steps); k++) {
        test_case("side %d, triangle %d, step %d", m, side, k);
        steps[k].b = product(&steps[k], random_vector(m * m, 1));
        const double *val = triangle_of(&steps[k], side).val;
        test_fail_allocation(0);
        CHECK_OK(spk_matrix_set_values(a, val));
        CHECK(test_allocation_count() == 0);
        CHECK_OK(take_values(solver));
        check_run(solver, &steps[k]);
    }
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}

TEST(handle, new_values_are_solved_however_they_are_announced)
{
    EACH_SIDE (m) {
        check_changes(m, 0, iccg_refactor);
        check_changes(m, -1, iccg_keep_factor);
        check_changes(m, 1, leave_to_the_next_solve);
    }
}

TEST(handle, a_refactor_gives_what_a_new_handle_would)
{
    for (int k = 0; spk_variant_name("factor", k); k++) {
        test_case("%s", spk_variant_name("factor", k));
        const iccg_options options = {.factor = (iccg_factor)(k + 1), .relaxation = 0.9};
        const spki_system s =
            generated(options.factor == ICCG_FACTOR_BDIC ? spki_make_elastic : spki_make_hex27, 6);
        spk_matrix *a = matrix_of(&s);
        iccg_solver *solver;
        REQUIRE_OK(iccg_create(a, &options, &solver));
        for (int i = 0; i < s.n; i++)
            *entry_at(&s, i, i) *= 1 + 0.01 * (i % 4);
        CHECK_OK(spk_matrix_set_values(a, s.val));
        spk_matrix_destroy(a);
        CHECK_OK(iccg_refactor(solver));
        iccg_solver *fresh = solver_for(&s, options);
        CHECK_AT_MOST(error_in(s.n, preconditioned(solver, s.n), preconditioned(fresh, s.n)),
                      1e-13);
        iccg_destroy(solver);
        iccg_destroy(fresh);
    }
}

TEST(handle, a_kept_factor_is_the_old_preconditioner)
{
    const spki_system old = held_grid(SMALL), new = uneven_grid(SMALL, 1);
    for (int k = 0; spk_variant_name("precision", k); k++) {
        test_case("%s", spk_variant_name("precision", k));
        const iccg_options options = {.precision = (iccg_precision)(k + 1)};
        spk_matrix *a = matrix_of(&old);
        iccg_solver *solver, *untouched = solver_for(&old, options);
        REQUIRE_OK(iccg_create(a, &options, &solver));
        CHECK_OK(spk_matrix_set_values(a, new.val));
        CHECK_OK(iccg_keep_factor(solver));
        CHECK_AT_MOST(
            error_in(old.n, preconditioned(solver, old.n), preconditioned(untouched, old.n)), 1e-5);
        check_run(solver, &new);
        iccg_destroy(solver);
        iccg_destroy(untouched);
        spk_matrix_destroy(a);
    }
}

TEST(handle, bad_values_are_refused_until_good_ones_come)
{
    static const struct {
        double value;
        spk_status status;
    } faults[] = {{NAN, SPK_NOT_FINITE}, {-2, SPK_NOT_SYMMETRIC}};
    const spki_system s = held_grid(LARGE), bad = held_grid(LARGE);
    spk_matrix *a = matrix_of(&s);
    iccg_solver *solver;
    REQUIRE_OK(iccg_create(a, NULL, &solver));
    for (int k = 0; k < SPKI_COUNT(faults); k++) {
        *entry_at(&bad, 5, 6) = faults[k].value;
        CHECK_OK(spk_matrix_set_values(a, bad.val));
        CHECK_STATUS(iccg_refactor(solver), faults[k].status);
        CHECK_STATUS(iccg_run(solver, s.b, filled(s.n, 0), NULL, NULL), faults[k].status);
        CHECK_STATUS(iccg_precondition(solver, s.b, filled(s.n, 0)), faults[k].status);
        CHECK_OK(spk_matrix_set_values(a, s.val));
        CHECK_OK(iccg_keep_factor(solver));
        check_run(solver, &s);
    }
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}

TEST(handle, the_preconditioner_is_symmetric_and_works_in_place)
{
    EACH_SIDE (m) {
        const spki_system s = uneven_grid(m, 1);
        iccg_solver *solver = solver_for(&s, defaults);
        const double *u = random_vector(s.n, 1), *v = random_vector(s.n, 2);
        const double *of_u = preconditioned(solver, s.n);
        check_run(solver, &s);
        double *of_v = copy_of(s.n, v), difference = 0;
        CHECK_OK(iccg_precondition(solver, of_v, of_v));
        for (int i = 0; i < s.n; i++)
            difference += v[i] * of_u[i] - u[i] * of_v[i];
        CHECK_AT_MOST(fabs(difference), 1e-13 * norm(s.n, v) * norm(s.n, of_u));
        CHECK(identical(s.n, preconditioned(solver, s.n), of_u));
        iccg_destroy(solver);
    }
}

/* Columns of unlike size and difficulty, one of them zero, with gaps between them. */
static void check_columns(iccg_solver *solver, spki_system s, int count)
{
    const int ldb = s.n + 3, ldx = s.n + 1;
    double *b = random_vector(count * ldb, 1), *x = filled(count * ldx, -7);
    for (int c = 0; c < count; c++)
        for (int i = 0; i < s.n; i++)
            b[c * ldb + i] = c == 2 ? 0 : ldexp(b[c * ldb + i] + c % 2, 30 * (c - 4));
    iccg_result *results = TEST_ARRAY(iccg_result, count);
    CHECK_OK(iccg_run_many(solver, count, b, ldb, x, ldx, NULL, results));
    for (int c = 0; c < count; c++) {
        test_case("%d rows, column %d of %d", s.n, c, count);
        s.b = b + c * ldb;
        CHECK_AT_MOST(spki_system_residual(&s, x + c * ldx), results[c].residual + 1e-12);
        CHECK_AT_MOST(results[c].residual, 1e-8);
        CHECK(x[c * ldx + s.n] == -7 && (results[c].iterations == 0) == (c == 2));
    }
    test_fail_allocation(0);
    const iccg_options warm = {.use_initial_guess = 1};
    CHECK_OK(iccg_run_many(solver, count, b, ldb, x, ldx, &warm, results));
    for (int c = 0; c < count; c++)
        CHECK(results[c].iterations == 0);
    CHECK(test_allocation_count() == 0);
}

TEST(handle, any_number_of_right_hand_sides_are_solved_together)
{
    EACH_SIDE (m) {
        const spki_system s = uneven_grid(m, 1);
        iccg_solver *solver = solver_for(&s, defaults);
        for (int count = 0; count <= 19; count += m == SMALL ? 1 : 11)
            check_columns(solver, s, count);
        iccg_destroy(solver);
    }
}

TEST(handle, a_bad_column_is_named_and_spares_the_others)
{
    enum { COUNT = 11, POISONED = 9, UNBALANCED = 10 };
    EACH_SIDE (m) {
        spki_system s = floating_grid(m, 1);
        iccg_solver *solver = solver_for(&s, defaults);
        double *b = filled(COUNT * s.n, 0), *x = filled(COUNT * s.n, -7);
        for (int c = 0; c < COUNT; c++) {
            b[c * s.n + c] = c == POISONED ? (double)NAN : 1;
            b[c * s.n + s.n - 1] = c == UNBALANCED ? 0 : -1;
        }
        iccg_result results[COUNT];
        CHECK_STATUS(iccg_run_many(solver, COUNT, b, s.n, x, s.n, NULL, results), SPK_NOT_FINITE);
        CHECK_MESSAGE("right-hand side 9");
        CHECK(results[POISONED].status == SPK_NOT_FINITE && x[POISONED * s.n] == -7);
        CHECK(results[UNBALANCED].status == SPK_INCONSISTENT);
        for (int c = 0; c < POISONED; c++) {
            s.b = b + c * s.n;
            CHECK_OK(results[c].status);
            CHECK_AT_MOST(spki_system_residual(&s, x + c * s.n), 1e-8);
        }
        iccg_destroy(solver);
    }
}
