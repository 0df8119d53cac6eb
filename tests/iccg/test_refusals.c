/* Bad input gets its own status, and a message that names the place in the caller's terms. */
#include <float.h>
#include <limits.h>
#include <stdio.h>

#include "tests/iccg/solving.h"

static const iccg_options defaults = {0};

/* `format` takes a row and perhaps a column, which the message must count from the caller's
 * base. */
#define CHECK_REFUSED(s, expected, format, ...)                   \
    for (int base = 0; base < 2; base++) {                        \
        char place[80];                                           \
        (void)snprintf(place, sizeof place, format, __VA_ARGS__); \
        CHECK_STATUS(status_from_base(s, base), expected);        \
        CHECK_MESSAGE(place);                                     \
    }

static spk_status status_from_base(const spki_system *s, int base)
{
    spki_system moved = *s;
    moved.row_ptr = plus(s->n + 1, s->row_ptr, base);
    moved.col = plus(s->row_ptr[s->n], s->col, base);
    return solved(&moved, defaults, NULL).status;
}

PLANS_TEST(refusals, a_nan_or_infinity_is_located)
{
    static const double poisons[] = {NAN, INFINITY, -INFINITY};
    EACH_SIDE (m) {
        for (int k = 0; k < SPKI_COUNT(poisons); k++) {
            spki_system s = held_grid(m);
            const int i = 1 + k * (s.n - 2) / 2, j = i - k % 2 * m;
            double *guess = filled(s.n, 0);
            guess[i] = poisons[k];
            CHECK_STATUS(solved(&s, defaults, guess).status, SPK_NOT_FINITE);
            CHECK_MESSAGE("guess");
            s.b = guess;
            CHECK_REFUSED(&s, SPK_NOT_FINITE, "b is not finite: row %d ", i + base)
            s.b = filled(s.n, 1);
            *entry_at(&s, i, j) = poisons[k];
            CHECK_REFUSED(&s, SPK_NOT_FINITE, "row %d, column %d ", i + base, j + base)
        }
    }
}

PLANS_TEST(refusals, a_solution_that_overflows_is_not_finite)
{
    EACH_SIDE (m) {
        spki_system s = held_grid(m);
        s.b = filled(s.n, DBL_MAX / 4);
        CHECK_STATUS(solved(&s, defaults, NULL).status, SPK_NOT_FINITE);
        CHECK_MESSAGE("overflow");
    }
}

TEST(refusals, a_broken_row_is_named)
{
    EACH_SIDE (m) {
        for (int k = 0; k < 3; k++) {
            spki_system s = held_grid(m);
            const int i = k * (s.n - 1) / 2, at = (int)(entry_at(&s, i, i) - s.val);
            s.col[at] = (i + 7) % s.n;
            CHECK_REFUSED(&s, SPK_INVALID_ARGUMENT, "row %d has no diagonal", i + base)
            const int wrong[] = {-1, s.n, INT_MAX - 1, INT_MIN};
            for (int w = 0; w < SPKI_COUNT(wrong); w++) {
                s.col[at] = i;
                s.col[at == s.row_ptr[i] ? at + 1 : at - 1] = wrong[w];
                CHECK_REFUSED(&s, SPK_INVALID_ARGUMENT, "out of range: row %d ", i + base)
            }
        }
        const spki_system s = held_grid(m);
        s.row_ptr[m + 1] = s.row_ptr[m] - 1;
        CHECK_REFUSED(&s, SPK_INVALID_ARGUMENT, "decreases: row %d ", m + base)
    }
}

TEST(refusals, a_boundary_value_on_the_row_alone_is_not_symmetric)
{
    const spki_system three = from_dense(3, (double[]){1, 0, 0, -1, 2, -1, 0, -1, 1});
    CHECK_REFUSED(&three, SPK_NOT_SYMMETRIC, "(%d, %d)", base, 1 + base)
    CHECK_MESSAGE("boundary value");
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        const int i = s.n - 1;
        *entry_at(&s, i, i - 1) = *entry_at(&s, i, i - m) = 0;
        CHECK_REFUSED(&s, SPK_NOT_SYMMETRIC, "(%d, %d)", i + base, i - m + base)
        CHECK_MESSAGE("boundary value");
        check_every_guise(&s, SPK_NOT_SYMMETRIC);
    }
}

TEST(refusals, entries_on_both_sides_of_the_diagonal_are_not_one_triangle)
{
    const spki_system s = from_dense(3, (double[]){4, -1, 0, 0, 4, 0, -1, -1, 4});
    CHECK_REFUSED(&s, SPK_NOT_SYMMETRIC, "(%d, %d)", base, 2 + base)
    CHECK_MESSAGE("one triangle");
}

PLANS_TEST(refusals, asymmetry_is_accepted_at_rounding_level_only)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        const double *noise = random_vector(s.row_ptr[s.n], 1);
        for (int e = 0; e < s.row_ptr[s.n]; e++)
            s.val[e] *= 1 + 4 * DBL_EPSILON * noise[e];
        check_every_guise(&s, SPK_OK);
        *entry_at(&s, m + 1, m + 2) *= 1.0001;
        check_every_guise(&s, SPK_NOT_SYMMETRIC);
    }
}

