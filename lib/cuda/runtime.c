#include "lib/cuda/runtime.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "lib/core/status.h"
#include "lib/core/team.h"
#include "spkernels/cuda.h"

enum { PARCEL = 4 << 20, BYTES_FOR_A_THREAD = 1 << 18 };

static _Thread_local cudaStream_t stream;
static _Thread_local bool overlaps; /* on the device last claimed */

/* Two parcels of page-locked memory, kept for the life of the process. */
static char *dock;
static pthread_mutex_t dock_lock = PTHREAD_MUTEX_INITIALIZER;

void spk_cuda_set_stream(void *new_stream)
{
    stream = new_stream;
}

bool spki_cuda_proceeds(spk_status so_far)
{
    return so_far == SPK_OK;
}

spk_status spki_cuda_status(int error, const char *doing)
{
    if (error == cudaSuccess)
        return SPK_OK;
    (void)cudaGetLastError(); /* or the caller's next check would find it again */
    if (error == cudaErrorMemoryAllocation)
        return SPKI_FAIL(SPK_OUT_OF_MEMORY,
                         "out of memory on the GPU while %s: free some, or choose the CPU", doing);
    return SPKI_FAIL(SPK_DEVICE_ERROR, "the GPU failed while %s: %s (%s)", doing,
                     cudaGetErrorString(error), cudaGetErrorName(error));
}

static spk_status explain_absence(cudaError_t error)
{
    int driver = 0;
    (void)cudaDriverGetVersion(&driver);
    (void)cudaGetLastError();
    if (driver == 0)
        return SPKI_FAIL(SPK_UNSUPPORTED, "no GPU can be used: there is no NVIDIA driver");
    if (error == cudaErrorInsufficientDriver)
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "no GPU can be used: the driver is for CUDA %d.%d, and this library was "
                         "built with %d.%d; update the one, or build with an older toolkit",
                         driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                         CUDART_VERSION % 1000 / 10);
    return SPKI_FAIL(SPK_UNSUPPORTED, "no GPU can be used: %s%s", cudaGetErrorString(error),
                     error == cudaErrorNoKernelImageForDevice
                         ? "; configure again with this GPU in CUDA_ARCHS"
                         : "");
}

spk_status spki_cuda_open(char model[SPKI_MODEL_ROOM])
{
    int device;
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDevice(&device);
    if (error == cudaSuccess)
        error = cudaGetDeviceProperties(&properties, device);
    if (error == cudaSuccess)
        error = spki_probe_kernels(&overlaps);
    if (error == cudaSuccess && !dock)
        error = cudaHostAlloc((void **)&dock, 2 * (size_t)PARCEL, cudaHostAllocPortable);
    if (error != cudaSuccess)
        return explain_absence(error);
    (void)snprintf(model, SPKI_MODEL_ROOM, "%s", properties.name);
    return SPK_OK;
}

void spki_cuda_claim(spk_status *status, int *device)
{
    static _Thread_local int probed = -1;
    int current = 0;
    SPKI_CUDA(status, "finding the current device", cudaGetDevice(&current));
    if (current != probed)
        SPKI_CUDA(status, "loading the kernels", spki_probe_kernels(&overlaps));
    if (*status != SPK_OK)
        return;
    probed = current;
    if (*device < 0)
        *device = current;
    if (*device != current)
        *status = SPKI_FAIL(SPK_INVALID_ARGUMENT,
                            "this handle's data is on GPU %d, but the current one is %d: call "
                            "cudaSetDevice(%d) first",
                            *device, current, *device);
}

spki_launch spki_cuda_launch(int block)
{
    return (spki_launch){stream, block, overlaps};
}

bool spki_cuda_holds(const void *address)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeDevice;
}

void *spki_cuda_alloc(spk_status *status, int64_t count, size_t size)
{
    void *block = NULL;
    SPKI_CUDA(status, "allocating", cudaMalloc(&block, count > 0 ? (size_t)count * size : 1));
    return *status == SPK_OK ? block : NULL;
}

