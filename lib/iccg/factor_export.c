/* From the tiles of U^T U to the compressed rows of (D + F) D^-1 (D + F^T). */
#include "lib/core/inline.h"
#include "lib/core/memory.h"
#include "lib/iccg/factor_tiles.h"

typedef struct {
    const spki_tiles *u;
    const double *diagonal;
    spki_factor *factor;
    double *root, *pivot; /* at each place: sqrt|a_ii|, and sqrt|d_i| with the sign of d_i */
} transfer;

typedef void row_visitor(const transfer *job, const spki_shelf *own, int32_t diagonal_tile);

SPKI_ALWAYS_INLINE void visit_rows(const transfer *job, int worker, row_visitor *visit)
{
    const spki_shelf *own = &job->u->shelf[worker];
    for (int32_t t = 0; t < own->count; t = own->end[own->tile[t].row])
        visit(job, own, t);
}

/* Where the next entries of a row of tiles go. Without `start`, they are only counted. */
typedef struct {
    int32_t row;
    const int64_t *start;
    int64_t filled;
} outlet;

/* f_ij = u_ij pivot_i root_j for i before j. That one product serves both triangles, so F^T mirrors
 * F to the bit. */
SPKI_ALWAYS_INLINE void write_tile(const transfer *job, const spki_shelf *shelf, int32_t t,
                                   const outlet *to, int height, int width, int mirrored_lanes)
{
    const spki_tiles *u = job->u;
    const spki_tile tile = shelf->tile[t];
    const int64_t side = u->side;
    const double *value = shelf->value + t * side * side;
    const double *pivot = job->pivot + tile.row * side, *root = job->root + tile.column * side;
    const int32_t *member = spki_tiles_members(u, tile.row == to->row ? tile.column : tile.row);
    for (int l = 0; l < height; l++) {
        double *restrict val = job->factor->own.val + to->start[l] + to->filled;
        memcpy(job->factor->own.col + to->start[l] + to->filled, member,
               (size_t)width * sizeof *member);
#pragma GCC unroll 4
        for (int m = 0; m < width; m++)
            val[m] = m < l + mirrored_lanes ? value[m * side + l] * pivot[m] * root[l]
                                            : value[l * side + m] * pivot[l] * root[m];
    }
}

/* `where` is -1, 0 or 1 for a tile after, on or before the diagonal. */
SPKI_ALWAYS_INLINE void pass_tile(const transfer *job, const spki_shelf *shelf, int32_t t,
                                  outlet *to, int where)
{
    enum { WIDE = SPKI_WIDE_TILE };
    const spki_tile tile = shelf->tile[t];
    if (tile.major != t)
        return;
    const int height = spki_tiles_height(job->u, to->row);
    const int width = spki_tiles_height(job->u, where > 0 ? tile.row : tile.column);
    if (to->start && height * width == WIDE * WIDE)
        write_tile(job, shelf, t, to, WIDE, WIDE, where * WIDE);
    else if (to->start && height * width == 1)
        write_tile(job, shelf, t, to, 1, 1, where * WIDE);
    else if (to->start)
        write_tile(job, shelf, t, to, height, width, where * WIDE);
    to->filled += width;
}

/* Returns the length of each of the row's lanes. */
SPKI_ALWAYS_INLINE int64_t pass_row(const transfer *job, const spki_shelf *own,
                                    int32_t diagonal_tile, const int64_t *start)
{
    outlet to = {own->tile[diagonal_tile].row, start, 0};
    for (const spki_shelf *shelf = job->u->shelf; shelf < job->u->shelf + job->u->workers; shelf++)
        for (int32_t t = shelf->lowest[to.row]; t != SPKI_NO_TILE; t = shelf->tile[t].above)
            pass_tile(job, shelf, t, &to, 1);
    pass_tile(job, own, diagonal_tile, &to, 0);
    for (int32_t t = diagonal_tile + 1; t < own->end[to.row]; t++)
        pass_tile(job, own, t, &to, -1);
    return to.filled;
}

static void measure_row(const transfer *job, const spki_shelf *own, int32_t diagonal_tile)
{
    const int64_t side = job->u->side, row = own->tile[diagonal_tile].row;
    const int64_t length = pass_row(job, own, diagonal_tile, NULL);
    const double *value = own->value + diagonal_tile * side * side;
    for (int l = 0; l < spki_tiles_height(job->u, row); l++) {
        const int64_t i = spki_tiles_members(job->u, row)[l], place = row * side + l;
        job->root[place] = sqrt(fabs(job->diagonal[i]));
        job->pivot[place] = copysign(value[l * side + l] * job->root[place], job->diagonal[i]);
        job->factor->scale[i] = 1 / job->pivot[place];
        job->factor->own.ptr[i + 1] = length;
    }
}

static void write_row(const transfer *job, const spki_shelf *own, int32_t diagonal_tile)
{
    const int32_t row = own->tile[diagonal_tile].row;
    int64_t start[SPKI_WIDE_TILE] = {0};
    for (int l = 0; l < spki_tiles_height(job->u, row); l++)
        start[l] = job->factor->own.ptr[spki_tiles_members(job->u, row)[l]];
    (void)pass_row(job, own, diagonal_tile, start);
}

static void measure_rows(void *context, int worker)
{
    visit_rows(context, worker, measure_row);
}

static void write_rows(void *context, int worker)
{
    visit_rows(context, worker, write_row);
}

spk_status spki_tiles_export(const spki_tiles *u, spki_factor *factor)
{
    const int32_t n = u->schedule->n;
    const int64_t places = (int64_t)u->rows * u->side;
    transfer job = {.u = u, .diagonal = u->problem->survey.diagonal, .factor = factor};
    spki_crs *own = &factor->own;
    *own = (spki_crs){.rows = n, .cols = n, .ptr = spki_alloc((int64_t)n + 1, sizeof *own->ptr)};
    job.root = spki_alloc(2 * places, sizeof *job.root);
    if (own->ptr && job.root) {
        job.pivot = job.root + places;
        spki_for_parts(u->workers, measure_rows, &job);
        own->ptr[0] = 0;
        for (int32_t i = 0; i < n; i++)
            own->ptr[i + 1] += own->ptr[i];
        own->col = spki_alloc(spki_entries(own), sizeof *own->col);
        own->val = spki_alloc(spki_entries(own), sizeof *own->val);
    }
    if (own->col && own->val)
        spki_for_parts(u->workers, write_rows, &job);
    free(job.root);
    factor->entries = own;
    return own->col && own->val ? SPK_OK : SPK_OUT_OF_MEMORY;
}
