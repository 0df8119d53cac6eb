/* What the solver sees of a spread matrix: its own rows, and its ghosts. */
#include "lib/iccg/problem.h"
#include "lib/mpi/halo.h"
#include "lib/mpi/ranks.h"
#include "tests/mpi/recipes.h"

/* The local matrix is the whole one, less what lies between two ghosts. */
static void compare_problems(const spki_problem *whole, const spki_problem *part)
{
    const spki_partition *p = part->partition;
    const spki_crs *a = part->a;
    CHECK(spki_total_entries(part) == spki_total_entries(whole));
    if (p->own.begin == p->own.end) {
        CHECK(a->rows == 1 && spki_entries(a) == 1 && a->val[0] == 1);
        return;
    }
    int wrong = 0;
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t j = 0; j < a->rows; j++) {
            const bool held = i == j || (i >= p->own.begin && i < p->own.end) ||
                              (j >= p->own.begin && j < p->own.end);
            const int64_t here = spki_find_entry(a, i, j);
            const int64_t there = spki_find_entry(whole->a, (int32_t)spki_global_row(p, i),
                                                  (int32_t)spki_global_row(p, j));
            wrong +=
                held && there >= 0 ? here < 0 || a->val[here] != whole->a->val[there] : here >= 0;
        }
    CHECK(wrong == 0);
    const int64_t *ptr = whole->a->ptr + p->first_row;
    CHECK(a->ptr[p->own.end] - a->ptr[p->own.begin] == ptr[p->own.end - p->own.begin] - ptr[0]);
}

TEST(local_matrix, the_solver_sees_its_part_of_the_completed_matrix)
{
    for (int k = 0; k < RECIPES; k++) {
        const recipe r = nth_recipe(k);
        const pair p = make_pair(&r);
        spki_problem whole, part;
        const spk_status status = spki_problem_open(&whole, p.whole, 1, false, &(iccg_options){0});
        CHECK(status == SPK_OK || r.pattern == GENERAL);
        CHECK_STATUS(spki_problem_open(&part, p.spread, 1, false, &(iccg_options){0}), status);
        if (status == SPK_OK) {
            compare_problems(&whole, &part);
            triple_both(&p);
            CHECK_OK(spki_problem_refresh(&whole));
            CHECK_OK(spki_problem_refresh(&part));
            compare_problems(&whole, &part);
        }
        free_pair(&p);
        spki_problem_free(&whole);
        spki_problem_free(&part);
    }
}

TEST(local_matrix, a_solve_finds_the_base_and_the_triangle)
{
    for (int k = 0; k < RECIPES / 2; k++) {
        const recipe r = nth_recipe(k);
        if (r.pattern == GENERAL)
            continue;
        test_case("recipe %d", k);
        const block all = rows_of(&r, 0, r.n), b = share_of(&r);
        spk_matrix *whole;
        REQUIRE_OK(spk_matrix_from_crs64(r.n, r.n, all.ptr, all.col, all.val,
                                         r.flags | SPK_SYMMETRIC, &whole));
        double *expected = TEST_ARRAY(double, r.n), *rhs = TEST_ARRAY(double, r.n);
        double *x = TEST_ARRAY(double, b.rows);
        for (int i = 0; i < r.n; i++)
            expected[i] = 1 + i % 4;
        CHECK_OK(spk_spmv(whole, 1, expected, 0, rhs));
        spk_matrix_destroy(whole);
        CHECK_OK(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, b.col, b.val, rhs + b.first, x,
                                &(iccg_options){.threads = 1}, NULL));
        for (int i = 0; i < b.rows; i++)
            CHECK_AT_MOST(fabs(x[i] - expected[b.first + i]), 1e-6);
    }
}

/* The plan holds nothing for each row, so it can be tried on rows that would not fit in memory. */
TEST(local_matrix, the_halo_plan_counts_past_32_bits)
{
    enum { ROWS = 900000000 };
    spki_halo halo = {0};
    const spki_partition *p = &halo.partition;
    REQUIRE_OK(spki_ranks_create(MPI_COMM_WORLD, &halo.partition.ranks));
    REQUIRE_OK(spki_halo_count_rows(&halo, ROWS));
    CHECK(p->total_rows == (int64_t)ROWS * rank_count());
    const bool is_last = is_last_rank();
    const int64_t ptr[] = {0, 0, 0, 0, 0, 0, 1}, last_column = p->total_rows - 1;
    const spki_segment given = {.ptr = {ptr, true}, .col = {&last_column, true}};
    const spki_inspection found = {.borders = 1, .border = (int32_t[]){5}};
    REQUIRE_OK(spki_halo_plan(&halo, &given, &found));
    REQUIRE(p->neighbors == (is_last ? rank_count() - 1 : 1) && p->rows == ROWS + p->neighbors);
    for (int k = 0; k < p->neighbors; k++) {
        const int64_t ghost = p->neighbor[k].ghosts.begin;
        CHECK(spki_global_row(p, ghost) == (is_last ? (int64_t)ROWS * k + 5 : last_column));
        CHECK(ghost == (is_last ? halo.received[k].row : halo.sent[k].col));
        CHECK(spki_global_row(p, p->shared[k]) == (is_last ? last_column : p->first_row + 5));
    }
    spki_halo_free(&halo);
    p->ranks->ops->destroy(p->ranks);
}
