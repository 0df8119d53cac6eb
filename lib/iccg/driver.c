/* The recurrence's residual drifts from the true one, quickly in single precision. So it only ever
 * says when to look: each verdict rests on a true residual, which then replaces the recurrence's
 * while the direction is kept (the reliable updates of Sleijpen and van der Vorst, as Clark and
 * co-workers use them to mix precisions). */
#include "lib/iccg/driver.h"

#include <limits.h>

/* How far rho falls between updates: as far as each precision can be trusted. */
#define SINGLE_DROP 2e-6
#define DOUBLE_DROP 1e-22
#define DROP_AFTER_RESTART 1e-2

/* An update costs about three iterations, and in a long solve more of them save more than that. */
#define SLOW_SINGLE_DROP 1e-3
enum { SLOW_ITERATIONS = 32 };

/* Iterations that one column will go on for, to be checked together with another. */
enum { LONGEST_WAIT = 4 };

/* Single precision loses its way on a preconditioned condition number above this. */
#define SINGLE_CONDITION 3e4

typedef struct {
    spki_backend *backend;
    const spki_cg_rules *rules;
    spki_cg *cg;
    int count, limit;
    bool single, watched;
} run;

/* ---- Verdicts ---- */

static void set_targets(const spki_cg_rules *rules, spki_cg *cg, const spki_residual *first)
{
    const iccg_options *o = rules->options;
    const spki_rhs *rhs = &cg->rhs;
    const bool defaulted = o->rtol == 0 && o->atol == 0 && o->reduction == 0;
    const double allowed[] = {
        [ICCG_STOP_RTOL] = (defaulted ? 1e-8 : o->rtol) * hypot(rhs->b.norm, rhs->undeclared),
        [ICCG_STOP_ATOL] = o->atol * rhs->unit,
        [ICCG_STOP_REDUCTION] = o->reduction * hypot(first->norm, rhs->undeclared)};
    cg->loosest = ICCG_STOP_RTOL;
    for (iccg_stop stop = ICCG_STOP_ATOL; stop <= ICCG_STOP_REDUCTION; stop++)
        cg->loosest = allowed[stop] > allowed[cg->loosest] ? stop : cg->loosest;
    cg->target = allowed[cg->loosest];
    cg->scaled_target =
        rhs->b.norm > 0 ? rules->scaled_slack * cg->target / rhs->b.norm * rhs->b.scaled : 0;
    /* What no x can remove from the residual uses up part of the tolerance, or makes it hopeless.
     */
    if (rhs->undeclared < cg->target && rhs->undeclared_scaled <= cg->scaled_target) {
        const double used = rhs->undeclared / cg->target;
        cg->target *= sqrt((1 - used) * (1 + used));
    } else if (rhs->undeclared > 0) {
        cg->status = SPK_INCONSISTENT;
    }
    cg->first_norm = first->norm;
    cg->begun = true;
}

static void fail(spki_cg *cg, spk_status status, iccg_stop stop)
{
    cg->verdict = SPKI_FINISHED;
    cg->status = status;
    cg->stop = stop;
    cg->has_x = stop != ICCG_STOP_ERROR;
}

/* Ends with the kept x, which is a success whatever the reason if it meets the tolerance. */
static void finish(spki_cg *cg, spk_status otherwise, iccg_stop reason)
{
    const bool met = cg->kept.norm <= cg->target;
    if (cg->status == SPK_INCONSISTENT && (met || reason == ICCG_STOP_STAGNATION))
        fail(cg, SPK_INCONSISTENT, met ? cg->loosest : reason);
    else
        fail(cg, met ? SPK_OK : otherwise, met ? cg->loosest : reason);
}

static void give_up(const run *r, spki_cg *cg, spk_status status)
{
    if (r->single)
        cg->verdict = SPKI_NEEDS_DOUBLE;
    else if (status == SPK_STAGNATED)
        finish(cg, status, ICCG_STOP_STAGNATION);
    else
        fail(cg, status, ICCG_STOP_ERROR);
}

static bool is_better(const spki_cg *cg, const spki_residual *now)
{
    if (now->norm <= cg->target && cg->kept.norm <= cg->target)
        return now->scaled <= cg->kept.scaled;
    return now->norm <= cg->kept.norm;
}

