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
        const spki_staged_row lane = packer->lane[l];
        for (int32_t k = 0; k < lane.length; k++)
            index[k * lanes + l] = spki_place(&lane, k, place + k * lanes + l);
    }
    return true;
}

/* The entries of a slice that have no column yet, by leading lane. */
typedef struct {
    int32_t lanes, width; /* of x; zero allows only gathers */
    uint32_t waiting;
    struct {
        const spki_staged *head;
        int32_t left, followers;
    } lane[SPKI_MAX_LANES];
} backlog;

/* The lanes that share a column, the positions that they span, and the range of the bases that each
 * would give a run. */
typedef struct {
    uint32_t lanes;
    int32_t least, most, least_base, most_base;
} company;

static inline company joined(company c, const backlog *b, uint32_t l)
{
    const int32_t at = b->lane[l].head->position, last = at + b->lane[l].followers;
    const int32_t base = at - (int32_t)l;
    return (company){c.lanes | 1U << l, at < c.least ? at : c.least, last > c.most ? last : c.most,
                     base < c.least_base ? base : c.least_base,
                     base > c.most_base ? base : c.most_base};
}

/* The next column, when `remaining` are still to come. A lane with that many entries left must
 * place one now. The others join only if they fit the window that those open, which lines up rows
 * that lack a neighbour, and never makes the slice wider. */
static inline column next_column(const backlog *b, int32_t remaining)
{
    const int32_t span = 2 * b->lanes, last_window = b->width - span;
    company c = {.least = INT32_MAX, .least_base = INT32_MAX, .most_base = INT32_MIN};
    SPKI_FOR_BITS (l, b->waiting)
        if (b->lane[l].left == remaining)
            c = joined(c, b, l);
    if (c.most - c.least >= span || last_window < 0)
        return (column){GATHER, c.least, b->waiting};
    SPKI_FOR_BITS (l, b->waiting & ~c.lanes) {
        const company larger = joined(c, b, l);
        if (larger.most - larger.least < span)
            c = larger;
    }
    if (c.least_base == c.most_base && c.least_base >= 0 && c.least_base <= last_window + b->lanes)
        return (column){RUN, c.least_base, c.lanes};
    return (column){WINDOW, c.least < last_window ? c.least : last_window, c.lanes};
}

static spki_slice plan_columns(const spki_packer *packer, column *columns)
{
    backlog b;
    b.lanes = packer->view->lanes;
    b.width = packer->longest <= UINT16_MAX ? packer->view->width : 0; /* which a header counts */
    b.waiting = 0;
    SPKI_FOR_BITS (l, packer->leaders) {
        b.lane[l].head = packer->lane[l].entry;
        b.lane[l].left = packer->lane[l].length;
        b.lane[l].followers = packer->lane[l].followers;
        b.waiting |= (uint32_t)(b.lane[l].left > 0) << l;
    }
    int32_t count[KINDS] = {0};
    for (int32_t k = 0; k < packer->longest; k++) {
        const column c = columns[k] = next_column(&b, packer->longest - k);
        count[c.kind]++;
        SPKI_FOR_BITS (l, c.lanes) {
            b.lane[l].head++;
            b.waiting ^= (uint32_t)(--b.lane[l].left == 0) << l;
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
        packer.lane[l] = (spki_staged_row){.entry = entry[l], .length = (int32_t)length};
        packer.leaders |= 1U << l;
        packer.longest = length > packer.longest ? (int32_t)length : packer.longest;
    }
    return plan_columns(&packer, columns);
}

/* Writes a column's index words, and sends its entries to the vector at `place`. */
static inline void write_column(spki_packer *packer, column_kind kind, column c, int64_t place,
                                int32_t *word)
{
    const int lanes = packer->view->lanes;
    word[0] = c.base;
    for (int w = 1; kind != RUN && w < (kind == WINDOW ? spki_window_words(lanes) : lanes); w++)
        word[w] = kind == GATHER ? c.base : 0;
    SPKI_FOR_BITS (l, c.lanes) {
        spki_staged_row *row = &packer->lane[l];
        const int32_t at = spki_place(row, 0, place + l), followers = row->followers;
        row->entry++;
        for (int32_t step = 0; kind != RUN && step <= followers; step++) {
            if (kind == WINDOW)
                ((uint8_t *)(word + 1) + l)[step] = (uint8_t)(at + step - c.base);
            else
                (word + l)[step] = at + step;
        }
    }
}

static bool pack_runs(spki_packer *packer)
{
    const int64_t lanes = packer->view->lanes, window_words = spki_window_words((int)lanes);
    column *columns = (column *)packer->scratch;
    const spki_slice slice = plan_columns(packer, columns);
    int32_t *runs = claim_slice(packer, slice);
    if (!runs)
        return false;
    int32_t *windows = runs + slice.runs, *gathers = windows + slice.windows * window_words;
    const int64_t first = spki_claim_values(packer, packer->longest * lanes);
    int64_t run = 0, window = 0, gather = 0;
    for (const column *c = columns; c < columns + packer->longest; c++) {
        if (c->kind == RUN) {
            write_column(packer, RUN, *c, first + run * lanes, runs + run);
            run++;
        } else if (c->kind == WINDOW) {
            write_column(packer, WINDOW, *c, first + (slice.runs + window) * lanes,
                         windows + window * window_words);
            window++;
        } else {
            write_column(packer, GATHER, *c, first + (slice.runs + slice.windows + gather) * lanes,
                         gathers + gather * lanes);
            gather++;
        }
    }
    return true;
}

const spki_format spki_format_sell = {.storage = SPKI_SELL, .pack = pack_gathers};
const spki_format spki_format_sell_runs = {
    .storage = SPKI_SELL, .takes_followers = true, .pack = pack_runs};
