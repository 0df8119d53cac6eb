/* The part of packing that all formats share. */
#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/sparse/packer.h"

/* The first values of a pack belong to no row. Entries that are not packed, such as the diagonal of
 * a triangle, are sent there, which spares the filling loop a test. */
enum { UNUSED_SLOT = 0, UNUSED_VALUES = SPKI_MAX_LANES };

static int32_t row_at(const spki_packer *packer, int32_t position)
{
    if (position >= packer->end)
        return -1;
    return packer->view->row_at ? packer->view->row_at[position] : position;
}

static int32_t stage_row(const spki_view *view, spki_portion portion, int32_t row, spki_staged *out)
{
    const int64_t first = view->a->ptr[row];
    const int32_t length = (int32_t)(view->a->ptr[row + 1] - first), *col = view->a->col + first;
    const int32_t *position = view->position, *rank = view->rank;
    if (portion == SPKI_WHOLE) {
        for (int32_t k = 0; k < length; k++)
            out[k] = (spki_staged){position ? position[col[k]] : col[k], k};
        return length;
    }
    const int32_t own = rank[row];
    int32_t kept = 0;
    if (portion == SPKI_EARLIER) {
        uint32_t *slot = view->slot + first;
        for (int32_t k = 0; k < length; k++) {
            const int32_t j = col[k];
            out[kept] = (spki_staged){position[j], k};
            kept += rank[j] < own;
            slot[k] = UNUSED_SLOT;
        }
    } else {
        for (int32_t k = 0; k < length; k++) {
            const int32_t j = col[k];
            out[kept] = (spki_staged){position[j], k};
            kept += rank[j] > own;
        }
    }
    return kept;
}

bool spki_stage(spki_packer *packer, int32_t slice)
{
    const spki_view *view = packer->view;
    const int64_t *ptr = view->a->ptr;
    if (packer->portion == SPKI_LATER)
        slice = packer->slices - 1 - slice;
    int32_t rows[SPKI_MAX_LANES];
    int64_t room = 1;
    for (int l = 0; l < view->lanes; l++) {
        rows[l] = row_at(packer, packer->begin + slice * view->lanes + l);
        room += rows[l] < 0 ? 0 : ptr[rows[l] + 1] - ptr[rows[l]];
    }
    if (room > packer->staged_room) {
        free(packer->staged);
        packer->staged = spki_alloc(2 * room, sizeof *packer->staged + SPKI_SCRATCH_BYTES);
        packer->staged_room = 2 * room;
        if (!packer->staged || room > INT32_MAX)
            return false;
        packer->scratch = packer->staged + packer->staged_room;
    }
    int32_t longest = 0, entries = 0;
    for (int l = 0; l < view->lanes; l++) {
        spki_lane lane = {.entry = packer->staged + entries};
        if (rows[l] >= 0) {
            lane.slot = view->slot + ptr[rows[l]];
            lane.length = stage_row(view, packer->portion, rows[l], packer->staged + entries);
        }
        entries += lane.length;
        longest = lane.length > longest ? lane.length : longest;
        packer->lane[l] = lane;
    }
    packer->longest = longest;
    packer->entries = entries;
    return true;
}

int32_t *spki_claim_index(spki_packer *packer, int64_t words)
{
    spki_pack *pack = packer->pack;
    if (pack->index_count + words > pack->index_room || !pack->index) {
        /* Room that is never written is never paged in, so growing steeply costs nothing. */
        const int64_t room = 4 * (pack->index_count + words) + 1024;
        int32_t *index = spki_alloc(room, sizeof *index);
        if (!index)
            return NULL;
        if (pack->index)
            memcpy(index, pack->index, (size_t)pack->index_count * sizeof *index);
        free(pack->index);
        pack->index = index;
        pack->index_room = room;
    }
    pack->index_count += words;
    return pack->index + pack->index_count - words;
}

spk_status spki_pack_pattern(spki_pack *pack, const spki_format *format, const spki_view *view,
                             spki_portion portion, int32_t begin, int32_t end, spki_mark *mark)
{
    if (pack->value_count == 0)
        pack->value_count = UNUSED_VALUES;
    *mark = (spki_mark){pack->index_count, pack->value_count};
    /* A private copy: the packs of neighbouring threads share cache lines. */
    spki_pack growing = *pack;
    spki_packer packer = {.pack = &growing, .view = view, .portion = portion, .begin = begin};
    packer.end = end;
    packer.slices = (end - begin + view->lanes - 1) / view->lanes;
    const bool packed = spki_claim_index(&packer, 0) && format->pack(&packer);
    free(packer.staged);
    *pack = growing;
    if (!packed)
        return SPK_OUT_OF_MEMORY;
    return pack->value_count <= UINT32_MAX ? SPK_OK : SPK_TOO_LARGE;
}

static size_t value_size(const spki_pack *pack)
{
    return pack->single ? sizeof(float) : sizeof(double);
}

spk_status spki_pack_allocate(spki_pack *pack, bool single)
{
    pack->single = single;
    pack->value = spki_alloc_zeroed(pack->value_count, value_size(pack));
    return pack->value ? SPK_OK : SPK_OUT_OF_MEMORY;
}

spk_status spki_pack_failure(spk_status status)
{
    if (status == SPK_TOO_LARGE)
        spki_set_error("one thread's share of the matrix passes 2^32 values; use more threads");
    else if (status != SPK_OK)
        spki_set_error("out of memory while packing the matrix");
    return status;
}

static inline void fill(bool single, void *value, const spki_crs *a, const uint32_t *slot,
                        const double *scale, const int32_t *rows, spki_range range)
{
    const spki_crs m = *a;
    for (int64_t k = range.begin; k < range.end; k++) {
        const int64_t i = rows ? rows[k] : k;
        const double left = scale ? scale[i] : 1;
        for (int64_t e = m.ptr[i]; e < m.ptr[i + 1]; e++) {
            /* The scales are multiplied first, so that (i, j) and (j, i) round alike. */
            const double scaled = scale ? left * fabs(scale[m.col[e]]) * m.val[e] : m.val[e];
            if (single)
                ((float *)value)[slot[e]] = (float)scaled;
            else
                ((double *)value)[slot[e]] = scaled;
        }
    }
}

void spki_pack_values(const spki_pack *pack, const spki_crs *a, const uint32_t *slot,
                      const double *scale, const int32_t *rows, int32_t begin, int32_t end)
{
    if (pack->single)
        fill(true, pack->value, a, slot, scale, rows, (spki_range){begin, end});
    else
        fill(false, pack->value, a, slot, scale, rows, (spki_range){begin, end});
}

spki_stream spki_pack_stream(const spki_pack *pack, spki_mark mark)
{
    return (spki_stream){pack->index + mark.index,
                         (const char *)pack->value + (size_t)mark.value * value_size(pack)};
}

int64_t spki_pack_bytes(const spki_pack *pack)
{
    return pack->index_count * (int64_t)sizeof *pack->index +
           pack->value_count * (int64_t)value_size(pack);
}

void spki_pack_free(spki_pack *pack)
{
    free(pack->index);
    free(pack->value);
    *pack = (spki_pack){0};
}
