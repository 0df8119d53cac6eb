/* What the readers of expressions and of each language's statements share. */
#ifndef SPKI_DIRECTIVES_READ_H
#define SPKI_DIRECTIVES_READ_H

#include "tuner/directives/syntax/build.h"
#include "tuner/directives/syntax/macros.h"
#include "tuner/directives/syntax/operators.h"

typedef struct {
    spki_source *source;
    spki_index *index;
    spki_expansion text;
    spki_cursor cursor; /* in `text` */
    int depth, parts;

    /* The first token not understood. Reading goes on harmlessly, and its result is dropped. */
    const spki_token *stuck;
    bool is_torn; /* an opaque statement starts or ends inside a macro, or an #if is incomplete */
} spki_reader;

/* The place in the file of a token of `text`. */
const spki_token *spki_origin(const spki_reader *reader, const spki_token *token);

void spki_get_stuck(spki_reader *reader);
void spki_need(spki_reader *reader, const char *symbol);

/* Reads an expression whose operators bind at least as tightly as `least`. */
const spki_expr *spki_parse(spki_reader *reader, spki_binding least);
const spki_expr *spki_parse_initialiser(spki_reader *reader);

/* Whether every name in the span is a constant. */
bool spki_is_constant_span(const spki_reader *reader, spki_span span);

/* Makes a statement of the tokens from `first` to the cursor. */
spki_stmt *spki_spanning(const spki_reader *reader, const spki_token *first, spki_stmt *stmt);

/* An opaque statement, or a "goto" if it has a label or may jump out of itself. */
spki_stmt *spki_opaque(spki_reader *reader, const spki_token *first);

/* Reads one directive, or a whole #if. */
spki_stmt *spki_read_directive(spki_reader *reader);

/* Each reads to the end of `text`, and returns false where a statement is not whole. */
bool spki_read_c(spki_reader *reader, spki_body *body);
bool spki_read_fortran(spki_reader *reader, spki_body *body);

#endif
