#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/autotune/search.h"
#include "tests/autotune/fixtures.h"
#include "tests/harness.h"

enum { MOST = 8 };

typedef struct {
    spki_candidate candidates[MOST];
    int winner, announced;
    spk_status status;
} outcome;

static const spki_session unhurried = {.deadline = INFINITY};

static void count_verdict(void *data, const spki_region *region, const spki_candidate *candidate)
{
    (void)region;
    ++*(int *)data;
    if (candidate->verdict == SPKI_WRONG)
        CU_ASSERT_STRING_EQUAL(spk_last_error(), "off by one");
}

/* `values` lists the incumbent's and each challenger's, separated by spaces. */
static outcome compete(fake_work *work, double deadline, const char *values)
{
    outcome o = {0};
    int count = 0;
    for (; *values; count++) {
        const int length = (int)strcspn(values, " ");
        (void)snprintf(o.candidates[count].choices, SPKI_CHOICES_ROOM, "a=%.*s", length, values);
        values += length + (values[length] == ' ');
    }
    const spki_region region = fake_region(work);
    const spki_session session = {
        .deadline = deadline, .observe = count_verdict, .data = &o.announced};
    o.status = spki_hold_contest(&region, &session, count, o.candidates, &o.winner);
    return o;
}

TEST(contest, the_fastest_right_candidate_wins)
{
    fake_work work = {.seconds = 1e-3};
    const outcome o = compete(&work, INFINITY, "1 0.9 wrong 0.6 declines 1.2 0.99");
    const spki_verdict expected[] = {SPKI_LEVEL,    SPKI_FASTER, SPKI_WRONG, SPKI_FASTER,
                                     SPKI_DECLINED, SPKI_SLOWER, SPKI_LEVEL};
    CHECK_OK(o.status);
    CU_ASSERT_EQUAL(o.winner, 3);
    CU_ASSERT_DOUBLE_EQUAL(o.candidates[3].ratio, 0.6, 1e-3);
    for (int i = 0; i < 7; i++)
        CU_ASSERT_EQUAL(o.candidates[i].verdict, expected[i]);
    CU_ASSERT_EQUAL(o.announced, 6);
    CU_ASSERT_EQUAL(o.candidates[2].rounds, 0);
    CU_ASSERT_EQUAL(work.unchecked_runs, 0);
}

TEST(contest, a_gain_within_the_margin_is_not_taken)
{
    CU_ASSERT_EQUAL(compete(&(fake_work){.seconds = 1}, INFINITY, "1 0.97").winner, 0);
    CU_ASSERT_EQUAL(compete(&(fake_work){.seconds = 1}, INFINITY, "1 0.95").winner, 1);
}

TEST(contest, noise_seldom_beats_the_default_and_seldom_hides_a_gain)
{
    int false_wins = 0, true_wins = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        fake_work work = {.seconds = 1, .noise = 0.1, .random = {seed}};
        false_wins += compete(&work, INFINITY, "1 1").winner;
        true_wins += compete(&work, INFINITY, "1 0.75").winner;
    }
    CU_ASSERT(false_wins <= 15);
    CU_ASSERT(true_wins >= 490);
}

TEST(contest, a_machine_that_speeds_up_favours_nobody)
{
    fake_work work = {.seconds = 1, .drift = -0.015};
    const outcome o = compete(&work, INFINITY, "1 1 1");
    CU_ASSERT(work.cost < 0.9);
    CU_ASSERT_EQUAL(o.winner, 0);
}

TEST(contest, runs_shorter_than_a_tick_are_batched)
{
    const outcome o = compete(&(fake_work){.seconds = 5e-8}, INFINITY, "1 0.5");
    CU_ASSERT_EQUAL(o.winner, 1);
    CU_ASSERT_DOUBLE_EQUAL(o.candidates[1].seconds[0], 2.5e-8, 1e-10);
}

static int interrupted_run;

static spk_status run_with_interruption(void *data)
{
    fake_work *work = data;
    work->now += work->runs_this_turn == interrupted_run ? 0.1 : 0;
    return fake_region(work).run(data);
}

TEST(contest, an_interruption_among_short_runs_does_not_count)
{
    for (interrupted_run = 1; interrupted_run < 40; interrupted_run++) {
        fake_work work = {.seconds = 1e-4};
        spki_region region = fake_region(&work);
        spki_candidate candidate = {0};
        region.run = run_with_interruption;
        CHECK_OK(spki_take_turn(&region, &candidate));
        CU_ASSERT_DOUBLE_EQUAL(candidate.seconds[0], 1e-4, 1e-6);
    }
}

