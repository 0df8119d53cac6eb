/* Jobs, the schedule and the header, on a family whose costs are made up. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tests/autotune/fixtures.h"
#include "tests/harness.h"
#include "tuner/header.h"
#include "tuner/schedule.h"

/* "kernel=0.8" and "factor=0.5" gain that much, but on the odd problems they are multiplied by the
 * penalties. Workloads 0 to 2 are boxes, and workload 3 is a ball. */
static struct {
    int odd_workload;
    int64_t odd_size, failing_size;
    double kernel_penalty, factor_penalty;
} world;

typedef struct {
    fake_work work; /* first, so that the fake region's callbacks can take this struct */
    bool odd;
} fake_problem;

static spk_status prepare(void *data, const char *choices)
{
    fake_problem *p = data;
    const spk_status status = fake_region(&p->work).prepare(data, choices);
    if (p->odd && strstr(choices, "kernel"))
        p->work.cost *= world.kernel_penalty;
    if (p->odd && strstr(choices, "factor"))
        p->work.cost *= world.factor_penalty;
    return status;
}

static spk_status open_fake(const spki_sample *problem, spki_region *region)
{
    if (problem->size == world.failing_size && problem->by_name)
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "too large a box");
    fake_problem *p = calloc(1, sizeof *p);
    REQUIRE(p);
    p->work.seconds = 1;
    p->odd = problem->workload == world.odd_workload || problem->size == world.odd_size;
    *region = fake_region(&p->work);
    region->prepare = prepare;
    region->key = box_key(problem->size, omp_get_max_threads());
    region->key.shape = problem->workload == 3 ? "ball" : "box";
    CHECK_OK(spki_region_offer(region, "kernel", "wrong"));
    CHECK_OK(spki_region_offer(region, "kernel", "0.8"));
    return spki_region_offer(region, "factor", "0.5");
}

static const spki_family family = {.operation = "op",
                                   .workloads = 4,
                                   .first_size = 100,
                                   .last_size = 1600,
                                   .numerical = (const char *const[]){"factor", NULL},
                                   .open = open_fake,
                                   .close = free};

static void set_world(int odd_workload, int64_t odd_size, double kernel, double factor)
{
    world.odd_workload = odd_workload;
    world.odd_size = odd_size;
    world.kernel_penalty = kernel;
    world.factor_penalty = factor;
    world.failing_size = 0;
}

static void check_job(const char *choices, int percent)
{
    const spki_job job = {
        .family = &family, .size = 100, .workloads = {0, 1, 2}, .workload_count = 3};
    spki_record record;
    REQUIRE_OK(spki_run_job(&job, &(spki_session){.deadline = INFINITY}, &record));
    CU_ASSERT_STRING_EQUAL(record.choices, choices);
    CU_ASSERT_EQUAL(record.percent, percent);
    CU_ASSERT(record.smallest == 50 && record.largest == 200);
}

TEST(tuning, a_winner_everywhere_is_recorded_with_its_gain)
{
    set_world(-1, 0, 1, 1);
    check_job("kernel=0.8,factor=0.5", 40);
}

TEST(tuning, a_numerical_choice_must_win_on_every_problem_of_the_shape)
{
    set_world(2, 0, 1, 2.5);
    check_job("kernel=0.8", 80);
}

TEST(tuning, another_choice_may_tie_on_one_problem)
{
    set_world(2, 0, 1.25, 3);
    check_job("kernel=0.8", 86);
}

TEST(tuning, a_loss_at_one_end_of_the_reach_keeps_the_default_there)
{
    const spki_job job = {
        .family = &family, .size = 100, .workloads = {0, 1, 2}, .workload_count = 3};
    for (int64_t end = 50; end <= 200; end *= 4) {
        spki_record record;
        set_world(-1, end, 1.5, 3);
        CHECK_OK(spki_run_job(&job, &(spki_session){.deadline = INFINITY}, &record));
        CHECK(strcmp(record.choices, "kernel=0.8,factor=0.5") == 0);
        CHECK(record.smallest == (end == 50 ? 100 : 50));
        CHECK(record.largest == (end == 50 ? 200 : 100));
    }
}

