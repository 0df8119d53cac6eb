/* Regions whose bodies only advance a made-up clock. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static int has_the_sizes_parity(const int *value, int64_t size, void *unused)
{
    (void)unused;
    return (size + value[0]) % 2 == 0;
}

TEST(region, dynamic_outlasts_sizes_that_forbid_its_candidates)
{
    for (int period = 2; period <= 1000; period *= 500) {
        spk_region *region = make(SPK_MOMENT_DYNAMIC, (spk_region_options){0});
        CHECK_OK(spk_region_constrain(region, has_the_sizes_parity, NULL));
        bool fine = true;
        for (int i = 0; i < 500; i++)
            fine &= call(region, i % period ? 1001 : 1000, 1e-3);
        CHECK(fine);
        if (period > 2)
            expect(region, 1001, SPK_SOURCE_MEASURED, 5);
        spk_region_destroy(region);
    }
}

TEST(region, every_search_finds_a_bowls_bottom_with_one_run_a_call)
{
    for (int i = 0; i < 3 * (SPK_SEARCH_DSPLINE + 1); i++) {
        const spk_region_options options = {.cost = (spk_cost)(i % 3),
                                            .search = (spk_search)(i / 3)};
        spk_region *region = make(SPK_MOMENT_DYNAMIC, options);
        CHECK_OK(spk_region_set_samples(region, 3, (int[]){2, 4, 8}));
        int runs = 0;
        for (int calls = 0; calls < 200; calls++) {
            spk_run run;
            do {
                REQUIRE_OK(spk_region_begin(region, 1, &run));
                run.cost = 1 + pow(run.value[0] - 6, 2);
                now += 1e-3 * run.cost;
                runs += !(run.rehearsal && options.cost == SPK_COST_ESTIMATED);
                REQUIRE_OK(spk_region_end(region, &run));
            } while (run.rehearsal);
        }
        CHECK(runs == 200);
        expect(region, 1, SPK_SOURCE_MEASURED, 6);
        spk_region_destroy(region);
    }
}

static void reports_its_value(spk_run *run, void *unused)
{
    (void)unused;
    run->cost = 0.5 * run->value[0];
    run->unmet = run->value[0] == 4;
}

TEST(region, the_trace_shows_least_squares_at_its_samples)
{
    spk_region *region =
        make(SPK_MOMENT_STATIC, (spk_region_options){.cost = SPK_COST_REPORTED,
                                                     .search = SPK_SEARCH_LEAST_SQUARES,
                                                     .trace = 1});
    CHECK_OK(spk_region_set_samples(region, 3, (int[]){3, 4, 7}));
    FILE *trace = tmpfile();
    const int errors = dup(STDERR_FILENO);
    REQUIRE(trace && errors >= 0 && dup2(fileno(trace), STDERR_FILENO) >= 0);
    CHECK_OK(spk_region_tune(region, 9, 9, 1, reports_its_value, NULL));
    CHECK(dup2(errors, STDERR_FILENO) >= 0 && close(errors) == 0);
    char text[256] = "";
    CHECK(pread(fileno(trace), text, sizeof text - 1, 0) > 0 && fclose(trace) == 0);
    CU_ASSERT_STRING_EQUAL(text, "loop size=9 mb=1 cost=0.5\n"
                                 "loop size=9 mb=3 cost=1.5\n"
                                 "loop size=9 mb=4 rejected: the condition is not met\n"
                                 "loop size=9 mb=7 cost=3.5\n");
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
    double sum = -5;
    CHECK_OK(spk_region_protect(region, &sum, sizeof sum, SPK_CHECK_DOUBLE));
    CHECK_OK(spk_region_rehearse(region, 16, 20, 4));
    sum = 1; /* what the program writes before the loop is not lost */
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

static void begins_its_own_region(spk_run *run, void *region)
{
    spk_run inner;
    CHECK_STATUS(spk_region_begin(region, 1, &inner), SPK_INVALID_ARGUMENT);
    CHECK(!inner.rehearsal && spk_region_end(region, &inner) == SPK_OK);
    now += 1e-2 * valley(run->value[0], 5);
}

TEST(region, rehearsals_do_not_nest)
{
    spk_region *region = make(SPK_MOMENT_STATIC, (spk_region_options){0});
    CHECK_OK(spk_region_tune(region, 1, 1, 1, begins_its_own_region, region));
    expect(region, 1, SPK_SOURCE_MEASURED, 5);
    spk_region_destroy(region);
}

/* Adds one to *sum, and returns the first failure. */
static spk_status add_one(spk_region *region, double *sum)
{
    spk_status status = SPK_OK;
    spk_run run;
    do {
        const spk_status began = spk_region_begin(region, 1, &run);
        *sum += 1;
        run.cost = -run.value[0];
        run.wrong = run.value[0] == 2;
        const spk_status ended = spk_region_end(region, &run);
        if (status == SPK_OK)
            status = began == SPK_OK ? ended : began;
    } while (run.rehearsal);
    return status;
}

static spk_status use_a_region(spk_moment moment)
{
    enum { CALLS = 4 };
    spk_region *region;
    double sum = 0;
    int calls = 0;
    spk_status status = spk_region_create(
        "loop", moment, &(spk_region_options){.cost = SPK_COST_REPORTED}, &region);
    if (status == SPK_OK)
        status = spk_region_add_alternatives(region, "by", "a,b,c");
    if (status == SPK_OK && moment == SPK_MOMENT_STATIC &&
        (status = spk_region_protect(region, &sum, sizeof sum, SPK_CHECK_BITS)) == SPK_OK)
        status = spk_region_rehearse(region, 1, 2, 1);
    for (; status == SPK_OK && calls < CALLS; calls++)
        status = add_one(region, &sum);
    CHECK(sum == calls);
    spk_region_destroy(region);
    return status;
}

TEST(region, any_allocation_may_fail_and_the_body_still_counts_once)
{
    for (int moment = SPK_MOMENT_STATIC; moment <= SPK_MOMENT_DYNAMIC; moment++) {
        test_fail_allocation(0);
        REQUIRE_OK(use_a_region((spk_moment)moment));
        for (long nth = test_allocation_count(); nth > 0; nth--) {
            test_case("allocation %ld at moment %d", nth, moment);
            test_fail_allocation(nth);
            const spk_status status = use_a_region((spk_moment)moment);
            CHECK(status == (test_allocation_count() < nth ? SPK_OK : SPK_OUT_OF_MEMORY));
        }
    }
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
    test_setenv("SPK_PIN", "loop.nb=3");
    CHECK_STATUS(spk_region_begin(region, 1, &run), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("no parameter loop.nb");
    test_setenv("SPK_PIN", "loop.mb=3,loop.by=lu,other.mb=9");
    CHECK_OK(spk_region_begin(region, 1, &run));
    CHECK(run.value[0] == 3 && run.value[1] == 1);
    expect(region, 1, SPK_SOURCE_PIN, 3);
    CHECK_STATUS(spk_region_add_range(region, "late", 1, 2, 1), SPK_INVALID_ARGUMENT);
    spk_region_destroy(region);
}
