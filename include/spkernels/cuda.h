/* SpMV, ICCG and stencils on an NVIDIA GPU. Link with -lspkernels_cuda -lspkernels.
 *
 * Once the GPU is enabled, the vectors of spk_spmv(), iccg_solve(), iccg_run(), iccg_run_many() and
 * iccg_precondition() may be in the host's memory or the device's, and so may a matrix's arrays.
 * So may each array of spk_jacobi_sweep(), of a wave's model, and of spk_wave_set(),
 * spk_wave_get() and spk_wave_get_trace(). A handle belongs to the CUDA device that was current
 * when it first used one.
 */
#ifndef SPKERNELS_CUDA_H
#define SPKERNELS_CUDA_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes SPK_DEVICE_GPU and the "gpu-" variants available to the whole process. With no GPU or no
 * driver it returns SPK_UNSUPPORTED, spk_last_error() says why, and all else works on the CPU. */
spk_status spk_cuda_enable(void);

/* The cudaStream_t on which this thread's calls queue their work; NULL, at first, is the default
 * stream. A product whose x and y are both on the device returns once it is queued. Every other
 * call returns once it is done. */
void spk_cuda_set_stream(void *stream);

#ifdef __cplusplus
}
#endif

#endif
