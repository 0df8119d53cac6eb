#include "lib/jacobi/offload.h"

#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

int spki_jacobi_first_alias(const spki_jacobi_job *job, int name)
{
    int first = 0;
    while (job->grid.coefficient[first] != job->grid.coefficient[name])
        first++;
    return first;
}

/* *copy stays NULL if the array is on the host. */
static spk_status fetch(const spki_jacobi_job *job, const float *array, float **copy)
{
    if (!spki_on_device(array))
        return SPK_OK;
    const int64_t points = spki_jacobi_points(job);
    *copy = spki_alloc(points, sizeof **copy);
    return *copy ? spki_get_device()->copy(*copy, array, (size_t)points * sizeof **copy)
                 : SPK_OUT_OF_MEMORY;
}

/* The device keeps no sum for each row, so p itself is searched. */
static spk_status name_first_row(const spki_jacobi_job *job)
{
    const int64_t nj = job->grid.nj, nk = job->grid.nk;
    float *copy = NULL;
    spk_status status = SPK_OK;
    const bool readable = fetch(job, job->p, &copy) == SPK_OK;
    const float *p = copy ? copy : job->p;
    for (int64_t i = 1; readable && status == SPK_OK && i < job->ni - 1; i++)
        for (int64_t j = 1; status == SPK_OK && j < nj - 1; j++)
            for (int64_t k = 1; status == SPK_OK && k < nk - 1; k++)
                if (!isfinite(p[(i * nj + j) * nk + k]))
                    status = spki_jacobi_not_finite(i, j);
    free(copy);
    return status != SPK_OK ? status : SPKI_FAIL(SPK_NOT_FINITE, "p is not finite");
}

spk_status spki_jacobi_on_device(const spki_jacobi_job *job, double *gosa)
{
    const spk_status status = spki_get_device()->jacobi->sweep(job, gosa);
    return status == SPK_OK && !isfinite(*gosa) ? name_first_row(job) : status;
}

spk_status spki_jacobi_on_host(const spki_jacobi_job *job, double *gosa)
{
    spki_jacobi_job here = *job;
    float *p = NULL, *copies[SPKI_COEFFICIENTS] = {0};
    spk_status status = fetch(job, job->p, &p);
    for (int name = 0; status == SPK_OK && name < SPKI_COEFFICIENTS; name++) {
        const int first = spki_jacobi_first_alias(job, name);
        if (first == name)
            status = fetch(job, job->grid.coefficient[name], &copies[name]);
        if (copies[first])
            here.grid.coefficient[name] = copies[first];
    }
    here.p = p ? p : job->p;
    if (status == SPK_OK)
        status = spki_jacobi_run(&here, gosa);
    if (p && (status == SPK_OK || status == SPK_NOT_FINITE)) {
        const spk_status returned =
            spki_get_device()->copy(job->p, p, (size_t)spki_jacobi_points(job) * sizeof *p);
        status = returned == SPK_OK ? status : returned;
    }
    for (int name = 0; name < SPKI_COEFFICIENTS; name++)
        free(copies[name]);
    free(p);
    return status;
}
