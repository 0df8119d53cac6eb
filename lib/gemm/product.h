/* From the arguments of BLAS to a checked product. Inline, since a small call takes nanoseconds. */
#ifndef SPKI_GEMM_PRODUCT_H
#define SPKI_GEMM_PRODUCT_H

#include <stddef.h>

#include "kernels/gemm/gemm.h"
#include "lib/core/inline.h"
#include "spkernels/status.h"

typedef enum { SPKI_DOUBLE, SPKI_FLOAT } spki_precision;

typedef struct {
    char transa, transb;
    int m, n, k;
    double alpha;
    int lda, ldb;
    double beta;
    int ldc;
} spki_blas_arguments;

/* Each sets the message, and returns SPK_INVALID_ARGUMENT. */
__attribute__((cold)) spk_status spki_refuse_letter(const char *name, char letter);
__attribute__((cold)) spk_status spki_refuse_size(int m, int n, int k);
__attribute__((cold)) spk_status spki_refuse_leading(char matrix, int leading, int rows);

SPKI_ALWAYS_INLINE bool spki_is_letter(char letter, char lower_case)
{
    return (letter | ('a' ^ 'A')) == lower_case;
}

SPKI_ALWAYS_INLINE bool spki_transposes(char letter)
{
    return spki_is_letter(letter, 't') || spki_is_letter(letter, 'c');
}

SPKI_ALWAYS_INLINE spk_status spki_describe(spki_blas_arguments x, spki_product *p)
{
    *p = (spki_product){x.m, x.n, x.k, 1, x.lda, 1, x.ldb, 1, x.ldc, x.alpha, x.beta};
    int a_rows = x.m, b_rows = x.k;
    if (__builtin_expect(!spki_is_letter(x.transa, 'n'), 0)) {
        if (!spki_transposes(x.transa))
            return spki_refuse_letter("transa", x.transa);
        p->a_row = x.lda;
        p->a_col = 1;
        a_rows = x.k;
    }
    if (__builtin_expect(!spki_is_letter(x.transb, 'n'), 0)) {
        if (!spki_transposes(x.transb))
            return spki_refuse_letter("transb", x.transb);
        p->b_row = x.ldb;
        p->b_col = 1;
        b_rows = x.n;
    }
    if ((x.m | x.n | x.k) < 0)
        return spki_refuse_size(x.m, x.n, x.k);
    if (x.lda < a_rows || x.lda == 0)
        return spki_refuse_leading('a', x.lda, a_rows);
    if (x.ldb < b_rows || x.ldb == 0)
        return spki_refuse_leading('b', x.ldb, b_rows);
    if (x.ldc < x.m || x.ldc == 0)
        return spki_refuse_leading('c', x.ldc, x.m);
    return SPK_OK;
}

/* Whether A and B are read. */
SPKI_ALWAYS_INLINE bool spki_multiplies(const spki_product *p)
{
    return p->m > 0 && p->n > 0 && p->k > 0 && p->alpha != 0;
}

SPKI_ALWAYS_INLINE bool spki_is_small(const spki_product *p)
{
    return spki_multiplies(p) && spki_gemm_is_small(p);
}

SPKI_ALWAYS_INLINE bool spki_are_usable(const void *a, const void *b, const void *c)
{
    return a && b && c && a != c && b != c;
}

/* Checks only the arrays that the product touches. */
spk_status spki_check_operands(const spki_product *p, const void *a, const void *b, const void *c);

#endif
