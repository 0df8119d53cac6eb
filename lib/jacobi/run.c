/* A job on the CPU: its schedule, and gosa from the rows' sums. */
#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/jacobi/job.h"

spk_status spki_jacobi_not_finite(int64_t i, int64_t j)
{
    return SPKI_FAIL(SPK_NOT_FINITE,
                     "p is not finite, first in the row i = %lld, j = %lld (from 0): the "
                     "input holds a NaN or an infinity, or the sweeps diverge",
                     (long long)i, (long long)j);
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
            return spki_jacobi_not_finite(row / nj + 1, row % nj + 1);
    return SPK_OK;
}

spk_status spki_jacobi_run(spki_jacobi_job *job, double *gosa)
{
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
