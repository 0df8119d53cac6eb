/* Times are bounded only from below, or by each other, so a busy machine changes no outcome. */
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/forks.h"
#include "tests/harness.h"
#include "tests/profile/profiles.h"

TEST(profile, nothing_is_recorded_or_allocated_while_it_is_off)
{
    REQUIRE_OK(spk_profile_start(NULL));
    spk_profile_stop();
    test_fail_allocation(0);
    CHECK_OK(spend("unseen", 0));
    CHECK_OK(spk_profile_end("never begun"));
    CHECK(test_allocation_count() == 0);
    double value = 0;
    CHECK_STATUS(spk_profile_get("unseen", "calls", &value), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("no region \"unseen\"");
    CHECK(isnan(value));
}

TEST(profile, own_time_leaves_out_nested_regions)
{
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("outer"));
    CHECK_OK(spend("inner", 2e-3));
    CHECK_OK(spend("inner", 0));
    CHECK_OK(spk_profile_end("outer"));
    const double inner = figure("inner", "seconds");
    CHECK(figure("outer", "calls") == 1 && figure("inner", "calls") == 2 && inner >= 1.9e-3);
    CHECK_AT_MOST(fabs(figure("outer", "seconds") - figure("outer", "own_seconds") - inner), 1e-12);
    CHECK_AT_MOST(fabs(figure("inner", "shortest_call") + figure("inner", "longest_call") - inner),
                  1e-12);
    CHECK(figure("inner", "mean_call") == inner / 2 && figure("inner", "imbalance") == 1);
    CHECK_OK(spend("inner", 0));
    CHECK(figure("inner", "calls") == 3 && figure("outer/inner", "calls") == 2);
    CHECK_AT_MOST(fabs(figure("inner", "seconds") - figure("inner", "last_call") - inner), 1e-12);
    double value;
    CHECK_STATUS(spk_profile_get("ter/inner", "calls", &value), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_profile_get("inner", "flops", &value), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("own_seconds");
    spk_profile_stop();
}

TEST(profile, an_open_region_counts_until_a_reset_or_a_stop)
{
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("open"));
    CHECK_OK(spend("warm-up", 1e-3));
    CHECK(figure("open", "seconds") >= figure("warm-up", "seconds"));
    double value;
    CHECK_STATUS(spk_profile_get("open", "last_call", &value), SPK_UNSUPPORTED);
    CHECK_MESSAGE("no call has ended");
    spk_profile_reset();
    CHECK_STATUS(spk_profile_get("warm-up", "calls", &value), SPK_INVALID_ARGUMENT);
    spk_profile_stop();
    CHECK(figure("open", "calls") == 1 &&
          figure("open", "seconds") == figure("open", "own_seconds"));
    CHECK(figure("open", "seconds") == figure("open", "last_call"));
}

TEST(profile, a_wrong_end_or_name_is_refused_and_changes_nothing)
{
    char long_name[SPK_PROFILE_MAX_NAME + 2] = {0};
    memset(long_name, 'x', SPK_PROFILE_MAX_NAME + 1);
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_STATUS(spk_profile_end("a"), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("no region open");
    CHECK_OK(spk_profile_begin("a"));
    CHECK_OK(spk_profile_begin("b"));
    CHECK_STATUS(spk_profile_end("a"), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("innermost open region is \"b\"");
    CHECK_STATUS(spk_profile_begin(NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_profile_begin(""), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_profile_begin(long_name), SPK_TOO_LARGE);
    CHECK_OK(spend(long_name + 1, 0));
    CHECK_OK(spk_profile_end("b"));
    CHECK_OK(spk_profile_end("a"));
    spk_profile_stop();
}

TEST(profile, recursion_counts_its_time_once_even_past_the_depth_limit)
{
    REQUIRE_OK(spk_profile_start(NULL));
    for (int depth = 1; depth <= SPK_PROFILE_MAX_DEPTH + 2; depth++)
        CHECK_STATUS(spk_profile_begin("f"),
                     depth > SPK_PROFILE_MAX_DEPTH ? SPK_TOO_LARGE : SPK_OK);
    for (int depth = 1; depth <= SPK_PROFILE_MAX_DEPTH + 2; depth++)
        CHECK_OK(spk_profile_end("f"));
    CHECK(figure("f", "calls") == SPK_PROFILE_MAX_DEPTH);
    CHECK(figure("f", "seconds") == figure("f", "longest_call"));
    spk_profile_stop();
}

static void *work_and_end(void *seconds)
{
    (void)spend("work", *(double *)seconds);
    (void)spk_profile_begin("left open");
    return NULL;
}

TEST(profile, threads_that_have_ended_still_count)
{
    double seconds[] = {0, 2e-3, 1e-3};
    REQUIRE_OK(spk_profile_start(NULL));
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, work_and_end, &seconds[i]) == 0);
        (void)pthread_join(thread, NULL);
    }
    CHECK(figure("work", "threads") == 3 && figure("work", "calls") == 3);
    const double most = figure("work", "seconds"), mean = figure("work", "total_seconds") / 3;
    CHECK(most == figure("work", "longest_call"));
    CHECK_AT_MOST(fabs(figure("work", "imbalance") - most / mean), 1e-12);
    CHECK(figure("left open", "seconds") == figure("left open", "longest_call"));
    spk_profile_stop();
}

