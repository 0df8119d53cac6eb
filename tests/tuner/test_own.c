#include <math.h>
#include <string.h>

#include "lib/autotune/folder.h"
#include "lib/core/memory.h"
#include "spkernels.h"
#include "tests/autotune/fixtures.h"
#include "tests/harness.h"
#include "tuner/log.h"
#include "tuner/log_reader.h"
#include "tuner/own.h"

static const spki_session UNHURRIED = {.deadline = HUGE_VAL, .recount = spki_log_contest};

/* Its `size` is how many values of "a" are on offer. */
static spk_status open_fake(const spki_sample *problem, spki_region *region)
{
    static const char *const values[] = {"2", "0.5", "wrong", "declines", "0.8"};
    static fake_work work;
    work = (fake_work){.seconds = 1};
    *region = fake_region(&work);
    region->flops = 8;
    region->bytes = 64;
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < problem->size; i++)
        status = spki_region_offer(region, "a", values[i]);
    return status;
}

static void close_fake(void *data)
{
    (void)data;
}

static const spki_family fake_family = {.open = open_fake, .close = close_fake};

TEST(own, the_winner_is_recorded_and_the_log_reads_back)
{
    test_folder folder;
    spki_own_outcome outcome;
    folder_create(&folder);
    REQUIRE_OK(spki_open_log(folder.path));
    CHECK_OK(spki_tune_own(&fake_family, &(spki_sample){.size = 5}, &UNHURRIED, &outcome));
    spki_close_log();
    CHECK(strcmp(outcome.record.choices, "a=0.5") == 0 && outcome.record.percent == 50);
    CHECK(outcome.record.smallest == 1000 && outcome.record.largest == 1000 && outcome.tried_all);

    spki_log log = {0};
    REQUIRE_OK(spki_load_logs(folder.path, &log));
    REQUIRE(log.job_count == 1 && log.contest_count == 2 && log.candidate_count == 8);
    CHECK(log.jobs->searched == 1 && log.jobs->flops == 8 && log.jobs->bytes == 64);
    CHECK(strcmp(log.jobs->id.choices, "a=0.5") == 0 && log.jobs->counter_count > 0);
    const spki_verdict verdicts[] = {SPKI_LEVEL, SPKI_SLOWER, SPKI_FASTER, SPKI_WRONG,
                                     SPKI_DECLINED};
    for (int i = 0; i < SPKI_COUNT(verdicts); i++)
        CHECK(log.candidates[i].verdict == verdicts[i]);
    CHECK(log.candidates[2].rounds == SPKI_MIN_ROUNDS && log.candidates[2].seconds[2] == 0.5);
    spki_free_log(&log);
    folder_remove(&folder);
}

TEST(own, a_better_record_in_force_is_kept)
{
    test_folder folder;
    spki_own_outcome outcome;
    folder_create(&folder);
    REQUIRE_OK(save_record(folder.path, box_record(1000, 2, "a=0.25")));
    test_setenv("SPK_TUNE_PATH", folder.path);
    CHECK_OK(spki_tune_own(&fake_family, &(spki_sample){.size = 2}, &UNHURRIED, &outcome));
    CHECK(strcmp(outcome.record.choices, "a=0.25") == 0 && outcome.record.percent == 25);
    folder_remove(&folder);
}

/* Whatever wins, the record is given a choice, so that a plan that takes it says so. */
static void tune_and_save(test_folder *folder, const spki_family *family,
                          const spki_sample *problem)
{
    spki_own_outcome outcome;
    REQUIRE_OK(spki_tune_own(family, problem, &UNHURRIED, &outcome));
    memcpy(outcome.record.choices, "threads=1", sizeof "threads=1");
    REQUIRE_OK(save_record(folder->path, outcome.record));
}

TEST(own, the_records_serve_a_program_with_the_same_problems)
{
    test_folder folder;
    spk_matrix *a;
    folder_create(&folder);
    REQUIRE_OK(spk_matrix_from_crs(2, 2, (const int[]){0, 1, 2}, (const int[]){1, 0},
                                   (const double[]){1, 2}, &a));
    tune_and_save(&folder, &spki_own_spmv_family, &(spki_sample){.matrix = a});
    spk_matrix_destroy(a);
    tune_and_save(&folder, &spki_stress_family, &(spki_sample){.sides = {9, 5, 3}});
    tune_and_save(&folder, &spki_sgemm_family,
                  &(spki_sample){.sides = {8, 4, 4000}, .transposes = 1});
    test_setenv("SPK_TUNE_PATH", folder.path);

    spk_spmv_plan product;
    REQUIRE_OK(spk_matrix_from_crs(2, 2, (const int[]){0, 1, 2}, (const int[]){1, 0},
                                   (const double[]){3, 4}, &a));
    CHECK(spk_spmv_prepare(a, &product) == SPK_OK && product.tuned);
    spk_matrix_destroy(a);

    spk_stress_info stress;
    const spk_grid grid = {.upper = {10, 6, 4}, .first = {1, 1, 1}, .last = {9, 5, 3}};
    CHECK(spk_stress_get_info(&grid, NULL, &stress) == SPK_OK && stress.tuned);

    spk_gemm *plan;
    spk_gemm_info dense;
    REQUIRE_OK(spk_sgemm_plan('T', 'N', 8, 4, 4000, 2, 4000, 4000, 0, 8, &plan));
    CHECK(spk_gemm_get_info(plan, &dense) == SPK_OK && dense.tuned);
    spk_gemm_destroy(plan);
    folder_remove(&folder);
}

TEST(own, a_short_limit_tries_fewer_candidates_or_none)
{
    spki_own_outcome outcome;
    const spki_sample problem = {.size = 5};
    CHECK_OK(spki_tune_own(&fake_family, &problem, &(spki_session){.deadline = 20}, &outcome));
    CHECK(strcmp(outcome.record.choices, "a=0.5") == 0 && !outcome.tried_all);
    CHECK_STATUS(spki_tune_own(&fake_family, &problem, &(spki_session){.deadline = 5}, &outcome),
                 SPK_STOPPED);
    CHECK_MESSAGE("too little time");
}
