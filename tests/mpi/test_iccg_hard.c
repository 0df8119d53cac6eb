/* Systems that trouble other solvers get the same verdict across ranks as on one process. */
#include "tests/mpi/iccg_blocks.h"

enum { SIDE = 12, ROWS = SIDE * SIDE };

static const iccg_options defaults = {0};

TEST(iccg_hard, a_pivot_that_fails_on_one_rank_is_mended_on_all)
{
    const spki_system grid = held_grid(SIDE), bad = kershaw(2), s = side_by_side(&grid, &bad);
    check_status_across(&s, SPK_OK);
    const iccg_options ic0 = {.ordering = ICCG_ORDER_NATURAL, .factor = ICCG_FACTOR_IC0};
    const solution got = solved_across(&s, EVEN, ic0, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.shift > 0 || got.result.factor != ICCG_FACTOR_IC0);
    CHECK_OK(solved_across(&bad, EVEN, ic0, NULL).status);
}

TEST(iccg_hard, indefinite_matrices_are_refused)
{
    spki_system s = from_dense(2, (double[]){1, 2, 2, 1});
    s.b = (double[]){1, -1};
    check_status_across(&s, SPK_NOT_POSITIVE_DEFINITE);
    s = held_grid(SIDE);
    for (int i = 0; i < s.n; i++)
        *entry_at(&s, i, i) -= 0.3;
    check_status_across(&s, SPK_NOT_POSITIVE_DEFINITE);
}

/* Makes one fault, and checks that the message is the whole matrix's but for naming the rank. */
static void check_fault(int row, int col, double value, spk_status expected)
{
    test_case("entry (%d, %d) is %g", row, col, value);
    const spki_system s = held_grid(SIDE);
    *entry_at(&s, row, col) = value;
    CHECK_STATUS(solved(&s, defaults, NULL).status, expected);
    const size_t length = strlen(spk_last_error());
    const char *message = memcpy(TEST_ARRAY(char, length + 1), spk_last_error(), length);
    CHECK_STATUS(solved_across(&s, EVEN, defaults, NULL).status, expected);
    CHECK_MESSAGE(message);
}

TEST(iccg_hard, faults_on_a_border_are_named_by_their_global_rows)
{
    const int last_first = ROWS * (rank_count() - 1) / rank_count();
    const int i = last_first > 0 ? last_first : ROWS / 2, j = i - SIDE;
    check_fault(i, j, NAN, SPK_NOT_FINITE);
    check_fault(j, i, INFINITY, SPK_NOT_FINITE);
    check_fault(i, j, -1.5, SPK_NOT_SYMMETRIC);
    check_fault(j, i, 0, SPK_NOT_SYMMETRIC);
    check_fault(ROWS - 1, ROWS - 2, -1.5, SPK_NOT_SYMMETRIC);
    check_fault(i, i, 0, SPK_NOT_POSITIVE_DEFINITE);
    check_fault(i, i, -4, SPK_NOT_POSITIVE_DEFINITE);
}

