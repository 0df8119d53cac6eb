/* A snapshot that all ranks write to one file through MPI-IO, whole or not at all. */
#ifndef SPK_CLI_MPI_SNAPSHOT_H
#define SPK_CLI_MPI_SNAPSHOT_H

#include "cli/wave/platform.h"
#include "spkernels/mpi.h"

/* Fails unless every rank could write there. Leaves nothing behind. */
spk_status check_shared_snapshot(const char *path);

spk_status save_shared_snapshot(const char *path, const results *r, int number,
                                const spk_wave_block *own);

#endif
