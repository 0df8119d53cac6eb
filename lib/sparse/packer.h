/* What a format's builder works with: one direction of a range of rows, a slice at a time. */
#ifndef SPKI_SPARSE_PACKER_H
#define SPKI_SPARSE_PACKER_H

#include "lib/sparse/pack.h"

typedef struct {
    int32_t position; /* of the entry's column */
    int32_t offset;   /* of the entry within its row */
} spki_staged;

/* On a grid, a row is mostly the one in the lane before, moved on by one position. If the format
 * allows, such a follower is not staged: its values go beside those of its leader. */
typedef struct {
    const spki_staged *entry;
    int32_t *slot; /* of the row's first entry */
    int32_t length, followers;
} spki_staged_row;

enum { SPKI_SCRATCH_WORDS = 7 };

struct spki_packer {
    const spki_view *view;
    spki_direction direction;
    spki_strand strand;
    int32_t slices; /* in the range */

    /* The staged slice. */
    int32_t number, first; /* within the range; and its first position */
    spki_staged_row lane[SPKI_MAX_LANES];
    uint32_t leaders; /* a bit for each lane that is staged */
    int32_t longest, entries;
    int32_t *scratch; /* SPKI_SCRATCH_WORDS for each entry, and for one more */

    /* For a format that claims the whole range at once. */
    int32_t widest;
    int32_t *range_index;
    int64_t range_place;
};

/* Counts `l` through the set bits. */
#define SPKI_FOR_BITS(l, bits)                                                             \
    for (uint32_t rest = (bits), (l); rest && ((l) = (uint32_t)__builtin_ctz(rest), true); \
         rest &= rest - 1)

/* Takes the next `words` of the index stream, and returns the lowest; NULL if memory ran out. */
int32_t *spki_claim_index(spki_packer *packer, int64_t words);

/* Likewise for the values, whose places are negative going backward. */
static inline int64_t spki_claim_values(spki_packer *packer, int64_t count)
{
    packer->strand.values += count;
    return packer->direction == SPKI_FORWARD ? packer->strand.values - count
                                             : -packer->strand.values;
}

/* Sends entry k of a lane to a place in the value stream, and returns its column. */
static inline int32_t spki_place(const spki_staged_row *lane, int32_t k, int64_t place)
{
    const spki_staged entry = lane->entry[k];
    lane->slot[entry.offset] = (int32_t)place;
    return entry.position;
}

#endif
