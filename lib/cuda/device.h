/* What this library hands the core, and what its operations share. */
#ifndef SPKI_CUDA_DEVICE_H
#define SPKI_CUDA_DEVICE_H

#include "lib/cuda/runtime.h"
#include "lib/iccg/offload.h"
#include "lib/jacobi/offload.h"
#include "lib/sparse/offload.h"

extern const spki_device_spmv spki_cuda_spmv;
extern const spki_device_iccg spki_cuda_iccg;
extern const spki_device_jacobi spki_cuda_jacobi;
extern const struct spki_device_wave spki_cuda_wave;

spk_status spki_cuda_accepts(const iccg_options *options);
void spki_cuda_fill_in(iccg_options *options);

/* The parameter "block": the threads in a block, from a pin or a record, or else `*block` as it
 * is. */
spk_status spki_look_up_block(const spki_key *key, int *block);

#endif
