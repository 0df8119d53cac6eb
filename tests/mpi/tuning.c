#include "tests/mpi/tuning.h"

#include <mpi.h>
#include <stdlib.h>

#include "lib/autotune/folder.h"
#include "tests/harness.h"

place my_place(void)
{
    place p;
    MPI_Comm_rank(MPI_COMM_WORLD, &p.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &p.size);
    p.is_last = p.rank == p.size - 1;
    return p;
}

void open_common_folder(test_folder *folder)
{
    if (my_place().rank == 0)
        folder_create(folder);
    MPI_Bcast(folder->path, sizeof folder->path, MPI_CHAR, 0, MPI_COMM_WORLD);
    test_setenv("SPK_TUNE_PATH", folder->path);
}

void remove_common_folder(test_folder *folder)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (my_place().rank == 0)
        folder_remove(folder);
}

spki_record only_record(const test_folder *folder)
{
    spki_results results = {0};
    REQUIRE_OK(spki_load_folder(folder->path, &results));
    REQUIRE(results.count == 1);
    const spki_record record = results.records[0];
    free(results.records);
    return record;
}

void forget_records(test_folder *folder)
{
    test_setenv("SPK_TUNE_PATH", folder_file(folder, "."));
}
