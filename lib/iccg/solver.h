/* What an iccg_solver holds. */
#ifndef SPKI_ICCG_SOLVER_H
#define SPKI_ICCG_SOLVER_H

#include "lib/iccg/driver.h"
#include "lib/iccg/plan.h"

struct iccg_solver {
    iccg_options options; /* as given */
    spki_problem problem;
    spki_plan plan;
    spki_schedule schedule;
    spki_factor factor;
    spki_backend *backend;
    spki_backend *exact; /* in double, for iccg_precondition(), if `backend` is not */
    bool factor_is_old;  /* kept through new values */
    bool ready;          /* false after a failed change, until one succeeds */
    spki_lanczos_row *lanczos;
    int lanczos_columns;
    double setup_seconds;
    char tuned[SPKI_CHOICES_ROOM]; /* by iccg_tune() */
};

static inline const spki_ranks *spki_solver_ranks(const iccg_solver *solver)
{
    return spki_ranks_of(solver->problem.partition);
}

/* The length of the caller's vectors. */
static inline int spki_solver_rows(const iccg_solver *solver)
{
    const spki_range own = spki_own_range(&solver->problem);
    return (int)(own.end - own.begin);
}

/* iccg_solve() on `a`, which it destroys. That was made from `began` on, with `status`. */
spk_status spki_solve_once(spk_status status, spk_matrix *a, double began, const double *b,
                           double *x, const iccg_options *options, iccg_result *result);

spk_status spki_solver_create(spk_matrix *a, const iccg_options *options, bool one_off,
                              iccg_solver **out);

/* A back end for the solver's factor. */
spk_status spki_solver_create_backend(iccg_solver *s, const iccg_options *plan, spki_backend **out);

/* Runs `task` with the solver's threads standing by. */
spk_status spki_solver_task(const iccg_solver *solver, spk_status (*task)(void *), void *context);

/* Refactors if the matrix has new values that the solver has not been told of. */
spk_status spki_solver_catch_up(iccg_solver *solver);

/* Moves to the plan that a verdict asks for. */
spk_status spki_solver_replan(iccg_solver *solver, spki_verdict verdict);

/* Moves to any plan. */
spk_status spki_solver_adopt(iccg_solver *solver, const spki_plan *plan);

/* spki_fetch(), unless the solver runs on the device. */
spk_status spki_solver_fetch(const iccg_solver *solver, const double *array, int64_t count,
                             double **copy);

/* Operation "iccg", whose parameters are the tables' names, "colors" and "threads". */
spki_key spki_iccg_key(const iccg_solver *solver);

#endif
