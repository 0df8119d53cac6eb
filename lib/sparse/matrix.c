/* The life of an spk_matrix. */
#include "lib/sparse/matrix.h"

#include "lib/core/inline.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/profile/phase.h"
#include "lib/sparse/spmv.h"

typedef struct {
    const spki_source *source;
    spki_matrix_use use;
    int parts;
    spk_matrix *a;
    atomic_bool unclean, has_lower, has_upper;
} creation;

/* Rows are sorted if the columns fall only where a row starts, and those places can be counted
 * without a loop over each row. */
SPKI_ALWAYS_INLINE void inspect_share(bool wide, creation *job, int part)
{
    const spki_segment *s = job->source->segment;
    const spki_indices ptr = {s->ptr.data, wide}, col = {s->col.data, wide};
    const spki_range mine = spki_share(s->lines, part, job->parts);
    int64_t *own_ptr = job->a->crs.ptr;
    const int64_t origin = spki_index_at(ptr, 0), base = s->base, limit = s->cols + base;
    const int64_t first = spki_index_at(ptr, mine.begin) - origin;
    const int64_t last = spki_index_at(ptr, mine.end) - origin;
    int64_t falls = 0;
#pragma omp simd reduction(+ : falls)
    for (int64_t e = first + 1; e < last; e++)
        falls += spki_index_at(col, e) <= spki_index_at(col, e - 1);
    bool unclean = false, has_lower = false, has_upper = false;
    for (int64_t i = mine.begin, begin = first, end; i < mine.end; i++, begin = end) {
        own_ptr[i + 1] = end = spki_index_at(ptr, i + 1) - origin;
        if (begin == end)
            continue;
        const int64_t lowest = spki_index_at(col, begin), highest = spki_index_at(col, end - 1);
        falls -= begin > first && lowest <= spki_index_at(col, begin - 1);
        unclean |= (lowest < base) | (highest >= limit);
        has_lower |= lowest < i + base;
        has_upper |= highest > i + base;
    }
    if (unclean || falls > 0)
        job->unclean = true;
    if (has_lower)
        job->has_lower = true;
    if (has_upper)
        job->has_upper = true;
}

static void inspect_rows(void *context, int part)
{
    creation *job = context;
    if (job->source->segment->col.wide)
        inspect_share(true, job, part);
    else
        inspect_share(false, job, part);
}

SPKI_ALWAYS_INLINE void copy_range(spki_indices col, int base, int64_t begin, int64_t end,
                                   int32_t *copy)
{
#pragma omp simd
    for (int64_t e = begin; e < end; e++)
        copy[e] = (int32_t)spki_index_at(col, e) - base;
}

static void copy_columns(void *context, int part)
{
    const creation *job = context;
    const spki_crs *a = &job->a->crs;
    const spki_indices col = job->source->segment->col;
    const int base = job->source->base;
    const spki_range mine = spki_share_rows(a, part, job->parts);
    const int64_t begin = a->ptr[mine.begin], end = a->ptr[mine.end];
    if (col.wide)
        copy_range((spki_indices){col.data, true}, base, begin, end, a->col);
    else
        copy_range((spki_indices){col.data, false}, base, begin, end, a->col);
}

/* Most input is already in the internal form, but for its base and the width of its indices. If
 * this is not, a->crs.ptr is left NULL. */
static spk_status adopt_if_clean(creation *job)
{
    const spki_source *source = job->source;
    const spki_segment *s = source->segment;
    spk_matrix *a = job->a;
    if (source->segments != 1 || s->decode != spki_decode_crs || s->ptr.wide != s->col.wide ||
        s->slots == 0)
        return SPK_OK;
    a->crs = (spki_crs){.rows = (int32_t)source->rows, .cols = (int32_t)source->cols};
    a->crs.ptr = spki_alloc(source->rows + 1, sizeof *a->crs.ptr);
    if (!a->crs.ptr)
        return SPK_OUT_OF_MEMORY;
    a->crs.ptr[0] = 0;
    spki_for_parts(job->parts, inspect_rows, job);
    if (job->unclean || (source->mirroring != SPKI_AS_GIVEN && job->has_lower != job->has_upper)) {
        spki_crs_free(&a->crs);
        return SPK_OK;
    }
    a->borrows_val = job->use.transient;
    a->borrows_col = job->use.transient && source->base == 0 && !s->col.wide;
    /* A transient matrix is only ever read. */
    a->crs.val = a->borrows_val ? spki_unconst(s->val) : spki_alloc(s->slots, sizeof(double));
    a->crs.col = a->borrows_col ? spki_unconst(s->col.data) : spki_alloc(s->slots, sizeof(int32_t));
    if (!a->crs.val || !a->crs.col)
        return SPK_OUT_OF_MEMORY;
    if (!a->borrows_col)
        spki_for_parts(job->parts, copy_columns, job);
    return SPK_OK;
}

static spk_status create(void *context)
{
    creation *job = context;
    spk_matrix *a = job->a;
    const double *values[SPKI_MAX_SEGMENTS];
    a->map.segments = job->source->segments;
    for (int s = 0; s < a->map.segments; s++) {
        a->map.slots[s] = job->source->segment[s].slots;
        values[s] = job->source->segment[s].val;
    }
    spk_status status = adopt_if_clean(job);
    if (status == SPK_OK && !a->crs.ptr)
        status = spki_assemble(job->source, job->parts, &a->crs, &a->map);
    if (status == SPK_OK && !job->use.transient)
        spki_gather_values(&a->map, values, job->parts, &a->crs);
    else if (status == SPK_OK && !a->borrows_val)
        spki_gather_last_values(&a->map, values, job->parts, &a->crs);
    return status;
}

