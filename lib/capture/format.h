/* A capture's file, which docs/replay.md lays out. */
#ifndef SPKI_CAPTURE_FORMAT_H
#define SPKI_CAPTURE_FORMAT_H

#include <stdbool.h>

#include "spkernels/capture.h"

#define SPKI_CAPTURE_MAGIC "SPKCAPT\n"

enum {
    SPKI_ORDER_MARK = 0x01020304,
    SPKI_MAX_TEXT_BYTES = 1 << 20,
    SPKI_KEPT_ALIGNMENT = 64,
    SPKI_SHAPE_BYTES = offsetof(spk_launch, stream), /* the part of a launch that is saved */
    SPKI_CAPTURE_CHUNK = 1 << 18                     /* moved and summed while it is in cache */
};

#define SPKI_MAX_ARGUMENT_BYTES (INT64_C(1) << 52)

typedef struct {
    char magic[8];
    uint32_t order_mark, version;
    int64_t call;
    uint16_t count, is_launch;
    uint32_t text_bytes;
} spki_capture_head;

/* Arrays that overlap share a block of memory, which is saved once. The one that starts it is its
 * owner. */
typedef struct {
    int64_t count, offset; /* the offset is in bytes, from the block's start */
    int32_t size, owner;
    uint8_t element, access, is_array;
    uint8_t phase; /* its address modulo SPKI_KEPT_ALIGNMENT */
    uint32_t zero;
} spki_capture_row;

_Static_assert(sizeof(spki_capture_head) == 32 && sizeof(spki_capture_row) == 32, "no padding");

static inline int64_t spki_row_bytes(const spki_capture_row *row)
{
    return row->count * row->size;
}

static inline int64_t spki_next_piece(int64_t bytes, int64_t done)
{
    return bytes - done < SPKI_CAPTURE_CHUNK ? bytes - done : SPKI_CAPTURE_CHUNK;
}

/* Whether a row describes something that can exist, whatever its place. */
bool spki_row_is_sound(const spki_capture_row *row);

/* 0 for an argument that owns no block. */
int64_t spki_block_bytes(int count, const spki_capture_row rows[], int owner);

/* Continues a checksum, which starts as 0. Only the last piece may end within a word. */
uint64_t spki_checksum(uint64_t sum, const void *data, int64_t bytes);

const char *spki_access_name(spk_access access);

#endif
