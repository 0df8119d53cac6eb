/* Singular systems, with the null space found or declared. */
#include "tests/iccg/solving.h"

static const iccg_options defaults = {0};

PLANS_TEST(singular, x_has_zero_mean_in_each_floating_piece)
{
    EACH_SIDE (m) {
        for (uint64_t seed = 0; seed < 2; seed++) {
            const spki_system one = dipole(m, seed, 0), other = dipole(9, seed, 0);
            const spki_system held = held_grid(4), two = side_by_side(&one, &other);
            const spki_system three = side_by_side(&two, &held);
            for (int guise = 0; guise < GUISES; guise++) {
                const solution got = solved_as(guise, guise == AS_GIVEN ? &one : &three);
                CHECK_OK(got.status);
                CHECK(got.result.null_dimension == (guise == AS_GIVEN ? 1 : 2));
                CHECK_AT_MOST(relative_mean(one.n, got.x), 1e-12);
                if (guise != AS_GIVEN)
                    CHECK_AT_MOST(relative_mean(other.n, got.x + one.n), 1e-12);
            }
        }
    }
}

PLANS_TEST(singular, chains_whose_last_pivot_vanishes_are_solved)
{
    for (int n = 2; n <= 20000; n *= 10) {
        triplets t = {0};
        for (int i = 1; i < n; i++)
            add_edge(&t, i - 1, i, 1 + 0.1 * (i % 7));
        spki_system s = assembled(&t, n);
        s.b = product(&s, random_vector(n, 1));
        CHECK_OK(solved_as(AS_GIVEN, &s).status);
        CHECK_OK(solved(&s, (iccg_options){.factor = ICCG_FACTOR_IC0}, NULL).status);
    }
}

PLANS_TEST(singular, a_weak_ground_fixes_the_mean)
{
    EACH_SIDE (m) {
        const spki_system s = dipole(m, 1, 0);
        *entry_at(&s, m + 3, m + 3) += 1e-4;
        s.b[m + 3] = 1e-4 * 50; /* the net source, which can leave only through the ground */
        for (int guise = 0; guise < GUISES; guise++) {
            const solution got = solved_as(guise, &s);
            CHECK_OK(got.status);
            CHECK(got.result.null_dimension == 0);
            CHECK_AT_MOST(fabs(got.x[m + 3] - 50), 0.02);
        }
    }
}

PLANS_TEST(singular, an_inconsistent_b_is_measured_and_x_is_least_squares)
{
    EACH_SIDE (m) {
        const spki_system balanced = dipole(m, 1, 0);
        for (int k = 0; k < 2; k++) {
            const double excess = k ? 0.5 : 1e-6;
            const spki_system s = dipole(m, 1, excess);
            for (int guise = 0; guise < GUISES; guise++) {
                const solution got = solved_as(guise, &s);
                CHECK_STATUS(got.status, SPK_INCONSISTENT);
                CHECK_MESSAGE("inconsistent");
                CHECK_AT_MOST(fabs(got.result.removed * norm(s.n, s.b) / (excess * m) - 1), 1e-6);
                CHECK_AT_MOST(spki_system_residual(&balanced, got.x), 1e-8 * norm(s.n, s.b));
                CHECK_AT_MOST(relative_mean(s.n, got.x), 1e-12);
            }
        }
    }
}

PLANS_TEST(singular, an_imbalance_within_the_tolerance_is_accepted)
{
    EACH_SIDE (m) {
        const spki_system s = dipole(m, 0, 0.9e-8 * sqrt(2) / m);
        check_every_guise(&s, SPK_OK);
    }
}

PLANS_TEST(singular, imbalances_of_two_pieces_do_not_cancel)
{
    const spki_system gains = dipole(SMALL, 0, 1e-3), loses = dipole(SMALL, 0, -1e-3);
    const spki_system s = side_by_side(&gains, &loses);
    check_every_guise(&s, SPK_INCONSISTENT);
}

PLANS_TEST(singular, a_b_wholly_in_the_null_space_gives_zero)
{
    const spki_system s = floating_grid(SMALL, 1);
    const solution got = solved(&s, defaults, NULL);
    CHECK_STATUS(got.status, SPK_INCONSISTENT);
    CHECK_AT_MOST(norm(s.n, got.x), 1e-12);
    CHECK_OK(solved(&s, (iccg_options){.null_constants = 1}, NULL).status);
}

