/* Regions whose bodies only advance a made-up clock. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/region/handle.h"
#include "tests/autotune/fixtures.h"
#include "tests/harness.h"

static _Thread_local double now;

/* It ticks in microseconds. */
static double fake_clock(void *unused)
{
    (void)unused;
    return floor(now * 1e6) / 1e6;
}

static spk_region *make(spk_moment moment, spk_region_options options)
{
    spk_region *region;
    REQUIRE_OK(spk_region_create("loop", moment, &options, &region));
    REQUIRE_OK(spk_region_add_range(region, "mb", 1, 8, 1));
    region->clock = fake_clock;
    return region;
}

static double valley(int value, int64_t best)
{
    return 1 + 0.5 * fabs((double)(value - best));
}

static void expect(spk_region *region, int64_t size, spk_source source, int value)
{
    spk_region_info info;
    CHECK_OK(spk_region_get_info(region, size, &info));
    test_case("size %d has %d from source %d", (int)size, info.value[0], (int)info.source);
    CHECK(info.source == source && info.value[0] == value);
}

/* One real call, which is fastest with 5. */
static bool call(spk_region *region, int64_t size, double seconds)
{
    spk_run run;
    const spk_status began = spk_region_begin(region, size, &run);
    now += seconds * valley(run.value[0], 5);
    return spk_region_end(region, &run) == SPK_OK && began == SPK_OK && !run.rehearsal;
}

TEST(region, dynamic_settles_on_bodies_shorter_than_a_tick)
{
    spk_region *region = make(SPK_MOMENT_DYNAMIC, (spk_region_options){0});
    bool fine = true;
    for (int i = 0; i < 100000; i++)
        fine &= call(region, 0, 7e-8);
    CHECK(fine);
    expect(region, 0, SPK_SOURCE_MEASURED, 5);
    expect(region, 9, SPK_SOURCE_DEFAULT, 1);
    spk_region_destroy(region);
}

TEST(region, dynamic_is_not_misled_by_changing_sizes)
{
    for (int pattern = 0; pattern < 3; pattern++) {
        spk_region *region = make(SPK_MOMENT_DYNAMIC, (spk_region_options){0});
        for (int i = 0; i < 5000; i++) {
            const int sizes[] = {1024 + i * 389 % 1000, 1024 + i / 5, i < 4 ? 1100 : 2000};
            CHECK(call(region, sizes[pattern], 1e-12 * pow(sizes[pattern], 3)));
        }
        expect(region, 1500, SPK_SOURCE_MEASURED, 5);
        spk_region_destroy(region);
    }
}

TEST(region, threads_share_one_search)
{
    spk_region *region = make(SPK_MOMENT_DYNAMIC, (spk_region_options){0});
    spk_run abandoned;
    CHECK_OK(spk_region_begin(region, 100, &abandoned));
    int failures = 0;
#pragma omp parallel for num_threads(3) reduction(+ : failures)
    for (int i = 0; i < 3000; i++)
        failures += !call(region, 100, 1e-3);
    for (int i = 0; i < 2000; i++)
        failures += !call(region, 100, 1e-3);
    CHECK(failures == 0);
    expect(region, 100, SPK_SOURCE_MEASURED, 5);
    spk_region_destroy(region);
}

TEST(region, faults_are_rejected_and_listed)
{
    spk_region *region =
        make(SPK_MOMENT_DYNAMIC,
             (spk_region_options){.cost = SPK_COST_REPORTED, .search = SPK_SEARCH_EXHAUSTIVE});
    for (int i = 0; i < 40; i++) {
        spk_run run;
        CHECK_OK(spk_region_begin(region, 1, &run));
        const int mb = run.value[0];
        run.cost = mb == 3 ? -(double)INFINITY : mb;
        run.wrong = mb == 1 || (mb == 4 && i >= 20);
        run.unmet = mb == 2;
        CHECK_OK(spk_region_end(region, &run));
        if (i == 19)
            expect(region, 1, SPK_SOURCE_MEASURED, 4);
    }
    expect(region, 1, SPK_SOURCE_MEASURED, 5);
    CU_ASSERT_STRING_EQUAL(spk_region_rejection(region, 0),
                           "loop size=1 mb=1 rejected: a wrong answer");
    CU_ASSERT_PTR_NULL(spk_region_rejection(region, 9));
    spk_region_destroy(region);
}

static int divides(const int *value, int64_t size, void *unused)
{
    (void)unused;
    return size % value[0] == 0;
}

TEST(region, estimates_follow_the_size_and_keep_the_constraint)
{
    spk_region *region = make(SPK_MOMENT_DYNAMIC, (spk_region_options){.cost = SPK_COST_ESTIMATED});
    CHECK_OK(spk_region_constrain(region, divides, NULL));
    static const int largest_divisor[] = {8, 1, 6, 1, 5, 7};
    for (int size = 16; size < 22; size++) {
        spk_run run;
        do {
            CHECK_OK(spk_region_begin(region, size, &run));
            CHECK(size % run.value[0] == 0);
            run.cost = -run.value[0];
            CHECK_OK(spk_region_end(region, &run));
        } while (run.rehearsal);
        CHECK(run.value[0] == largest_divisor[size - 16]);
    }
    spk_region_destroy(region);
}

