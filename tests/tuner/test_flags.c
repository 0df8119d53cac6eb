/* Choosing among builds whose costs are made up. */
#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"
#include "tests/harness.h"
#include "tuner/families.h"
#include "tuner/flags.h"

/* For each build, instance and problem. A zero is a wrong answer, and less is busy cores. */
typedef struct {
    double of[3][2][2];
} cost_table;

static spk_status look_up(const void *data, int build, int instance, spki_costs *costs)
{
    const double *row = ((const cost_table *)data)->of[build][instance];
    *costs = (spki_costs){2, {row[0], row[1]}};
    if (row[0] < 0)
        return SPK_STOPPED;
    return row[0] > 0 ? SPK_OK : SPKI_FAIL(SPK_UNSUPPORTED, "wrong");
}

/* Build 1 is wrong, and build 2 has these costs, against the plain build's 1. */
static int winner_with(double first, double second, double first_again, double second_again)
{
    const cost_table costs = {
        {{{1, 1}, {1, 1}}, {{0}}, {{first, second}, {first_again, second_again}}}};
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    REQUIRE(out);
    int winner = -1;
    CHECK_OK(spki_compare_builds(3, (const char *const[]){"", "-a", "-b"}, look_up, &costs, out,
                                 &winner));
    CHECK(fclose(out) == 0 && strstr(text, "REJECTED: wrong"));
    return winner;
}

TEST(flags, only_a_verified_clear_and_repeated_win_is_kept)
{
    CHECK(winner_with(0.8, 0.9, 0.8, 0.9) == 2);
    CHECK(winner_with(0.98, 0.98, 0.98, 0.98) == 0);
    CHECK(winner_with(0.8, 0.9, 1, 1) == 0);
    CHECK(winner_with(0.5, 1.1, 0.8, 0.9) == 0);
    CHECK(winner_with(0.8, 0.9, 0.5, 1.1) == 0);
}

TEST(flags, busy_cores_give_no_verdict)
{
    const cost_table costs = {{{{1, 1}, {1, 1}}, {{0.5, 0.5}, {0.5, 0.5}}, {{-1}}}};
    int winner = -1;
    CHECK_STATUS(spki_compare_builds(3, (const char *const[]){"", "-a", "-b"}, look_up, &costs,
                                     stderr, &winner),
                 SPK_STOPPED);
    CHECK_MESSAGE("the cores are busy");
    CHECK(winner == 0);
}

TEST(flags, a_build_that_fails_or_an_unknown_operation_is_an_error)
{
    spki_costs costs;
    const spki_builds builds = {"spmv", (const char *const[]){"/bin/false", "/no/such/build"}};
    CHECK_STATUS(spki_run_build(&builds, 0, 0, &costs), SPK_UNSUPPORTED);
    CHECK_STATUS(spki_run_build(&builds, 1, 0, &costs), SPK_IO_ERROR);
    CHECK_STATUS(spki_measure_defaults(spki_cpu_families(), "gemm,spm", 0, &costs),
                 SPK_INVALID_ARGUMENT);
}