PLANS_TEST(refusals, an_indefinite_matrix_is_not_positive_definite)
{
    spki_system pair = from_dense(2, (double[]){1, 2, 2, 1});
    pair.b[1] = -1;
    check_every_guise(&pair, SPK_NOT_POSITIVE_DEFINITE);
    CHECK_MESSAGE("not positive definite");
    EACH_SIDE (m) {
        const spki_system s = held_grid(m), both = side_by_side(&s, &pair);
        check_every_guise(&both, SPK_NOT_POSITIVE_DEFINITE);
        *entry_at(&s, m, m) = 0;
        CHECK_REFUSED(&s, SPK_NOT_POSITIVE_DEFINITE, "row %d ", m + base)
        *entry_at(&s, m, m) = -4;
        check_every_guise(&s, SPK_NOT_POSITIVE_DEFINITE);
        for (int i = 0; i < s.n; i++) /* Helmholtz's equation, past its first resonance */
            *entry_at(&s, i, i) = 4 - 30.0 / (m * m);
        check_every_guise(&s, SPK_NOT_POSITIVE_DEFINITE);
    }
}

TEST(refusals, a_missing_array_is_named_and_nothing_is_written)
{
    static const char *const names[] = {"row_ptr is NULL", "col is NULL", "val is NULL",
                                        "b is NULL", "x is NULL"};
    const spki_system s = held_grid(4);
    double *x = filled(s.n + 1, 3);
    for (int k = 0; k < SPKI_COUNT(names); k++) {
        CHECK_STATUS(iccg_solve(s.n, k == 0 ? NULL : s.row_ptr, k == 1 ? NULL : s.col,
                                k == 2 ? NULL : s.val, k == 3 ? NULL : s.b, k == 4 ? NULL : x, NULL,
                                NULL),
                     SPK_INVALID_ARGUMENT);
        CHECK_MESSAGE(names[k]);
    }
    CHECK_STATUS(iccg_solve(s.n, s.row_ptr, s.col, s.val, x + 1, x, NULL, NULL),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("overlap");
    CHECK_STATUS(iccg_solve(-1, s.row_ptr, s.col, s.val, s.b, x, NULL, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_solve(SPK_MAX_ROWS + 1, s.row_ptr, s.col, s.val, s.b, x, NULL, NULL),
                 SPK_TOO_LARGE);
    CHECK(identical(s.n + 1, x, filled(s.n + 1, 3)));
}

TEST(refusals, a_bad_option_is_named)
{
    static const struct {
        const char *name;
        iccg_options options;
    } cases[] = {
        {"rtol", {.rtol = -1}},
        {"rtol", {.rtol = NAN}},
        {"atol", {.atol = INFINITY}},
        {"reduction", {.reduction = -1e-3}},
        {"max_iterations", {.max_iterations = -1}},
        {"min_iterations", {.min_iterations = 5, .max_iterations = 4}},
        {"history", {.history_length = 3}},
        {"threads", {.threads = -2}},
        {"colors", {.colors = -2}},
        {"relaxation", {.relaxation = 1.5}},
        {"ordering", {.ordering = (iccg_ordering)99}},
        {"precision", {.precision = (iccg_precision)-1}},
        {"null_space", {.null_vectors = 1}},
        {"reserved", {.reserved[3] = 1}},
    };
    const spki_system s = held_grid(4);
    for (int k = 0; k < SPKI_COUNT(cases); k++) {
        CHECK_STATUS(solved(&s, cases[k].options, NULL).status, SPK_INVALID_ARGUMENT);
        CHECK_MESSAGE(cases[k].name);
    }
}

TEST(refusals, the_handle_checks_its_arguments)
{
    const spki_system s = held_grid(4);
    double *x = filled(2 * s.n, 0);
    iccg_result result;
    CHECK_STATUS(iccg_run(NULL, s.b, x, NULL, &result), SPK_INVALID_ARGUMENT);
    CHECK(result.status == SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_refactor(NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_keep_factor(NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_precondition(NULL, s.b, x), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_get_plan(NULL, &result), SPK_INVALID_ARGUMENT);
    iccg_destroy(NULL);

    iccg_solver *solver = solver_for(&s, defaults);
    CHECK_STATUS(iccg_precondition(solver, NULL, x), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_run_many(solver, -1, s.b, s.n, x, s.n, NULL, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_run_many(solver, 1, s.b, s.n, x, s.n - 1, NULL, NULL), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("ldx");
    iccg_destroy(solver);

    spk_matrix *wide;
    REQUIRE_OK(spk_matrix_from_crs(s.n, s.n + 1, s.row_ptr, s.col, s.val, &wide));
    CHECK_STATUS(iccg_create(wide, NULL, &solver), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("square");
    CHECK(solver == NULL);
    spk_matrix_destroy(wide);
}
