/* The peer's vector updates, fused and with their scalars on the device, as cuBLAS's cannot be. */
#ifndef BENCH_GPU_UPDATES_H
#define BENCH_GPU_UPDATES_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* p = z + (rho / last_rho) p, or z if last_rho is NULL. */
void bench_new_direction(cudaStream_t stream, int n, const double *rho, const double *last_rho,
                         const double *z, double *p);

/* x += (rho / curvature) p, r -= (rho / curvature) q */
void bench_take_step(cudaStream_t stream, int n, const double *rho, const double *curvature,
                     const double *p, const double *q, double *x, double *r);

#ifdef __cplusplus
}
#endif

#endif
