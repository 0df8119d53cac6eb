/* What one rank gets wrong about a spread matrix, all are refused. */
#include <stdio.h>

#include "lib/iccg/problem.h"
#include "tests/mpi/recipes.h"

static const recipe plain = {.n = 60, .reach = 9};

/* Only the last rank gives the bad block. */
static void check_refusal(const block *bad, int flags, spk_status status, const char *words)
{
    const block good = share_of(&plain);
    const bool is_last = is_last_rank();
    spk_matrix *a;
    test_case("%s", words);
    CHECK_STATUS(spread(is_last ? bad : &good, is_last ? flags : 0, &a), status);
    CHECK_MESSAGE(words);
    CHECK(!a);
}

TEST(refusals, one_ranks_bad_input_is_refused_on_all)
{
    block b = rows_of(&plain, first_row_of(plain.n, EVEN, rank_count() - 1), plain.n);
    check_refusal(&(block){0, -1, b.ptr, b.col, b.val}, 0, SPK_INVALID_ARGUMENT, "negative");
    check_refusal(&(block){0, SPK_MAX_ROWS + 1, b.ptr, b.col, b.val}, 0, SPK_TOO_LARGE, "limit");
    check_refusal(&(block){0, b.rows, NULL, b.col, b.val}, 0, SPK_INVALID_ARGUMENT, "row_ptr is");
    check_refusal(&(block){0, b.rows, b.ptr, NULL, b.val}, 0, SPK_INVALID_ARGUMENT, "col is NULL");
    check_refusal(&(block){0, b.rows, b.ptr, b.col, NULL}, 0, SPK_INVALID_ARGUMENT, "val is NULL");
    check_refusal(&b, 64, SPK_INVALID_ARGUMENT, "unknown bits");
    if (rank_count() > 1)
        check_refusal(&b, SPK_SYMMETRIC, SPK_INVALID_ARGUMENT, "only some of the ranks");
    const int64_t strays[] = {60, -1, (INT64_C(1) << 32) + 59, INT64_MIN, INT64_MAX};
    for (int k = 0; k < SPKI_COUNT(strays); k++) {
        char words[80];
        b.col[b.ptr[b.rows] - 1] = strays[k];
        (void)snprintf(words, sizeof words, "row 59 has an entry in column %lld,",
                       (long long)strays[k]);
        check_refusal(&b, 0, SPK_INVALID_ARGUMENT, words);
    }
    b.ptr[b.rows] = 0;
    check_refusal(&b, 0, SPK_INVALID_ARGUMENT, "row_ptr decreases: row 59 ");
    b = share_of(&plain);
    spk_matrix *a;
    CHECK_STATUS(spread(&b, 0, this_rank() == 0 ? NULL : &a), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_mpi_matrix_from_crs(MPI_COMM_NULL, 0, NULL, NULL, NULL, 0, &a),
                 SPK_INVALID_ARGUMENT);
}

TEST(refusals, a_solve_reports_one_ranks_bad_arguments)
{
    const block b = share_of(&plain);
    const bool bad = is_last_rank();
    double rhs[60] = {1}, x[60];
    iccg_result result;
    CHECK_STATUS(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, b.col, b.val, rhs, x,
                                &(iccg_options){.threads = bad ? -1 : 1}, &result),
                 SPK_INVALID_ARGUMENT);
    CHECK(result.status == SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, b.col, b.val, bad ? NULL : rhs, x,
                                NULL, NULL),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("b is NULL");
    CHECK_STATUS(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, bad ? NULL : b.col, b.val, rhs, x,
                                NULL, NULL),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("col is NULL");
}

TEST(refusals, a_refused_call_changes_nothing)
{
    const pair p = make_pair(&plain);
    const bool bad = is_last_rank();
    double x[60] = {1}, y[60] = {7};
    CHECK_STATUS(spk_spmv(p.spread, 1, bad ? NULL : x, 0, y), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("x is NULL");
    CHECK_STATUS(spk_spmv(p.spread, 1, bad ? y : x, 0, y), SPK_INVALID_ARGUMENT);
    if (rank_count() > 1) {
        CHECK_STATUS(spk_spmv(p.spread, bad ? 0 : 1, x, 0, y), SPK_INVALID_ARGUMENT);
        CHECK_MESSAGE("alpha is 0 on only some");
    }
    CHECK(y[0] == 7);
    CHECK_STATUS(spk_matrix_set_values(p.spread, bad ? NULL : p.all.val), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_matrix_set_threads(p.spread, bad ? -1 : 1), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_matrix_set_device(p.spread, bad ? SPK_DEVICE_GPU : SPK_DEVICE_CPU),
                 SPK_UNSUPPORTED);
    CHECK_MESSAGE("the GPU does not take a matrix that is spread over ranks");
    CHECK_STATUS(spk_matrix_get_crs(p.spread, NULL, NULL, NULL), SPK_UNSUPPORTED);
    CHECK_STATUS(spk_matrix_set_dlu_values(p.spread, x, x, x), SPK_UNSUPPORTED);
    CHECK_STATUS(spk_matrix_write("/dev/null", p.spread, 0), SPK_UNSUPPORTED);
    CHECK_MESSAGE("spk_matrix_write()");
    compare_products(&p, 1, 1);
    free_pair(&p);
}

static spk_status create_and_use(const block *b, int flags)
{
    spk_matrix *a;
    spki_problem problem = {0};
    double x[60] = {0}, y[60];
    spk_status status = spread(b, flags, &a);
    if (status == SPK_OK)
        status = spk_spmv(a, 1, x, 0, y);
    if (status == SPK_OK)
        status = spki_problem_open(&problem, a, 1, false, &(iccg_options){0});
    spki_problem_free(&problem);
    spk_matrix_destroy(a);
    return status;
}

TEST(refusals, each_allocation_may_fail_on_one_rank)
{
    const int victim = rank_count() / 2;
    for (int k = 0; k < 2; k++) {
        const block b =
            share_of(&(recipe){.n = 60, .reach = 9, .pattern = k ? LOWER : FULL, .jumbled = k});
        for (int nth = 1, reached = 1; reached; nth++) {
            test_case("case %d, allocation %d", k, nth);
            test_fail_allocation(this_rank() == victim ? nth : 0);
            const spk_status status = create_and_use(&b, 0);
            reached = test_allocation_count() >= nth;
            MPI_Bcast(&reached, 1, MPI_INT, victim, MPI_COMM_WORLD);
            CHECK_STATUS(status, reached ? SPK_OUT_OF_MEMORY : SPK_OK);
        }
    }
}
