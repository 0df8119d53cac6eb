/* The decoder of each input form. */
#include "lib/sparse/source.h"

/* Subtracts the base without overflow, however wrong the index is. */
static int64_t number_at(const spki_segment *s, spki_indices indices, int64_t k)
{
    const int64_t index = spki_index_at(indices, k);
    return index == INT64_MIN ? index : index - s->base;
}

static int64_t line_start(const spki_segment *s, int64_t line)
{
    return spki_index_at(s->ptr, line) - spki_index_at(s->ptr, 0);
}

static int64_t line_holding(const spki_segment *s, int64_t item)
{
    int64_t low = 0, high = s->lines - 1;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (line_start(s, middle + 1) <= item)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void spki_decode_crs(const spki_segment *segment, int64_t first, int count, int64_t *row,
                     int64_t *col)
{
    const spki_segment s = *segment;
    int64_t k = 0;
    for (int64_t line = line_holding(&s, first); k < count; line++) {
        const int64_t end = line_start(&s, line + 1) - first;
        for (; k < end && k < count; k++) {
            row[k] = line;
            col[k] = number_at(&s, s.col, first + k);
        }
    }
}

void spki_decode_coo(const spki_segment *segment, int64_t first, int count, int64_t *row,
                     int64_t *col)
{
    const spki_segment s = *segment;
    for (int k = 0; k < count; k++) {
        row[k] = number_at(&s, s.row, first + k);
        col[k] = number_at(&s, s.col, first + k);
    }
}

void spki_decode_ell(const spki_segment *segment, int64_t first, int count, int64_t *row,
                     int64_t *col)
{
    const spki_segment s = *segment;
    const int64_t width = s.slots / s.lines;
    for (int k = 0; k < count; k++) {
        const int64_t slot = first + k;
        col[k] = number_at(&s, s.col, slot);
        if (col[k] < 0 || (col[k] >= s.cols && s.val[slot] == 0))
            row[k] = SPKI_NO_ROW;
        else
            row[k] = s.column_major ? slot % s.lines : slot / width;
    }
}

void spki_decode_bcrs3(const spki_segment *segment, int64_t first, int count, int64_t *row,
                       int64_t *col)
{
    const spki_segment s = *segment;
    int64_t line = line_holding(&s, first / 9);
    for (int k = 0; k < count; k++) {
        const int64_t block = (first + k) / 9, slow = (first + k) % 9 / 3, fast = (first + k) % 3;
        while (line_start(&s, line + 1) <= block)
            line++;
        row[k] = 3 * line + (s.column_major ? fast : slow);
        col[k] = 3 * number_at(&s, s.col, block) + (s.column_major ? slow : fast);
    }
}

void spki_decode_diagonal(const spki_segment *segment, int64_t first, int count, int64_t *row,
                          int64_t *col)
{
    (void)segment;
    for (int k = 0; k < count; k++)
        row[k] = col[k] = first + k;
}
