#include "lib/mpi/node.h"

#include <sched.h>
#include <stdbool.h>

int spki_count_sharers(MPI_Comm comm, int *sharers)
{
    /* The mask is unknown only on a machine too large for it. Then all are taken to share. */
    cpu_set_t mask;
    const bool known = sched_getaffinity(0, sizeof mask, &mask) == 0;
    int mine[CPU_SETSIZE], all[CPU_SETSIZE];
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        mine[cpu] = !known || CPU_ISSET(cpu, &mask);

    *sharers = 1;
    MPI_Comm node;
    int code = MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Allreduce(mine, all, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    for (int cpu = 0; code == MPI_SUCCESS && cpu < CPU_SETSIZE; cpu++)
        if (mine[cpu] && all[cpu] > *sharers)
            *sharers = all[cpu];
    MPI_Comm_free(&node);
    return code;
}
