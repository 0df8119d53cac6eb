/* The decoder of each input form. */
#include "lib/sparse/source.h"

#include "kernels/least.h"

static int32_t number_of(int64_t index, int base)
{
    return index < base || index > INT32_MAX ? -1 : (int32_t)index - base;
}

static void take_numbers(const spki_segment *s, spki_indices indices, int64_t first, int count,
                         int32_t *number)
{
    const int base = s->base;
    if (indices.wide) {
        for (int k = 0; k < count; k++)
            number[k] = number_of(spki_index_at(indices, first + k), base);
        return;
    }
    const int *index = (const int *)indices.data + first;
#pragma omp simd
    for (int k = 0; k < count; k++)
        number[k] = index[k] < base ? -1 : index[k] - base;
}

static void use_every_slot(int count, spki_batch *out)
{
    out->count = count;
#pragma omp simd
    for (int k = 0; k < count; k++)
        out->slot[k] = k;
}

static int64_t line_start(const spki_segment *s, int64_t line)
{
    return spki_index_at(s->ptr, line) - spki_index_at(s->ptr, 0);
}

static int32_t line_holding(const spki_segment *s, int64_t item)
{
    int64_t low = 0, high = s->lines - 1;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (line_start(s, middle + 1) <= item)
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)low;
}

/* Writing past a row's end costs less than a branch on its length. */
static void find_lines(const spki_segment *segment, int64_t first, int count, int32_t *lines)
{
    const spki_segment s = *segment;
    const int64_t origin = spki_index_at(s.ptr, 0) + first;
    int32_t line = line_holding(&s, first);
    for (int64_t k = 0, end; k < count; k = end, line++)
        for (end = least(spki_index_at(s.ptr, line + 1) - origin, count); k < end;
             k += SPKI_BATCH_OVERRUN)
            for (int i = 0; i < SPKI_BATCH_OVERRUN; i++)
                lines[k + i] = line;
}

void spki_decode_crs(const spki_segment *s, int64_t first, int count, spki_batch *out)
{
    find_lines(s, first, count, out->row);
    take_numbers(s, s->col, first, count, out->col);
    use_every_slot(count, out);
}

void spki_decode_coo(const spki_segment *s, int64_t first, int count, spki_batch *out)
{
    take_numbers(s, s->row, first, count, out->row);
    take_numbers(s, s->col, first, count, out->col);
    use_every_slot(count, out);
}

void spki_decode_ell(const spki_segment *segment, int64_t first, int count, spki_batch *out)
{
    const spki_segment s = *segment;
    const int64_t period = s.column_major ? s.lines : s.slots / s.lines;
    int64_t slow = first / period, fast = first % period;
    int kept = 0;
    take_numbers(&s, s.col, first, count, out->col);
    for (int k = 0; k < count; k++) {
        const int32_t col = out->col[kept] = out->col[k];
        out->row[kept] = (int32_t)(s.column_major ? fast : slow);
        out->slot[kept] = k;
        kept += col < s.cols ? col >= 0 : s.val[first + k] != 0;
        fast = fast + 1 == period ? 0 : fast + 1;
        slow += fast == 0;
    }
    out->count = kept;
}

void spki_decode_bcrs3(const spki_segment *s, int64_t first, int count, spki_batch *out)
{
    static const int32_t slow[9] = {0, 0, 0, 1, 1, 1, 2, 2, 2},
                         fast[9] = {0, 1, 2, 0, 1, 2, 0, 1, 2};
    const int32_t *down = s->column_major ? fast : slow, *across = s->column_major ? slow : fast;
    find_lines(s, first / 9, count / 9, out->row);
    take_numbers(s, s->col, first / 9, count / 9, out->col);
    for (int block = count / 9 - 1; block >= 0; block--) {
        const int32_t row = out->row[block], col = (int32_t)least(out->col[block], s->cols / 3);
#pragma omp simd
        for (int k = 0; k < 9; k++) {
            out->row[9 * block + k] = 3 * row + down[k];
            out->col[9 * block + k] = 3 * col + across[k];
        }
    }
    use_every_slot(count, out);
}

void spki_decode_diagonal(const spki_segment *s, int64_t first, int count, spki_batch *out)
{
    (void)s;
#pragma omp simd
    for (int k = 0; k < count; k++)
        out->row[k] = out->col[k] = (int32_t)first + k;
    use_every_slot(count, out);
}
