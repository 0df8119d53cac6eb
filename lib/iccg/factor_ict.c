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
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/factor_tiles.h"

enum {
    BYTES_AN_ENTRY = 64,    /* that U and R may take for each entry of the matrix, */
    LEAST_BYTES = 32 << 20, /* or in all, if that is more */
    LONGEST_ROW = 1024      /* which bounds the work for each entry, even beside a hub */
};

#define MINOR_TOLERANCE 0.05 /* over the factor's */
#define FIRST_COMPENSATION 0.1

/* Added to the unit diagonal. A nearly exact factor of a singular matrix would otherwise be
 * singular too, and magnify rounding errors without limit. */
#define LEAST_EIGENVALUE 1e-10

static const spki_tile_kernels *const kernels[] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_tiles)};

typedef struct {
    _Alignas(64) spki_draft draft;
    double *owed;  /* to the diagonal at each place, for what this worker has dropped */
    int64_t room;  /* for tiles off the diagonal */
    int64_t spent; /* of that */
    int64_t read;  /* entries of the matrix so far, which earn the room bit by bit */
} worker_state;

typedef struct {
    const spki_problem *problem;
    const spki_tile_steps *steps;
    spki_tiles u;
    worker_state *worker;
    double major_size, minor_size; /* the least of each, as sums of squares */
    double tiles_an_entry, compensation;
    int stage;
    atomic_bool broke_down, out_of_memory;
} elimination;

/* Starts a row from the scaled matrix, made positive, and from what its diagonal is owed. */
static inline __attribute__((always_inline)) void load_row(int side, const elimination *job,
                                                           worker_state *w, int32_t row)
{
    const spki_tiles *u = &job->u;
    const spki_crs a = *job->problem->a;
    const uint32_t lanes = (uint32_t)side, first = (uint32_t)row * lanes;
    spki_draft draft = w->draft;
    draft.count = 0;
    double *diagonal = spki_draft_tile(side, &draft, row);
    for (uint32_t l = 0; l < (uint32_t)spki_tiles_height(u, row); l++) {
        const int32_t i = spki_tiles_members(u, row)[l];
        const double scale = copysign(u->scale[first + l], job->problem->survey.diagonal[i]);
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
            diagonal[l * lanes + l] += job->worker[other].owed[first + l];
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
static double threshold_for(const elimination *job, const worker_state *w)
{
    const double earned = fmin(job->tiles_an_entry * (double)w->read, (double)w->room);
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
            double *owed = job->worker[worker].owed + (int64_t)shelf->tile[t].column * side;
            for (int k = 0; k < side * side; k++)
                owed[k % side] += others[k / side] * fabs(shelf->value[t * side * side + k]);
        }
    }
}

