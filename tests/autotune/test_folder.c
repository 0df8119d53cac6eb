#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/autotune/folder.h"
#include "lib/core/memory.h"
#include "tests/autotune/fixtures.h"
#include "tests/harness.h"

#define HEADING "spkernels-tuning 1\n"
#define KEY "Other-CPU neon spmv stencil "

TEST(folder, a_new_record_replaces_only_what_it_supersedes)
{
    test_folder folder;
    folder_create(&folder);
    folder_write(&folder, NULL, HEADING "\n  # note\r\n" KEY "2\t1000 500 2000 80 spmv=ell\r\n");
    folder_write(&folder, "notes.txt", "not results");
    const spki_record saved[] = {box_record(1000, 2, "a=old"), box_record(4000, 2, ""),
                                 box_record(1000, 1, "a=1,b=2"), box_record(1100, 2, "a=new")};
    for (int i = 0; i < 4; i++)
        CHECK_OK(save_record(folder.path, saved[i]));

    spki_results all = {0};
    CHECK_OK(spki_load_folder(folder.path, &all));
    REQUIRE(all.count == 4);
    CU_ASSERT_STRING_EQUAL(all.records[0].cpu, "Other-CPU");
    CU_ASSERT_EQUAL(all.records[0].percent, 80);
    for (int i = 1; i < 4; i++) {
        const spki_record *r = &all.records[i];
        CU_ASSERT(spki_record_is_for(r, spki_isa_baseline) && r->threads == saved[i].threads);
        CU_ASSERT(r->smallest == saved[i].smallest && r->largest == saved[i].largest);
        CU_ASSERT_STRING_EQUAL(r->choices, saved[i].choices);
    }
    free(all.records);
    folder_remove(&folder);
}

TEST(folder, a_damaged_file_is_reported_by_line_and_kept)
{
    static const char *const cases[][2] = {
        {"", ":1: the file is empty"},
        {"tuning 1\n", ":1: a results file starts with"},
        {"spkernels-tuning 2\n", ":1: the format is version 2"},
        {HEADING "#\n" KEY "2 10 5 20 80 spmv=el", ":3: the line is cut short"},
        {HEADING KEY "0 10 5 20 80 default\n", ":2: threads must be"},
        {HEADING KEY "2 99999999999999999999 5 20 80 default\n", ":2: size must be"},
        {HEADING KEY "2 10 11 20 80 default\n", ":2: smallest must be"},
        {HEADING KEY "2 10 5 9 80 default\n", ":2: largest must be"},
        {HEADING KEY "2 10 5 20 0.8 default\n", ":2: percent must be"},
        {HEADING KEY "2 10 5 20 80\n", ":2: a record must end in"},
        {HEADING KEY "2 10 5 20 80 a=b c=d\n", ":2: a record must end in"},
        {HEADING KEY "2 10 5 20 80 a=b\"\n", ":2: expected table=name"},
        {HEADING "x\"y neon spmv stencil 2 10 5 20 80 default\n", ":2: cpu must be"},
    };
    test_folder folder;
    folder_create(&folder);
    for (int i = 0; i < SPKI_COUNT(cases); i++) {
        folder_write(&folder, NULL, cases[i][0]);
        CHECK_STATUS(save_record(folder.path, box_record(1000, 2, "")), SPK_BAD_FILE);
        CU_ASSERT(strstr(spk_last_error(), folder.file) && strstr(spk_last_error(), cases[i][1]));
        CU_ASSERT_STRING_EQUAL(folder_read(&folder, NULL), cases[i][0]);
    }
    folder_remove(&folder);
}

TEST(folder, jobs_that_share_one_lose_nothing)
{
    enum { JOBS = 20 };
    test_folder folder;
    folder_create(&folder);
    const char *inner = folder_file(&folder, "made-on-demand");
    int saved = 0;
#pragma omp parallel for num_threads(4) reduction(+ : saved)
    for (int job = 1; job <= JOBS; job++)
        saved += save_record(inner, box_record(1000, job, "")) == SPK_OK;
    spki_results all = {0};
    CHECK_OK(spki_load_folder(inner, &all));
    CU_ASSERT(saved == JOBS && all.count == JOBS);
    free(all.records);
    folder_remove(&folder);
}

static void print_nothing(FILE *file, const spki_results *results)
{
    (void)file, (void)results;
}

TEST(folder, a_failed_write_keeps_the_old_file)
{
    test_folder folder;
    folder_create(&folder);
    folder_write(&folder, "kept", "old");
    CU_ASSERT_EQUAL(mkdir(folder_file(&folder, "kept.new"), 0700), 0);
    CHECK_STATUS(spki_replace_file(folder_file(&folder, "kept"), print_nothing, NULL),
                 SPK_IO_ERROR);
    CU_ASSERT_STRING_EQUAL(folder_read(&folder, "kept"), "old");
    CHECK_STATUS(save_record(folder.file, box_record(1, 1, "")), SPK_IO_ERROR);
    CHECK_STATUS(spki_load_folder(folder.file, &(spki_results){0}), SPK_IO_ERROR);
    folder_remove(&folder);
}
