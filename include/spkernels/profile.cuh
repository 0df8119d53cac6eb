/* What spk translate puts around a CUDA launch in an exprof region. It needs C++14.
 *
 * A kernel is known only to the runtime that its own file is linked with, and that file's flags say
 * which stream is the default. So all of this is compiled there, and is private to it. */
#ifndef SPKERNELS_PROFILE_CUH
#define SPKERNELS_PROFILE_CUH

#include <cuda_runtime.h>
#include <math.h>
#include <new>
#include <type_traits>
#include <utility>

#include "spkernels/profile.h"

namespace spk_profile_cuda
{
namespace
{

/* ---- Which kernel a launch chooses. C++ can call a name without giving its address, so this
 * looks for the overload or instance whose parameters have the arguments' types. ---- */

template <class... T> struct types {
};
struct unknown_types {
};

template <class... Argument> types<Argument...> types_of(Argument...)
{
    return {};
}

template <class... Parameter> struct with_parameters {
    const void *operator()(void (*kernel)(Parameter...)) const
    {
        return reinterpret_cast<const void *>(kernel);
    }
};

struct sole_function {
    template <class Function> const void *operator()(Function *kernel) const
    {
        return reinterpret_cast<const void *>(kernel);
    }
};

/* `Name` is a generic lambda that gives the kernel's name to one of the two above. */
template <class Name, class Pick> auto picked(Name name, Pick pick, int) -> decltype(name(pick))
{
    return name(pick);
}

template <class Name, class Pick> const void *picked(Name, Pick, long)
{
    return nullptr;
}

template <class Name, class Pick, class = void> struct fits : std::false_type {
};
template <class Name, class Pick>
struct fits<Name, Pick, decltype(void(std::declval<Name>()(Pick())))> : std::true_type {
};

/* Tries each pointer as it is and then as a pointer to const, which is the order that a call
 * prefers. That doubles the search, so it is done for the first `spare` only. */
template <class Name, int spare, class Settled, class Rest, class = void> struct search {
    using found = void;
};

template <class Name, int spare, class... Settled>
struct search<Name, spare, types<Settled...>, types<>> {
    using pick = with_parameters<Settled...>;
    using found = std::conditional_t<fits<Name, pick>::value, pick, void>;
};

template <class T> constexpr bool may_gain_const(int spare)
{
    return spare > 0 && std::is_pointer<T>::value &&
           !std::is_const<std::remove_pointer_t<T>>::value;
}

template <class Name, int spare, class... Settled, class Next, class... Rest>
struct search<Name, spare, types<Settled...>, types<Next, Rest...>,
              std::enable_if_t<!may_gain_const<Next>(spare)>>
    : search<Name, spare, types<Settled..., Next>, types<Rest...>> {
};

template <class Name, int spare, class... Settled, class Next, class... Rest>
struct search<Name, spare, types<Settled...>, types<Next, Rest...>,
              std::enable_if_t<may_gain_const<Next>(spare)>> {
    template <class T> using with = search<Name, spare - 1, types<Settled..., T>, types<Rest...>>;
    using found =
        typename std::conditional_t<std::is_void<typename with<Next>::found>::value,
                                    with<const std::remove_pointer_t<Next> *>, with<Next>>::found;
};

/* NULL if it cannot be told. */
template <class Arguments, class Name> const void *kernel_for(Name name)
{
    constexpr int pointers = 6;
    using found = typename search<Name, pointers, types<>, Arguments>::found;
    return picked(name, std::conditional_t<std::is_void<found>::value, sole_function, found>(), 0);
}

/* ---- Timing ---- */

/* Around calls that the program must not notice. They are made only if `is_clear`, since a failure
 * would replace the program's own error. In relaxed mode they invalidate no graph's capture. */
struct discretion {
    const bool is_clear = cudaPeekAtLastError() == cudaSuccess;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    const bool may_call = is_clear && cudaThreadExchangeStreamCaptureMode(&mode) == cudaSuccess;

