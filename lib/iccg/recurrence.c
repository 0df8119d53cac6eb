/* The recurrence's residual drifts from the true one, quickly in single precision. So it only ever
 * says when to look: each verdict rests on a true residual, which then replaces the recurrence's
 * while the direction is kept (the reliable updates of Sleijpen and van der Vorst, as Clark and
 * co-workers use them to mix precisions). */
#include "lib/iccg/cg.h"

/* How far rho falls between updates: as far as each precision can be trusted. */
#define SINGLE_DROP 2e-6
#define DOUBLE_DROP 1e-22
#define DROP_AFTER_RESTART 1e-2

/* An update costs about three iterations, and in a long solve more of them save more than that. */
#define SLOW_SINGLE_DROP 1e-3
enum { SLOW_ITERATIONS = 32 };

/* Single precision loses its way on a preconditioned condition number above this. */
#define SINGLE_CONDITION 3e4

/* However little rho falls, the true residual is looked at at ever longer intervals. */
static bool is_overdue(const spki_cg *cg)
{
    return cg->iterations - cg->loaded_at >= 100 + 2 * (int64_t)(cg->loaded_at - cg->plan_began);
}

/* Whether the recurrence has parted from the true residual, so that its direction is stale too. The
 * norm tells nothing once it is met, since a penalty row's rounding error may be all of it. */
static bool has_drifted(const spki_cg_rules *rules, const spki_cg *cg, const spki_residual *now,
                        double rho)
{
    return !(rho <= (rules->single ? 4 : 1.5) * cg->last.rho) ||
           (!cg->norm_met && (now->norm < now->noise || now->norm > 100 * cg->norm));
}

static int count_setbacks(const spki_cg_rules *rules, const spki_cg *cg, bool drifted, double rho)
{
    if (!rules->single)
        return drifted && (rho > 0.25 * cg->rho_loaded || !(cg->gained || cg->norm_met));
    if (spki_spectrum_condition(&cg->spectrum) > SINGLE_CONDITION)
        return 2;
    return is_overdue(cg) || rho > (drifted ? 1e-6 : 1) * cg->rho_loaded;
}

void spki_cg_resume(const spki_cg_rules *rules, spki_cg *cg, const spki_residual *now, double rho)
{
    const bool first = cg->iterations == cg->plan_began;
    const bool drifted = !first && has_drifted(rules, cg, now, rho);
    cg->setbacks += first ? 0 : count_setbacks(rules, cg, drifted, rho);
    if (!(rho > 0) || cg->setbacks >= (rules->single ? 2 : 3)) {
        spki_cg_give_up(rules, cg, isfinite(rho) ? SPK_STAGNATED : SPK_NOT_FINITE);
        return;
    }
    cg->last.beta = first || drifted ? 0 : cg->last.beta * rho / cg->last.rho;
    cg->last.rho = cg->rho_loaded = cg->rho_peak = cg->rho_low = rho;
    cg->rho_first = first ? rho : cg->rho_first;
    cg->rho_update = rules->single ? SINGLE_DROP : drifted ? DROP_AFTER_RESTART : DOUBLE_DROP;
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

/* The iteration up to which a plan is left alone. */
static int end_of_trial(const spki_cg_rules *rules, const spki_cg *cg)
{
    return cg->plan_began + rules->patience / 3;
}

/* A fast start flatters the mean rate for ever. So once a plan has cost as much as the next would,
 * its trial no longer counts. Any sooner, a plateau would be taken for a stall. */
static bool is_too_slow(const spki_cg_rules *rules, const spki_cg *cg)
{
    const int patience = rules->patience, spent = cg->iterations - cg->plan_began;
    if (patience == 0 || cg->iterations < end_of_trial(rules, cg) || spent % 8 != 0)
        return false;
    const double surplus = rho_surplus(cg);
    const double to_come =
        spent < patience
            ? iterations_to_fall(cg, surplus, cg->rho_first, cg->plan_began)
            : iterations_to_fall(cg, surplus, cg->rho_after_trial, end_of_trial(rules, cg));
    return to_come > patience;
}

bool spki_cg_take_step(const spki_cg_rules *rules, spki_cg *cg, const spki_step *step)
{
    if (cg->alarm == SPKI_BROKE_DOWN)
        return false;
    if (step->alpha == 0 || !isfinite(step->rho)) {
        cg->alarm = SPKI_BROKE_DOWN;
        return false;
    }
    cg->iterations++;
    spki_spectrum_add(&cg->spectrum, step->alpha, cg->last.beta);
    cg->last = *step;
    cg->rho_peak = step->rho > cg->rho_peak ? step->rho : cg->rho_peak;
    cg->rho_low = step->rho < cg->rho_low ? step->rho : cg->rho_low;
    if (step->norm >= 0 && step->rho > 0)
        cg->norm_over_root_rho = step->norm / sqrt(step->rho);
    cg->norm = cg->norm_over_root_rho * sqrt(step->rho);
    if (rules->single && cg->iterations - cg->loaded_at == SLOW_ITERATIONS)
        cg->rho_update = fmax(cg->rho_update, SLOW_SINGLE_DROP);
    if (cg->iterations == end_of_trial(rules, cg))
        cg->rho_after_trial = step->rho;
    if (cg->iterations >= rules->limit)
        cg->alarm = SPKI_AT_LIMIT;
    else if (is_too_slow(rules, cg))
        cg->alarm = SPKI_TOO_SLOW;
    return true;
}

bool spki_cg_wants_check(const spki_cg_rules *rules, const spki_cg *cg)
{
    const bool looks_solved =
        (cg->norm_met || cg->norm <= cg->target) && cg->last.rho <= cg->rho_goal;
    /* On a singular matrix, a rise from the depths may be the start of a divergence. */
    const bool rebounds = cg->rho_low < 1e-10 * cg->rho_loaded && cg->last.rho > 4 * cg->rho_low;
    return cg->alarm != SPKI_ROUTINE || cg->last.rho <= cg->rho_update * cg->rho_peak || rebounds ||
           is_overdue(cg) || (looks_solved && cg->iterations >= rules->options->min_iterations);
}

/* The norm costs Eisenstat's form a second product, so it is measured only near the end, and now
 * and then to keep track of its ratio to rho. */
bool spki_cg_wants_norm(const spki_cg *cg)
{
    return (cg->iterations - cg->loaded_at) % 16 == 15 ||
           cg->norm * (cg->last.beta > 0 && cg->last.beta < 1 ? sqrt(cg->last.beta) : 1) <=
               3 * cg->target;
}

double spki_cg_surplus(const spki_cg *cg)
{
    return fmin(rho_surplus(cg), cg->last.rho / (cg->rho_update * cg->rho_peak));
}

/* A batch should end about when the column next wants a check. Convergence may speed up, so it is
 * also short beside the iterations so far. */
int spki_cg_steps_wanted(const spki_cg_rules *rules, const spki_cg *cg, int batch)
{
    if (batch == 1 || rules->options->monitor)
        return 1;
    const double surplus = spki_cg_surplus(cg);
    const double expected = fmin(iterations_to_fall(cg, surplus, cg->rho_peak, cg->loaded_at),
                                 iterations_to_fall(cg, surplus, cg->rho_first, cg->plan_began));
    const int known = cg->iterations - cg->plan_began;
    const double steps =
        fmin(fmin(0.75 * expected, 0.25 * known + 2), rules->limit - cg->iterations);
    return steps < 1 ? 1 : (int)fmin(steps, batch);
}
