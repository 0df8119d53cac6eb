/* Packs a share in tiles of diagonals, whose terms may share their values.
 *
 *   diagonals  Each term has values of its own.
 *   repeats    A term that equals an earlier one uses its values, as with constant coefficients.
 *   symmetric  The main upper diagonals are stored whole, and a term below the diagonal reads its
 *              mirror image, which the rows above have just brought into cache. Nothing is
 *              scattered, so threads never write to each other's rows.
 *
 * Values are shared only if their bits are equal, so every variant is exact on any matrix.
 */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/sparse/spmv_plan.h"
#include "lib/sparse/spmv_tile.h"

enum { TERM_BYTES = SPKI_TILE_ROWS * sizeof(double), HASH_BITS = 12 };

typedef struct {
    const spki_crs *a;
    spki_spmv_share *share;
    double *values;
    int64_t used; /* of the values */
    spki_tile tile;

    /* Whole diagonal w starts at place w * stride. */
    int wholes;
    int32_t whole_offset[SPKI_MOST_DIAGONALS];
    int64_t stride;

    bool finds_repeats;
    int32_t seen[1 << HASH_BITS]; /* the place of the last term with each hash */
} builder;

static bool holds(const builder *b, int64_t place, const double *term)
{
    return spki_have_same_bits(b->values + place, term, SPKI_TILE_ROWS);
}

static int32_t *seen_slot(builder *b, const double *term)
{
    uint64_t bits[SPKI_TILE_ROWS], hash = 0;
    memcpy(bits, term, sizeof bits);
    for (int r = 0; r < SPKI_TILE_ROWS; r++)
        hash += (bits[r] ^ bits[r] >> 29) * (UINT64_C(0x9e3779b97f4a7c15) * (2U * r + 1) | 1);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return &b->seen[hash >> (64 - HASH_BITS)];
}

static int64_t place_of_own(builder *b, const double *term)
{
    int32_t *seen = b->finds_repeats ? seen_slot(b, term) : NULL;
    if (seen && *seen < b->used && holds(b, *seen, term))
        return *seen;
    if (seen && b->used <= INT32_MAX)
        *seen = (int32_t)b->used;
    memcpy(b->values + b->used, term, TERM_BYTES);
    b->used += SPKI_TILE_ROWS;
    return b->used - SPKI_TILE_ROWS;
}

/* Where diagonal d of the tile at row `at` of the share may already be, or -1. */
static int64_t place_in_wholes(const builder *b, int32_t at, int d)
{
    const int32_t offset = b->tile.offset[d], start = offset < 0 ? at + offset : at;
    int w = 0;
    for (int count = b->wholes; count > 1; count -= count / 2)
        w += b->whole_offset[w + count / 2] <= abs(offset) ? count / 2 : 0;
    if (b->wholes == 0 || b->whole_offset[w] != abs(offset) || start < 0)
        return -1;
    const int64_t place = w * b->stride + start;
    return offset >= 0 || holds(b, place, b->tile.value[d]) ? place : -1;
}

static void extend_wholes(builder *b, int32_t at, bool loaded)
{
    const spki_tile *tile = &b->tile;
    for (int w = 0, d = 0; w < b->wholes; w++) {
        while (tile->offset[d] < b->whole_offset[w])
            d++;
        double *place = b->values + w * b->stride + at;
        if (loaded && tile->offset[d] == b->whole_offset[w])
            memcpy(place, tile->value[d], TERM_BYTES);
        else
            memset(place, 0, TERM_BYTES);
    }
}

