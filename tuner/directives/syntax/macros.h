/* The macros that the file and its headers define. */
#ifndef SPKI_DIRECTIVES_MACROS_H
#define SPKI_DIRECTIVES_MACROS_H

#include "tuner/directives/syntax/index.h"

/* The first three keep their names, since they hide nothing whatever their value. */
typedef enum {
    MACRO_CONSTANT,
    MACRO_TYPE,
    MACRO_PURE,     /* computes a value from its arguments, by a body that an #if chooses */
    MACRO_EXPANDED, /* any other whose body is certain */
    MACRO_HIDDEN    /* may stand for anything */
} spki_macro_kind;

typedef struct {
    spki_macro_kind kind;
    spki_name name; /* of a constant or a pure one; `is_integer` and the like of a type too */
    bool has_parameters;
    spki_span parameters, body;
    const spki_token *included; /* the end of the file's #include that brought it in, or NULL */
} spki_macro;

/* Tokens from a macro's body take the place in the file of the whole call. */
typedef struct {
    spki_token *tokens; /* up to a TOKEN_END */
    spki_span *origin;  /* of each: the source's own token, or the call that it came from */
    int count;
} spki_expansion;

void spki_index_macros(spki_index *index);
const spki_macro *spki_macro_at(const spki_index *index, const spki_token *at, const char *name);

/* Directives within the span are copied as they are. */
spki_expansion spki_expand(spki_index *index, spki_span span);

/* Repeats a header's definition after its #include, once, so that the compiler objects if the
 * header has changed since the translation, or if it finds another. */
void spki_restate(spki_index *index, const spki_macro *macro);

/* Which parameter the token names, or -1. */
int spki_parameter_number(const spki_macro *macro, const spki_token *token);

#endif
