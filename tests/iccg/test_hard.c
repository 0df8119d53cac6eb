/* Valid systems that trouble other solvers, under default options and the plans of large problems.
 */
#include "tests/iccg/solving.h"

static const iccg_options defaults = {0};

static void check_x_in_every_guise(const spki_system *s, const double *exact, double tolerance)
{
    for (int guise = 0; guise < GUISES; guise++) {
        const solution got = solved_as(guise, s);
        CHECK_OK(got.status);
        CHECK_AT_MOST(error_in(s->n, got.x, exact), tolerance);
    }
}

static bool is_pinned(const char *name)
{
    const char *pins = getenv("SPK_PIN");
    return pins && strstr(pins, name);
}

PLANS_TEST(hard, an_easy_grid_is_solved_on_the_plan_under_test)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        const solution got = solved(&s, defaults, NULL);
        CHECK(got.status == SPK_OK && got.result.replans == 0);
        CHECK((got.result.precision == ICCG_PRECISION_MIXED) == is_pinned("mixed"));
        CHECK((got.result.aggregates > 0) == is_pinned("deflated"));
    }
}

PLANS_TEST(hard, a_failed_pivot_is_mended_and_reported)
{
    for (int copies = 1; copies <= 5000; copies *= 5000) {
        const spki_system s = kershaw(copies);
        check_every_guise(&s, SPK_OK);
        const iccg_options ic0 = {.ordering = ICCG_ORDER_NATURAL, .factor = ICCG_FACTOR_IC0};
        const solution got = solved(&s, ic0, NULL);
        CHECK_OK(got.status);
        CHECK(got.result.shift > 0 || got.result.factor != ICCG_FACTOR_IC0);
    }
}

TEST(hard, an_empty_system_is_solved)
{
    const spki_system s = assembled(&(triplets){0}, 0);
    const solution got = solved(&s, defaults, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.iterations == 0 && got.result.residual == 0);
    CHECK_OK(iccg_solve(0, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
}

PLANS_TEST(hard, diagonal_systems_of_any_size_and_signs_are_solved)
{
    static const int sizes[] = {1, 2, 17, 70000};
    for (int k = 0; k < SPKI_COUNT(sizes); k++) {
        triplets t = {0};
        for (int i = 0; i < sizes[k]; i++)
            add_entry(&t, i, i, ldexp(i % 5 == 1 ? -3 : 7, i % 41 - 20));
        spki_system s = assembled(&t, sizes[k]);
        const double *exact = random_vector(s.n, 1);
        s.b = product(&s, exact);
        check_x_in_every_guise(&s, exact, 1e-6);
    }
}

PLANS_TEST(hard, a_zero_b_gives_zero_at_once_even_from_a_guess)
{
    EACH_SIDE (m) {
        spki_system s = held_grid(m);
        s.b = filled(s.n, 0);
        for (int warm = 0; warm < 2; warm++) {
            const solution got = solved(&s, defaults, warm ? random_vector(s.n, 1) : NULL);
            CHECK_OK(got.status);
            CHECK(got.result.iterations == 0 && got.result.residual == 0 && norm(s.n, got.x) == 0);
        }
    }
}

PLANS_TEST(hard, a_negative_matrix_may_have_positive_rows_for_solid_cells)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        for (int i = 0; i < s.n; i++) {
            for (int e = s.row_ptr[i]; e < s.row_ptr[i + 1]; e++) {
                const bool solid = i % 7 == 0 || s.col[e] % 7 == 0;
                s.val[e] = solid ? s.col[e] == i : -s.val[e];
            }
        }
        check_every_guise(&s, SPK_OK);
        spki_system fluid = held_grid(m);
        fluid.val = times(fluid.row_ptr[fluid.n], fluid.val, -1);
        const spki_system other = held_grid(5), both = side_by_side(&other, &fluid);
        check_every_guise(&both, SPK_OK);
    }
}

static spki_system beam(int n)
{
    static const double stencil[] = {1, -4, 6, -4, 1};
    triplets t = {0};
    for (int i = 0; i < n; i++)
        for (int j = i - 2; j <= i + 2; j++)
            if (j >= 0 && j < n)
                add_entry(&t, i, j, stencil[j - i + 2]);
    return assembled(&t, n);
}

PLANS_TEST(hard, long_plateaus_are_not_stagnation)
{
    spki_system s = beam(100);
    check_every_guise(&s, SPK_OK);
    const solution weak = solved(&s, (iccg_options){.factor = ICCG_FACTOR_JACOBI}, NULL);
    CHECK_OK(weak.status);
    CHECK(weak.result.iterations > s.n);
    s = beam(600);
    s.b = product(&s, random_vector(s.n, 1));
    check_every_guise(&s, SPK_OK);
}

