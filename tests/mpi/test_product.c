/* Products with a spread matrix, against those with the whole. */
#include "lib/sparse/matrix.h"
#include "tests/mpi/recipes.h"

static void compare_info(const pair *p)
{
    spk_matrix_info whole, part;
    REQUIRE_OK(spk_matrix_get_info(p->whole, &whole));
    REQUIRE_OK(spk_matrix_get_info(p->spread, &part));
    const int64_t *ptr = p->whole->crs.ptr + p->mine.first;
    CHECK(part.rows == p->mine.rows && part.cols == part.rows && part.first_row == p->mine.first);
    CHECK(part.entries == ptr[part.rows] - ptr[0]);
    CHECK(part.total_rows == whole.total_rows && part.total_entries == whole.total_entries);
    CHECK(whole.total_rows == whole.rows && whole.total_entries == whole.entries);
}

TEST(product, equals_the_whole_one)
{
    for (int k = 0; k < RECIPES; k++) {
        const recipe r = nth_recipe(k);
        const pair p = make_pair(&r);
        compare_info(&p);
        compare_products(&p, 1, 0);
        compare_products(&p, 0, 2);
        triple_both(&p);
        compare_products(&p, -2, 3);
        free_pair(&p);
    }
}

TEST(product, a_matrix_may_have_no_rows_at_all)
{
    spk_matrix *a;
    REQUIRE_OK(spk_mpi_matrix_from_crs(MPI_COMM_WORLD, 0, NULL, NULL, NULL, 0, &a));
    CHECK_OK(spk_matrix_set_values(a, NULL));
    CHECK_OK(spk_spmv(a, 1, NULL, 0, NULL));
    spk_matrix_destroy(a);
}

TEST(product, each_variant_multiplies_the_own_block)
{
    const pair p = make_pair(&(recipe){.n = 200, .reach = 9, .cut = MIDDLE_EMPTY});
    for (int k = 0; spki_spmv_variant_name(k); k++) {
        const char *name = spki_spmv_variant_name(k);
        test_case("%s", name);
        spk_spmv_plan plan;
        CHECK_OK(spk_matrix_set_variant(p.spread, name));
        REQUIRE_OK(spk_spmv_prepare(p.spread, &plan));
        CHECK(strcmp(plan.variant, name) == 0);
        compare_products(&p, 2, 1);
        triple_both(&p);
        compare_products(&p, 1, 0);
    }
    CHECK_STATUS(spk_matrix_set_variant(p.spread, this_rank() == 0 ? "none" : "crs"),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("no spmv variant");
    CHECK_OK(spk_matrix_set_variant(p.spread, NULL));
    compare_products(&p, 1, 0);
    free_pair(&p);
}

/* Row i has entries at i and half the matrix away, so nearly every row is shared. */
TEST(product, threads_share_a_large_halo)
{
    enum { ROWS = 70000 };
    const int64_t first = (int64_t)ROWS * this_rank(), n = (int64_t)ROWS * rank_count();
    const block b = {0, ROWS, TEST_ARRAY(int64_t, ROWS + 1), TEST_ARRAY(int64_t, ROWS),
                     TEST_ARRAY(double, ROWS)};
    double *x = TEST_ARRAY(double, ROWS), *y = TEST_ARRAY(double, ROWS);
    for (int i = 0; i < ROWS; i++) {
        b.ptr[i + 1] = i + 1;
        b.col[i] = (first + i + n / 2) % n;
        b.val[i] = 2;
        x[i] = (double)(first + i);
    }
    spk_matrix *a;
    REQUIRE_OK(spread(&b, 0, &a));
    CHECK_OK(spk_matrix_set_threads(a, 2));
    CHECK_OK(spk_spmv(a, 1, x, 0, y));
    int wrong = 0;
    for (int i = 0; i < ROWS; i++)
        wrong += y[i] != 2 * (double)b.col[i];
    CHECK(wrong == 0);
    spk_matrix_destroy(a);
}
