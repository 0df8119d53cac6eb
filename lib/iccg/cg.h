/* One right-hand side on its way to a solution, and the rules that move it along. All scalars. */
#ifndef SPKI_ICCG_CG_H
#define SPKI_ICCG_CG_H

#include "lib/iccg/backend.h"
#include "lib/iccg/spectrum.h"

typedef enum {
    SPKI_ITERATING,
    SPKI_FINISHED,
    SPKI_NEEDS_SAFETY,  /* a fragile plan has lost its way */
    SPKI_NEEDS_STRENGTH /* a stronger plan would repay its set-up */
} spki_verdict;

/* Why the next true residual may be the last. */
typedef enum {
    SPKI_ROUTINE,
    SPKI_AT_LIMIT,
    SPKI_TOLD_TO_STOP,
    SPKI_BROKE_DOWN,
    SPKI_TOO_SLOW
} spki_alarm;

typedef struct {
    /* The caller sets these, and zeroes the rest before the first run. */
    const double *b, *guess;
    spki_spectrum spectrum;
    int number; /* as the monitor knows it */

    /* The outcome. */
    spki_verdict verdict;
    spk_status status;
    iccg_stop stop;
    spki_rhs rhs;
    spki_residual kept;
    int iterations;
    bool has_x;     /* the back end's kept x is to be returned */
    bool delivered; /* and already has been */

    /* Fixed by the first run, and kept through changes of plan. */
    bool begun;
    iccg_stop loosest; /* the tolerance that set the target */
    double first_norm, target, scaled_target;

    /* The recurrence. */
    spki_step last;
    double norm, norm_over_root_rho; /* its residual, measured or inferred */
    double rho_first;                /* under this plan */
    double rho_after_trial;          /* a third of the patience later */
    double rho_loaded;               /* from the latest true residual */
    double rho_peak, rho_low;        /* since then */
    double rho_update;               /* the fall from the peak that calls for the next */
    double rho_goal;                 /* at which the scaled target should be met too */
    int plan_began, loaded_at;       /* iterations */
    int waited;                      /* for other columns, since it wanted a true residual */
    int setbacks;
    spki_alarm alarm;
    bool norm_met, gained; /* by the latest true residual */
} spki_cg;

typedef struct {
    const iccg_options *options;
    int limit;    /* on iterations */
    int patience; /* iterations that cost as much as a stronger plan; zero if there is none */
    double scaled_slack; /* the residual over the diagonal must meet the tolerance times this */
    bool single;         /* the recurrence's precision */
    bool fragile; /* single or deflated: a failure may be the plan's fault, not the matrix's */
    bool watched; /* by a monitor or a history, on any rank */
    const spki_ranks *monitors; /* NULL unless a monitor on one rank could stop the others */
} spki_cg_rules;

/* ---- Verdicts, which rest on true residuals alone ---- */

void spki_cg_set_targets(const spki_cg_rules *rules, spki_cg *cg, const spki_residual *first);

/* Finishes the column if it can. Returns whether the x of this residual is the one to keep. */
bool spki_cg_judge(const spki_cg_rules *rules, spki_cg *cg, const spki_residual *now);

/* Ends with `status`, unless a safer plan has yet to be tried or the kept x will do. */
void spki_cg_give_up(const spki_cg_rules *rules, spki_cg *cg, spk_status status);

void spki_cg_end(spki_cg *cg, spk_status status, iccg_stop stop);

/* ---- The recurrence, which says when to look at one ---- */

/* Carries on from a true residual with this rho, or restarts there. */
void spki_cg_resume(const spki_cg_rules *rules, spki_cg *cg, const spki_residual *now, double rho);

/* Returns whether the step was an iteration, rather than a breakdown. */
bool spki_cg_take_step(const spki_cg_rules *rules, spki_cg *cg, const spki_step *step);

bool spki_cg_wants_check(const spki_cg_rules *rules, const spki_cg *cg);

/* The factor by which rho must still fall before it does. */
double spki_cg_surplus(const spki_cg *cg);

bool spki_cg_wants_norm(const spki_cg *cg);

/* From 1 to `batch`. */
int spki_cg_steps_wanted(const spki_cg_rules *rules, const spki_cg *cg, int batch);

/* ---- Reports ---- */

/* A residual norm as the caller sees it: relative to b, counting any undeclared null part of
 * both. */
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