void spki_cuda_free(void *block)
{
    if (block)
        (void)cudaFree(block);
}

void spki_cuda_fill(spk_status *status, void *block, int byte, size_t bytes)
{
    SPKI_CUDA(status, "clearing memory", cudaMemsetAsync(block, byte, bytes, stream));
}

static void start_copy(spk_status *status, void *to, const void *from, size_t bytes)
{
    if (bytes > 0)
        SPKI_CUDA(status, "copying", cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void spki_cuda_wait(spk_status *status)
{
    SPKI_CUDA(status, "running queued work", cudaStreamSynchronize(stream));
}

void spki_cuda_copy(spk_status *status, void *to, const void *from, size_t bytes)
{
    start_copy(status, to, from, bytes);
    spki_cuda_wait(status);
}

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
    int parts;
} parcel;

static void wrap_share(void *context, int part)
{
    const parcel *job = context;
    const spki_range mine = spki_share((int64_t)job->bytes, part, job->parts);
    memcpy(job->to + mine.begin, job->from + mine.begin, (size_t)(mine.end - mine.begin));
}

/* The driver copies pageable memory through a buffer too, but on one thread, which is several times
 * slower than the bus. Here the team fills one parcel while the other travels. */
void spki_cuda_upload(spk_status *status, void *to, const void *from, size_t bytes, int parts)
{
    if (parts < 2 || bytes < PARCEL / 4 || pthread_mutex_trylock(&dock_lock) != 0) {
        spki_cuda_copy(status, to, from, bytes);
        return;
    }
    spki_cuda_wait(status); /* queued work may yet write page-locked or managed memory */
    for (size_t sent = 0; sent < bytes && *status == SPK_OK; sent += PARCEL) {
        parcel job = {dock + sent % (2 * (size_t)PARCEL), (const char *)from + sent,
                      bytes - sent < PARCEL ? bytes - sent : PARCEL,
                      parts < PARCEL / BYTES_FOR_A_THREAD ? parts : PARCEL / BYTES_FOR_A_THREAD};
        spki_for_parts(job.parts, wrap_share, &job);
        spki_cuda_wait(status);
        start_copy(status, (char *)to + sent, job.to, job.bytes);
    }
    spki_cuda_wait(status);
    pthread_mutex_unlock(&dock_lock);
}

/* The default stream cannot be captured, and the caller's may be in use by other threads. */
spki_graph *spki_cuda_record(spk_status *status, int block, spki_launches *launches,
                             const void *context)
{
    static const char doing[] = "recording a graph";
    cudaStream_t own = NULL;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    SPKI_CUDA(status, doing, cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
    SPKI_CUDA(status, doing, cudaStreamBeginCapture(own, cudaStreamCaptureModeThreadLocal));
    if (*status == SPK_OK) {
        spki_launch how = spki_cuda_launch(block);
        how.stream = own;
        launches(status, how, context);
        const cudaError_t ended = cudaStreamEndCapture(own, &graph);
        if (ended != cudaSuccess)
            (void)cudaGetLastError(); /* after a failed launch, nothing else would clear it */
        SPKI_CUDA(status, doing, ended);
    }
    SPKI_CUDA(status, doing, cudaGraphInstantiateWithFlags(&ready, graph, 0));
    if (graph)
        (void)cudaGraphDestroy(graph);
    if (own)
        (void)cudaStreamDestroy(own);
    return (spki_graph *)ready;
}

void spki_cuda_replay(spk_status *status, spki_graph *graph)
{
    SPKI_CUDA(status, "launching a graph", cudaGraphLaunch((cudaGraphExec_t)graph, stream));
}

void spki_cuda_discard(spki_graph *graph)
{
    if (graph)
        (void)cudaGraphExecDestroy((cudaGraphExec_t)graph);
}