/* From here on a singular matrix's curvature is rounding error, and x is worth having. */
static bool is_nearly_solved(const spki_cg *cg)
{
    return cg->kept.norm <= fmax(fmax(cg->target, 100 * cg->kept.noise), 1e-6 * cg->rhs.b.norm);
}

static void judge(const run *r, spki_cg *cg, const spki_residual *now)
{
    if (!isfinite(now->norm)) {
        give_up(r, cg, SPK_NOT_FINITE);
        return;
    }
    cg->gained = now->norm < 0.9 * cg->kept.norm;
    cg->norm_met = now->norm <= cg->target;
    const bool solved = cg->norm_met && now->scaled <= cg->scaled_target;
    /* CG lowers the error in the energy norm at every step, even while the residual rises. */
    const bool wants_last = cg->alarm != SPKI_ROUTINE && cg->alarm != SPKI_BROKE_DOWN;
    if (solved || wants_last || is_better(cg, now)) {
        r->backend->ops->keep(r->backend, (int)(cg - r->cg));
        cg->kept = *now;
    }
    const bool enough = cg->iterations >= r->rules->options->min_iterations || now->norm == 0;
    if (solved && (enough || cg->alarm != SPKI_ROUTINE))
        finish(cg, SPK_OK, cg->loosest);
    else if (cg->alarm == SPKI_TOLD_TO_STOP)
        fail(cg, SPK_STOPPED, ICCG_STOP_MONITOR);
    else if (cg->alarm == SPKI_BROKE_DOWN)
        give_up(r, cg, is_nearly_solved(cg) ? SPK_STAGNATED : SPK_NOT_POSITIVE_DEFINITE);
    else if (cg->iterations >= r->limit)
        fail(cg, SPK_NOT_CONVERGED, ICCG_STOP_MAX_ITERATIONS);
    else if (cg->alarm == SPKI_TOO_SLOW)
        cg->verdict = SPKI_NEEDS_STRENGTH;
}

/* ---- Reliable updates ---- */

/* However little rho falls, the true residual is looked at at ever longer intervals. */
static bool is_overdue(const spki_cg *cg)
{
    return cg->iterations - cg->loaded_at >= 100 + 2 * (int64_t)(cg->loaded_at - cg->plan_began);
}

/* Whether the recurrence has parted from the true residual, so that its direction is stale too. The
 * norm tells nothing once it is met, since a penalty row's rounding error may be all of it. */
static bool has_drifted(const run *r, const spki_cg *cg, const spki_residual *now, double rho)
{
    return !(rho <= (r->single ? 4 : 1.5) * cg->last.rho) ||
           (!cg->norm_met && (now->norm < now->noise || now->norm > 100 * cg->norm));
}

static int count_setbacks(const run *r, const spki_cg *cg, bool drifted, double rho)
{
    if (!r->single)
        return drifted && (rho > 0.25 * cg->rho_loaded || !(cg->gained || cg->norm_met));
    if (is_overdue(cg))
        return 1 + (spki_spectrum_condition(&cg->spectrum) > SINGLE_CONDITION);
    return drifted && rho > 1e-6 * cg->rho_loaded;
}

/* Carries the recurrence on from a true residual with this rho, or restarts it there. */
static void resume(const run *r, spki_cg *cg, const spki_residual *now, double rho)
{
    const bool first = cg->iterations == cg->plan_began;
    const bool drifted = !first && has_drifted(r, cg, now, rho);
    cg->setbacks += first ? 0 : count_setbacks(r, cg, drifted, rho);
    if (!(rho > 0) || cg->setbacks >= (r->single ? 2 : 3)) {
        give_up(r, cg, isfinite(rho) ? SPK_STAGNATED : SPK_NOT_FINITE);
        return;
    }
    cg->last.beta = first || drifted ? 0 : cg->last.beta * rho / cg->last.rho;
    cg->last.rho = cg->rho_loaded = cg->rho_peak = cg->rho_low = rho;
    cg->rho_first = first ? rho : cg->rho_first;
    cg->rho_update = r->single ? SINGLE_DROP : drifted ? DROP_AFTER_RESTART : DOUBLE_DROP;
    /* Never far below the noise, where the recurrence would converge all by itself. */
    cg->rho_update =
        fmax(cg->rho_update,
             fmin(DROP_AFTER_RESTART, cg->norm_met ? 0 : pow(0.1 * now->noise / now->norm, 2)));
    cg->loaded_at = cg->iterations;
    cg->waited = 0;
    cg->norm = now->norm;
    cg->norm_over_root_rho = now->norm / sqrt(rho);
    const double shortfall = cg->scaled_target / now->scaled;
    cg->rho_goal =
        cg->norm_met && shortfall < 1 ? 0.25 * rho * shortfall * shortfall : (double)INFINITY;
}

