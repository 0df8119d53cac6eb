/* The back end for diagonal scaling alone, on the matrix as it stands. */
#include "kernels/scaling/scaling.h"
#include "lib/core/memory.h"
#include "lib/iccg/iterate.h"
#include "lib/iccg/scalars.h"

/* Rows that stay in cache while each column has its turn. */
enum { BLOCK_ROWS = 512 };

static const spki_scaling_kernels *const kernels[] = {
    SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_scaling)};

/* r and x are the iterate's own, updated in place. */
typedef struct {
    spki_iterate iterate;
    double *p, *q; /* one allocation, from p */
    double *x;     /* NULL from a true residual until the next reload */
} column;

typedef struct {
    spki_backend base;
    spki_setup setup;
    spki_sums *direction_sums, *update_sums; /* one for each part */
    int columns;
    column column[SPKI_MAX_COLUMNS];
} jacobi;

typedef struct {
    jacobi *self;
    const spki_columns *columns;
    const spki_step *last;
} task;

static int parts_of(const jacobi *self)
{
    return self->setup.schedule->parts;
}

static spk_status reserve(spki_backend *backend, int columns)
{
    jacobi *self = (jacobi *)backend;
    const int32_t n = self->setup.schedule->n;
    for (; self->columns < columns; self->columns++) {
        column *col = &self->column[self->columns];
        col->p = spki_alloc(2 * (int64_t)n, sizeof *col->p);
        if (!col->p || spki_iterate_allocate(&col->iterate, n) != SPK_OK) {
            free(col->p);
            return SPK_OUT_OF_MEMORY;
        }
        col->q = col->p + n;
    }
    return SPK_OK;
}

static void start(spki_backend *backend, int index, const double *b, const double *guess,
                  spki_rhs *out)
{
    jacobi *self = (jacobi *)backend;
    self->column[index].x = NULL;
    spki_iterate_start(&self->column[index].iterate, self->setup.problem, b, guess, out);
}

static void true_residual(spki_backend *backend, const spki_columns *columns, bool exact,
                          spki_residual out[])
{
    jacobi *self = (jacobi *)backend;
    spki_iterate *iterates[SPKI_MAX_COLUMNS];
    for (int c = 0; c < columns->count; c++) {
        column *col = &self->column[columns->column[c]];
        iterates[c] = &col->iterate;
        if (col->x)
            spki_iterate_move(&col->iterate, self->setup.problem, col->x);
        col->x = NULL;
    }
    spki_iterate_residuals(iterates, columns->count, self->setup.problem, exact, NULL, out);
}

static void keep(spki_backend *backend, int index)
{
    spki_iterate *it = &((jacobi *)backend)->column[index].iterate;
    it->kept = it->x;
}

static void finish(spki_backend *backend, int index, double *x)
{
    const jacobi *self = (jacobi *)backend;
    spki_iterate_finish(&self->column[index].iterate, self->setup.problem, x);
}

static void run_pass(const task *job, const spki_team *team, spki_scaling_kind kind,
                     const double coefficient[])
{
    const jacobi *self = job->self;
    spki_scaling_pass pass[SPKI_MAX_COLUMNS];
    for (int c = 0; c < job->columns->count; c++) {
        const column *col = &self->column[job->columns->column[c]];
        pass[c] = (spki_scaling_pass){.a = self->setup.problem->a,
                                      .scale = self->setup.factor->scale,
                                      .r = col->iterate.residual_room,
                                      .p = col->p,
                                      .q = col->q,
                                      .x = col->x,
                                      .unit = col->iterate.unit,
                                      .scaled_unit = col->iterate.scaled_unit,
                                      .coefficient = coefficient[c]};
    }
    const spki_range mine = spki_share(parts_of(self), team->rank, team->size);
    for (int part = (int)mine.begin; part < mine.end; part++) {
        const spki_range rows = spki_range_of(self->setup.schedule, 0, part);
        spki_sums sums = {0};
        for (int64_t i = rows.begin; i < rows.end; i += BLOCK_ROWS)
            for (int c = 0; c < job->columns->count; c++)
                kernels[self->setup.isa]->run[kind](
                    &pass[c], i, i + BLOCK_ROWS < rows.end ? i + BLOCK_ROWS : rows.end, sums.of[c]);
        (kind == SPKI_SCALING_UPDATE ? self->update_sums : self->direction_sums)[part] = sums;
    }
}

