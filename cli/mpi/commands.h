/* The commands of spk-mpi. Every rank runs them, on MPI_COMM_WORLD. */
#ifndef SPK_CLI_MPI_COMMANDS_H
#define SPK_CLI_MPI_COMMANDS_H

#include "cli/command.h"

extern const command mpi_solve_command, mpi_poisson_command, mpi_wave_command;

#endif
