/* The real PAPI, with the kernel's software events, which need no hardware counters. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/core/team.h"
#include "lib/profile/counters.h"
#include "tests/forks.h"
#include "tests/harness.h"
#include "tests/profile/profiles.h"

#ifdef SPKI_HAVE_PAPI
#include <papi.h>
#endif

#define CLOCK "perf::TASK-CLOCK"
#define FAULTS "perf::PAGE-FAULTS"

enum { PAGES = 64 };

/* Each new mapping of one page is a fault, whatever the size of huge pages. */
static void touch_pages(void)
{
    for (int page = 0; page < PAGES; page++) {
        void *memory = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED) {
            *(volatile char *)memory = 1;
            (void)munmap(memory, 1);
        }
    }
}

static bool software_events_count(void)
{
    spki_counters set;
    int64_t counts[3];
    spki_counters_open(&set, (const char *[]){CLOCK, "NO_SUCH_EVENT", FAULTS}, 3);
    touch_pages();
    spki_counters_read(&set, counts);
    spki_counters_close(&set);
    CHECK(counts[0] != 0 && counts[1] == SPKI_ABSENT && counts[2] != 0);
    if (counts[0] == SPKI_ABSENT || counts[2] == SPKI_ABSENT)
        printf("skipped: no software events: %s ... ", spki_counters_obstacle());
    return counts[0] != SPKI_ABSENT && counts[2] != SPKI_ABSENT;
}

static void fault_in_a_region(const char *name)
{
    (void)spk_profile_begin(name);
    touch_pages();
    (void)spk_profile_end(name);
}

static void *fault_in_a_thread(void *unused)
{
    fault_in_a_region("faults");
    return unused;
}

static void fault_in_a_team(void *size, const spki_team *team)
{
    touch_pages();
    if (team->rank == 0)
        *(int *)size = team->size;
}

TEST(profile_counters, one_that_cannot_be_counted_is_absent)
{
    double value = 0;
    REQUIRE_OK(spk_profile_start("NO_SUCH_EVENT, NO_SUCH_EVENT,"));
    CHECK_OK(spend("region", 0));
    CHECK_STATUS(spk_profile_get("region", "NO_SUCH_EVENT", &value), SPK_UNSUPPORTED);
    CHECK_MESSAGE("NO_SUCH_EVENT is absent");
    CHECK(isnan(value) && figure("region", "calls") == 1);
    CHECK_STATUS(spk_profile_start("a,b,c,d,e,f,g,h"), SPK_TOO_LARGE);
    CHECK(strstr(written(SPK_PROFILE_JSON, NULL), "{\"NO_SUCH_EVENT\": null}") != NULL);
    spk_profile_stop();
}

TEST(profile_counters, software_events_are_summed_over_threads)
{
    if (!software_events_count())
        return;
    int size = 0;
    REQUIRE_OK(spk_profile_start("NO_SUCH_EVENT," CLOCK "," FAULTS));
    CHECK_OK(spk_profile_begin("outer"));
    fault_in_a_region("faults");
    CHECK_OK(spk_profile_begin("team"));
    spki_team_run(2, fault_in_a_team, &size);
    CHECK_OK(spk_profile_end("team"));
    CHECK_OK(spk_profile_end("outer"));
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, fault_in_a_thread, NULL) == 0);
        (void)pthread_join(thread, NULL);
    }
    spk_profile_stop();
    CHECK(figure("faults", FAULTS) >= 3 * PAGES && figure("faults", CLOCK) > 0);
    CHECK(figure("team", FAULTS) >= size * PAGES);
    CHECK(figure("outer", FAULTS) >= figure("outer/faults", FAULTS) + figure("team", FAULTS));
}

TEST(profile_counters, one_added_later_is_absent_from_calls_that_it_missed)
{
    if (!software_events_count())
        return;
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("early"));
    CHECK_OK(spk_profile_start(FAULTS));
    fault_in_a_region("late");
    spk_profile_stop();
    double value;
    CHECK_STATUS(spk_profile_get("early", FAULTS, &value), SPK_UNSUPPORTED);
    CHECK(figure("late", FAULTS) >= PAGES);
}

static void open_and_close_counters(void)
{
    (void)spk_profile_start(FAULTS);
    (void)spend("counted", 0);
    spk_profile_stop();
}

TEST(profile_counters, a_forked_child_inherits_no_lock_of_papis)
{
    CHECK(children_get_through(open_and_close_counters));
}

#ifdef SPKI_HAVE_PAPI
TEST(profile_counters, the_programs_own_papi_set_is_left_alone)
{
    if (!software_events_count())
        return;
    int set = PAPI_NULL;
    long long faults = 0;
    REQUIRE_OK(spk_profile_start(FAULTS));
    fault_in_a_region("before");
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    CHECK(PAPI_create_eventset(&set) == PAPI_OK && PAPI_add_named_event(set, FAULTS) == PAPI_OK);
    CHECK(PAPI_start(set) == PAPI_OK);
    fault_in_a_region("meanwhile");
    CHECK(PAPI_stop(set, &faults) == PAPI_OK && faults >= PAGES);
    CHECK(PAPI_cleanup_eventset(set) == PAPI_OK && PAPI_destroy_eventset(&set) == PAPI_OK);
    fault_in_a_region("after");
    spk_profile_stop();
    double value;
    CHECK_STATUS(spk_profile_get("meanwhile", FAULTS, &value), SPK_UNSUPPORTED);
    CHECK(figure("before", FAULTS) >= PAGES && figure("after", FAULTS) >= PAGES);
}
#endif
