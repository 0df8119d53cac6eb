/* Taking entries to the ranks that own their rows. */
#include "lib/mpi/market.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/mpi/ranks.h"

typedef struct {
    const spki_ranks *ranks;
    int64_t *leaving, *coming; /* how many, for each rank */
    int64_t *next;
    spki_message *messages;
    int *owner; /* of each entry */
    int64_t sent, received;
} routing;

spk_status spki_list_starts(const spki_ranks *ranks, int64_t count, int64_t **starts)
{
    int64_t *list = *starts = spki_alloc_zeroed(ranks->size + 1, sizeof *list);
    const spk_status status = spki_agree(ranks, list ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK)
        return status;
    ranks->ops->gather(ranks, &count, sizeof count, list + 1);
    for (int rank = 0; rank < ranks->size; rank++)
        list[rank + 1] += list[rank];
    return SPK_OK;
}

/* The row counts from 0. */
static int find_owner(const int64_t starts[], int size, int row)
{
    int low = 0;
    for (int high = size; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        *(starts[middle] <= row ? &low : &high) = middle;
    }
    return low;
}

static spk_status plan(routing *r, const int64_t starts[], int rows[])
{
    const int size = r->ranks->size;
    for (int64_t k = 0, owner = 0; k < r->sent; k++) {
        if (rows[k] <= starts[owner] || rows[k] > starts[owner + 1])
            owner = find_owner(starts, size, rows[k] - 1);
        r->owner[k] = (int)owner;
        r->leaving[owner]++;
        rows[k] -= (int)starts[owner];
    }
    const int code =
        MPI_Alltoall(r->leaving, 1, MPI_INT64_T, r->coming, 1, MPI_INT64_T, spki_comm_of(r->ranks));
    for (int rank = 0; rank < size; rank++)
        r->received += r->coming[rank];
    return spki_agree(
        r->ranks, code == MPI_SUCCESS ? SPK_OK : SPKI_FAIL(SPK_IO_ERROR, "MPI_Alltoall failed"));
}

/* Cuts `items` into a message for each other rank that has some. Returns this rank's own piece. */
static char *address(const spki_ranks *ranks, const int64_t counts[], char *items, size_t width,
                     spki_message messages[], int *count)
{
    char *own = items;
    for (int rank = 0; rank < ranks->size; rank++) {
        const int64_t bytes = counts[rank] * (int64_t)width;
        if (rank == ranks->rank)
            own = items;
        else if (bytes > 0)
            messages[(*count)++] = (spki_message){rank, items, bytes};
        items += bytes;
    }
    return own;
}

/* Inline, so that `width` is known. */
static inline void sort_by_owner(const routing *r, const char *items, size_t width, char *sorted)
{
    r->next[0] = 0;
    for (int rank = 1; rank < r->ranks->size; rank++)
        r->next[rank] = r->next[rank - 1] + r->leaving[rank - 1];
    for (int64_t k = 0; k < r->sent; k++)
        memcpy(sorted + (size_t)r->next[r->owner[k]]++ * width, items + (size_t)k * width, width);
}

/* Frees the items, and returns those that take their place; NULL on all ranks if any has no room.
 * One array at a time keeps the peak of memory low. */
static inline void *move(const routing *r, void *items, size_t width)
{
    const spki_ranks *ranks = r->ranks;
    char *outbox = spki_alloc(r->sent, width);
    if (outbox)
        sort_by_owner(r, items, width, outbox);
    free(items);
    char *inbox = spki_alloc(r->received, width);
    if (spki_agree(ranks, outbox && inbox ? SPK_OK : SPK_OUT_OF_MEMORY) == SPK_OK) {
        int sends = 0, receives = 0;
        spki_message *out = r->messages, *in = out + ranks->size;
        const char *staying = address(ranks, r->leaving, outbox, width, out, &sends);
        memcpy(address(ranks, r->coming, inbox, width, in, &receives), staying,
               (size_t)r->leaving[ranks->rank] * width);
        spki_exchange(ranks, out, sends, in, receives);
    } else {
        free(inbox);
        inbox = NULL;
    }
    free(outbox);
    return inbox;
}

static spk_status move_all(const routing *r, spki_triplets *e)
{
    e->count = e->capacity = r->received;
    const bool moved = (e->row = move(r, e->row, sizeof *e->row)) &&
                       (e->col = move(r, e->col, sizeof *e->col)) &&
                       (e->val = move(r, e->val, sizeof *e->val));
    return moved ? SPK_OK : SPK_OUT_OF_MEMORY;
}

spk_status spki_route(const spki_ranks *ranks, const int64_t starts[], spki_triplets *entries)
{
    const int64_t size = ranks->size;
    routing r = {.ranks = ranks,
                 .leaving = spki_alloc_zeroed(size, sizeof *r.leaving),
                 .coming = spki_alloc_zeroed(size, sizeof *r.coming),
                 .next = spki_alloc(size, sizeof *r.next),
                 .messages = spki_alloc(2 * size, sizeof *r.messages),
                 .owner = spki_alloc(entries->count, sizeof *r.owner),
                 .sent = entries->count};
    const bool ready = r.leaving && r.coming && r.next && r.messages && r.owner;
    spk_status status = spki_agree(ranks, ready ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = plan(&r, starts, entries->row);
    if (status == SPK_OK)
        status = move_all(&r, entries);
    free(r.leaving);
    free(r.coming);
    free(r.next);
    free(r.messages);
    free(r.owner);
    return status;
}
