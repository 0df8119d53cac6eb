/* Threshold incomplete Cholesky that cannot break down, for stiff matrices.
 *
 * Entries above the tolerance form the factor U. Smaller ones form R, which takes part in the
 * elimination except for the products R^T R, and is then forgotten (Tismenetsky; Kaporin). The
 * smallest are dropped at once and made up for on the diagonal (Ajiz and Jennings). Both changes
 * are semidefinite, so no pivot of a semidefinite matrix can turn negative. The full compensation
 * stiffens the matrix far more than is usually needed, so a fraction of it is tried first.
 *
 * Whatever must not be kept is dropped in the same way: fill that would join two ranges of a stage,
 * and the smallest tiles of a row that is too long or has run out of memory.
 */
#include "lib/core/inline.h"
#include "lib/iccg/factor_tiles.h"

enum {
    BYTES_AN_ENTRY = 64, /* that U and R may take for each entry of the matrix */
    LONGEST_ROW = 1024   /* which bounds the work for each entry, even beside a hub */
};

#define MINOR_TOLERANCE 0.05 /* over the factor's */
#define FIRST_COMPENSATION 0.1

/* Added to the unit diagonal. A nearly exact factor of a singular matrix would otherwise be
 * singular too, and magnify rounding errors without limit. */
#define LEAST_EIGENVALUE 1e-10

static const spki_tile_kernels *const kernels[] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_tiles)};

typedef struct {
    const spki_tile_steps *steps;
    spki_tiles u;
    double major_size, minor_size; /* the least of each, as sums of squares */
    double compensation;
} elimination;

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

/* Starts a row from the scaled matrix, made positive, and from what its diagonal is owed. */
SPKI_ALWAYS_INLINE void load_row(int side, const elimination *job, spki_tile_worker *w, int32_t row)
{
    const spki_tiles *u = &job->u;
    const spki_crs a = *job->u.problem->a;
    const uint32_t lanes = (uint32_t)side, first = (uint32_t)row * lanes;
    spki_draft draft = w->draft;
    draft.count = 0;
    double *diagonal = spki_draft_tile(side, &draft, row);
    for (uint32_t l = 0; l < (uint32_t)spki_tiles_height(u, row); l++) {
        const int32_t i = spki_tiles_members(u, row)[l];
        const double scale = copysign(u->scale[first + l], job->u.problem->survey.diagonal[i]);
        for (int64_t e = a.ptr[i]; e < a.ptr[i + 1]; e++) {
            const uint32_t place = u->place[a.col[e]];
            if (place > first + l)
                spki_draft_tile(side, &draft, (int32_t)(place / lanes))[l * lanes + place % lanes] =
                    scale * a.val[e] * u->scale[place];
        }
        w->read += a.ptr[i + 1] - a.ptr[i];
    }
    for (uint32_t l = 0; l < lanes; l++) {
        diagonal[l * lanes + l] = 1 + LEAST_EIGENVALUE;
        for (int other = 0; other < u->workers; other++)
            diagonal[l * lanes + l] += job->u.worker[other].owed[first + l];
    }
    w->draft.count = draft.count;
}

static int64_t tiles_above(const spki_draft *draft, double threshold)
{
    int64_t count = 0;
    for (int32_t s = 1; s < draft->count; s++)
        count += draft->size[s] > threshold;
    return count;
}

/* The size that a tile of the draft must exceed for the row to fit. */
static double threshold_for(const elimination *job, const spki_tile_worker *w)
{
    const double earned = fmin(job->u.tiles_an_entry * (double)w->read, (double)w->room);
    const int64_t longest = LONGEST_ROW / job->u.side, spare = (int64_t)earned - w->spent;
    const int64_t most = spare < longest ? spare : longest;
    double threshold = job->minor_size;
    while (w->draft.count > most && tiles_above(&w->draft, threshold) > most)
        threshold = 2 * threshold + DBL_EPSILON;
    return threshold;
}

/* Adds `weight` times the magnitudes in each row of the tiles to `sum`. */
static void add_magnitudes(int side, const spki_shelf *shelf, spki_range tiles, double weight,
                           double sum[])
{
    for (int64_t k = tiles.begin * side * side; k < tiles.end * side * side; k++)
        sum[k / side % side] += weight * fabs(shelf->value[k]);
}

