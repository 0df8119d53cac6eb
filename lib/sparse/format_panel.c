/* Packs panels: each slice dense over the union of its rows' columns. That finds the blocks of a
 * finite-element matrix, whatever their size, with no gathers and one index for a whole vector. */
#include <string.h>

#include "lib/sparse/packer.h"

/* The distinct columns of a slice, numbered as they are met, in an open hash table. */
typedef struct {
    int32_t *number;  /* by hash; -1 if free */
    int32_t *columns; /* by number */
    uint32_t mask;
    int32_t count;
} column_set;

/* Takes up to 5 words of `room` for each entry. */
static column_set empty_set(int32_t *room, int32_t entries)
{
    uint32_t size = 2;
    while (size < 2 * (uint32_t)entries)
        size *= 2;
    memset(room, -1, size * sizeof *room);
    return (column_set){.number = room, .columns = room + size, .mask = size - 1};
}

static inline int32_t number_of(column_set *set, int32_t column)
{
    uint32_t at = (uint32_t)((uint64_t)column * UINT64_C(0x9e3779b97f4a7c15) >> 32) & set->mask;
    for (; set->number[at] >= 0; at = (at + 1) & set->mask)
        if (set->columns[set->number[at]] == column)
            return set->number[at];
    set->columns[set->count] = column;
    return set->number[at] = set->count++;
}

double spki_panel_density(const spki_crs *a, const int32_t *order, int lanes)
{
    enum { MOST_SAMPLES = 32, MOST_ENTRIES = 2048 };
    int32_t room[5 * MOST_ENTRIES];
    const int32_t slices = a->rows / lanes;
    const int32_t samples = slices / 4 < MOST_SAMPLES ? slices / 4 : MOST_SAMPLES;
    int64_t entries = 1, columns = 1;
    for (int32_t k = 0; k < samples; k++) {
        const int32_t first = spki_golden_sample(k, slices) * lanes;
        spki_range row[SPKI_MAX_LANES];
        int64_t total = 0;
        for (int l = 0; l < lanes; l++) {
            const int64_t *ptr = a->ptr + (order ? order[first + l] : first + l);
            /* Of a very long row, the first columns speak for the rest. */
            const int64_t limit = ptr[0] + MOST_ENTRIES / lanes;
            row[l] = (spki_range){ptr[0], ptr[1] < limit ? ptr[1] : limit};
            total += row[l].end - row[l].begin;
        }
        column_set set = empty_set(room, (int32_t)total);
        for (int l = 0; l < lanes; l++)
            for (int64_t e = row[l].begin; e < row[l].end; e++)
                (void)number_of(&set, a->col[e]);
        entries += total;
        columns += set.count;
    }
    return (double)entries / (double)columns;
}

/* Gives each column its turn in the panel, and returns how many are the slice's own rows. Those
 * come last; just before them come the rows of the slice solved last, which are the last to be
 * ready. */
static int32_t arrange_columns(const spki_packer *packer, const column_set *set, int32_t *turn)
{
    const int lanes = packer->view->lanes;
    const bool backward = packer->direction == SPKI_BACKWARD;
    int32_t recent[2 * SPKI_MAX_LANES], turns = 0, inside = 0;
    memset(recent, -1, 2 * (size_t)lanes * sizeof *recent);
    for (int32_t c = 0; c < set->count; c++) {
        const int32_t lane = set->columns[c] - packer->first;
        const int32_t step = lanes + (backward ? lanes - 1 - lane : lane);
        if (packer->view->rank && step >= 0 && step < 2 * lanes)
            recent[step] = c;
        else
            turn[c] = turns++;
    }
    for (int step = 0; step < 2 * lanes; step++) {
        if (recent[step] < 0)
            continue;
        turn[recent[step]] = turns++;
        inside += step >= lanes;
    }
    return inside;
}

static bool pack_panel(spki_packer *packer)
{
    const int64_t lanes = packer->view->lanes, entries = packer->entries;
    const spki_staged *entry = packer->lane[0].entry;
    int32_t *number = packer->scratch, *turn = number + entries;
    column_set set = empty_set(turn + entries, packer->entries);
    for (int64_t k = 0; k < entries; k++)
        number[k] = number_of(&set, entry[k].position);
    const int32_t inside = arrange_columns(packer, &set, turn);

    int32_t *index = spki_claim_index(packer, SPKI_HEADER_WORDS + set.count);
    if (!index)
        return false;
    memcpy(index, &(spki_panel){set.count - inside, inside}, sizeof(spki_panel));
    for (int32_t c = 0; c < set.count; c++)
        index[SPKI_HEADER_WORDS + turn[c]] = set.columns[c];
    const int64_t place = spki_claim_values(packer, set.count * lanes);
    for (int l = 0; l < lanes; l++) {
        const spki_staged_row lane = packer->lane[l];
        for (int32_t k = 0; k < lane.length; k++)
            (void)spki_place(&lane, k, place + turn[*number++] * lanes + l);
    }
    return true;
}

const spki_format spki_format_panel = {.storage = SPKI_PANEL, .pack = pack_panel};
