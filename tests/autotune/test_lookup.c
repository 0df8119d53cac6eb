#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "tests/autotune/fixtures.h"
#include "tests/forks.h"
#include "tests/harness.h"

static const char *const parameters[] = {"ordering", "factor", "colors"};

static const char *nearest(const spki_record *records, int count, spki_key key)
{
    const spki_record *record = spki_nearest_record(records, count, &key);
    return record ? record->choices : "none";
}

TEST(lookup, the_nearest_record_serves_within_its_reach)
{
    const spki_record r[] = {box_record(1000, 2, "a=1"), box_record(3000, 2, "a=2"),
                             box_record(1900, 16, "a=3")};
    CU_ASSERT_STRING_EQUAL(nearest(r, 3, box_key(499, 2)), "none");
    CU_ASSERT_STRING_EQUAL(nearest(r, 3, box_key(500, 1)), "a=1");
    CU_ASSERT_STRING_EQUAL(nearest(r, 3, box_key(1700, 2)), "a=1");
    CU_ASSERT_STRING_EQUAL(nearest(r, 3, box_key(1900, 5)), "a=2");
    CU_ASSERT_STRING_EQUAL(nearest(r, 3, box_key(3000, 6)), "a=3");
    CU_ASSERT_STRING_EQUAL(nearest(r, 3, box_key(6001, 2)), "none");
    CU_ASSERT_STRING_EQUAL(nearest(r, 3, box_key(1900, 65)), "none");
}

TEST(lookup, another_machine_or_problem_is_not_served)
{
    spki_record r[4];
    for (int i = 0; i < 4; i++)
        r[i] = box_record(1000, 2, "a=1");
    r[0].cpu[0] = r[1].isa[0] = r[2].operation[0] = r[3].shape[0] = '_';
    CU_ASSERT_STRING_EQUAL(nearest(r, 4, box_key(1000, 2)), "none");
}

/* Looks up the three parameters under these settings of the environment. */
static spk_status look_up(const char *pins, const char *path, int64_t size, spki_choice found[3])
{
    const spki_key key = box_key(size, 2);
    REQUIRE(setenv("SPK_PIN", pins, 1) == 0 && setenv("SPK_TUNE_PATH", path, 1) == 0);
    const spk_status status = spki_lookup(&key, 3, parameters, found);
    REQUIRE(unsetenv("SPK_PIN") == 0 && unsetenv("SPK_TUNE_PATH") == 0);
    return status;
}

static bool is(spki_choice choice, spki_origin origin, const char *value)
{
    return choice.origin == origin && strcmp(choice.value, value) == 0;
}

TEST(lookup, pins_come_first_and_then_the_first_folder_that_serves)
{
    test_folder user, site;
    folder_create(&user);
    folder_create(&site);
    CHECK_OK(save_record(user.path, box_record(1500, 2, "ordering=mc,factor=dic")));
    CHECK_OK(save_record(site.path, box_record(1000, 2, "colors=8")));
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/missing::%s:%s", user.path, user.path, site.path);

    spki_choice found[3];
    CHECK_OK(look_up("spmv=crs,factor=ic0", path, 1000, found));
    CU_ASSERT(is(found[0], SPKI_FROM_USER_RESULTS, "mc"));
    CU_ASSERT(is(found[1], SPKI_FROM_PIN, "ic0"));
    CU_ASSERT(is(found[2], SPKI_FROM_DEFAULT, ""));
    CHECK_OK(look_up("", path, 600, found));
    CU_ASSERT(is(found[0], SPKI_FROM_DEFAULT, ""));
    CU_ASSERT(is(found[2], SPKI_FROM_USER_RESULTS, "8"));
    CHECK_OK(look_up("", user.path, 600, found));
    CU_ASSERT(is(found[2], SPKI_FROM_DEFAULT, ""));
    folder_remove(&user);
    folder_remove(&site);
}

TEST(lookup, bad_pins_are_named)
{
    static const char *const cases[][2] = {{"order=mc", "no table \"order\""},
                                           {"mat=crs", "no table \"mat\""},
                                           {"spmv=crs,ordering", "at \"ordering\""},
                                           {"spmv=crs,spmv=ell", "set twice"}};
    spki_choice found[3];
    for (int i = 0; i < SPKI_COUNT(cases); i++) {
        CHECK_STATUS(look_up(cases[i][0], "", 1, found), SPK_INVALID_ARGUMENT);
        CU_ASSERT(strstr(spk_last_error(), "SPK_PIN") && strstr(spk_last_error(), cases[i][1]));
    }
    CHECK_OK(look_up("form=plain", "", 1, found));
}

TEST(lookup, recovers_from_a_damaged_file_and_from_failed_allocations)
{
    test_folder folder;
    spki_choice found[3];
    folder_create(&folder);
    folder_write(&folder, NULL, "spkernels-tuning 1\nnonsense\n");
    CHECK_STATUS(look_up("", folder.path, 1000, found), SPK_BAD_FILE);
    CU_ASSERT(strstr(spk_last_error(), ".tune:2:") != NULL);
    CU_ASSERT_EQUAL(remove(folder.file), 0);
    CHECK_OK(save_record(folder.path, box_record(1000, 2, "colors=8")));
    spk_status status = SPK_OUT_OF_MEMORY;
    for (long nth = 1; status == SPK_OUT_OF_MEMORY; nth++) {
        test_fail_allocation(nth);
        status = look_up("", folder.path, 1000, found);
    }
    CHECK_OK(status);
    CU_ASSERT(is(found[2], SPKI_FROM_USER_RESULTS, "8"));
    folder_remove(&folder);
}

TEST(lookup, threads_share_the_first_reading_of_a_folder)
{
    test_folder folder;
    folder_create(&folder);
    CHECK_OK(save_record(folder.path, box_record(1000, 2, "colors=8")));
    REQUIRE(setenv("SPK_TUNE_PATH", folder.path, 1) == 0);
    int served = 0;
#pragma omp parallel for num_threads(4) reduction(+ : served)
    for (int i = 0; i < 400; i++) {
        const spki_key key = box_key(600 + i, 2);
        spki_choice found[3];
        served += spki_lookup(&key, 3, parameters, found) == SPK_OK &&
                  is(found[2], SPKI_FROM_USER_RESULTS, "8");
    }
    CU_ASSERT_EQUAL(served, 400);
    CU_ASSERT_EQUAL(unsetenv("SPK_TUNE_PATH"), 0);
    folder_remove(&folder);
}

static void look_up_a_box(void)
{
    const spki_key key = box_key(1000, 2);
    spki_choice found[3];
    (void)spki_lookup(&key, 3, parameters, found);
}

TEST(lookup, a_forked_child_finds_the_folders_unlocked)
{
    test_folder folder;
    folder_create(&folder);
    CHECK_OK(save_record(folder.path, box_record(1000, 2, "colors=8")));
    test_setenv("SPK_TUNE_PATH", folder.path);
    CHECK(children_get_through(look_up_a_box));
    folder_remove(&folder);
}

TEST(lookup, a_record_on_trial_hides_the_environment)
{
    const spki_record trial = box_record(1000, 2, "factor=ssor");
    spki_choice found[3];
    spki_lookup_only(&trial);
    CHECK_OK(look_up("ordering=mc,nonsense", "/dev/null", 1000, found));
    spki_lookup_only(NULL);
    CU_ASSERT(is(found[0], SPKI_FROM_DEFAULT, ""));
    CU_ASSERT(is(found[1], SPKI_FROM_USER_RESULTS, "ssor"));
}
