#include "lib/core/ranks.h"

#include <stdio.h>

#include "lib/core/hash.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

int spki_threads_for(const spki_ranks *ranks, int requested)
{
    if (!ranks)
        return requested;
    const int threads = requested != 0 ? requested : ranks->default_threads;
    return threads < ranks->most_threads ? threads : ranks->most_threads;
}

void spki_fold(const spki_ranks *ranks, spki_fold_kind kind, double values[], int64_t count)
{
    if (ranks)
        ranks->ops->fold(ranks, kind, values, count);
}

double spki_fold_one(const spki_ranks *ranks, spki_fold_kind kind, double value)
{
    spki_fold(ranks, kind, &value, 1);
    return value;
}

void spki_broadcast(const spki_ranks *ranks, int root, void *data, size_t bytes)
{
    if (ranks)
        ranks->ops->broadcast(ranks, root, data, bytes);
}

spk_status spki_sum_before(const spki_ranks *ranks, int64_t count, int64_t *before)
{
    *before = 0;
    if (!ranks)
        return SPK_OK;
    int64_t *all = spki_alloc(ranks->size, sizeof *all);
    const spk_status status = spki_agree(ranks, all ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        ranks->ops->gather(ranks, &count, sizeof count, all);
    for (int rank = 0; status == SPK_OK && rank < ranks->rank; rank++)
        *before += all[rank];
    free(all);
    return status;
}

void spki_exchange(const spki_ranks *ranks, const spki_message out[], int sends,
                   const spki_message in[], int receives)
{
    ranks->ops->receive(ranks, in, receives);
    ranks->ops->send(ranks, out, sends);
    ranks->ops->await_receives(ranks);
    ranks->ops->await_sends(ranks);
}

spk_status spki_agree_on_failure(const spki_ranks *ranks, spk_status status, bool named)
{
    if (ranks->fault)
        status = SPKI_FAIL(SPK_IO_ERROR, "MPI failed: %s", ranks->fault);
    double found[] = {status != SPK_OK ? ranks->rank : ranks->size, status != SPK_OK};
    spki_fold(ranks, SPKI_LEAST, found, 2);
    const int first = (int)found[0];
    if (first == ranks->size)
        return SPK_OK;
    struct {
        spk_status status;
        char message[SPKI_MESSAGE_ROOM];
    } failure = {status, ""};
    (void)snprintf(failure.message, sizeof failure.message, "%s", spk_last_error());
    spki_broadcast(ranks, first, &failure, sizeof failure);
    const bool all_failed = found[1] > 0;
    return all_failed || !named ? SPKI_FAIL(failure.status, "%s", failure.message)
                                : SPKI_FAIL(failure.status, "rank %d: %s", first, failure.message);
}

/* The bytes go as their hash, cut to what a double holds. */
bool spki_all_concur(const spki_ranks *ranks, spk_status status, const void *data, size_t bytes)
{
    const uint64_t hash = spki_hash(SPKI_HASH_OF_NOTHING, data, status == SPK_OK ? bytes : 0);
    const double mark = (double)(hash >> 12);
    double most[] = {status != SPK_OK || ranks->fault, mark, -mark};
    spki_fold(ranks, SPKI_MOST, most, 3);
    return most[0] == 0 && most[1] == -most[2];
}
