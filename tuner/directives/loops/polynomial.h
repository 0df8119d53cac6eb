/* Polynomials with integer coefficients, in unknowns that are numbered from 0.
 *
 * NULL stands for a value that is not known, or is too large to hold, and spreads as a NaN does. */
#ifndef SPKI_DIRECTIVES_POLYNOMIAL_H
#define SPKI_DIRECTIVES_POLYNOMIAL_H

#include "tuner/directives/text/source.h"

enum { SPKI_MAX_DEGREE = 6 };

typedef struct {
    long coefficient;
    int degree;
    int unknown[SPKI_MAX_DEGREE]; /* ascending */
} spki_term;

/* Terms are never zero, and go from the highest degree down. */
typedef struct {
    int count;
    spki_term term[];
} spki_polynomial;

const spki_polynomial *spki_monomial(spki_source *source, spki_term term);
const spki_polynomial *spki_constant(spki_source *source, long value);

/* a + times * b */
const spki_polynomial *spki_sum(spki_source *source, const spki_polynomial *a, long times,
                                const spki_polynomial *b);
const spki_polynomial *spki_product(spki_source *source, const spki_polynomial *a,
                                    const spki_polynomial *b);

/* What multiplies the unknown, in a polynomial that is linear in it. */
const spki_polynomial *spki_coefficient(spki_source *source, const spki_polynomial *a, int unknown);

bool spki_is_constant(const spki_polynomial *a, long *value);

/* Orders terms as a polynomial does, whatever their coefficients. */
int spki_compare_terms(const spki_term *a, const spki_term *b);

#endif
