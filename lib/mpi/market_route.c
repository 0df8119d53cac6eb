/* Taking entries to the ranks that own their rows. */
#include "lib/mpi/market.h"

#include <string.h>

#include "lib/core/memory.h"

typedef struct {
    const spki_ranks *ranks;
    spki_routes routes;
    int64_t *next;
    int *owner; /* of each entry */
} routing;

static void address(const routing *r, const int64_t starts[], const spki_triplets *e)
{
    for (int64_t k = 0, owner = 0; k < e->count; k++) {
        if (e->row[k] <= starts[owner] || e->row[k] > starts[owner + 1])
            owner = spki_owner_of(starts, r->ranks->size, e->row[k] - 1);
        r->owner[k] = (int)owner;
        r->routes.leaving[owner + 1]++;
        e->row[k] -= (int)starts[owner];
    }
}

/* Frees the items, and returns those that take their place; NULL on all ranks if any has no room.
 * One array at a time keeps the peak of memory low. Inline, so that `width` is known. */
static inline void *move(const routing *r, void *items, size_t width)
{
    const int size = r->ranks->size;
    const int64_t count = r->routes.leaving[size];
    char *outbox = spki_alloc(count, width);
    memcpy(r->next, r->routes.leaving, (size_t)size * sizeof *r->next);
    for (int64_t k = 0; outbox && k < count; k++)
        memcpy(outbox + (size_t)r->next[r->owner[k]]++ * width, (char *)items + (size_t)k * width,
               width);
    free(items);
    char *inbox = spki_alloc(r->routes.coming[size], width);
    if (spki_agree(r->ranks, outbox && inbox ? SPK_OK : SPK_OUT_OF_MEMORY) == SPK_OK) {
        spki_routes_carry(r->ranks, &r->routes, outbox, inbox, width);
    } else {
        free(inbox);
        inbox = NULL;
    }
    free(outbox);
    return inbox;
}

static spk_status move_all(const routing *r, spki_triplets *e)
{
    e->count = e->capacity = r->routes.coming[r->ranks->size];
    const bool moved = (e->row = move(r, e->row, sizeof *e->row)) &&
                       (e->col = move(r, e->col, sizeof *e->col)) &&
                       (e->val = move(r, e->val, sizeof *e->val));
    return moved ? SPK_OK : SPK_OUT_OF_MEMORY;
}

spk_status spki_route_entries(const spki_ranks *ranks, const int64_t starts[],
                              spki_triplets *entries)
{
    routing r = {.ranks = ranks,
                 .next = spki_alloc(ranks->size, sizeof *r.next),
                 .owner = spki_alloc(entries->count, sizeof *r.owner)};
    spk_status status = r.next && r.owner ? spki_routes_open(ranks, &r.routes) : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK)
        address(&r, starts, entries);
    status = spki_routes_settle(ranks, status, &r.routes);
    if (status == SPK_OK)
        status = move_all(&r, entries);
    spki_routes_free(&r.routes);
    free(r.next);
    free(r.owner);
    return status;
}
