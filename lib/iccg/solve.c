/* The calls that solve: they check their arguments, run the driver through any changes of plan, and
 * hand back x and the results. */
#include <stdio.h>

#include "lib/core/clock.h"
#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/solver.h"
#include "lib/profile/phase.h"

typedef struct {
    iccg_solver *solver;
    const iccg_options *options;
    int count, ldb, ldx;
    const double *b;
    double *x;
    iccg_result *results;
    int reported; /* results filled so far */
    spki_cg first_failure;
} request;

static spk_status reserve(iccg_solver *s, int columns)
{
    if (columns > s->lanczos_columns) {
        spki_lanczos_row *rows = spki_alloc((int64_t)columns * SPKI_SPECTRUM_STEPS, sizeof *rows);
        if (!rows)
            return SPK_OUT_OF_MEMORY;
        free(s->lanczos);
        s->lanczos = rows;
        s->lanczos_columns = columns;
    }
    return s->backend->ops->reserve(s->backend, columns);
}

static double *x_of(const request *job, const spki_cg *cg)
{
    return job->x + (int64_t)cg->number * job->ldx;
}

static spki_cg fresh_column(const request *job, int number)
{
    spki_cg cg = {.b = job->b + (int64_t)number * job->ldb, .number = number};
    cg.guess = job->options->use_initial_guess ? x_of(job, &cg) : NULL;
    return cg;
}

static void deliver(const request *job, spki_cg *cg, int column)
{
    if (cg->has_x && !cg->delivered)
        job->solver->backend->ops->finish(job->solver->backend, column, x_of(job, cg));
    cg->delivered = true;
}

/* A one-off solve carries its progress into a new plan. A handle starts again from the caller's
 * guesses, so that repeating the call, now on the new plan, gives the same bits. */
static spk_status prepare_to_replan(const request *job, spki_cg cg[], int count, double **progress)
{
    const iccg_solver *s = job->solver;
    if (s->problem.one_off && cg->kept.norm <= cg->first_norm) {
        *progress = *progress ? *progress : spki_alloc(s->schedule.n, sizeof **progress);
        const spk_status status =
            spki_agree(spki_solver_ranks(s), *progress ? SPK_OK : SPK_OUT_OF_MEMORY);
        if (status != SPK_OK)
            return status;
        s->backend->ops->finish(s->backend, 0, *progress);
        cg->guess = *progress;
    }
    for (int c = 0; c < count && !s->problem.one_off; c++) {
        if (cg[c].status == SPK_STOPPED)
            deliver(job, &cg[c], c);
        else
            cg[c] = fresh_column(job, cg[c].number);
    }
    return s->backend->failure;
}

static spki_cg_rules rules_for(const iccg_solver *s, const iccg_options *o)
{
    const double default_limit = fmin(
        fmax(10 * (double)spki_total_rows(&s->problem), fmax(1e4, o->min_iterations)), INT32_MAX);
    const bool single = s->backend->precision == ICCG_PRECISION_MIXED;
    double any[] = {o->monitor != NULL, o->history != NULL};
    spki_fold(spki_solver_ranks(s), SPKI_MOST, any, SPKI_COUNT(any));
    return (spki_cg_rules){
        .options = o,
        .limit = o->max_iterations > 0 ? o->max_iterations : (int)default_limit,
        .patience = s->plan.patience,
        /* Beside penalty rows the plain norm says nothing, and the scaled one has to do its job. */
        .scaled_slack = s->problem.survey.penalty_rows > 0 ? 10 : 100,
        .single = single,
        .fragile = single || s->backend->aggregates > 0,
        .watched = any[0] + any[1] > 0,
        .monitors = any[0] > 0 ? spki_solver_ranks(s) : NULL};
}

