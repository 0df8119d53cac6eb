/* The one CG driver: stopping, statuses, reliable updates and the monitor, over any back end. */
#ifndef SPKI_ICCG_DRIVER_H
#define SPKI_ICCG_DRIVER_H

#include "lib/iccg/backend.h"
#include "lib/iccg/spectrum.h"

typedef enum {
    SPKI_ITERATING,
    SPKI_FINISHED,
    SPKI_NEEDS_DOUBLE,  /* single precision has lost its way */
    SPKI_NEEDS_STRENGTH /* a stronger plan would repay its set-up */
} spki_verdict;

/* One right-hand side on its way to a solution. */
typedef struct {
    /* The caller sets these, and zeroes the rest before the first run. */
    const double *b, *guess;
    int number; /* as the monitor knows it */
    spki_spectrum spectrum;

    /* The outcome. */
    spki_verdict verdict;
    spk_status status;
    iccg_stop stop;
    int iterations;
    bool has_x;     /* the back end's kept x is to be returned */
    bool delivered; /* and already has been */
    spki_rhs rhs;
    spki_residual kept;

    /* Fixed by the first run, and kept through changes of plan. */
    bool begun;
    double first_norm, target, scaled_target;
    iccg_stop loosest; /* the tolerance that set the target */

    /* The recurrence. */
    spki_step last;
    double norm, norm_over_root_rho; /* the recurrence's residual, measured or inferred */
    double rho_first, rho_loaded, rho_peak, rho_low, rho_update, rho_goal;
    int plan_began, loaded_at, waited, setbacks;
    bool norm_met, gained; /* by the latest true residual */
    enum { SPKI_ROUTINE, SPKI_AT_LIMIT, SPKI_TOLD_TO_STOP, SPKI_BROKE_DOWN, SPKI_TOO_SLOW } alarm;
} spki_cg;

typedef struct {
    const iccg_options *options;
    int32_t n;
    int patience; /* iterations that cost as much as a stronger plan; zero if there is none */
    double scaled_slack; /* the residual over the diagonal must meet the tolerance times this */
} spki_cg_rules;

/* Runs each unfinished column from its guess until all have finished or one needs another plan, and
 * says which.
 */
spki_verdict spki_cg_run(spki_backend *backend, const spki_cg_rules *rules, spki_cg columns[],
                         int count);

/* A residual norm as the caller sees it: relative to b, counting any undeclared null part of both.
 */
static inline double spki_cg_relative(const spki_cg *cg, double norm)
{
    const double b = hypot(cg->rhs.b.norm, cg->rhs.undeclared);
    return b > 0 ? hypot(norm, cg->rhs.undeclared) / b : 0;
}

/* Fills in the part of a result that concerns the solve. */
void spki_cg_report(const spki_cg *cg, iccg_result *result);

/* Sets the message for a column that failed. Rows are numbered from `base`. */
void spki_cg_explain(const spki_cg *cg, int base, bool one_of_many);

#endif
