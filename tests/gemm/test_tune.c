/* spk_gemm_tune(), the check that guards it, and the records that plans obey. Which candidate wins
 * is left to the clock. */
#include <stdio.h>

#include "lib/autotune/records.h"
#include "lib/gemm/trial.h"
#include "tests/gemm/products.h"

static const dense_product SHAPE = {
    .m = 70, .n = 60, .k = 50, .alpha = 0.5, .beta = 3, .padding = 1};

TEST(gemm_tune, the_check_sees_one_wrong_element_wherever_it_lies)
{
    for (int i = 0; i < 8; i++) {
        dense_product p = transposed(
            (dense_product){
                .m = 7, .n = 5, .k = 6, .alpha = i < 4 ? 1 : 2, .beta = i % 3, .padding = 2},
            i);
        pose(&p);
        spk_gemm *plan = plan_with(&p, "");
        spki_gemm_trial trial = {0};
        spki_region region;
        REQUIRE_OK(spki_gemm_trial_open(&trial, plan, &region));
        CHECK_OK(region.prepare(&trial, ""));
        CHECK_OK(region.run(&trial));
        CHECK_OK(region.check(&trial));
        for (int at = 0; at < p.m * p.n; at++) {
            double *element = (double *)trial.c + at % p.m + at / p.m * p.c.ld;
            const double right = *element;
            *element += (double[]){1, -16, 0.25, NAN}[(at + i) % 4];
            CHECK(region.check(&trial) != SPK_OK);
            *element = right;
        }
        spki_gemm_trial_close(&trial);
        spk_gemm_destroy(plan);
    }
}

TEST(gemm_tune, a_tuned_plan_is_right_and_keeps_what_was_named)
{
    EACH_PRECISION (single) {
        dense_product p = transposed(SHAPE, single);
        p.single = single;
        pose(&p);
        spk_gemm *plan = plan_with(&p, "threads=1,gemm=tile-2x3x1");
        CHECK_OK(spk_gemm_tune(plan, 60000));
        CHECK(strcmp(info_of(plan).variant, "tile-2x3x1") == 0 && info_of(plan).threads == 1);
        check_product(&p, plan);
        spk_gemm_destroy(plan);
    }
}

TEST(gemm_tune, too_few_calls_are_not_tuned_and_a_failure_leaves_the_plan)
{
    dense_product p = SHAPE;
    pose(&p);
    spk_gemm *plan = plan_with(&p, "");
    test_fail_allocation(1);
    CHECK_OK(spk_gemm_tune(plan, 1000));
    CHECK(test_allocation_count() == 0);
    for (int nth = 1; nth <= 4; nth++) {
        test_fail_allocation(nth);
        CHECK_STATUS(spk_gemm_tune(plan, 1000000), SPK_OUT_OF_MEMORY);
    }
    CHECK_STATUS(spk_gemm_tune(plan, -1), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_gemm_tune(NULL, 1), SPK_INVALID_ARGUMENT);
    check_product(&p, plan);
    spk_gemm_destroy(plan);
}

TEST(gemm_tune, a_plan_obeys_a_record_and_passes_over_what_it_does_not_know)
{
    dense_product p = SHAPE;
    pose(&p);
    static const spki_record record = {.choices =
                                           "gemm=tile-9x9x9,gemm_driver=pack-both,gemm_kc=7"};
    spki_lookup_only(&record);
    spk_gemm *plan = NULL;
    CHECK_OK(make_plan(&p, &plan));
    spki_lookup_only(NULL);
    const spk_gemm_info info = info_of(plan);
    CHECK(info.tuned && info.kc == 7 && strcmp(info.driver, "pack-both") == 0);
    check_product(&p, plan);
    spk_gemm_destroy(plan);
}
