/* One call's Jacobi sweeps on the device. */
#include "kernels/cuda/jacobi.h"

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/cuda/device.h"

/* Many times what a device runs at once, and few enough sums for the host to add. */
enum { MOST_BLOCKS = 1 << 14, DEFAULT_BLOCK = 256 };

/* A thread marches further only while that leaves enough threads to fill a device several times. */
enum { ENOUGH_THREADS = 1 << 20, MOST_PLANES = 16 };

enum { ALIGNED_FLOATS = 64 };

typedef struct {
    const spki_jacobi_job *job;
    spki_jacobi_kind kind;
    spki_device_sweep sweep;
    int block, blocks;
    int64_t points;
    bool p_is_resident;
    double *sums; /* the start of the call's one allocation */
    float *spare[2];
} run;

static const char *variant_name(int index)
{
    static const char *const names[] = {
        [SPKI_JACOBI_MARCHING] = "gpu-marching", [SPKI_JACOBI_PLAIN] = "gpu-plain"};
    return index >= 0 && index < SPKI_COUNT(names) ? names[index] : NULL;
}

static int64_t pieces(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

static void lay_out_threads(run *r)
{
    const spki_jacobi_job *job = r->job;
    const int64_t plane = job->grid.nj * job->grid.nk;
    const int64_t planes =
        job->plan.planes ? job->plan.planes : least(pieces(r->points, ENOUGH_THREADS), MOST_PLANES);
    const int64_t stretches = r->kind == SPKI_JACOBI_PLAIN ? job->ni : pieces(job->ni - 2, planes);
    r->sweep = (spki_device_sweep){.ni = job->ni,
                                   .nj = job->grid.nj,
                                   .nk = job->grid.nk,
                                   .planes = least(planes, job->ni - 2),
                                   .threads = stretches * plane,
                                   .omega = job->grid.omega};
    r->blocks = (int)least(pieces(r->sweep.threads, r->block), MOST_BLOCKS);
}

static const float *upload(spk_status *status, const run *r, float *to, const float *from)
{
    spki_cuda_upload(status, to, from, (size_t)r->points * sizeof *to, r->job->plan.threads);
    return to;
}

static void place_arrays(spk_status *status, run *r)
{
    const spki_jacobi_job *job = r->job;
    const int spares = r->p_is_resident && job->sweeps <= 2 ? 1 : 2;
    bool travels[SPKI_COEFFICIENTS];
    int arrays = spares;
    for (int name = 0; name < SPKI_COEFFICIENTS; name++) {
        travels[name] = spki_jacobi_first_alias(job, name) == name &&
                        !spki_cuda_holds(job->grid.coefficient[name]);
        arrays += travels[name];
    }
    const int64_t room = pieces(r->points, ALIGNED_FLOATS) * ALIGNED_FLOATS;
    const int64_t room_for_sums = pieces(2 * (int64_t)r->blocks, ALIGNED_FLOATS) * ALIGNED_FLOATS;
    void *memory = spki_cuda_alloc(status, room_for_sums + arrays * room, sizeof(float));
    if (!memory)
        return;
    r->sums = memory;
    float *next = (float *)memory + room_for_sums;
    for (int k = 0; k < spares; k++, next += room)
        r->spare[k] = next;
    for (int name = 0; name < SPKI_COEFFICIENTS; name++) {
        const float **there = r->sweep.coefficient;
        there[name] = job->grid.coefficient[name];
        there[name] = travels[name] ? upload(status, r, next, there[name])
                                    : there[spki_jacobi_first_alias(job, name)];
        next += travels[name] ? room : 0;
    }
    r->sweep.from = r->p_is_resident ? job->p : upload(status, r, r->spare[1], job->p);
}

/* The sweeps alternate between the spares, and only the last writes a resident p. So an odd count
 * needs no copy back, unless it is one, and an earlier failure leaves p as it was. */
static void queue_sweeps(spk_status *status, run *r)
{
    const spki_launch how = spki_cuda_launch(r->block);
    for (int64_t n = 0; n < r->job->sweeps && *status == SPK_OK; n++) {
        const bool last = n == r->job->sweeps - 1;
        r->sweep.to = last && n > 0 && r->p_is_resident ? r->job->p : r->spare[n % 2];
        SPKI_CUDA(status, "starting a Jacobi sweep",
                  spki_launch_jacobi(how, r->blocks, r->kind, &r->sweep, last ? r->sums : NULL));
        r->sweep.from = r->sweep.to;
    }
}

static spk_status sweep(const spki_jacobi_job *job, double *gosa)
{
    run r = {.job = job,
             .kind = (spki_jacobi_kind)job->plan.device_variant,
             .block = DEFAULT_BLOCK,
             .points = spki_jacobi_points(job),
             .p_is_resident = spki_cuda_holds(job->p)};
    spk_status status = spki_look_up_block(&job->plan.key, &r.block);
    spki_cuda_claim(&status, &(int){-1});
    if (status != SPK_OK)
        return status;
    lay_out_threads(&r);
    double *sums = spki_alloc(r.blocks, sizeof *sums);
    if (!sums)
        return SPK_OUT_OF_MEMORY;
    place_arrays(&status, &r);
    queue_sweeps(&status, &r);
    spki_cuda_copy(&status, sums, r.sums, (size_t)r.blocks * sizeof *sums);
    if (r.sweep.to != job->p)
        spki_cuda_copy(&status, job->p, r.sweep.to, (size_t)r.points * sizeof *job->p);
    *gosa = 0;
    for (int block = 0; status == SPK_OK && block < r.blocks; block++)
        *gosa += sums[block];
    spki_cuda_free(r.sums);
    free(sums);
    return status;
}

const spki_device_jacobi spki_cuda_jacobi = {variant_name, sweep};
