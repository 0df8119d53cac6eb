/* Sites, driven as generated code drives them. Costs are reported, so nothing depends on timing. */
#include <pthread.h>
#include <stdlib.h>

#include "lib/oat/journal.h"
#include "spkernels/site.h"
#include "tests/harness.h"

enum { MOST = 64 };

typedef struct {
    spk_site site;
    const char *description;
    int runs, runs_at[MOST + 1];
    double x[MOST];
} place;

/* Adds 1 to x[0..n), and returns the real run's value. The best is a tenth of the size. */
static int visit(place *p, int n, int safe)
{
    spk_visit v;
    spk_site_enter(&p->site, p->description, n, safe, &v);
    for (;;) {
        while (v.surveying) {
            for (int i = 0; i < v.run.size && spk_site_keep(&v, &p->x[i], 1, sizeof(double), 1);
                 i++)
                p->x[i] += 1;
            (void)spk_site_next(&v);
        }
        for (int i = 0; i < v.run.size; i++)
            p->x[i] += 1;
        p->runs++;
        p->runs_at[v.run.size]++;
        v.run.cost = abs(10 * v.run.value[0] - (int)v.run.size);
        if (!spk_site_next(&v))
            return v.run.value[0];
    }
}

static void arm(int first, int last, int step)
{
    OAT_STARTTUNESIZE = first;
    OAT_ENDTUNESIZE = last;
    OAT_SAMPDIST = step;
    OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines);
}

#define SITE(name, more) "name=" name " vary.v=1:6 cost=reported search=exhaustive " more

TEST(sites, sizes_above_the_calls_own_wait_for_a_larger_call)
{
    place p = {.description = SITE("waits", "survey=size sizes=any")};
    arm(20, 60, 20);
    CU_ASSERT_EQUAL(visit(&p, 31, 1), 3);
    CU_ASSERT(p.runs_at[20] == 6 && p.runs_at[31] == 7 && p.runs == 13);
    CU_ASSERT_EQUAL(visit(&p, 35, 1), 3);
    CU_ASSERT_EQUAL(visit(&p, 5, 1), 2);
    CU_ASSERT_EQUAL(p.runs, 15);
    CU_ASSERT_EQUAL(visit(&p, 64, 1), 6);
    CU_ASSERT(p.runs_at[40] == 6 && p.runs_at[60] == 6 && p.runs_at[64] == 1);
    CU_ASSERT_EQUAL(visit(&p, 32, 1), 4);
    CU_ASSERT(p.x[0] == 5 && p.x[30] == 4 && p.x[34] == 2 && p.x[63] == 1);
}

TEST(sites, only_regions_of_the_moment_and_the_list_are_armed)
{
    place other = {.description = SITE("other", "moment=static survey=size")};
    place deleted = {.description = SITE("deleted", "survey=size")};
    OAT_ATdel(OAT_InstallRoutines, "deleted");
    arm(0, 0, 0);
    CU_ASSERT(visit(&other, 40, 1) == 1 && other.runs == 1);
    CU_ASSERT(visit(&deleted, 40, 1) == 1 && deleted.runs == 1);
    OAT_ATset(OAT_ALL, OAT_AllRoutines);
    CU_ASSERT_EQUAL(visit(&deleted, 40, 1), 1);
    arm(0, 0, 0);
    CU_ASSERT_EQUAL(visit(&deleted, 40, 1), 4);
}

TEST(sites, an_unsafe_call_runs_the_first_candidate_once)
{
    place p = {.description = SITE("unsafe", "survey=size only=1,2,5")};
    arm(0, 0, 0);
    CU_ASSERT(visit(&p, 40, 0) == 1 && p.runs == 1);
    CU_ASSERT(visit(&p, 40, 1) == 5 && p.runs == 5);
    CU_ASSERT_EQUAL(visit(&p, 40, 0), 1);
}

static void *visit_often(void *p)
{
    for (int call = 0; call < 8; call++)
        (void)visit(p, 40, 1);
    return NULL;
}

TEST(sites, without_a_survey_or_on_another_thread_each_call_runs_once)
{
    place unseen = {.description = SITE("unseen", "")};
    place elsewhere = {.description = SITE("elsewhere", "survey=size")};
    pthread_t thread;
    arm(0, 0, 0);
    (void)visit_often(&unseen);
    REQUIRE(pthread_create(&thread, NULL, visit_often, &elsewhere) == 0);
    (void)pthread_join(thread, NULL);
    CU_ASSERT(unseen.runs == 8 && visit(&unseen, 40, 1) == 4);
    CU_ASSERT(elsewhere.runs == 8 && visit(&elsewhere, 40, 1) == 4);
}

TEST(sites, a_journal_restores_what_it_kept_and_nothing_between)
{
    enum { N = 30000 };
    double *x = TEST_ARRAY(double, N);
    spki_journal journal = {0};
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < N; i += 2) {
            REQUIRE(spki_journal_keep(&journal, &x[i], 1, sizeof *x, true));
            x[i] += 1;
            x[i + 1] = 7;
        }
    CU_ASSERT(spki_journal_agrees(&journal));
    x[10] += 1e-13;
    x[11] = 8;
    CU_ASSERT(spki_journal_agrees(&journal));
    x[N - 2] += 1e-6;
    CU_ASSERT(!spki_journal_agrees(&journal));
    spki_journal_restore(&journal);
    double sums[2] = {0};
    for (int i = 0; i < N; i++)
        sums[i % 2] += x[i];
    CU_ASSERT(sums[0] == 0 && sums[1] == 3.5 * N + 1);
    spki_journal_clear(&journal);
}

/* Each failure prints a line, as it would for a user. */
TEST(sites, data_is_unchanged_whichever_allocation_fails)
{
    for (long nth = 1;; nth++) {
        place p = {.description = SITE("starved", "survey=candidate")};
        arm(0, 0, 0);
        test_fail_allocation(nth);
        const int value = visit(&p, MOST, 1);
        test_case("allocation %ld", nth);
        CHECK(value >= 1 && value <= 6 && p.x[0] == 1 && p.x[MOST - 1] == 1);
        if (test_allocation_count() < nth)
            break;
    }
}
