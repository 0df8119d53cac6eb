/* One thread's share of a Jacobi sweep.
 *
 * Threads are numbered along a plane as it lies in memory, so a warp reads and writes 32 adjacent
 * values whatever the length of a row. Those on the faces copy p: a sweep then writes whole cache
 * lines, and needs nothing of the array that it writes to.
 */
#ifndef SPKI_KERNELS_CUDA_JACOBI_POINTS_H
#define SPKI_KERNELS_CUDA_JACOBI_POINTS_H

#include <math.h>

#include "kernels/cuda/thread.h"
#include "kernels/jacobi/formula.h"
#include "kernels/jacobi/jacobi.h"

typedef enum { SPKI_JACOBI_MARCHING, SPKI_JACOBI_PLAIN, SPKI_JACOBI_KINDS } spki_jacobi_kind;

typedef struct {
    int64_t ni, nj, nk; /* each at least 3 */
    int64_t planes;     /* of the interior, that a marching thread takes */
    int64_t threads;    /* nj nk for each such stretch; of the plain kind, for each plane */
    const float *coefficient[SPKI_COEFFICIENTS];
    const float *from;
    float *to; /* overlaps no other array */
    float omega;
} spki_device_sweep;

/* A coefficient is used once in a sweep, and must not push p out of the caches. */
#ifdef __CUDACC__
#define JACOBI_READ_ONCE __ldcs
#define JACOBI_READ_OFTEN __ldg
#else
#define JACOBI_READ_ONCE(address) (*(address))
#define JACOBI_READ_OFTEN(address) (*(address))
#endif

#define JACOBI_COEFFICIENT(name) JACOBI_READ_ONCE(s->coefficient[name] + at)

SPKI_THREAD double spki_jacobi_squared(float change, float next)
{
    const double checked = (double)JACOBI_CHECKED(change, next);
    return checked * checked;
}

SPKI_THREAD bool spki_jacobi_on_rim(const spki_device_sweep *s, int64_t in_plane)
{
    const int64_t j = in_plane / s->nk, k = in_plane - j * s->nk;
    return j == 0 || j == s->nj - 1 || k == 0 || k == s->nk - 1;
}

/* A point to a thread, with all 19 values of p from the caches. */
SPKI_THREAD double spki_jacobi_plain(const spki_device_sweep *s, int64_t at)
{
    const int64_t plane = s->nj * s->nk, i = at / plane;
    if (i == 0 || i == s->ni - 1 || spki_jacobi_on_rim(s, at - i * plane)) {
        s->to[at] = s->from[at];
        return 0;
    }
#define P(di, dj, dk) JACOBI_READ_OFTEN(s->from + at + plane * (di) + s->nk * (dj) + (dk))
    const float change = JACOBI_CHANGE(fmaf, JACOBI_COEFFICIENT, P);
    const float next = fmaf(s->omega, change, P(0, 0, 0));
#undef P
    s->to[at] = next;
    return spki_jacobi_squared(change, next);
}

typedef struct {
    float value[3][3];
} spki_jacobi_square;

SPKI_THREAD spki_jacobi_square spki_jacobi_square_at(const spki_device_sweep *s, int64_t at)
{
    spki_jacobi_square square;
    SPKI_UNROLLED
    for (int n = 0; n < 9; n++)
        square.value[n / 3][n % 3] =
            JACOBI_READ_OFTEN(s->from + at + (n / 3 - 1) * s->nk + (n % 3 - 1));
    return square;
}

/* A thread moves along i with three squares of p in registers, and reads ten values a point. */
SPKI_THREAD double spki_jacobi_march(const spki_device_sweep *s, int64_t thread)
{
    const int64_t plane = s->nj * s->nk, stretch = thread / plane;
    const int64_t in_plane = thread - stretch * plane;
    const int64_t far_face = (s->ni - 1) * plane + in_plane;
    const int64_t begin = (1 + stretch * s->planes) * plane + in_plane;
    const int64_t end = begin + s->planes * plane < far_face ? begin + s->planes * plane : far_face;
    if (stretch == 0)
        s->to[in_plane] = s->from[in_plane];
    if (end == far_face)
        s->to[far_face] = s->from[far_face];

    /* A thread on the rim keeps in step with its warp, so that their stores are one. Its square
     * would leave the grid, and it reads that of the plane's first interior point instead. */
    const bool on_rim = spki_jacobi_on_rim(s, in_plane);
    const int64_t shift = on_rim ? s->nk + 1 - in_plane : 0;
    spki_jacobi_square p[3];
    p[1] = spki_jacobi_square_at(s, begin + shift - plane);
    p[2] = spki_jacobi_square_at(s, begin + shift);
    double sum = 0;
    for (int64_t at = begin; at < end; at += plane) {
        p[0] = p[1];
        p[1] = p[2];
        p[2] = spki_jacobi_square_at(s, at + shift + plane);
#define P(di, dj, dk) p[1 + (di)].value[1 + (dj)][1 + (dk)]
        const float old = JACOBI_READ_OFTEN(s->from + at);
        const float change = JACOBI_CHANGE(fmaf, JACOBI_COEFFICIENT, P);
#undef P
        const float next = fmaf(s->omega, change, old);
        s->to[at] = on_rim ? old : next;
        sum += on_rim ? 0 : spki_jacobi_squared(change, next);
    }
    return sum;
}

/* Returns the sum of ss^2 over the thread's points. */
SPKI_THREAD double spki_jacobi_share(spki_jacobi_kind kind, const spki_device_sweep *s,
                                     int64_t thread)
{
    return kind == SPKI_JACOBI_PLAIN ? spki_jacobi_plain(s, thread) : spki_jacobi_march(s, thread);
}

#endif