static void reload(const run *r, const spki_columns *checked, const spki_residual now[])
{
    spki_columns going = {0};
    const spki_residual *residual[SPKI_MAX_COLUMNS];
    for (int c = 0; c < checked->count; c++) {
        if (r->cg[checked->column[c]].verdict == SPKI_ITERATING) {
            residual[going.count] = &now[c];
            going.column[going.count++] = checked->column[c];
        }
    }
    double rho[SPKI_MAX_COLUMNS];
    if (going.count > 0)
        r->backend->ops->reload(r->backend, &going, rho);
    for (int c = 0; c < going.count && r->backend->failure == SPK_OK; c++)
        resume(r, &r->cg[going.column[c]], residual[c], rho[c]);
}

/* Near the limit of double precision, the residual's own rounding could decide the verdict. */
static void sharpen(const run *r, int column, spki_residual *now)
{
    if (now->norm < 8 * now->noise || fabs(now->norm - r->cg[column].target) < 2 * now->noise)
        r->backend->ops->true_residual(r->backend, &(spki_columns){1, {column}}, true, now);
}

static void check(const run *r, const spki_columns *columns)
{
    spki_residual now[SPKI_MAX_COLUMNS];
    r->backend->ops->true_residual(r->backend, columns, false, now);
    for (int c = 0; c < columns->count && r->backend->failure == SPK_OK; c++) {
        sharpen(r, columns->column[c], &now[c]);
        judge(r, &r->cg[columns->column[c]], &now[c]);
    }
    reload(r, columns, now);
}

/* ---- The recurrence ---- */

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
    if (call.answer != 0)
        cg->alarm = SPKI_TOLD_TO_STOP;
}

/* The iterations in which rho would fall by `factor`, at its mean rate since some earlier time. */
static double iterations_to_fall(const spki_cg *cg, double factor, double rho_then, int then)
{
    const double fallen = log(rho_then / cg->last.rho);
    return fallen > 0 ? (cg->iterations - then) * log(factor) / fallen : (double)INFINITY;
}

static double rho_surplus(const spki_cg *cg)
{
    return cg->norm_met ? cg->last.rho / cg->rho_goal : pow(cg->norm / cg->target, 2);
}

static bool is_too_slow(const run *r, const spki_cg *cg)
{
    const int patience = r->rules->patience, spent = cg->iterations - cg->plan_began;
    return patience > 0 && spent >= patience / 2 && spent % 8 == 0 &&
           iterations_to_fall(cg, rho_surplus(cg), cg->rho_first, cg->plan_began) > patience;
}

static void take_step(const run *r, spki_cg *cg, const spki_step *step)
{
    if (cg->alarm == SPKI_BROKE_DOWN)
        return;
    if (step->alpha == 0 || !isfinite(step->rho)) {
        cg->alarm = SPKI_BROKE_DOWN;
        return;
    }
    cg->iterations++;
    spki_spectrum_add(&cg->spectrum, step->alpha, cg->last.beta);
    cg->last = *step;
    cg->rho_peak = step->rho > cg->rho_peak ? step->rho : cg->rho_peak;
    cg->rho_low = step->rho < cg->rho_low ? step->rho : cg->rho_low;
    if (step->norm >= 0 && step->rho > 0)
        cg->norm_over_root_rho = step->norm / sqrt(step->rho);
    cg->norm = cg->norm_over_root_rho * sqrt(step->rho);
    if (r->single && cg->iterations - cg->loaded_at == SLOW_ITERATIONS)
        cg->rho_update = fmax(cg->rho_update, SLOW_SINGLE_DROP);
    if (cg->iterations >= r->limit)
        cg->alarm = SPKI_AT_LIMIT;
    else if (is_too_slow(r, cg))
        cg->alarm = SPKI_TOO_SLOW;
    if (r->watched)
        announce(r, cg);
}

