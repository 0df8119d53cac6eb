/* Himeno's loop as one would write it with care: OpenMP, restrict pointers, a vectorised sum, and a
 * copy back after each sweep. It shares no code with the library, whose answers it checks. */
#include "bench/runners/himeno.h"

#include <stdint.h>
#include <string.h>

static float sweep_row(const spk_jacobi_stencil *s, int64_t at, const float *restrict p,
                       float *restrict work)
{
    const int64_t y = s->nk, x = s->nj * y;
    const float *restrict a0 = s->a[0], *restrict a1 = s->a[1], *restrict a2 = s->a[2];
    const float *restrict b0 = s->b[0], *restrict b1 = s->b[1], *restrict b2 = s->b[2];
    const float *restrict c0 = s->c[0], *restrict c1 = s->c[1], *restrict c2 = s->c[2];
    const float *restrict a3 = s->a[3], *restrict bnd = s->bnd, *restrict source = s->source;
    const float omega = s->omega;
    float gosa = 0;
#pragma omp simd reduction(+ : gosa)
    for (int64_t n = at + 1; n < at + y - 1; n++) {
        const float sum = a0[n] * p[n + x] + a1[n] * p[n + y] + a2[n] * p[n + 1] +
                          b0[n] * (p[n + x + y] - p[n + x - y] - p[n - x + y] + p[n - x - y]) +
                          b1[n] * (p[n + y + 1] - p[n - y + 1] - p[n + y - 1] + p[n - y - 1]) +
                          b2[n] * (p[n + x + 1] - p[n - x + 1] - p[n + x - 1] + p[n - x - 1]) +
                          c0[n] * p[n - x] + c1[n] * p[n - y] + c2[n] * p[n - 1] + source[n];
        const float ss = (sum * a3[n] - p[n]) * bnd[n];
        gosa += ss * ss;
        work[n] = p[n] + omega * ss;
    }
    return gosa;
}

double bench_sweep_and_copy(const spk_jacobi_stencil *s, float *p, float *work, int sweeps)
{
    const int64_t ni = s->ni, nj = s->nj, nk = s->nk;
    double gosa = 0;
#pragma omp parallel
    for (int sweep = 0; sweep < sweeps; sweep++) {
        double mine = 0;
#pragma omp for collapse(2) schedule(static)
        for (int64_t i = 1; i < ni - 1; i++)
            for (int64_t j = 1; j < nj - 1; j++)
                mine += sweep_row(s, (i * nj + j) * nk, p, work);
#pragma omp for collapse(2) schedule(static)
        for (int64_t i = 1; i < ni - 1; i++)
            for (int64_t j = 1; j < nj - 1; j++)
                memcpy(p + (i * nj + j) * nk + 1, work + (i * nj + j) * nk + 1,
                       (size_t)(nk - 2) * sizeof *p);
        if (sweep == sweeps - 1) {
#pragma omp atomic
            gosa += mine;
        }
    }
    return gosa;
}
