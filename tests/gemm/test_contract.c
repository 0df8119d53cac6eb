/* The rules of BLAS, through the calls that take no plan and those that do. */
#include <limits.h>
#include <stdio.h>

#include "tests/gemm/products.h"

static const char *const DRIVERS[] = {"gemm_driver=unpacked", "gemm_driver=pack-a",
                                      "gemm_driver=pack-both", "gemm=loop-2", "gemm=dots"};

static void check_each_call(dense_product p)
{
    check_product(&p, NULL);
    check_choices(&p, "");
    for (int d = 0; d < SPKI_COUNT(DRIVERS); d++)
        check_choices(&p, DRIVERS[d]);
    p.count = 1;
    check_product(&p, NULL);
}

TEST(gemm_contract, a_product_worked_by_hand)
{
    const double a[] = {1, 4, 2, 5, 3, 6}, b[] = {7, 9, 11, 8, 10, 12};
    double c[] = {1, 2, 3, 4};
    CHECK_OK(spk_dgemm('N', 'N', 2, 2, 3, 2, a, 2, b, 3, -1, c, 2));
    CHECK(identical(4, c, (double[]){115, 276, 125, 304}));
}

TEST(gemm_contract, the_reference_sees_a_small_error_and_a_write_between_columns)
{
    dense_product p = {.m = 3, .n = 2, .k = 4, .alpha = 1, .padding = 1};
    pose(&p);
    for (int at = 2; at <= 3; at++) {
        check_product(&p, NULL);
        ((double *)p.c.at)[at] += 1e-13;
        CHECK(!c_is_right(&p));
    }
}

TEST(gemm_contract, row_major_callers_swap_the_operands)
{
    const float a[2][3] = {{1, 2, 3}, {4, 5, 6}}, b[3][1] = {{7}, {9}, {11}};
    float c[2][1];
    CHECK_OK(spk_sgemm('N', 'N', 1, 2, 3, 1, b[0], 1, a[0], 3, 0, c[0], 1));
    CHECK(c[0][0] == 58 && c[1][0] == 139);
}

TEST(gemm_contract, transposes_are_taken_in_either_case)
{
    EACH_PRECISION (single) {
        for (int i = 0; i < 36; i++) {
            dense_product p = {single, "NnTtCc"[i % 6], "NnTtCc"[i / 6], 5, 6, 7, .alpha = 1};
            pose(&p);
            check_each_call(p);
        }
    }
}

TEST(gemm_contract, zero_scalars_and_sizes_read_nothing_that_they_need_not)
{
    static const int sizes[] = {0, 3, 70};
    static const double scalars[] = {0, 1, -0.5};
    EACH_PRECISION (single) {
        for (int i = 0; i < 243; i++) {
            dense_product p = transposed(
                (dense_product){single, .m = sizes[i % 3], .n = sizes[i / 3 % 3] / 2,
                                .k = sizes[i / 9 % 3], .alpha = scalars[i / 27 % 3],
                                .beta = scalars[i / 81], .padding = i % 2, .at_far_edge = true},
                i);
            pose(&p);
            check_each_call(p);
            if (p.alpha != 0 && p.m > 0 && p.n > 0 && p.k > 0)
                continue;
            p.a.at = p.b.at = NULL;
            p.c.at = p.m > 0 && p.n > 0 ? p.c.at : NULL;
            check_each_call(p);
        }
    }
}

TEST(gemm_contract, an_empty_sum_is_not_scaled_by_alpha)
{
    double c = 3;
    CHECK_OK(spk_dgemm('N', 'N', 1, 1, 0, INFINITY, NULL, 1, NULL, 1, 2, &c, 1));
    CHECK(c == 6);
}

TEST(gemm_contract, a_nan_or_an_infinity_reaches_its_own_row_and_column_alone)
{
    enum { M = 13, N = 11, K = 9, ROW = M - 1, COLUMN = N - 1 };
    const dense_product shape = {false, 'N', 'N', M, N, K, 1, .a.ld = M, .b.ld = K, .c.ld = M};
    double *a = filled(M * K, 1), *b = filled(K * N, 1), *c = filled(M * N, 0);
    a[M * (K - 1) + ROW] = INFINITY;
    b[K * COLUMN] = NAN;
    for (int d = 0; d < SPKI_COUNT(DRIVERS); d++) {
        spk_gemm *plan = plan_with(&shape, DRIVERS[d]);
        CHECK_OK(spk_dgemm_run(plan, a, b, c));
        for (int i = 0; i < M * N; i++)
            CHECK(i / M == COLUMN ? isnan(c[i]) : c[i] == (i % M == ROW ? INFINITY : K));
        spk_gemm_destroy(plan);
    }
}

