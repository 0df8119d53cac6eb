/* Items that each rank sends to any of the others, all at once. Those that return a status agree on
 * it. */
#ifndef SPKI_MPI_ROUTES_H
#define SPKI_MPI_ROUTES_H

#include "lib/core/ranks.h"

/* Where each rank's `count` items start among those of all, and then their total. Collective. The
 * caller frees *starts, after a failure too. */
spk_status spki_list_starts(const spki_ranks *ranks, int64_t count, int64_t **starts);

/* The rank that has an item, by such a list. Scattered items would defeat a branch. */
static inline int spki_owner_of(const int64_t starts[], int size, int64_t item)
{
    int owner = 0;
    for (int left = size; left > 1; left -= left / 2)
        owner += starts[owner + left / 2] <= item ? left / 2 : 0;
    return owner;
}

/* Where the items for each rank, and those from each, start in a box; and then their totals. */
typedef struct {
    int64_t *leaving, *coming;
    spki_message *messages;
} spki_routes;

/* Not collective. The caller then counts the items for rank r in leaving[r + 1], and frees the
 * routes, after a failure too. */
spk_status spki_routes_open(const spki_ranks *ranks, spki_routes *routes);

/* Tells each rank what it will get, and turns the counts into starts. Collective. `status` is this
 * rank's so far. */
spk_status spki_routes_settle(const spki_ranks *ranks, spk_status status, spki_routes *routes);

static inline spki_routes spki_routes_reversed(const spki_routes *routes)
{
    return (spki_routes){routes->coming, routes->leaving, routes->messages};
}

/* Returns once all the items, of `width` bytes each, have gone and come. Collective. */
void spki_routes_carry(const spki_ranks *ranks, const spki_routes *routes, void *outbox,
                       void *inbox, size_t width);

void spki_routes_free(spki_routes *routes);

#endif
