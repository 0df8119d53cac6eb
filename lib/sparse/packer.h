/* What a format's builder works with: one range of rows, staged a slice at a time. */
#ifndef SPKI_SPARSE_PACKER_H
#define SPKI_SPARSE_PACKER_H

#include "lib/sparse/pack.h"

typedef struct {
    int32_t position; /* of the entry's column */
    int32_t offset;   /* of the entry within its row */
} spki_staged;

typedef struct {
    const spki_staged *entry;
    int32_t length;
    uint32_t *slot; /* of the row's first entry */
} spki_lane;

struct spki_packer {
    spki_pack *pack;
    const spki_view *view;
    spki_portion portion;
    int32_t begin, end, slices;

    /* The staged slice. */
    spki_lane lane[SPKI_MAX_LANES];
    int32_t longest, entries;
    spki_staged *staged;
    int64_t staged_room;
    void *scratch; /* SPKI_SCRATCH_BYTES for each entry of the longest lane */
};

enum { SPKI_SCRATCH_BYTES = 12 };

/* Stages slice number `slice`, counted in the order of packing. False if memory ran out. */
bool spki_stage(spki_packer *packer, int32_t slice);

/* Appends `words` to the index stream and returns the first, or NULL if memory ran out. */
int32_t *spki_claim_index(spki_packer *packer, int64_t words);

static inline int64_t spki_claim_values(spki_packer *packer, int64_t count)
{
    packer->pack->value_count += count;
    return packer->pack->value_count - count;
}

/* Sends entry k of a lane to a place in the value stream, and returns its column. */
static inline int32_t spki_place(const spki_lane *lane, int32_t k, int64_t place)
{
    lane->slot[lane->entry[k].offset] = (uint32_t)place;
    return lane->entry[k].position;
}

#endif
