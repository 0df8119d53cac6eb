#include "lib/sparse/partition.h"

#include <string.h>

int64_t spki_count_entries(const spki_crs *a, const spki_partition *p)
{
    const spki_range own = spki_own_span(a, p);
    const int64_t mine = a->ptr[own.end] - a->ptr[own.begin];
    return (int64_t)spki_fold_one(spki_ranks_of(p), SPKI_SUM, (double)mine);
}

int64_t spki_global_row(const spki_partition *p, int64_t local)
{
    if (!p)
        return local;
    if (local < p->own.begin)
        return p->ghost_row[local];
    return local < p->own.end ? p->first_row + (local - p->own.begin)
                              : p->ghost_row[local - (p->own.end - p->own.begin)];
}

void spki_update_ghosts(const spki_partition *p, void *array, size_t element_bytes)
{
    if (!p)
        return;
    const int64_t size = (int64_t)element_bytes;
    char *elements = array, *outbox = p->outbox;
    spki_message *out = p->messages, *in = out + p->neighbors;
    for (int k = 0; k < p->neighbors; k++) {
        const spki_neighbor n = p->neighbor[k];
        for (int64_t s = n.shared.begin; s < n.shared.end; s++)
            memcpy(outbox + s * size, elements + p->shared[s] * size, element_bytes);
        out[k] = (spki_message){n.rank, outbox + n.shared.begin * size,
                                (n.shared.end - n.shared.begin) * size};
        in[k] = (spki_message){n.rank, elements + n.ghosts.begin * size,
                               (n.ghosts.end - n.ghosts.begin) * size};
    }
    spki_exchange(p->ranks, out, p->neighbors, in, p->neighbors);
}
