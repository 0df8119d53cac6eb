/* The runner of the tests across ranks: mpirun -n N test-mpi [SUITE | SUITE/TEST]...
 * Every rank runs every test, on MPI_COMM_WORLD. A test fails if it does on any rank. */
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "lib/core/clock.h"
#include "tests/harness.h"

enum { PATIENCE_SECONDS = 10, MOST_SHOWN = 10 };

static MPI_Comm judges; /* apart from whatever a test has left unfinished */
static int rank, passed, failed;
static double began;

static void begin(CU_Test *const test, CU_Suite *const suite)
{
    if (rank == 0)
        printf("  %s/%s ... ", suite->pName, test->pName);
    (void)fflush(stdout);
    began = spki_seconds();
}

/* A rank that left a test early may have left the others waiting for it there. */
static bool failed_anywhere(bool here)
{
    const double deadline = spki_seconds() + PATIENCE_SECONDS;
    int anywhere = here, done = 0;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &anywhere, 1, MPI_INT, MPI_LOR, judges, &request);
    while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
        if (here && spki_seconds() > deadline)
            MPI_Abort(MPI_COMM_WORLD, 1);
        (void)sched_yield();
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return anywhere;
}

static void judge(CU_Test *const test, CU_Suite *const suite, CU_FailureRecord *const failures)
{
    int shown = 0;
    for (const CU_FailureRecord *f = failures; f && shown < MOST_SHOWN; f = f->pNext, shown++)
        (void)fprintf(stderr, "\nrank %d, %s/%s, %s:%u: %s\n", rank, suite->pName, test->pName,
                      f->strFileName, f->uiLineNumber, f->strCondition);
    const bool bad = failed_anywhere(failures != NULL);
    failed += bad;
    passed += !bad;
    if (rank == 0)
        printf("%s (%.2f s)\n", bad ? "FAILED" : "passed", spki_seconds() - began);
}

#ifdef MPICH_VERSION
static void yield(int signal_number)
{
    (void)signal_number;
    (void)sched_yield();
}

/* MPICH cannot be told to yield while it waits, and ranks that share a core would then spend a
 * whole time slice on every message. */
static void keep_yielding(void)
{
    const struct timeval often = {.tv_usec = 50};
    (void)sigaction(SIGALRM, &(struct sigaction){.sa_handler = yield, .sa_flags = SA_RESTART},
                    NULL);
    (void)setitimer(ITIMER_REAL, &(struct itimerval){often, often}, NULL);
}
#endif

int main(int argc, char **argv)
{
    if (!test_select(argc, argv))
        return 2;
    int level, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
#ifdef MPICH_VERSION
    keep_yielding();
#endif
    MPI_Comm_dup(MPI_COMM_WORLD, &judges);
    MPI_Comm_rank(judges, &rank);
    MPI_Comm_size(judges, &size);
    CU_set_test_start_handler(begin);
    CU_set_test_complete_handler(judge);
    CU_run_all_tests();
    if (rank == 0)
        printf("%d passed, %d failed, on %d ranks\n", passed, failed, size);
    CU_cleanup_registry();
    MPI_Comm_free(&judges);
    MPI_Finalize();
    return failed > 0;
}
