#include "lib/mpi/runtime.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>

#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "lib/core/team.h"

bool spki_mpi_is_running(void)
{
    int began = 0, ended = 0;
    MPI_Initialized(&began);
    MPI_Finalized(&ended);
    return began && !ended;
}

spk_status spki_check_communicator(MPI_Comm comm)
{
    if (!spki_mpi_is_running())
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "MPI is not running: call between MPI_Init_thread() and MPI_Finalize()");
    int level, is_main, is_inter = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    if (!is_main && level < MPI_THREAD_SERIALIZED)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "only the thread that started MPI may call it, "
                                               "below the level MPI_THREAD_SERIALIZED");
    if (comm == MPI_COMM_NULL)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the communicator is MPI_COMM_NULL");
    if (MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the communicator is not valid");
    if (is_inter)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the communicator is an intercommunicator");
    return SPK_OK;
}

/* How many ranks, this one included, may run on the busiest of its processors. */
static int count_sharers(MPI_Comm comm, int *sharers)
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

int spki_find_rank_threads(MPI_Comm comm, int *usual, int *most)
{
    int level, sharers, threads = spki_threads_on_offer(0);
    const int code = count_sharers(comm, &sharers);
    if (threads > 1 && !getenv("OMP_NUM_THREADS")) {
        const int share = spki_get_topology()->cores / sharers;
        threads = share < threads ? share : threads;
    }
    MPI_Query_thread(&level);
    *usual = threads > 1 ? threads : 1;
    *most = level >= MPI_THREAD_FUNNELED ? INT_MAX : 1;
    return code;
}
