/* A sparse product on a GPU, captured so that it can be tried in other shapes:
 *
 *     spk translate product.cu -o out.cu
 *     nvcc out.cu -o program -lspkernels && ./program
 *     nvcc out_replay_product.cu -o driver -lspkernels
 *     spk replay product.capture ./driver -- --block 32,64,128,256,512
 */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100000 };

__global__ void product(int n, const int *row_ptr, const int *col, const double *val,
                        const double *x, double *y)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double sum = 0;
    for (int k = row_ptr[i]; k < row_ptr[i + 1]; k++)
        sum += val[k] * x[col[k]];
    y[i] = sum;
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

template <class T> static T *on_device(const T *values, int count)
{
    T *copy;
    check(cudaMalloc(&copy, count * sizeof(T)));
    check(cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

int main(void)
{
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        puts("SKIPPED: there is no GPU");
        return 0;
    }
    static int starts[ROWS + 1], columns[3 * ROWS];
    static double values[3 * ROWS], vector[ROWS];
    const int n = ROWS;
    for (int i = 0, k = 0; i < n; starts[++i] = k) {
        vector[i] = 1 + i % 7;
        for (int j = i - (i > 0); j <= i + 1 && j < n; j++, k++) {
            columns[k] = j;
            values[k] = j == i ? 2 : -1;
        }
    }
    int *row_ptr = on_device(starts, n + 1), *col = on_device(columns, starts[n]);
    double *val = on_device(values, starts[n]), *x = on_device(vector, n),
           *y = on_device(vector, n);
    check(cudaDeviceSynchronize());

    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    const dim3 block(128), grid((n + block.x - 1) / block.x);
    for (int step = 0; step < 4; step++) {
#pragma exexec begin product product.capture call 3
#pragma exexec variable dim3 grid
#pragma exexec variable dim3 block
#pragma exexec args variable int n R
#pragma exexec args array int n + 1 row_ptr R
#pragma exexec args array int row_ptr[n] col R
#pragma exexec args array double row_ptr[n] val R
#pragma exexec args array double n x R
#pragma exexec args array double n y W
#pragma exexec kernel product
        product<<<grid, block, 0, stream>>>(n, row_ptr, col, val, x, y);
#pragma exexec end product
        check(cudaGetLastError());
        double *const next = y;
        y = x;
        x = next;
    }
    check(cudaStreamSynchronize(stream));
    check(cudaMemcpy(vector, x, sizeof vector, cudaMemcpyDeviceToHost));
    printf("x[10] = %g\n", vector[10]);
    return 0;
}