    ~discretion()
    {
        if (may_call)
            (void)cudaThreadExchangeStreamCaptureMode(&mode);
        if (is_clear)
            (void)cudaGetLastError();
    }
};

struct events {
    cudaEvent_t start = nullptr, stop = nullptr;

    ~events()
    {
        if (start)
            (void)cudaEventDestroy(start);
        if (stop)
            (void)cudaEventDestroy(stop);
    }
};

/* An spk_profile_timer. */
inline int read_events(void *data, int wait, double *seconds)
{
    events *pair = static_cast<events *>(data);
    const discretion quiet;
    cudaError_t status = cudaErrorNotReady;
    if (quiet.may_call)
        status = wait ? cudaEventSynchronize(pair->stop) : cudaEventQuery(pair->stop);
    if (status == cudaErrorNotReady && !wait)
        return 0;
    float milliseconds = 0;
    if (status == cudaSuccess)
        status = cudaEventElapsedTime(&milliseconds, pair->start, pair->stop);
    *seconds = status == cudaSuccess ? static_cast<double>(milliseconds) / 1e3 : nan("");
    delete pair;
    return 1;
}

struct shape {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
};

inline shape shape_of(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = nullptr)
{
    return {grid, block, shared, stream};
}

/* The share of a multiprocessor's warps that the kernel's blocks can fill. */
inline double occupancy_of(const void *kernel, const shape &s)
{
    const int threads = static_cast<int>(s.block.x * s.block.y * s.block.z);
    int device = 0, warp = 0, most = 0, blocks = 0;
    if (cudaGetDevice(&device) != cudaSuccess ||
        cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device) != cudaSuccess ||
        cudaDeviceGetAttribute(&most, cudaDevAttrMaxThreadsPerMultiProcessor, device) !=
            cudaSuccess ||
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, s.shared) !=
            cudaSuccess)
        return nan("");
    const int warps = (threads + warp - 1) / warp;
    return static_cast<double>(blocks * warps * warp) / most;
}

/* Made just before a launch, and told of it by launched(). */
class watch
{
  public:
    watch(const shape &s, const void *kernel) : stream(s.stream)
    {
        if (!spk_profile_is_on())
            return;
        const discretion quiet;
        cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
        if (!quiet.may_call || cudaStreamIsCapturing(stream, &capture) != cudaSuccess ||
            capture != cudaStreamCaptureStatusNone)
            return;
        describe(s, kernel); /* first, since it may load the kernel, which takes long */
        pair = new (std::nothrow) events;
        if (pair && (cudaEventCreate(&pair->start) != cudaSuccess ||
                     cudaEventCreate(&pair->stop) != cudaSuccess ||
                     cudaEventRecord(pair->start, stream) != cudaSuccess))
            give_up();
    }

    watch(const watch &) = delete;
    watch &operator=(const watch &) = delete;

    /* There are still events if one of the launch's arguments threw. */
    ~watch()
    {
        give_up();
    }

    void launched()
    {
        if (pair) {
            const discretion quiet;
            if (!quiet.may_call || cudaEventRecord(pair->stop, stream) != cudaSuccess)
                give_up();
        }
        spk_profile_launch(pair ? read_events : nullptr, pair, &resources);
        pair = nullptr;
    }

  private:
    void describe(const shape &s, const void *kernel)
    {
        resources.dynamic_shared_bytes = static_cast<double>(s.shared);
        cudaFuncAttributes attributes;
        if (!kernel || cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess)
            return;
        resources.registers = attributes.numRegs;
        resources.static_shared_bytes = static_cast<double>(attributes.sharedSizeBytes);
        resources.occupancy = occupancy_of(kernel, s);
    }

    void give_up()
    {
        delete pair;
        pair = nullptr;
    }

    cudaStream_t stream;
    events *pair = nullptr;
    spk_profile_resources resources = {nan(""), nan(""), nan(""), nan("")};
};

} // namespace
} // namespace spk_profile_cuda

#endif
