/* The parts of C's declarations, and the extent of its statements. */
#ifndef SPKI_DIRECTIVES_C_TYPES_H
#define SPKI_DIRECTIVES_C_TYPES_H

#include "tuner/directives/syntax/index.h"

/* What comes before the declarators. */
typedef struct {
    spki_name name; /* as of a variable declared with these alone */
    bool is_arithmetic, is_typedef;
    bool is_static; /* or extern, or shared between threads */
    bool is_plain;  /* only qualifiers, keywords and a type's name */
    spki_span members, enumerators;
} spki_specifiers;

typedef struct {
    const spki_token *word; /* NULL if it is abstract */
    spki_name name;
    bool is_reference, is_nested;
    bool is_restrict;             /* as in a[restrict] */
    const spki_token *parameters; /* the ( of a function's */
} spki_declarator;

bool spki_is_type_keyword(const spki_source *source, const spki_token *token);

/* A keyword, a typedef in scope, a standard one, or a macro for a type. */
bool spki_names_type(const spki_index *index, const spki_token *token);
void spki_describe_keywords(const spki_source *source, spki_span span, spki_name *name);

bool spki_starts_declaration(const spki_index *index, const spki_token *token);
spki_specifiers spki_read_specifiers(const spki_index *index, spki_cursor *cursor);
spki_declarator spki_read_declarator(spki_cursor *cursor, const spki_specifiers *base);

#endif
