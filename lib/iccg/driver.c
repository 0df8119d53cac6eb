#include "lib/iccg/driver.h"
#include "lib/profile/phase.h"

#include <limits.h>

/* Iterations that one column will go on for, to be checked together with another. */
enum { LONGEST_WAIT = 4 };

typedef struct {
    spki_backend *backend;
    const spki_cg_rules *rules;
    spki_cg *cg;
    int count;
} run;

static void reload(const run *r, const spki_columns *checked, const spki_residual now[])
{
    spki_columns going = {0};
    spki_residual residual[SPKI_MAX_COLUMNS] = {0};
    for (int c = 0; c < checked->count; c++) {
        if (r->cg[checked->column[c]].verdict == SPKI_ITERATING) {
            residual[going.count] = now[c];
            going.column[going.count++] = checked->column[c];
        }
    }
    double rho[SPKI_MAX_COLUMNS];
    if (going.count > 0)
        r->backend->ops->reload(r->backend, &going, rho);
    for (int c = 0; c < going.count && r->backend->failure == SPK_OK; c++)
        spki_cg_resume(r->rules, &r->cg[going.column[c]], &residual[c], rho[c]);
}

static void judge(const run *r, int column, spki_residual *now)
{
    /* Near the limit of double precision, the residual's own rounding could decide the verdict. */
    if (now->norm < 8 * now->noise || fabs(now->norm - r->cg[column].target) < 2 * now->noise)
        r->backend->ops->true_residual(r->backend, &(spki_columns){1, {column}}, true, now);
    if (spki_cg_judge(r->rules, &r->cg[column], now))
        r->backend->ops->keep(r->backend, column);
}

static void check(const run *r, const spki_columns *columns)
{
    SPKI_PHASE("iccg_residual");
    spki_residual now[SPKI_MAX_COLUMNS];
    r->backend->ops->true_residual(r->backend, columns, false, now);
    for (int c = 0; c < columns->count && r->backend->failure == SPK_OK; c++)
        judge(r, columns->column[c], &now[c]);
    reload(r, columns, now);
}

typedef struct {
    const iccg_options *options;
    const spki_cg *cg;
    double residual;
    int answer;
} monitor_call;

static void call_monitor(void *context)
{
    monitor_call *call = context;
    call->answer = call->options->monitor(call->options->monitor_data, call->cg->number,
                                          call->cg->iterations, call->residual);
}

static void announce(const run *r, spki_cg *cg)
{
    const iccg_options *o = r->rules->options;
    monitor_call call = {o, cg, spki_cg_relative(cg, cg->norm), 0};
    if (o->history && cg->iterations < o->history_length)
        o->history[(int64_t)cg->number * o->history_length + cg->iterations] = call.residual;
    if (o->monitor)
        spki_call_user(call_monitor, &call);
    if (spki_fold_one(r->rules->monitors, SPKI_MOST, call.answer != 0) > 0)
        cg->alarm = SPKI_TOLD_TO_STOP;
}

static void advance(const run *r, const spki_columns *active)
{
    spki_step last[SPKI_MAX_COLUMNS], out[SPKI_MAX_BATCH][SPKI_MAX_COLUMNS];
    int steps = INT_MAX;
    bool measure = r->rules->watched;
    for (int c = 0; c < active->count; c++) {
        const spki_cg *cg = &r->cg[active->column[c]];
        const int wanted = spki_cg_steps_wanted(r->rules, cg, r->backend->batch);
        steps = wanted < steps ? wanted : steps;
        measure |= spki_cg_wants_norm(cg);
        last[c] = cg->last;
    }
    {
        SPKI_PHASE("iccg_iterations");
        r->backend->ops->advance(r->backend, active, steps, measure, last, out);
    }
    if (r->backend->failure != SPK_OK)
        return;
    spki_columns due = {0};
    bool another_is_close = false, can_wait = true;
    for (int c = 0; c < active->count; c++) {
        spki_cg *cg = &r->cg[active->column[c]];
        for (int step = 0; step < steps; step++)
            if (spki_cg_take_step(r->rules, cg, &out[step][c]) && r->rules->watched)
                announce(r, cg);
        if (spki_cg_wants_check(r->rules, cg)) {
            due.column[due.count++] = active->column[c];
            can_wait &= cg->alarm == SPKI_ROUTINE && cg->waited++ < LONGEST_WAIT;
        } else {
            another_is_close |= spki_cg_surplus(cg) < 30;
        }
    }
    /* Columns that are checked together share that pass over the matrix too. */
    if (due.count > 0 && !(can_wait && another_is_close))
        check(r, &due);
}

/* Returns whether the column has a first residual to go on from. */
static bool start(const run *r, int column, spki_residual *first)
{
    spki_backend *backend = r->backend;
    spki_cg *cg = &r->cg[column];
    backend->ops->start(backend, column, cg->b, cg->guess, &cg->rhs);
    if (cg->rhs.not_finite.found) {
        spki_cg_end(cg, SPK_NOT_FINITE, ICCG_STOP_ERROR);
        return false;
    }
    *first = cg->rhs.b;
    if (cg->guess && first->norm > 0 && backend->failure == SPK_OK)
        backend->ops->true_residual(backend, &(spki_columns){1, {column}}, false, first);
    if (!(first->norm <= 1e100 * cg->rhs.b.norm)) { /* the guess would only overflow the sums */
        backend->ops->start(backend, column, cg->b, cg->guess = NULL, &cg->rhs);
        *first = cg->rhs.b;
    }
    cg->verdict = SPKI_ITERATING;
    cg->alarm = SPKI_ROUTINE;
    cg->plan_began = cg->iterations;
    cg->setbacks = cg->spectrum.rows = 0;
    cg->kept = (spki_residual){INFINITY, INFINITY, 0};
    return backend->failure == SPK_OK;
}

static void begin(const run *r)
{
    spki_columns started = {0};
    spki_residual first[SPKI_MAX_COLUMNS];
    for (int c = 0; c < r->count; c++) {
        spki_cg *cg = &r->cg[c];
        spki_residual *now = &first[started.count];
        if (cg->verdict == SPKI_FINISHED || !start(r, c, now))
            continue;
        started.column[started.count++] = c;
        if (!cg->begun) {
            spki_cg_set_targets(r->rules, cg, now);
            cg->norm = now->norm;
            announce(r, cg);
        }
        judge(r, c, now);
    }
    if (r->backend->failure == SPK_OK)
        reload(r, &started, first);
}

spki_verdict spki_cg_run(spki_backend *backend, const spki_cg_rules *rules, spki_cg columns[],
                         int count)
{
    const run r = {backend, rules, columns, count};
    begin(&r);
    while (backend->failure == SPK_OK) {
        spki_columns active = {0};
        for (int c = 0; c < count; c++) {
            if (columns[c].verdict > SPKI_FINISHED)
                return columns[c].verdict;
            if (columns[c].verdict == SPKI_ITERATING)
                active.column[active.count++] = c;
        }
        if (active.count == 0)
            break;
        advance(&r, &active);
    }
    return SPKI_FINISHED;
}
