#include <fenv.h>
#include <float.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "lib/core/fpmode.h"
#include "lib/core/team.h"
#include "tests/harness.h"

enum { PARTS = 37, ROUNDS = 200 };

static void count_visit(void *context, int part)
{
    ((int *)context)[part]++;
}

static spk_status visit_in_teams_of_every_size(void *context)
{
    for (int parts = 1; parts <= PARTS; parts++)
        spki_for_parts(parts, count_visit, context);
    return SPK_STOPPED;
}

TEST(team, every_part_runs_once_whatever_the_team)
{
    for (int threads = 1; threads <= 5; threads++) {
        int visits[PARTS] = {0};
        CHECK_STATUS(spki_with_team(threads, visit_in_teams_of_every_size, visits), SPK_STOPPED);
        for (int part = 0; part < PARTS; part++)
            CHECK(visits[part] == PARTS - part);
    }
}

typedef struct {
    int round_of[PARTS];
    atomic_int stale;
    bool share_a_core;
    cpu_set_t core;
} relay;

static void pass_batons(void *context, const spki_team *team)
{
    relay *r = context;
    cpu_set_t own;
    const bool moved = r->share_a_core && sched_getaffinity(0, sizeof own, &own) == 0 &&
                       sched_setaffinity(0, sizeof r->core, &r->core) == 0;
    for (int round = 1; round <= ROUNDS; round++) {
        r->round_of[team->rank] = round;
        spki_team_barrier(team);
        r->stale += r->round_of[(team->rank + 1) % team->size] != round;
        spki_team_barrier(team);
    }
    if (moved)
        (void)sched_setaffinity(0, sizeof own, &own);
}

TEST(team, a_barrier_shows_each_thread_the_others_work_even_on_one_core)
{
    for (int shared = 0; shared < 2; shared++) {
        relay r = {.share_a_core = shared};
        CPU_SET(sched_getcpu(), &r.core);
        spki_team_run(8, pass_batons, &r);
        CHECK(r.stale == 0 && r.round_of[0] == ROUNDS);
    }
}

static volatile double least = DBL_MIN;

static bool rounds_to_nearest(void)
{
    volatile double sum = 1 + least;
    return sum == 1;
}

static void spoil_the_mode(void *context, int part)
{
    ((int *)context)[part] = rounds_to_nearest();
    spki_fp_flush_subnormals();
}

TEST(team, bodies_round_to_nearest_and_each_threads_mode_is_restored)
{
    int nearest[2] = {0}, changed = 0;
    /* libgomp's threads keep their own mode, and libomp's take that of the one that starts them. */
    (void)fesetround(FE_UPWARD);
#pragma omp parallel num_threads(2)
    (void)fesetround(FE_UPWARD);
    spki_for_parts(2, spoil_the_mode, nearest);
#pragma omp parallel num_threads(2) reduction(+ : changed)
    {
        changed += rounds_to_nearest() || least / 2 == 0;
        (void)fesetround(FE_TONEAREST);
    }
    (void)fesetround(FE_TONEAREST);
    CHECK(nearest[0] && nearest[1] && changed == 0);
}

TEST(team, parts_follow_the_work_and_the_request)
{
    CHECK(spki_parts_for(199, 100, 8) == 1);
    CHECK(spki_parts_for(350, 100, 8) == 3);
    CHECK(spki_parts_for(10000, 100, 8) == 8);
    CHECK(spki_parts_for(INT64_MAX, 1, INT32_MAX) == SPKI_MAX_PARTS);
    CHECK(spki_parts_for(INT64_MAX, 1, 0) <= omp_get_max_threads());
}
