#include "lib/mpi/halo.h"

#include <inttypes.h>
#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/mpi/ranks.h"
#include "spkernels/matrix.h"

spk_status spki_halo_count_rows(spki_halo *halo, int rows)
{
    spki_partition *p = &halo->partition;
    const spki_ranks *ranks = p->ranks;
    int64_t *first = halo->first_row = spki_alloc((int64_t)ranks->size + 1, sizeof *first);
    const spk_status status = spki_agree(ranks, first ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK)
        return status;
    const int64_t mine = rows;
    ranks->ops->gather(ranks, &mine, sizeof mine, first + 1);
    first[0] = 0;
    for (int r = 0; r < ranks->size; r++)
        first[r + 1] += first[r];
    p->first_row = first[ranks->rank];
    p->total_rows = first[ranks->size];
    return SPK_OK;
}

/* How many of the ascending numbers are less than `bound`. */
static int64_t count_below(const int64_t *numbers, int64_t count, int64_t bound)
{
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (numbers[middle] < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int64_t owner_of(const spki_halo *halo, int64_t row)
{
    return count_below(halo->first_row, halo->partition.ranks->size, row + 1) - 1;
}

int32_t spki_local_row(const spki_partition *p, int64_t global)
{
    const int64_t rows = p->own.end - p->own.begin, offset = global - p->first_row;
    if (offset >= 0 && offset < rows)
        return (int32_t)(p->own.begin + offset);
    return (int32_t)(count_below(p->ghost_row, spki_ghosts(p), global) + (offset < 0 ? 0 : rows));
}

/* `count` comes with the number of entries for each rank, and leaves with where they start. */
static bool make_room(spki_crossings *list, const spki_partition *p, int64_t *count)
{
    list->start = spki_alloc((int64_t)p->neighbors + 1, sizeof *list->start);
    if (!list->start)
        return false;
    list->start[0] = 0;
    for (int k = 0; k < p->neighbors; k++) {
        list->start[k + 1] = list->count += count[p->neighbor[k].rank];
        count[p->neighbor[k].rank] = list->start[k];
    }
    list->entry = spki_alloc(list->count, sizeof *list->entry);
    return list->entry != NULL;
}

static spk_status list_neighbors(spki_halo *halo, int64_t *to, int64_t *from)
{
    spki_partition *p = &halo->partition;
    for (int r = 0; r < p->ranks->size; r++)
        p->neighbors += to[r] + from[r] > 0;
    p->neighbor = spki_alloc(p->neighbors, sizeof *p->neighbor);
    p->messages = spki_alloc(2 * (int64_t)p->neighbors, sizeof *p->messages);
    if (!p->neighbor || !p->messages)
        return SPK_OUT_OF_MEMORY;
    for (int r = 0, k = 0; r < p->ranks->size; r++)
        if (to[r] + from[r] > 0)
            p->neighbor[k++] = (spki_neighbor){.rank = r};
    return make_room(&halo->sent, p, to) && make_room(&halo->received, p, from) ? SPK_OK
                                                                                : SPK_OUT_OF_MEMORY;
}

static spk_status send_to_owners(spki_halo *halo, const spki_crossing crossing[], int64_t crossings)
{
    const spki_ranks *ranks = halo->partition.ranks;
    int64_t *to = spki_alloc_zeroed(2 * (int64_t)ranks->size, sizeof *to);
    spk_status status = spki_agree(ranks, to ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        int64_t *from = to + ranks->size;
        for (int64_t k = 0; k < crossings; k++)
            to[owner_of(halo, crossing[k].col)]++;
        const int code =
            MPI_Alltoall(to, 1, MPI_INT64_T, from, 1, MPI_INT64_T, spki_comm_of(ranks));
        status = code == MPI_SUCCESS
                     ? list_neighbors(halo, to, from)
                     : SPKI_FAIL(SPK_IO_ERROR, "MPI_Alltoall failed with code %d", code);
        status = spki_agree(ranks, status);
    }
    if (status == SPK_OK) {
        for (int64_t k = 0; k < crossings; k++)
            halo->sent.entry[to[owner_of(halo, crossing[k].col)]++] = crossing[k];
        spki_halo_swap(halo, halo->sent.entry, halo->received.entry, sizeof *crossing);
        status = spki_agree(ranks, SPK_OK); /* that MPI has delivered them */
    }
    free(to);
    return status;
}

/* Writes, ascending and once each, the rows of one list and the columns of the other that concern a
 * neighbour. Returns how many there are. */
static int64_t unite(const spki_crossings *rows_of, const spki_crossings *cols_of, int neighbor,
                     uint64_t *scratch, int64_t *out)
{
    const spki_crossing *next = rows_of->entry + rows_of->start[neighbor];
    const spki_crossing *end = rows_of->entry + rows_of->start[neighbor + 1];
    int64_t cols = 0, count = 0;
    for (int64_t k = cols_of->start[neighbor]; k < cols_of->start[neighbor + 1]; k++)
        scratch[cols++] = (uint64_t)cols_of->entry[k].col;
    spki_sort_keys(scratch, cols);
    for (int64_t k = 0; k < cols || next < end;) {
        const bool row_first = k == cols || (next < end && next->row < (int64_t)scratch[k]);
        const int64_t number = row_first ? next++->row : (int64_t)scratch[k++];
        if (count == 0 || out[count - 1] != number)
            out[count++] = number;
    }
    return count;
}

static spk_status list_ghosts(spki_halo *halo, uint64_t *scratch, int64_t *united)
{
    spki_partition *p = &halo->partition;
    const int64_t rows = halo->first_row[p->ranks->rank + 1] - p->first_row;
    int64_t ghosts = 0;
    for (int k = 0; k < p->neighbors; k++) {
        spki_neighbor *n = &p->neighbor[k];
        const int64_t begin = ghosts + (n->rank < p->ranks->rank ? 0 : rows);
        const int64_t count = unite(&halo->received, &halo->sent, k, scratch, united + ghosts);
        n->ghosts = (spki_range){begin, begin + count};
        ghosts += count;
    }
    if (rows == 0)
        united[ghosts++] = p->total_rows;
    if (rows + ghosts > SPK_MAX_ROWS)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "%" PRId64 " rows touch %" PRId64
                         " of other ranks, and the limit is %d together; use more ranks",
                         rows, ghosts, SPK_MAX_ROWS);
    p->rows = (int32_t)(rows + ghosts);
    p->own.begin = count_below(united, ghosts, p->first_row);
    p->own.end = p->own.begin + rows;
    p->ghost_row = spki_alloc(ghosts, sizeof *p->ghost_row);
    for (int64_t g = 0; p->ghost_row && g < ghosts; g++)
        p->ghost_row[g] = united[g];
    return p->ghost_row ? SPK_OK : SPK_OUT_OF_MEMORY;
}

static spk_status list_shared(spki_halo *halo, uint64_t *scratch, int64_t *united)
{
    spki_partition *p = &halo->partition;
    int64_t shared = 0;
    for (int k = 0; k < p->neighbors; k++) {
        const int64_t begin = shared;
        shared += unite(&halo->sent, &halo->received, k, scratch, united + begin);
        p->neighbor[k].shared = (spki_range){begin, shared};
    }
    p->shared = spki_alloc(shared, sizeof *p->shared);
    p->outbox = spki_alloc_zeroed(shared, SPKI_MOST_SHARED_BYTES);
    if (!p->shared || !p->outbox)
        return SPK_OUT_OF_MEMORY;
    for (int64_t s = 0; s < shared; s++)
        p->shared[s] = spki_local_row(p, united[s]);
    return SPK_OK;
}

spk_status spki_halo_plan(spki_halo *halo, const spki_crossing crossing[], int64_t crossings)
{
    spk_status status = send_to_owners(halo, crossing, crossings);
    if (status != SPK_OK)
        return status;
    const int64_t room = halo->sent.count + halo->received.count + 1;
    uint64_t *scratch = spki_alloc(room, sizeof *scratch);
    int64_t *united = spki_alloc(room, sizeof *united);
    status = scratch && united ? list_ghosts(halo, scratch, united) : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK)
        status = list_shared(halo, scratch, united);
    free(scratch);
    free(united);
    return spki_agree(halo->partition.ranks, status);
}

