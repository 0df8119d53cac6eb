/* Starting a Jacobi sweep, by the rules of launch.h. */
#ifndef SPKI_KERNELS_CUDA_JACOBI_H
#define SPKI_KERNELS_CUDA_JACOBI_H

#include "kernels/cuda/jacobi_points.h"
#include "kernels/cuda/launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The blocks take the sweep's threads in turns, so any number of them will do. Unless `sums` is
 * NULL, each leaves its sum of ss^2 there. */
int spki_launch_jacobi(spki_launch how, int blocks, spki_jacobi_kind kind,
                       const spki_device_sweep *sweep, double *sums);

#ifdef __cplusplus
}
#endif

#endif
