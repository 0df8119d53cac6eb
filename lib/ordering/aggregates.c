/* Each aggregate grows breadth first from a seed on the edge of those before it. */
#include "lib/ordering/aggregates.h"

#include <math.h>

#include "lib/core/memory.h"

/* Until a row has an aggregate. */
enum { UNTOUCHED = UINT16_MAX, ON_THE_EDGE = UINT16_MAX - 1 };

typedef struct {
    spki_crs a;
    const double *diagonal;
    uint16_t *aggregate;
    int32_t size;
    int32_t *members; /* of the growing aggregate */
    int32_t *seeds, seeded;
} growth;

/* Returns the number of members. `neighbor` gets an aggregate that they touch, if there is one. */
static int32_t grow(growth *g, int32_t seed, uint16_t number, uint16_t *neighbor)
{
    const spki_crs a = g->a;
    uint16_t *aggregate = g->aggregate;
    int32_t members = 1;
    g->members[0] = seed;
    aggregate[seed] = number;
    for (int32_t k = 0; k < members; k++) {
        const int32_t i = g->members[k];
        spki_prefetch_rows(&a, g->members, k, members, true, NULL);
        /* An edge far below the mean of either end crosses a jump in the coefficients. */
        const double share = 0.05 / (double)(a.ptr[i + 1] - a.ptr[i]), own = fabs(g->diagonal[i]);
        for (int64_t e = a.ptr[i]; e < a.ptr[i + 1]; e++) {
            const int32_t j = a.col[e];
            const double weight = fabs(a.val[e]);
            if (aggregate[j] < ON_THE_EDGE) {
                const bool other = aggregate[j] != number && aggregate[j] != SPKI_NO_AGGREGATE;
                *neighbor = other ? aggregate[j] : *neighbor;
            } else if (members < g->size && weight >= share * own &&
                       weight >= share * fabs(g->diagonal[j])) {
                aggregate[j] = number;
                g->members[members++] = j;
            } else if (aggregate[j] == UNTOUCHED) {
                aggregate[j] = ON_THE_EDGE;
                g->seeds[g->seeded++] = j;
            }
        }
    }
    return members;
}

spk_status spki_find_aggregates(const spki_crs *a, spki_range rows, const double *diagonal,
                                int32_t size, uint16_t *aggregate, int *count)
{
    growth g = {.a = *a, .diagonal = diagonal, .aggregate = aggregate, .size = size};
    g.seeds = spki_alloc((int64_t)a->rows + size, sizeof *g.seeds);
    if (!g.seeds)
        return SPK_OUT_OF_MEMORY;
    g.members = g.seeds + a->rows;
    for (int32_t i = 0; i < a->rows; i++)
        aggregate[i] = i >= rows.begin && i < rows.end ? UNTOUCHED : SPKI_NO_AGGREGATE;
    *count = 0;
    for (int32_t next_seed = 0, next_row = 0; next_seed < g.seeded || next_row < a->rows;) {
        const int32_t seed = next_seed < g.seeded ? g.seeds[next_seed++] : next_row++;
        if (aggregate[seed] < ON_THE_EDGE)
            continue;
        uint16_t neighbor = SPKI_NO_AGGREGATE;
        const int32_t members = grow(&g, seed, (uint16_t)(*count + 1), &neighbor);
        const bool stands = 4 * (int64_t)members >= size && *count + 1 < SPKI_MAX_AGGREGATES;
        *count += stands;
        for (int32_t k = 0; k < members && !stands; k++)
            aggregate[g.members[k]] = neighbor;
    }
    free(g.seeds);
    return SPK_OK;
}
