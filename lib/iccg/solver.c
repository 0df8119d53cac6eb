/* The solver handle: analysis, factoring, and changes of plan. */
#include "lib/iccg/solver.h"

#include "lib/core/clock.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/defaults.h"
#include "lib/iccg/offload.h"
#include "lib/iccg/tables.h"
#include "lib/profile/phase.h"

static bool is_empty(const iccg_solver *s)
{
    return spki_total_rows(&s->problem) == 0;
}

static void drop_backend(spki_backend **backend)
{
    if (*backend)
        (*backend)->ops->destroy(*backend);
    *backend = NULL;
}

static void drop_preconditioner(iccg_solver *s)
{
    drop_backend(&s->backend);
    drop_backend(&s->exact);
    spki_factor_free(&s->factor);
    spki_schedule_free(&s->schedule);
}

spk_status spki_solver_create_backend(iccg_solver *s, const iccg_options *plan, spki_backend **out)
{
    SPKI_PHASE("iccg_pack");
    const spki_setup setup = {&s->problem, &s->schedule, &s->factor, s->plan.key.isa};
    if (plan->device == SPK_DEVICE_GPU)
        return spki_get_device()->iccg->create(&setup, plan, &s->plan.key, out);
    if (s->factor.method->has_no_sweeps && spki_suits_jacobi(plan) && !s->problem.partition)
        return spki_jacobi_backend_create(&setup, out);
    return spki_cpu_backend_create(&setup, plan, out);
}

static spk_status order(iccg_solver *s, const spki_factor_method *method,
                        const spki_ordering_request *request)
{
    SPKI_PHASE("iccg_ordering");
    const spk_status status = spki_agree(
        spki_solver_ranks(s),
        method->has_no_sweeps ? spki_schedule_uncut(request->graph, request->parts, &s->schedule)
                              : spki_ordering_of(s->plan.chosen.ordering)(request, &s->schedule));
    if (status != SPK_OK || !s->problem.partition)
        return status;
    return spki_order_across_ranks(request->graph, s->problem.partition, spki_spans_ranks(method),
                                   &s->schedule);
}

static spk_status build_preconditioner(iccg_solver *s)
{
    const iccg_options *plan = &s->plan.chosen;
    spk_status status = spki_agree_on_plan(&s->problem, &s->plan);
    const spki_factor_method *method =
        spki_factor_of(s->plan.is_triangle_free ? ICCG_FACTOR_DIC : plan->factor);
    /* A modified factor wants each row to have later neighbours, which a search provides on a
     * mesh. Rows that were regrouped are in the order of one already. */
    const bool regrouped = s->problem.partition && s->problem.partition->origin;
    const spki_ordering_request request = {.graph = s->problem.a,
                                           .parts = plan->threads,
                                           .colors = plan->colors,
                                           .renumber = plan->factor == ICCG_FACTOR_RMIC &&
                                                       !s->problem.survey.is_stencil && !regrouped};
    drop_preconditioner(s);
    s->factor_is_old = false;
    if (status == SPK_OK)
        status = order(s, method, &request);
    if (status == SPK_OK)
        status = spki_factor_create(&s->factor, method, plan, s->plan.key.isa, &s->problem,
                                    &s->schedule);
    if (status == SPK_OK)
        status = spki_solver_create_backend(s, plan, &s->backend);
    s->ready = status == SPK_OK;
    return status;
}

spk_status spki_solver_task(const iccg_solver *solver, spk_status (*task)(void *), void *context)
{
    const int planned = solver->plan.chosen.threads;
    const int parts = planned > solver->problem.parts ? planned : solver->problem.parts;
    const int offered = spki_threads_on_offer(solver->options.threads);
    return spki_with_team(parts < offered ? parts : offered, task, context);
}

typedef struct {
    iccg_solver *solver;
    spk_matrix *a;
    bool one_off;
} opening;