TEST(profile, an_openmp_team_shares_a_row_and_reads_it_meanwhile)
{
    enum { CALLS = 200 };
    int threads = 0, faults = 0;
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("step"));
#pragma omp parallel num_threads(3) reduction(+ : threads, faults)
    {
        threads = 1;
        for (int call = 1; call <= CALLS; call++) {
            double calls = 0;
            faults += spend("share", 0) != SPK_OK;
            faults += spk_profile_get("share", "calls", &calls) != SPK_OK || calls < call;
        }
    }
    CHECK_OK(spk_profile_end("step"));
    CHECK(faults == 0 && figure("step/share", "calls") == threads * CALLS);
    char row[64];
    snprintf(row, sizeof row, "\"step/share\",\"share\",1,%d,%d,", threads * CALLS, threads);
    CHECK(strstr(written(SPK_PROFILE_CSV, NULL), row) != NULL);
    spk_profile_stop();
}

TEST(profile, running_out_of_memory_loses_only_that_region)
{
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("kept"));
    test_fail_allocation(1);
    CHECK_STATUS(spk_profile_begin("lost"), SPK_OUT_OF_MEMORY);
    CHECK_OK(spk_profile_end("lost"));
    CHECK_OK(spk_profile_end("kept"));
    for (long nth = 1; nth <= 2; nth++) {
        test_fail_allocation(nth);
        CHECK_STATUS(spk_profile_write("/dev/null", SPK_PROFILE_AUTO, NULL), SPK_OUT_OF_MEMORY);
    }
    CHECK(figure("kept", "calls") == 1);
    spk_profile_stop();
}

typedef struct {
    int count;
    double value;
} alarms;

static void note(void *data, const char *region, const char *metric, double value)
{
    alarms *heard = data;
    *heard = (alarms){heard->count + 1, value};
    CHECK(figure(region, metric) == value);
}

TEST(profile, an_alert_goes_off_when_its_condition_turns_true)
{
    static const struct {
        const char *relation;
        alarms expected;
    } cases[] = {{"<", {1, 1}},  {"<=", {1, 1}}, {">", {1, 4}},
                 {">=", {1, 3}}, {"==", {1, 3}}, {"!=", {2, 4}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        alarms heard = {0};
        test_case("calls %s 3", cases[i].relation);
        REQUIRE_OK(spk_profile_start(NULL));
        for (int call = 0; call < 5; call++) {
            CHECK_OK(spk_profile_alert("loop", "calls", cases[i].relation, 3, note, &heard));
            CHECK_OK(spend("loop", 0));
            CHECK_OK(spend("other", 0));
        }
        CHECK(heard.count == cases[i].expected.count && heard.value == cases[i].expected.value);
        spk_profile_stop();
    }
    CHECK_STATUS(spk_profile_alert("loop", "calls", "=>", 3, NULL, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_profile_alert("loop", "call", ">", 3, NULL, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_profile_alert("loop", "calls", ">", NAN, NULL, NULL), SPK_NOT_FINITE);
}

static bool child_starts_afresh(void)
{
    double calls = 0;
    return spend("unseen", 0) == SPK_OK && spk_profile_get("unseen", "calls", &calls) != SPK_OK &&
           spk_profile_start(NULL) == SPK_OK && spk_profile_end("parent") != SPK_OK &&
           spend("child", 0) == SPK_OK && spk_profile_get("child", "calls", &calls) == SPK_OK &&
           calls == 1;
}

static void take_every_lock(void)
{
    (void)spk_profile_start("");
    (void)spk_profile_alert("busy", "calls", "<", 0, NULL, NULL);
    (void)spend("busy", 0);
}

TEST(profile, a_forked_child_inherits_no_held_lock)
{
    CHECK(children_get_through(take_every_lock));
    spk_profile_stop();
}

TEST(profile, a_value_fits_its_variable_and_an_absent_one_is_not_zero)
{
    REQUIRE_OK(spk_profile_start("NO_SUCH_EVENT"));
    CHECK(spk_profile_value("often", "calls", SPK_ELEMENT_SIGNED, 4) == 0);
    CHECK(isnan(spk_profile_value("often", "last_call", SPK_ELEMENT_REAL, 8)));
    for (int i = 0; i < 200; i++)
        CHECK_OK(spend("often", 0));
    CHECK(spk_profile_value("often", "calls", SPK_ELEMENT_SIGNED, 1) == 127);
    CHECK(spk_profile_value("often", "calls", SPK_ELEMENT_UNSIGNED, 1) == 200);
    CHECK(spk_profile_value("often", "NO_SUCH_EVENT", SPK_ELEMENT_SIGNED, 8) == -1);
    const double top = spk_profile_value("often", "NO_SUCH_EVENT", SPK_ELEMENT_UNSIGNED, 8);
    CHECK(top > 0x1p63 && top < 0x1p64);
    spk_profile_stop();
}

TEST(profile, a_forked_child_starts_with_it_off)
{
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("parent"));
    const pid_t child = fork();
    if (child == 0)
        _exit(!child_starts_afresh());
    int ending = -1;
    CHECK(child > 0 && waitpid(child, &ending, 0) == child && ending == 0);
    CHECK_OK(spk_profile_end("parent"));
    spk_profile_stop();
}
