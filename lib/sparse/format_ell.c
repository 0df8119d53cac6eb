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

static bool measure_width(spki_packer *packer)
{
    packer->widest = packer->longest > packer->widest ? packer->longest : packer->widest;
    return true;
}

static bool claim_range(spki_packer *packer, int64_t rows)
{
    /* A cursor moves on by a slice even where there are no columns to read. */
    const int64_t slots = (packer->widest > 0 ? packer->widest : 1) * rows;
    int32_t *header = spki_claim_index(packer, SPKI_HEADER_WORDS + slots);
    if (!header)
        return false;
    header[0] = packer->widest;
    header[1] = (int32_t)rows;
    packer->range_index = header + SPKI_HEADER_WORDS;
    packer->range_place = spki_claim_values(packer, slots);
    return true;
}

static bool pack_slice(spki_packer *packer)
{
    const int lanes = packer->view->lanes;
    const int64_t rows = (int64_t)packer->slices * lanes;
    if (packer->number == 0 && !claim_range(packer, rows))
        return false;
    const int64_t slice =
        packer->direction == SPKI_FORWARD ? packer->number : packer->slices - 1 - packer->number;
    for (int l = 0; l < lanes; l++) {
        const spki_staged_row lane = packer->lane[l];
        int32_t column = 0;
        for (int32_t k = 0; k < packer->widest; k++) {
            const int64_t at = k * rows + slice * lanes + l;
            if (k < lane.length)
                column = spki_place(&lane, k, packer->range_place + at);
            packer->range_index[at] = column;
        }
    }
    return true;
}

const spki_format spki_format_ell = {
    .storage = SPKI_ELL, .measure = measure_width, .pack = pack_slice};
