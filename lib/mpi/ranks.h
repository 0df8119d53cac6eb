/* spki_ranks on MPI. For the threads that a rank should use, see spki_threads_for(). */
#ifndef SPKI_MPI_RANKS_H
#define SPKI_MPI_RANKS_H

#include <mpi.h>

#include "lib/core/ranks.h"

/* Collective, and all get the same status, except when MPI cannot be used at all: it is not
 * running, the communicator is null or an intercommunicator, or this thread may not call it.
 * Release with ops->destroy(), which is collective too, and harmless after MPI_Finalize(). */
spk_status spki_ranks_create(MPI_Comm comm, spki_ranks **out);

/* The private duplicate. The transport's own messages have the tag 0. */
MPI_Comm spki_comm_of(const spki_ranks *ranks);

typedef struct {
    int64_t messages, bytes; /* sent to neighbours */
    int64_t reductions;      /* calls of fold */
    int64_t collectives;     /* broadcasts and gathers */
} spki_traffic;

/* What the calling thread has done so far, through all its handles. */
spki_traffic spki_traffic_so_far(void);

#endif
