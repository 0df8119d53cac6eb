/* What a rank has of the machine that it shares with others. */
#ifndef SPKI_MPI_NODE_H
#define SPKI_MPI_NODE_H

#include <mpi.h>

/* Collective. How many ranks, this one included, may run on the busiest of its processors. Returns
 * MPI's error code. */
int spki_count_sharers(MPI_Comm comm, int *sharers);

#endif