static spk_status converge(const request *job, spki_cg cg[], int count, double **progress,
                           int *replans)
{
    iccg_solver *s = job->solver;
    for (;; ++*replans) {
        spk_status status = spki_agree(spki_solver_ranks(s), reserve(s, count));
        if (status != SPK_OK)
            return status;
        for (int c = 0; c < count; c++)
            cg[c].spectrum.row = s->lanczos + (int64_t)c * SPKI_SPECTRUM_STEPS;
        const spki_cg_rules rules = rules_for(s, job->options);
        const spki_verdict verdict = spki_cg_run(s->backend, &rules, cg, count);
        if (verdict == SPKI_FINISHED)
            return s->backend->failure;
        status = prepare_to_replan(job, cg, count, progress);
        if (status == SPK_OK)
            status = spki_solver_replan(s, verdict);
        if (status != SPK_OK)
            return status;
    }
}

static spk_status solve_group(request *job, int first, int count)
{
    const double began = spki_seconds();
    iccg_solver *s = job->solver;
    spki_cg cg[SPKI_MAX_COLUMNS];
    for (int c = 0; c < count; c++)
        cg[c] = fresh_column(job, first + c);
    double *progress = NULL;
    int replans = 0;
    spk_status status = converge(job, cg, count, &progress, &replans);
    for (int c = 0; c < count && status == SPK_OK; c++) {
        deliver(job, &cg[c], c);
        if (cg[c].status != SPK_OK && job->first_failure.status == SPK_OK)
            job->first_failure = cg[c];
        status = s->backend->failure;
    }
    free(progress);
    for (int c = 0; c < count && status == SPK_OK && job->results; c++) {
        iccg_result *result = &job->results[job->reported++];
        (void)iccg_get_plan(s, result);
        spki_cg_report(&cg[c], result);
        result->replans = replans;
        result->solve_seconds = spki_seconds() - began;
    }
    return status;
}

static spk_status solve_all(void *context)
{
    request *job = context;
    const spki_problem *problem = &job->solver->problem;
    if (spki_total_rows(problem) == 0) {
        for (; job->results && job->reported < job->count; job->reported++) {
            (void)iccg_get_plan(job->solver, &job->results[job->reported]);
            job->results[job->reported].stop = ICCG_STOP_RTOL;
        }
        return SPK_OK;
    }
    spk_status status = spki_solver_catch_up(job->solver);
    for (int first = 0, left = job->count; left > 0 && status == SPK_OK;) {
        const int count = left < SPKI_MAX_COLUMNS ? left : SPKI_MAX_COLUMNS;
        status = solve_group(job, first, count);
        first += count;
        left -= count;
    }
    if (status != SPK_OK || job->first_failure.status == SPK_OK)
        return status;
    spki_cg_explain(&job->first_failure, problem->given->base, job->count > 1);
    return job->first_failure.status;
}

static spk_status check_vectors(int n, int count, const double *b, int ldb, const double *x,
                                int ldx)
{
    if (count < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "count is negative: %d", count);
    if (n <= 0 || count == 0)
        return SPK_OK;
    if (!b || !x)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", b ? "x" : "b");
    if (ldb < n || ldx < n)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is %d, less than the %d rows of the matrix",
                         ldb < n ? "ldb" : "ldx", ldb < n ? ldb : ldx, n);
    if (b == x && ldb == ldx)
        return SPK_OK;
    /* Columns of b and x may interleave, as two blocks of one array do. */
    for (int64_t i = 0, j = 0; i < count && j < count;) {
        if (spki_overlap(b + i * ldb, n, x + j * ldx, n))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "b and x overlap in part: pass separate arrays, or the same one");
        if ((uintptr_t)(b + i * ldb) < (uintptr_t)(x + j * ldx))
            i++;
        else
            j++;
    }
    return SPK_OK;
}

/* Results that no solve filled in say only what went wrong. */
static spk_status report_failure(spk_status status, iccg_result *results, int first, int count)
{
    for (int c = first; results && c < count; c++)
        results[c] = (iccg_result){.status = status, .residual = NAN, .initial_residual = NAN};
    return status;
}

