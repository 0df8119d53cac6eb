/* Nearly every file lists its entries in order, by rows or by columns. Compressed rows then need no
 * sorting, no adding of repeats and none of the builder's memory for those. */
#include "lib/io/market.h"

#include <stdatomic.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/io/parts.h"
#include "lib/sparse/matrix.h"

typedef struct {
    spki_triplets *entries;
    bool mirrors;
    int parts;
    spki_crs *a;
    atomic_bool not_by_rows, not_by_columns;
} compression;

static int64_t rank(int major, int minor)
{
    return (int64_t)major << 32 | minor;
}

static void check_order(void *context, int part)
{
    compression *job = context;
    const int *row = job->entries->row, *col = job->entries->col;
    const spki_range mine = spki_share(job->entries->count - 1, part, job->parts);
    bool by_rows = true, by_columns = true;
    for (int64_t k = mine.begin; k < mine.end && (by_rows || by_columns); k++) {
        by_rows &= rank(row[k], col[k]) < rank(row[k + 1], col[k + 1]);
        by_columns &= rank(col[k], row[k]) < rank(col[k + 1], row[k + 1]);
    }
    if (!by_rows)
        job->not_by_rows = true;
    if (!by_columns)
        job->not_by_columns = true;
}

/* The entries are where they belong; only the pointers are missing. */
static void find_row_starts(void *context, int part)
{
    const compression *job = context;
    const spki_triplets e = *job->entries;
    const spki_range mine = spki_share(e.count, part, job->parts);
    int64_t *ptr = job->a->ptr;
    int next = mine.begin > 0 ? e.row[mine.begin - 1] : 0;
    for (int64_t k = mine.begin; k < mine.end; k++) {
        while (next < e.row[k])
            ptr[next++] = k;
        e.col[k]--;
    }
    while (part == job->parts - 1 && next <= job->a->rows)
        ptr[next++] = e.count;
}

static inline void deal_entry(const spki_crs *a, int i, int j, const double *val)
{
    const int64_t place = a->ptr[i]++;
    if (a->val) {
        a->col[place] = j - 1;
        a->val[place] = *val;
    }
}

/* Advances ptr[i] past each entry of row i, counted from 1, for the part's own rows, and stores the
 * entries once there are arrays for them. In either order, a row's columns arrive ascending. */
static void deal(void *context, int part)
{
    const compression *job = context;
    const spki_triplets e = *job->entries;
    const spki_crs a = *job->a;
    const spki_range mine = spki_share(a.rows, part, job->parts);
    const bool mirrors = job->mirrors;
    for (int64_t k = 0; k < e.count; k++) {
        const int row = e.row[k], col = e.col[k];
        if (row > mine.begin && row <= mine.end)
            deal_entry(&a, row, col, &e.val[k]);
        if (mirrors && col > mine.begin && col <= mine.end && col != row)
            deal_entry(&a, col, row, &e.val[k]);
    }
}

static spk_status scatter(compression *job)
{
    spki_crs *a = job->a;
    memset(a->ptr, 0, ((size_t)a->rows + 1) * sizeof *a->ptr);
    spki_for_parts(job->parts, deal, job);
    int64_t total = 0;
    for (int row = 1; row <= a->rows; row++) {
        const int64_t length = a->ptr[row];
        a->ptr[row] = total;
        total += length;
    }
    a->col = spki_alloc(total, sizeof *a->col);
    a->val = spki_alloc(total, sizeof *a->val);
    if (!a->col || !a->val)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->parts, deal, job);
    return SPK_OK;
}

static spk_status compress(void *context)
{
    compression *job = context;
    spki_triplets *entries = job->entries;
    spki_crs *a = job->a;
    spki_for_parts(job->parts, check_order, job);
    if (job->not_by_rows && job->not_by_columns)
        return SPK_OK;
    a->ptr = spki_alloc(a->rows + 1, sizeof *a->ptr);
    if (!a->ptr)
        return SPK_OUT_OF_MEMORY;
    if (job->not_by_rows || job->mirrors)
        return scatter(job);
    spki_for_parts(job->parts, find_row_starts, job);
    a->col = entries->col;
    a->val = entries->val;
    entries->col = NULL;
    entries->val = NULL;
    return SPK_OK;
}

/* Keeps the builder's rows alone, so that a matrix is the same whatever its file's order. */
static spk_status sort_entries(const spki_triplets *entries, bool mirrors, spki_crs *a)
{
    const int flags = SPK_ONE_BASED | (mirrors ? SPK_SYMMETRIC : 0);
    spk_matrix *built;
    const spk_status status =
        spki_matrix_from_coo(a->rows, a->cols, entries->count, entries->row, entries->col,
                             entries->val, flags, (spki_matrix_use){.transient = true}, &built);
    if (status == SPK_OK) {
        *a = built->crs;
        built->crs = (spki_crs){0};
        spk_matrix_destroy(built);
    }
    return status;
}

spk_status spki_triplets_compress(spki_triplets *entries, bool mirrors, spki_crs *a)
{
    compression job = {.entries = entries, .mirrors = mirrors, .a = a};
    job.parts = spki_parts_for(entries->count, SPKI_PASS_GRAIN, spki_io_parts());
    const spk_status status = spki_with_team(job.parts, compress, &job);
    return status == SPK_OK && !a->ptr ? sort_entries(entries, mirrors, a) : status;
}