static bool wants_check(const run *r, const spki_cg *cg)
{
    const bool looks_solved =
        (cg->norm_met || cg->norm <= cg->target) && cg->last.rho <= cg->rho_goal;
    /* On a singular matrix, a rise from the depths may be the start of a divergence. */
    const bool rebounds = cg->rho_low < 1e-10 * cg->rho_loaded && cg->last.rho > 4 * cg->rho_low;
    return cg->alarm != SPKI_ROUTINE || cg->last.rho <= cg->rho_update * cg->rho_peak || rebounds ||
           is_overdue(cg) || (looks_solved && cg->iterations >= r->rules->options->min_iterations);
}

/* The norm costs Eisenstat's form a second product, so it is measured only near the end, and now
 * and then to keep track of its ratio to rho. */
static bool wants_norm(const spki_cg *cg)
{
    return (cg->iterations - cg->loaded_at) % 16 == 15 ||
           cg->norm * (cg->last.beta > 0 && cg->last.beta < 1 ? sqrt(cg->last.beta) : 1) <=
               3 * cg->target;
}

static double surplus_before_check(const spki_cg *cg)
{
    return fmin(rho_surplus(cg), cg->last.rho / (cg->rho_update * cg->rho_peak));
}

/* A batch should end about when the column next wants a check. */
static int steps_wanted(const run *r, const spki_cg *cg)
{
    if (r->backend->batch == 1 || r->rules->options->monitor)
        return 1;
    const double surplus = surplus_before_check(cg);
    const double expected = fmin(iterations_to_fall(cg, surplus, cg->rho_peak, cg->loaded_at),
                                 iterations_to_fall(cg, surplus, cg->rho_first, cg->plan_began));
    const int known = cg->iterations - cg->plan_began;
    const double steps = fmin(fmin(0.75 * expected, known + 2), r->limit - cg->iterations);
    return steps < 1 ? 1 : (int)fmin(steps, r->backend->batch);
}

static void advance(const run *r, const spki_columns *active)
{
    spki_step last[SPKI_MAX_COLUMNS], out[SPKI_MAX_BATCH][SPKI_MAX_COLUMNS];
    int steps = INT_MAX;
    bool measure = r->watched;
    for (int c = 0; c < active->count; c++) {
        const spki_cg *cg = &r->cg[active->column[c]];
        const int wanted = steps_wanted(r, cg);
        steps = wanted < steps ? wanted : steps;
        measure |= wants_norm(cg);
        last[c] = cg->last;
    }
    r->backend->ops->advance(r->backend, active, steps, measure, last, out);
    if (r->backend->failure != SPK_OK)
        return;
    spki_columns due = {0};
    bool another_is_close = false, can_wait = true;
    for (int c = 0; c < active->count; c++) {
        spki_cg *cg = &r->cg[active->column[c]];
        for (int step = 0; step < steps; step++)
            take_step(r, cg, &out[step][c]);
        if (wants_check(r, cg)) {
            due.column[due.count++] = active->column[c];
            can_wait &= cg->alarm == SPKI_ROUTINE && cg->waited++ < LONGEST_WAIT;
        } else {
            another_is_close |= surplus_before_check(cg) < 30;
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
        fail(cg, SPK_NOT_FINITE, ICCG_STOP_ERROR);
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
            set_targets(r->rules, cg, now);
            cg->norm = now->norm;
            announce(r, cg);
        }
        sharpen(r, c, now);
        judge(r, cg, now);
    }
    if (r->backend->failure == SPK_OK)
        reload(r, &started, first);
}

spki_verdict spki_cg_run(spki_backend *backend, const spki_cg_rules *rules, spki_cg columns[],
                         int count)
{
    const iccg_options *o = rules->options;
    const double default_limit = fmin(fmax(10.0 * rules->n, fmax(1e4, o->min_iterations)), INT_MAX);
    const run r = {.backend = backend,
                   .rules = rules,
                   .cg = columns,
                   .count = count,
                   .limit = o->max_iterations > 0 ? o->max_iterations : (int)default_limit,
                   .single = backend->precision == ICCG_PRECISION_MIXED,
                   .watched = o->monitor || o->history};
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
