/* Each way to write a launch. This runs on a GPU, on the mock, and with neither. */
#include <cuda_runtime.h>

#include "expect.h"

static bool has_gpu;
static int evaluations;

__global__ void plain(float *, int = 1, float2 = {0, 0})
{
}
__global__ void overloaded(float *)
{
}
__global__ void overloaded(const double *)
{
}

namespace space
{
template <class T> __global__ void deduced(int, const T *__restrict__, T *)
{
}
template <int rows, class T> __global__ void tiled(T *, long = 0)
{
}
} // namespace space

template <int a, int b> int product()
{
    return a * b;
}

template <class T> T counted(T value)
{
    evaluations++;
    return value;
}

template <class Kernel> static void expect_launches(const char *region, int count, Kernel *kernel)
{
    if (!has_gpu) {
        EXPECT(has_no_figures(region));
        return;
    }
    cudaFuncAttributes attributes;
    EXPECT(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void *>(kernel)) ==
           cudaSuccess);
    EXPECT(figure(region, "launches") == count && figure(region, "device_seconds") > 0);
    EXPECT(figure(region, "registers") == attributes.numRegs);
    EXPECT(figure(region, "static_shared_bytes") == attributes.sharedSizeBytes);
    EXPECT(figure(region, "occupancy") > 0 && figure(region, "occupancy") <= 1);
}

static void statements(cudaStream_t stream)
{
    float *x = nullptr;
    const int one = 1;
#pragma exprof begin statements
    plain<<<counted(1), counted(32), counted(64), counted(stream)>>>(counted(x));
    for (int i = 0; i < 2; i++)
        if (i == 0)
            plain<<<dim3(one), dim3(one)>>>(NULL, 2);
        else
            ::plain<<<product<1, 2>(), 32, 0, 0>>>(x, 2, {1, 2});
    switch (one) {
    case 1:
        plain<<<1, 32>>>(x);
    }
#pragma exprof exec if (one == 1)
    plain<<<1, 32>>>(x);
#pragma exprof exec default
    plain<<<2, 32>>>(x);
#pragma exprof end statements
    expect_launches("statements", 5, plain);
    EXPECT(!has_gpu || (evaluations == 5 && figure("statements", "dynamic_shared_bytes") == 64));
}

template <class T> struct field {
    T *x = nullptr, *y = nullptr;
    void (*table[1])(T *) = {overloaded};

    void templates()
    {
#pragma exprof begin deduced
        space::deduced<<<1, 32>>>(1, x, y);
#pragma exprof end deduced
        expect_launches("deduced", 1, static_cast<void (*)(int, const T *, T *)>(space::deduced));
#pragma exprof begin tiled
        space::tiled<4, T><<<1, 32>>>(x);
        space::tiled<4><<<1, 32>>>(x, 1L);
#pragma exprof end tiled
        expect_launches("tiled", 2, static_cast<void (*)(T *, long)>(space::tiled<4>));
#pragma exprof begin overloaded
        overloaded<<<1, 32>>>(x);
        table[0]<<<1, 32>>>(x);
#pragma exprof end overloaded
        expect_launches("overloaded", 2, table[0]);

        int next = 0;
#pragma exprof begin unidentified
        space::deduced<<<1, 32>>>(1L, x, y);
        table[next++]<<<1, 32>>>(x);
#pragma exprof end unidentified
        EXPECT(isnan(figure("unidentified", "registers")));
        EXPECT(!has_gpu || (next == 1 && figure("unidentified", "launches") == 2));
    }
};

static void capture(cudaStream_t stream)
{
    cudaGraph_t graph;
    size_t nodes = 0;
#pragma exprof begin before
    plain<<<1, 32, 0, stream>>>(nullptr);
#pragma exprof end before
    EXPECT(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
#pragma exprof begin captured
    plain<<<1, 32, 0, stream>>>(nullptr);
#pragma exprof end captured
    EXPECT(figure("before", "launches") == 1 && has_no_figures("captured"));
    EXPECT(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    EXPECT(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess && nodes == 1);
}

static void refusal()
{
#pragma exprof begin refused
    plain<<<1, 4096>>>(nullptr);
#pragma exprof end refused
    EXPECT(has_no_figures("refused") && cudaGetLastError() != cudaSuccess);
}

int main()
{
    cudaStream_t stream = nullptr;
    const cudaError_t status = cudaStreamCreate(&stream);
    has_gpu = status == cudaSuccess;
    (void)cudaGetLastError();
    statements(stream);
    field<float>().templates();
    if (has_gpu)
        capture(stream);
    else
        printf("SKIPPED: timing launches on a GPU: %s\n", cudaGetErrorString(status));
    refusal();
#pragma exprof begin reset
    plain<<<1, 32>>>(nullptr);
#pragma exprof end reset
    EXPECT((cudaDeviceReset() == cudaSuccess) == has_gpu);
    expect_launches("reset", 1, plain);
#pragma exprof begin at_exit exit.csv
    plain<<<1, 32>>>(nullptr);
#pragma exprof end at_exit
}
