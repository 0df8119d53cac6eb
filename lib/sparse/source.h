/* A caller's matrix, whatever its form, seen as numbered slots that each hold one entry. */
#ifndef SPKI_SPARSE_SOURCE_H
#define SPKI_SPARSE_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/core/device.h"

typedef struct {
    const void *data;
    bool wide; /* int64_t, otherwise int */
} spki_indices;

static inline int64_t spki_index_at(spki_indices indices, int64_t k)
{
    return indices.wide ? ((const int64_t *)indices.data)[k] : ((const int *)indices.data)[k];
}

/* The slots that share one array of values. */
typedef struct spki_segment spki_segment;

enum {
    SPKI_BATCH = 1008, /* slots, which makes whole 3x3 blocks */
    SPKI_BATCH_OVERRUN = 8
};

/* The entries in some consecutive slots, padding left out. Rows and columns count from 0, and are
 * unchecked: one that is out of range stays so, but may not keep its value. */
typedef struct {
    int count;
    int32_t row[SPKI_BATCH + SPKI_BATCH_OVERRUN], col[SPKI_BATCH];
    int32_t slot[SPKI_BATCH]; /* counted from the batch's first */
} spki_batch;

typedef void spki_decoder(const spki_segment *segment, int64_t first, int count, spki_batch *out);

struct spki_segment {
    spki_decoder *decode;
    int64_t slots;
    const double *val;
    spki_indices ptr, row, col; /* whichever the form has */
    int64_t lines;              /* the rows, or rows of blocks, that `ptr` or an ELL array spans */
    int64_t cols;
    int base;
    bool column_major;
};

spki_decoder spki_decode_crs, spki_decode_coo, spki_decode_ell, spki_decode_bcrs3,
    spki_decode_diagonal;

typedef enum {
    SPKI_AS_GIVEN,
    SPKI_MIRROR_TRIANGLE, /* if only one triangle is given, reflect it */
    SPKI_MIRROR_PATTERN   /* the same; otherwise add zeros until the pattern is symmetric */
} spki_mirroring;

enum { SPKI_MAX_SEGMENTS = 3 };

typedef struct {
    int64_t rows, cols;
    int base; /* in which messages number rows and columns */
    spki_mirroring mirroring;
    bool has_both_triangles; /* of a larger matrix, whatever this piece of it shows */
    bool has_blocks;         /* the 3x3 blocks on the diagonal belong to neither triangle */
    int segments;
    spki_segment segment[SPKI_MAX_SEGMENTS];
    spki_host_copies copies; /* of those of its arrays that were given on a device */
} spki_source;

#endif