static spk_status open_badly_set(const spki_sample *problem, spki_region *region)
{
    static const char *const values[] = {"1.2", "0.55", "0.3", "wrong", "0.9", "0.34", "declines"};
    fake_work *work = calloc(1, sizeof *work);
    REQUIRE(work);
    *work = (fake_work){.seconds = 1, .noise = 0.03, .drift = 0.002};
    work->random.state = (uint64_t)(problem->size + problem->instance);
    *region = fake_region(work);
    region->key = box_key(problem->size, 1);
    for (int i = 0; i < SPKI_COUNT(values); i++) {
        CHECK_OK(spki_region_offer(region, "kernel", values[i]));
        CHECK_OK(spki_region_offer(region, "tile", values[i]));
    }
    return SPK_OK;
}

/* The defaults are eleven times as slow as the best. Each size has other noise, as another tune
 * would. */
TEST(tuning, noisy_tunes_from_bad_defaults_all_come_within_five_percent_of_the_best)
{
    spki_family badly_set = family;
    badly_set.open = open_badly_set;
    for (int64_t size = 100; size < 1100; size += 50) {
        const spki_job job = {.family = &badly_set, .size = size, .workload_count = 1};
        spki_record record;
        REQUIRE_OK(spki_run_job(&job, &(spki_session){.deadline = INFINITY}, &record));
        fake_work work = {.seconds = 1};
        REQUIRE_OK(fake_region(&work).prepare(&work, record.choices));
        CHECK_AT_MOST(work.cost, 1.05 * 0.3 * 0.3);
    }
}

/* The kernel loses by itself, and wins once the factor is set. */
static spk_status prepare_coupled(void *data, const char *choices)
{
    fake_problem *p = data;
    const spk_status status = prepare(data, choices);
    if (strstr(choices, "kernel") && !strstr(choices, "factor"))
        p->work.cost *= 2;
    return status;
}

static spk_status open_coupled(const spki_sample *problem, spki_region *region)
{
    const spk_status status = open_fake(problem, region);
    region->prepare = prepare_coupled;
    return status;
}

static spki_record record_from(spk_status open(const spki_sample *, spki_region *))
{
    spki_family opened = family;
    opened.open = open;
    const spki_job job = {.family = &opened, .size = 100, .workload_count = 1};
    spki_record record;
    REQUIRE_OK(spki_run_job(&job, &(spki_session){.deadline = INFINITY}, &record));
    return record;
}

TEST(tuning, a_choice_that_pays_only_after_a_later_one_is_found)
{
    set_world(-1, 0, 1, 1);
    CHECK(record_from(open_coupled).percent == 40);
}

/* Two threads would halve the time, but not in the searched problem's first few turns. */
static spk_status prepare_with_a_late_core(void *data, const char *choices)
{
    fake_problem *p = data;
    const spk_status status = fake_region(&p->work).prepare(data, "");
    if (*choices && !(p->odd && p->work.turns <= 6))
        p->work.cost /= 2;
    return status;
}

static spk_status open_with_a_late_core(const spki_sample *problem, spki_region *region)
{
    const spk_status status = open_fake(problem, region);
    region->prepare = prepare_with_a_late_core;
    region->parameter_count = region->parameters[0].count = 0;
    return status == SPK_OK ? spki_region_offer(region, "threads", "2") : status;
}

TEST(tuning, more_threads_get_a_second_try)
{
    set_world(-1, 100, 1, 1);
    const spki_record record = record_from(open_with_a_late_core);
    CU_ASSERT_STRING_EQUAL(record.choices, "threads=2");
}

/* Tunes on four threads, and returns what was printed. The caller frees it. */
static char *tune_both(const spki_family *first, const spki_family *second, double seconds,
                       spki_progress *progress, spki_results *results)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    REQUIRE(out);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(4);
    spki_start_progress(progress, out, seconds, false);
    CHECK_OK(spki_tune_families((const spki_family *const[]){first, second, NULL},
                                &(spki_campaign){0}, progress, results));
    CU_ASSERT_EQUAL(omp_get_max_threads(), 4);
    omp_set_num_threads(threads);
    spki_show_winners(progress, results);
    CU_ASSERT_EQUAL(fclose(out), 0);
    return text;
}

static char *tune(const spki_family *tuned, double seconds, spki_progress *progress,
                  spki_results *results)
{
    return tune_both(tuned, NULL, seconds, progress, results);
}

