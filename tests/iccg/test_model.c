/* The model problem against iteration counts and potentials from textbook programs. */
#include "tests/iccg/solving.h"

static iccg_options textbook(iccg_ordering ordering, int colors)
{
    return (iccg_options){.ordering = ordering,
                          .colors = colors,
                          .factor = ICCG_FACTOR_IC0,
                          .precision = ICCG_PRECISION_DOUBLE};
}

/* `iterations` is for CM, RCM, CM-RCM(20) and two colours. The defaults are tried last. */
static void check_table_row(int side, const int iterations[4], double first, double last)
{
    const spki_system s = generated(spki_make_poisson, side);
    const iccg_options plans[] = {textbook(ICCG_ORDER_CM, 0),
                                  textbook(ICCG_ORDER_RCM, 0),
                                  textbook(ICCG_ORDER_CMRCM, 20),
                                  textbook(ICCG_ORDER_CMRCM, 2),
                                  {.rtol = 1e-8}};
    for (int k = 0; k < SPKI_COUNT(plans); k++) {
        test_case("side %d, plan %d", side, k);
        const solution got = solved(&s, plans[k], NULL);
        CHECK_OK(got.status);
        if (k < 4)
            CHECK_AT_MOST(abs(got.result.iterations - iterations[k]), 2);
        CHECK_AT_MOST(fabs(got.x[0] / first - 1), 3e-7);
        CHECK_AT_MOST(fabs(got.x[s.n - 1] / last - 1), 3e-7);
    }
}

TEST(model, matches_the_table_at_20_and_32)
{
    check_table_row(20, (int[]){48, 46, 53, 71}, 5.026928e3, 3.684462e2);
    check_table_row(32, (int[]){75, 73, 85, 115}, 2.012056e4, 9.297409e2);
}

TEST(model, multicolor_adds_colors_until_every_row_has_one)
{
    const spki_system s = generated(spki_make_poisson, 32);
    const solution got = solved(&s, textbook(ICCG_ORDER_MC, 10), NULL);
    CHECK_OK(got.status);
    CHECK(got.result.colors == 12);
    CHECK_AT_MOST(abs(got.result.iterations - 126), 2);
}

#ifndef __SANITIZE_ADDRESS__ /* under which these take minutes */
TEST(model, matches_the_table_at_100)
{
    check_table_row(100, (int[]){227, 224, 249, 333}, 5.979363e5, 8.926184e3);
}

TEST(model, has_the_published_residual_after_one_iteration)
{
    const spki_system s = generated(spki_make_poisson, 100);
    iccg_options options = textbook(ICCG_ORDER_CMRCM, 20);
    options.max_iterations = 1;
    const solution got = solved(&s, options, NULL);
    CHECK_STATUS(got.status, SPK_NOT_CONVERGED);
    CHECK_AT_MOST(fabs(got.result.residual - 12.22679), 1e-5);
}
#endif
