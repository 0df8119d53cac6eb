/* A bad argument is named, and nothing is changed. */
#include "tests/gemm/products.h"

/* Spoils one argument, and returns its name; NULL past the last. */
static const char *spoil(dense_product *p, int which)
{
    const struct {
        const char *name;
        char *letter;
        int *number, value;
        void **array;
    } faults[] = {{"transa", &p->transa, .value = 'X'},
                  {"transb", &p->transb, .value = '\0'},
                  {"transb", &p->transb, .value = 'N' + 128},
                  {"m", .number = &p->m, -1},
                  {"n", .number = &p->n, -1},
                  {"k", .number = &p->k, INT32_MIN},
                  {"lda", .number = &p->a.ld, p->a.rows - 1},
                  {"ldb", .number = &p->b.ld, p->b.rows - 1},
                  {"ldc", .number = &p->c.ld, p->m - 1},
                  {"ldc", .number = &p->c.ld, -p->m},
                  {"a", .array = &p->a.at},
                  {"b", .array = &p->b.at},
                  {"c", .array = &p->c.at}};
    if (which == SPKI_COUNT(faults))
        return NULL;
    if (faults[which].letter)
        *faults[which].letter = (char)faults[which].value;
    else if (faults[which].number)
        *faults[which].number = faults[which].value;
    else
        *faults[which].array = NULL;
    return faults[which].name;
}

static void check_refused(spk_status status, const char *name, const dense_product *p)
{
    const size_t length = strlen(name);
    CHECK_STATUS(status, SPK_INVALID_ARGUMENT);
    test_case("%s, in \"%s\"", name, spk_last_error());
    CHECK(strncmp(spk_last_error(), name, length) == 0 && spk_last_error()[length] == ' ');
    CHECK(c_is_untouched(p));
}

static dense_product posed_sample(int single, int combination)
{
    dense_product p = transposed(
        (dense_product){single, .m = 3, .n = 5, .k = 4, .alpha = 1, .beta = 2}, combination);
    pose(&p);
    return p;
}

TEST(gemm_refusals, each_bad_argument_is_named_and_c_is_left_alone)
{
    for (int i = 0; i < 8; i++) {
        dense_product p = posed_sample(i / 4, i);
        p.count = 1;
        dense_product bad = p;
        const char *name;
        for (int which = 0; (name = spoil(&bad, which)); which++, bad = p) {
            /* A call that remembers the good shape must still see the fault. */
            CHECK_OK(multiply(&p));
            reset_c(&p);
            check_refused(multiply(&bad), name, &p);
            check_refused(multiply_batch(&bad), name, &p);
            spk_gemm *plan = (spk_gemm *)&p;
            spk_status status = make_plan(&bad, &plan);
            CHECK((status == SPK_OK) == (plan != NULL));
            if (status == SPK_OK)
                status = run_plan(&bad, plan);
            check_refused(status, name, &p);
            spk_gemm_destroy(plan);
        }
    }
}

TEST(gemm_refusals, c_may_not_be_an_operand)
{
    const dense_product p = posed_sample(false, 0);
    dense_product bad = p;
    bad.a.at = p.c.at;
    check_refused(multiply(&bad), "c", &p);
}

