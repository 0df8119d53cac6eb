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

/* The product of the transposes, B' A' = C'. */
static inline spki_product spki_gemm_flip(const spki_product *p)
{
    return (spki_product){p->n,     p->m,     p->k,     p->b_col, p->b_row, p->a_col,
                          p->a_row, p->c_col, p->c_row, p->alpha, p->beta};
}

/* Updates `rows` rows of C, and as many columns as the kernel is wide. If there is a `walk`, it
 * goes on to the like tiles that follow. */
struct spki_gemm_walk;
typedef void spki_gemm_kernel(const spki_product *p, const void *a, const void *b, void *c,
                              int64_t rows, struct spki_gemm_walk *walk);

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

/* A small product is no more work than a cube of this side. It needs no threads, and packs on the
 * stack. */
enum { SPKI_GEMM_SMALL = 56 };

/* Moving an element from a far cache costs as much as several multiplications. */
#define SPKI_GEMM_WORK(m, n, k) ((m) * (n) * (k) + 4 * ((m) * (k) + (k) * (n) + (m) * (n)))

/* No size may be negative. */
static inline bool spki_gemm_is_small(const spki_product *p)
{
    const int64_t side = SPKI_GEMM_SMALL, any = p->m | p->n | p->k;
    if (__builtin_expect(any < 32, 1))
        return true;
    return any < 1 << 16 && SPKI_GEMM_WORK(p->m, p->n, p->k) <= SPKI_GEMM_WORK(side, side, side);
}

/* The side along which the vectors run: in the tile, in the tile of the flipped product, or in
 * inner products. */
typedef enum { SPKI_ALONG_M, SPKI_ALONG_N, SPKI_ALONG_K } spki_gemm_axis;

typedef struct {
    int bytes, lanes;
    const spki_gemm_variant *(*variant)(int index); /* NULL past the last */
    spki_gemm_axis (*axis_for)(const spki_product *p);
    const spki_gemm_variant *(*tile_for)(int64_t m, int64_t n);
    const spki_gemm_variant *dots, *usual, *shallow; /* the last prefetches nothing */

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
