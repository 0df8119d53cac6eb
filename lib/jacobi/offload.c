#include "lib/jacobi/offload.h"

#include <math.h>

#include "lib/core/status.h"

int spki_jacobi_first_alias(const spki_jacobi_job *job, int name)
{
    int first = 0;
    while (job->grid.coefficient[first] != job->grid.coefficient[name])
        first++;
    return first;
}

/* The device keeps no sum for each row, so p itself is searched. */
static spk_status name_first_row(const spki_jacobi_job *job)
{
    const int64_t nj = job->grid.nj, nk = job->grid.nk;
    spki_host_copies copies = {0};
    spk_status status = SPK_OK;
    const float *p =
        spki_take_array(&status, &copies, job->p, "p", spki_jacobi_points(job), sizeof *p);
    for (int64_t i = 1; status == SPK_OK && i < job->ni - 1; i++)
        for (int64_t j = 1; status == SPK_OK && j < nj - 1; j++)
            for (int64_t k = 1; status == SPK_OK && k < nk - 1; k++)
                if (!isfinite(p[(i * nj + j) * nk + k]))
                    status = spki_jacobi_not_finite(i, j);
    spki_free_copies(&copies);
    return status == SPK_NOT_FINITE ? status : SPKI_FAIL(SPK_NOT_FINITE, "p is not finite");
}

spk_status spki_jacobi_on_device(const spki_jacobi_job *job, double *gosa)
{
    const spk_status status = spki_get_device()->jacobi->sweep(job, gosa);
    return status == SPK_OK && !isfinite(*gosa) ? name_first_row(job) : status;
}

spk_status spki_jacobi_on_host(const spki_jacobi_job *job, double *gosa)
{
    const int64_t points = spki_jacobi_points(job);
    spki_jacobi_job here = *job;
    spki_host_copies copies = {0};
    spk_status status = SPK_OK;
    if (spki_take_array(&status, &copies, job->p, "p", points, sizeof(float)) != job->p)
        here.p = copies.copy[0];
    const float **coefficient = here.grid.coefficient;
    for (int name = 0; name < SPKI_COEFFICIENTS; name++) {
        const int first = spki_jacobi_first_alias(job, name);
        coefficient[name] = first < name ? coefficient[first]
                                         : spki_take_array(&status, &copies, coefficient[name],
                                                           "a coefficient", points, sizeof(float));
    }
    if (status == SPK_OK)
        status = spki_jacobi_run(&here, gosa);
    if (here.p != job->p && (status == SPK_OK || status == SPK_NOT_FINITE)) {
        const spk_status returned = spki_deliver(job->p, here.p, (size_t)points * sizeof(float));
        status = returned == SPK_OK ? status : returned;
    }
    spki_free_copies(&copies);
    return status;
}
