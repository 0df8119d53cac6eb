/* The threshold factor. */
#include "lib/iccg/solver.h"
#include "tests/iccg/solving.h"

static iccg_options ict(double tolerance, int threads)
{
    return (iccg_options){
        .factor = ICCG_FACTOR_ICT, .drop_tolerance = tolerance, .threads = threads};
}

/* The square of a grid's Laplacian, as for a plate: far from an M-matrix, and ill-conditioned. */
static spki_system plate(int m)
{
    const spki_system s = held_grid(m);
    triplets t = {0};
    for (int k = 0; k < s.n; k++)
        for (int e = s.row_ptr[k]; e < s.row_ptr[k + 1]; e++)
            for (int g = s.row_ptr[k]; g < s.row_ptr[k + 1]; g++)
                add_entry(&t, s.col[e], s.col[g], s.val[e] * s.val[g]);
    return assembled(&t, s.n);
}

static int iterations(const spki_system *s, iccg_options options)
{
    const solution got = solved(s, options, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.factor == options.factor && got.result.shift == 0);
    return got.result.iterations;
}

static int64_t factor_entries(const spki_system *s, iccg_options options)
{
    iccg_solver *solver = solver_for(s, options);
    const int64_t entries = spki_entries(solver->factor.entries);
    (void)check_run(solver, s);
    iccg_destroy(solver);
    return entries;
}

TEST(ict, with_nothing_dropped_it_is_cholesky)
{
    spki_random random = {1};
    for (int level = 0; use_isa(level); level++) {
        for (int trial = 0; trial < 20; trial++) {
            test_case("level %d, trial %d", level, trial);
            spki_system s = trial == 0 ? generated(spki_make_elastic, 3)
                                       : random_graph(1 + spki_random_below(&random, 150), &random);
            spki_system negated = s;
            negated.val = times(s.row_ptr[s.n], s.val, -1e-30);
            s = trial % 2 ? s : side_by_side(&s, &negated);
            const double *x = random_vector(s.n, 1);
            double *z = product(&s, x);
            iccg_solver *solver = solver_for(&s, ict(1e-300, 1));
            CHECK_OK(iccg_precondition(solver, z, z));
            CHECK_AT_MOST(error_in(s.n, z, x), 1e-6);
            iccg_destroy(solver);
        }
    }
}

TEST(ict, a_smaller_tolerance_takes_fewer_iterations)
{
    const spki_system s = plate(30);
    const int ssor = iterations(&s, (iccg_options){.factor = ICCG_FACTOR_SSOR});
    const int usual = iterations(&s, ict(0, 1));
    CHECK_AT_MOST(4 * usual, ssor);
    CHECK_AT_MOST(2 * iterations(&s, ict(1e-4, 1)), usual);
}

TEST(ict, no_tolerance_or_ordering_breaks_it)
{
    double *modes;
    spki_system systems[] = {kershaw(30), plate(14), floating_truss(4, &modes),
                             floating_grid(12, 1)};
    for (spki_system *s = systems; s < systems + SPKI_COUNT(systems); s++) {
        s->b = product(s, random_vector(s->n, 1));
        for (int k = 0; spk_variant_name("ordering", k); k++) {
            for (int digits = 0; digits < 8; digits++) {
                test_case("%d rows, %s, %d digits", s->n, spk_variant_name("ordering", k), digits);
                iccg_options options = ict(pow(4, -digits), 1);
                options.ordering = (iccg_ordering)(k + 1);
                (void)iterations(s, options);
            }
        }
    }
}

TEST(ict, threads_do_not_change_a_reproducible_solve)
{
    const spki_system s = generated(spki_make_elastic, 7);
    iccg_options one = ict(0, 1), three = ict(0, 3);
    one.reproducible = three.reproducible = 1;
    CHECK(identical(s.n, solved(&s, one, NULL).x, solved(&s, three, NULL).x));
}

TEST(ict, a_hub_does_not_fill_the_factor)
{
    enum { N = 20000 };
    for (int hub = 0; hub < N; hub += N / 2 - 1) {
        const spki_system s = arrow(N, hub);
        iccg_options options = ict(1e-12, 1);
        options.ordering = ICCG_ORDER_NATURAL;
        CHECK_AT_MOST((double)factor_entries(&s, options), 100.0 * N);
    }
}

TEST(ict, new_values_get_a_pattern_of_their_own)
{
    spki_system s = plate(16), diagonal = s;
    diagonal.val = filled(s.row_ptr[s.n], 0);
    for (int i = 0; i < s.n; i++)
        *entry_at(&diagonal, i, i) = 1;
    spk_matrix *a = matrix_of(&diagonal);
    iccg_solver *solver;
    const iccg_options options = ict(0, 1);
    REQUIRE_OK(iccg_create(a, &options, &solver));
    CHECK_OK(spk_matrix_set_values(a, s.val));
    CHECK_OK(iccg_keep_factor(solver));
    (void)check_run(solver, &s);
    CHECK_OK(iccg_refactor(solver));
    CHECK(identical(s.n, check_run(solver, &s), solved(&s, options, NULL).x));
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}

TEST(ict, an_indefinite_matrix_is_still_refused)
{
    spki_system s = from_dense(2, (const double[]){1, 2, 2, 1});
    s.b[1] = -1;
    CHECK_STATUS(solved(&s, ict(0, 1), NULL).status, SPK_NOT_POSITIVE_DEFINITE);
}
