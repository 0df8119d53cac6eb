#include "lib/mpi/halo.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "spkernels/matrix.h"

spk_status spki_halo_count_rows(spki_halo *halo, int rows)
{
    spki_partition *p = &halo->partition;
    const spk_status status = spki_list_starts(p->ranks, rows, &halo->first_row);
    if (status == SPK_OK) {
        p->first_row = halo->first_row[p->ranks->rank];
        p->total_rows = halo->first_row[p->ranks->size];
    }
    return status;
}

/* Advances next[r] past each entry in rank r's columns, and lists it if there is room. */
static void deal(const spki_halo *halo, const spki_segment *given, const spki_inspection *found,
                 int64_t next[])
{
    const int64_t *ptr = given->ptr.data, *col = given->col.data, *first = halo->first_row;
    const int me = halo->partition.ranks->rank, size = halo->partition.ranks->size;
    for (const int32_t *i = found->border; i < found->border + found->borders; i++)
        for (int64_t e = ptr[*i] - ptr[0], end = ptr[*i + 1] - ptr[0]; e < end; e++) {
            const int64_t j = col[e] - given->base;
            if (j >= first[me] && j < first[me + 1])
                continue;
            const int owner = spki_owner_of(first, size, j);
            const int64_t k = next[owner]++;
            if (halo->sent) {
                halo->sent[k] = (spki_crossing){*i, (int32_t)(j - first[owner])};
                halo->slot[k] = e;
            }
        }
}

static spk_status send_to_owners(spki_halo *halo, const spki_segment *given,
                                 const spki_inspection *found)
{
    const spki_ranks *ranks = halo->partition.ranks;
    spki_routes *routes = &halo->routes;
    spk_status status = spki_routes_open(ranks, routes);
    if (status == SPK_OK)
        deal(halo, given, found, routes->leaving + 1);
    status = spki_routes_settle(ranks, status, routes);
    if (status != SPK_OK)
        return status;
    halo->sends = routes->leaving[ranks->size];
    halo->receives = routes->coming[ranks->size];
    halo->sent = spki_alloc(halo->sends, sizeof *halo->sent);
    halo->slot = spki_alloc(halo->sends, sizeof *halo->slot);
    halo->received = spki_alloc(halo->receives, sizeof *halo->received);
    int64_t *next = spki_alloc(ranks->size, sizeof *next);
    status = spki_agree(
        ranks, halo->sent && halo->slot && halo->received && next ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        deal(halo, given, found, memcpy(next, routes->leaving, (size_t)ranks->size * sizeof *next));
        spki_routes_carry(ranks, routes, halo->sent, halo->received, sizeof *halo->sent);
        status = spki_agree(ranks, SPK_OK); /* that MPI has delivered them */
    }
    free(next);
    return status;
}

/* The crossings that go one way between this rank and another. */
typedef struct {
    spki_crossing *entry;
    int64_t count;
} bundle;

static bundle bundle_of(spki_crossing *entries, const int64_t starts[], int rank)
{
    return (bundle){entries + starts[rank], starts[rank + 1] - starts[rank]};
}

enum { PLACE_BITS = 34, DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS };

/* Returns a key for each crossing, with its column above its place, in ascending order. `room`
 * holds twice as many. By radix, since a scattered numbering makes most entries crossings. */
