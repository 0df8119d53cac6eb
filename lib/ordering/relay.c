#include "lib/ordering/relay.h"

#include <string.h>

#include "lib/core/inline.h"
#include "lib/core/memory.h"

/* The rows of a neighbour have two phases, and each may go both ways; then there is the whole. */
enum { PARCELS_EACH_WAY = 2 * SPKI_DIRECTIONS + 1, LISTINGS = SPKI_DIRECTIONS + 1 };

typedef struct {
    const spki_crs *graph; /* NULL to want every row */
    const int32_t *phase;
    int32_t which;
    spki_direction direction;
} demand;

static bool is_wanted(const demand *d, int32_t row, spki_range by)
{
    if (!d->graph)
        return true;
    if (d->phase[row] != d->which)
        return false;
    for (int64_t e = d->graph->ptr[row]; e < d->graph->ptr[row + 1]; e++) {
        const int32_t j = d->graph->col[e];
        if (j >= by.begin && j < by.end &&
            (d->direction == SPKI_FORWARD ? d->phase[j] > d->which : d->phase[j] < d->which))
            return true;
    }
    return false;
}

static spki_range add_parcels(spki_relay *relay, const demand *d, bool outgoing)
{
    const spki_partition *p = relay->partition;
    const int64_t first_parcel = relay->parcels;
    for (const spki_neighbor *n = p->neighbor; n < p->neighbor + p->neighbors; n++) {
        const int64_t first = relay->rows;
        const spki_range offered = outgoing ? n->shared : n->ghosts;
        for (int64_t k = offered.begin; k < offered.end; k++) {
            const int32_t row = outgoing ? p->shared[k] : (int32_t)k;
            if (is_wanted(d, row, outgoing ? n->ghosts : p->own))
                relay->row[relay->rows++] = row;
        }
        if (relay->rows > first)
            relay->parcel[relay->parcels++] = (spki_parcel){n->rank, {first, relay->rows}};
    }
    return (spki_range){first_parcel, relay->parcels};
}

static spki_trade add_trade(spki_relay *relay, const demand *d)
{
    const spki_range out = add_parcels(relay, d, true);
    return (spki_trade){out, add_parcels(relay, d, false)};
}

spki_trade spki_relay_add(spki_relay *relay, const spki_crs *graph, const int32_t *phase,
                          int32_t which, spki_direction direction)
{
    return add_trade(relay, &(demand){graph, phase, which, direction});
}

spki_relay *spki_relay_create(const spki_partition *partition, int stages)
{
    int64_t rows = 0;
    for (int k = 0; k < partition->neighbors; k++) {
        const spki_neighbor n = partition->neighbor[k];
        rows += n.shared.end - n.shared.begin + n.ghosts.end - n.ghosts.begin;
    }
    spki_relay *relay = spki_alloc_zeroed(1, sizeof *relay);
    if (!relay)
        return NULL;
    relay->partition = partition;
    relay->stage = spki_alloc_zeroed(stages, sizeof *relay->stage);
    relay->row = spki_alloc(LISTINGS * rows, sizeof *relay->row);
    relay->parcel = spki_alloc(partition->neighbors, 2 * PARCELS_EACH_WAY * sizeof *relay->parcel);
    relay->buffer = spki_alloc(rows, SPKI_MOST_TRADED_BYTES);
    if (!relay->stage || !relay->row || !relay->parcel || !relay->buffer) {
        spki_relay_destroy(relay);
        return NULL;
    }
    relay->whole = add_trade(relay, &(demand){0});
    return relay;
}

SPKI_ALWAYS_INLINE void move_sized(size_t size, bool packs, const int32_t *row, int64_t rows,
                                   const spki_goods *goods, char *packed)
{
    for (int a = 0; a < goods->count; a++) {
        for (int64_t k = 0; k < rows; k++, packed += size) {
            const size_t at = (size_t)(goods->position ? goods->position[row[k]] : row[k]);
            char *element = (char *)goods->array[a] + at * size;
            memcpy(packs ? packed : element, packs ? element : packed, size);
        }
    }
}

SPKI_ALWAYS_INLINE void move(bool packs, const spki_relay *relay, spki_range rows,
                             const spki_goods *goods, char *packed)
{
    const int32_t *row = relay->row + rows.begin;
    const int64_t count = rows.end - rows.begin;
    if (goods->element_bytes == sizeof(float))
        move_sized(sizeof(float), packs, row, count, goods, packed);
    else if (goods->element_bytes == sizeof(double))
        move_sized(sizeof(double), packs, row, count, goods, packed);
    else
        move_sized(goods->element_bytes, packs, row, count, goods, packed);
}

void spki_relay_trade(const spki_relay *relay, spki_trade trade, const spki_goods *goods)
{
    if (spki_is_idle(trade))
        return;
    const spki_parcel *parcel = relay->parcel + trade.out.begin; /* and those coming in follow */
    const int sends = (int)(trade.out.end - trade.out.begin);
    const int all = sends + (int)(trade.in.end - trade.in.begin);
    spki_message *message = relay->partition->messages;
    char *room = relay->buffer;
    for (int k = 0; k < all; room += message[k++].bytes) {
        const int64_t values = (parcel[k].rows.end - parcel[k].rows.begin) * goods->count;
        message[k] = (spki_message){parcel[k].rank, room, values * (int64_t)goods->element_bytes};
        if (k < sends)
            move(true, relay, parcel[k].rows, goods, room);
    }
    spki_exchange(relay->partition->ranks, message, sends, message + sends, all - sends);
    for (int k = sends; k < all; k++)
        move(false, relay, parcel[k].rows, goods, message[k].data);
}

void spki_relay_destroy(spki_relay *relay)
{
    if (!relay)
        return;
    free(relay->stage);
    free(relay->row);
    free(relay->parcel);
    free(relay->buffer);
    free(relay);
}
