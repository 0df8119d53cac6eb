#include "lib/sparse/draft.h"

#include <inttypes.h>

#include "lib/core/status.h"

spki_draft spki_draft_begin(int64_t rows, int64_t cols, int flags, spk_matrix **out)
{
    spki_draft d = {.source = {.rows = rows, .cols = cols, .base = (flags & SPK_ONE_BASED) != 0},
                    .flags = flags};
    d.source.mirroring = flags & SPK_SYMMETRIC ? SPKI_MIRROR_TRIANGLE : SPKI_AS_GIVEN;
    if (out)
        *out = NULL;
    if (!out)
        d.status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "out is NULL");
    else if (flags & ~(SPK_ONE_BASED | SPK_SYMMETRIC | SPK_COLUMN_MAJOR))
        d.status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "flags is %d, which has unknown bits", flags);
    else if (rows < 0 || cols < 0)
        d.status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "the size is negative: %" PRId64 " by %" PRId64,
                             rows, cols);
    else if (rows > SPK_MAX_ROWS || cols > SPK_MAX_ROWS)
        d.status = SPKI_FAIL(SPK_TOO_LARGE,
                             "the size is %" PRId64 " by %" PRId64 ", and the limit is %d a side",
                             rows, cols, SPK_MAX_ROWS);
    else if (flags & SPK_SYMMETRIC && rows != cols)
        d.status =
            SPKI_FAIL(SPK_INVALID_ARGUMENT,
                      "a symmetric matrix must be square, not %" PRId64 " by %" PRId64, rows, cols);
    return d;
}

const void *spki_draft_take(spki_draft *d, const void *array, const char *name, int64_t length,
                            size_t size)
{
    return spki_take_array(&d->status, &d->source.copies, array, name, length, size);
}

static spki_indices take_indices(spki_draft *d, spki_indices given, const char *name,
                                 int64_t length)
{
    given.data =
        spki_draft_take(d, given.data, name, length, given.wide ? sizeof(int64_t) : sizeof(int));
    return given;
}

static spki_indices take_pointers(spki_draft *d, spki_indices ptr, const char *name, int64_t lines)
{
    return take_indices(d, ptr, name, lines > 0 ? lines + 1 : 0);
}

spki_indices spki_draft_take_base(spki_draft *d, spki_indices ptr)
{
    ptr = take_pointers(d, ptr, "row_ptr", d->source.rows);
    d->source.base = d->status == SPK_OK && d->source.rows > 0 && spki_index_at(ptr, 0) == 1;
    return ptr;
}

void spki_draft_check_count(spki_draft *d, const char *name, int64_t count)
{
    int64_t room = SPK_MAX_ENTRIES;
    for (int s = 0; s < d->source.segments; s++)
        room -= d->source.segment[s].slots;
    if (d->status == SPK_OK && count < 0)
        d->status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is negative: %" PRId64, name, count);
    if (d->status == SPK_OK && count > room)
        d->status = SPKI_FAIL(SPK_TOO_LARGE,
                              "%s makes the matrix larger than the limit of %" PRId64 " entries",
                              name, SPK_MAX_ENTRIES);
}

/* The number of items that a pointer array spans, or zero after a fault. */
static int64_t check_pointers(spki_draft *d, spki_indices ptr, int64_t lines, const char *name)
{
    if (d->status != SPK_OK || lines == 0)
        return 0;
    const int64_t origin = spki_index_at(ptr, 0);
    if (origin != 0 && origin != 1) {
        d->status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s starts at %" PRId64 ", not at 0 or 1", name,
                              origin);
        return 0;
    }
    for (int64_t i = 0; i < lines; i++) {
        const int64_t start = spki_index_at(ptr, i), end = spki_index_at(ptr, i + 1);
        if (end < start) {
            d->status = SPKI_FAIL(SPK_INVALID_ARGUMENT,
                                  "%s decreases: row %" PRId64 " starts at %" PRId64
                                  " and ends at %" PRId64 "; it needs one more element than there "
                                  "are rows, in ascending order",
                                  name, d->first_row + i + d->source.base, start, end);
            return 0;
        }
    }
    return spki_index_at(ptr, lines) - origin;
}

void spki_draft_add(spki_draft *d, spki_segment segment, const char *values_name)
{
    spki_draft_check_count(d, values_name, segment.slots);
    segment.val = spki_draft_take(d, segment.val, values_name, segment.slots, sizeof *segment.val);
    segment.cols = d->source.cols;
    segment.base = d->source.base;
    segment.column_major = d->flags & SPK_COLUMN_MAJOR;
    if (d->status == SPK_OK)
        d->source.segment[d->source.segments++] = segment;
}

void spki_draft_add_rows(spki_draft *d, spki_indices ptr, spki_indices col, const double *val,
                         spki_array_names names)
{
    const bool blocks = d->source.has_blocks;
    const int64_t lines = blocks ? d->source.rows / 3 : d->source.rows;
    ptr = take_pointers(d, ptr, names.ptr, lines);
    const int64_t items = check_pointers(d, ptr, lines, names.ptr);
    spki_draft_check_count(d, names.val, items);
    col = take_indices(d, col, names.col, items);
    spki_draft_add(d,
                   (spki_segment){.decode = blocks ? spki_decode_bcrs3 : spki_decode_crs,
                                  .slots = blocks ? 9 * items : items,
                                  .val = val,
                                  .ptr = ptr,
                                  .col = col,
                                  .lines = lines},
                   names.val);
}

spk_status spki_draft_finish(spki_matrix_use use, spki_draft *d, spk_matrix **out)
{
    /* A transient matrix would borrow the copies. */
    use.transient = use.transient && d->source.copies.count == 0;
    const spk_status status =
        d->status == SPK_OK ? spki_matrix_create(&d->source, use, out) : d->status;
    spki_free_copies(&d->source.copies);
    return status;
}
