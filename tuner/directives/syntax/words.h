/* What the readers of statements and of declarations both ask of tokens. */
#ifndef SPKI_DIRECTIVES_WORDS_H
#define SPKI_DIRECTIVES_WORDS_H

#include "tuner/directives/text/cursor.h"

#define SPKI_MAX_NESTING 200

/* Lists of words are separated by blanks. Case counts in C alone. */
bool spki_listed(const spki_source *source, const char *text, const char *list);
bool spki_among(const spki_source *source, const spki_token *token, const char *list);
bool spki_take(spki_cursor *cursor, const char *list);

/* Takes a Fortran keyword, such as "enddo", with or without blanks between its parts. */
bool spki_take_keyword(spki_cursor *cursor, const char *list);

bool spki_is_symbol(const spki_token *token, const char *symbol);
bool spki_take_symbol(spki_cursor *cursor, const char *symbol);
bool spki_opens_directive(const spki_token *token);
const spki_token *spki_after_line(const spki_token *token);

/* The token after this one or, if this one opens a bracket, after its partner. It stops at the end
 * of the file, of a directive or of a Fortran statement. */
const spki_token *spki_after_group(const spki_source *source, const spki_token *token);

/* With blanks where they are needed or customary, since a macro's tokens have no place of their
 * own.
 */
const char *spki_joined(spki_source *source, spki_span span);

/* Fails if `depth` is past SPKI_MAX_NESTING. */
void spki_check_nesting(spki_source *source, const spki_token *at, int depth);

/* A string that grows. Start from {.source = ...}. */
typedef struct {
    spki_source *source;
    char *text;
    int length;
} spki_buffer;

void spki_put(spki_buffer *buffer, const char *text);
const char *spki_buffer_text(spki_buffer *buffer);

/* The token after a C statement, with any directives ahead of it; or NULL if it is not whole. */
const spki_token *spki_after_c_statement(spki_source *source, const spki_token *token, int depth);

#endif
