/* The public constructors: each checks its arguments and describes them as a source. */
#include <inttypes.h>
#include <stddef.h>

#include "lib/core/status.h"
#include "lib/sparse/matrix.h"

/* A source under construction. The first fault sticks, and later steps then do nothing. */
typedef struct {
    spki_source source;
    int flags;
    int64_t first_row; /* in a larger matrix, for messages */
    spk_status status;
} draft;

static draft begin(int64_t rows, int64_t cols, int flags, spk_matrix **out)
{
    draft d = {.source = {.rows = rows, .cols = cols, .base = (flags & SPK_ONE_BASED) != 0},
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

/* Every array of the caller's passes through here, and comes back where the host can read it. */
static const void *take(draft *d, const void *array, const char *name, int64_t length, size_t size)
{
    return spki_take_array(&d->status, &d->source.copies, array, name, length, size);
}

static spki_indices take_indices(draft *d, spki_indices given, const char *name, int64_t length)
{
    given.data = take(d, given.data, name, length, given.wide ? sizeof(int64_t) : sizeof(int));
    return given;
}

static spki_indices take_pointers(draft *d, spki_indices ptr, const char *name, int64_t lines)
{
    return take_indices(d, ptr, name, lines > 0 ? lines + 1 : 0);
}

/* Takes the base from where the rows' pointers start. */
static spki_indices take_based_pointers(draft *d, spki_indices ptr)
{
    ptr = take_pointers(d, ptr, "row_ptr", d->source.rows);
    d->source.base = d->status == SPK_OK && d->source.rows > 0 && spki_index_at(ptr, 0) == 1;
    return ptr;
}

static void check_count(draft *d, const char *name, int64_t count)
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
static int64_t check_pointers(draft *d, spki_indices ptr, int64_t lines, const char *name)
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

static void add(draft *d, spki_segment segment, const char *values_name)
{
    check_count(d, values_name, segment.slots);
    segment.val = take(d, segment.val, values_name, segment.slots, sizeof *segment.val);
    segment.cols = d->source.cols;
    segment.base = d->source.base;
    segment.column_major = d->flags & SPK_COLUMN_MAJOR;
    if (d->status == SPK_OK)
        d->source.segment[d->source.segments++] = segment;
}

typedef struct {
    const char *ptr, *col, *val;
} array_names;

static const array_names crs_names = {"row_ptr", "col", "val"};

static void add_rows(draft *d, spki_indices ptr, spki_indices col, const double *val,
                     array_names names)
{
    const bool blocks = d->source.has_blocks;
    const int64_t lines = blocks ? d->source.rows / 3 : d->source.rows;
    ptr = take_pointers(d, ptr, names.ptr, lines);
    const int64_t items = check_pointers(d, ptr, lines, names.ptr);
    check_count(d, names.val, items);
    col = take_indices(d, col, names.col, items);
    add(d,
        (spki_segment){.decode = blocks ? spki_decode_bcrs3 : spki_decode_crs,
                       .slots = blocks ? 9 * items : items,
                       .val = val,
                       .ptr = ptr,
                       .col = col,
                       .lines = lines},
        names.val);
}

static spki_indices narrow(const int *data)
{
    return (spki_indices){data, false};
}

static spki_segment triplets(int64_t count, const int *row, const int *col, const double *val)
{
    return (spki_segment){.decode = spki_decode_coo,
                          .slots = count,
                          .val = val,
                          .row = narrow(row),
                          .col = narrow(col)};
}

static spki_segment diagonal(int n, const double *val)
{
    return (spki_segment){.decode = spki_decode_diagonal, .slots = n, .val = val};
}

static spk_status finish_for(spki_matrix_use use, draft *d, spk_matrix **out)
{
    /* A transient matrix would borrow the copies. */
    use.transient = use.transient && d->source.copies.count == 0;
    const spk_status status =
        d->status == SPK_OK ? spki_matrix_create(&d->source, use, out) : d->status;
    spki_free_copies(&d->source.copies);
    return status;
}

static spk_status finish(draft *d, spk_matrix **out)
{
    return finish_for((spki_matrix_use){0}, d, out);
}

static draft begin_crs(int rows, int cols, const int *row_ptr, const int *col, const double *val,
                       int flags, spk_matrix **out)
{
    draft d = begin(rows, cols, flags, out);
    add_rows(&d, take_based_pointers(&d, narrow(row_ptr)), narrow(col), val, crs_names);
    return d;
}

spk_status spk_matrix_from_crs(int rows, int cols, const int *row_ptr, const int *col,
                               const double *val, spk_matrix **out)
{
    draft d = begin_crs(rows, cols, row_ptr, col, val, 0, out);
    return finish(&d, out);
}

/* Whether any of the rows from `begin` to `end` has the column. */
static bool contains(const spki_segment *s, int64_t begin, int64_t end, int64_t wanted)
{
    if (s->slots == 0)
        return false;
    const int64_t origin = spki_index_at(s->ptr, 0), stop = spki_index_at(s->ptr, end) - origin;
    int64_t e = spki_index_at(s->ptr, begin) - origin;
    while (e < stop && spki_index_at(s->col, e) != wanted)
        e++;
    return e < stop;
}

/* Column 0 exists only when counting from 0, and column n only when counting from 1. The first and
 * last diagonal entries settle it at once; faulty input is read as row_ptr suggests. */
static void find_base_of_columns(spki_source *source, int64_t n, const spki_ranks *ranks)
{
    enum { HAS_ZERO, HAS_N, ORIGIN, CLUES };
    spki_segment *s = source->segment;
    double clue[CLUES] = {contains(s, 0, 1, 0), contains(s, s->lines - 1, s->lines, n),
                          s->lines > 0 && spki_index_at(s->ptr, 0) == 1};
    spki_fold(ranks, SPKI_MOST, clue, CLUES);
    if (clue[HAS_ZERO] == 0 && clue[HAS_N] == 0) {
        clue[HAS_ZERO] = contains(s, 0, s->lines, 0);
        clue[HAS_N] = contains(s, 0, s->lines, n);
        spki_fold(ranks, SPKI_MOST, clue, CLUES);
    }
    source->base = s->base = (int)clue[clue[HAS_ZERO] == clue[HAS_N] ? ORIGIN : HAS_N];
}

spk_status spki_matrix_from_symmetric_crs(int n, const int *row_ptr, const int *col,
                                          const double *val, spki_matrix_use use, spk_matrix **out)
{
    draft d = begin_crs(n, n, row_ptr, col, val, SPK_SYMMETRIC, out);
    if (d.status == SPK_OK)
        find_base_of_columns(&d.source, n, NULL);
    return finish_for(use, &d, out);
}

spk_status spk_matrix_from_symmetric_crs(int n, const int *row_ptr, const int *col,
                                         const double *val, spk_matrix **out)
{
    return spki_matrix_from_symmetric_crs(n, row_ptr, col, val, (spki_matrix_use){0}, out);
}

spk_status spk_matrix_from_crs64(int64_t rows, int64_t cols, const int64_t *row_ptr,
                                 const int64_t *col, const double *val, int flags, spk_matrix **out)
{
    draft d = begin(rows, cols, flags, out);
    add_rows(&d, (spki_indices){row_ptr, true}, (spki_indices){col, true}, val, crs_names);
    return finish(&d, out);
}

spk_status spki_describe_share(const spki_partition *p, int rows, const int64_t *row_ptr,
                               const int64_t *col, const double *val, int flags, bool finds_base,
                               spk_matrix **out, spki_source *source)
{
    draft d = begin(rows, rows, flags, out);
    d.first_row = p->first_row;
    const spki_indices ptr = {row_ptr, true};
    add_rows(&d, finds_base ? take_based_pointers(&d, ptr) : ptr, (spki_indices){col, true}, val,
             crs_names);
    const spk_status status = spki_agree(p->ranks, d.status);
    if (status == SPK_OK && finds_base)
        find_base_of_columns(&d.source, p->total_rows, p->ranks);
    *source = d.source;
    return status;
}

spk_status spk_matrix_from_coo(int rows, int cols, int64_t count, const int *row, const int *col,
                               const double *val, int flags, spk_matrix **out)
{
    draft d = begin(rows, cols, flags, out);
    check_count(&d, "count", count);
    row = take(&d, row, "row", count, sizeof *row);
    col = take(&d, col, "col", count, sizeof *col);
    add(&d, triplets(count, row, col, val), "val");
    return finish(&d, out);
}

spk_status spk_matrix_from_ell(int rows, int cols, int width, const int *col, const double *val,
                               int flags, spk_matrix **out)
{
    draft d = begin(rows, cols, flags, out);
    const int64_t slots = (int64_t)rows * width;
    check_count(&d, "width", width);
    check_count(&d, "val", slots);
    col = take(&d, col, "col", slots, sizeof *col);
    add(&d,
        (spki_segment){.decode = spki_decode_ell,
                       .slots = slots,
                       .val = val,
                       .col = narrow(col),
                       .lines = rows},
        "val");
    return finish(&d, out);
}

static void add_triangle(draft *d, const int *ptr, const int *col, const double *val,
                         array_names names)
{
    if (ptr || col || val)
        add_rows(d, narrow(ptr), narrow(col), val, names);
    else
        add(d, triplets(0, NULL, NULL, NULL), names.val);
}

spk_status spk_matrix_from_dlu(int n, const double *diag, const int *lower_ptr,
                               const int *lower_col, const double *lower, const int *upper_ptr,
                               const int *upper_col, const double *upper, int flags,
                               spk_matrix **out)
{
    draft d = begin(n, n, flags, out);
    add(&d, diagonal(n, diag), "diag");
    add_triangle(&d, lower_ptr, lower_col, lower, (array_names){"lower_ptr", "lower_col", "lower"});
    add_triangle(&d, upper_ptr, upper_col, upper, (array_names){"upper_ptr", "upper_col", "upper"});
    return finish(&d, out);
}

spk_status spk_matrix_from_faces(int cells, int64_t faces, const int *owner, const int *neighbour,
                                 const double *diag, const double *lower, const double *upper,
                                 int flags, spk_matrix **out)
{
    draft d = begin(cells, cells, flags, out);
    check_count(&d, "faces", faces);
    owner = take(&d, owner, "owner", faces, sizeof *owner);
    neighbour = take(&d, neighbour, "neighbour", faces, sizeof *neighbour);
    upper = take(&d, upper, "upper", faces, sizeof *upper);
    add(&d, diagonal(cells, diag), "diag");
    add(&d, triplets(faces, neighbour, owner, lower ? lower : upper), "lower");
    add(&d, triplets(faces, owner, neighbour, upper), "upper");
    const spk_status status = finish(&d, out);
    if (status == SPK_OK)
        (*out)->lower_may_be_upper = true;
    return status;
}

spk_status spk_matrix_from_bcrs3(int block_rows, int block_cols, const int *row_ptr, const int *col,
                                 const double *val, int flags, spk_matrix **out)
{
    draft d = begin(3 * (int64_t)block_rows, 3 * (int64_t)block_cols, flags, out);
    d.source.has_blocks = true;
    add_rows(&d, narrow(row_ptr), narrow(col), val, crs_names);
    return finish(&d, out);
}
