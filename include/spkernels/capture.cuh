/* CUDA's part in capturing and replaying a launch, for the code that spk translate writes. It is
 * inline so that it uses the program's own CUDA runtime, whose streams and errors are its alone. */
#ifndef SPKERNELS_CAPTURE_CUH
#define SPKERNELS_CAPTURE_CUH

#include <cuda_runtime.h>
#include <string.h>

#include "spkernels/capture.h"

namespace spk_capture_cuda
{

/* The error of a call of ours is cleared, or the program would take it for one of its own. */
static inline const char *reason(cudaError_t error)
{
    if (error == cudaSuccess)
        return nullptr;
    (void)cudaGetLastError();
    return cudaGetErrorString(error);
}

/* The program's errors are left for it to find. Waiting would spoil a graph being recorded. */
static inline const char *wait(void *stream)
{
    cudaStreamCaptureStatus recording = cudaStreamCaptureStatusNone;
    cudaError_t error = cudaPeekAtLastError();
    if (error != cudaSuccess)
        return cudaGetErrorString(error);
    error = cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &recording);
    if (error != cudaSuccess)
        return reason(error);
    if (recording != cudaStreamCaptureStatusNone)
        return "it is recording a graph";
    error = cudaStreamSynchronize(static_cast<cudaStream_t>(stream));
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

static inline const char *copy(void *to, const void *from, size_t bytes, void *stream)
{
    const cudaStream_t queue = static_cast<cudaStream_t>(stream);
    const cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue);
    return reason(error == cudaSuccess ? cudaStreamSynchronize(queue) : error);
}

static inline const char *allocate(void **memory, size_t bytes)
{
    return reason(cudaMalloc(memory, bytes));
}

static inline void release(void *memory)
{
    (void)reason(cudaFree(memory));
}

static inline const spk_capture_device *device()
{
    static const spk_capture_device hooks = {wait, copy, allocate, release, {0}};
    return &hooks;
}

/* Takes what stands between <<< and >>>. */
static inline spk_launch launch(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0)
{
    return {{int(grid.x), int(grid.y), int(grid.z)},
            {int(block.x), int(block.y), int(block.z)},
            int64_t(shared),
            stream,
            {0}};
}

static inline dim3 extent(const int sizes[3])
{
    return dim3(unsigned(sizes[0]), unsigned(sizes[1]), unsigned(sizes[2]));
}

/* Lets a length such as row_ptr[n] read the device's memory. What cannot be read is -1. */
template <class T> struct remote {
    const T *array;
    void *stream;

    T operator[](int64_t i) const
    {
        T element;
        if (wait(stream) || copy(&element, array + i, sizeof element, stream))
            memset(&element, 0xff, sizeof element);
        return element;
    }

    T operator*() const
    {
        return (*this)[0];
    }
};

/* A launch with over 48 KiB of shared memory fails unless the kernel has been allowed it. If this
 * is refused, so is the launch. */
template <class... Parameters>
static void allow_shared(int64_t bytes, void (*kernel)(Parameters...))
{
    if (bytes > 0)
        (void)reason(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes)));
}

struct event {
    cudaEvent_t handle = nullptr;

    ~event()
    {
        if (handle)
            (void)cudaEventDestroy(handle);
    }
};

/* Times a launch on the default stream. */
template <class Launch> static const char *timed(double *seconds, Launch run)
{
    event start, stop;
    float milliseconds = 0;
    cudaError_t error = cudaEventCreate(&start.handle);
    if (error == cudaSuccess)
        error = cudaEventCreate(&stop.handle);
    if (error == cudaSuccess)
        error = cudaEventRecord(start.handle);
    if (error == cudaSuccess) {
        run();
        error = cudaGetLastError();
    }
    if (error == cudaSuccess)
        error = cudaEventRecord(stop.handle);
    if (error == cudaSuccess)
        error = cudaEventSynchronize(stop.handle);
    if (error == cudaSuccess)
        error = cudaEventElapsedTime(&milliseconds, start.handle, stop.handle);
    *seconds = 1e-3 * milliseconds;
    return reason(error);
}

} // namespace spk_capture_cuda

#endif