static void best_is_a_hundredth(spk_run *run, void *unused)
{
    (void)unused;
    now += 1e-3 * valley(run->value[0], run->size / 100);
}

TEST(region, results_serve_the_first_size_at_or_above)
{
    test_folder folder;
    folder_create(&folder);
    test_setenv("SPK_TUNE_PATH", folder.path);
    for (int later = 0; later < 2; later++) {
        spk_region *region = make(SPK_MOMENT_INSTALL, (spk_region_options){0});
        CHECK_OK(spk_region_set_basic(region, "nz", 64));
        if (!later) {
            expect(region, 300, SPK_SOURCE_DEFAULT, 1);
            CHECK_OK(spk_region_tune(region, 200, 700, 200, best_is_a_hundredth, NULL));
        }
        static const int sizes[] = {0, 200, 201, 401, 9999}, values[] = {2, 2, 4, 6, 6};
        for (int i = 0; i < 5; i++)
            expect(region, sizes[i], later ? SPK_SOURCE_RECORD : SPK_SOURCE_MEASURED, values[i]);
        CHECK_OK(spk_region_set_basic(region, "nz", 32));
        expect(region, 200, SPK_SOURCE_DEFAULT, 1);
        spk_region_destroy(region);
        test_setenv("SPK_TUNE_PATH", folder_file(&folder, ".")); /* a new path is read afresh */
    }
    CHECK(strstr(folder_read(&folder, NULL), " region loop+nz.64 ") != NULL);
    folder_remove(&folder);
}

/* 8 is the fastest, but drops a remainder at the second size. */
TEST(region, rehearsals_restore_the_data_and_catch_wrong_answers)
{
    spk_region *region =
        make(SPK_MOMENT_STATIC, (spk_region_options){.search = SPK_SEARCH_EXHAUSTIVE});
    double sum = 1;
    CHECK_OK(spk_region_protect(region, &sum, sizeof sum, SPK_CHECK_DOUBLE));
    CHECK_OK(spk_region_rehearse(region, 16, 20, 4));
    spk_run run;
    do {
        CHECK_OK(spk_region_begin(region, 13, &run));
        sum += (double)(run.value[0] == 8 ? run.size / 8 * 8 : run.size) + 1e-13 * run.value[0];
        now += 1e-3 * valley(run.value[0], 8);
        CHECK_OK(spk_region_end(region, &run));
    } while (run.rehearsal);
    CHECK_AT_MOST(fabs(sum - 14), 1e-9);
    expect(region, 13, SPK_SOURCE_MEASURED, 7);
    spk_region_destroy(region);
}

static void never_converges(spk_run *run, void *unused)
{
    (void)unused;
    run->unmet = 1;
}

TEST(region, a_tune_without_a_winner_fails)
{
    spk_region *region = make(SPK_MOMENT_STATIC, (spk_region_options){0});
    CHECK_STATUS(spk_region_tune(region, 1, 2, 1, never_converges, NULL), SPK_UNSUPPORTED);
    CHECK_MESSAGE("every candidate tried was rejected");
    expect(region, 1, SPK_SOURCE_DEFAULT, 1);
    spk_region_destroy(region);
}

TEST(region, pins_and_names_are_checked)
{
    spk_region *region;
    CHECK_STATUS(spk_region_create("a\"b", SPK_MOMENT_STATIC, NULL, &region), SPK_INVALID_ARGUMENT);
    region = make(SPK_MOMENT_DYNAMIC, (spk_region_options){0});
    CHECK_STATUS(spk_region_add_alternatives(region, "by", "cg,,lu"), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_region_add_list(region, "nb", 2, (int[]){4, 4}), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_region_add_range(region, "nb", 0, INT32_MAX, 1), SPK_TOO_LARGE);
    CHECK_OK(spk_region_add_alternatives(region, "by", "cg, lu"));
    spk_run run;
    test_setenv("SPK_PIN", "loop.mb=9");
    CHECK_STATUS(spk_region_begin(region, 1, &run), SPK_INVALID_ARGUMENT);
    CHECK(run.value[0] == 1 && !run.rehearsal);
    test_setenv("SPK_PIN", "loop.mb=3,loop.by=lu,other.mb=9");
    CHECK_OK(spk_region_begin(region, 1, &run));
    CHECK(run.value[0] == 3 && run.value[1] == 1);
    expect(region, 1, SPK_SOURCE_PIN, 3);
    CHECK_STATUS(spk_region_add_range(region, "late", 1, 2, 1), SPK_INVALID_ARGUMENT);
    spk_region_destroy(region);
}
