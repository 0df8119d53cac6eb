/* The duplicate keeps the program's error handler, so the program decides whether a failure of MPI
 * ends the job. If the call returns instead, the fault is kept: it turns this rank's part of every
 * later sum into NaN, and fails every later spki_agree(). */
#include "lib/mpi/ranks.h"

#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/mpi/runtime.h"
#include "lib/profile/phase.h"

enum { TAG = 0, PIECE = 1 << 27 /* items that are safe to count in an int, even as bytes */ };

typedef struct {
    MPI_Request *requests;
    int started, finished;
} queue;

typedef struct transport {
    spki_ranks ranks;
    struct transport *self; /* not const, as the handle is to its users */
    MPI_Comm comm;
    queue sends, receives;
    char fault[MPI_MAX_ERROR_STRING];
} transport;

static _Thread_local spki_traffic traffic;

static transport *transport_of(const spki_ranks *ranks)
{
    return ((const transport *)ranks)->self;
}

static void note(transport *t, int code)
{
    int length;
    if (code == MPI_SUCCESS || t->ranks.fault)
        return;
    MPI_Error_string(code, t->fault, &length);
    t->ranks.fault = t->fault;
}

/* Any number of bytes, in the terms of MPI's int counts. */
typedef struct {
    int count;
    MPI_Datatype type;
} extent;

static extent describe(transport *t, int64_t bytes)
{
    if (bytes <= PIECE)
        return (extent){(int)bytes, MPI_BYTE};
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE}, whole = MPI_DATATYPE_NULL;
    const int counts[] = {(int)(bytes / PIECE), (int)(bytes % PIECE)};
    const MPI_Aint starts[] = {0, bytes - counts[1]};
    note(t, MPI_Type_contiguous(PIECE, MPI_BYTE, &types[0]));
    note(t, MPI_Type_create_struct(2, counts, starts, types, &whole));
    note(t, MPI_Type_commit(&whole));
    note(t, MPI_Type_free(&types[0]));
    return (extent){1, whole};
}

/* MPI keeps the type for as long as a message under way needs it. */
static void forget(transport *t, extent e)
{
    if (e.type != MPI_BYTE)
        note(t, MPI_Type_free(&e.type));
}

/* Makes the bits of doubles compare as integers in the same order, and back again. */
static void flip_negatives(double values[], int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        int64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        bits ^= bits < 0 ? INT64_MAX : 0;
        memcpy(&values[i], &bits, sizeof bits);
    }
}

static void reduce(transport *t, double values[], int64_t count, MPI_Datatype type, MPI_Op op)
{
    for (int64_t done = 0; done < count; done += PIECE) {
        const int now = count - done < PIECE ? (int)(count - done) : PIECE;
        note(t, MPI_Allreduce(MPI_IN_PLACE, values + done, now, type, op, t->comm));
    }
}

static void spoil_if_faulty(const transport *t, double values[], int64_t count)
{
    for (int64_t i = 0; t->ranks.fault && i < count; i++)
        values[i] = NAN;
}

/* The standard requires that all ranks get identical results from MPI_Allreduce. But it does not
 * say what the least of a NaN and a number is, or of two zeros, so extremes go as integers. */
static void fold(const spki_ranks *ranks, spki_fold_kind kind, double values[], int64_t count)
{
    SPKI_PHASE("mpi reduce");
    transport *t = transport_of(ranks);
    traffic.reductions++;
    spki_count_traffic((spki_sent){.reductions = 1});
    if (kind == SPKI_SUM) {
        spoil_if_faulty(t, values, count);
        reduce(t, values, count, MPI_DOUBLE, MPI_SUM);
        spoil_if_faulty(t, values, count);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i]))
            values[i] = copysign(NAN, kind == SPKI_LEAST ? -1 : 1);
    flip_negatives(values, count);
    reduce(t, values, count, MPI_INT64_T, kind == SPKI_LEAST ? MPI_MIN : MPI_MAX);
    flip_negatives(values, count);
}

static void broadcast(const spki_ranks *ranks, int root, void *data, size_t bytes)
{
    SPKI_PHASE("mpi broadcast");
    transport *t = transport_of(ranks);
    traffic.collectives++;
    const extent e = describe(t, (int64_t)bytes);
    note(t, MPI_Bcast(data, e.count, e.type, root, t->comm));
    forget(t, e);
}

static void gather(const spki_ranks *ranks, const void *mine, size_t bytes, void *all)
{
    SPKI_PHASE("mpi gather");
    transport *t = transport_of(ranks);
    traffic.collectives++;
    const extent e = describe(t, (int64_t)bytes);
    note(t, MPI_Allgather(mine, e.count, e.type, all, e.count, e.type, t->comm));
    forget(t, e);
}

