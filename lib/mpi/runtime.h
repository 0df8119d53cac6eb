/* What the program's MPI allows this thread, and what its rank has of the machine. */
#ifndef SPKI_MPI_RUNTIME_H
#define SPKI_MPI_RUNTIME_H

#include <mpi.h>
#include <stdbool.h>

#include "spkernels/status.h"

bool spki_mpi_is_running(void);

/* Not collective, since what fails here leaves no way to tell the others. */
spk_status spki_check_communicator(MPI_Comm comm);

/* The threads that this rank should run unless told, and the most that it may. Collective. Returns
 * MPI's error code. */
int spki_find_rank_threads(MPI_Comm comm, int *usual, int *most);

#endif
