/* Small services on the internal compressed rows. */
#ifndef SPKI_SPARSE_CRS_H
#define SPKI_SPARSE_CRS_H

#include <stdbool.h>

#include "kernels/sparse.h"
#include "lib/core/team.h"

/* Entries that repay a thread in a single pass over a matrix. */
enum { SPKI_PASS_GRAIN = 1 << 15 };

/* Share `part` of the rows, each share having about the same rows plus entries. */
spki_range spki_share_rows(const spki_crs *a, int part, int parts);

/* The place of entry (row, col), or -1. */
int64_t spki_find_entry(const spki_crs *a, int32_t row, int32_t col);

/* The k-th sample of [0, count), in golden-ratio steps: an even stride could fall on the same face
 * of a grid each time. */
static inline int32_t spki_golden_sample(int32_t k, int32_t count)
{
    const uint64_t fraction = (uint32_t)((uint64_t)(k + 1) * 2654435769U);
    return (int32_t)(fraction * (uint64_t)count >> 32);
}

/* Whether most rows repeat a row just above them, shifted, as on a structured grid. Sampled. */
bool spki_is_stencil(const spki_crs *a);

/* Sorts ascending; quick on the short, nearly sorted lists that rows are. */
void spki_sort_keys(uint64_t *keys, int64_t count);

void spki_crs_free(spki_crs *a);

#endif