static MPI_Request *next_request(queue *q)
{
    q->requests[q->started] = MPI_REQUEST_NULL;
    return &q->requests[q->started++];
}

static void start_sends(const spki_ranks *ranks, const spki_message messages[], int count)
{
    transport *t = transport_of(ranks);
    for (int i = 0; i < count; i++) {
        const spki_message *m = &messages[i];
        const extent e = describe(t, m->bytes);
        note(t,
             MPI_Isend(m->data, e.count, e.type, m->rank, TAG, t->comm, next_request(&t->sends)));
        forget(t, e);
        traffic.messages++;
        traffic.bytes += m->bytes;
        spki_count_traffic((spki_sent){.messages = 1, .bytes = m->bytes});
    }
}

static void start_receives(const spki_ranks *ranks, const spki_message messages[], int count)
{
    transport *t = transport_of(ranks);
    for (int i = 0; i < count; i++) {
        const spki_message *m = &messages[i];
        const extent e = describe(t, m->bytes);
        MPI_Request *request = next_request(&t->receives);
        note(t, MPI_Irecv(m->data, e.count, e.type, m->rank, TAG, t->comm, request));
        forget(t, e);
    }
}

static void drain(transport *t, queue *q)
{
    if (q->started == 0)
        return;
    SPKI_PHASE("mpi wait");
    for (int i = q->finished; i < q->started; i++)
        note(t, MPI_Wait(&q->requests[i], MPI_STATUS_IGNORE));
    q->started = q->finished = 0;
}

static void await_sends(const spki_ranks *ranks)
{
    transport *t = transport_of(ranks);
    drain(t, &t->sends);
}

static void await_receives(const spki_ranks *ranks)
{
    transport *t = transport_of(ranks);
    drain(t, &t->receives);
}

/* Testing one unfinished request moves them all on. */
static void advance(transport *t, queue *q)
{
    for (int done = 1; done && q->finished < q->started; q->finished += done != 0)
        note(t, MPI_Test(&q->requests[q->finished], &done, MPI_STATUS_IGNORE));
}

static void poll_messages(const spki_ranks *ranks)
{
    transport *t = transport_of(ranks);
    advance(t, &t->receives);
    advance(t, &t->sends);
}

static void destroy(spki_ranks *ranks)
{
    transport *t = transport_of(ranks);
    if (spki_mpi_is_running())
        MPI_Comm_free(&t->comm);
    free(t);
}

static const spki_ranks_ops ops = {.fold = fold,
                                   .broadcast = broadcast,
                                   .gather = gather,
                                   .send = start_sends,
                                   .receive = start_receives,
                                   .await_sends = await_sends,
                                   .await_receives = await_receives,
                                   .poll = poll_messages,
                                   .destroy = destroy};

/* Ranks wait for the slowest, so all take the least share, and then one tuned choice suits all. */
static void choose_threads(transport *t)
{
    int usual, most;
    note(t, spki_find_rank_threads(t->comm, &usual, &most));
    double limits[] = {usual, most};
    fold(&t->ranks, SPKI_LEAST, limits, SPKI_COUNT(limits));
    t->ranks.default_threads = (int)limits[0];
    t->ranks.most_threads = (int)limits[1];
}

spk_status spki_ranks_create(MPI_Comm comm, spki_ranks **out)
{
    *out = NULL;
    spk_status status = spki_check_communicator(comm);
    if (status != SPK_OK)
        return status;

    /* On the stack at first, so that a rank with no memory can say so. */
    transport first = {.ranks.ops = &ops, .self = &first};
    note(&first, MPI_Comm_dup(comm, &first.comm));
    if (first.ranks.fault)
        return SPKI_FAIL(SPK_IO_ERROR, "MPI cannot duplicate the communicator: %s", first.fault);
    MPI_Comm_rank(first.comm, &first.ranks.rank);
    MPI_Comm_size(first.comm, &first.ranks.size);
    choose_threads(&first);
    const size_t size = (size_t)first.ranks.size;
    transport *t = spki_alloc(1, sizeof *t + 2 * size * sizeof(MPI_Request));
    status = spki_agree(&first.ranks, t ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK) {
        MPI_Comm_free(&first.comm);
        free(t);
        return status;
    }
    *t = first;
    t->self = t;
    t->sends.requests = (MPI_Request *)(t + 1);
    t->receives.requests = t->sends.requests + size;
    *out = &t->ranks;
    return SPK_OK;
}

MPI_Comm spki_comm_of(const spki_ranks *ranks)
{
    return transport_of(ranks)->comm;
}

spki_traffic spki_traffic_so_far(void)
{
    return traffic;
}
