/* The back end for diagonal scaling alone, on the matrix as it stands. */
#include "kernels/scaling/scaling.h"
#include "lib/iccg/host.h"

/* Rows that stay in cache while each column has its turn. */
enum { BLOCK_ROWS = 512 };

static const spki_scaling_kernels *const kernels[] = {
    SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_scaling)};

/* A column's work vectors are p and q. Its r and x are the iterate's own, updated in place. */
typedef struct {
    spki_host host;
    spki_setup setup;
    double *x[SPKI_MAX_COLUMNS]; /* NULL from a true residual until the next reload */
} jacobi;

typedef struct {
    jacobi *self;
    const spki_columns *columns;
    const spki_step *last;
} task;

static spk_status reserve(spki_backend *backend, int columns)
{
    spki_host *host = (spki_host *)backend;
    return spki_host_reserve(host, columns, 2, (size_t)host->problem->a->rows * sizeof(double));
}

static void start(spki_backend *backend, int index, const double *b, const double *guess,
                  spki_rhs *out)
{
    jacobi *self = (jacobi *)backend;
    self->x[index] = NULL;
    spki_iterate_start(&self->host.iterate[index], self->setup.problem, b, guess, out);
}

static void true_residual(spki_backend *backend, const spki_columns *columns, bool exact,
                          spki_residual out[])
{
    jacobi *self = (jacobi *)backend;
    spki_iterate *iterates[SPKI_MAX_COLUMNS];
    for (int c = 0; c < columns->count; c++) {
        const int index = columns->column[c];
        iterates[c] = &self->host.iterate[index];
        if (self->x[index])
            spki_iterate_move(iterates[c], self->setup.problem, self->x[index]);
        self->x[index] = NULL;
    }
    spki_iterate_residuals(iterates, columns->count, self->setup.problem, exact, NULL, out);
}

static void run_pass(const task *job, const spki_team *team, spki_scaling_kind kind,
                     const double coefficient[])
{
    const jacobi *self = job->self;
    spki_scaling_pass pass[SPKI_MAX_COLUMNS];
    for (int c = 0; c < job->columns->count; c++) {
        const int index = job->columns->column[c];
        const spki_iterate *it = &self->host.iterate[index];
        double *work = self->host.work[index];
        pass[c] = (spki_scaling_pass){.a = self->setup.problem->a,
                                      .scale = self->setup.factor->scale,
                                      .r = it->residual_room,
                                      .p = work,
                                      .q = work + self->setup.schedule->n,
                                      .x = self->x[index],
                                      .unit = it->unit,
                                      .scaled_unit = it->scaled_unit,
                                      .coefficient = coefficient[c]};
    }
    const spki_range mine = spki_share(self->host.parts, team->rank, team->size);
    for (int part = (int)mine.begin; part < mine.end; part++) {
        const spki_range rows = spki_range_of(self->setup.schedule, 0, part);
        spki_sums sums = {0};
        for (int64_t i = rows.begin; i < rows.end; i += BLOCK_ROWS)
            for (int c = 0; c < job->columns->count; c++)
                kernels[self->setup.isa]->run[kind](
                    &pass[c], i, i + BLOCK_ROWS < rows.end ? i + BLOCK_ROWS : rows.end, sums.of[c]);
        (kind == SPKI_SCALING_UPDATE ? self->host.update_sums : self->host.direction_sums)[part] =
            sums;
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
        coefficient[c] = spki_host_step_length(&job->self->host, c);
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
        const int index = columns->column[c];
        self->x[index] =
            spki_iterate_make_writable(&self->host.iterate[index], self->setup.problem);
    }
    spki_team_run(self->host.parts, measure_once, &(task){.self = self, .columns = columns});
    for (int c = 0; c < columns->count; c++)
        rho[c] = spki_host_rho(&self->host, c);
}

static void advance(spki_backend *backend, const spki_columns *columns, int steps, bool measure,
                    const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS])
{
    (void)measure;
    jacobi *self = (jacobi *)backend;
    for (int step = 0; step < steps; last = out[step++]) {
        spki_team_run(self->host.parts, iterate_once, &(task){self, columns, last});
        for (int c = 0; c < columns->count; c++)
            out[step][c] =
                spki_next_step(&last[c], spki_host_step_length(&self->host, c),
                               spki_host_rho(&self->host, c), spki_host_norm(&self->host, c));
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

static const spki_backend_ops ops = {.reserve = reserve,
                                     .start = start,
                                     .true_residual = true_residual,
                                     .keep = spki_host_keep,
                                     .reload = reload,
                                     .advance = advance,
                                     .finish = spki_host_finish,
                                     .precondition = precondition,
                                     .refill = refill,
                                     .destroy = spki_host_destroy};

spk_status spki_jacobi_backend_create(const spki_setup *setup, spki_backend **out)
{
    const spki_backend base = {.ops = &ops,
                               .batch = 1,
                               .layout = ICCG_LAYOUT_COALESCED,
                               .format = ICCG_FORMAT_CRS,
                               .form = ICCG_FORM_PLAIN,
                               .precision = ICCG_PRECISION_DOUBLE};
    jacobi *self = spki_host_create(sizeof *self, base, setup);
    if (!self)
        return SPK_OUT_OF_MEMORY;
    self->setup = *setup;
    const spk_status status = reserve(&self->host.base, 1);
    if (status == SPK_OK)
        *out = &self->host.base;
    else
        spki_host_destroy(&self->host.base);
    return status;
}
