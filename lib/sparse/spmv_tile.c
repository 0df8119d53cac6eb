#include "lib/sparse/spmv_tile.h"

#include <string.h>

/* False if an entry lies on none of the listed diagonals. */
static bool deal_out(const spki_crs *a, int32_t first, spki_tile *tile)
{
    const int32_t *col = a->col, *offset = tile->offset;
    const double *val = a->val;
    tile->offset[tile->diagonals] = INT32_MAX;
    memset(tile->value, 0, (size_t)tile->diagonals * sizeof *tile->value);
    memset(tile->used, 0, sizeof tile->used);
    for (int32_t r = 0; r < SPKI_TILE_ROWS; r++) {
        int d = 0;
        for (int64_t e = a->ptr[first + r], end = a->ptr[first + r + 1]; e < end; e++, d++) {
            const int32_t wanted = col[e] - (first + r);
            while (offset[d] < wanted)
                d++;
            if (offset[d] != wanted)
                return false;
            tile->value[d][r] = val[e];
            tile->used[d] = true;
        }
    }
    return true;
}

/* Lists the tile's own diagonals; false if there are more than `most`. */
static bool list_diagonals(const spki_crs *a, int32_t first, int64_t most, spki_tile *tile)
{
    int32_t *offset = tile->offset;
    tile->diagonals = 0;
    offset[0] = INT32_MAX;
    for (int32_t i = first; i < first + SPKI_TILE_ROWS; i++) {
        int d = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            while (offset[d] < a->col[e] - i)
                d++;
            if (offset[d] == a->col[e] - i)
                continue;
            if (tile->diagonals == most || tile->diagonals == SPKI_MOST_DIAGONALS)
                return false;
            memmove(offset + d + 1, offset + d, (size_t)(++tile->diagonals - d) * sizeof *offset);
            offset[d] = a->col[e] - i;
        }
    }
    return true;
}

bool spki_load_tile(const spki_crs *a, int32_t first, spki_tile *tile)
{
    const int64_t entries = a->ptr[first + SPKI_TILE_ROWS] - a->ptr[first];
    const int64_t most = SPKI_MOST_TILE_GROWTH * entries / SPKI_TILE_ROWS;
    if (!deal_out(a, first, tile) &&
        !(list_diagonals(a, first, most, tile) && deal_out(a, first, tile)))
        return false;
    bool outside = false;
    tile->terms = 0;
    for (int d = 0; d < tile->diagonals; d++) {
        const int32_t column = first + tile->offset[d];
        tile->terms += tile->used[d];
        outside |= tile->used[d] && (column < 0 || column > a->cols - SPKI_TILE_ROWS);
    }
    return !outside && tile->terms <= most;
}

/* A node's unknowns alternate, so a value is compared with the one six rows up: that is the same
 * unknown whether a node has one, two, three or six. */
static double share_repeated(const spki_tile *tile)
{
    enum { PERIOD = 6 };
    int repeats = 0;
    for (int d = 0; d < tile->diagonals; d++)
        for (int r = PERIOD; tile->used[d] && r < SPKI_TILE_ROWS; r++)
            repeats += tile->value[d][r] == tile->value[d][r - PERIOD];
    return repeats / ((SPKI_TILE_ROWS - PERIOD) * (double)tile->terms);
}

/* Only a diagonal that runs through the whole matrix is stored once for both triangles. */
static double share_mirrored(const spki_crs *a, int32_t row, const int32_t *lasting)
{
    int mirrored = 0;
    for (int64_t e = a->ptr[row]; a->rows == a->cols && e < a->ptr[row + 1]; e++) {
        while (*lasting < a->col[e] - row)
            lasting++;
        const int64_t image = spki_find_entry(a, a->col[e], row);
        mirrored += *lasting == a->col[e] - row && image >= 0 && a->val[image] == a->val[e];
    }
    return mirrored > 0 ? mirrored / (double)(a->ptr[row + 1] - a->ptr[row]) : 0;
}

spki_tile_survey spki_survey_tiles(const spki_crs *a)
{
    enum { MOST_SAMPLES = 48 };
    const int32_t tiles = a->rows / SPKI_TILE_ROWS;
    const int32_t samples = tiles / 4 < MOST_SAMPLES ? tiles / 4 : MOST_SAMPLES;
    spki_tile_survey survey = {0};
    spki_tile tile = {0};
    int32_t fullest[SPKI_MOST_DIAGONALS + 1] = {INT32_MAX}; /* the diagonals of that tile */
    int packed = 0, most = 0;
    for (int32_t k = 0; k < samples; k++) {
        const int32_t first = spki_golden_sample(k, tiles) * SPKI_TILE_ROWS;
        if (!spki_load_tile(a, first, &tile) || tile.terms == 0)
            continue;
        if (tile.terms > most) {
            memcpy(fullest, tile.offset, (size_t)(tile.diagonals + 1) * sizeof *fullest);
            most = tile.terms;
        }
        const double entries = (double)(a->ptr[first + SPKI_TILE_ROWS] - a->ptr[first]);
        survey.fill += entries / (tile.terms * SPKI_TILE_ROWS * samples);
        survey.mirrored += share_mirrored(a, first + k % SPKI_TILE_ROWS, fullest);
        survey.repeated += share_repeated(&tile);
        packed++;
    }
    if (packed > 0) {
        survey.mirrored /= packed;
        survey.repeated /= packed;
    }
    return survey;
}