/* The tiles from `begin` on whose columns lie in the same group of `ranges` ranges. */
static spki_range run_from(const spki_tiles *u, const spki_shelf *shelf, int64_t begin, int ranges)
{
    const int32_t group = u->range[shelf->tile[begin].column] / ranges;
    const int32_t limit = u->first_row[((int64_t)group + 1) * ranges];
    spki_range run = {begin, begin};
    while (run.end < shelf->count && shelf->tile[run.end].column < limit)
        run.end++;
    return run;
}

/* A row with tiles in two ranges of a stage makes fill between them. Those ranges will run at the
 * same time and can tell each other nothing, so the row makes up for that fill now. */
static void compensate_between_ranges(const elimination *job, int worker, spki_range stage)
{
    const spki_shelf *shelf = &job->u.shelf[worker];
    const int side = job->u.side;
    if (run_from(&job->u, shelf, stage.begin, 1).end == stage.end)
        return;
    double all[SPKI_WIDE_TILE] = {0}, others[SPKI_WIDE_TILE];
    add_magnitudes(side, shelf, stage, job->compensation, all);
    for (spki_range own = {.end = stage.begin}; own.end < stage.end;) {
        own = run_from(&job->u, shelf, own.end, 1);
        memcpy(others, all, sizeof others);
        add_magnitudes(side, shelf, own, -job->compensation, others);
        for (int64_t t = own.begin; t < own.end; t++) {
            double *owed = job->u.worker[worker].owed + (int64_t)shelf->tile[t].column * side;
            for (int k = 0; k < side * side; k++)
                owed[k % side] += others[k / side] * fabs(shelf->value[t * side * side + k]);
        }
    }
}

static bool make_row(const void *context, int worker, int32_t row, spki_range barred)
{
    const elimination *job = context;
    const spki_tiles *u = &job->u;
    spki_tile_worker *w = &job->u.worker[worker];
    spki_draft *draft = &w->draft;
    if (u->side == 1)
        load_row(1, job, w, row);
    else
        load_row(SPKI_WIDE_TILE, job, w, row);
    for (int other = 0; other < u->workers; other++)
        if (u->shelf[other].lowest[row] != SPKI_NO_TILE)
            job->steps->subtract(draft, &u->shelf[other]);
    job->steps->measure(draft);
    for (int32_t s = 1; s < draft->count; s++) {
        const int32_t column = spki_key_column(draft->key[s]);
        if (column >= barred.begin && column < barred.end)
            draft->size[s] = 0; /* already made up for */
    }
    job->steps->drop(draft, threshold_for(job, w), job->compensation, w->owed);
    spki_sort_keys(draft->key + 1, draft->count - 1);
    w->spent += draft->count - 1;
    spki_shelf *shelf = &u->shelf[worker];
    spki_range stage = {.end = shelf->count + 1};
    if (!job->steps->shelve(draft, job->major_size, shelf))
        return false;
    while (stage.end < shelf->count) {
        stage = run_from(u, shelf, stage.end, u->schedule->parts);
        compensate_between_ranges(job, worker, stage);
    }
    return true;
}

static bool succeeds(elimination *job, double compensation)
{
    job->compensation = compensation;
    return spki_tiles_eliminate(&job->u, make_row, job);
}

static spk_status build(spki_attempt *attempt)
{
    const spki_tile_kernels *available = kernels[attempt->factor->isa];
    const double tolerance = attempt->factor->drop_tolerance;
    elimination job;
    spk_status status = spki_tiles_create(
        &job.u, attempt, choose_side(attempt->problem->a, attempt->schedule), BYTES_AN_ENTRY);
    job.steps = job.u.side == 1 ? &available->narrow : &available->wide;
    job.major_size = job.u.side * tolerance * tolerance;
    job.minor_size = job.major_size * MINOR_TOLERANCE * MINOR_TOLERANCE;
    if (status == SPK_OK && (succeeds(&job, FIRST_COMPENSATION) || succeeds(&job, 1)))
        status = spki_tiles_export(&job.u, attempt->factor);
    else if (status == SPK_OK) /* the matrix is indefinite, which CG will show */
        spki_fall_to_ssor(attempt);
    spki_tiles_free(&job.u);
    return status;
}

const spki_factor_method spki_factor_ict = {.name = "ict", .analyse = build};