/* Columns in `barred` belong to other ranges of the row's stage, and were made up for earlier. */
static bool make_row(const elimination *job, int worker, int32_t row, spki_range barred)
{
    const spki_tiles *u = &job->u;
    worker_state *w = &job->worker[worker];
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
            draft->size[s] = 0;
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

static void make_rows(void *context, int worker)
{
    elimination *job = context;
    const int parts = job->u.schedule->parts;
    const int32_t *first = job->u.first_row + (int64_t)job->stage * parts;
    const spki_range mine = spki_share(parts, worker, job->u.workers);
    for (int64_t part = mine.begin; part < mine.end; part++)
        for (int32_t row = first[part]; row < first[part + 1] && !job->broke_down; row++)
            if (!make_row(job, worker, row, (spki_range){first[part + 1], first[parts]}))
                job->broke_down = true;
}

static void equip(void *context, int worker)
{
    elimination *job = context;
    const spki_tiles *u = &job->u;
    const int64_t *ptr = job->problem->a->ptr, area = (int64_t)u->side * u->side;
    int64_t entries = 0, rows = 0;
    for (int stage = 0; stage < u->schedule->stages; stage++) {
        const spki_range share = spki_tiles_share(u, stage, worker);
        rows += share.end - share.begin;
        for (int32_t k = u->first_rank[share.begin]; k < u->first_rank[share.end]; k++)
            entries += ptr[u->schedule->order[k] + 1] - ptr[u->schedule->order[k]];
    }
    worker_state *w = &job->worker[worker];
    spki_shelf *shelf = &u->shelf[worker];
    w->room = (int64_t)fmin(fmin(job->tiles_an_entry * (double)entries, (double)(rows * u->rows)),
                            (double)(INT32_MAX - rows));
    /* Room that is never written is never paged in. */
    shelf->tile = spki_alloc(w->room + rows, sizeof *shelf->tile);
    shelf->value = spki_alloc((w->room + rows) * area, sizeof *shelf->value);
    shelf->lowest = spki_alloc(u->rows, sizeof *shelf->lowest);
    shelf->end = spki_alloc(u->rows, sizeof *shelf->end);
    w->draft.slot = spki_alloc(u->rows, sizeof *w->draft.slot);
    w->draft.key = spki_alloc(u->rows, sizeof *w->draft.key);
    w->draft.sum = spki_alloc(u->rows * area, sizeof *w->draft.sum);
    w->draft.size = spki_alloc(u->rows, sizeof *w->draft.size);
    w->owed = spki_alloc((int64_t)u->rows * u->side, sizeof *w->owed);
    if (!shelf->tile || !shelf->value || !shelf->lowest || !shelf->end || !w->draft.slot ||
        !w->draft.key || !w->draft.sum || !w->draft.size || !w->owed)
        job->out_of_memory = true;
}

static void free_workers(elimination *job)
{
    for (int worker = 0; job->worker && worker < job->u.workers; worker++) {
        const worker_state *w = &job->worker[worker];
        free(w->draft.slot);
        free(w->draft.key);
        free(w->draft.sum);
        free(w->draft.size);
        free(w->owed);
    }
    free(job->worker);
}

static void start_afresh(void *context, int worker)
{
    const elimination *job = context;
    const spki_tiles *u = &job->u;
    worker_state *w = &job->worker[worker];
    w->spent = w->read = u->shelf[worker].count = 0;
    for (int32_t row = 0; row < u->rows; row++)
        w->draft.slot[row] = u->shelf[worker].lowest[row] = SPKI_NO_TILE;
    memset(w->owed, 0, (size_t)u->rows * (size_t)u->side * sizeof *w->owed);
}

static bool succeeds(elimination *job, double compensation)
{
    job->compensation = compensation;
    job->broke_down = false;
    spki_for_parts(job->u.workers, start_afresh, job);
    for (job->stage = 0; job->stage < job->u.schedule->stages && !job->broke_down; job->stage++)
        spki_for_parts(job->u.workers, make_rows, job);
    return !job->broke_down;
}

static spk_status eliminate(elimination *job, spki_attempt *attempt)
{
    const int side = job->u.side;
    const double tolerance = attempt->factor->drop_tolerance;
    const double bytes = fmax(BYTES_AN_ENTRY, LEAST_BYTES / (double)spki_entries(job->problem->a));
    const spki_tile_kernels *available = kernels[attempt->factor->isa];
    job->steps = side == 1 ? &available->narrow : &available->wide;
    job->major_size = side * tolerance * tolerance;
    job->minor_size = job->major_size * MINOR_TOLERANCE * MINOR_TOLERANCE;
    job->tiles_an_entry =
        bytes / (double)(sizeof(spki_tile) + (size_t)(side * side) * sizeof(double));
    job->worker = spki_alloc_zeroed(job->u.workers, sizeof *job->worker);
    if (!job->worker)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job->u.workers, equip, job);
    if (job->out_of_memory)
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory for the factor's fill");
    if (succeeds(job, FIRST_COMPENSATION) || succeeds(job, 1))
        return spki_tiles_export(&job->u, job->problem, attempt->factor);
    /* The matrix is indefinite, which CG will show. */
    spki_fall_to_ssor(attempt);
    return SPK_OK;
}

static spk_status build(spki_attempt *attempt)
{
    elimination job = {.problem = attempt->problem};
    spk_status status = spki_tiles_create(&job.u, attempt->problem, attempt->schedule);
    if (status == SPK_OK)
        status = eliminate(&job, attempt);
    free_workers(&job);
    spki_tiles_free(&job.u);
    return status;
}

const spki_factor_method spki_factor_ict = {.name = "ict", .analyse = build};
