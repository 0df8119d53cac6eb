/* The contract of the fused passes that make up a CG iteration.
 *
 * The system is scaled so that the preconditioner is (I + L)(I + U), with U the transpose of L.
 * Vectors are of the kernel's precision, hold zero at padding, and are finite throughout, since
 * padding multiplies them by zero. A pass covers whole slices.
 */
#ifndef SPKI_KERNELS_PASSES_H
#define SPKI_KERNELS_PASSES_H

#include <stdalign.h>
#include <stdbool.h>

#include "kernels/isa.h"
#include "kernels/sparse.h"

typedef enum {
    /* The plain form. */
    SPKI_PLAIN_DIRECTION, /* backward: t = (I + U)^-1 t, p = t + beta p */
    SPKI_PLAIN_PRODUCT,   /* t = A p; sums p.t and p.r */
    SPKI_PLAIN_UPDATE,    /* forward: x += alpha p, r -= alpha t, t = (I + L)^-1 r; t.t and |r|^2 */

    /* Eisenstat's, where A = (I + L) + (I + U) + K for a diagonal K. CG runs on
     * (I + L)^-1 A (I + U)^-1, whose product with p is t + (I + L)^-1 (p + K t). */
    SPKI_EISENSTAT_DIRECTION, /* backward: p = r + beta p, t = (I + U)^-1 p; t.(A t) and p.r */
    SPKI_EISENSTAT_UPDATE,    /* forward: x += alpha t, r -= alpha (the product); r.r */
    SPKI_EISENSTAT_MEASURE,   /* the same, and |(I + L) r|^2 */
    SPKI_PASSES
} spki_pass_kind;

static inline bool spki_is_backward(spki_pass_kind kind)
{
    return kind == SPKI_PLAIN_DIRECTION || kind == SPKI_EISENSTAT_DIRECTION;
}

typedef struct {
    int columns;
    void *r[SPKI_MAX_COLUMNS], *p[SPKI_MAX_COLUMNS], *t[SPKI_MAX_COLUMNS], *x[SPKI_MAX_COLUMNS];
    double coefficient[SPKI_MAX_COLUMNS]; /* alpha or beta */
    const void *excess;                   /* K */
    const void *weight;                   /* undoes the scaling in a norm written |.| above */
} spki_pass;

/* The two sums of a pass for each column. A kernel adds to them. */
typedef struct {
    alignas(64) double of[SPKI_MAX_COLUMNS][2];
} spki_sums;

/* `matrix` is positions [begin, end) of L, U or A; U is packed last slice first. */
typedef void spki_pass_kernel(const spki_pass *pass, spki_stream matrix, int32_t begin, int32_t end,
                              spki_sums *sums);

typedef struct {
    int lanes;
    spki_pass_kernel *run[SPKI_STORAGES][SPKI_PASSES];
} spki_pass_kernels;

#define SPKI_DECLARE_PASSES(name, isa) extern const spki_pass_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_PASSES, spki_passes)
SPKI_EACH_ISA(SPKI_DECLARE_PASSES, spki_passes_single)

#endif
