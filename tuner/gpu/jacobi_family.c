/* Tuning spk_jacobi_sweep() on the GPU, with the problems and the check of the CPU's family. A
 * workload has the fewest sweeps of its class, where the transfers weigh most. */
#include "tuner/jacobi_family.h"

#include "lib/core/memory.h"
#include "lib/cuda/device.h"
#include "lib/jacobi/place.h"
#include "tuner/gpu/families.h"
#include "tuner/gpu/himeno.h"

typedef struct {
    spki_region inner;
    spki_himeno resident; /* whose p stays as it began; all zero if the arrays are on the host */
    float *p;
} trial;

static spk_status prepare(void *data, const char *choices)
{
    const trial *t = data;
    const spk_status status = spki_refuse_if_gpu_lost(choices);
    return status == SPK_OK ? t->inner.prepare(t->inner.data, choices) : status;
}

static spk_status run(void *data)
{
    const trial *t = data;
    if (!t->p)
        return t->inner.run(t->inner.data);
    spki_jacobi_trial *host = t->inner.data;
    const spk_status status = spki_himeno_copy(&t->resident, t->p, t->resident.p);
    return status == SPK_OK
               ? spk_jacobi_sweep(&t->resident.stencil, t->p, host->sweeps, &host->gosa)
               : status;
}

static spk_status check(void *data)
{
    const trial *t = data;
    const spki_jacobi_trial *host = t->inner.data;
    const spk_status status = t->p ? spki_himeno_copy(&t->resident, host->p, t->p) : SPK_OK;
    return status == SPK_OK ? t->inner.check(t->inner.data) : status;
}

static spk_status open_from_host(const spki_sample *sample, spki_region *region)
{
    trial *t = spki_alloc_zeroed(1, sizeof *t);
    *region =
        (spki_region){.warm_ups = 1, .data = t, .prepare = prepare, .run = run, .check = check};
    if (!t)
        return SPK_OUT_OF_MEMORY;
    const spki_jacobi_class *sweeps = &spki_jacobi_device_classes[sample->workload];
    const spk_status status = spki_jacobi_family.open(
        &(spki_sample){
            .size = sample->size, .instance = sample->instance, .sweeps = sweeps->fewest_sweeps},
        &t->inner);
    region->key = t->inner.key;
    region->key.operation = spki_get_device()->operation(SPKI_JACOBI_FROM_HOST);
    region->key.shape = sweeps->shape;
    return status == SPK_OK ? spki_region_offer(region, "device", "gpu") : status;
}

static spk_status open_resident(const spki_sample *sample, spki_region *region)
{
    spk_status status = open_from_host(sample, region);
    if (status != SPK_OK)
        return status;
    trial *t = region->data;
    const spki_jacobi_trial *host = t->inner.data;
    region->key.operation = spki_get_device()->operation(SPKI_JACOBI_ON_DEVICE);
    status = spki_himeno_to_device(&host->problem, &t->resident);
    t->p = spki_cuda_alloc(&status, host->problem.points, sizeof *t->p);
    for (int v = 1; status == SPK_OK && spki_cuda_jacobi.variant_name(v); v++)
        status = spki_region_offer(region, "jacobi", spki_cuda_jacobi.variant_name(v));
    for (int planes = 2; status == SPK_OK && planes <= 32; planes *= 2)
        status = spki_offer_number(region, "jacobi_planes", planes);
    return status == SPK_OK ? spki_offer_blocks(region) : status;
}

static void close_trial(void *data)
{
    trial *t = data;
    if (!t)
        return;
    spki_cuda_free(t->p);
    spki_himeno_free_on_device(&t->resident);
    spki_jacobi_family.close(t->inner.data);
    free(t);
}

/* From the size XS to L. */
#define FAMILY(name, opener)                                                                 \
    {                                                                                        \
        .operation = (name), .workloads = SPKI_JACOBI_DEVICE_CLASSES, .first_size = 1 << 16, \
        .last_size = 1 << 25, .share = 0.04, .numerical = none, .open = (opener),            \
        .close = close_trial                                                                 \
    }

static const char *const none[] = {NULL};

const spki_family spki_gpu_jacobi_family =
    FAMILY("jacobi on the GPU, arrays on the host", open_from_host);
const spki_family spki_gpu_resident_jacobi_family = FAMILY("jacobi on the GPU", open_resident);
