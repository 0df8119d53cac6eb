/* A solver on a spread matrix, through its whole life and through what one rank alone gets wrong.
 */
#include <fenv.h>

#include "tests/mpi/iccg_blocks.h"

enum { SIDE = 10, ROWS = SIDE * SIDE };

static const iccg_options defaults = {0};

static iccg_solver *solver_of_block(const row_block *block, iccg_options options)
{
    return solver_taking(matrix_of_block(block), options);
}

static double *preconditioned(iccg_solver *solver, const row_block *block, const double *r)
{
    double *z = copy_of(ROWS, r);
    CHECK_OK(iccg_precondition(solver, z + block->first, z + block->first));
    return completed(block, z);
}

TEST(iccg_handle, repeated_solves_allocate_nothing_and_give_the_same_bits)
{
    const spki_system s = dipole(SIDE, 1, 0);
    const row_block block = row_block_of(&s, UNEVEN);
    iccg_solver *solver = solver_of_block(&block, defaults);
    const double *first = check_run_across(solver, &s, &block);
    test_fail_allocation(0);
    const double *poison = filled(ROWS, is_last_rank() ? NAN : 0);
    CHECK_STATUS(iccg_run(solver, poison, filled(ROWS, 0), NULL, NULL), SPK_NOT_FINITE);
    CHECK(identical(ROWS, check_run_across(solver, &s, &block), first));
    CHECK(test_allocation_count() == 0);
    iccg_destroy(solver);
}

TEST(iccg_handle, ranks_must_all_keep_the_factor_or_none)
{
    const spki_system s = held_grid(SIDE);
    const row_block block = row_block_of(&s, UNEVEN);
    iccg_solver *solver = solver_of_block(&block, defaults);
    CHECK_STATUS(is_last_rank() ? iccg_keep_factor(solver) : iccg_refactor(solver),
                 rank_count() > 1 ? SPK_INVALID_ARGUMENT : SPK_OK);
    (void)check_run_across(solver, &s, &block);
    iccg_destroy(solver);
}

TEST(iccg_handle, every_preconditioner_is_symmetric_and_definite)
{
    const spki_system s = held_grid(SIDE);
    const row_block block = row_block_of(&s, UNEVEN);
    const double *u = random_vector(ROWS, 1), *v = random_vector(ROWS, 2);
    for (int k = 0; spk_variant_name("factor", k); k++) {
        test_case("%s", spk_variant_name("factor", k));
        if (k + 1 == ICCG_FACTOR_BDIC)
            continue;
        iccg_solver *solver =
            solver_of_block(&block, (iccg_options){.factor = (iccg_factor)(k + 1)});
        const double *of_u = preconditioned(solver, &block, u);
        const double *of_v = preconditioned(solver, &block, v);
        double difference = 0, energy = 0;
        for (int i = 0; i < ROWS; i++) {
            difference += v[i] * of_u[i] - u[i] * of_v[i];
            energy += u[i] * of_u[i];
        }
        CHECK_AT_MOST(fabs(difference), 1e-13 * norm(ROWS, v) * norm(ROWS, of_u));
        CHECK(energy > 0);
        iccg_destroy(solver);
    }
}

/* Takes one handle, made from the full matrix or a triangle, through matrices of every nature. */
static void check_changes(int side, cut how, spk_status (*announce)(iccg_solver *))
{
    spki_system steps[] = {held_grid(SIDE), floating_grid(SIDE, 2), held_grid(SIDE),
                           held_grid(SIDE)};
    steps[2].val = times(steps[2].row_ptr[ROWS], steps[2].val, -1e60);
    const spki_system first = triangle_of(&steps[0], side);
    const row_block block = row_block_of(&first, how);
    spk_matrix *a = matrix_of_block(&block);
    iccg_solver *solver;
    REQUIRE_OK(iccg_create(a, NULL, &solver));
    for (int k = 1; k < SPKI_COUNT(steps); k++) {
        test_case("triangle %d, step %d", side, k);
        steps[k].b = product(&steps[k], random_vector(ROWS, 1));
        const spki_system part = triangle_of(&steps[k], side);
        CHECK_OK(spk_matrix_set_values(a, row_block_of(&part, how).val));
        if (announce)
            CHECK_OK(announce(solver));
        check_run_across(solver, &steps[k], &block);
    }
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}

PLANS_TEST(iccg_handle, new_values_are_solved_however_they_are_announced)
{
    check_changes(0, FIRST_EMPTY, iccg_refactor);
    check_changes(-1, EVEN, iccg_keep_factor);
    check_changes(1, UNEVEN, NULL);
}

