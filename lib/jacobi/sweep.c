/* spk_jacobi_sweep(): the checks before the sweeps. */
#include <math.h>

#include "lib/core/fpmode.h"
#include "lib/core/status.h"
#include "lib/jacobi/offload.h"
#include "lib/profile/phase.h"

static spk_status check_arrays(const spki_jacobi_job *job)
{
    static const char *const names[SPKI_COEFFICIENTS] = {"a[0]", "a[1]", "a[2]", "a[3]",
                                                         "b[0]", "b[1]", "b[2]", "c[0]",
                                                         "c[1]", "c[2]", "bnd",  "source"};
    const uintptr_t p = (uintptr_t)job->p;
    const uint64_t bytes = (uint64_t)spki_jacobi_points(job) * sizeof(float);
    if (!p)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "p is NULL");
    for (int name = 0; name < SPKI_COEFFICIENTS; name++) {
        const uintptr_t array = (uintptr_t)job->grid.coefficient[name];
        if (!array)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the stencil's %s is NULL", names[name]);
        if ((array > p ? array - p : p - array) < bytes)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "p overlaps the stencil's %s", names[name]);
    }
    return SPK_OK;
}

static spk_status run(const spki_jacobi_job *job, double *gosa)
{
    double sum = 0;
    spk_status status = SPK_OK;
    if (job->sweeps > 0 && job->ni >= 3 && job->grid.nj >= 3 && job->grid.nk >= 3)
        status =
            job->plan.on_device ? spki_jacobi_on_device(job, &sum) : spki_jacobi_on_host(job, &sum);
    if (gosa && (status == SPK_OK || status == SPK_NOT_FINITE))
        *gosa = sum;
    return status;
}

static spk_status check_and_run(const spk_jacobi_stencil *s, float *p, int sweeps, double *gosa)
{
    if (!s)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the stencil is NULL");
    if (sweeps < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "sweeps is %d; it must be 0 or more", sweeps);
    if (s->threads < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "threads is %d; it must be 0 or more", s->threads);
    if (!isfinite(s->omega))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "omega is %g; it must be finite", s->omega);
    spk_status status = spki_jacobi_check_sizes(s->ni, s->nj, s->nk);
    if (status != SPK_OK)
        return status;
    spki_jacobi_job job = {.grid = spki_jacobi_grid_of(s), .ni = s->ni, .sweeps = sweeps};
    job.p = p;
    status = check_arrays(&job);
    if (status == SPK_OK)
        status = spki_jacobi_choose(s, sweeps, &job.plan);
    return status == SPK_OK ? run(&job, gosa) : status;
}

spk_status spk_jacobi_sweep(const spk_jacobi_stencil *s, float *p, int sweeps, double *gosa)
{
    SPKI_PHASE("spk_jacobi_sweep");
    const spki_fp_mode mode = spki_fp_get();
    spki_fp_set_default();
    const spk_status status = check_and_run(s, p, sweeps, gosa);
    spki_fp_set(mode);
    return status;
}
