/* What lets one thread's arithmetic compile both as CUDA C++ and as C, where it is tested. */
#ifndef SPKI_KERNELS_CUDA_THREAD_H
#define SPKI_KERNELS_CUDA_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SPKI_THREAD static __device__ __forceinline__
#define SPKI_UNROLLED _Pragma("unroll")
#define SPKI_COUNT_BITS __popc
#else
#define SPKI_THREAD static inline
#define SPKI_UNROLLED
#define SPKI_COUNT_BITS __builtin_popcount
#endif

/* A slice is the work of one warp. */
enum { SPKI_WARP = 32 };

/* A kernel may start before the one ahead of it has ended, and this waits for that end. Until then
 * a thread may read only what no kernel writes. */
SPKI_THREAD void spki_await_predecessor(void)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

/* How many of the lanes in `mask` come before this one. */
SPKI_THREAD uint32_t spki_lanes_before(uint32_t mask, int lane)
{
    return (uint32_t)SPKI_COUNT_BITS(mask & ((1U << lane) - 1));
}

#endif