static const uint64_t *sort_by_column(bundle b, uint64_t *room)
{
    uint64_t *keys = room, *spare = room + b.count, any = 0;
    for (int64_t k = 0; k < b.count; k++)
        any |= keys[k] = (uint64_t)b.entry[k].col << PLACE_BITS | (uint64_t)k;
    for (int shift = PLACE_BITS; shift < 64 && any >> shift; shift += DIGIT_BITS) {
        int64_t next[DIGITS + 1] = {0};
        for (int64_t k = 0; k < b.count; k++)
            next[(keys[k] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit + 1] += next[digit];
        for (int64_t k = 0; k < b.count; k++)
            spare[next[(keys[k] >> shift) % DIGITS]++] = keys[k];
        uint64_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

/* Writes the rows of one bundle and the columns of the other, ascending and once each, and returns
 * how many there are. Unless `first` is negative, the bundles then number them from it. */
static int64_t unite(bundle rows, bundle cols, int64_t first, uint64_t *room, int32_t *out)
{
    const uint64_t *key = sort_by_column(cols, room), place = (UINT64_C(1) << PLACE_BITS) - 1;
    int64_t count = 0;
    for (int64_t r = 0, c = 0; r < rows.count || c < cols.count; count++) {
        const int32_t row = r < rows.count ? rows.entry[r].row : INT32_MAX;
        const int32_t col = c < cols.count ? (int32_t)(key[c] >> PLACE_BITS) : INT32_MAX;
        const int32_t number = out[count] = row < col ? row : col;
        const int32_t renumbered = first < 0 ? number : (int32_t)(first + count);
        while (r < rows.count && rows.entry[r].row == number)
            rows.entry[r++].row = renumbered;
        while (c < cols.count && (int32_t)(key[c] >> PLACE_BITS) == number)
            cols.entry[key[c++] & place].col = renumbered;
    }
    return count;
}

/* `united` is scratch for a number for each crossing. */
static void list_neighbors(spki_halo *halo, uint64_t *room, int32_t *united)
{
    spki_partition *p = &halo->partition;
    const int me = p->ranks->rank;
    int64_t local = 0, ghosts = 0, shared = 0;
    for (int r = 0; r < p->ranks->size; r++) {
        const bundle out = bundle_of(halo->sent, halo->routes.leaving, r);
        const bundle in = bundle_of(halo->received, halo->routes.coming, r);
        if (r == me) {
            p->own = (spki_range){local, local + halo->first_row[r + 1] - p->first_row};
            local = p->own.end;
        } else if (out.count + in.count > 0) {
            const int64_t mine = unite(out, in, -1, room, p->shared + shared);
            const int64_t theirs = unite(in, out, local, room, united);
            for (int64_t k = 0; k < theirs; k++)
                p->ghost_row[ghosts++] = halo->first_row[r] + united[k];
            p->neighbor[p->neighbors++] =
                (spki_neighbor){r, {local, local + theirs}, {shared, shared + mine}};
            local += theirs;
            shared += mine;
        }
    }
    for (int64_t s = 0; s < shared; s++)
        p->shared[s] += (int32_t)p->own.begin;
}

static spk_status count_local_rows(spki_partition *p)
{
    const int64_t rows = p->own.end - p->own.begin;
    int64_t ghosts = 0;
    for (const spki_neighbor *n = p->neighbor; n < p->neighbor + p->neighbors; n++)
        ghosts += n->ghosts.end - n->ghosts.begin;
    if (rows == 0)
        p->ghost_row[ghosts++] = p->total_rows;
    if (rows + ghosts > SPK_MAX_ROWS)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "%" PRId64 " rows touch %" PRId64
                         " of other ranks, and the limit is %d together; use more ranks",
                         rows, ghosts, SPK_MAX_ROWS);
    p->rows = (int32_t)(rows + ghosts);
    return SPK_OK;
}

/* The lists have room for the most there could be. What is not used is never touched. */
static spk_status find_ghosts(spki_halo *halo)
{
    spki_partition *p = &halo->partition;
    const int64_t most = halo->sends + halo->receives + 1;
    p->neighbor = spki_alloc(p->ranks->size, sizeof *p->neighbor);
    p->ghost_row = spki_alloc(most, sizeof *p->ghost_row);
    p->shared = spki_alloc(most, sizeof *p->shared);
    uint64_t *room = spki_alloc(2 * most, sizeof *room);
    int32_t *united = spki_alloc(most, sizeof *united);
    const bool ready = p->neighbor && p->ghost_row && p->shared && room && united;
    if (ready)
        list_neighbors(halo, room, united);
    free(room);
    free(united);
    if (!ready)
        return SPK_OUT_OF_MEMORY;
    p->messages = spki_alloc(2 * (int64_t)p->neighbors, sizeof *p->messages);
    p->outbox = spki_alloc_zeroed(spki_shared_count(p), SPKI_MOST_SHARED_BYTES);
    return p->messages && p->outbox ? count_local_rows(p) : SPK_OUT_OF_MEMORY;
}

spk_status spki_halo_plan(spki_halo *halo, const spki_segment *given, const spki_inspection *found)
{
    const spk_status status = send_to_owners(halo, given, found);
    return status == SPK_OK ? spki_agree(halo->partition.ranks, find_ghosts(halo)) : status;
}

static spki_message message_of(int rank, double *array, int64_t begin, int64_t end)
{
    return (spki_message){rank, array + begin, (end - begin) * (int64_t)sizeof *array};
}

void spki_halo_start(const spki_partition *p, double *ghost_values)
{
    spki_message *sends = p->messages, *receives = sends + p->neighbors;
    for (int k = 0; k < p->neighbors; k++) {
        const spki_neighbor n = p->neighbor[k];
        const int64_t first = spki_ghost_index(p, n.ghosts.begin);
        sends[k] = message_of(n.rank, p->outbox, n.shared.begin, n.shared.end);
        receives[k] =
            message_of(n.rank, ghost_values, first, first + (n.ghosts.end - n.ghosts.begin));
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

void spki_halo_drop_crossings(spki_halo *halo)
{
    free(halo->sent);
    free(halo->received);
    free(halo->slot);
    halo->sent = halo->received = NULL;
    halo->slot = NULL;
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
    spki_halo_drop_crossings(halo);
    spki_routes_free(&halo->routes);
}
