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

/* Up to this size a side, a product needs no blocks, threads or workspace. */
enum { SPKI_GEMM_SMALL = 48 };

typedef struct {
    int bytes, lanes;
    const spki_gemm_variant *(*variant)(int index); /* NULL past the last */
    const spki_gemm_variant *(*tile_for)(int64_t m, int64_t n);
    const spki_gemm_variant *dots;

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
