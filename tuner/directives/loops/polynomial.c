#include "tuner/directives/loops/polynomial.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 32 };

static spki_polynomial *with_room(spki_source *source, int terms)
{
    return spki_new(source, 1, sizeof(spki_polynomial) + (size_t)terms * sizeof(spki_term));
}

const spki_polynomial *spki_monomial(spki_source *source, spki_term term)
{
    if (labs(term.coefficient) > INT_MAX)
        return NULL;
    spki_polynomial *a = with_room(source, 1);
    a->count = term.coefficient != 0;
    a->term[0] = term;
    return a;
}

const spki_polynomial *spki_constant(spki_source *source, long value)
{
    return spki_monomial(source, (spki_term){.coefficient = value});
}

int spki_compare_terms(const spki_term *a, const spki_term *b)
{
    if (a->degree != b->degree)
        return b->degree - a->degree;
    return memcmp(a->unknown, b->unknown, (size_t)a->degree * sizeof(int));
}

const spki_polynomial *spki_sum(spki_source *source, const spki_polynomial *a, long times,
                                const spki_polynomial *b)
{
    if (!a || !b || a->count + b->count > MAX_TERMS)
        return NULL;
    spki_polynomial *sum = with_room(source, a->count + b->count);
    for (int i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count ? 1 : -1;
        if (i < a->count && j < b->count)
            order = spki_compare_terms(&a->term[i], &b->term[j]);
        spki_term term = order <= 0 ? a->term[i] : b->term[j];
        term.coefficient = order <= 0 ? a->term[i++].coefficient : 0;
        term.coefficient += order >= 0 ? times * b->term[j++].coefficient : 0;
        if (labs(term.coefficient) > INT_MAX)
            return NULL;
        if (term.coefficient)
            sum->term[sum->count++] = term;
    }
    return sum;
}

static const spki_polynomial *term_product(spki_source *source, spki_term a, const spki_term *b)
{
    if (a.degree + b->degree > SPKI_MAX_DEGREE)
        return NULL;
    a.coefficient *= b->coefficient;
    for (int i = 0; i < b->degree; i++) {
        int at = a.degree++;
        for (; at > 0 && a.unknown[at - 1] > b->unknown[i]; at--)
            a.unknown[at] = a.unknown[at - 1];
        a.unknown[at] = b->unknown[i];
    }
    return spki_monomial(source, a);
}

const spki_polynomial *spki_product(spki_source *source, const spki_polynomial *a,
                                    const spki_polynomial *b)
{
    if (!a || !b)
        return NULL;
    const spki_polynomial *product = spki_constant(source, 0);
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++)
            product = spki_sum(source, product, 1, term_product(source, a->term[i], &b->term[j]));
    return product;
}

const spki_polynomial *spki_coefficient(spki_source *source, const spki_polynomial *a, int unknown)
{
    if (!a)
        return NULL;
    const spki_polynomial *coefficient = spki_constant(source, 0);
    for (const spki_term *term = a->term; term < a->term + a->count; term++) {
        spki_term rest = {.coefficient = term->coefficient};
        for (int i = 0; i < term->degree; i++)
            if (term->unknown[i] != unknown)
                rest.unknown[rest.degree++] = term->unknown[i];
        if (rest.degree < term->degree)
            coefficient = spki_sum(source, coefficient, 1, spki_monomial(source, rest));
    }
    return coefficient;
}

bool spki_is_constant(const spki_polynomial *a, long *value)
{
    if (!a || (a->count > 0 && a->term[0].degree > 0))
        return false;
    *value = a->count ? a->term[0].coefficient : 0;
    return true;
}
