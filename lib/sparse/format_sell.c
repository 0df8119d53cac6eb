/* Packs sliced ELL (after Kreutzer, Hager, Wellein, Fehske and Bishop): each slice is padded to its
 * own longest row. Where the lanes of a column read neighbouring elements of x, it is stored as a
 * run or a window, and needs no gather. */
#include <string.h>

#include "lib/sparse/packer.h"

typedef enum { RUN, WINDOW, GATHER, KINDS } column_kind;

typedef struct {
    column_kind kind;
    int32_t base;
    uint32_t lanes; /* a bit for each lane that has an entry here */
} column;

_Static_assert(sizeof(column) <= SPKI_SCRATCH_BYTES, "the scratch holds a slice's columns");

/* Whether column k is a run through every lane, as nearly all are inside a structured grid. */
static bool is_full_run(const spki_packer *packer, int32_t k)
{
    const int32_t base = packer->lane[0].entry[k].position;
    int32_t differs = 0;
    for (int l = 1; l < packer->view->lanes; l++)
        differs |= packer->lane[l].entry[k].position ^ (base + l);
    return differs == 0;
}

/* The next column, when `left` remain and lane l has placed `placed[l]` entries. A lane with as
 * many entries left as columns must place one now. The others join only if they fit the window that
 * those open, which lines up rows that lack a neighbour, and never makes the slice wider. */
static column next_column(const spki_packer *packer, const int32_t *placed, int32_t left,
                          bool must_gather)
{
    const int lanes = packer->view->lanes;
    int32_t head[SPKI_MAX_LANES], least = INT32_MAX, most = 0;
    uint32_t waiting = 0;
    for (int l = 0; l < lanes; l++) {
        const spki_lane *lane = &packer->lane[l];
        if (placed[l] == lane->length)
            continue;
        waiting |= 1U << l;
        head[l] = lane->entry[placed[l]].position;
        if (lane->length - placed[l] == left) {
            least = head[l] < least ? head[l] : least;
            most = head[l] > most ? head[l] : most;
        }
    }
    const int32_t last_window = packer->view->width - 2 * lanes;
    if (must_gather || most - least >= 2 * lanes || last_window < 0)
        return (column){GATHER, least, waiting};

    column c = {.kind = RUN};
    for (int l = 0; l < lanes; l++) {
        if (!(waiting >> l & 1) || head[l] - least >= 2 * lanes || most - head[l] >= 2 * lanes)
            continue;
        least = head[l] < least ? head[l] : least;
        most = head[l] > most ? head[l] : most;
        if (c.lanes == 0)
            c.base = head[l] - l;
        else if (head[l] - l != c.base)
            c.kind = WINDOW;
        c.lanes |= 1U << l;
    }
    if (c.kind == WINDOW || c.base < 0 || c.base > last_window + lanes)
        c = (column){WINDOW, least < last_window ? least : last_window, c.lanes};
    return c;
}

static void plan_columns(const spki_packer *packer, bool find_runs, column *columns, int32_t *count)
{
    const int lanes = packer->view->lanes;
    const int32_t longest = packer->longest;
    const uint32_t all = UINT32_MAX >> (32 - lanes);
    const bool must_gather = !find_runs || longest > UINT16_MAX;
    const bool even = packer->entries == (int64_t)longest * lanes;
    int32_t placed[SPKI_MAX_LANES] = {0};
    for (int32_t k = 0; k < longest; k++) {
        if (even && !must_gather && is_full_run(packer, k))
            columns[k] = (column){RUN, packer->lane[0].entry[k].position, all};
        else
            columns[k] = next_column(packer, placed, longest - k, must_gather);
        for (int l = 0; l < lanes; l++)
            placed[l] += (int32_t)(columns[k].lanes >> l & 1);
        count[columns[k].kind]++;
    }
}

static bool pack_slice(spki_packer *packer, bool find_runs)
{
    const int lanes = packer->view->lanes;
    column *columns = packer->scratch;
    int32_t count[KINDS] = {0};
    plan_columns(packer, find_runs, columns, count);

    const int64_t words[KINDS] = {1, spki_window_words(lanes), lanes};
    int64_t word[KINDS + 1] = {SPKI_SLICE_WORDS}, place[KINDS];
    for (int kind = 0; kind < KINDS; kind++) {
        word[kind + 1] = word[kind] + count[kind] * words[kind];
        place[kind] = spki_claim_values(packer, (int64_t)count[kind] * lanes);
    }
    int32_t *index = spki_claim_index(packer, word[KINDS]);
    if (!index)
        return false;
    const spki_slice slice = {(uint16_t)count[RUN], (uint16_t)count[WINDOW], count[GATHER]};
    memcpy(index, &slice, sizeof slice);

    int32_t placed[SPKI_MAX_LANES] = {0};
    for (const column *c = columns; c < columns + packer->longest; c++) {
        int32_t position[SPKI_MAX_LANES], *out = index + word[c->kind];
        for (int l = 0; l < lanes; l++)
            position[l] = c->lanes >> l & 1
                              ? spki_place(&packer->lane[l], placed[l]++, place[c->kind] + l)
                              : c->base;
        *out = c->base;
        if (c->kind == GATHER)
            memcpy(out, position, (size_t)lanes * sizeof *out);
        for (int l = 0; c->kind == WINDOW && l < lanes; l++)
            ((uint8_t *)(out + 1))[l] = (uint8_t)(position[l] - c->base);
        word[c->kind] += words[c->kind];
        place[c->kind] += lanes;
    }
    return true;
}

static bool pack_slices(spki_packer *packer, bool find_runs)
{
    for (int32_t slice = 0; slice < packer->slices; slice++)
        if (!spki_stage(packer, slice) || !pack_slice(packer, find_runs))
            return false;
    return true;
}

static bool pack_gathers(spki_packer *packer)
{
    return pack_slices(packer, false);
}

static bool pack_runs(spki_packer *packer)
{
    return pack_slices(packer, true);
}

const spki_format spki_format_sell = {.storage = SPKI_SELL, .pack = pack_gathers};
const spki_format spki_format_sell_runs = {.storage = SPKI_SELL, .pack = pack_runs};