static void iterate_once(void *context, const spki_team *team)
{
    const task *job = context;
    double coefficient[SPKI_MAX_COLUMNS];
    for (int c = 0; c < job->columns->count; c++)
        coefficient[c] = job->last[c].beta;
    run_pass(job, team, SPKI_SCALING_DIRECTION, coefficient);
    spki_team_barrier(team);
    run_pass(job, team, SPKI_SCALING_PRODUCT, coefficient);
    spki_team_barrier(team);
    for (int c = 0; c < job->columns->count; c++)
        coefficient[c] = spki_step_length(job->self->direction_sums, parts_of(job->self), c);
    run_pass(job, team, SPKI_SCALING_UPDATE, coefficient);
}

static void measure_once(void *context, const spki_team *team)
{
    run_pass(context, team, SPKI_SCALING_UPDATE, (const double[SPKI_MAX_COLUMNS]){0});
}

static void reload(spki_backend *backend, const spki_columns *columns, double rho[])
{
    jacobi *self = (jacobi *)backend;
    for (int c = 0; c < columns->count; c++) {
        column *col = &self->column[columns->column[c]];
        col->x = spki_iterate_make_writable(&col->iterate, self->setup.problem);
    }
    spki_team_run(parts_of(self), measure_once, &(task){.self = self, .columns = columns});
    for (int c = 0; c < columns->count; c++)
        rho[c] = spki_total(self->update_sums, parts_of(self), c, 0);
}

static void advance(spki_backend *backend, const spki_columns *columns, int steps, bool measure,
                    const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS])
{
    (void)measure;
    jacobi *self = (jacobi *)backend;
    const int parts = parts_of(self);
    for (int step = 0; step < steps; last = out[step++]) {
        spki_team_run(parts, iterate_once, &(task){self, columns, last});
        for (int c = 0; c < columns->count; c++)
            out[step][c] =
                spki_next_step(&last[c], spki_step_length(self->direction_sums, parts, c),
                               spki_total(self->update_sums, parts, c, 0),
                               sqrt(spki_total(self->update_sums, parts, c, 1)));
    }
}

static void precondition(spki_backend *backend, const double *r, double *z)
{
    const spki_setup *setup = &((jacobi *)backend)->setup;
    const double *scale = setup->factor->scale;
    for (int32_t i = 0; i < setup->schedule->n; i++)
        z[i] = scale[i] * fabs(scale[i]) * r[i];
}

/* It holds no copy of the matrix or the factor. */
static spk_status refill(spki_backend *backend, bool keep_factor)
{
    (void)backend;
    (void)keep_factor;
    return SPK_OK;
}

static void destroy(spki_backend *backend)
{
    jacobi *self = (jacobi *)backend;
    for (column *col = self->column; col < self->column + self->columns; col++) {
        spki_iterate_free(&col->iterate);
        free(col->p);
    }
    free(self->direction_sums);
    free(self);
}

static const spki_backend_ops ops = {.reserve = reserve,
                                     .start = start,
                                     .true_residual = true_residual,
                                     .keep = keep,
                                     .reload = reload,
                                     .advance = advance,
                                     .finish = finish,
                                     .precondition = precondition,
                                     .refill = refill,
                                     .destroy = destroy};

spk_status spki_jacobi_backend_create(const spki_setup *setup, spki_backend **out)
{
    jacobi *self = spki_alloc_zeroed(1, sizeof *self);
    if (!self)
        return SPK_OUT_OF_MEMORY;
    self->setup = *setup;
    self->base = (spki_backend){.ops = &ops,
                                .batch = 1,
                                .layout = ICCG_LAYOUT_COALESCED,
                                .format = ICCG_FORMAT_CRS,
                                .form = ICCG_FORM_PLAIN,
                                .precision = ICCG_PRECISION_DOUBLE};
    self->direction_sums = spki_alloc(2 * (int64_t)parts_of(self), sizeof(spki_sums));
    if (!self->direction_sums || reserve(&self->base, 1) != SPK_OK) {
        destroy(&self->base);
        return SPK_OUT_OF_MEMORY;
    }
    self->update_sums = self->direction_sums + parts_of(self);
    *out = &self->base;
    return SPK_OK;
}
