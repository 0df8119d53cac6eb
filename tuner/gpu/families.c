/* Each wraps a family of the CPU's, keeping its problems and its checks. */
#include "tuner/gpu/families.h"

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/cuda/device.h"
#include "lib/sparse/spmv_tune.h"
#include "tuner/sparse_problems.h"

/* Products on resident vectors are queued, so several are timed together. */
enum { PRODUCTS = 8, FIRST_SIZE = 1 << 16, LAST_SIZE = 1 << 26 };

typedef struct {
    const spki_family *family;
    spki_region inner;
    double *x, *y; /* on the device, for resident products */
} trial;

/* ---- Vectors on the host ---- */

spk_status spki_refuse_if_gpu_lost(const char *choices)
{
    char device[SPKI_NAME_ROOM];
    if (*choices && !spki_find_choice(choices, "device", device))
        return SPKI_FAIL(SPK_UNSUPPORTED, "the GPU lost at this size");
    return SPK_OK;
}

static spk_status prepare(void *data, const char *choices)
{
    const trial *t = data;
    const spk_status status = spki_refuse_if_gpu_lost(choices);
    if (status != SPK_OK)
        return status;
    /* Naming the CPU also lifts the limit on iterations that the default plan would set. */
    return t->inner.prepare(t->inner.data, *choices ? choices : "device=cpu");
}

static spk_status run(void *data)
{
    const trial *t = data;
    return t->inner.run(t->inner.data);
}

static spk_status check(void *data)
{
    const trial *t = data;
    return t->inner.check(t->inner.data);
}

static spk_status open_trial(const spki_family *family, spki_device_job job, spki_sample problem,
                             spki_region *region)
{
    trial *t = region->data = spki_alloc_zeroed(1, sizeof *t);
    if (!t)
        return SPK_OUT_OF_MEMORY;
    t->family = family;
    problem.by_name = problem.by_name && job == SPKI_SPMV_ON_DEVICE;
    const spk_status status = family->open(&problem, &t->inner);
    *region = (spki_region){.key = t->inner.key,
                            .warm_ups = 1,
                            .data = t,
                            .prepare = prepare,
                            .run = run,
                            .check = check};
    region->key.operation = spki_get_device()->operation(job);
    return status == SPK_OK ? spki_region_offer(region, "device", "gpu") : status;
}

static void close_trial(void *data)
{
    trial *t = data;
    if (!t)
        return;
    spki_cuda_free(t->x);
    spki_cuda_free(t->y);
    t->family->close(t->inner.data);
    free(t);
}

spk_status spki_offer_blocks(spki_region *region)
{
    spk_status status = SPK_OK;
    for (int block = 64; block <= SPKI_LARGEST_BLOCK && status == SPK_OK; block *= 2)
        status = spki_offer_number(region, "block", block);
    return status;
}

static spk_status open_product(const spki_sample *problem, spki_region *region)
{
    return open_trial(&spki_spmv_family, SPKI_SPMV_FROM_HOST, *problem, region);
}

static spk_status open_solve(const spki_sample *problem, spki_region *region)
{
    static const spki_setting offers[] = {
        {"precision", "mixed"}, {"factor", "jacobi"}, {"factor", "dic"}, {"ordering", "cmrcm"},
        {"colors", "4"},        {"colors", "10"},     {"colors", "24"}};
    spk_status status = open_trial(&spki_iccg_family, SPKI_ICCG_FROM_HOST, *problem, region);
    for (int k = 0; k < SPKI_COUNT(offers) && status == SPK_OK; k++)
        status = spki_region_offer(region, offers[k].parameter, offers[k].value);
    return status == SPK_OK ? spki_offer_blocks(region) : status;
}

/* ---- Vectors on the device ---- */

static spk_status copy_vector(const trial *t, double *to, const double *from)
{
    const spki_trial_product *p = t->inner.data;
    return spki_get_device()->copy(to, from, (size_t)p->n * sizeof *to);
}

static spk_status prepare_resident(void *data, const char *choices)
{
    const trial *t = data;
    const spki_trial_product *p = t->inner.data;
    const spk_status status = prepare(data, choices);
    return status == SPK_OK ? copy_vector(t, t->y, p->y) : status;
}

static spk_status run_resident(void *data)
{
    const trial *t = data;
    const spki_trial_product *p = t->inner.data;
    spk_status status = SPK_OK;
    for (int k = 0; k < PRODUCTS && status == SPK_OK; k++)
        status = spk_spmv(p->a, 1, t->x, 0, t->y);
    spki_cuda_wait(&status);
    return status;
}

static spk_status check_resident(void *data)
{
    const trial *t = data;
    const spki_trial_product *p = t->inner.data;
    const spk_status status = copy_vector(t, p->y, t->y);
    return status == SPK_OK ? check(data) : status;
}

static spk_status open_resident(const spki_sample *problem, spki_region *region)
{
    spk_status status = open_trial(&spki_spmv_family, SPKI_SPMV_ON_DEVICE, *problem, region);
    if (status != SPK_OK)
        return status;
    trial *t = region->data;
    const spki_trial_product *p = t->inner.data;
    region->prepare = prepare_resident;
    region->run = run_resident;
    region->check = check_resident;
    t->x = spki_cuda_alloc(&status, p->n, sizeof *t->x);
    t->y = spki_cuda_alloc(&status, p->n, sizeof *t->y);
    if (status == SPK_OK)
        status = copy_vector(t, t->x, p->x);
    for (int v = 0; status == SPK_OK && spki_cuda_spmv.variant_name(v); v++)
        status = spki_region_offer(region, "spmv", spki_cuda_spmv.variant_name(v));
    return status == SPK_OK ? spki_offer_blocks(region) : status;
}

static const char *const none[] = {NULL};

const spki_family spki_gpu_spmv_family = {.operation = "spmv on the GPU, vectors on the host",
                                          .workloads = SPKI_SPARSE_WORKLOADS,
                                          .first_size = FIRST_SIZE,
                                          .last_size = LAST_SIZE,
                                          .delay = 1,
                                          .numerical = none,
                                          .open = open_product,
                                          .close = close_trial};

const spki_family spki_gpu_resident_spmv_family = {.operation = "spmv on the GPU",
                                                   .workloads = SPKI_SPARSE_WORKLOADS,
                                                   .first_size = FIRST_SIZE,
                                                   .last_size = LAST_SIZE,
                                                   .numerical = none,
                                                   .open = open_resident,
                                                   .close = close_trial};

const spki_family spki_gpu_iccg_family = {
    .operation = "iccg on the GPU",
    .workloads = SPKI_SPARSE_WORKLOADS,
    .first_size = FIRST_SIZE,
    .last_size = LAST_SIZE,
    .numerical = (const char *const[]){"ordering", "factor", "colors", "precision", NULL},
    .open = open_solve,
    .close = close_trial};
