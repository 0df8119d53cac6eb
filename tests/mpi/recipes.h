/* Every rank makes the same small matrix, and compares its share with the whole. The values are
 * small integers, so sums are exact in any order. */
#ifndef SPKI_TESTS_MPI_RECIPES_H
#define SPKI_TESTS_MPI_RECIPES_H

#include "tests/mpi/iccg_blocks.h"

typedef enum { FULL, LOWER, UPPER, LOPSIDED, TRIANGLE_EACH, GENERAL, PATTERNS } pattern;

typedef struct {
    int n, reach;
    pattern pattern;
    cut cut;
    bool jumbled; /* descending, and with each entry in two parts */
    int flags;
} recipe;

typedef struct {
    int first, rows;
    int64_t *ptr, *col;
    double *val;
} block;

enum { RECIPES = 2 * PATTERNS * CUTS };

/* Each pattern with each cut, and the other choices in turn. The second half is SPK_SYMMETRIC. */
recipe nth_recipe(int k);

block rows_of(const recipe *r, int first, int end);
block share_of(const recipe *r);
spk_status spread(const block *b, int flags, spk_matrix **out);

typedef struct {
    block all, mine;
    spk_matrix *whole, *spread;
} pair;

pair make_pair(const recipe *r);
void free_pair(const pair *p);

/* Gives both matrices three times their values. */
void triple_both(const pair *p);

void compare_products(const pair *p, double alpha, double beta);

#endif
