/* Stopping and statuses. */
#include "lib/iccg/cg.h"

void spki_cg_set_targets(const spki_cg_rules *rules, spki_cg *cg, const spki_residual *first)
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
    /* What no x can remove from the residual uses up part of the tolerance, or makes it
     * hopeless. */
    if (rhs->undeclared < cg->target && rhs->undeclared_scaled <= cg->scaled_target) {
        const double used = rhs->undeclared / cg->target;
        cg->target *= sqrt((1 - used) * (1 + used));
    } else if (rhs->undeclared > 0) {
        cg->status = SPK_INCONSISTENT;
    }
    cg->first_norm = first->norm;
    cg->begun = true;
}

void spki_cg_end(spki_cg *cg, spk_status status, iccg_stop stop)
{
    cg->verdict = SPKI_FINISHED;
    cg->status = status;
    cg->stop = stop;
    cg->has_x = stop != ICCG_STOP_ERROR;
}

/* Beside a penalty row the plain norm is met while the other rows are still far from solved. */
static bool is_solved_in_every_row(const spki_cg *cg)
{
    return cg->kept.scaled <= fmax(cg->scaled_target, 1e-6 * cg->rhs.b.scaled);
}

/* Ends with the kept x, which is a success whatever the reason if it meets the tolerance. */
static void finish(spki_cg *cg, spk_status otherwise, iccg_stop reason)
{
    const bool met = cg->kept.norm <= cg->target && is_solved_in_every_row(cg);
    if (cg->status == SPK_INCONSISTENT &&
        (met || (reason == ICCG_STOP_STAGNATION && is_solved_in_every_row(cg))))
        spki_cg_end(cg, SPK_INCONSISTENT, met ? cg->loosest : reason);
    else
        spki_cg_end(cg, met ? SPK_OK : otherwise, met ? cg->loosest : reason);
}

void spki_cg_give_up(const spki_cg_rules *rules, spki_cg *cg, spk_status status)
{
    if (rules->fragile)
        cg->verdict = SPKI_NEEDS_SAFETY;
    else if (status == SPK_STAGNATED)
        finish(cg, status, ICCG_STOP_STAGNATION);
    else
        spki_cg_end(cg, status, ICCG_STOP_ERROR);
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
    return cg->kept.norm <= fmax(fmax(cg->target, 100 * cg->kept.noise), 1e-6 * cg->rhs.b.norm) &&
           is_solved_in_every_row(cg);
}

bool spki_cg_judge(const spki_cg_rules *rules, spki_cg *cg, const spki_residual *now)
{
    if (!isfinite(now->norm)) {
        spki_cg_give_up(rules, cg, SPK_NOT_FINITE);
        return false;
    }
    cg->gained = now->norm < 0.9 * cg->kept.norm;
    cg->norm_met = now->norm <= cg->target;
    const bool solved = cg->norm_met && now->scaled <= cg->scaled_target;
    /* CG lowers the error in the energy norm at every step, even while the residual rises. */
    const bool wants_last = cg->alarm != SPKI_ROUTINE && cg->alarm != SPKI_BROKE_DOWN;
    const bool keeps = solved || wants_last || is_better(cg, now);
    if (keeps)
        cg->kept = *now;
    const bool enough = cg->iterations >= rules->options->min_iterations || now->norm == 0;
    if (solved && (enough || cg->alarm != SPKI_ROUTINE))
        finish(cg, SPK_OK, cg->loosest);
    else if (cg->alarm == SPKI_TOLD_TO_STOP)
        spki_cg_end(cg, SPK_STOPPED, ICCG_STOP_MONITOR);
    else if (cg->alarm == SPKI_BROKE_DOWN)
        spki_cg_give_up(rules, cg,
                        is_nearly_solved(cg) ? SPK_STAGNATED : SPK_NOT_POSITIVE_DEFINITE);
    else if (cg->iterations >= rules->limit)
        spki_cg_end(cg, SPK_NOT_CONVERGED, ICCG_STOP_MAX_ITERATIONS);
    else if (cg->alarm == SPKI_TOO_SLOW)
        cg->verdict = SPKI_NEEDS_STRENGTH;
    return keeps;
}
