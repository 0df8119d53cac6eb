/* The coarse level. Named options keep it in use, so a fall back to plain DIC fails these tests. */
#include "tests/iccg/solving.h"

static iccg_result check_deflated(const spki_system *s, iccg_options options)
{
    options.factor = ICCG_FACTOR_DEFLATED;
    const solution got = solved(s, options, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.aggregates > 0 && got.result.replans == 0);
    return got.result;
}

TEST(deflation, halves_the_iterations_on_a_mesh_in_every_form_and_precision)
{
    const spki_system s = generated(spki_make_mesh, 22);
    const int plain = solved(&s, (iccg_options){.factor = ICCG_FACTOR_DIC}, NULL).result.iterations;
    for (int k = 0; k < 8; k++) {
        const iccg_options options = {.form = k & 1 ? ICCG_FORM_PLAIN : ICCG_FORM_EISENSTAT,
                                      .precision =
                                          k & 2 ? ICCG_PRECISION_MIXED : ICCG_PRECISION_DOUBLE,
                                      .threads = k & 4 ? 3 : 1};
        test_case("combination %d", k);
        CHECK_AT_MOST(check_deflated(&s, options).iterations, 0.5 * plain);
    }
}

TEST(deflation, serves_floating_negative_and_held_pieces_together)
{
    const spki_system floating = floating_grid(40, 1), held = held_grid(30);
    held.val[0] = held.b[0] = 1e3;
    memset(floating.b, 0, (size_t)floating.n * sizeof *floating.b);
    floating.b[0] = 1;
    floating.b[floating.n - 1] = -1;
    spki_system negative = held;
    negative.val = times(held.row_ptr[held.n], held.val, -1);
    const spki_system pair = side_by_side(&floating, &negative),
                      all = side_by_side(&pair, &floating);
    CHECK(check_deflated(&all, (iccg_options){0}).null_dimension == 2);
}

TEST(deflation, follows_new_values_for_several_right_hand_sides)
{
    enum { COLUMNS = 5 };
    spki_system s = generated(spki_make_mesh, 16);
    spk_matrix *a = matrix_of(&s);
    iccg_solver *solver;
    CHECK_OK(iccg_create(a, &(iccg_options){.factor = ICCG_FACTOR_DEFLATED}, &solver));
    double *b = random_vector(COLUMNS * s.n, 1), *x = filled(COLUMNS * s.n, NAN);
    for (int keep = 0; keep <= 1; keep++) {
        for (int i = 0; i < s.n; i += 500)
            *entry_at(&s, i, i) *= 1.5;
        CHECK_OK(spk_matrix_set_values(a, s.val));
        CHECK_OK(keep ? iccg_keep_factor(solver) : iccg_refactor(solver));
        iccg_result result[COLUMNS];
        CHECK_OK(iccg_run_many(solver, COLUMNS, b, s.n, x, s.n, NULL, result));
        for (int c = 0; c < COLUMNS; c++) {
            s.b = b + c * s.n;
            CHECK_AT_MOST(spki_system_residual(&s, x + c * s.n), 1e-8);
            CHECK(result[c].aggregates > 0 && result[c].replans == 0);
        }
    }
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}

TEST(deflation, a_failure_is_judged_without_it)
{
    const iccg_options options = {.factor = ICCG_FACTOR_DEFLATED, .rtol = 1e-17};
    const spki_system s = held_grid(60);
    const solution got = solved(&s, options, NULL);
    CHECK_STATUS(got.status, SPK_STAGNATED);
    CHECK(got.result.aggregates == 0 && got.result.residual < 1e-12);
    for (int i = 0; i < s.n; i++)
        *entry_at(&s, i, i) -= 0.05;
    CHECK_STATUS(solved(&s, options, NULL).status, SPK_NOT_POSITIVE_DEFINITE);
}