TEST(iccg_handle, a_factor_is_kept_or_renewed_as_asked)
{
    const spki_system s = held_grid(SIDE);
    const row_block block = row_block_of(&s, EVEN);
    spk_matrix *a = matrix_of_block(&block);
    const iccg_options dic = {.factor = ICCG_FACTOR_DIC};
    iccg_solver *solver;
    REQUIRE_OK(iccg_create(a, &dic, &solver));
    const double *old = preconditioned(solver, &block, s.b);
    for (int i = 0; i < ROWS; i++)
        *entry_at(&s, i, i) += i % 4;
    CHECK_OK(spk_matrix_set_values(a, block.val));
    CHECK_OK(iccg_keep_factor(solver));
    CHECK_AT_MOST(error_in(ROWS, preconditioned(solver, &block, s.b), old), 1e-13);
    CHECK_OK(iccg_refactor(solver));
    iccg_solver *fresh = solver_of_block(&block, dic);
    const double *renewed = preconditioned(solver, &block, s.b);
    CHECK_AT_MOST(error_in(ROWS, renewed, preconditioned(fresh, &block, s.b)), 1e-13);
    iccg_destroy(fresh);

    *entry_at(&s, ROWS - 1, ROWS - 1) = NAN;
    CHECK_OK(spk_matrix_set_values(a, block.val));
    CHECK_STATUS(agreed(iccg_refactor(solver)), SPK_NOT_FINITE);
    CHECK_STATUS(agreed(iccg_run(solver, s.b, filled(ROWS, 0), NULL, NULL)), SPK_NOT_FINITE);
    *entry_at(&s, ROWS - 1, ROWS - 1) = 5;
    CHECK_OK(spk_matrix_set_values(a, block.val));
    check_run_across(solver, &s, &block);
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}

PLANS_TEST(iccg_handle, many_columns_are_solved_and_a_bad_one_spares_the_others)
{
    enum { COUNT = 11, ZERO = 2, POISONED = 9 };
    spki_system s = held_grid(SIDE);
    const row_block block = row_block_of(&s, MIDDLE_EMPTY);
    iccg_solver *solver = solver_of_block(&block, defaults);
    double *b = random_vector(COUNT * ROWS, 1), *x = filled(COUNT * ROWS, -7);
    for (int i = 0; i < COUNT * ROWS; i++)
        b[i] = i / ROWS == ZERO ? 0 : ldexp(b[i], 30 * (i / ROWS - 4));
    b[POISONED * ROWS + 3] = NAN;
    iccg_result results[COUNT];
    CHECK_STATUS(agreed(iccg_run_many(solver, COUNT, b + block.first, ROWS, x + block.first, ROWS,
                                      NULL, results)),
                 SPK_NOT_FINITE);
    for (int c = 0; c < COUNT; c++) {
        test_case("column %d", c);
        CHECK_STATUS(results[c].status, c == POISONED ? SPK_NOT_FINITE : SPK_OK);
        s.b = b + c * ROWS;
        const double *column = completed(&block, x + c * ROWS);
        if (c == POISONED)
            CHECK(identical(ROWS, column, filled(ROWS, -7)));
        else
            CHECK_AT_MOST(spki_system_residual(&s, column), 1e-8);
    }
    iccg_destroy(solver);
}

PLANS_TEST(iccg_handle, no_valid_input_sets_off_a_trap)
{
    enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };
    const spki_system systems[] = {from_dense(1, (double[]){2}), kershaw(1), dipole(SIDE, 1, 0),
                                   held_grid(SIDE)};
    *entry_at(&systems[3], 0, 0) = systems[3].b[0] = 1e200;
    for (const spki_system *s = systems; s < systems + SPKI_COUNT(systems); s++) {
        const row_block block = row_block_of(s, MIDDLE_EMPTY);
        double *x = filled(s->n, 0);
        (void)feclearexcept(FE_ALL_EXCEPT);
        (void)feenableexcept(TRAPS);
        CHECK_OK(iccg_mpi_solve(MPI_COMM_WORLD, block.rows, block.row_ptr, block.col, block.val,
                                s->b + block.first, x, NULL, NULL));
        iccg_solver *solver = solver_of_block(&block, defaults);
        CHECK_OK(iccg_precondition(solver, s->b + block.first, x));
        (void)fedisableexcept(TRAPS);
        iccg_destroy(solver);
    }
}

/* ---- One rank on its own course ---- */

static int stop_at(void *data, int rhs, int iteration, double residual)
{
    return rhs == 0 && iteration == *(const int *)data && residual > 0;
}

TEST(iccg_handle, a_monitor_on_one_rank_stops_all)
{
    const spki_system s = held_grid(SIDE);
    for (int k = 0; k < 4; k++) {
        const bool others_watch = k % 2;
        test_case("stop at %d, others %s", k / 2 * 3, others_watch ? "go on" : "have no monitor");
        int when = is_last_rank() ? k / 2 * 3 : -1;
        const iccg_options options = {.monitor = is_last_rank() || others_watch ? stop_at : NULL,
                                      .monitor_data = &when};
        const solution got = solved_across(&s, EVEN, options, NULL);
        CHECK_STATUS(got.status, SPK_STOPPED);
        CHECK(got.result.iterations == k / 2 * 3);
    }
}

