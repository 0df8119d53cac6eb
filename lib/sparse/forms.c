/* The public constructors: each describes its arguments as a source. */
#include "lib/sparse/draft.h"

static const spki_array_names crs_names = {"row_ptr", "col", "val"};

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

static spk_status finish(spki_draft *d, spk_matrix **out)
{
    return spki_draft_finish((spki_matrix_use){0}, d, out);
}

static spki_draft begin_crs(int rows, int cols, const int *row_ptr, const int *col,
                            const double *val, int flags, spk_matrix **out)
{
    spki_draft d = spki_draft_begin(rows, cols, flags, out);
    spki_draft_add_rows(&d, spki_draft_take_base(&d, narrow(row_ptr)), narrow(col), val, crs_names);
    return d;
}

spk_status spk_matrix_from_crs(int rows, int cols, const int *row_ptr, const int *col,
                               const double *val, spk_matrix **out)
{
    spki_draft d = begin_crs(rows, cols, row_ptr, col, val, 0, out);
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
    spki_draft d = begin_crs(n, n, row_ptr, col, val, SPK_SYMMETRIC, out);
    if (d.status == SPK_OK)
        find_base_of_columns(&d.source, n, NULL);
    return spki_draft_finish(use, &d, out);
}

spk_status spk_matrix_from_symmetric_crs(int n, const int *row_ptr, const int *col,
                                         const double *val, spk_matrix **out)
{
    return spki_matrix_from_symmetric_crs(n, row_ptr, col, val, (spki_matrix_use){0}, out);
}

spk_status spk_matrix_from_crs64(int64_t rows, int64_t cols, const int64_t *row_ptr,
                                 const int64_t *col, const double *val, int flags, spk_matrix **out)
{
    spki_draft d = spki_draft_begin(rows, cols, flags, out);
    spki_draft_add_rows(&d, (spki_indices){row_ptr, true}, (spki_indices){col, true}, val,
                        crs_names);
    return finish(&d, out);
}

spk_status spki_describe_share(const spki_partition *p, int rows, const int64_t *row_ptr,
                               const int64_t *col, const double *val, int flags, bool finds_base,
                               spk_matrix **out, spki_source *source)
{
    spki_draft d = spki_draft_begin(rows, rows, flags, out);
    d.first_row = p->first_row;
    const spki_indices ptr = {row_ptr, true};
    spki_draft_add_rows(&d, finds_base ? spki_draft_take_base(&d, ptr) : ptr,
                        (spki_indices){col, true}, val, crs_names);
    const spk_status status = spki_agree(p->ranks, d.status);
    if (status == SPK_OK && finds_base)
        find_base_of_columns(&d.source, p->total_rows, p->ranks);
    *source = d.source;
    return status;
}

spk_status spki_matrix_from_coo(int rows, int cols, int64_t count, const int *row, const int *col,
                                const double *val, int flags, spki_matrix_use use, spk_matrix **out)
{
    spki_draft d = spki_draft_begin(rows, cols, flags, out);
    spki_draft_check_count(&d, "count", count);
    row = spki_draft_take(&d, row, "row", count, sizeof *row);
    col = spki_draft_take(&d, col, "col", count, sizeof *col);
    spki_draft_add(&d, triplets(count, row, col, val), "val");
    return spki_draft_finish(use, &d, out);
}

spk_status spk_matrix_from_coo(int rows, int cols, int64_t count, const int *row, const int *col,
                               const double *val, int flags, spk_matrix **out)
{
    return spki_matrix_from_coo(rows, cols, count, row, col, val, flags, (spki_matrix_use){0}, out);
}

spk_status spk_matrix_from_ell(int rows, int cols, int width, const int *col, const double *val,
                               int flags, spk_matrix **out)
{
    spki_draft d = spki_draft_begin(rows, cols, flags, out);
    const int64_t slots = (int64_t)rows * width;
    spki_draft_check_count(&d, "width", width);
    spki_draft_check_count(&d, "val", slots);
    col = spki_draft_take(&d, col, "col", slots, sizeof *col);
    spki_draft_add(&d,
                   (spki_segment){.decode = spki_decode_ell,
                                  .slots = slots,
                                  .val = val,
                                  .col = narrow(col),
                                  .lines = rows},
                   "val");
    return finish(&d, out);
}

static void add_triangle(spki_draft *d, const int *ptr, const int *col, const double *val,
                         spki_array_names names)
{
    if (ptr || col || val)
        spki_draft_add_rows(d, narrow(ptr), narrow(col), val, names);
    else
        spki_draft_add(d, triplets(0, NULL, NULL, NULL), names.val);
}

spk_status spk_matrix_from_dlu(int n, const double *diag, const int *lower_ptr,
                               const int *lower_col, const double *lower, const int *upper_ptr,
                               const int *upper_col, const double *upper, int flags,
                               spk_matrix **out)
{
    spki_draft d = spki_draft_begin(n, n, flags, out);
    spki_draft_add(&d, diagonal(n, diag), "diag");
    add_triangle(&d, lower_ptr, lower_col, lower,
                 (spki_array_names){"lower_ptr", "lower_col", "lower"});
    add_triangle(&d, upper_ptr, upper_col, upper,
                 (spki_array_names){"upper_ptr", "upper_col", "upper"});
    return finish(&d, out);
}

spk_status spk_matrix_from_faces(int cells, int64_t faces, const int *owner, const int *neighbour,
                                 const double *diag, const double *lower, const double *upper,
                                 int flags, spk_matrix **out)
{
    spki_draft d = spki_draft_begin(cells, cells, flags, out);
    spki_draft_check_count(&d, "faces", faces);
    owner = spki_draft_take(&d, owner, "owner", faces, sizeof *owner);
    neighbour = spki_draft_take(&d, neighbour, "neighbour", faces, sizeof *neighbour);
    upper = spki_draft_take(&d, upper, "upper", faces, sizeof *upper);
    spki_draft_add(&d, diagonal(cells, diag), "diag");
    spki_draft_add(&d, triplets(faces, neighbour, owner, lower ? lower : upper), "lower");
    spki_draft_add(&d, triplets(faces, owner, neighbour, upper), "upper");
    const spk_status status = finish(&d, out);
    if (status == SPK_OK)
        (*out)->lower_may_be_upper = true;
    return status;
}

spk_status spk_matrix_from_bcrs3(int block_rows, int block_cols, const int *row_ptr, const int *col,
                                 const double *val, int flags, spk_matrix **out)
{
    spki_draft d = spki_draft_begin(3 * (int64_t)block_rows, 3 * (int64_t)block_cols, flags, out);
    d.source.has_blocks = true;
    spki_draft_add_rows(&d, narrow(row_ptr), narrow(col), val, crs_names);
    return finish(&d, out);
}
