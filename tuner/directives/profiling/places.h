/* Where directives stand among C's statements. This reads tokens and not trees, so that it takes
 * any statement, and those of C++. */
#ifndef SPKI_DIRECTIVES_PLACES_H
#define SPKI_DIRECTIVES_PLACES_H

#include "tuner/directives/text/cursor.h"

/* Start from {.source = ...}. */
typedef struct {
    spki_source *source;
    const spki_token *directive;
    int depth; /* of braces, there */
} spki_directive_walk;

/* Moves to the next directive of this kind. False at the end of the file. */
bool spki_walk_to(spki_directive_walk *walk, spki_token_kind kind);

/* Fails unless a statement may be added at the directive, and change nothing around it. */
void spki_check_place(const spki_directive_walk *walk);

/* Fails if a jump could enter or leave what lies between two directives, or a block could. */
void spki_check_region(spki_source *source, const spki_token *begin, const spki_token *end);

/* The first token, from this one on, that is in no directive. */
const spki_token *spki_code_from(const spki_token *token);

/* The bracket that closes this one, or the TOKEN_END. Any other token closes itself. */
const spki_token *spki_closing_bracket(const spki_token *open);

/* What follows a label, else, do, or the head of an if, switch or loop; NULL for anything else. */
const spki_token *spki_after_head(const spki_token *first);

const spki_token *spki_last_of_statement(spki_source *source, const spki_token *first);

#endif
