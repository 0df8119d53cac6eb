/* As much of CUDA's runtime as timing a launch needs. Each stream has a clock, which a kernel
 * advances by a millisecond for each block. */
#ifndef TESTS_CUDA_MOCK_RUNTIME_H
#define TESTS_CUDA_MOCK_RUNTIME_H

#include <stdint.h>
#include <stdlib.h>
#include <utility>

#define __global__

enum cudaError_t { cudaSuccess, cudaErrorNotReady, cudaErrorInvalidValue, cudaErrorUnknown };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
enum cudaDeviceAttr { cudaDevAttrWarpSize = 32, cudaDevAttrMaxThreadsPerMultiProcessor = 2048 };

struct float2 {
    float x, y;
};
struct dim3 {
    unsigned x, y, z;
    dim3(unsigned a = 1, unsigned b = 1, unsigned c = 1) : x(a), y(b), z(c)
    {
    }
};
struct cudaFuncAttributes {
    int numRegs;
    size_t sharedSizeBytes;
};
typedef struct mock_stream {
    float clock;
    size_t nodes;
} * cudaStream_t, *cudaGraph_t;
typedef struct mock_event {
    float time;
    int resets;
} * cudaEvent_t;

static struct {
    mock_stream streams[2], *capturing;
    cudaError_t error;
    cudaStreamCaptureMode mode;
    bool is_busy, is_capture_broken, has_started, has_shut_down;
    int calls_to_failure; /* if positive */
    int events, waits, resets;
} mock;

inline mock_stream *mock_stream_of(cudaStream_t stream)
{
    return stream ? stream : mock.streams;
}

inline cudaError_t mock_call()
{
    if (!std::exchange(mock.has_started, true))
        atexit([] { mock.has_shut_down = true; });
    const bool fails = mock.has_shut_down || --mock.calls_to_failure == 0;
    return fails ? mock.error = cudaErrorUnknown : cudaSuccess;
}

/* One that a capture forbids, on an event that a reset destroys. */
inline cudaError_t mock_unsafe_call(cudaEvent_t event)
{
    if (event->resets != mock.resets)
        abort();
    mock.is_capture_broken |= mock.capturing && mock.mode != cudaStreamCaptureModeRelaxed;
    return mock_call();
}

inline void mock_launch(dim3 grid, dim3 block, size_t, cudaStream_t stream)
{
    if (block.x > 1024)
        mock.error = cudaErrorInvalidValue;
    else if (mock_stream_of(stream) == mock.capturing)
        mock.capturing->nodes++;
    else
        mock_stream_of(stream)->clock += static_cast<float>(grid.x);
}

inline cudaError_t cudaPeekAtLastError()
{
    return mock.error;
}

inline cudaError_t cudaGetLastError()
{
    return std::exchange(mock.error, cudaSuccess);
}

inline const char *cudaGetErrorString(cudaError_t)
{
    return "an error";
}

inline cudaError_t cudaDeviceReset()
{
    mock.resets++;
    return cudaSuccess;
}

inline cudaError_t cudaGetDevice(int *device)
{
    *device = 0;
    return mock_call();
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int)
{
    *value = attribute;
    return mock_call();
}

/* No two kernels have the same figures. */
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel)
{
    const uintptr_t address = reinterpret_cast<uintptr_t>(kernel) % 1000000;
    *attributes = {static_cast<int>(address), address + 1};
    return mock_call();
}

inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int,
                                                                 size_t shared)
{
    *blocks = shared > 0 ? 2 : 8;
    return mock_call();
}

inline cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    *stream = mock.streams + 1;
    return cudaSuccess;
}

inline cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode)
{
    std::swap(*mode, mock.mode);
    return cudaSuccess;
}

inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode)
{
    mock.capturing = stream;
    return cudaSuccess;
}

inline cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status)
{
    *status = mock_stream_of(stream) == mock.capturing ? cudaStreamCaptureStatusActive
                                                       : cudaStreamCaptureStatusNone;
    return mock_call();
}

inline cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t *graph)
{
    *graph = std::exchange(mock.capturing, nullptr);
    return mock.is_capture_broken ? cudaErrorUnknown : cudaSuccess;
}

inline cudaError_t cudaGraphGetNodes(cudaGraph_t graph, void *, size_t *count)
{
    *count = graph->nodes;
    return cudaSuccess;
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    const cudaError_t status = mock_call();
    if (status == cudaSuccess) {
        *event = new mock_event{0, mock.resets};
        mock.events++;
    }
    return status;
}

inline cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    mock.events--;
    return cudaSuccess;
}

inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    mock.is_capture_broken |= mock_stream_of(stream) == mock.capturing;
    event->time = mock_stream_of(stream)->clock;
    return mock_call();
}

inline cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return mock.is_busy ? mock.error = cudaErrorNotReady : mock_unsafe_call(event);
}

inline cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    mock.waits++;
    return mock_unsafe_call(event);
}

inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
    *milliseconds = stop->time - start->time;
    return mock_unsafe_call(stop);
}

#endif
