/* Small services on the internal compressed rows. */
#ifndef SPKI_SPARSE_CRS_H
#define SPKI_SPARSE_CRS_H

#include <stdbool.h>
#include <stddef.h>

#include "kernels/sparse.h"
#include "lib/core/inline.h"
#include "lib/core/team.h"

/* Entries that repay a thread in a single pass over a matrix. */
enum { SPKI_PASS_GRAIN = 1 << 15 };

/* Of a sweep over the rows. */
typedef enum { SPKI_FORWARD, SPKI_BACKWARD, SPKI_DIRECTIONS } spki_direction;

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

/* The ends and the middle of a row's elements; the hardware follows a longer row by itself. */
SPKI_ALWAYS_INLINE void spki_prefetch_span(const void *first, size_t bytes)
{
    __builtin_prefetch(first);
    __builtin_prefetch((const char *)first + bytes / 2);
    __builtin_prefetch((const char *)first + bytes);
}

/* For a loop over rows[k] that ends at `end`: fetches the rows that it will soon reach, and their
 * elements of `beside` unless that is NULL. */
SPKI_ALWAYS_INLINE void spki_prefetch_rows(const spki_crs *a, const int32_t *rows, int64_t k,
                                           int64_t end, bool values, const int32_t *beside)
{
    enum { LINE = 8, ENTRIES_AHEAD = 384 };
    if (k + 16 >= end || (rows[k + 8] | rows[k + 16]) < 0) /* padding */
        return;
    const int64_t step = rows[k + 16] - rows[k + 15], *ptr = a->ptr + rows[k + 8];
    const size_t length = (size_t)(ptr[1] - ptr[0]);
    if (step != 1 && step != -1) {
        __builtin_prefetch(a->ptr + rows[k + 16]);
        spki_prefetch_span(a->col + ptr[0], length * sizeof *a->col);
        if (values)
            spki_prefetch_span(a->val + ptr[0], length * sizeof *a->val);
        if (beside)
            spki_prefetch_span(beside + ptr[0], length * sizeof *beside);
        return;
    }
    /* The hardware keeps up with rows that are taken in turn only if they are short. */
    for (int64_t e = ptr[0]; length > LINE && e < ptr[1]; e += LINE) {
        __builtin_prefetch(a->col + e + step * ENTRIES_AHEAD);
        if (values)
            __builtin_prefetch(a->val + e + step * ENTRIES_AHEAD);
        if (beside)
            __builtin_prefetch(beside + e + step * ENTRIES_AHEAD);
    }
}

/* Sorts ascending; quick on the short, nearly sorted lists that rows are. */
void spki_sort_keys(uint64_t *keys, int64_t count);

void spki_crs_free(spki_crs *a);

#endif