PLANS_TEST(hard, the_generated_workloads_are_solved)
{
    const spki_system systems[] = {generated(spki_make_jump, 22), generated(spki_make_hex27, 14),
                                   generated(spki_make_elastic, 8), generated(spki_make_mesh, 18)};
    for (int k = 0; k < SPKI_COUNT(systems); k++)
        check_every_guise(&systems[k], SPK_OK);
}

PLANS_TEST(hard, b_and_x_may_be_one_array)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        for (int warm = 0; warm < 2; warm++) {
            double *both = copy_of(s.n, s.b);
            const iccg_options options = {.use_initial_guess = warm};
            CHECK_OK(iccg_solve(s.n, s.row_ptr, s.col, s.val, both, both, &options, NULL));
            CHECK_AT_MOST(spki_system_residual(&s, both), 1e-8);
        }
    }
}

PLANS_TEST(hard, an_unreachable_tolerance_stagnates_soon_with_the_best_x)
{
    EACH_SIDE (m) {
        spki_system s = held_grid(m);
        s.b = random_vector(s.n, 2);
        const int usual = solved(&s, defaults, NULL).result.iterations;
        for (int k = 0; k < 2; k++) {
            const solution got = solved(&s, (iccg_options){.rtol = k ? 1e-300 : 1e-17}, NULL);
            CHECK_STATUS(got.status, SPK_STAGNATED);
            CHECK_MESSAGE("stagnated");
            CHECK(got.result.stop == ICCG_STOP_STAGNATION);
            CHECK_AT_MOST(got.result.residual, 1e-14);
            CHECK_AT_MOST(got.result.iterations, 8 * usual);
        }
    }
}

PLANS_TEST(hard, the_limit_of_double_precision_is_stagnation)
{
    for (int n = 300; n <= 700; n += 100) {
        test_case("%d rows", n);
        const spki_system s = beam(n);
        const solution got = solved(&s, defaults, NULL);
        /* Pinned, it cannot give way to a stronger factor, and rounding decides how far it gets. */
        if (got.status == SPK_NOT_CONVERGED && is_pinned("deflated"))
            continue;
        CHECK(got.status == SPK_STAGNATED || got.status == SPK_OK);
        CHECK_AT_MOST(got.result.residual, 1e-17 * pow(n, 4));
    }
}

PLANS_TEST(hard, a_power_of_two_changes_neither_x_nor_the_iterations)
{
    static const int exponents[] = {-900, -200, 200, 900};
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        const solution plain = solved(&s, defaults, NULL);
        for (int k = 0; k < SPKI_COUNT(exponents); k++) {
            test_case("side %d, 2^%d", m, exponents[k]);
            spki_system scaled = s;
            scaled.val = times(s.row_ptr[s.n], s.val, ldexp(1, exponents[k]));
            scaled.b = times(s.n, s.b, ldexp(1, exponents[k]));
            const solution got = solved(&scaled, defaults, NULL);
            CHECK_OK(got.status);
            CHECK(got.result.iterations == plain.result.iterations);
            CHECK_AT_MOST(error_in(s.n, got.x, plain.x), 1e-14);
        }
    }
}

PLANS_TEST(hard, a_and_b_may_have_unrelated_units)
{
    static const double units[][2] = {{1, 1e-290}, {1, 1e290}, {1e-150, 1e140}, {1e150, 1e-140}};
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        for (int k = 0; k < SPKI_COUNT(units); k++) {
            test_case("side %d, A %g, b %g", m, units[k][0], units[k][1]);
            spki_system scaled = s;
            scaled.val = times(s.row_ptr[s.n], s.val, units[k][0]);
            scaled.b = times(s.n, s.b, units[k][1]);
            CHECK_OK(solved(&scaled, defaults, NULL).status);
        }
    }
}

PLANS_TEST(hard, each_unknown_may_have_its_own_unit)
{
    EACH_SIDE (m) {
        for (int decades = 3; decades <= 48; decades *= 4) {
            spki_system s = held_grid(m);
            double *unit = random_vector(s.n, 5), *exact = random_vector(s.n, 6);
            for (int i = 0; i < s.n; i++)
                exact[i] /= unit[i] = pow(10, decades * unit[i]);
            for (int i = 0; i < s.n; i++)
                for (int e = s.row_ptr[i]; e < s.row_ptr[i + 1]; e++)
                    s.val[e] *= unit[i] * unit[s.col[e]];
            s.b = product(&s, exact);
            test_case("side %d, %d decades", m, decades);
            const solution got = solved(&s, defaults, NULL);
            CHECK_OK(got.status);
            CHECK_AT_MOST(error_in(s.n, got.x, exact), 1e-4);
        }
    }
}

/* Holds the first `held` unknowns by penalty. The exact x is chosen, and b made to fit it. */
static void check_penalty(int m, int held, double penalty, double value)
{
    spki_system s = held_grid(m);
    double *exact = solved(&s, defaults, NULL).x;
    for (int i = 0; i < held; i++) {
        *entry_at(&s, i, i) = penalty;
        exact[i] = value;
    }
    s.b = product(&s, exact);
    check_x_in_every_guise(&s, exact, 1e-6);
}