TEST(gemm_refusals, a_leading_dimension_is_checked_even_if_the_product_is_empty)
{
    CHECK_STATUS(spk_dgemm('N', 'N', 0, 0, 0, 1, NULL, 0, NULL, 1, 0, NULL, 1),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("lda");
}

TEST(gemm_refusals, a_batch_needs_a_count_and_cs_that_do_not_overlap)
{
    EACH_PRECISION (single) {
        const dense_product p = posed_sample(single, 0);
        dense_product bad = p;
        bad.count = -1;
        check_refused(multiply_batch(&bad), "count", &p);
        bad.count = 2;
        bad.a.stride = -1;
        check_refused(multiply_batch(&bad), "stride_a", &p);
        bad.a.stride = 0;
        bad.b.stride = INT64_MAX;
        check_refused(multiply_batch(&bad), "stride_b", &p);
        bad.b.stride = 0;
        for (bad.c.stride = 0; bad.c.stride < p.m * p.n; bad.c.stride++)
            check_refused(multiply_batch(&bad), "stride_c", &p);
    }
}

TEST(gemm_refusals, a_plan_runs_in_its_own_precision_alone)
{
    EACH_PRECISION (single) {
        dense_product p = posed_sample(single, 0), other = p;
        other.single = !single;
        spk_gemm *plan = plan_with(&other, "");
        CHECK_STATUS(run_plan(&p, plan), SPK_INVALID_ARGUMENT);
        CHECK_MESSAGE("precision");
        CHECK(c_is_untouched(&p));
        spk_gemm_destroy(plan);
    }
}

TEST(gemm_refusals, null_handles_are_refused)
{
    const dense_product p = posed_sample(false, 0);
    spk_gemm *plan = plan_with(&p, "");
    CHECK_STATUS(make_plan(&p, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(run_plan(&p, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_gemm_set_threads(NULL, 1), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_gemm_choose(NULL, "gemm", "auto"), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_gemm_choose(plan, NULL, "auto"), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_gemm_get_info(NULL, &(spk_gemm_info){0}), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_gemm_get_info(plan, NULL), SPK_INVALID_ARGUMENT);
    spk_gemm_destroy(plan);
    spk_gemm_destroy(NULL);
}

TEST(gemm_refusals, a_bad_choice_leaves_the_plan_as_it_was)
{
    static const char *const bad[][2] = {{"gemm", "tile-9x9x9"},
                                         {"gemm", ""},
                                         {"gemm", "loop-1,threads=2"},
                                         {"gemm_driver", "all"},
                                         {"gemm_split", "j"},
                                         {"gemm_kc", "0"},
                                         {"gemm_mc", "-8"},
                                         {"gemm_nc", "8x"},
                                         {"gemm_kc", "99999999999"},
                                         {"spmv", "crs"},
                                         {"gemm_kc=4,gemm", "loop-1"}};
    const dense_product p = posed_sample(false, 0);
    spk_gemm *plan = plan_with(&p, "gemm=loop-4");
    const spk_gemm_info before = info_of(plan);
    for (int i = 0; i < SPKI_COUNT(bad); i++) {
        test_case("%s=%s", bad[i][0], bad[i][1]);
        CHECK_STATUS(spk_gemm_choose(plan, bad[i][0], bad[i][1]), SPK_INVALID_ARGUMENT);
        const spk_gemm_info after = info_of(plan);
        CHECK(strcmp(after.variant, "loop-4") == 0 && after.kc == before.kc);
    }
    CHECK_STATUS(spk_gemm_set_threads(plan, -1), SPK_INVALID_ARGUMENT);
    check_product(&p, plan);
    CHECK_OK(spk_gemm_choose(plan, "gemm", NULL));
    CHECK(strncmp(info_of(plan).variant, "tile-", 5) == 0);
    spk_gemm_destroy(plan);
}

TEST(gemm_refusals, a_pin_acts_unless_the_program_chooses_and_an_unknown_one_is_an_error)
{
    const dense_product p = posed_sample(true, 0);
    test_setenv("SPK_PIN", "gemm=loop-5");
    spk_gemm *plan = plan_with(&p, "");
    CHECK(strcmp(info_of(plan).variant, "loop-5") == 0);
    CHECK_OK(spk_gemm_choose(plan, "gemm", "loop-6"));
    CHECK(strcmp(info_of(plan).variant, "loop-6") == 0);
    spk_gemm_destroy(plan);
    test_setenv("SPK_PIN", "gemm=loop-9");
    CHECK_STATUS(make_plan(&p, &plan), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("loop-9");
}
