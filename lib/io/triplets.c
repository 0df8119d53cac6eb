/* From the entries that a file lists to those that it means. */
#include "lib/io/market.h"

#include <string.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/sparse/crs.h"

void spki_triplets_free(spki_triplets *entries)
{
    free(entries->row);
    free(entries->col);
    free(entries->val);
}

void spki_triplets_place(spki_triplets *entries, int64_t at, const spki_triplets *from)
{
    const size_t count = (size_t)from->count;
    memcpy(entries->val + at, from->val, count * sizeof *from->val);
    if (entries->row && from->row) {
        memcpy(entries->row + at, from->row, count * sizeof *from->row);
        memcpy(entries->col + at, from->col, count * sizeof *from->col);
    }
}

spk_status spki_triplets_reserve(spki_triplets *entries, int64_t capacity, bool indexed)
{
    if (entries->val && capacity <= entries->capacity && indexed == (entries->row != NULL))
        return SPK_OK;
    spki_triplets grown = {0};
    grown.row = indexed ? spki_alloc(capacity, sizeof *grown.row) : NULL;
    grown.col = indexed ? spki_alloc(capacity, sizeof *grown.col) : NULL;
    grown.val = spki_alloc(capacity, sizeof *grown.val);
    if (!grown.val || (indexed && !(grown.row && grown.col))) {
        spki_triplets_free(&grown);
        return SPK_OUT_OF_MEMORY;
    }
    if (entries->val)
        spki_triplets_place(&grown, 0, entries);
    spki_triplets_free(entries);
    entries->capacity = capacity;
    entries->row = grown.row;
    entries->col = grown.col;
    entries->val = grown.val;
    return SPK_OK;
}

static void touch_share(void *context, const spki_team *team)
{
    enum { STRIDE = 4096 / sizeof(double) };
    const spki_triplets *e = context;
    const spki_range mine = spki_share(e->capacity - e->count, team->rank, team->size);
    for (int64_t k = e->count + mine.begin; k < e->count + mine.end; k += STRIDE) {
        e->val[k] = 0;
        if (e->row)
            e->row[k] = e->col[k] = 0;
    }
}

void spki_triplets_touch(spki_triplets *entries)
{
    spki_team_run(spki_parts_for(entries->capacity, SPKI_PASS_GRAIN, 0), touch_share, entries);
}

static int first_row_listed(const spki_market_header *header, int col)
{
    const int first[] = {
        [SPKI_GENERAL] = 1, [SPKI_SYMMETRIC] = col, [SPKI_SKEW_SYMMETRIC] = col + 1};
    return first[header->symmetry];
}

spk_status spki_triplets_locate(spki_triplets *entries, const spki_market_header *header,
                                int64_t before, bool zeros)
{
    const spk_status status = spki_triplets_reserve(entries, entries->count, true);
    if (status != SPK_OK)
        return status;
    const double *value = entries->val, *end = value + entries->count;
    entries->count = 0;
    for (int col = 1; value < end; col++) {
        const int first = first_row_listed(header, col);
        const int skipped = (int)least(before, header->rows - first + 1);
        before -= skipped;
        for (int row = first + skipped; row <= header->rows && value < end; row++, value++) {
            entries->row[entries->count] = row;
            entries->col[entries->count] = col;
            entries->val[entries->count] = *value;
            entries->count += zeros || *value != 0;
        }
    }
    return SPK_OK;
}

/* A symmetric file should hold one triangle. Where it has entries in both, two readings are safe:
 * every pair is there and agrees, or no pair is. */
spk_status spki_judge_both_triangles(spki_mirrors mirrors, bool *complete)
{
    const char *remedy = "keep one triangle, or change the banner to \"general\"";
    if (mirrors.unequal.row)
        return SPKI_FAIL(
            SPK_BAD_FILE,
            "entries (%d, %d) and (%d, %d) are both given, and contradict the banner's "
            "symmetry; %s",
            mirrors.unequal.row, mirrors.unequal.col, mirrors.unequal.col, mirrors.unequal.row,
            remedy);
    if (mirrors.equal.row && mirrors.alone.row)
        return SPKI_FAIL(
            SPK_BAD_FILE, "entry (%d, %d) is given in both triangles, but (%d, %d) in only one; %s",
            mirrors.equal.row, mirrors.equal.col, mirrors.alone.row, mirrors.alone.col, remedy);
    *complete = mirrors.equal.row != 0;
    return SPK_OK;
}

static spk_status check_both_triangles(const spki_triplets *entries,
                                       const spki_market_header *header, bool *complete)
{
    spk_matrix *given;
    const spk_status status =
        spk_matrix_from_coo(header->rows, header->cols, entries->count, entries->row, entries->col,
                            entries->val, SPK_ONE_BASED, &given);
    if (status != SPK_OK)
        return status;
    const spki_mirrors mirrors =
        spki_compare_mirrors(given, header->symmetry == SPKI_SKEW_SYMMETRIC);
    spk_matrix_destroy(given);
    return spki_judge_both_triangles(mirrors, complete);
}

spk_status spki_triplets_mirror(spki_triplets *entries, const spki_market_header *header)
{
    bool complete = header->symmetry == SPKI_GENERAL;
    spk_status status = SPK_OK;
    if (!complete && entries->has_lower && entries->has_upper)
        status = check_both_triangles(entries, header, &complete);
    return status != SPK_OK || complete ? status : spki_triplets_add_mirrors(entries, header);
}

spk_status spki_triplets_add_mirrors(spki_triplets *entries, const spki_market_header *header)
{
    const int64_t given = entries->count;
    const spk_status status = spki_triplets_reserve(entries, 2 * given, true);
    for (int64_t k = 0; status == SPK_OK && k < given; k++) {
        entries->row[entries->count] = entries->col[k];
        entries->col[entries->count] = entries->row[k];
        entries->val[entries->count] =
            header->symmetry == SPKI_SYMMETRIC ? entries->val[k] : -entries->val[k];
        entries->count += entries->row[k] != entries->col[k];
    }
    return status;
}
