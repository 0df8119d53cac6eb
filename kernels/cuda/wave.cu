/* The wave's kernels. mk/cuda.mk fuses no multiplication with an addition here, so that every
 * variant rounds alike; they wait for memory in any case. */
#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/wave_threads.h"

template <spki_wave_job_kind kind>
static __global__ void __launch_bounds__(SPKI_LARGEST_BLOCK)
    do_job(const spki_device_grid g, const spki_wave_job job)
{
    const int64_t all = int64_t{gridDim.x} * blockDim.x;
    for (int64_t n = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; n < job.threads; n += all)
        spki_do_wave_job(kind, &g, &job, n);
}

/* A multiprocessor needs about a thousand threads to have enough loads on their way. */
template <bool stresses>
static __global__ void __launch_bounds__(SPKI_LARGEST_BLOCK, 2)
    march(const spki_device_grid g, const spki_wave_tiles t)
{
    for (int64_t tile = blockIdx.x; tile < t.all; tile += gridDim.x)
        spki_march_in_tile(&g, stresses, &t, tile, threadIdx.x);
}

/* The bounds of both loops are the same for a whole block, so every thread meets each barrier. */
static __global__ void __launch_bounds__(SPKI_LARGEST_BLOCK, 1)
    fused(const spki_device_grid g, const spki_wave_tiles t)
{
    __shared__ spki_boards boards;
    for (int64_t tile = blockIdx.x; tile < t.all; tile += gridDim.x) {
        spki_marcher s = spki_set_out(&g, &t, tile, threadIdx.x);
        for (int64_t k = s.post.first - SPKI_RIM; k < s.post.end + SPKI_RIM; k++) {
            spki_lead(&g, &s, k, threadIdx.x, &boards);
            __syncthreads();
            spki_follow(&g, &t, &s, k, threadIdx.x, &boards);
        }
        __syncthreads();
    }
}

/* None of these kernels waits for the one ahead, so none may start early. Blocks past CUDA's limit
 * are left to the kernels' loops. */
template <typename Work>
static int start(spki_launch how, int64_t blocks, void (*kernel)(spki_device_grid, Work),
                 const spki_device_grid *g, const Work *work)
{
    how.overlaps = false;
    return launch(how, blocks < INT32_MAX ? blocks : INT32_MAX, kernel, *g, *work);
}

int spki_launch_wave_job(spki_launch how, const spki_device_grid *g, const spki_wave_job *job)
{
    constexpr decltype(&do_job<SPKI_WAVE_VET>) kernels[] = {
        do_job<SPKI_WAVE_VELOCITIES>, do_job<SPKI_WAVE_STRESSES>, do_job<SPKI_WAVE_VET>,
        do_job<SPKI_WAVE_PUT>,        do_job<SPKI_WAVE_TAKE>,     do_job<SPKI_WAVE_INJECT>,
        do_job<SPKI_WAVE_NOTE>};
    return start(how, (job->threads + how.block - 1) / how.block, kernels[job->kind], g, job);
}

int spki_launch_wave_march(spki_launch how, const spki_device_grid *g, const spki_wave_tiles *t,
                           bool stresses)
{
    return start(how, t->all, stresses ? march<true> : march<false>, g, t);
}

int spki_launch_wave_fused(spki_launch how, const spki_device_grid *g, const spki_wave_tiles *t)
{
    return start(how, t->all, fused, g, t);
}
