#include "lib/iccg/factor_tiles.h"

#include "lib/core/memory.h"

#define INLINE static inline __attribute__((always_inline))

/* Wide tiles pay from about 3.5 of the matrix's entries in each. Sampled. */
static int choose_side(const spki_crs *a, const spki_schedule *s)
{
    enum { SAMPLES = 32, MOST_A_ROW = 128 };
    uint64_t column[SPKI_WIDE_TILE * MOST_A_ROW];
    int64_t entries = 0, tiles = 0;
    for (int32_t k = 0; k < SAMPLES && s->n >= SPKI_WIDE_TILE; k++) {
        const int32_t *member =
            s->order + (int64_t)spki_golden_sample(k, s->n / SPKI_WIDE_TILE) * SPKI_WIDE_TILE;
        int count = 0;
        for (int l = 0; l < SPKI_WIDE_TILE; l++) {
            const int64_t begin = a->ptr[member[l]], end = a->ptr[member[l] + 1];
            for (int64_t e = begin; e < end && e < begin + MOST_A_ROW; e++)
                column[count++] = (uint64_t)s->rank[a->col[e]] / SPKI_WIDE_TILE;
        }
        spki_sort_keys(column, count);
        for (int c = 0; c < count; c++)
            tiles += c == 0 || column[c] != column[c - 1];
        entries += count;
    }
    return 2 * entries > 7 * tiles ? SPKI_WIDE_TILE : 1;
}

static void place_rows(spki_tiles *u, const double *diagonal)
{
    const spki_schedule *s = u->schedule;
    for (int64_t r = 0; r < spki_range_count(s); r++) {
        uint32_t place = (uint32_t)u->first_row[r] * (uint32_t)u->side;
        for (int32_t k = s->bound[r]; k < s->bound[r + 1]; k++, place++) {
            u->place[s->order[k]] = place;
            u->scale[place] = 1 / sqrt(fabs(diagonal[s->order[k]]));
        }
        for (int32_t row = u->first_row[r]; row < u->first_row[r + 1]; row++) {
            u->first_rank[row] = s->bound[r] + (row - u->first_row[r]) * u->side;
            u->range[row] = (int32_t)r;
        }
    }
    u->first_rank[u->rows] = s->n;
}

/* Returns the rows of tiles, and fills `first_row` unless it is NULL. */
static int32_t cut_ranges(const spki_schedule *s, int side, int32_t *first_row)
{
    int32_t rows = 0;
    for (int64_t r = 0; r < spki_range_count(s); r++) {
        rows += (int32_t)(((int64_t)s->bound[r + 1] - s->bound[r] + side - 1) / side);
        if (first_row)
            first_row[r + 1] = rows;
    }
    return rows;
}

spk_status spki_tiles_create(spki_tiles *u, const spki_problem *problem,
                             const spki_schedule *schedule)
{
    *u = (spki_tiles){.schedule = schedule, .side = choose_side(problem->a, schedule)};
    if ((int64_t)cut_ranges(schedule, u->side, NULL) * u->side > UINT32_MAX)
        u->side = 1;
    /* Each worker keeps a few words for every row, which should not outweigh the matrix. */
    const int64_t affordable = 1 + spki_entries(problem->a) / schedule->n;
    u->workers = schedule->parts < affordable ? schedule->parts : (int)affordable;
    u->first_row = spki_alloc_zeroed(spki_range_count(schedule) + 1, sizeof *u->first_row);
    u->rows = cut_ranges(schedule, u->side, u->first_row);
    u->first_rank = spki_alloc((int64_t)u->rows + 1, sizeof *u->first_rank);
    u->range = spki_alloc(u->rows, sizeof *u->range);
    u->place = spki_alloc(schedule->n, sizeof *u->place);
    u->scale = spki_alloc((int64_t)u->rows * u->side, sizeof *u->scale);
    u->shelf = spki_alloc_zeroed(u->workers, sizeof *u->shelf);
    if (!u->first_row || !u->first_rank || !u->range || !u->place || !u->scale || !u->shelf)
        return SPK_OUT_OF_MEMORY;
    place_rows(u, problem->survey.diagonal);
    return SPK_OK;
}

void spki_tiles_free(spki_tiles *u)
{
    for (int w = 0; u->shelf && w < u->workers; w++) {
        free(u->shelf[w].tile);
        free(u->shelf[w].value);
        free(u->shelf[w].lowest);
        free(u->shelf[w].end);
    }
    free(u->shelf);
    free(u->first_row);
    free(u->first_rank);
    free(u->range);
    free(u->place);
    free(u->scale);
}

/* ---- From U^T U to (D + F) D^-1 (D + F^T) ---- */

typedef struct {
    const spki_tiles *u;
    const double *diagonal;
    spki_factor *factor;
    double *root, *pivot; /* at each place: sqrt|a_ii|, and sqrt|d_i| with the sign of d_i */
} transfer;

typedef void row_visitor(const transfer *job, const spki_shelf *own, int32_t diagonal_tile);

INLINE void visit_rows(const transfer *job, int worker, row_visitor *visit)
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
INLINE void write_tile(const transfer *job, const spki_shelf *shelf, int32_t t, const outlet *to,
                       int height, int width, int mirrored_lanes)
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
INLINE void pass_tile(const transfer *job, const spki_shelf *shelf, int32_t t, outlet *to,
                      int where)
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
INLINE int64_t pass_row(const transfer *job, const spki_shelf *own, int32_t diagonal_tile,
                        const int64_t *start)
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

spk_status spki_tiles_export(const spki_tiles *u, const spki_problem *problem, spki_factor *factor)
{
    const int32_t n = u->schedule->n;
    const int64_t places = (int64_t)u->rows * u->side;
    transfer job = {.u = u, .diagonal = problem->survey.diagonal, .factor = factor};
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