static spk_status analyse(void *context)
{
    const opening *job = context;
    iccg_solver *s = job->solver;
    spk_status status =
        spki_problem_open(&s->problem, job->a, s->problem.parts, job->one_off, &s->options);
    if (status == SPK_OK)
        status = spki_agree(spki_solver_ranks(s),
                            spki_choose_plan(&s->problem, &s->options, NULL, &s->plan));
    return status == SPK_OK && !is_empty(s) ? build_preconditioner(s) : status;
}

spk_status spki_solver_create(spk_matrix *a, const iccg_options *options, bool one_off,
                              iccg_solver **out)
{
    SPKI_PHASE("iccg_setup");
    const double began = spki_seconds();
    const spki_ranks *ranks = spki_ranks_of(a->partition);
    iccg_solver *s = spki_alloc_zeroed(1, sizeof *s);
    if (!s)
        return spki_agree(ranks, SPK_OUT_OF_MEMORY);
    if (options)
        s->options = *options;
    s->options.threads = spki_threads_for(ranks, s->options.threads);
    const int64_t entries =
        spki_mean_share(a->partition, spki_whole_entries(&a->crs, a->partition));
    s->problem.parts = spki_parts_for_solver(entries, &s->options);
    s->lanczos = spki_alloc(SPKI_SPECTRUM_STEPS, sizeof *s->lanczos);
    s->lanczos_columns = 1;
    spk_status status = spki_agree(ranks, s->lanczos ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK && a->spread)
        status = a->spread->for_solver(a, &a);
    if (status == SPK_OK)
        status = spki_solver_task(s, analyse, &(opening){s, a, one_off});
    if (status != SPK_OK) {
        iccg_destroy(s);
        return status;
    }
    s->setup_seconds = spki_seconds() - began;
    *out = s;
    return SPK_OK;
}

spk_status iccg_create(spk_matrix *a, const iccg_options *options, iccg_solver **out)
{
    if (out)
        *out = NULL;
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    if (!a->partition && a->crs.rows != a->crs.cols)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is %d by %d, but CG needs a square one",
                         a->crs.rows, a->crs.cols);
    const spk_status status = spki_agree_on_options(
        spki_ranks_of(a->partition), out ? SPK_OK : SPKI_FAIL(SPK_INVALID_ARGUMENT, "out is NULL"),
        options, 0);
    return status == SPK_OK && out ? spki_solver_create(a, options, false, out) : status;
}

typedef struct {
    const iccg_solver *solver;
    atomic_bool differ;
} comparing;

static void compare_signs(void *context, int part)
{
    comparing *job = context;
    const spki_problem *problem = &job->solver->problem;
    const spki_range rows = spki_own_rows(problem, part, problem->parts);
    const double *scale = job->solver->factor.scale, *diagonal = problem->survey.diagonal;
    for (int64_t i = rows.begin; i < rows.end; i++)
        if ((scale[i] < 0) != (diagonal[i] < 0))
            atomic_store_explicit(&job->differ, true, memory_order_relaxed);
}

/* An old factor cannot serve a piece whose sign has changed. */
static bool signs_still_agree(const iccg_solver *s)
{
    comparing job = {.solver = s};
    spki_for_parts(s->problem.parts, compare_signs, &job);
    return spki_fold_one(spki_solver_ranks(s), SPKI_MOST, job.differ) == 0;
}

typedef struct {
    iccg_solver *solver;
    bool keep_factor;
} change;

static spk_status take_new_values(void *context)
{
    const change *job = context;
    iccg_solver *s = job->solver;
    const double began = spki_seconds();
    s->ready = false;
    spk_status status = spki_problem_refresh(&s->problem);
    const bool keep = status == SPK_OK && s->backend && job->keep_factor && signs_still_agree(s);
    if (status == SPK_OK && !keep && (!s->backend || !s->factor.method->eliminate)) {
        status = build_preconditioner(s);
    } else if (status == SPK_OK) {
        s->factor_is_old = keep;
        if (!keep)
            spki_factor_compute(&s->factor, &s->problem, &s->schedule);
        status = s->backend->ops->refill(s->backend, keep);
        if (status == SPK_OK && s->exact && !keep)
            status = s->exact->ops->refill(s->exact, false);
    }
    s->ready = status == SPK_OK;
    s->setup_seconds = spki_seconds() - began;
    return status;
}

