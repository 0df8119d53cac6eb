/* Packs a share in slices: of rows in their own order, or sorted by length within windows (after
 * the SELL-C-sigma of Kreutzer, Hager, Wellein, Fehske and Bishop). Sorting removes most padding,
 * and makes the slices' widths easy to predict. */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/sparse/spmv_plan.h"

void spki_fill_slices(const spki_crs *a, const int32_t *slot, const spki_spmv_share *share)
{
    const double *val = a->val;
    double *packed = share->pack.origin;
    for (int64_t e = a->ptr[share->rows.begin], end = a->ptr[share->rows.end]; e < end; e++)
        packed[slot[e]] = val[e];
}

static spk_status pack_positions(const spki_format *format, const spki_view *view,
                                 spki_range positions, spki_spmv_share *share)
{
    const spki_crs a = *view->a;
    spki_mark mark;
    share->pack.expected_entries = a.ptr[share->rows.end] - a.ptr[share->rows.begin];
    spk_status status = spki_pack_pattern(&share->pack, format, view, positions, &mark);
    if (status == SPK_OK)
        status = spki_pack_allocate(&share->pack, false);
    if (status != SPK_OK)
        return status;
    spki_fill_slices(&a, view->slot, share);
    share->rows.stream = spki_pack_stream(&share->pack, mark, SPKI_FORWARD);
    return SPK_OK;
}

spk_status spki_pack_slices(const spki_format *format, spki_view view, spki_spmv_share *share)
{
    return pack_positions(format, &view, (spki_range){share->rows.begin, share->rows.end}, share);
}

/* Long rows count as empty. */
static int packed_length(const spki_crs *a, int32_t row)
{
    const int64_t length = a->ptr[row + 1] - a->ptr[row];
    return length < SPKI_LONG_ROW ? (int)length : 0;
}

void spki_rank_keys(const uint8_t *key, int count, uint16_t *turn)
{
    uint16_t next[UINT8_MAX + 2] = {0};
    for (int k = 0; k < count; k++)
        next[key[k] + 1]++;
    for (int rank = 0, placed = 0; placed < count; rank++)
        next[rank] = (uint16_t)(placed += next[rank]);
    for (int k = 0; k < count; k++)
        turn[k] = next[key[k]]++;
}

/* The longest rows come first. */
static void sort_window(const spki_crs *a, int32_t first, int32_t count, uint16_t *turn,
                        int32_t *row_at)
{
    uint8_t shortfall[SPKI_SORT_WINDOW] = {0};
    for (int32_t k = 0; k < count; k++)
        shortfall[k] = (uint8_t)(SPKI_LONG_ROW - packed_length(a, first + k));
    spki_rank_keys(shortfall, count, turn);
    for (int32_t k = 0; k < count; k++)
        row_at[turn[k]] = shortfall[k] < SPKI_LONG_ROW ? first + k : -1;
}

/* Their values go to place 0, which no kernel reads. */
static void list_long_rows(const spki_view *view, spki_spmv_share *share)
{
    const int64_t *ptr = view->a->ptr;
    int32_t *next = share->rows.long_rows;
    for (int32_t i = share->rows.begin; i < share->rows.end; i++) {
        if (ptr[i + 1] - ptr[i] < SPKI_LONG_ROW)
            continue;
        *next++ = i;
        memset(view->slot + ptr[i], 0, (size_t)(ptr[i + 1] - ptr[i]) * sizeof *view->slot);
        share->other_bytes += spki_plain_bytes(view->a, i, i + 1);
    }
    *next = share->rows.end;
}

spk_status spki_pack_sorted(const spki_format *format, spki_view view, spki_spmv_share *share)
{
    view.lanes = SPKI_SORTED_ROWS;
    spki_rows *rows = &share->rows;
    const int32_t count = rows->end - rows->begin;
    const int64_t entries = view.a->ptr[rows->end] - view.a->ptr[rows->begin];
    int32_t *row_at = spki_alloc(count, sizeof *row_at);
    rows->turn = spki_alloc_zeroed((int64_t)count + view.lanes, sizeof *rows->turn);
    rows->long_rows = spki_alloc(entries / SPKI_LONG_ROW + 1, sizeof *rows->long_rows);
    spk_status status = SPK_OUT_OF_MEMORY;
    if (row_at && rows->turn && rows->long_rows) {
        for (int32_t k = 0; k < count; k += SPKI_SORT_WINDOW)
            sort_window(view.a, rows->begin + k,
                        count - k < SPKI_SORT_WINDOW ? count - k : SPKI_SORT_WINDOW, rows->turn + k,
                        row_at + k);
        share->other_bytes = count * (int64_t)sizeof *rows->turn;
        list_long_rows(&view, share);
        view.row_at = row_at;
        status = pack_positions(format, &view, (spki_range){0, count}, share);
    }
    free(row_at);
    return status;
}
