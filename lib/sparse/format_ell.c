/* Packs ELL: the rows of a range padded to one length, and stored by column. */
#include "lib/sparse/packer.h"

bool spki_ell_explodes(const spki_crs *a)
{
    enum { MOST_GROWTH = 8, HARMLESS_SLOTS = 1 << 16 };
    int64_t longest = 0;
    for (int32_t i = 0; i < a->rows; i++)
        if (a->ptr[i + 1] - a->ptr[i] > longest)
            longest = a->ptr[i + 1] - a->ptr[i];
    return longest * a->rows > MOST_GROWTH * spki_entries(a) + HARMLESS_SLOTS;
}

static bool pack_ell(spki_packer *packer)
{
    const int lanes = packer->view->lanes;
    const int64_t rows = (int64_t)packer->slices * lanes;
    int32_t width = 0;
    for (int32_t slice = 0; slice < packer->slices; slice++) {
        if (!spki_stage(packer, slice))
            return false;
        width = packer->longest > width ? packer->longest : width;
    }
    /* A cursor moves on by a slice even where there are no columns to read. */
    const int64_t slots = (width > 0 ? width : 1) * rows;
    int32_t *index = spki_claim_index(packer, SPKI_ELL_HEADER_WORDS + slots);
    if (!index)
        return false;
    *index++ = width;
    *index++ = (int32_t)rows;
    const int64_t first = spki_claim_values(packer, slots);
    for (int32_t slice = 0; slice < packer->slices; slice++) {
        if (!spki_stage(packer, slice))
            return false;
        for (int l = 0; l < lanes; l++) {
            const spki_lane *lane = &packer->lane[l];
            int32_t column = 0;
            for (int32_t k = 0; k < width; k++) {
                const int64_t at = k * rows + (int64_t)slice * lanes + l;
                index[at] = column = k < lane->length ? spki_place(lane, k, first + at) : column;
            }
        }
    }
    return true;
}

const spki_format spki_format_ell = {.storage = SPKI_ELL, .pack = pack_ell};
