/* The CPU back end: its vectors, and the way from them to the iterate. */
#include "lib/iccg/cpu.h"

static spk_status reserve(spki_backend *backend, int columns)
{
    spki_cpu *self = (spki_cpu *)backend;
    /* Each vector, of whatever column, starts an odd number of cache lines further into its page
     * than the last, so that they do not compete for cache sets. */
    enum { VECTORS = 5, PAGE = 4096, SKEW = 9 * 64 };
    const size_t bytes = (size_t)self->sweeps.layout.positions * spki_real_size(&self->sweeps);
    const size_t stride = (bytes + PAGE - 1) / PAGE * PAGE + SKEW;
    const spk_status status = spki_host_reserve(&self->host, columns, 1, VECTORS * stride + PAGE);
    for (int c = 0; c < self->host.columns; c++) {
        spki_cpu_column *col = &self->column[c];
        char *room = (char *)self->host.work[c] + c * VECTORS * SKEW % PAGE;
        col->iterate = &self->host.iterate[c];
        col->r = room;
        col->p = room + stride;
        col->t = room + 2 * stride;
        col->x = room + 3 * stride;
        col->p_copy = room + 4 * stride;
    }
    if (status != SPK_OK || columns < SPKI_LEAST_WOVEN || self->woven)
        return status;
    self->woven =
        spki_alloc(self->sweeps.setup.schedule->n, SPKI_MAX_COLUMNS * sizeof *self->woven);
    return self->woven ? SPK_OK : SPK_OUT_OF_MEMORY;
}

typedef struct {
    const spki_cpu *self;
    int index;
    double *to;
} visit;

static void clear_part(void *context, int part)
{
    const visit *job = context;
    spki_cpu_clear(job->self, &job->self->column[job->index], part);
}

static void start(spki_backend *backend, int index, const double *b, const double *guess,
                  spki_rhs *out)
{
    spki_cpu *self = (spki_cpu *)backend;
    spki_cpu_column *col = &self->column[index];
    col->first_gain = col->direction_gain = 0;
    col->has_correction = false;
    spki_for_parts(self->host.parts, clear_part, &(visit){self, index, NULL});
    spki_iterate_start(col->iterate, self->host.problem, b, guess, out);
}

static void fold_part(void *context, int part)
{
    const visit *job = context;
    const spki_cpu_column *col = &job->self->column[job->index];
    const spki_range rows = spki_cpu_rows(job->self, part);
    spki_sweeps_gather(&job->self->sweeps, rows, col->x, col->gain, col->iterate->x, job->to);
    if (job->self->coarse.aggregates > 0)
        spki_coarse_add(&job->self->coarse, job->index, col->gain, rows, job->to);
}

static void true_residual(spki_backend *backend, const spki_columns *columns, bool exact,
                          spki_residual out[])
{
    spki_cpu *self = (spki_cpu *)backend;
    spki_iterate *iterates[SPKI_MAX_COLUMNS];
    for (int c = 0; c < columns->count; c++) {
        spki_cpu_column *col = &self->column[columns->column[c]];
        iterates[c] = col->iterate;
        if (!col->has_correction)
            continue;
        visit job = {self, columns->column[c], spki_iterate_spare(col->iterate)};
        spki_for_parts(self->host.parts, fold_part, &job);
        spki_iterate_move(col->iterate, self->host.problem, job.to);
        col->has_correction = false;
    }
    spki_iterate_residuals(iterates, columns->count, self->host.problem, exact, self->woven, out);
}

static spk_status refill(spki_backend *backend, bool keep_factor)
{
    spki_cpu *self = (spki_cpu *)backend;
    backend->form = keep_factor ? ICCG_FORM_PLAIN : self->planned_form;
    if (!keep_factor)
        spki_sweeps_fill_factor(&self->sweeps);
    const bool plain = backend->form == ICCG_FORM_PLAIN;
    spk_status status = plain ? spki_sweeps_pack_matrix(&self->sweeps) : SPK_OK;
    if (status == SPK_OK && plain)
        spki_sweeps_fill_matrix(&self->sweeps);
    status = spki_agree(spki_cpu_ranks(self), status);
    if (status == SPK_OK && self->coarse.sweeps)
        status = spki_coarse_fill(&self->coarse);
    backend->aggregates = self->coarse.aggregates;
    return status;
}

static void destroy(spki_backend *backend)
{
    spki_cpu *self = (spki_cpu *)backend;
    spki_coarse_free(&self->coarse);
    spki_sweeps_free(&self->sweeps);
    free(self->woven);
    spki_host_destroy(backend);
}

static const spki_backend_ops ops = {.reserve = reserve,
                                     .start = start,
                                     .true_residual = true_residual,
                                     .keep = spki_host_keep,
                                     .reload = spki_cpu_reload,
                                     .advance = spki_cpu_advance,
                                     .finish = spki_host_finish,
                                     .precondition = spki_cpu_precondition,
                                     .refill = refill,
                                     .destroy = destroy};

spk_status spki_cpu_backend_create(const spki_setup *setup, const iccg_options *plan,
                                   spki_backend **out)
{
    const spki_backend base = {
        .ops = &ops, .batch = 1, .layout = plan->layout, .precision = plan->precision};
    spki_cpu *self = spki_host_create(sizeof *self, base, setup);
    const spki_ranks *ranks = spki_ranks_of(setup->problem->partition);
    if (!self)
        return spki_agree(ranks, SPK_OUT_OF_MEMORY);
    spki_backend *backend = &self->host.base;
    spk_status status = spki_agree(ranks, spki_sweeps_create(&self->sweeps, setup, plan));
    self->planned_form = plan->form;
    backend->format = self->sweeps.format;
    if (status == SPK_OK && setup->factor->method->is_deflated)
        status = spki_coarse_create(&self->coarse, &self->sweeps);
    if (status == SPK_OK)
        status = refill(backend, false);
    if (status == SPK_OK && setup->problem->one_off)
        spki_sweeps_forget_slots(&self->sweeps);
    if (status == SPK_OK)
        status = spki_agree(ranks, reserve(backend, 1));
    if (status == SPK_OK)
        *out = backend;
    else
        destroy(backend);
    return status;
}
