#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/jacobi.h"

/* Two of the largest blocks to a multiprocessor: 1024 threads, each with 13 loads from memory in
 * flight. */
template <spki_jacobi_kind kind, bool measures>
static __global__ void __launch_bounds__(SPKI_LARGEST_BLOCK, 2)
    jacobi_sweep(const spki_device_sweep sweep, double *sums)
{
    double sum[1] = {};
    for (int64_t thread = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; thread < sweep.threads;
         thread += int64_t{gridDim.x} * blockDim.x)
        sum[0] += spki_jacobi_share(kind, &sweep, thread);
    if constexpr (measures) {
        block_sum(sum);
        if (threadIdx.x == 0)
            sums[blockIdx.x] = sum[0];
    }
}

int spki_launch_jacobi(spki_launch how, int blocks, spki_jacobi_kind kind,
                       const spki_device_sweep *sweep, double *sums)
{
    void (*const kernels[SPKI_JACOBI_KINDS][2])(spki_device_sweep, double *) = {
        {jacobi_sweep<SPKI_JACOBI_MARCHING, false>, jacobi_sweep<SPKI_JACOBI_MARCHING, true>},
        {jacobi_sweep<SPKI_JACOBI_PLAIN, false>, jacobi_sweep<SPKI_JACOBI_PLAIN, true>}};
    how.overlaps = false; /* __ldg() is only for memory that nothing writes while a kernel runs */
    return launch(how, blocks, kernels[kind][sums != nullptr], *sweep, sums);
}
