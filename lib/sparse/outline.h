/* A first pass over a source: it checks every index, and notes where each batch of slots falls. */
#ifndef SPKI_SPARSE_OUTLINE_H
#define SPKI_SPARSE_OUTLINE_H

#include "lib/sparse/source.h"

/* Inclusive. */
typedef struct {
    int32_t least, most;
} spki_hull;

typedef struct {
    const spki_segment *segment;
    int64_t first, slot; /* within the segment, and within the source */
    int count;
    spki_hull rows, cols;
    int64_t front, back; /* the first and last positions, in the order of compressed rows */
    bool has_lower, has_upper, in_order;
} spki_batch_outline;

typedef struct {
    int64_t count;
    spki_batch_outline *batch;
    bool has_lower, has_upper;
    bool in_order; /* slot k holds entry k of the compressed rows */
} spki_outline;

/* The caller frees `batch`, after a failure too. */
spk_status spki_outline_source(const spki_source *source, int parts, spki_outline *outline);

static inline void spki_decode(const spki_batch_outline *b, spki_batch *out)
{
    b->segment->decode(b->segment, b->first, b->count, out);
}

#endif
