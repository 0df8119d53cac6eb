/* Reading tokens in order. Words are matched in any letter case. */
#ifndef SPKI_DIRECTIVES_CURSOR_H
#define SPKI_DIRECTIVES_CURSOR_H

#include "tuner/directives/text/source.h"

typedef struct {
    spki_source *source;
    const spki_token *at;
} spki_cursor;

typedef struct {
    const spki_token *begin, *end; /* `end` is the token after the last */
} spki_span;

bool spki_token_is(const spki_token *token, const char *word);

/* Whether a name or a symbol is one of the words, which blanks separate. In the second, which is
 * for C and C++ alone, case counts. The token may be NULL. */
bool spki_token_among(const spki_token *token, const char *words);
bool spki_is_among(const spki_token *token, const char *words);

/* The TOKEN_BREAK of the directive that a token is in. */
const spki_token *spki_directive_end(const spki_token *token);

/* For a token that opens #if, #ifdef or #ifndef, 1; for #endif, -1; for any other, 0. */
int spki_conditional_nesting(const spki_token *token);

/* Whether a token opens #else, #elif or #endif. */
bool spki_ends_group(const spki_token *token);

/* Whether two of the user's names are one: case counts in C alone. */
bool spki_same_name(const spki_source *source, const char *a, const char *b);

/* `words` are tokens separated by blanks, such as "region start". All are taken, or none. */
bool spki_accept(spki_cursor *cursor, const char *words);

/* These fail with "expected ..., found ...". `what` describes the thing, as in "a region's name".
 */
void spki_expect(spki_cursor *cursor, const char *words);
const spki_token *spki_expect_name(spki_cursor *cursor, const char *what);
int spki_expect_integer(spki_cursor *cursor, const char *what); /* with or without a sign */
void spki_expect_break(spki_cursor *cursor);
_Noreturn void spki_expected(const spki_cursor *cursor, const char *what);

/* Takes tokens up to, and not including, a TOKEN_BREAK, an unmatched closing bracket, or `stop`
 * (which may be NULL) outside brackets. */
spki_span spki_take_until(spki_cursor *cursor, const char *stop);

/* Takes characters up to the next blank, such as a file's name; or a string, less its quotes. */
const char *spki_expect_word(spki_cursor *cursor, const char *what);

/* On one line, with a blank wherever the source had space. */
const char *spki_span_text(spki_source *source, spki_span span);

#endif
