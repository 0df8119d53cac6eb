/* C = alpha A B + beta C on one thread, in either precision.
 *
 * The method is Goto and van de Geijn's: cache blocks around a register tile. Here the tile takes
 * strides, so one body serves packed and unpacked operands alike.
 *
 * Every kernel requires m, n, k > 0. None reads outside an operand, nor C if beta is zero.
 */
#ifndef SPKI_KERNELS_GEMM_H
#define SPKI_KERNELS_GEMM_H

#include <stdbool.h>
#include <stdint.h>

#include "kernels/isa.h"

/* A(i, p) is a[i a_row + p a_col], and likewise B and C. One step of each matrix is 1. */
typedef struct {
    int64_t m, n, k;
    int64_t a_row, a_col, b_row, b_col, c_row, c_col;
    double alpha, beta;
} spki_product;

/* Updates `rows` rows of C, and as many columns as the kernel is wide. */
typedef void spki_gemm_kernel(const spki_product *p, const void *a, const void *b, void *c,
                              int64_t rows);

typedef enum {
    SPKI_GEMM_TILE, /* vectors run down the columns of A */
    SPKI_GEMM_DOTS, /* vectors run along k, in both A and B */
    SPKI_GEMM_LOOP  /* no vectors */
} spki_gemm_form;

typedef struct {
    const char *name;
    spki_gemm_form form;
    int rows, cols; /* of C in registers */
    spki_gemm_kernel *kernel;
} spki_gemm_variant;

/* An operand is packed if it is asked for, or if the variant cannot read it where it lies. */
typedef struct {
    const spki_gemm_variant *variant;
    bool pack_a, pack_b;
    bool c_is_far; /* it outgrows every cache */
    int64_t mc, nc, kc;
} spki_gemm_blocking;

/* A small product needs no blocks or threads, and packs A on the stack. */
enum { SPKI_GEMM_SMALL = 56, SPKI_GEMM_SMALL_A = 4096, SPKI_GEMM_MOST_LANES = 16 };

/* No size may be negative. */
static inline bool spki_gemm_is_small(const spki_product *p)
{
    if (__builtin_expect((p->m | p->n | p->k) < 32, 1))
        return true;
    return (p->m + SPKI_GEMM_MOST_LANES) * p->k <= SPKI_GEMM_SMALL_A &&
           (p->m + p->k) * p->n <= 4 * SPKI_GEMM_SMALL_A &&
           p->m * p->n * p->k <= SPKI_GEMM_SMALL * SPKI_GEMM_SMALL * SPKI_GEMM_SMALL;
}

/* Whether inner products beat the tile. Counted in vector operations for each row of C: they pay
 * for a sum across the lanes, and the tile for idle lanes and for transposing A. */
static inline bool spki_gemm_suits_dots(const spki_product *p, int64_t lanes)
{
    enum { SUM_ACROSS = 12, TRANSPOSE = 8 };
    if (p->k < lanes || (2 * p->m > lanes && p->a_col != 1))
        return false;
    const double m = (double)p->m, n = (double)p->n, k = (double)p->k, per_lane = 1 / (double)lanes;
    const double vectors = (double)((p->m + lanes - 1) & -lanes) * per_lane;
    const double gather_a = p->a_col != 1 ? 2 * m * k : 0, gather_b = p->b_row != 1 ? 2 * n * k : 0;
    const double dots = m * n * (1.25 * k * per_lane + SUM_ACROSS) + gather_a + gather_b;
    return dots < vectors * k * ((n > 3 ? n : 3) + (p->a_row != 1 ? TRANSPOSE : 0));
}

/* A small product has no room to pack B, and with a short k no time to weigh the costs. */
static inline bool spki_gemm_small_suits_dots(const spki_product *p, int64_t lanes)
{
    return p->k >= 2 * lanes && p->b_row == 1 && spki_gemm_suits_dots(p, lanes);
}

typedef struct {
    int bytes, lanes;
    const spki_gemm_variant *(*variant)(int index); /* NULL past the last */
    const spki_gemm_variant *(*tile_for)(int64_t m, int64_t n);
    const spki_gemm_variant *dots, *shallow; /* the latter prefetches nothing */

    /* Any small product with c_row = 1, and the shortest way to one such product. */
    spki_gemm_kernel *small;
    spki_gemm_kernel *(*shortcut)(const spki_product *p);

    int64_t (*workspace_bytes)(const spki_product *p, const spki_gemm_blocking *blocking);
    void (*blocked)(const spki_product *p, const spki_gemm_blocking *blocking, const void *a,
                    const void *b, void *c, void *workspace);

    /* C = beta C, plus alpha A if `a` is not NULL. A is m x n. */
    void (*merge)(const spki_product *p, const void *a, void *c);
} spki_gemm_kernels;

#define SPKI_DECLARE_GEMM(name, isa) extern const spki_gemm_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_GEMM, spki_gemm)
SPKI_EACH_ISA(SPKI_DECLARE_GEMM, spki_gemm_single)

#endif
