/* The GPU, in a build that may have no CUDA. */
#ifndef SPK_CLI_GPU_H
#define SPK_CLI_GPU_H

#include "lib/core/status.h"
#include "spkernels/cuda.h"

static inline spk_status enable_gpu(void)
{
#ifdef SPKI_HAVE_CUDA
    return spk_cuda_enable();
#else
    return SPKI_FAIL(SPK_UNSUPPORTED,
                     "no GPU can be used: this build was made without --with-cuda");
#endif
}

#endif
