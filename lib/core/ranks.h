/* The processes that share a handle. The core knows MPI by this table alone.
 *
 * Every call is collective, is made by the thread that called the library, and cannot fail once
 * its arguments exist. So a rank that fails must say so, with spki_agree(), before the next one.
 * The functions below take NULL for a process on its own. */
#ifndef SPKI_CORE_RANKS_H
#define SPKI_CORE_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/core/status.h"

typedef enum { SPKI_SUM, SPKI_LEAST, SPKI_MOST } spki_fold_kind;

typedef struct {
    int rank; /* at the other end */
    void *data;
    int64_t bytes;
} spki_message;

typedef struct spki_ranks spki_ranks;

typedef struct {
    void (*fold)(const spki_ranks *ranks, spki_fold_kind kind, double values[], int64_t count);
    void (*broadcast)(const spki_ranks *ranks, int root, void *data, size_t bytes);

    /* Each rank's `bytes`, in order of rank, to every rank. */
    void (*gather)(const spki_ranks *ranks, const void *mine, size_t bytes, void *all);

    /* Between neighbours, and so not collective. Each starts messages, of which those between two
     * ranks arrive in order. Their data is the transport's until the wait for them returns. At most
     * one to and one from each other rank may be under way. */
    void (*send)(const spki_ranks *ranks, const spki_message messages[], int count);
    void (*receive)(const spki_ranks *ranks, const spki_message messages[], int count);
    void (*await_sends)(const spki_ranks *ranks);
    void (*await_receives)(const spki_ranks *ranks);

    /* Lets messages move on, from within a long computation. */
    void (*poll)(const spki_ranks *ranks);

    void (*destroy)(spki_ranks *ranks);
} spki_ranks_ops;

struct spki_ranks {
    const spki_ranks_ops *ops;
    int rank, size;
    int default_threads, most_threads; /* the same on every rank */
    const char *fault;                 /* what MPI said if a call has ever failed, or NULL */
};

/* The threads for a handle whose options ask for `requested`. Zero becomes this rank's share of the
 * cores, unless OMP_NUM_THREADS is set. If MPI was started without threads it is always 1. For a
 * process on its own it is `requested`, even zero. */
int spki_threads_for(const spki_ranks *ranks, int requested);

static inline bool spki_is_first(const spki_ranks *ranks)
{
    return !ranks || ranks->rank == 0;
}

/* In place. Every rank gets the same bits, and NaN if any rank gives one. */
void spki_fold(const spki_ranks *ranks, spki_fold_kind kind, double values[], int64_t count);
double spki_fold_one(const spki_ranks *ranks, spki_fold_kind kind, double value);

void spki_broadcast(const spki_ranks *ranks, int root, void *data, size_t bytes);

/* The sum of the lower ranks' counts. */
spk_status spki_sum_before(const spki_ranks *ranks, int64_t count, int64_t *before);

/* Returns once all the messages have gone and come. `ranks` is not NULL. */
void spki_exchange(const spki_ranks *ranks, const spki_message out[], int sends,
                   const spki_message in[], int receives);

/* Gives every rank the status and the message of the lowest that failed. If `named`, the message
 * names that rank unless all failed, so agreeing twice changes nothing. */
spk_status spki_agree_on_failure(const spki_ranks *ranks, spk_status status, bool named);

/* Inline, so that analysers see that a failure stays one. */
static inline spk_status spki_agree(const spki_ranks *ranks, spk_status status)
{
    const spk_status agreed = ranks ? spki_agree_on_failure(ranks, status, true) : status;
    return agreed == SPK_OK ? status : agreed;
}

/* Whether no rank has failed and all pass the same bytes, in one reduction. */
bool spki_all_concur(const spki_ranks *ranks, spk_status status, const void *data, size_t bytes);

/* spki_agree(), which also refuses an argument that differs between ranks. `what` is a plural.
 * `data` is not read after a failure. */
static inline spk_status spki_agree_on(const spki_ranks *ranks, spk_status status, const char *what,
                                       const void *data, size_t bytes)
{
    if (!ranks || spki_all_concur(ranks, status, data, bytes))
        return status;
    status = spki_agree(ranks, status);
    return status != SPK_OK ? status
                            : SPKI_FAIL(SPK_INVALID_ARGUMENT, "the ranks give different %s", what);
}

/* The same as spki_agree() with no rank named, for a fault that lies in something they share, such
 * as a file. */
static inline spk_status spki_agree_as_one(const spki_ranks *ranks, spk_status status)
{
    const spk_status agreed = ranks ? spki_agree_on_failure(ranks, status, false) : status;
    return agreed == SPK_OK ? status : agreed;
}

#endif