TEST(iccg_hard, small_faulty_matrices_are_refused)
{
    const spki_system row_alone = from_dense(3, (double[]){1, 0, 0, -1, 2, -1, 0, -1, 1});
    check_status_across(&row_alone, SPK_NOT_SYMMETRIC);
    CHECK_MESSAGE("boundary value");
    const spki_system no_diagonal = from_dense(3, (double[]){2, -1, 0, -1, 2, -1, 0, -1, 0});
    check_status_across(&no_diagonal, SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("row 2 has no diagonal");
    const spki_system both_signs = from_dense(2, (double[]){2, 1, 1, -2});
    check_status_across(&both_signs, SPK_NOT_POSITIVE_DEFINITE);
}

TEST(iccg_hard, rounding_and_lone_stored_zeros_are_not_asymmetry)
{
    const spki_system grid = held_grid(SIDE);
    for (int i = SIDE; i < ROWS; i++)
        *entry_at(&grid, i, i - SIDE) *= 1 + 1e-15;
    check_status_across(&grid, SPK_OK);
    triplets t = {0};
    add_matrix(&t, &grid, NULL, 0);
    add_entry(&t, 1, ROWS - 1, 0);
    const spki_system lopsided = assembled(&t, ROWS);
    check_status_across(&lopsided, SPK_OK);
}

TEST(iccg_hard, what_is_not_finite_in_one_ranks_vector_is_named)
{
    const spki_system s = held_grid(SIDE);
    double *guess = filled(s.n, 0);
    guess[101] = INFINITY;
    CHECK_STATUS(solved_across(&s, EVEN, defaults, guess).status, SPK_NOT_FINITE);
    CHECK_MESSAGE("101");
    s.b[137] = NAN;
    check_status_across(&s, SPK_NOT_FINITE);
    CHECK_MESSAGE("137");
}

TEST(iccg_hard, a_zero_b_or_a_solved_guess_takes_no_iterations)
{
    const spki_system s = held_grid(SIDE);
    const solution again = solved_across(&s, LAST_EMPTY, defaults, solved(&s, defaults, NULL).x);
    CHECK(again.status == SPK_OK && again.result.iterations == 0);
    memset(s.b, 0, ROWS * sizeof *s.b);
    const solution zero = solved_across(&s, EVEN, defaults, random_vector(s.n, 1));
    CHECK(zero.status == SPK_OK && zero.result.iterations == 0 && norm(s.n, zero.x) == 0);
    s.b[ROWS - 1] = 1; /* and still zero on the other ranks */
    check_status_across(&s, SPK_OK);
}

TEST(iccg_hard, negative_and_positive_pieces_are_solved_together)
{
    const spki_system positive = held_grid(7);
    spki_system s = held_grid(SIDE);
    s.val = times(s.row_ptr[s.n], s.val, -1);
    check_status_across(&s, SPK_OK);
    s = side_by_side(&s, &positive);
    check_status_across(&s, SPK_OK);
}

TEST(iccg_hard, a_power_of_two_changes_neither_x_nor_the_iterations)
{
    const spki_system s = held_grid(SIDE);
    const solution plain = solved_across(&s, UNEVEN, defaults, NULL);
    for (int exponent = -200; exponent <= 200; exponent += 400) {
        spki_system scaled = s;
        scaled.val = times(s.row_ptr[s.n], s.val, ldexp(1, exponent));
        scaled.b = times(s.n, s.b, ldexp(1, exponent));
        const solution got = solved_across(&scaled, UNEVEN, defaults, NULL);
        CHECK(got.status == SPK_OK && got.result.iterations == plain.result.iterations);
        CHECK_AT_MOST(error_in(s.n, got.x, plain.x), 1e-14);
    }
}

PLANS_TEST(iccg_hard, a_penalty_row_on_one_rank_does_not_hide_the_others)
{
    const spki_system s = held_grid(SIDE);
    *entry_at(&s, 0, 0) = s.b[0] = 1e30;
    const double *exact = solved(&s, (iccg_options){.rtol = 1e-13}, NULL).x;
    CHECK_AT_MOST(error_in(s.n, check_status_across(&s, SPK_OK).x, exact), 1e-6);
}

PLANS_TEST(iccg_hard, an_unreachable_tolerance_stagnates_with_the_best_x)
{
    spki_system s = held_grid(SIDE);
    s.b = random_vector(s.n, 2);
    const solution got = solved_across(&s, UNEVEN, (iccg_options){.rtol = 1e-17}, NULL);
    CHECK_STATUS(got.status, SPK_STAGNATED);
    CHECK_AT_MOST(got.result.residual, 1e-14);
}

TEST(iccg_hard, all_ranks_move_to_another_plan_together)
{
    const spki_system s = floating_grid(2 * SIDE, 0);
    s.val[0] += 1e-7;
    const iccg_options mixed = {
        .factor = ICCG_FACTOR_RMIC, .precision = ICCG_PRECISION_MIXED, .rtol = 1e-3};
    const solution got = solved_across(&s, FIRST_EMPTY, mixed, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.replans > 0);
}

/* ---- Singular systems ---- */

PLANS_TEST(iccg_hard, x_has_zero_mean_in_each_floating_piece)
{
    const spki_system one = dipole(SIDE, 1, 0), other = dipole(3, 1, 0), held = held_grid(5);
    const spki_system two = side_by_side(&one, &other), s = side_by_side(&two, &held);
    const solution got = check_status_across(&s, SPK_OK);
    CHECK(got.result.null_dimension == 2);
    CHECK_AT_MOST(relative_mean(one.n, got.x), 1e-12);
    CHECK_AT_MOST(relative_mean(other.n, got.x + one.n), 1e-12);
}

/* Chains, of which some are held at one end and some are tied to the next by stored zeros. */
static spki_system chains(int count, int *floating)
{
    triplets t = {0};
    int n = 0;
    *floating = 0;
    for (int k = 0; k < count; k++) {
        const bool held = k % 4 == 1;
        *floating += !held;
        if (k % 3 == 1)
            add_edge(&t, n - 1, n, 0);
        for (int link = 0; link < k % 9; link++, n++)
            add_edge(&t, n, n + 1, 1 + link);
        add_entry(&t, n, n, held);
        n++;
    }
    return assembled(&t, n);
}

TEST(iccg_hard, small_pieces_are_found_within_ranks_and_across_them)
{
    int floating;
    const spki_system ordered = chains(40, &floating);
    const spki_system systems[] = {ordered, renumbered(&ordered, random_permutation(ordered.n, 2))};
    for (int k = 0; k < SPKI_COUNT(systems); k++) {
        const solution whole = solved(&systems[k], defaults, NULL);
        EACH_CUT (how) {
            test_case("system %d, cut %d", k, (int)how);
            const solution got = solved_across(&systems[k], how, defaults, NULL);
            CHECK_STATUS(got.status, SPK_INCONSISTENT);
            CHECK(got.result.null_dimension == floating);
            CHECK_AT_MOST(fabs(got.result.removed - whole.result.removed), 1e-14);
            CHECK_AT_MOST(error_in(ordered.n, got.x, whole.x), 1e-6);
        }
    }
}

TEST(iccg_hard, a_weak_ground_on_one_rank_fixes_the_mean_on_all)
{
    const spki_system s = dipole(SIDE, 1, 0);
    *entry_at(&s, ROWS - 3, ROWS - 3) += 1e-4;
    s.b[ROWS - 3] = 1e-4 * 50;
    const solution got = check_status_across(&s, SPK_OK);
    CHECK(got.result.null_dimension == 0);
    CHECK_AT_MOST(fabs(got.x[ROWS - 3] - 50), 0.02);
}

TEST(iccg_hard, an_inconsistent_b_is_measured_or_if_declared_removed)
{
    const spki_system balanced = dipole(SIDE, 1, 0), s = dipole(SIDE, 1, 1e-6);
    const iccg_options ways[] = {
        defaults, {.null_constants = 1}, {.null_space = filled(2 * s.n, 1e200), .null_vectors = 2}};
    for (int k = 0; k < SPKI_COUNT(ways); k++) {
        test_case("way %d", k);
        const solution got = solved_across(&s, MIDDLE_EMPTY, ways[k], NULL);
        CHECK_STATUS(got.status, k == 0 ? SPK_INCONSISTENT : SPK_OK);
        CHECK(got.result.null_dimension == 1);
        CHECK_AT_MOST(fabs(got.result.removed * norm(s.n, s.b) / (1e-6 * SIDE) - 1), 1e-6);
        CHECK_AT_MOST(spki_system_residual(&balanced, got.x), 1e-8);
        CHECK_AT_MOST(relative_mean(s.n, got.x), 1e-12);
    }
}

TEST(iccg_hard, rigid_motions_may_be_declared_and_are_checked)
{
    double *modes;
    const spki_system balanced = floating_truss(3, &modes);
    check_status_across(&balanced, SPK_OK);
    spki_system s = balanced;
    s.b = copy_of(s.n, s.b);
    for (int i = 0; i < s.n; i++)
        s.b[i] += 0.1 * modes[4 * s.n + i];
    const iccg_options declared = {.null_space = modes, .null_vectors = 6};
    const solution got = solved_across(&s, UNEVEN, declared, NULL);
    CHECK(got.status == SPK_OK && got.result.null_dimension == 6);
    CHECK_AT_MOST(spki_system_residual(&balanced, got.x), 1e-8);
    modes[6 * s.n - 1] += 1;
    CHECK_STATUS(solved_across(&s, EVEN, declared, NULL).status, SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("null vector");
    modes[2 * s.n + 77] = NAN;
    CHECK_STATUS(solved_across(&s, EVEN, declared, NULL).status, SPK_NOT_FINITE);
    CHECK_MESSAGE("element 77");
}