PLANS_TEST(hard, penalty_rows_do_not_hide_the_others)
{
    EACH_SIDE (m) {
        check_penalty(m, 1, 1e30, 1);
        check_penalty(m, m, 1e12, 0.3);
        check_penalty(m, m, 7e20, 293.15);
        check_penalty(m, 3, 1e100, -0.7);
    }
}

PLANS_TEST(hard, arrows_are_solved)
{
    for (int hub = 0; hub < 50000; hub += 49999) {
        const spki_system s = arrow(50000, hub);
        const iccg_options plans[] = {defaults, {.factor = ICCG_FACTOR_IC0}};
        for (int k = 0; k < SPKI_COUNT(plans); k++) {
            iccg_solver *solver = solver_for(&s, plans[k]);
            check_run(solver, &s);
            iccg_destroy(solver);
        }
        CHECK_STATUS(solved(&s, (iccg_options){.format = ICCG_FORMAT_ELL}, NULL).status,
                     SPK_UNSUPPORTED);
        CHECK_MESSAGE("padding");
    }
}

PLANS_TEST(hard, rounding_in_a_long_row_does_not_pass_for_convergence)
{
    for (int hub = 0; hub < 50000; hub += 49999) {
        const spki_system s = arrow(50000, hub);
        const spk_status status = solved(&s, (iccg_options){.rtol = 1e-11}, NULL).status;
        CHECK(status == SPK_OK || status == SPK_STAGNATED);
    }
}

PLANS_TEST(hard, a_guess_that_dwarfs_a_decayed_field_is_overcome)
{
    EACH_SIDE (m) {
        spki_system s = held_grid(m);
        s.b = filled(s.n, 1e-200);
        CHECK_OK(solved(&s, defaults, random_vector(s.n, 1)).status);
    }
}

PLANS_TEST(hard, a_warm_start_from_the_solution_takes_no_iterations)
{
    EACH_SIDE (m) {
        spki_system systems[] = {held_grid(m), floating_grid(m, 1), held_grid(m)};
        systems[1].b = product(&systems[1], random_vector(m * m, 1));
        *entry_at(&systems[2], 0, 0) = systems[2].b[0] = 1e30;
        for (int k = 0; k < SPKI_COUNT(systems); k++) {
            test_case("side %d, system %d", m, k);
            const double *x = solved(&systems[k], defaults, NULL).x;
            const solution again = solved(&systems[k], defaults, x);
            CHECK_OK(again.status);
            CHECK(again.result.iterations == 0);
            CHECK_AT_MOST(error_in(m * m, again.x, x), 1e-14);
        }
    }
}

PLANS_TEST(hard, a_wild_guess_is_overcome)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        for (int decades = 6; decades <= 96; decades *= 4) {
            test_case("side %d, a guess of 1e%d", m, decades);
            const double *guess = times(s.n, random_vector(s.n, 1), pow(10, decades));
            CHECK_OK(solved(&s, defaults, guess).status);
        }
    }
}

PLANS_TEST(hard, a_penalty_row_does_not_hide_an_indefinite_matrix)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        for (int i = 0; i < s.n; i++)
            *entry_at(&s, i, i) -= 0.1;
        s.val[0] = s.b[0] = 1e30;
        CHECK_STATUS(solved(&s, (iccg_options){0}, NULL).status, SPK_NOT_POSITIVE_DEFINITE);
    }
}

PLANS_TEST(hard, an_unbalanced_body_gives_no_least_squares_solution_that_diverged)
{
    double *modes;
    spki_system s = floating_truss(6, &modes);
    s.b = random_vector(s.n, 1);
    const solution got = solved(&s, (iccg_options){0}, NULL);
    /* A factor that is named never gives way to a stronger one, which would soon break down. */
    CHECK(got.status == SPK_NOT_POSITIVE_DEFINITE ||
          (got.status == SPK_STAGNATED && got.result.residual <= 1) ||
          (got.status == SPK_NOT_CONVERGED && is_pinned("deflated")));
    CHECK_MESSAGE("null space");
}

TEST(hard, single_precision_soon_gives_way_on_a_barely_grounded_grid)
{
    const spki_system s = floating_grid(LARGE, 0);
    s.val[0] += 1e-6;
    const solution exact =
        solved(&s, (iccg_options){.precision = ICCG_PRECISION_DOUBLE, .rtol = 1e-3}, NULL);
    const solution mixed =
        solved(&s, (iccg_options){.precision = ICCG_PRECISION_MIXED, .rtol = 1e-3}, NULL);
    CHECK_OK(mixed.status);
    CHECK_AT_MOST(mixed.result.iterations, 2 * exact.result.iterations + 100);
}
