/* spk_jacobi_sweep(): the checks before the sweeps, and gosa after them. */
#include <math.h>

#include "lib/core/fpmode.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/jacobi/job.h"
#include "lib/profile/phase.h"

static spki_jacobi_grid grid_of(const spk_jacobi_stencil *s)
{
    spki_jacobi_grid grid = {.nj = s->nj,
                             .nk = s->nk,
                             .omega = s->omega,
                             .coefficient = {s->a[0], s->a[1], s->a[2], s->a[3], s->b[0], s->b[1],
                                             s->b[2], s->c[0], s->c[1], s->c[2], s->bnd,
                                             s->source}};
    for (int lane = 0; lane < SPKI_LINE_FLOATS; lane++)
        grid.lane_k[lane] = lane < s->nk ? lane : grid.lane_k[lane - s->nk];
    return grid;
}

static spk_status check_arrays(const spki_jacobi_job *job)
{
    static const char *const names[SPKI_COEFFICIENTS] = {"a[0]", "a[1]", "a[2]", "a[3]",
                                                         "b[0]", "b[1]", "b[2]", "c[0]",
                                                         "c[1]", "c[2]", "bnd",  "source"};
    const uintptr_t p = (uintptr_t)job->p;
    const uint64_t bytes = (uint64_t)(job->ni * job->grid.nj * job->grid.nk) * sizeof(float);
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

/* A value that is not finite stays so in every later sweep, so the last one's sums find it. */
static spk_status add_rows(const spki_jacobi_job *job, double *gosa)
{
    const int64_t ni = job->ni - 2, nj = job->grid.nj - 2;
    *gosa = 0;
    for (int64_t i = 0; i < ni; i++) {
        double plane = 0;
        for (int64_t j = 0; j < nj; j++)
            plane += job->row_sums[i * nj + j];
        *gosa += plane;
    }
    for (int64_t row = 0; !isfinite(*gosa) && row < ni * nj; row++)
        if (!isfinite(job->row_sums[row]))
            return SPKI_FAIL(SPK_NOT_FINITE,
                             "p is not finite, first in the row i = %lld, j = %lld (from 0): the "
                             "input holds a NaN or an infinity, or the sweeps diverge",
                             (long long)(row / nj + 1), (long long)(row % nj + 1));
    return SPK_OK;
}

static spk_status run(spki_jacobi_job *job, double *gosa)
{
    if (job->sweeps == 0 || job->ni < 3 || job->grid.nj < 3 || job->grid.nk < 3) {
        *gosa = 0;
        return SPK_OK;
    }
    job->row_sums = spki_alloc((job->ni - 2) * (job->grid.nj - 2), sizeof *job->row_sums);
    if (!job->row_sums)
        return SPK_OUT_OF_MEMORY;
    spk_status status = job->plan.schedule == SPKI_IN_PLACE ? spki_jacobi_in_place(job)
                                                            : spki_jacobi_with_second_array(job);
    if (status == SPK_OK)
        status = add_rows(job, gosa);
    free(job->row_sums);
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
    spki_jacobi_job job = {.grid = grid_of(s), .ni = s->ni, .sweeps = sweeps};
    job.p = p;
    status = check_arrays(&job);
    if (status == SPK_OK)
        status = spki_jacobi_choose(s, sweeps, &job.plan);
    return status == SPK_OK ? run(&job, gosa) : status;
}

spk_status spk_jacobi_sweep(const spk_jacobi_stencil *s, float *p, int sweeps, double *gosa)
{
    SPKI_PHASE("spk_jacobi_sweep");
    double unwanted;
    const spki_fp_mode mode = spki_fp_get();
    spki_fp_set_default();
    const spk_status status = check_and_run(s, p, sweeps, gosa ? gosa : &unwanted);
    spki_fp_set(mode);
    return status;
}
