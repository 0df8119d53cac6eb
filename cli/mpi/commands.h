/* The commands of spk-mpi. Every rank runs them, on MPI_COMM_WORLD. */
#ifndef SPK_CLI_MPI_COMMANDS_H
#define SPK_CLI_MPI_COMMANDS_H

#include "cli/command.h"
#include "cli/rows.h"

extern const command mpi_wave_command;

/* With this, solve_command and poisson_command serve as they are. */
extern const row_holder block_of_rows;

#endif