static spk_status update(iccg_solver *solver, bool keep_factor)
{
    if (!solver)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the solver is NULL");
    SPKI_PHASE("iccg_refactor");
    change job = {.solver = solver, .keep_factor = keep_factor};
    const spk_status status = spki_agree_on(spki_solver_ranks(solver), SPK_OK,
                                            "choices of refactoring or keeping the factor",
                                            &keep_factor, sizeof keep_factor);
    return status != SPK_OK || is_empty(solver) ? status
                                                : spki_solver_task(solver, take_new_values, &job);
}

spk_status iccg_refactor(iccg_solver *solver)
{
    return update(solver, false);
}

spk_status iccg_keep_factor(iccg_solver *solver)
{
    return update(solver, true);
}

spk_status spki_solver_catch_up(iccg_solver *solver)
{
    const bool current =
        solver->ready && solver->problem.revision == solver->problem.given->revision;
    return current ? SPK_OK : update(solver, false);
}

spk_status spki_solver_replan(iccg_solver *solver, spki_verdict verdict)
{
    SPKI_PHASE("iccg_replan");
    if (verdict == SPKI_NEEDS_SAFETY) {
        spki_steady_plan(&solver->plan);
        return build_preconditioner(solver);
    }
    const spki_plan slow = solver->plan;
    spki_strengthen_plan(&solver->problem, &solver->plan);
    if (build_preconditioner(solver) == SPK_OK)
        return SPK_OK;
    /* With no room for the stronger plan, a slow answer is still better than none. */
    solver->plan = slow;
    solver->plan.patience = 0;
    return build_preconditioner(solver);
}

spk_status spki_solver_adopt(iccg_solver *solver, const spki_plan *plan)
{
    const double began = spki_seconds();
    solver->plan = *plan;
    const spk_status status = build_preconditioner(solver);
    solver->setup_seconds = spki_seconds() - began;
    return status;
}

spk_status spki_solver_fetch(const iccg_solver *solver, const double *array, int64_t count,
                             double **copy)
{
    *copy = NULL;
    return solver->plan.chosen.device == SPK_DEVICE_GPU ? SPK_OK : spki_fetch(array, count, copy);
}

spk_status iccg_get_plan(const iccg_solver *solver, iccg_result *result)
{
    if (!solver || !result)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", solver ? "result" : "the solver");
    const iccg_options *plan = &solver->plan.chosen;
    const spki_backend *backend = solver->backend;
    *result = (iccg_result){
        .ordering = plan->ordering,
        .layout = backend ? backend->layout : plan->layout,
        .factor = solver->factor.fell_to_ssor ? ICCG_FACTOR_SSOR : plan->factor,
        .format = backend ? backend->format : ICCG_FORMAT_CRS,
        .form = backend ? backend->form : plan->form,
        .precision = plan->precision,
        .colors = solver->schedule.colors,
        .stages = solver->schedule.stages,
        .threads = plan->threads,
        .aggregates = backend ? backend->aggregates : 0,
        .tuned = solver->plan.tuned,
        .null_dimension = spki_null_dimension(&solver->problem.null_space),
        .device = plan->device,
        .shift = solver->factor.shift,
        .relaxation = solver->factor.fell_to_ssor ? 0 : plan->relaxation,
        .balance = backend ? spki_schedule_balance(&solver->schedule) : 1,
        .setup_seconds = solver->setup_seconds,
    };
    return SPK_OK;
}

spki_key spki_iccg_key(const iccg_solver *solver)
{
    return solver->plan.key;
}

void iccg_destroy(iccg_solver *solver)
{
    if (!solver)
        return;
    drop_preconditioner(solver);
    spki_problem_free(&solver->problem);
    free(solver->lanczos);
    free(solver);
}
