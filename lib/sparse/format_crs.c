/* Packs compressed rows. */
#include "lib/sparse/packer.h"

static bool pack_rows(spki_packer *packer)
{
    const int lanes = packer->view->lanes;
    const bool backward = packer->direction == SPKI_BACKWARD;
    int32_t *index = spki_claim_index(packer, (int64_t)packer->entries + lanes);
    if (!index)
        return false;
    int64_t place = spki_claim_values(packer, packer->entries);
    for (int l = 0; l < lanes; l++) {
        const spki_staged_row lane = packer->lane[backward ? lanes - 1 - l : l];
        *index++ = lane.length;
        /* The column solved last tends to come last, which shortens the chain of waits. */
        for (int32_t k = 0; k < lane.length; k++)
            *index++ = spki_place(&lane, backward ? lane.length - 1 - k : k, place++);
    }
    return true;
}

const spki_format spki_format_crs = {.storage = SPKI_CRS, .pack = pack_rows};
