/* Whole tunes in worker processes, which crash, hang, are interrupted and find the cores busy. */
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/autotune/folder.h"
#include "tests/autotune/fixtures.h"
#include "tests/harness.h"
#include "tuner/tune.h"

/* The workers are this program, and learn from the environment what is to go wrong. */
static bool is_due(const char *mishap)
{
    const char *due = getenv("TEST_MISHAPS");
    return due && strstr(due, mishap);
}

static int64_t size_in_hand;

static spk_status prepare(void *data, const char *choices)
{
    if (strstr(choices, "0.1") || (!*choices && size_in_hand == 400 && is_due("default")))
        (void)raise(SIGKILL);
    while (strstr(choices, "0.2"))
        (void)pause();
    if (size_in_hand == 1600 && is_due("interruption"))
        (void)raise(SIGTERM);
    return fake_region(data).prepare(data, choices);
}

static spk_status open_fake(const spki_sample *problem, spki_region *region)
{
    fake_work *work = calloc(1, sizeof *work);
    if (!work)
        return SPK_OUT_OF_MEMORY;
    work->seconds = 1;
    if (problem->by_name)
        size_in_hand = problem->size;
    *region = fake_region(work);
    region->prepare = prepare;
    region->key = box_key(problem->size, omp_get_max_threads());
    if (is_due("candidates")) {
        (void)spki_region_offer(region, "kernel", "0.1");
        (void)spki_region_offer(region, "kernel", "0.2");
    }
    return spki_region_offer(region, "kernel", is_due("faster") ? "0.5" : "0.8");
}

static const spki_family *const *fake_families(void)
{
    static const char *const none[] = {NULL};
    static const spki_family family = {.operation = "op",
                                       .workloads = 1,
                                       .first_size = 100,
                                       .last_size = 1600,
                                       .numerical = none,
                                       .open = open_fake,
                                       .close = free};
    static const spki_family *const families[] = {&family, NULL};
    return families;
}

/* A hiccup disturbs every run of one job, and no probe. */
static double fake_gauge(double spin)
{
    const bool busy = is_due("busy") || (is_due("midway") && size_in_hand >= 400) ||
                      (is_due("hiccup") && size_in_hand == 400 && spin == 0);
    return busy ? 0.5 : 0.1;
}

__attribute__((constructor)) static void serve(void)
{
    spki_serve_tunes(fake_families, fake_gauge);
}

static test_folder folder;
static spki_tune_outcome outcome;

static spk_status tune(const char *mishaps)
{
    test_case("%s", mishaps);
    test_setenv("TEST_MISHAPS", mishaps);
    FILE *out = fopen(folder_file(&folder, "output"), "we");
    REQUIRE(out);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    const spki_tune_request request = {
        .folder = folder.path, .seconds = 1e12, .patience = is_due("candidates") ? 0.5 : 0};
    const spk_status status = spki_tune_machine(&request, out, &outcome);
    omp_set_num_threads(threads);
    CHECK(fclose(out) == 0);
    return status;
}

static bool said(const char *words)
{
    return strstr(folder_read(&folder, "output"), words) != NULL;
}

/* The saved percentages at the sizes 100, 400 and 1600, with zero for no record. */
static bool saved(int small, int medium, int large)
{
    spki_results results = {0};
    int percent[3] = {0};
    CHECK_OK(spki_load_folder(folder.path, &results));
    for (int i = 0; i < results.count; i++) {
        const spki_record *r = &results.records[i];
        percent[(r->size > 100) + (r->size > 400)] += r->percent;
    }
    free(results.records);
    return percent[0] == small && percent[1] == medium && percent[2] == large;
}

TEST(tune, a_crash_or_a_hang_costs_only_that_candidate)
{
    folder_create(&folder);
    CHECK_OK(tune("candidates"));
    CHECK(outcome.deaths == 2 && outcome.records == 3 && saved(80, 80, 80));
    CHECK(said("CRASHED (Killed), rejected: the candidate kernel=0.1 for op"));
    CHECK(said("HUNG for") && said("rejected: the candidate kernel=0.2 for op"));
    folder_remove(&folder);
}

TEST(tune, a_crash_of_the_default_costs_that_job_and_the_larger_ones)
{
    folder_create(&folder);
    CHECK_OK(tune("default"));
    CHECK(outcome.deaths == 1 && saved(80, 0, 0));
    CHECK(said("rejected: the job for op, box, size 400"));
    folder_remove(&folder);
}

TEST(tune, an_interrupted_tune_keeps_its_records_and_resumes_once)
{
    folder_create(&folder);
    CHECK_STATUS(tune("interruption"), SPK_STOPPED);
    CHECK(saved(80, 80, 0));
    CHECK_OK(tune("faster"));
    CHECK(said("Resuming a tune that finished 2 jobs") && outcome.records == 3);
    CHECK(saved(80, 80, 50));
    CHECK_OK(tune("faster"));
    CHECK(!said("Resuming") && saved(50, 50, 50));
    folder_remove(&folder);
}

TEST(tune, busy_cores_keep_the_earlier_choices)
{
    folder_create(&folder);
    CHECK_OK(tune("none"));
    CHECK_OK(tune("faster, busy"));
    CHECK(outcome.busy && said("the cores are busy") && saved(80, 80, 80));
    CHECK_OK(tune("faster, midway"));
    CHECK(outcome.busy && said("the cores are busy") && saved(50, 80, 80));
    CHECK_OK(tune("faster, hiccup"));
    CHECK(!outcome.busy && said("Resuming") && said("DISTURBED") && saved(50, 80, 50));
    folder_remove(&folder);
}

TEST(tune, a_damaged_file_stops_it_at_the_start)
{
    folder_create(&folder);
    folder_write(&folder, NULL, "spkernels-tuning 1\ndamage\n");
    CHECK_STATUS(tune("none"), SPK_BAD_FILE);
    CHECK_MESSAGE(".tune:2:");
    CU_ASSERT_STRING_EQUAL(folder_read(&folder, NULL), "spkernels-tuning 1\ndamage\n");
    folder_remove(&folder);
}
