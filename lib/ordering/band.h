/* A numbering in which neighbours are near each other: the caller's if it is one, and otherwise
 * that of a breadth-first search. */
#ifndef SPKI_ORDERING_BAND_H
#define SPKI_ORDERING_BAND_H

#include "lib/sparse/crs.h"

/* Both arrays are NULL for the caller's numbering. */
typedef struct {
    int32_t *sequence;
    int32_t *reach; /* no neighbour of sequence[k] comes after sequence[reach[k]] */
} spki_band;

static inline int32_t spki_band_row(const spki_band *band, int64_t k)
{
    return band->sequence ? band->sequence[k] : (int32_t)k;
}

spk_status spki_find_band(const spki_crs *graph, bool always_search, spki_band *band);

void spki_band_free(spki_band *band);

/* The first row of least degree. */
int32_t spki_least_connected_row(const spki_crs *g);

#endif