TEST(tuning, covers_each_shape_size_and_thread_count_until_a_job_fails)
{
    spki_progress progress;
    spki_results results = {0};
    set_world(-1, 0, 1, 1);
    world.failing_size = 1600;
    char *text = tune(&family, INFINITY, &progress, &results);
    REQUIRE(results.count == 8);
    for (int i = 0; i < 8; i++) {
        CU_ASSERT_STRING_EQUAL(results.records[i].shape, i < 4 ? "ball" : "box");
        CU_ASSERT_EQUAL(results.records[i].threads, i % 4 < 2 ? 4 : 1);
        CU_ASSERT_EQUAL(results.records[i].size, i % 2 ? 400 : 100);
    }
    CU_ASSERT(progress.failed == 4 && progress.wrong == 8);
    CU_ASSERT(strstr(text, "WRONG ANSWER, rejected: off by one") &&
              strstr(text, "too large a box"));
    CU_ASSERT(strstr(text, "2.50x  kernel=0.8,factor=0.5") != NULL);
    free(text);
    free(results.records);
}

TEST(tuning, no_time_gives_no_records)
{
    spki_progress progress;
    spki_results results = {0};
    set_world(-1, 0, 1, 1);
    char *text = tune(&family, 0, &progress, &results);
    CHECK(strstr(text, "No job was finished for a family of op") != NULL);
    free(text);
    CU_ASSERT(results.count == 0 && progress.out_of_time == 4 && progress.failed == 0);
    free(results.records);
}

static spk_status survey(const spki_session *session, FILE *out)
{
    (void)fprintf(out, "surveyed, %s\n", session->observe ? "observed" : "alone");
    return SPK_OK;
}

TEST(tuning, a_family_is_surveyed_first_and_keeps_to_its_share)
{
    spki_progress progress;
    spki_results results = {0};
    spki_family rationed = family;
    rationed.survey = survey;
    rationed.share = 1e-300;
    set_world(-1, 0, 1, 1);
    char *text = tune(&rationed, 1e12, &progress, &results);
    CU_ASSERT(strstr(text, "surveyed, observed\n") == text);
    CU_ASSERT(results.count == 0 && progress.out_of_time == 4 && progress.failed == 0);
    free(text);
    free(results.records);
}

TEST(tuning, a_record_far_beyond_the_caches_serves_all_larger_sizes)
{
    spki_progress progress;
    spki_results results = {0};
    spki_family bulky = family;
    bulky.unit_bytes = 1 << 30;
    set_world(-1, 0, 1, 1);
    free(tune(&bulky, INFINITY, &progress, &results));
    CHECK(results.count == 4);
    for (int i = 0; i < results.count; i++)
        CHECK(results.records[i].size == 100 && results.records[i].largest == INT64_MAX);
    free(results.records);
}

/* The greedy family promises itself all the time, and starts last. */
TEST(tuning, a_family_with_no_share_leaves_the_others_theirs)
{
    spki_progress progress;
    spki_results results = {0};
    spki_family greedy = family;
    greedy.share = 2;
    greedy.delay = 1;
    set_world(-1, 0, 1, 1);
    free(tune_both(&family, &greedy, 1e12, &progress, &results));
    CHECK(results.count == 12 && progress.out_of_time == 4);
    free(results.records);
}

TEST(tuning, the_header_holds_every_machine_type_and_survives_a_damaged_file)
{
    test_folder folder;
    char header[PATH_MAX];
    folder_create(&folder);
    folder_write(&folder, "a.tune", "spkernels-tuning 1\nA neon spmv s 2 10 5 20 80 spmv=ell\n");
    folder_write(&folder, "b.tune", "spkernels-tuning 1\nB avx2 iccg s 1 10 5 20 100 default\n");
    memcpy(header, folder_file(&folder, "tuned.h"), sizeof header);
    CHECK_OK(spki_write_tuned_header(folder.path, header));
    folder_write(&folder, "b.tune", "damaged\n");
    CHECK_STATUS(spki_write_tuned_header(folder.path, header), SPK_BAD_FILE);
    CU_ASSERT(strstr(folder_read(&folder, "tuned.h"),
                     "#define SPK_TUNED_RECORDS \\\n"
                     "    {\"A\", \"neon\", \"spmv\", \"s\", 2, 10, 5, 20, 80, \"spmv=ell\"}, \\\n"
                     "    {\"B\", \"avx2\", \"iccg\", \"s\", 1, 10, 5, 20, 100, \"\"},\n") != NULL);
    folder_remove(&folder);
}
