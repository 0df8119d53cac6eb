#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/machine.h"
#include "lib/mpi/ranks.h"
#include "tests/harness.h"

static spki_ranks *join(MPI_Comm comm)
{
    spki_ranks *ranks;
    REQUIRE_OK(spki_ranks_create(comm, &ranks));
    return ranks;
}

TEST(ranks, extremes_keep_order_and_nan)
{
    spki_ranks *r = join(MPI_COMM_WORLD);
    const double last = r->rank == r->size - 1 ? NAN : 1;
    double least[] = {-1.5 - r->rank, r->rank - 0.5, last, -INFINITY};
    double most[] = {-1.5 - r->rank, r->rank - 0.5, -last, INFINITY};
    spki_fold(r, SPKI_LEAST, least, 4);
    spki_fold(r, SPKI_MOST, most, 4);
    CHECK(least[0] == -0.5 - r->size && least[1] == -0.5 && isnan(least[2]) && isinf(least[3]));
    CHECK(most[0] == -1.5 && most[1] == r->size - 1.5 && isnan(most[2]) && isinf(most[3]));
    r->ops->destroy(r);
}

/* MPI changes its algorithm with the length. */
TEST(ranks, sums_that_round_are_the_same_everywhere)
{
    spki_ranks *r = join(MPI_COMM_WORLD);
    for (int count = 1; count <= 10000; count *= 100) {
        double *mine = TEST_ARRAY(double, count), *first = TEST_ARRAY(double, count);
        for (int i = 0; i < count; i++)
            mine[i] = sin(i + 1.0 + r->rank) * exp(5 * r->rank % 7);
        spki_fold(r, SPKI_SUM, mine, count);
        const size_t bytes = (size_t)count * sizeof *mine;
        memcpy(first, mine, bytes);
        spki_broadcast(r, 0, first, bytes);
        CHECK(memcmp(first, mine, bytes) == 0);
    }
    r->ops->destroy(r);
}

TEST(ranks, a_ring_is_counted_and_leaves_the_programs_messages_alone)
{
    spki_ranks *r = join(MPI_COMM_WORLD);
    const int next = (r->rank + 1) % r->size, previous = (r->rank + r->size - 1) % r->size;
    int own = -1, own_got = 0, got = -1, *all = TEST_ARRAY(int, r->size);
    MPI_Request request;
    MPI_Isend(&own, 1, MPI_INT, next, 0, MPI_COMM_WORLD, &request);
    const spki_traffic before = spki_traffic_so_far();
    spki_exchange(r, &(spki_message){next, &r->rank, sizeof got}, 1,
                  &(spki_message){previous, &got, sizeof got}, 1);
    r->ops->gather(r, &got, sizeof got, all);
    const spki_traffic after = spki_traffic_so_far();
    MPI_Recv(&own_got, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(got == previous && own_got == own && all[next] == r->rank);
    CHECK(after.messages == before.messages + 1 && after.bytes == before.bytes + 4);
    CHECK(after.collectives == before.collectives + 1 && after.reductions == before.reductions);
    r->ops->destroy(r);
}

/* Past 128 MiB a message is described as those past 2 GiB must be. */
TEST(ranks, a_long_message_arrives_whole)
{
    spki_ranks *r = join(MPI_COMM_WORLD);
    if (r->size == 2) {
        const int64_t bytes = (1 << 27) + 5;
        char *data = TEST_ARRAY(char, bytes + 1);
        const spki_message message = {1 - r->rank, data, bytes};
        const int sending = r->rank == 0;
        data[0] = data[bytes - 6] = data[bytes - 1] = data[bytes] = (char)sending;
        spki_exchange(r, &message, sending, &message, !sending);
        CHECK(data[0] && data[bytes - 6] && data[bytes - 1] && data[bytes] == sending);
    }
    r->ops->destroy(r);
}

TEST(ranks, one_rank_out_of_memory_fails_all)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    spki_ranks *r;
    test_fail_allocation(rank == 0);
    CHECK_STATUS(spki_ranks_create(MPI_COMM_WORLD, &r), SPK_OUT_OF_MEMORY);
    CHECK(r == NULL);
}

TEST(ranks, an_error_that_mpi_returns_spoils_sums_and_fails_all)
{
    MPI_Comm lenient;
    MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    spki_ranks *r = join(lenient);
    int word = 0;
    spki_exchange(r, &(spki_message){r->size, &word, sizeof word}, r->rank == 0, NULL, 0);
    CHECK(isnan(spki_fold_one(r, SPKI_SUM, 1)));
    CHECK_STATUS(spki_agree(r, SPK_OK), SPK_IO_ERROR);
    CHECK_MESSAGE("MPI failed");
    r->ops->destroy(r);
    MPI_Comm_free(&lenient);
}

static void *join_from_a_thread(void *status)
{
    spki_ranks *r;
    *(spk_status *)status = spki_ranks_create(MPI_COMM_WORLD, &r);
    return NULL;
}

TEST(ranks, unusable_communicators_and_threads_are_refused)
{
    spki_ranks *r;
    CHECK_STATUS(spki_ranks_create(MPI_COMM_NULL, &r), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("MPI_COMM_NULL");

    pthread_t thread;
    spk_status status = SPK_OK;
    REQUIRE(pthread_create(&thread, NULL, join_from_a_thread, &status) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    CHECK(status == SPK_INVALID_ARGUMENT);

    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > 1 && rank < 2) {
        MPI_Comm bridge;
        MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &bridge);
        CHECK_STATUS(spki_ranks_create(bridge, &r), SPK_INVALID_ARGUMENT);
        CHECK_MESSAGE("intercommunicator");
        MPI_Comm_free(&bridge);
    }
}

/* The tests' ranks are unbound, on one machine. */
TEST(ranks, share_the_cores_unless_told_otherwise)
{
    const bool told = getenv("OMP_NUM_THREADS") != NULL;
    spki_ranks *r = join(MPI_COMM_WORLD);
    const int threads = spki_threads_for(r, 0);
    CHECK(threads >= 1 && spki_threads_for(r, 5) == 5);
    CHECK(told || threads == 1 || threads * r->size <= spki_get_topology()->cores);
    r->ops->destroy(r);

    test_setenv("OMP_NUM_THREADS", "already read");
    r = join(MPI_COMM_WORLD);
    CHECK(spki_threads_for(r, 0) == omp_get_max_threads());
    r->ops->destroy(r);
}
