#include "lib/sparse/crs.h"

#include <stdlib.h>

static int32_t row_at_work(const spki_crs *a, int64_t work)
{
    int32_t low = 0, high = a->rows;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (a->ptr[middle] + middle < work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

spki_range spki_share_rows(const spki_crs *a, int part, int parts)
{
    if (parts == 1)
        return (spki_range){0, a->rows};
    const spki_range work = spki_share(spki_entries(a) + a->rows, part, parts);
    return (spki_range){row_at_work(a, work.begin), row_at_work(a, work.end)};
}

int64_t spki_find_entry(const spki_crs *a, int32_t row, int32_t col)
{
    int64_t first = a->ptr[row], count = a->ptr[row + 1] - first;
    if (count == 0)
        return -1;
    while (count > 1) {
        const int64_t half = count / 2;
        first += a->col[first + half] <= col ? half : 0;
        count -= half;
    }
    return a->col[first] == col ? first : -1;
}

static bool repeats_shifted(const spki_crs *a, int32_t row, int32_t shift)
{
    const int64_t here = a->ptr[row], above = a->ptr[row - shift];
    const int64_t length = a->ptr[row + 1] - here;
    if (a->ptr[row - shift + 1] - above != length)
        return false;
    for (int64_t k = 0; k < length; k++)
        if (a->col[here + k] != a->col[above + k] + shift)
            return false;
    return true;
}

bool spki_is_stencil(const spki_crs *a)
{
    enum { MOST_SAMPLES = 256, MOST_UNKNOWNS_A_NODE = 3 };
    const int32_t rows = a->rows - MOST_UNKNOWNS_A_NODE;
    const int32_t samples = rows / 8 < MOST_SAMPLES ? rows / 8 : MOST_SAMPLES;
    int32_t repeats = 0;
    for (int32_t k = 0; k < samples; k++) {
        const int32_t row = MOST_UNKNOWNS_A_NODE + spki_golden_sample(k, rows);
        int32_t shift = 1;
        while (shift <= MOST_UNKNOWNS_A_NODE && !repeats_shifted(a, row, shift))
            shift++;
        repeats += shift <= MOST_UNKNOWNS_A_NODE;
    }
    return 2 * repeats > samples && samples > 0;
}

void spki_crs_free(spki_crs *a)
{
    free(a->ptr);
    free(a->col);
    free(a->val);
    *a = (spki_crs){0};
}
