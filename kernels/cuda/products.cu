/* y = alpha A x + beta y, with a thread or a group of threads to a row. */
#include "kernels/cuda/grid.cuh"

/* Room for only two large blocks on a multiprocessor leaves registers for a whole burst. */
template <spki_device_format format>
static __global__ void __launch_bounds__(SPKI_LARGEST_BLOCK, 2)
    multiply(const spki_device_rows a, const spki_device_product p)
{
    const int64_t thread = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (thread >= a.threads)
        return;
    const spki_share_of_row share = spki_product_share(format, &a, &p, thread);
    const int lanes = 1 << share.shift;
    const double sum = group_sum(share.sum, lanes);
    if (share.row >= 0 && (threadIdx.x & (lanes - 1)) == 0)
        spki_store_product(&p, share.row, sum);
}

int spki_launch_product(spki_launch how, const spki_device_rows *a, const spki_device_product *p)
{
    constexpr decltype(&multiply<SPKI_DEVICE_CRS>) kernels[] = {
        multiply<SPKI_DEVICE_CRS>, multiply<SPKI_DEVICE_ELL>, multiply<SPKI_DEVICE_SELL>,
        multiply<SPKI_DEVICE_DIAGONALS>};
    return launch(how, (a->threads + how.block - 1) / how.block, kernels[a->format], *a, *p);
}

/* Code compiled for an older device has no wait in it, whatever device now runs it. */
int spki_probe_kernels(bool *overlaps)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t error = cudaFuncGetAttributes(&attributes, multiply<SPKI_DEVICE_CRS>);
    *overlaps = attributes.ptxVersion >= 90;
    return error;
}
