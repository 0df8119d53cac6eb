/* The preconditioner alone, for callers with their own Krylov method. */
#include <stdlib.h>

#include "lib/core/device.h"
#include "lib/core/status.h"
#include "lib/iccg/solver.h"
#include "lib/profile/phase.h"

typedef struct {
    iccg_solver *solver;
    const double *r;
    double *z;
} preconditioning;

/* The caller's own method may rely on M^-1 being linear and symmetric to double precision. */
static spk_status precondition(void *context)
{
    const preconditioning *job = context;
    iccg_solver *s = job->solver;
    spk_status status = spki_solver_catch_up(s);
    if (status != SPK_OK)
        return status;
    spki_backend *backend = s->backend;
    /* An old factor that was only ever packed in single precision cannot be had in double. */
    if (backend->precision != ICCG_PRECISION_DOUBLE && (s->exact || !s->factor_is_old)) {
        iccg_options plan = s->plan.chosen;
        plan.precision = ICCG_PRECISION_DOUBLE;
        status = s->exact ? SPK_OK : spki_solver_create_backend(s, &plan, &s->exact);
        backend = s->exact;
    }
    if (status != SPK_OK)
        return status;
    backend->ops->precondition(backend, job->r, job->z);
    return backend->failure;
}

spk_status iccg_precondition(iccg_solver *solver, const double *r, double *z)
{
    SPKI_PHASE("iccg_precondition");
    if (!solver)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the solver is NULL");
    if (spki_total_rows(&solver->problem) == 0)
        return SPK_OK;
    const int n = spki_solver_rows(solver);
    double *r_copy = NULL, *z_copy = NULL;
    spk_status status = n > 0 && (!r || !z)
                            ? SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", r ? "z" : "r")
                            : spki_solver_fetch(solver, r, n, &r_copy);
    if (status == SPK_OK)
        status = spki_solver_fetch(solver, z, n, &z_copy);
    status = spki_agree(spki_solver_ranks(solver), status);
    preconditioning job = {solver, r_copy ? r_copy : r, z_copy ? z_copy : z};
    if (status == SPK_OK)
        status = spki_solver_task(solver, precondition, &job);
    if (status == SPK_OK)
        status = spki_put_back(z, n, z_copy);
    free(r_copy);
    free(z_copy);
    return status;
}
