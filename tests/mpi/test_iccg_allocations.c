/* Each allocation fails in turn on one rank. All must hear of it, and none may wait for ever. */
#include "lib/sparse/matrix.h"
#include "tests/mpi/iccg_blocks.h"

typedef struct {
    const spki_system *s;
    cut how;
    iccg_options options;
} trial;

/* Repeats `attempt` with each of the middle rank's allocations failing, and at last with none. */
static void fail_each(trial t, spk_status (*attempt)(const trial *))
{
    const int victim = rank_count() / 2;
    for (long nth = 1;; nth++) {
        test_case("%d rows, factor %d, allocation %ld", t.s->n, (int)t.options.factor, nth);
        test_fail_allocation(this_rank() == victim ? nth : 0);
        const spk_status status = attempt(&t);
        long made = test_allocation_count();
        test_fail_allocation(0);
        MPI_Bcast(&made, 1, MPI_LONG, victim, MPI_COMM_WORLD);
        CHECK_STATUS(status, made < nth ? SPK_OK : SPK_OUT_OF_MEMORY);
        if (made < nth)
            return;
        CHECK_MESSAGE("out of memory");
    }
}

static spk_status solve_once(const trial *t)
{
    return solved_across(t->s, t->how, t->options, NULL).status;
}

TEST(iccg_allocations, a_solve_fails_on_all_ranks)
{
    const spki_system held = held_grid(6), floats = dipole(6, 1, 0);
    fail_each((trial){&held, MIDDLE_EMPTY, {.factor = ICCG_FACTOR_DEFLATED}}, solve_once);
    fail_each((trial){&held, EVEN, {.factor = ICCG_FACTOR_ICT, .ordering = ICCG_ORDER_CMRCM}},
              solve_once);
    const iccg_options declared = {
        .null_space = filled(floats.n, 1), .null_vectors = 1, .factor = ICCG_FACTOR_DEFLATED};
    fail_each((trial){&floats, EVEN, declared}, solve_once);
}

static spk_status regroup(const trial *t)
{
    const row_block block = row_block_of(t->s, t->how);
    spk_matrix *a, *copy = NULL;
    spk_status status = spk_mpi_matrix_from_crs(MPI_COMM_WORLD, block.rows, block.row_ptr,
                                                block.col, block.val, 0, &a);
    if (status == SPK_OK)
        status = a->spread->for_solver(a, &copy);
    CHECK(status != SPK_OK || (copy != a) == (rank_count() > 1));
    spk_matrix_destroy(a);
    return agreed(status);
}

TEST(iccg_allocations, regrouping_fails_on_all_ranks)
{
    const spki_system grid = held_grid(50), s = renumbered(&grid, random_permutation(grid.n, 1));
    fail_each((trial){.s = &s, .how = EVEN}, regroup);
}

/* A step that ran out of memory succeeds when tried again, and the handle is none the worse. */
#define RETRY(call)                              \
    do {                                         \
        if (agreed(call) == SPK_OUT_OF_MEMORY) { \
            status = SPK_OUT_OF_MEMORY;          \
            CHECK_OK(call);                      \
        }                                        \
    } while (0)

static spk_status live_a_life(const trial *t)
{
    const spki_system lower = triangle_of(t->s, -1);
    const row_block block = row_block_of(&lower, t->how);
    const int n = lower.n;
    double *b = filled(2 * n, 1), *x = filled(2 * n, 0);
    spk_status status = SPK_OK;
    spk_matrix *a;
    iccg_solver *solver;
    RETRY(spk_mpi_matrix_from_crs(MPI_COMM_WORLD, block.rows, block.row_ptr, block.col, block.val,
                                  0, &a));
    RETRY(iccg_create(a, &t->options, &solver));
    RETRY(iccg_run_many(solver, 2, b, n, x, n, &(iccg_options){.rtol = 0.5}, NULL));
    CHECK_OK(spk_matrix_set_values(a, block.val));
    RETRY(iccg_keep_factor(solver));
    RETRY(iccg_precondition(solver, b, x));
    RETRY(iccg_refactor(solver));
    RETRY(iccg_run(solver, b, x + block.first, NULL, NULL));
    CHECK_AT_MOST(spki_system_residual(t->s, completed(&block, x)), 1e-8);
    iccg_destroy(solver);
    spk_matrix_destroy(a);
    return status;
}

TEST(iccg_allocations, a_handle_outlives_any_failure)
{
    const spki_system s = held_grid(4);
    fail_each((trial){&s, EVEN, {.precision = ICCG_PRECISION_MIXED}}, live_a_life);
}
