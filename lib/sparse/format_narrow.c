/* Packs sliced ELL with 16-bit offsets from each slice's first column. A slice that spans more
 * keeps its 32-bit indices. */
#include <string.h>

#include "lib/sparse/packer.h"

static spki_range span_of(const spki_packer *packer)
{
    spki_range span = {packer->entries > 0 ? INT32_MAX : 0, 0};
    for (int32_t k = 0; k < packer->entries; k++) {
        const int32_t column = packer->lane[0].entry[k].position;
        span.begin = column < span.begin ? column : span.begin;
        span.end = column > span.end ? column : span.end;
    }
    return span;
}

static bool pack_narrow(spki_packer *packer)
{
    const int64_t lanes = packer->view->lanes, slots = packer->longest * lanes;
    const spki_range span = span_of(packer);
    const bool wide = span.end - span.begin > UINT16_MAX;
    const int32_t base = (int32_t)span.begin;
    int32_t *index = spki_claim_index(packer, SPKI_HEADER_WORDS + (wide ? slots : slots / 2));
    if (!index)
        return false;
    memcpy(index, &(spki_narrow){wide ? SPKI_WIDE : base, packer->longest}, sizeof(spki_narrow));
    index += SPKI_HEADER_WORDS;
    const int64_t place = spki_claim_values(packer, slots);
    for (int l = 0; l < lanes; l++) {
        const spki_staged_row lane = packer->lane[l];
        int32_t column = base; /* padding repeats the last, which is in cache */
        for (int32_t k = 0; k < packer->longest; k++) {
            const int64_t at = k * lanes + l;
            if (k < lane.length)
                column = spki_place(&lane, k, place + at);
            if (wide)
                index[at] = column;
            else
                ((uint16_t *)index)[at] = (uint16_t)(column - base);
        }
    }
    return true;
}

const spki_format spki_format_narrow = {.storage = SPKI_NARROW, .pack = pack_narrow};