static spki_message message_of(int rank, void *array, int64_t begin, int64_t end, size_t size)
{
    return (spki_message){rank, (char *)array + begin * (int64_t)size,
                          (end - begin) * (int64_t)size};
}

void spki_halo_swap(const spki_halo *halo, void *out, void *in, size_t element_bytes)
{
    const spki_partition *p = &halo->partition;
    const int64_t *sent = halo->sent.start, *received = halo->received.start;
    spki_message *sends = p->messages, *receives = sends + p->neighbors;
    for (int k = 0; k < p->neighbors; k++) {
        const int rank = p->neighbor[k].rank;
        sends[k] = message_of(rank, out, sent[k], sent[k + 1], element_bytes);
        receives[k] = message_of(rank, in, received[k], received[k + 1], element_bytes);
    }
    spki_exchange(p->ranks, sends, p->neighbors, receives, p->neighbors);
}

void spki_halo_start(const spki_partition *p, double *ghost_values)
{
    spki_message *sends = p->messages, *receives = sends + p->neighbors;
    for (int k = 0; k < p->neighbors; k++) {
        const spki_neighbor n = p->neighbor[k];
        const int64_t first = spki_ghost_index(p, n.ghosts.begin);
        sends[k] = message_of(n.rank, p->outbox, n.shared.begin, n.shared.end, sizeof(double));
        receives[k] = message_of(n.rank, ghost_values, first,
                                 first + (n.ghosts.end - n.ghosts.begin), sizeof(double));
    }
    p->ranks->ops->receive(p->ranks, receives, p->neighbors);
    p->ranks->ops->send(p->ranks, sends, p->neighbors);
}

void spki_halo_finish(const spki_partition *p, double *ghost_values)
{
    p->ranks->ops->await_receives(p->ranks);
    p->ranks->ops->await_sends(p->ranks);
    for (int32_t g = 0; p->ranks->fault && g < spki_ghosts(p); g++)
        ghost_values[g] = NAN;
}

void spki_halo_free(spki_halo *halo)
{
    const spki_partition *p = &halo->partition;
    free(p->ghost_row);
    free(p->neighbor);
    free(p->shared);
    free(p->messages);
    free(p->outbox);
    free(halo->first_row);
    free(halo->sent.start);
    free(halo->sent.entry);
    free(halo->received.start);
    free(halo->received.entry);
}
