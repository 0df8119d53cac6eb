/* Stands in for the CUDA runtime under examples/directives/product.cu and its driver, so that the
 * code which spk translate writes runs with no GPU. Every launch is that example's product. */
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

static cudaError_t last_error;
static dim3 pushed_grid, pushed_block;

#define SUCCEEDS(name, parameters, effect) \
    cudaError_t name parameters            \
    {                                      \
        effect;                            \
        return cudaSuccess;                \
    }

extern "C" {

SUCCEEDS(cudaGetDeviceCount, (int *count), *count = 1)
SUCCEEDS(cudaMalloc, (void **memory, size_t bytes), *memory = aligned_alloc(256, (bytes | 255) + 1))
SUCCEEDS(cudaFree, (void *memory), free(memory))
SUCCEEDS(cudaMemcpy, (void *to, const void *from, size_t n, cudaMemcpyKind), memcpy(to, from, n))
SUCCEEDS(cudaMemcpyAsync, (void *to, const void *from, size_t n, cudaMemcpyKind, cudaStream_t),
         memcpy(to, from, n))
SUCCEEDS(cudaDeviceSynchronize, (), )
SUCCEEDS(cudaStreamCreate, (cudaStream_t * stream), *stream = cudaStreamPerThread)
SUCCEEDS(cudaStreamSynchronize, (cudaStream_t), )
SUCCEEDS(cudaStreamIsCapturing, (cudaStream_t, cudaStreamCaptureStatus *), )
SUCCEEDS(cudaEventCreate, (cudaEvent_t *), )
SUCCEEDS(cudaEventDestroy, (cudaEvent_t), )
SUCCEEDS(cudaEventRecord, (cudaEvent_t, cudaStream_t), )
SUCCEEDS(cudaEventSynchronize, (cudaEvent_t), )
SUCCEEDS(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t, cudaEvent_t), *milliseconds = 1)
SUCCEEDS(cudaFuncSetAttribute, (const void *, cudaFuncAttribute, int), )

cudaError_t cudaPeekAtLastError()
{
    return last_error;
}

cudaError_t cudaGetLastError()
{
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t)
{
    return "invalid configuration argument";
}

cudaError_t cudaLaunchKernel(const void *, dim3 grid, dim3 block, void **a, size_t, cudaStream_t)
{
    if (block.x > 1024)
        return last_error = cudaErrorInvalidConfiguration;
    const int n = *(int *)a[0], *row_ptr = *(int **)a[1], *col = *(int **)a[2];
    double *val = *(double **)a[3], *x = *(double **)a[4], *y = *(double **)a[5];
    for (int i = 0; i < n && i < int(grid.x * block.x); i++) {
        y[i] = 0;
        for (int k = row_ptr[i]; k < row_ptr[i + 1]; k++)
            y[i] += val[k] * x[col[k]];
    }
    return cudaSuccess;
}

/* nvcc turns kernels and <<< >>> into calls of these. */
SUCCEEDS(__cudaRegisterFatBinary, (), )
SUCCEEDS(__cudaRegisterFatBinaryEnd, (), )
SUCCEEDS(__cudaUnregisterFatBinary, (), )
SUCCEEDS(__cudaRegisterFunction, (), )
SUCCEEDS(__cudaInitModule, (), )
SUCCEEDS(__cudaPopCallConfiguration, (dim3 * grid, dim3 *block),
         (*grid = pushed_grid, *block = pushed_block))
SUCCEEDS(__cudaGetKernel, (), )

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block)
{
    pushed_grid = grid;
    pushed_block = block;
    return 0;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, 0, nullptr);
}
}
