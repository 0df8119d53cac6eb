#include "bench/gpu/updates.h"

constexpr int BLOCK = 256;

static __global__ void new_direction(int n, const double *rho, const double *last_rho,
                                     const double *z, double *p)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        p[i] = last_rho ? z[i] + *rho / *last_rho * p[i] : z[i];
}

static __global__ void take_step(int n, const double *rho, const double *curvature, const double *p,
                                 const double *q, double *x, double *r)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= n)
        return;
    const double alpha = *rho / *curvature;
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
}

void bench_new_direction(cudaStream_t stream, int n, const double *rho, const double *last_rho,
                         const double *z, double *p)
{
    new_direction<<<(n + BLOCK - 1) / BLOCK, BLOCK, 0, stream>>>(n, rho, last_rho, z, p);
}

void bench_take_step(cudaStream_t stream, int n, const double *rho, const double *curvature,
                     const double *p, const double *q, double *x, double *r)
{
    take_step<<<(n + BLOCK - 1) / BLOCK, BLOCK, 0, stream>>>(n, rho, curvature, p, q, x, r);
}