/* iccg_run_many(), on arguments that have been checked. */
static spk_status run(iccg_solver *solver, int count, const double *b, int ldb, double *x, int ldx,
                      const iccg_options *options, iccg_result *results)
{
    SPKI_PHASE("iccg_run");
    request job = {solver, options, count, ldb, ldx, b, x, .results = results};
    const int64_t n = spki_solver_rows(solver), last = count - 1;
    /* A rank without rows may pass NULL, and must yet share the others' guess. */
    double nothing = 0;
    if (n == 0)
        job = (request){solver, options, count, 0, 0, &nothing, &nothing, .results = results};
    const int64_t b_span = last < 0 || n == 0 ? 0 : last * ldb + n;
    const int64_t x_span = b_span == 0 ? 0 : last * ldx + n;
    double *b_copy, *x_copy = NULL;
    spk_status status = spki_solver_fetch(solver, job.b, b_span, &b_copy);
    if (status == SPK_OK)
        status = spki_solver_fetch(solver, job.x, x_span, &x_copy);
    status = spki_agree(spki_solver_ranks(solver), status);
    if (status == SPK_OK) {
        job.b = b_copy ? b_copy : job.b;
        job.x = x_copy ? x_copy : job.x;
        status = spki_solver_task(solver, solve_all, &job);
        const spk_status written = spki_put_back(x, x_span, x_copy);
        status = written == SPK_OK ? status : written;
        job.reported = written == SPK_OK ? job.reported : 0;
    }
    free(b_copy);
    free(x_copy);
    return report_failure(status, results, job.reported, count);
}

spk_status iccg_run_many(iccg_solver *solver, int count, const double *b, int ldb, double *x,
                         int ldx, const iccg_options *options, iccg_result *results)
{
    if (!solver)
        return report_failure(SPKI_FAIL(SPK_INVALID_ARGUMENT, "the solver is NULL"), results, 0,
                              count);
    options = options ? options : &solver->options;
    const spk_status status = spki_agree_on_options(
        spki_solver_ranks(solver), check_vectors(spki_solver_rows(solver), count, b, ldb, x, ldx),
        options, count);
    if (status != SPK_OK)
        return report_failure(status, results, 0, count);
    return run(solver, count, b, ldb, x, ldx, options, results);
}

spk_status iccg_run(iccg_solver *solver, const double *b, double *x, const iccg_options *options,
                    iccg_result *result)
{
    const int n = solver ? spki_solver_rows(solver) : 0;
    return iccg_run_many(solver, 1, b, n, x, n, options, result);
}

spk_status spki_solve_once(spk_status status, spk_matrix *a, double began, const double *b,
                           double *x, const iccg_options *options, iccg_result *result)
{
    iccg_solver *solver = NULL;
    if (status == SPK_OK) {
        const spki_partition *p = a->partition;
        const int n = p ? (int)(p->own.end - p->own.begin) : a->crs.rows;
        status =
            spki_agree_on_options(spki_ranks_of(p), check_vectors(n, 1, b, n, x, n), options, 1);
    }
    if (status == SPK_OK)
        status = spki_solver_create(a, options, true, &solver);
    if (status == SPK_OK) {
        solver->setup_seconds = spki_seconds() - began;
        const int n = spki_solver_rows(solver);
        status = run(solver, 1, b, n, x, n, &solver->options, result);
    } else {
        report_failure(status, result, 0, 1);
    }
    iccg_destroy(solver);
    spk_matrix_destroy(a);
    return status;
}

spk_status iccg_solve(int n, const int *row_ptr, const int *col, const double *val, const double *b,
                      double *x, const iccg_options *options, iccg_result *result)
{
    const double began = spki_seconds();
    spk_matrix *a = NULL;
    spk_status status = spki_check_options(options);
    if (status == SPK_OK) {
        const spki_matrix_use use = {.threads = options ? options->threads : 0, .transient = true};
        status = spki_matrix_from_symmetric_crs(n, row_ptr, col, val, use, &a);
    }
    return spki_solve_once(status, a, began, b, x, options, result);
}
