/* The CPU back end: moves vectors between the iterate and the passes, and strings the passes into
 * iterations, in the plain form or in Eisenstat's. */
#include <string.h>

#include "lib/core/fpmode.h"
#include "lib/core/memory.h"
#include "lib/iccg/coarse.h"
#include "lib/iccg/host.h"
#include "lib/iccg/sweeps.h"

typedef struct {
    spki_iterate *iterate;
    void *r, *p, *t, *x, *p_copy; /* see spki_pass */
    double gain, first_gain;      /* of the residual now loaded, and of the first */
    double direction_gain;        /* of the residual that p was made from */
    bool has_correction;
} column;

typedef struct {
    spki_host host;
    spki_sweeps sweeps;
    spki_coarse coarse;
    iccg_form planned_form;
    double *woven; /* see spki_iterate_residuals() */
    column column[SPKI_MAX_COLUMNS];
} cpu;

/* One order to the team. */
typedef struct {
    cpu *self;
    int count;
    spki_columns index;
    column *column[SPKI_MAX_COLUMNS];
    spki_pass pass;
    bool measure;
    const double *from;
    double *to;
} task;

static task task_for(spki_backend *backend, const spki_columns *columns)
{
    cpu *self = (cpu *)backend;
    task t = {.self = self, .count = columns->count, .index = *columns};
    t.pass.columns = columns->count;
    t.pass.excess = self->sweeps.excess;
    t.pass.weight = self->sweeps.weight;
    for (int c = 0; c < columns->count; c++) {
        column *col = t.column[c] = &self->column[columns->column[c]];
        t.pass.r[c] = col->r;
        t.pass.p[c] = col->p;
        t.pass.t[c] = col->t;
        t.pass.x[c] = col->x;
    }
    return t;
}

