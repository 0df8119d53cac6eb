/* Times CUDA launches, and lets their occupancy choose a block's size.
 *
 *     spk translate launches.cu -o timed.cu && nvcc timed.cu -lspkernels */
#include <stdio.h>

template <class T> __global__ void axpy(int n, T a, const T *x, T *y)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += a * x[i];
}

int main()
{
    const int n = 1 << 22;
    float *x = nullptr;
    if (cudaMalloc(&x, 2 * n * sizeof *x) != cudaSuccess ||
        cudaMemset(x, 0, 2 * n * sizeof *x) != cudaSuccess) {
        printf("SKIPPED: %s\n", cudaGetErrorString(cudaGetLastError()));
        return 0;
    }
    float *y = x + n;
    int block = 32;
    double occupancy = 1, seconds = 0;

#pragma exprof begin trial
    axpy<<<n / block, block>>>(n, 2.0f, x, y);
#pragma exprof end trial
#pragma exprof getval trial occupancy occupancy
#pragma exprof exec if (occupancy < 0.75)
    block = 256;

#pragma exprof alert steps registers> 64
#pragma exprof begin steps
    for (int step = 0; step < 100; step++)
        axpy<<<n / block, block>>>(n, 2.0f, x, y);
#pragma exprof end steps
#pragma exprof getval steps seconds device_seconds

    printf("blocks of %d threads took %g s\n", block, seconds);
    return cudaFree(x) != cudaSuccess;
}
