/* What the tests of tuning and profiling across ranks share. */
#ifndef SPKI_TESTS_MPI_TUNING_H
#define SPKI_TESTS_MPI_TUNING_H

#include "tests/autotune/fixtures.h"

typedef struct {
    int rank, size;
    bool is_last;
} place;

place my_place(void);

/* Collective. One folder for all ranks, which becomes SPK_TUNE_PATH. */
void open_common_folder(test_folder *folder);
void remove_common_folder(test_folder *folder);

/* The one record in it. */
spki_record only_record(const test_folder *folder);

/* Makes the next look-up read the folder again, as a new run would. */
void forget_records(test_folder *folder);

#endif
