/* The three published forms of Himeno's loop. They differ only in what they tell the compiler, and
 * leave the vectorising to it. */
#include "kernels/jacobi/formula.h"
#include "kernels/jacobi/jacobi.h"
#include "kernels/simd.h"

#define MULTIPLY_ADD(x, y, z) ((x) * (y) + (z))

/* These are pointers to arrays, which take no room on the stack. */
#pragma GCC diagnostic ignored "-Wvla"

/* Before C23, no conversion from a pointer to const reaches a pointer to an array cleanly. */
static void *without_const(const float *x)
{
    const union {
        const float *with;
        void *without;
    } pointer = {x};
    return pointer.without;
}

static void by_arrays(const spki_jacobi_grid *g, const spki_jacobi_patch *patch)
{
    typedef float plane[g->nj][g->nk];
    plane *p = without_const(patch->from);
    float(*to)[g->nk] = (void *)patch->to;
#define C(name) ((plane *)without_const(g->coefficient[name]))[patch->i][j][k]
#define P(di, dj, dk) p[di][j + (dj)][k + (dk)]
    float *changes = patch->changes;
    for (int64_t j = patch->j; j < patch->j + patch->rows; j++)
        for (int64_t k = patch->k; k < patch->k + patch->columns; k++) {
            const float change = JACOBI_CHANGE(MULTIPLY_ADD, C, P);
            to[j][k] = P(0, 0, 0) + g->omega * change;
            if (changes)
                *changes++ = JACOBI_CHECKED(change, to[j][k]);
        }
#undef C
#undef P
}

INLINE void sweep_rows(const spki_jacobi_grid *g, const spki_jacobi_patch *patch, float *to,
                       float *changes)
{
    const int64_t stride = patch->stride, nk = g->nk, columns = patch->columns;
    for (int64_t row = 0; row < patch->rows; row++) {
        const int64_t start = (patch->j + row) * nk + patch->k;
        const float *p = patch->from + start;
#define C(name) g->coefficient[name][patch->i * stride + start + k]
#define P(di, dj, dk) p[stride * (di) + nk * (dj) + k + (dk)]
        for (int64_t k = 0; k < columns; k++) {
            const float change = JACOBI_CHANGE(MULTIPLY_ADD, C, P);
            to[start + k] = P(0, 0, 0) + g->omega * change;
            if (changes)
                changes[row * columns + k] = JACOBI_CHECKED(change, to[start + k]);
        }
    }
}

static void by_pointers(const spki_jacobi_grid *g, const spki_jacobi_patch *patch)
{
    sweep_rows(g, patch, patch->to, patch->changes);
}

/* Compilers heed `restrict` on a function's parameters, and may forget it when they inline. */
__attribute__((noinline)) static void sweep_unaliased_rows(const spki_jacobi_grid *g,
                                                           const spki_jacobi_patch *patch,
                                                           float *restrict to,
                                                           float *restrict changes)
{
    if (changes)
        sweep_rows(g, patch, to, changes);
    else
        sweep_rows(g, patch, to, NULL);
}

static void by_restrict_pointers(const spki_jacobi_grid *g, const spki_jacobi_patch *patch)
{
    sweep_unaliased_rows(g, patch, patch->to, patch->changes);
}

const spki_jacobi_forms SPKI_KERNELS(spki_jacobi_forms) = {by_arrays, by_pointers,
                                                           by_restrict_pointers};
