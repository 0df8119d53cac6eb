/* Strings the CPU's passes into iterations, in the plain form or in Eisenstat's. */
#include <string.h>

#include "lib/core/fpmode.h"
#include "lib/iccg/cpu.h"

/* One order to the team. */
typedef struct {
    spki_cpu *self;
    int count;
    spki_columns index;
    spki_cpu_column *column[SPKI_MAX_COLUMNS];
    spki_pass pass;
    bool measure;
    const double *from;
    double *to;
} task;

static task task_for(spki_backend *backend, const spki_columns *columns)
{
    spki_cpu *self = (spki_cpu *)backend;
    task t = {.self = self, .count = columns->count, .index = *columns};
    t.pass.columns = columns->count;
    t.pass.excess = self->sweeps.excess;
    t.pass.weight = self->sweeps.weight;
    for (int c = 0; c < columns->count; c++) {
        spki_cpu_column *col = t.column[c] = &self->column[columns->column[c]];
        t.pass.r[c] = col->r;
        t.pass.p[c] = col->p;
        t.pass.t[c] = col->t;
        t.pass.x[c] = col->x;
    }
    return t;
}

static void run_pass(const spki_cpu *self, spki_pass_kind kind, const spki_pass *pass,
                     const spki_team *team, spki_sums *sums)
{
    const spki_range mine = spki_share(self->host.parts, team->rank, team->size);
    for (int64_t part = mine.begin; part < mine.end; part++)
        memset(sums[part].of, 0, (size_t)pass->columns * sizeof *sums->of);
    /* Sweeps decay exponentially away from a point source, and subnormals are slow on x86. */
    spki_fp_flush_subnormals();
    spki_sweeps_run(&self->sweeps, kind, pass, team, sums);
}

static void fold_sums(const task *job, spki_sums sums[])
{
    double message[2 * SPKI_MAX_COLUMNS];
    if (spki_cpu_ranks(job->self))
        spki_fold_sums(spki_cpu_ranks(job->self), sums, job->self->host.parts, job->count, message,
                       0);
}

static void await_sums(const task *job, const spki_team *team, spki_sums sums[])
{
    spki_team_barrier(team);
    if (team->rank == 0)
        fold_sums(job, sums);
    if (spki_cpu_ranks(job->self))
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
    const spki_cpu *self = job->self;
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

static double rho_of(const spki_cpu *self, const spki_cpu_column *col, int c)
{
    const double shrinkage = col->first_gain / col->gain;
    return spki_host_rho(&self->host, c) * shrinkage * shrinkage;
}

void spki_cpu_advance(spki_backend *backend, const spki_columns *columns, int steps, bool measure,
                      const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS])
{
    task job = task_for(backend, columns);
    const spki_cpu *self = job.self;
    job.measure = measure || backend->form == ICCG_FORM_PLAIN;
    for (int step = 0; step < steps; last = out[step++]) {
        for (int c = 0; c < job.count; c++) {
            spki_cpu_column *col = job.column[c];
            job.pass.coefficient[c] =
                last[c].beta > 0 ? last[c].beta * (col->gain / col->direction_gain) : 0;
            col->direction_gain = col->gain;
            col->has_correction = true;
        }
        spki_team_run(self->host.parts, iterate_once, &job);
        fold_sums(&job, self->host.update_sums);
        for (int c = 0; c < job.count; c++) {
            const spki_cpu_column *col = job.column[c];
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
    const spki_cpu *self = job->self;
    const spki_range mine = spki_share(self->host.parts, team->rank, team->size);
    const double *from[SPKI_MAX_COLUMNS];
    double gain[SPKI_MAX_COLUMNS];
    for (int c = 0; c < job->count; c++) {
        from[c] = job->from ? job->from : job->column[c]->iterate->residual;
        gain[c] = job->column[c]->gain;
        for (int part = (int)mine.begin; part < mine.end; part++) {
            spki_sweeps_scatter(&self->sweeps, spki_cpu_rows(self, part), from[c], gain[c],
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

void spki_cpu_reload(spki_backend *backend, const spki_columns *columns, double rho[])
{
    task job = task_for(backend, columns);
    for (int c = 0; c < job.count; c++) {
        spki_cpu_column *col = job.column[c];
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
        spki_cpu_clear(job->self, job->column[0], part);
    spki_team_barrier(team);
    load_and_sweep(context, team);
    spki_team_barrier(team);
    run_pass(job->self, SPKI_PLAIN_DIRECTION, &job->pass, team, job->self->host.direction_sums);
    spki_team_barrier(team);
    for (int part = (int)mine.begin; part < mine.end; part++)
        spki_sweeps_gather(&job->self->sweeps, spki_cpu_rows(job->self, part), job->pass.t[0],
                           job->column[0]->gain, NULL, job->to);
}

/* Brings r into the range of single precision. */
static double gain_for(const spki_cpu *self, const double *r)
{
    const spki_range own = spki_own_range(self->host.problem);
    double largest = 0;
    for (int64_t i = own.begin; i < own.end; i++)
        largest = fmax(largest, fabs(r[i] * self->sweeps.setup.factor->scale[i]));
    largest = spki_fold_one(spki_cpu_ranks(self), SPKI_MOST, largest);
    return largest > DBL_MIN ? 1 / largest : 1;
}

void spki_cpu_precondition(spki_backend *backend, const double *r, double *z)
{
    task job = task_for(backend, &(spki_columns){1, {0}});
    const spki_problem *problem = job.self->host.problem;
    const spki_iterate *it = job.column[0]->iterate;
    job.from = problem->partition ? spki_import_rows(problem, r, it->b_room) : r;
    job.to = problem->partition ? it->residual_room : z;
    job.column[0]->gain = job.self->sweeps.single ? gain_for(job.self, job.from) : 1;
    spki_team_run(job.self->host.parts, sweep_both_ways, &job);
    spki_export_rows(problem, job.to, z);
}