static spk_status reserve(spki_backend *backend, int columns)
{
    cpu *self = (cpu *)backend;
    /* An odd number of cache lines past a page, so that vectors do not compete for cache sets. */
    const size_t bytes = (size_t)self->sweeps.layout.positions * spki_real_size(&self->sweeps);
    const size_t stride = (bytes + 4095) / 4096 * 4096 + 9 * 64;
    const spk_status status = spki_host_reserve(&self->host, columns, 5, stride);
    for (int c = 0; c < self->host.columns; c++) {
        column *col = &self->column[c];
        char *room = self->host.work[c];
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

/* ---- Between the caller's numbering and the passes' ---- */

static void clear_part(void *context, int part)
{
    const task *job = context;
    const column *col = job->column[0];
    void *const vectors[] = {col->r, col->p, col->t, col->x};
    for (int v = 0; v < SPKI_COUNT(vectors); v++)
        spki_sweeps_copy(&job->self->sweeps, part, NULL, vectors[v]);
}

static spki_range rows_of(const cpu *self, int part)
{
    return spki_own_rows(self->host.problem, part, self->host.parts);
}

static void start(spki_backend *backend, int index, const double *b, const double *guess,
                  spki_rhs *out)
{
    task job = task_for(backend, &(spki_columns){1, {index}});
    column *col = job.column[0];
    col->first_gain = col->direction_gain = 0;
    col->has_correction = false;
    spki_for_parts(job.self->host.parts, clear_part, &job);
    spki_iterate_start(col->iterate, job.self->host.problem, b, guess, out);
}

static void fold_part(void *context, int part)
{
    const task *job = context;
    const column *col = job->column[0];
    spki_sweeps_gather(&job->self->sweeps, rows_of(job->self, part), col->x, col->gain,
                       col->iterate->x, job->to);
    if (job->self->coarse.aggregates > 0)
        spki_coarse_add(&job->self->coarse, job->index.column[0], col->gain,
                        rows_of(job->self, part), job->to);
}

static void true_residual(spki_backend *backend, const spki_columns *columns, bool exact,
                          spki_residual out[])
{
    const spki_problem *problem = ((cpu *)backend)->host.problem;
    spki_iterate *iterates[SPKI_MAX_COLUMNS];
    for (int c = 0; c < columns->count; c++) {
        task job = task_for(backend, &(spki_columns){1, {columns->column[c]}});
        column *col = job.column[0];
        iterates[c] = col->iterate;
        if (!col->has_correction)
            continue;
        job.to = spki_iterate_spare(col->iterate);
        spki_for_parts(job.self->host.parts, fold_part, &job);
        spki_iterate_move(col->iterate, problem, job.to);
        col->has_correction = false;
    }
    spki_iterate_residuals(iterates, columns->count, problem, exact, ((cpu *)backend)->woven, out);
}

/* ---- Iterations ---- */

static void run_pass(const cpu *self, spki_pass_kind kind, const spki_pass *pass,
                     const spki_team *team, spki_sums *sums)
{
    const spki_range mine = spki_share(self->host.parts, team->rank, team->size);
    for (int64_t part = mine.begin; part < mine.end; part++)
        memset(sums[part].of, 0, (size_t)pass->columns * sizeof *sums->of);
    /* Sweeps decay exponentially away from a point source, and subnormals are slow on x86. */
    spki_fp_flush_subnormals();
    spki_sweeps_run(&self->sweeps, kind, pass, team, sums);
}

static const spki_ranks *ranks_of(const cpu *self)
{
    return spki_ranks_of(self->host.problem->partition);
}

static void fold_sums(const task *job, spki_sums sums[])
{
    double message[2 * SPKI_MAX_COLUMNS];
    if (ranks_of(job->self))
        spki_fold_sums(ranks_of(job->self), sums, job->self->host.parts, job->count, message, 0);
}

static void await_sums(const task *job, const spki_team *team, spki_sums sums[])
{
    spki_team_barrier(team);
    if (team->rank == 0)
        fold_sums(job, sums);
    if (ranks_of(job->self))
        spki_team_barrier(team);
}

/* Eisenstat's form never stores the product that deflation changes. The change rides on a copy of
 * p, which the update pass reads for nothing else. */
static void detach_directions(const task *job, const spki_team *team, spki_pass *pass)
{
    const spki_range mine = spki_share(job->self->host.parts, team->rank, team->size);
    for (int c = 0; c < job->count; c++) {
        pass->p[c] = job->column[c]->p_copy;
        for (int part = (int)mine.begin; part < mine.end; part++)
            spki_sweeps_copy(&job->self->sweeps, part, job->column[c]->p, pass->p[c]);
    }
}

static void iterate_once(void *context, const spki_team *team)
{
    const task *job = context;
    const cpu *self = job->self;
    spki_pass pass = job->pass;
    spki_pass_kind update = job->measure ? SPKI_EISENSTAT_MEASURE : SPKI_EISENSTAT_UPDATE;
    const bool plain = self->host.base.form == ICCG_FORM_PLAIN,
               deflates = self->coarse.aggregates > 0;
    if (plain) {
        run_pass(self, SPKI_PLAIN_DIRECTION, &pass, team, self->host.direction_sums);
        spki_team_barrier(team);
        run_pass(self, SPKI_PLAIN_PRODUCT, &pass, team, self->host.direction_sums);
        update = SPKI_PLAIN_UPDATE;
    } else {
        run_pass(self, SPKI_EISENSTAT_DIRECTION, &pass, team, self->host.direction_sums);
    }
    if (deflates && !plain)
        detach_directions(job, team, &pass);
    if (deflates)
        spki_coarse_deflate(&self->coarse, team, &job->index, plain ? pass.p : pass.t,
                            plain ? pass.t : pass.p, self->host.direction_sums);
    else
        await_sums(job, team, self->host.direction_sums);
    for (int c = 0; c < job->count; c++) {
        pass.coefficient[c] = spki_host_step_length(&self->host, c);
        if (deflates && team->rank == 0)
            spki_coarse_step(&self->coarse, job->index.column[c], pass.coefficient[c]);
    }
    run_pass(self, update, &pass, team, self->host.update_sums);
}

static double rho_of(const cpu *self, const column *col, int c)
{
    const double shrinkage = col->first_gain / col->gain;
    return spki_host_rho(&self->host, c) * shrinkage * shrinkage;
}

static void advance(spki_backend *backend, const spki_columns *columns, int steps, bool measure,
                    const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS])
{
    task job = task_for(backend, columns);
    const cpu *self = job.self;
    job.measure = measure || backend->form == ICCG_FORM_PLAIN;
    for (int step = 0; step < steps; last = out[step++]) {
        for (int c = 0; c < job.count; c++) {
            column *col = job.column[c];
            job.pass.coefficient[c] =
                last[c].beta > 0 ? last[c].beta * (col->gain / col->direction_gain) : 0;
            col->direction_gain = col->gain;
            col->has_correction = true;
        }
        spki_team_run(self->host.parts, iterate_once, &job);
        fold_sums(&job, self->host.update_sums);
        for (int c = 0; c < job.count; c++) {
            const column *col = job.column[c];
            const double rho = rho_of(self, col, c);
            const double unit = self->sweeps.weight_unit * col->iterate->unit / col->gain;
            out[step][c] = spki_next_step(&last[c], spki_host_step_length(&self->host, c), rho,
                                          job.measure ? spki_host_norm(&self->host, c) * unit : -1);
        }
    }
}

/* With a step length of zero, the plain update is just t = (I + L)^-1 r. */
static void load_and_sweep(void *context, const spki_team *team)
{
    const task *job = context;
    const cpu *self = job->self;
    const spki_range mine = spki_share(self->host.parts, team->rank, team->size);
    const double *from[SPKI_MAX_COLUMNS];
    double gain[SPKI_MAX_COLUMNS];
    for (int c = 0; c < job->count; c++) {
        from[c] = job->from ? job->from : job->column[c]->iterate->residual;
        gain[c] = job->column[c]->gain;
        for (int part = (int)mine.begin; part < mine.end; part++) {
            spki_sweeps_scatter(&self->sweeps, rows_of(self, part), from[c], gain[c],
                                job->pass.r[c]);
            spki_sweeps_copy(&self->sweeps, part, NULL, job->column[c]->x);
        }
    }
    if (self->coarse.aggregates > 0 && !job->from)
        spki_coarse_load(&self->coarse, team, &job->index, from, gain, job->pass.r);
    else
        spki_team_barrier(team);
    run_pass(self, SPKI_PLAIN_UPDATE, &job->pass, team, self->host.update_sums);
}

static void reload(spki_backend *backend, const spki_columns *columns, double rho[])
{
    task job = task_for(backend, columns);
    for (int c = 0; c < job.count; c++) {
        column *col = job.column[c];
        col->gain = col->iterate->gain;
        col->first_gain = col->first_gain > 0 ? col->first_gain : col->gain;
        if (backend->form == ICCG_FORM_EISENSTAT) { /* whose residual is the swept one */
            job.pass.r[c] = col->t;
            job.pass.t[c] = col->r;
        }
    }
    spki_team_run(job.self->host.parts, load_and_sweep, &job);
    fold_sums(&job, job.self->host.update_sums);
    for (int c = 0; c < job.count; c++)
        rho[c] = rho_of(job.self, job.column[c], c);
}

static void sweep_both_ways(void *context, const spki_team *team)
{
    const task *job = context;
    const spki_range mine = spki_share(job->self->host.parts, team->rank, team->size);
    for (int part = (int)mine.begin; part < mine.end; part++)
        clear_part(context, part);
    spki_team_barrier(team);
    load_and_sweep(context, team);
    spki_team_barrier(team);
    run_pass(job->self, SPKI_PLAIN_DIRECTION, &job->pass, team, job->self->host.direction_sums);
    spki_team_barrier(team);
    for (int part = (int)mine.begin; part < mine.end; part++)
        spki_sweeps_gather(&job->self->sweeps, rows_of(job->self, part), job->pass.t[0],
                           job->column[0]->gain, NULL, job->to);
}

static void precondition(spki_backend *backend, const double *r, double *z)
{
    task job = task_for(backend, &(spki_columns){1, {0}});
    const spki_problem *problem = job.self->host.problem;
    const spki_iterate *it = job.column[0]->iterate;
    job.from = problem->partition ? spki_import_rows(problem, r, it->b_room) : r;
    job.to = problem->partition ? it->residual_room : z;
    const spki_sweeps *sweeps = &job.self->sweeps;
    double largest = 0; /* only single precision lacks the range for r as it is */
    if (sweeps->single) {
        for (spki_range own = spki_own_range(problem); own.begin < own.end; own.begin++)
            largest =
                fmax(largest, fabs(job.from[own.begin] * sweeps->setup.factor->scale[own.begin]));
        largest = spki_fold_one(ranks_of(job.self), SPKI_MOST, largest);
    }
    job.column[0]->gain = largest > DBL_MIN ? 1 / largest : 1;
    spki_team_run(job.self->host.parts, sweep_both_ways, &job);
    spki_export_rows(problem, job.to, z);
}

/* ---- Life ---- */

static spk_status refill(spki_backend *backend, bool keep_factor)
{
    cpu *self = (cpu *)backend;
    backend->form = keep_factor ? ICCG_FORM_PLAIN : self->planned_form;
    if (!keep_factor)
        spki_sweeps_fill_factor(&self->sweeps);
    const bool plain = backend->form == ICCG_FORM_PLAIN;
    spk_status status = plain ? spki_sweeps_pack_matrix(&self->sweeps) : SPK_OK;
    if (status == SPK_OK && plain)
        spki_sweeps_fill_matrix(&self->sweeps);
    status = spki_agree(ranks_of(self), status);
    if (status == SPK_OK && self->coarse.sweeps)
        status = spki_coarse_fill(&self->coarse);
    backend->aggregates = self->coarse.aggregates;
    return status;
}

static void destroy(spki_backend *backend)
{
    cpu *self = (cpu *)backend;
    spki_coarse_free(&self->coarse);
    spki_sweeps_free(&self->sweeps);
    free(self->woven);
    spki_host_destroy(backend);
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
                                     .destroy = destroy};

spk_status spki_cpu_backend_create(const spki_setup *setup, const iccg_options *plan,
                                   spki_backend **out)
{
    const spki_backend base = {
        .ops = &ops, .batch = 1, .layout = plan->layout, .precision = plan->precision};
    cpu *self = spki_host_create(sizeof *self, base, setup);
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
