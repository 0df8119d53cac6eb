#include "tuner/gpu/himeno.h"

#include "lib/cuda/runtime.h"

spk_status spki_himeno_copy(const spki_himeno *problem, float *to, const float *from)
{
    spk_status status = SPK_OK;
    spki_cuda_copy(&status, to, from, (size_t)problem->points * sizeof *to);
    return status;
}

static float *on_device(spk_status *status, const spki_himeno *problem, const float *array)
{
    float *copy = spki_cuda_alloc(status, problem->points, sizeof *copy);
    if (copy)
        *status = spki_himeno_copy(problem, copy, array);
    return copy;
}

spk_status spki_himeno_to_device(const spki_himeno *problem, spki_himeno *copy)
{
    const spk_jacobi_stencil *s = &problem->stencil;
    spk_status status = SPK_OK;
    copy->points = problem->points;
    copy->p = on_device(&status, problem, problem->p);
    for (int name = 0; name < SPKI_COEFFICIENTS; name++)
        copy->coefficient[name] = on_device(&status, problem, problem->coefficient[name]);
    copy->stencil = spki_stencil_on((const int[]){s->ni, s->nj, s->nk}, copy->coefficient);
    return status;
}

void spki_himeno_free_on_device(spki_himeno *copy)
{
    for (int name = 0; name < SPKI_COEFFICIENTS; name++)
        spki_cuda_free(copy->coefficient[name]);
    spki_cuda_free(copy->p);
    *copy = (spki_himeno){0};
}
