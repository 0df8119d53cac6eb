/* Everything that is decided about a product: the choices, completed by the defaults. */
#ifndef SPKI_GEMM_RECIPE_H
#define SPKI_GEMM_RECIPE_H

#include "lib/gemm/choices.h"

typedef struct {
    const spki_gemm_kernels *kernels;
    spki_product product; /* if `flipped`, that of the transposes: B' A' */
    bool flipped;
    spki_gemm_blocking blocking;
    spki_gemm_split split;
    int row_parts, column_parts, k_parts;
} spki_gemm_recipe;

/* `threads` is as spk_gemm_set_threads() takes it. */
void spki_gemm_decide(const spki_product *p, const spki_gemm_choices *choices, int threads,
                      spki_gemm_recipe *recipe);

/* How many of `threads` it pays to use for `count` such products. */
int spki_gemm_threads(const spki_gemm_kernels *kernels, const spki_product *p, int count,
                      int threads);

/* Cannot fail: without memory for packing, it takes a way that needs none. */
void spki_gemm_execute(const spki_gemm_recipe *recipe, const void *a, const void *b, void *c);

#endif