TEST(iccg_handle, options_that_differ_between_ranks_are_refused)
{
    const spki_system s = dipole(SIDE, 1, 0);
    const iccg_options odd[] = {{.rtol = 1e-3},
                                {.atol = 1e-3},
                                {.reduction = 1e-3},
                                {.min_iterations = 3},
                                {.max_iterations = 500},
                                {.factor = ICCG_FACTOR_JACOBI},
                                {.form = ICCG_FORM_PLAIN},
                                {.precision = ICCG_PRECISION_MIXED},
                                {.null_constants = 1},
                                {.null_space = filled(ROWS, 1), .null_vectors = 1}};
    const spk_status expected = rank_count() > 1 ? SPK_INVALID_ARGUMENT : SPK_OK;
    for (int k = 0; k < SPKI_COUNT(odd); k++) {
        test_case("option %d", k);
        CHECK_STATUS(solved_across(&s, EVEN, is_last_rank() ? odd[k] : defaults, NULL).status,
                     expected);
    }
    const row_block block = row_block_of(&s, EVEN);
    iccg_solver *solver = solver_of_block(&block, defaults);
    const iccg_options warm = {.use_initial_guess = is_last_rank()};
    CHECK_STATUS(agreed(iccg_run(solver, s.b + block.first, filled(ROWS, 0), &warm, NULL)),
                 expected);
    if (expected != SPK_OK)
        CHECK_MESSAGE("use_initial_guess differs");
    const int count = is_last_rank() ? 2 : 1;
    CHECK_STATUS(agreed(iccg_run_many(solver, count, filled(2 * ROWS, 0), ROWS, filled(2 * ROWS, 0),
                                      ROWS, NULL, NULL)),
                 expected);
    check_run_across(solver, &s, &block);
    iccg_destroy(solver);
}

TEST(iccg_handle, a_bad_argument_on_one_rank_fails_on_all)
{
    const spki_system s = held_grid(SIDE);
    const row_block block = row_block_of(&s, EVEN);
    double *x = filled(ROWS, 0), *lost = is_last_rank() ? NULL : x;
    const iccg_options bad = {.rtol = is_last_rank() ? -1 : 0};
    CHECK_STATUS(solved_across(&s, EVEN, bad, NULL).status, SPK_INVALID_ARGUMENT);
    CHECK_STATUS(agreed(iccg_mpi_solve(MPI_COMM_WORLD, block.rows, block.row_ptr, block.col,
                                       block.val, s.b, lost, NULL, NULL)),
                 SPK_INVALID_ARGUMENT);
    spk_matrix *a = matrix_of_block(&block);
    iccg_solver *solver = NULL;
    CHECK_STATUS(agreed(iccg_create(a, &bad, &solver)), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(agreed(iccg_create(a, NULL, is_last_rank() ? NULL : &solver)),
                 SPK_INVALID_ARGUMENT);
    REQUIRE_OK(iccg_create(a, NULL, &solver));
    CHECK_STATUS(agreed(iccg_run(solver, s.b, x, &bad, NULL)), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(agreed(iccg_run(solver, s.b, lost, NULL, NULL)), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(agreed(iccg_precondition(solver, s.b, lost)), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(
        agreed(iccg_run_many(solver, 1, s.b, is_last_rank() ? -1 : ROWS, x, ROWS, NULL, NULL)),
        SPK_INVALID_ARGUMENT);
    check_run_across(solver, &s, &block);
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}

TEST(iccg_handle, one_ranks_environment_cannot_part_the_ranks)
{
    const spki_system s = held_grid(SIDE);
    static const char *const pins[] = {"factor=jacobi", "precision=mixed", "form=plain",
                                       "ordering=rcm"};
    for (int k = 0; k < SPKI_COUNT(pins); k++) {
        test_case("%s", pins[k]);
        test_setenv("SPK_PIN", is_last_rank() ? pins[k] : "");
        const spk_status status = solved_across(&s, EVEN, defaults, NULL).status;
        CHECK(status == SPK_OK || status == SPK_INVALID_ARGUMENT);
    }
    test_setenv("SPK_PIN", is_last_rank() ? "ordering=best" : "");
    CHECK_STATUS(solved_across(&s, EVEN, defaults, NULL).status, SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("SPK_PIN");
    test_setenv("SPK_PIN", "");
    if (is_last_rank())
        CHECK(use_isa(0));
    CHECK_OK(solved_across(&s, EVEN, defaults, NULL).status);
    if (is_last_rank())
        test_setenv("SPK_ISA", "sse9");
    CHECK_STATUS(solved_across(&s, EVEN, defaults, NULL).status, SPK_INVALID_ARGUMENT);
}
