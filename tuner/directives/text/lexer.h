/* What the lexers share. Each joins continued lines in a buffer, and cuts tokens from that. */
#ifndef SPKI_DIRECTIVES_LEXER_H
#define SPKI_DIRECTIVES_LEXER_H

#include <ctype.h>
#include <stdint.h>

#include "tuner/directives/text/source.h"

typedef struct {
    spki_source *source;
    spki_token *tokens;
    int count, room;

    char *joined; /* ends with a zero */
    int *offset;  /* where each of its bytes lies in the file */
    int length, capacity;

    int last_directive, after_directive; /* the tokens of the latest one */

    int depth;      /* of #if */
    int dead_depth; /* that of the group being left out, or 0 */
    uint64_t taken; /* by depth, the conditionals whose #if 1 rules out their other groups */
} spki_lexer;

static inline bool spki_is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static inline const char *spki_name_end(const char *at)
{
    while (spki_is_name_byte(*at))
        at++;
    return at;
}

static inline bool spki_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Whether it opens a directive that the translator carries out. */
static inline bool spki_is_own_directive(spki_token_kind kind)
{
    return kind == TOKEN_OAT || kind == TOKEN_EXPROF || kind == TOKEN_EXEXEC;
}

void spki_join(spki_lexer *lexer, char byte, int offset);
void spki_add_token(spki_lexer *lexer, spki_token_kind kind, const char *text, int begin, int end);

/* Adds the token from `at` to `end` in the buffer, and returns `end`. */
const char *spki_cut_token(spki_lexer *lexer, spki_token_kind kind, const char *at,
                           const char *end);

/* Adds a TOKEN_BREAK from the last token to the byte `end`. */
void spki_add_break(spki_lexer *lexer, int end);

/* Ends the directive that the token `first` opened: joins it to the one that it continues, and
 * follows #if. `continues` says that it has a mark in fixed form's column 6. */
void spki_end_directive(spki_lexer *lexer, int first, int end, bool continues);

/* The length of the first of `symbols`, which blanks separate, that `at` begins with; or 0. */
int spki_match_symbol(const char *at, const char *symbols);

/* Reads whole lines, the bytes [begin, end) of the file. */
void spki_lex_c(spki_lexer *lexer, int begin, int end);
void spki_lex_fortran(spki_lexer *lexer);

/* Cuts up the buffer. In a statement, labels and semicolons count. */
void spki_cut_fortran(spki_lexer *lexer, bool is_statement);

/* How many characters follow the H at `letter`, if it is that of a Hollerith constant; or 0. */
int spki_hollerith_length(const spki_lexer *lexer, const char *letter);

#endif
