#include "tests/autotune/fixtures.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/autotune/folder.h"
#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "tests/harness.h"

void folder_create(test_folder *folder)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder->path, sizeof folder->path, "%s/spk-tune-XXXXXX",
                   parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder->path));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void folder_remove(test_folder *folder)
{
    CU_ASSERT_EQUAL(nftw(folder->path, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

const char *folder_file(test_folder *folder, const char *name)
{
    (void)snprintf(folder->file, sizeof folder->file, "%s/%s%s", folder->path,
                   name ? name : spki_cpu_model(), name ? "" : ".tune");
    return folder->file;
}

void folder_write(test_folder *folder, const char *name, const char *text)
{
    FILE *file = fopen(folder_file(folder, name), "w");
    REQUIRE(file);
    CU_ASSERT(fputs(text, file) >= 0);
    CU_ASSERT_EQUAL(fclose(file), 0);
}

const char *folder_read(test_folder *folder, const char *name)
{
    static char text[16384];
    FILE *file = fopen(folder_file(folder, name), "r");
    REQUIRE(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);
    return text;
}

spki_key box_key(int64_t size, int threads)
{
    return (spki_key){"op", "box", size, threads, spki_isa_baseline};
}

spki_record box_record(int64_t size, int threads, const char *choices)
{
    const spki_key key = box_key(size, threads);
    spki_record record = spki_record_for(&key, 2);
    (void)snprintf(record.choices, sizeof record.choices, "%s", choices);
    return record;
}

spk_status save_record(const char *folder, spki_record record)
{
    return spki_save_to_folder(folder, &(spki_results){.records = &record, .count = 1});
}

static spk_status fake_prepare(void *data, const char *choices)
{
    fake_work *work = data;
    work->cost = work->seconds * pow(1 + work->drift, work->turns++) *
                 (1 + spki_random_between(&work->random, -work->noise, work->noise));
    work->wrong = work->checked = false;
    work->runs_this_turn = 0;
    for (spki_setting choice; spki_next_setting(&choices, &choice);) {
        if (strcmp(choice.value, "declines") == 0)
            return SPKI_FAIL(SPK_UNSUPPORTED, "not this problem");
        const bool wrong = strcmp(choice.value, "wrong") == 0;
        work->cost *= wrong ? 0.1 : strtod(choice.value, NULL);
        work->wrong |= wrong;
    }
    return SPK_OK;
}

static spk_status fake_run(void *data)
{
    fake_work *work = data;
    work->unchecked_runs += work->runs_this_turn++ > 0 && !work->checked;
    work->now += fmin(work->cost, 5 * work->seconds);
    return work->cost > 5 * work->seconds ? SPK_STOPPED : SPK_OK;
}

static spk_status fake_check(void *data)
{
    fake_work *work = data;
    work->checked = true;
    return work->wrong ? SPKI_FAIL(SPK_UNSUPPORTED, "off by one") : SPK_OK;
}

/* It ticks in microseconds, so that shorter runs can be timed only in batches. */
static double fake_clock(void *data)
{
    return ceil(((const fake_work *)data)->now * 1e6) / 1e6;
}

spki_region fake_region(fake_work *work)
{
    return (spki_region){.key = box_key(1000, 2),
                         .data = work,
                         .prepare = fake_prepare,
                         .run = fake_run,
                         .check = fake_check,
                         .clock = fake_clock};
}