/* Only the pages that hold a column are ever touched. */
TEST(gemm_contract, offsets_may_pass_two_to_the_31st)
{
    const int64_t far = (int64_t)1 << 31;
    const operand wide = {.ld = 1 << 29}, widest = {.ld = INT_MAX}, apart = {.stride = far + 1};
    const dense_product shapes[] = {
        {.m = 19, .n = 10, .k = 9, .a = wide, .b = wide, .c = wide},
        {.m = 3, .n = 3, .k = 3, .a = widest, .b = widest, .c = widest},
        {.m = 5, .n = 4, .k = 3, .count = 3, .a = apart, .b = apart, .c = apart}};
    for (int i = 0; i < 8 * SPKI_COUNT(shapes); i++) {
        dense_product p = transposed(shapes[i / 8], i);
        p.single = i / 4 % 2;
        p.alpha = p.beta = 2;
        if (!try_to_pose(&p)) {
            (void)fputs("skipped: the system limits address space ...", stdout);
            break;
        }
        if (p.count > 0) {
            check_product(&p, NULL);
            continue;
        }
        check_each_call(p);
        check_choices(&p, "gemm_mc=8,gemm_nc=4,gemm_kc=4");
    }
    release_operands();
}

TEST(gemm_contract, a_batch_takes_each_product_from_its_own_place)
{
    static const struct {
        int m, n, k, count;
    } sizes[] = {{3, 5, 4, 2}, {9, 7, 8, 1500}, {70, 65, 60, 3}, {4, 4, 0, 3}};
    for (int i = 0; i < 8 * SPKI_COUNT(sizes); i++) {
        const int m = sizes[i / 8].m, n = sizes[i / 8].n, k = sizes[i / 8].k;
        dense_product p = transposed(
            (dense_product){i / 4 % 2, .m = m, .n = n, .k = k, .alpha = -2, .beta = i % 3,
                            .count = sizes[i / 8].count, .at_far_edge = true,
                            .a.stride = i % 5 == 1 ? 0 : m * k + 1,
                            .b.stride = i % 5 == 2 ? 0 : k * n, .c.stride = m * n + i % 2},
            i);
        pose(&p);
        check_product(&p, NULL);
        reset_c(&p);
        dense_product none = p;
        none.count = 0;
        CHECK_OK(multiply_batch(&none));
        CHECK(c_is_untouched(&p));
    }
}

TEST(gemm_contract, a_batch_may_fill_the_row_blocks_of_one_matrix)
{
    dense_product p = {.m = 5,
                       .n = 4,
                       .k = 3,
                       .alpha = 1,
                       .beta = 1,
                       .count = 3,
                       .a = {.ld = 15, .stride = 5},
                       .c = {.ld = 15, .stride = 5}};
    pose(&p);
    check_product(&p, NULL);
    p.count++;
    CHECK_STATUS(multiply_batch(&p), SPK_INVALID_ARGUMENT);
}

/* Log-uniform, so that every class of shape is met. */
static int random_size(spki_random *random, int most)
{
    return (int)exp(spki_random_between(random, 0, log(most + 1)));
}

TEST(gemm_contract, random_shapes_are_right)
{
    static const double scalars[] = {1, 0, -1, 0.75};
    /* The most that m, n and k may be: any, then one of them thin, then two. */
    static const int limits[][3] = {{150, 150, 150}, {4, 400, 400}, {400, 4, 400}, {400, 400, 4},
                                    {4, 4, 30000},   {4, 30000, 4}, {30000, 4, 4}};
    spki_random random = {5};
    for (int i = 0; i < 700; i++) {
        const int *most = limits[i % SPKI_COUNT(limits)];
        dense_product p = transposed((dense_product){.single = i % 2, .at_far_edge = i % 3},
                                     spki_random_below(&random, 4));
        p.m = random_size(&random, most[0]);
        p.n = random_size(&random, most[1]);
        p.k = random_size(&random, most[2]);
        p.alpha = spki_random_below(&random, 2) ? 1 : -1.25;
        p.beta = scalars[spki_random_below(&random, SPKI_COUNT(scalars))];
        p.padding = spki_random_below(&random, 2) * 5;
        pose(&p);
        check_product(&p, NULL);
        for (int level = 0; use_isa(level); level++)
            check_choices(&p, "");
    }
}

TEST(gemm_contract, shapes_large_enough_for_threads_and_packing_are_right)
{
    static const int sizes[][3] = {{200, 190, 180}, {9000, 8, 8},   {8, 9000, 8},  {8, 8, 20000},
                                   {400, 390, 16},  {16, 400, 390}, {700, 1, 900}, {1, 700, 900}};
    for (int i = 0; i < 4 * SPKI_COUNT(sizes); i++) {
        const int *size = sizes[i / 4];
        dense_product p =
            transposed((dense_product){(i + i / 4) % 2, .m = size[0], .n = size[1], .k = size[2],
                                       .alpha = 1, .beta = i % 3, .at_far_edge = true},
                       i);
        pose(&p);
        check_product(&p, NULL);
    }
}
