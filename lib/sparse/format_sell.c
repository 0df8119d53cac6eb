/* Packs sliced ELL (after Kreutzer, Hager, Wellein, Fehske and Bishop): each slice is padded to its
 * own longest row. Where the lanes of a column read neighbouring elements of x, it can be stored as
 * a run or a window, and needs no gather. */
#include <string.h>

#include "lib/sparse/packer.h"

typedef enum { RUN, WINDOW, GATHER, KINDS } column_kind;

typedef struct {
    int32_t kind, base;
    uint32_t lanes; /* a bit for each lane that has an entry here */
} column;

_Static_assert(sizeof(column) <= SPKI_SCRATCH_WORDS * sizeof(int32_t), "the scratch holds columns");

static int32_t *claim_slice(spki_packer *packer, spki_slice slice)
{
    const int lanes = packer->view->lanes;
    int32_t *index = spki_claim_index(
        packer, SPKI_HEADER_WORDS + slice.runs + (int64_t)slice.windows * spki_window_words(lanes) +
                    (int64_t)slice.gathers * lanes);
    if (!index)
        return NULL;
    memcpy(index, &slice, sizeof slice);
    return index + SPKI_HEADER_WORDS;
}

static bool pack_gathers(spki_packer *packer)
{
    const int64_t lanes = packer->view->lanes, slots = packer->longest * lanes;
    int32_t *index = claim_slice(packer, (spki_slice){.gathers = packer->longest});
    if (!index)
        return false;
    const int64_t place = spki_claim_values(packer, slots);
    /* Padding reads an element that is in cache anyway. */
    const int32_t nearby = packer->first < packer->view->width ? packer->first : 0;
    for (int64_t at = 0; at < slots; at++)
        index[at] = nearby;
    for (int l = 0; l < lanes; l++) {
        const spki_lane lane = packer->lane[l];
        for (int32_t k = 0; k < lane.length; k++)
            index[k * lanes + l] = spki_place(&lane, k, place + k * lanes + l);
    }
    return true;
}

/* Whether every lane repeats the one before, one column on, as inside a structured grid. The lanes'
 * entries are staged end to end. */
static bool is_all_runs(const spki_packer *packer)
{
    const spki_staged *entry = packer->lane[0].entry;
    const int32_t width = packer->longest;
    if (packer->entries != width * packer->view->lanes)
        return false;
    int32_t differs = 0;
    for (int32_t k = width; k < packer->entries; k++)
        differs |= entry[k].position - entry[k - width].position - 1;
    return differs == 0;
}

static bool pack_all_runs(spki_packer *packer)
{
    const int64_t lanes = packer->view->lanes;
    const int32_t width = packer->longest;
    int32_t *index = claim_slice(packer, (spki_slice){.runs = (uint16_t)width});
    if (!index)
        return false;
    const int64_t place = spki_claim_values(packer, width * lanes);
    for (int32_t k = 0; k < width; k++)
        index[k] = packer->lane[0].entry[k].position;
    for (int l = 0; l < lanes; l++) {
        const spki_lane lane = packer->lane[l];
        for (int32_t k = 0; k < width; k++)
            (void)spki_place(&lane, k, place + k * lanes + l);
    }
    return true;
}

/* The entries of a slice that have no column yet. */
typedef struct {
    int lanes;
    int32_t width; /* of x */
    uint32_t waiting;
    const spki_staged *head[SPKI_MAX_LANES];
    int32_t left[SPKI_MAX_LANES];
} backlog;

/* Counts `l` through the set bits. */
#define FOR_BITS(l, bits)                                                                  \
    for (uint32_t rest = (bits), (l); rest && ((l) = (uint32_t)__builtin_ctz(rest), true); \
         rest &= rest - 1)

/* The next column, when `remaining` are still to come. A lane with that many entries left must
 * place one now. The others join only if they fit the window that those open, which lines up rows
 * that lack a neighbour, and never makes the slice wider. */
