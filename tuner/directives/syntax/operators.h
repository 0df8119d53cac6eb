/* How tightly operators bind, for the reader and the writer of expressions alike. */
#ifndef SPKI_DIRECTIVES_OPERATORS_H
#define SPKI_DIRECTIVES_OPERATORS_H

#include "tuner/directives/text/source.h"

typedef enum {
    BINDS_COMMA = 1,
    BINDS_ASSIGN,
    BINDS_CHOICE, /* and .eqv. */
    BINDS_OR,
    BINDS_AND,
    BINDS_BIT_OR, /* and .not. */
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_EQUAL,
    BINDS_COMPARE,
    BINDS_SHIFT, /* and // */
    BINDS_ADD,   /* and Fortran's signs */
    BINDS_MULTIPLY,
    BINDS_PREFIX,
    BINDS_POWER,
    BINDS_POSTFIX
} spki_binding;

typedef struct {
    const char *symbol;  /* in trees */
    const char *written; /* in the language */
    spki_binding binds;
} spki_operator;

/* By either spelling. NULL if the language has none such. */
const spki_operator *spki_binary_operator(const spki_source *source, const char *text);
const spki_operator *spki_prefix_operator(const spki_source *source, const char *text);

#endif
