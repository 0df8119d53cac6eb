#include "lib/mpi/routes.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/mpi/ranks.h"

static void accumulate(const spki_ranks *ranks, int64_t counts[])
{
    for (int rank = 0; rank < ranks->size; rank++)
        counts[rank + 1] += counts[rank];
}

spk_status spki_list_starts(const spki_ranks *ranks, int64_t count, int64_t **starts)
{
    int64_t *list = *starts = spki_alloc_zeroed(ranks->size + 1, sizeof *list);
    const spk_status status = spki_agree(ranks, list ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK)
        return status;
    ranks->ops->gather(ranks, &count, sizeof count, list + 1);
    accumulate(ranks, list);
    return SPK_OK;
}

spk_status spki_routes_open(const spki_ranks *ranks, spki_routes *routes)
{
    const int64_t size = ranks->size;
    routes->leaving = spki_alloc_zeroed(size + 1, sizeof *routes->leaving);
    routes->coming = spki_alloc_zeroed(size + 1, sizeof *routes->coming);
    routes->messages = spki_alloc(2 * size, sizeof *routes->messages);
    return routes->leaving && routes->coming && routes->messages ? SPK_OK : SPK_OUT_OF_MEMORY;
}

spk_status spki_routes_settle(const spki_ranks *ranks, spk_status status, spki_routes *routes)
{
    status = spki_agree(ranks, status);
    if (status != SPK_OK)
        return status;
    const int code = MPI_Alltoall(routes->leaving + 1, 1, MPI_INT64_T, routes->coming + 1, 1,
                                  MPI_INT64_T, spki_comm_of(ranks));
    accumulate(ranks, routes->leaving);
    accumulate(ranks, routes->coming);
    return spki_agree(ranks, code == MPI_SUCCESS
                                 ? SPK_OK
                                 : SPKI_FAIL(SPK_IO_ERROR, "MPI_Alltoall gave the code %d", code));
}

static spki_message piece_of(char *box, const int64_t starts[], int rank, size_t width)
{
    return (spki_message){rank, box + starts[rank] * (int64_t)width,
                          (starts[rank + 1] - starts[rank]) * (int64_t)width};
}

void spki_routes_carry(const spki_ranks *ranks, const spki_routes *routes, void *outbox,
                       void *inbox, size_t width)
{
    spki_message *out = routes->messages, *in = out + ranks->size;
    int sends = 0, receives = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        out[sends] = piece_of(outbox, routes->leaving, rank, width);
        in[receives] = piece_of(inbox, routes->coming, rank, width);
        if (rank == ranks->rank) {
            memcpy(in[receives].data, out[sends].data, (size_t)out[sends].bytes);
        } else {
            sends += out[sends].bytes > 0;
            receives += in[receives].bytes > 0;
        }
    }
    spki_exchange(ranks, out, sends, in, receives);
}

void spki_routes_free(spki_routes *routes)
{
    free(routes->leaving);
    free(routes->coming);
    free(routes->messages);
}
