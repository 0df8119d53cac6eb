/* Products with random operands between guard pages, and their answers in long double. */
#ifndef SPKI_TESTS_GEMM_PRODUCTS_H
#define SPKI_TESTS_GEMM_PRODUCTS_H

#include <stdbool.h>
#include <stdint.h>

#include "spkernels/gemm.h"
#include "tests/sparse/matrices.h"

#define EACH_PRECISION(single) for (int(single) = 0; (single) < 2; (single)++)

typedef struct {
    int ld;         /* zero for the rows and the product's padding */
    int64_t stride; /* in a batch */
    void *at;
    int rows, cols; /* as stored */
} operand;

/* The caller sets what it needs, and pose() the rest. */
typedef struct {
    bool single;
    char transa, transb; /* zero for 'N' */
    int m, n, k;
    double alpha, beta;
    int count;        /* of a batch; zero for one product */
    int padding;      /* between columns */
    bool at_far_edge; /* each operand ends at a guard page; otherwise it starts at one */
    operand a, b, c;
} dense_product;

/* Sets the transposes to one of their four combinations. */
dense_product transposed(dense_product p, int combination);

/* Lays out the operands, in place of the last product's. Whatever must not be read is NaN: the
 * padding, C if beta is zero, and A and B if alpha is. False if the system refuses the mappings. */
bool try_to_pose(dense_product *p);
void pose(dense_product *p);

/* Unmaps the operands. */
void release_operands(void);

/* These three make no assertion, so any thread may call them, on a copy with a C of its own. */
void reset_c(const dense_product *p);
bool c_is_untouched(const dense_product *p);
bool c_is_right(const dense_product *p);

/* The calls of the product's precision. */
spk_status multiply(const dense_product *p);
spk_status multiply_batch(const dense_product *p);
spk_status make_plan(const dense_product *p, spk_gemm **plan);
spk_status run_plan(const dense_product *p, const spk_gemm *plan);

/* A plan with a list of choices, written as in SPK_PIN. */
spk_gemm *plan_with(const dense_product *p, const char *choices);
spk_gemm_info info_of(const spk_gemm *plan);

/* Resets C, runs the plan, or without one the plain call, and checks the answer. */
void check_product(const dense_product *p, const spk_gemm *plan);

/* The same for a plan that is made for the occasion. */
void check_choices(const dense_product *p, const char *choices);

#endif
