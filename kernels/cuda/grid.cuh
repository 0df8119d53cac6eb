/* What the kernels share: overlapped launches, and sums over threads. */
#ifndef SPKI_KERNELS_CUDA_GRID_CUH
#define SPKI_KERNELS_CUDA_GRID_CUH

#include "kernels/cuda/launch.h"

/* Lets the next kernel start. */
SPKI_THREAD void admit_successor()
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* Over each group of `lanes` neighbours, a power of two. The whole warp must call it. */
template <typename Real> SPKI_THREAD Real group_sum(Real value, int lanes, bool maximum = false)
{
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        const Real other = __shfl_xor_sync(~0U, value, distance);
        value = maximum ? fmax(value, other) : value + other;
    }
    return value;
}

/* The totals reach thread 0. */
template <int count> SPKI_THREAD void block_sum(double (&sum)[count], bool maximum = false)
{
    __shared__ double of_warp[count][SPKI_WARP];
    for (int k = 0; k < count; k++) {
        sum[k] = group_sum(sum[k], SPKI_WARP, maximum);
        if (threadIdx.x % SPKI_WARP == 0)
            of_warp[k][threadIdx.x / SPKI_WARP] = sum[k];
    }
    __syncthreads();
    for (int k = 0; k < count && threadIdx.x < SPKI_WARP; k++)
        sum[k] = group_sum(threadIdx.x < blockDim.x / SPKI_WARP ? of_warp[k][threadIdx.x] : 0,
                           SPKI_WARP, maximum);
}

template <typename... Parameters, typename... Arguments>
static int launch(spki_launch how, dim3 grid, void (*kernel)(Parameters...), Arguments... arguments)
{
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {};
    config.gridDim = grid;
    config.blockDim = dim3(how.block);
    config.stream = static_cast<cudaStream_t>(how.stream);
    config.attrs = &overlap;
    config.numAttrs = how.overlaps;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

#endif