PLANS_TEST(singular, a_declared_null_space_is_removed_from_b)
{
    EACH_SIDE (m) {
        const spki_system balanced = dipole(m, 1, 0), s = dipole(m, 1, 1e-3);
        const iccg_options ways[] = {{.null_constants = 1},
                                     {.null_space = filled(s.n, -7), .null_vectors = 1},
                                     {.null_space = filled(2 * s.n, 1e200), .null_vectors = 2}};
        for (int k = 0; k < SPKI_COUNT(ways); k++) {
            test_case("side %d, way %d", m, k);
            const solution got = solved(&s, ways[k], k ? NULL : filled(s.n, 5));
            CHECK_OK(got.status);
            CHECK(got.result.null_dimension == 1);
            CHECK_AT_MOST(fabs(got.result.removed * norm(s.n, s.b) / (1e-3 * m) - 1), 1e-9);
            CHECK_AT_MOST(spki_system_residual(&balanced, got.x), 1e-8);
            CHECK_AT_MOST(fabs(got.result.residual - spki_system_residual(&balanced, got.x)),
                          1e-12);
            CHECK_AT_MOST(relative_mean(s.n, got.x), 1e-12);
        }
    }
}

TEST(singular, a_wrong_declaration_is_refused)
{
    const spki_system s = held_grid(SMALL);
    const iccg_options ones = {.null_space = s.b, .null_vectors = 1};
    CHECK_STATUS(solved(&s, ones, NULL).status, SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("null vector");
    const iccg_options nans = {.null_space = filled(s.n, NAN), .null_vectors = 1};
    CHECK_STATUS(solved(&s, nans, NULL).status, SPK_NOT_FINITE);
    const solution got = solved(&s, (iccg_options){.null_constants = 1}, NULL);
    CHECK(got.result.null_dimension == 0 && got.result.removed == 0);
    CHECK_AT_MOST(spki_system_residual(&s, got.x), 1e-8);
}

PLANS_TEST(singular, an_unsupported_body_under_a_balanced_load_is_solved)
{
    for (int side = 2; side <= 8; side *= 2) {
        double *modes;
        const spki_system s = floating_truss(side, &modes);
        check_every_guise(&s, SPK_OK);
    }
}

PLANS_TEST(singular, declared_rigid_motions_are_removed_from_the_load_and_from_x)
{
    for (int side = 2; side <= 8; side *= 2) {
        double *modes;
        const spki_system balanced = floating_truss(side, &modes);
        spki_system s = balanced;
        s.b = copy_of(s.n, s.b);
        for (int i = 0; i < s.n; i++)
            s.b[i] += 0.1 * modes[i] + 0.01 * modes[4 * s.n + i];
        const solution got =
            solved(&s, (iccg_options){.null_space = modes, .null_vectors = 6}, NULL);
        CHECK_OK(got.status);
        CHECK(got.result.null_dimension == 6 && got.result.removed > 1e-3);
        CHECK_AT_MOST(spki_system_residual(&balanced, got.x), 1e-8);
        for (const double *mode = modes; mode < modes + 6 * s.n; mode += s.n) {
            double along = 0;
            for (int i = 0; i < s.n; i++)
                along += mode[i] * got.x[i];
            CHECK_AT_MOST(fabs(along), 1e-12 * norm(s.n, mode) * norm(s.n, got.x));
        }
        const solution undeclared = solved(&s, defaults, NULL);
        CHECK(undeclared.status != SPK_OK);
        CHECK_MESSAGE("null space");
    }
}

PLANS_TEST(singular, an_unreachable_tolerance_on_an_unsupported_body_keeps_the_best_x)
{
    for (int side = 2; side <= 8; side *= 2) {
        double *modes;
        const spki_system s = floating_truss(side, &modes);
        const solution got = solved(&s, (iccg_options){.rtol = 1e-17}, NULL);
        CHECK_STATUS(got.status, SPK_STAGNATED);
        CHECK_AT_MOST(got.result.residual, 1e-10);
    }
}

PLANS_TEST(singular, declared_constants_hold_for_a_matrix_assembled_in_single_precision)
{
    EACH_SIDE (m) {
        const spki_system s = dipole(m, 1, 0);
        for (int e = 0; e < s.row_ptr[s.n]; e++)
            s.val[e] = (float)s.val[e];
        const solution got = solved(&s, (iccg_options){.null_constants = 1, .rtol = 1e-6}, NULL);
        CHECK_OK(got.status);
        CHECK(got.result.null_dimension == 1);
    }
}

PLANS_TEST(singular, a_penalty_row_does_not_hide_an_inconsistent_piece)
{
    const spki_system floats = floating_grid(SMALL, 1), held = held_grid(10);
    *entry_at(&held, 0, 0) = held.b[0] = 1e30;
    const spki_system s = side_by_side(&floats, &held);
    check_every_guise(&s, SPK_INCONSISTENT);
}
