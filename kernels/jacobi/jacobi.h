/* One Jacobi sweep over a patch of one plane. formula.h has the mathematics. */
#ifndef SPKI_KERNELS_JACOBI_H
#define SPKI_KERNELS_JACOBI_H

#include <stdint.h>

#include "kernels/isa.h"

enum {
    SPKI_A0,
    SPKI_A1,
    SPKI_A2,
    SPKI_A3,
    SPKI_B0,
    SPKI_B1,
    SPKI_B2,
    SPKI_C0,
    SPKI_C1,
    SPKI_C2,
    SPKI_BND,
    SPKI_SOURCE,
    SPKI_COEFFICIENTS
};

enum { SPKI_LINE_FLOATS = 16 }; /* in a cache line, and in the widest vector */

typedef struct {
    int64_t nj, nk;
    const float *coefficient[SPKI_COEFFICIENTS];
    float omega;
    int32_t lane_k[SPKI_LINE_FLOATS]; /* lane mod nk */
} spki_jacobi_grid;

/* A thread's copy of the coefficients for a stretch of one plane, interleaved vector by vector.
 * Twelve arrays whose planes are a power of two apart would compete for a few sets of each cache.
 *
 * It grows downwards from where it was begun, as a skewed tile's rows do, and is begun afresh by a
 * patch that does not continue it. It starts with `plane` at zero. */
typedef struct {
    float *values; /* aligned to a cache line */
    int64_t room;  /* in points */
    int64_t plane, begin, end;
} spki_jacobi_window;

/* Rows j to j + rows - 1 of plane i, all interior, and in each the points k to k + columns - 1. */
typedef struct {
    int64_t i, j, k, rows, columns;
    const float *from;          /* the old plane i */
    int64_t stride;             /* from it to the next */
    float *to;                  /* the new plane i, in another array */
    float *changes;             /* unless NULL, receives rows x columns values of ss */
    spki_jacobi_window *window; /* may be NULL; otherwise it has room for the patch */
} spki_jacobi_patch;

typedef void spki_jacobi_kernel(const spki_jacobi_grid *grid, const spki_jacobi_patch *patch);

/* These take interior points alone, from an array with no padding, and use no window. */
typedef struct {
    spki_jacobi_kernel *array, *pointer, *restricted;
} spki_jacobi_forms;

typedef struct {
    /* A patch may include the ends of its rows, which are copied and have an ss of zero. It is
     * fastest if every array is aligned as `from` is. */
    spki_jacobi_kernel *sweep;

    /* In double, and in an order that the count alone decides. */
    double (*sum_of_squares)(const float *x, int64_t count);
} spki_jacobi_vectors;

#define SPKI_DECLARE_JACOBI(unused, isa)                                     \
    extern const spki_jacobi_forms SPKI_JOIN(spki_jacobi_forms_single, isa); \
    extern const spki_jacobi_vectors SPKI_JOIN(spki_jacobi_vectors_single, isa);
SPKI_EACH_ISA(SPKI_DECLARE_JACOBI, )

#endif