/* Returns the end of the tile's words. */
static int32_t *pack_tile(builder *b, int32_t first, int32_t *index)
{
    const spki_rows *rows = &b->share->rows;
    const bool complete = rows->end - first >= SPKI_TILE_ROWS;
    const bool loaded = complete && spki_load_tile(b->a, first, &b->tile);
    if (complete)
        extend_wholes(b, first - rows->begin, loaded);
    *index++ = loaded ? b->tile.terms : SPKI_LOOSE_TILE;
    if (!loaded)
        b->share->other_bytes +=
            spki_plain_bytes(b->a, first, complete ? first + SPKI_TILE_ROWS : rows->end);
    for (int d = 0; loaded && d < b->tile.diagonals; d++) {
        if (!b->tile.used[d])
            continue;
        const int64_t place = place_in_wholes(b, first - rows->begin, d);
        *index++ = first + b->tile.offset[d];
        *index++ = (int32_t)(place >= 0 ? place : place_of_own(b, b->tile.value[d]));
    }
    return index;
}

/* Takes the upper diagonals of the fullest of a few tiles. One that is no shorter than the share
 * would never be read twice. */
static void choose_wholes(builder *b)
{
    enum { SAMPLES = 8, LINE = 8, PAGE = 512 };
    const spki_rows *rows = &b->share->rows;
    const int32_t count = rows->end - rows->begin, tiles = count / SPKI_TILE_ROWS;
    const int64_t entries = b->a->ptr[rows->end] - b->a->ptr[rows->begin];
    for (int k = 0, most = 0; k < SAMPLES && tiles > 0; k++) {
        const int32_t first = rows->begin + spki_golden_sample(k, tiles) * SPKI_TILE_ROWS;
        if (!spki_load_tile(b->a, first, &b->tile) || b->tile.terms <= most ||
            (int64_t)b->tile.terms * count > SPKI_MOST_TILE_GROWTH * entries)
            continue;
        most = b->tile.terms;
        b->wholes = 0;
        for (int d = 0; d < b->tile.diagonals; d++)
            if (b->tile.used[d] && b->tile.offset[d] > 0 && b->tile.offset[d] < count)
                b->whole_offset[b->wholes++] = b->tile.offset[d];
    }
    /* Diagonals a whole number of pages apart would compete for the same cache sets. */
    b->stride = (int64_t)tiles * SPKI_TILE_ROWS + (tiles < PAGE ? LINE : 0);
    if (tiles >= PAGE)
        b->stride += (PAGE + 5 * LINE - b->stride % PAGE) % PAGE;
}

/* Room that is never written is never paged in, so both streams are given all they could need. */
static spk_status pack_tiles(builder *b)
{
    spki_spmv_share *share = b->share;
    spki_strand *strand = &share->pack.strand[SPKI_FORWARD];
    const int32_t begin = share->rows.begin, end = share->rows.end;
    const int64_t most_values = SPKI_MOST_TILE_GROWTH * (b->a->ptr[end] - b->a->ptr[begin]);
    b->used = b->wholes * b->stride;
    strand->room = (end - begin + 2 * most_values) / SPKI_TILE_ROWS + 1;
    strand->index = spki_alloc(strand->room, sizeof *strand->index);
    share->pack.values = b->values = spki_alloc(b->used + most_values, sizeof *b->values);
    if (!strand->index || !b->values)
        return SPK_OUT_OF_MEMORY;
    int32_t *index = strand->index;
    for (int32_t first = begin; first < end; first += SPKI_TILE_ROWS)
        index = pack_tile(b, first, index);
    strand->words = index - strand->index;
    strand->values = b->used;
    share->rows.stream = (spki_stream){strand->index, b->values};
    return b->used <= INT32_MAX ? SPK_OK : SPK_TOO_LARGE;
}

spk_status spki_pack_diagonals(const spki_format *format, spki_view view, spki_spmv_share *share)
{
    (void)format;
    return pack_tiles(&(builder){.a = view.a, .share = share});
}

spk_status spki_pack_repeats(const spki_format *format, spki_view view, spki_spmv_share *share)
{
    (void)format;
    return pack_tiles(&(builder){.a = view.a, .share = share, .finds_repeats = true});
}

spk_status spki_pack_symmetric(const spki_format *format, spki_view view, spki_spmv_share *share)
{
    (void)format;
    builder b = {.a = view.a, .share = share};
    choose_wholes(&b);
    return pack_tiles(&b);
}