TEST(contest, long_runs_are_repeated_only_to_warm_the_caches)
{
    for (int warm_ups = 0; warm_ups <= 4; warm_ups += 4) {
        fake_work work = {.seconds = 1};
        spki_region region = fake_region(&work);
        spki_candidate challenger;
        region.warm_ups = warm_ups;
        CHECK_OK(spki_compare_with_default(&region, &unhurried, "a=0.5", &challenger));
        CU_ASSERT_EQUAL(work.runs_this_turn, warm_ups ? 8 : 1);
        CU_ASSERT_DOUBLE_EQUAL(challenger.seconds[0], 0.5, 1e-5);
    }
}

TEST(contest, clear_losers_cost_little)
{
    fake_work work = {.seconds = 1};
    const outcome o = compete(&work, INFINITY, "1 1000 1.6");
    CU_ASSERT_EQUAL(o.candidates[1].verdict, SPKI_SLOWER);
    CU_ASSERT_EQUAL(o.candidates[2].verdict, SPKI_SLOWER);
    CU_ASSERT_EQUAL(work.turns, 3);
}

TEST(contest, the_deadline_holds)
{
    for (int tenths = 12; tenths < 200; tenths += 3) {
        fake_work work = {.seconds = 1};
        const outcome o = compete(&work, tenths / 10.0, "1 0.9 1.3");
        CU_ASSERT(work.now <= tenths / 10.0);
        /* Three rounds take 8.3 s, since the loser sits out the last. */
        CHECK_STATUS(o.status, tenths < 83 ? SPK_STOPPED : SPK_OK);
        CU_ASSERT_EQUAL(o.winner, o.status == SPK_OK);
    }
}

TEST(contest, a_wrong_incumbent_is_an_error)
{
    const outcome o = compete(&(fake_work){.seconds = 1}, INFINITY, "wrong 0.01");
    CHECK_STATUS(o.status, SPK_UNSUPPORTED);
    CU_ASSERT_EQUAL(o.winner, 0);
}

TEST(search, keeps_a_value_only_if_it_gains)
{
    static const char *const offers[][2] = {{"a", "0.8"}, {"b", "1"},     {"a", "0.5"},
                                            {"b", "1.1"}, {"c", "wrong"}, {"c", "0.7"}};
    static const double gains[] = {1 / 0.5, 1, 1 / 0.7};
    fake_work work = {.seconds = 1};
    spki_region region = fake_region(&work);
    for (int i = 0; i < 6; i++)
        CHECK_OK(spki_region_offer(&region, offers[i][0], offers[i][1]));
    char best[SPKI_CHOICES_ROOM] = "";
    for (int i = 0; i < 3; i++) {
        double gain;
        CHECK_OK(spki_search_parameter(&region, &unhurried, &region.parameters[i], best, &gain));
        CU_ASSERT_DOUBLE_EQUAL(gain, gains[i], 1e-3);
    }
    CU_ASSERT_STRING_EQUAL(best, "a=0.5,c=0.7");
    CHECK(region.parameters[2].count == 1 && strcmp(region.parameters[2].values[0], "0.7") == 0);

    spki_candidate winner;
    CHECK_OK(spki_compare_with_default(&region, &unhurried, best, &winner));
    CU_ASSERT_DOUBLE_EQUAL(winner.ratio, 0.35, 1e-3);

    const spki_session hurried = {.deadline = work.now + 0.5};
    CHECK_STATUS(spki_search_parameter(&region, &hurried, region.parameters, best, NULL),
                 SPK_STOPPED);
    test_fail_allocation(1);
    CHECK_STATUS(spki_search_parameter(&region, &unhurried, region.parameters, best, NULL),
                 SPK_OUT_OF_MEMORY);
    CU_ASSERT_STRING_EQUAL(best, "a=0.5,c=0.7");
}

TEST(search, a_value_can_lose_its_place_to_the_automatic_choice)
{
    fake_work work = {.seconds = 1};
    spki_region region = fake_region(&work);
    CHECK_OK(spki_region_offer(&region, "a", "1.2"));
    char best[SPKI_CHOICES_ROOM] = "a=1.2,b=0.5";
    CHECK_OK(spki_search_parameter(&region, &unhurried, region.parameters, best, NULL));
    CU_ASSERT_STRING_EQUAL(best, "b=0.5");
}

TEST(search, offers_are_names_and_are_limited)
{
    spki_region region = {0};
    CHECK_STATUS(spki_region_offer(&region, "a", "x,b=y"), SPK_INVALID_ARGUMENT);
    CU_ASSERT_EQUAL(region.parameter_count, 0);
    for (int i = 0; i < SPKI_MAX_VALUES; i++)
        CHECK_OK(spki_region_offer(&region, "a", "1"));
    CHECK_STATUS(spki_region_offer(&region, "a", "1"), SPK_TOO_LARGE);
}
