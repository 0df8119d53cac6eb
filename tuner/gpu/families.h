/* Tuning the GPU. In each family the default is the CPU, so a record chooses the GPU only at sizes
 * where its answers were checked and it won with all transfers counted. */
#ifndef SPKI_TUNER_GPU_FAMILIES_H
#define SPKI_TUNER_GPU_FAMILIES_H

#include "tuner/family.h"

/* The GPU must be enabled. */
extern const spki_family spki_gpu_spmv_family, spki_gpu_resident_spmv_family, spki_gpu_iccg_family;
extern const spki_family spki_gpu_jacobi_family, spki_gpu_resident_jacobi_family;

/* Declines a candidate that tunes the GPU's parameters but does not choose the GPU. */
spk_status spki_refuse_if_gpu_lost(const char *choices);

spk_status spki_offer_blocks(spki_region *region);

#endif
