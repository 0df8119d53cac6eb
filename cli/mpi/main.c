/* The spk-mpi command. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/mpi/commands.h"
#include "cli/program.h"
#include "lib/mpi/ranks.h"
#include "spkernels/mpi.h"

int main(int argc, char *argv[])
{
    static const command *const commands[] = {
        &solve_command,
        &poisson_command,
        &mpi_wave_command,
        NULL,
    };
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    spki_ranks *ranks;
    if (spki_ranks_create(MPI_COMM_WORLD, &ranks) != SPK_OK) {
        (void)fprintf(stderr, "spk-mpi: %s\n", spk_last_error());
        MPI_Finalize();
        return EXIT_FAILURE;
    }
    program_name = "spk-mpi";
    world = ranks;
    rows_held = &block_of_rows;
    /* So commands print their results without asking which rank they are on. */
    if (!is_first_rank())
        (void)!freopen("/dev/null", "w", stdout);
    const int code = run_program(commands, argc, argv);
    if (spk_mpi_profile_finish(MPI_COMM_WORLD) != SPK_OK && is_first_rank())
        (void)fprintf(stderr, "spk-mpi: %s\n", spk_last_error());
    ranks->ops->destroy(ranks);
    MPI_Finalize();
    return code;
}