spk_status spki_matrix_create(const spki_source *source, spki_matrix_use use, spk_matrix **out)
{
    spk_matrix *a = spki_alloc_zeroed(1, sizeof *a);
    if (!a)
        return SPK_OUT_OF_MEMORY;
    a->base = source->base;
    a->threads = use.threads;
    atomic_init(&a->references, 1);
    int64_t work = source->rows;
    for (int s = 0; s < source->segments; s++)
        work += source->segment[s].slots;
    creation job = {.source = source, .use = use, .a = a};
    job.parts = spki_parts_for(work, SPKI_PASS_GRAIN, use.threads);
    SPKI_PHASE("spk_matrix_create");
    const spk_status status = spki_with_team(job.parts, create, &job);
    if (status == SPK_OK)
        *out = a;
    else
        spk_matrix_destroy(a);
    return status;
}

spk_status spki_matrix_complete(const spk_matrix *a, spki_matrix_use use, spk_matrix **out)
{
    spki_source source = spki_source_of(&a->crs, SPKI_MIRROR_PATTERN);
    source.base = a->base;
    source.has_both_triangles = a->partition && a->partition->has_both_triangles;
    return spki_matrix_create(&source, use, out);
}

spk_status spki_matrix_adopt(const spki_crs *crs, int base, spk_matrix **out)
{
    *out = spki_alloc(1, sizeof **out);
    if (!*out)
        return SPK_OUT_OF_MEMORY;
    **out = (spk_matrix){.crs = *crs,
                         .map = {.segments = 1, .slots = {spki_entries(crs)}},
                         .base = base,
                         .references = 1};
    return SPK_OK;
}

spk_status spki_require_whole(const spk_matrix *a, const char *user)
{
    if (a->partition)
        return SPKI_FAIL(SPK_UNSUPPORTED, "%s does not take a matrix that is spread over ranks",
                         user);
    return SPK_OK;
}

void spki_matrix_take_values(spk_matrix *a, const double *const values[])
{
    const int parts = spki_parts_for(spki_entries(&a->crs), SPKI_PASS_GRAIN, a->threads);
    spki_gather_values(&a->map, values, parts, &a->crs);
    a->revision++;
    spki_spmv_note_new_values(a);
}

static spk_status set_values(spk_matrix *a, int segments, const double *const values[],
                             const char *const names[])
{
    if (a->map.segments != segments)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "this matrix was built from %s: call %s",
                         segments == 1 ? "a diagonal and two triangles" : "one array of values",
                         segments == 1 ? "spk_matrix_set_dlu_values()" : "spk_matrix_set_values()");
    spk_status status = SPK_OK;
    spki_host_copies copies = {0};
    const double *on_host[SPKI_MAX_SEGMENTS];
    for (int s = 0; s < segments; s++)
        on_host[s] =
            spki_take_array(&status, &copies, values[s], names[s], a->map.slots[s], sizeof(double));
    if (status == SPK_OK)
        spki_matrix_take_values(a, on_host);
    spki_free_copies(&copies);
    return status;
}

spk_status spk_matrix_set_values(spk_matrix *a, const double *val)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    if (a->spread)
        return a->spread->set_values(a, val);
    return set_values(a, 1, &val, (const char *[]){"val"});
}

spk_status spk_matrix_set_dlu_values(spk_matrix *a, const double *diag, const double *lower,
                                     const double *upper)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    const spk_status status = spki_require_whole(a, "spk_matrix_set_dlu_values()");
    if (status != SPK_OK)
        return status;
    if (!lower && a->lower_may_be_upper)
        lower = upper;
    return set_values(a, 3, (const double *[]){diag, lower, upper},
                      (const char *[]){"diag", "lower", "upper"});
}

spk_status spk_matrix_get_info(const spk_matrix *a, spk_matrix_info *info)
{
    if (!a || !info)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", a ? "info" : "the matrix");
    const spki_partition *p = a->partition;
    const spki_range own = spki_own_span(&a->crs, p);
    const int rows = (int)(own.end - own.begin);
    const int64_t entries = a->crs.ptr[own.end] - a->crs.ptr[own.begin];
    *info = (spk_matrix_info){.rows = rows,
                              .cols = p ? rows : a->crs.cols,
                              .entries = entries,
                              .first_row = p ? p->first_row : 0,
                              .total_rows = p ? p->total_rows : rows,
                              .total_entries = p ? p->total_entries : entries};
    return SPK_OK;
}

spk_status spk_matrix_get_crs(const spk_matrix *a, int64_t *row_ptr, int *col, double *val)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    spk_status status = spki_require_whole(a, "spk_matrix_get_crs()");
    const size_t entries = (size_t)spki_entries(&a->crs);
    if (row_ptr && status == SPK_OK)
        status = spki_deliver(row_ptr, a->crs.ptr, ((size_t)a->crs.rows + 1) * sizeof *row_ptr);
    if (col && status == SPK_OK)
        status = spki_deliver(col, a->crs.col, entries * sizeof *col);
    if (val && status == SPK_OK)
        status = spki_deliver(val, a->crs.val, entries * sizeof *val);
    return status;
}

spk_matrix *spki_matrix_retain(spk_matrix *a)
{
    atomic_fetch_add(&a->references, 1);
    return a;
}

void spk_matrix_destroy(spk_matrix *a)
{
    if (!a || atomic_fetch_sub(&a->references, 1) > 1)
        return;
    spki_spmv_forget(a);
    if (a->borrows_col)
        a->crs.col = NULL;
    if (a->borrows_val)
        a->crs.val = NULL;
    spki_crs_free(&a->crs);
    spki_value_map_free(&a->map);
    if (a->spread)
        a->spread->release(a);
    free(a);
}