static column next_column(const backlog *b, int32_t remaining)
{
    const int32_t span = 2 * b->lanes, last_window = b->width - span;
    int32_t least = INT32_MAX, most = 0;
    uint32_t joining = 0;
    for (int l = 0; l < b->lanes; l++) {
        if (b->left[l] != remaining)
            continue;
        const int32_t at = b->head[l]->position;
        least = at < least ? at : least;
        most = at > most ? at : most;
        joining |= 1U << l;
    }
    if (most - least >= span || last_window < 0)
        return (column){GATHER, least, b->waiting};
    FOR_BITS (l, b->waiting & ~joining) {
        const int32_t at = b->head[l]->position;
        if (at - least < span && most - at < span) {
            least = at < least ? at : least;
            most = at > most ? at : most;
            joining |= 1U << l;
        }
    }
    const int first = __builtin_ctz(joining);
    const int32_t base = b->head[first]->position - first;
    int32_t differs = base < 0 || base > last_window + b->lanes;
    FOR_BITS (l, joining)
        differs |= b->head[l]->position - (int32_t)l - base;
    if (differs)
        return (column){WINDOW, least < last_window ? least : last_window, joining};
    return (column){RUN, base, joining};
}

static spki_slice plan_columns(const spki_packer *packer, column *columns)
{
    backlog b;
    b.lanes = packer->view->lanes;
    b.width = packer->view->width;
    b.waiting = 0;
    for (int l = 0; l < b.lanes; l++) {
        b.head[l] = packer->lane[l].entry;
        b.left[l] = packer->lane[l].length;
        b.waiting |= (uint32_t)(b.left[l] > 0) << l;
    }
    int32_t count[KINDS] = {0};
    for (int32_t k = 0; k < packer->longest; k++) {
        const column c = columns[k] = next_column(&b, packer->longest - k);
        count[c.kind]++;
        FOR_BITS (l, c.lanes) {
            b.head[l]++;
            b.waiting ^= (uint32_t)(--b.left[l] == 0) << l;
        }
    }
    return (spki_slice){(uint16_t)count[RUN], (uint16_t)count[WINDOW], count[GATHER]};
}

spki_slice spki_count_columns(const spki_crs *a, int32_t first, int lanes)
{
    enum { LONGEST = 128 };
    spki_staged entry[SPKI_MAX_LANES][LONGEST];
    column columns[LONGEST];
    spki_packer packer = {.view = &(spki_view){.width = a->cols, .lanes = lanes}};
    for (int l = 0; l < lanes; l++) {
        const int64_t start = a->ptr[first + l], length = a->ptr[first + l + 1] - start;
        if (length > LONGEST)
            return (spki_slice){0};
        for (int32_t k = 0; k < length; k++)
            entry[l][k] = (spki_staged){a->col[start + k], k};
        packer.lane[l] = (spki_lane){.entry = entry[l], .length = (int32_t)length};
        packer.longest = length > packer.longest ? (int32_t)length : packer.longest;
    }
    return plan_columns(&packer, columns);
}

static bool pack_mixed(spki_packer *packer)
{
    const int64_t lanes = packer->view->lanes, window_words = spki_window_words((int)lanes);
    column *columns = (column *)packer->scratch;
    const spki_slice slice = plan_columns(packer, columns);
    int32_t *index = claim_slice(packer, slice);
    if (!index)
        return false;
    const int64_t first = spki_claim_values(packer, packer->longest * lanes);
    int64_t place[KINDS] = {first, first + slice.runs * lanes,
                            first + (slice.runs + slice.windows) * lanes};
    int32_t *out[KINDS] = {index, index + slice.runs,
                           index + slice.runs + slice.windows * window_words};
    const int64_t words[KINDS] = {1, window_words, lanes};
    int32_t placed[SPKI_MAX_LANES] = {0};
    for (int32_t k = 0; k < packer->longest; k++) {
        const column c = columns[k];
        int32_t *word = out[c.kind];
        word[0] = c.base;
        for (int64_t w = 1; w < words[c.kind]; w++)
            word[w] = c.kind == GATHER ? c.base : 0;
        FOR_BITS (l, c.lanes) {
            const int32_t at = spki_place(&packer->lane[l], placed[l]++, place[c.kind] + l);
            if (c.kind == WINDOW)
                ((uint8_t *)(word + 1))[l] = (uint8_t)(at - c.base);
            else if (c.kind == GATHER)
                word[l] = at;
        }
        out[c.kind] += words[c.kind];
        place[c.kind] += lanes;
    }
    return true;
}

static bool pack_runs(spki_packer *packer)
{
    if (packer->longest > UINT16_MAX)
        return pack_gathers(packer);
    return is_all_runs(packer) ? pack_all_runs(packer) : pack_mixed(packer);
}

const spki_format spki_format_sell = {.storage = SPKI_SELL, .pack = pack_gathers};
const spki_format spki_format_sell_runs = {.storage = SPKI_SELL, .pack = pack_runs};
