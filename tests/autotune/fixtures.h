/* For the tests of tuning: scratch folders, and a region whose costs are made up. */
#ifndef SPKI_TESTS_AUTOTUNE_FIXTURES_H
#define SPKI_TESTS_AUTOTUNE_FIXTURES_H

#include <limits.h>

#include "lib/autotune/contest.h"
#include "lib/autotune/records.h"
#include "tuner/random.h"

typedef struct {
    char path[PATH_MAX / 2];
    char file[PATH_MAX]; /* the last that folder_file() named */
} test_folder;

void folder_create(test_folder *folder);
void folder_remove(test_folder *folder);

/* A NULL name stands for this CPU's results file. */
const char *folder_file(test_folder *folder, const char *name);
void folder_write(test_folder *folder, const char *name, const char *text);

/* The text lasts until the next call. */
const char *folder_read(test_folder *folder, const char *name);

/* A record for this CPU: operation "op", shape "box", the baseline instruction set, reach 2. */
spki_key box_key(int64_t size, int threads);
spki_record box_record(int64_t size, int threads, const char *choices);
spk_status save_record(const char *folder, spki_record record);

/* A run takes `seconds` times each value in its choices: "a=0.5,b=3" takes 1.5 times as long as the
 * default. The values "declines" and "wrong" do that, and a wrong run is ten times as fast. A run
 * gives up at five times `seconds`. */
typedef struct {
    double seconds;
    double noise; /* each turn is up to this fraction slower or faster */
    double drift; /* and this fraction slower than the turn before */
    spki_random random;
    double now, cost;
    bool wrong, checked;
    int turns, unchecked_runs; /* the latter counts runs, after a turn's first, before its check */
    int64_t runs_this_turn;
} fake_work;

spki_region fake_region(fake_work *work);

#endif
