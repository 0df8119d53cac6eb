/* The tokens of a Fortran statement or directive, once its lines are joined. */
#include <stdlib.h>
#include <string.h>

#include "tuner/directives/text/lexer.h"

static const char *digits_end(const char *at)
{
    return at + strspn(at, "0123456789");
}

/* Of an operator or constant such as .and., with its dots; or 0. */
static int dotted_length(const char *at)
{
    int length = 1;
    while (at[0] == '.' && isalpha((unsigned char)at[length]))
        length++;
    return length > 1 && at[length] == '.' ? length + 1 : 0;
}

static const char *number_end(const char *at)
{
    at = digits_end(at);
    if (*at == '.' && dotted_length(at) == 0)
        at = digits_end(at + 1);
    if (*at && strchr("eEdDqQ", *at)) {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        at = spki_is_digit(*exponent) ? digits_end(exponent) : at;
    }
    return *at == '_' ? spki_name_end(at) : at;
}

static const char *string_end(const char *at)
{
    const char quote = *at;
    do {
        at = strchrnul(at + 1, quote);
        at += *at == quote;
    } while (*at == quote);
    return at;
}

int spki_hollerith_length(const spki_lexer *lexer, const char *letter)
{
    enum { MAX_DIGITS = 4 };
    if (*letter != 'H' && *letter != 'h')
        return 0;
    const char *digits = letter;
    while (digits > lexer->joined && spki_is_digit(digits[-1]))
        digits--;
    if (digits == letter || letter - digits > MAX_DIGITS)
        return 0;
    const char *before = digits;
    while (before > lexer->joined && before[-1] == ' ')
        before--;
    if (before - lexer->joined < 2)
        return 0;
    /* After a star, 2*4HTEXT is one and real*8h is not. */
    const bool repeated = before[-1] == '*' && spki_is_digit(before[-2]);
    return repeated || strchr("(,/=", before[-1]) ? (int)strtol(digits, NULL, 10) : 0;
}

static const char *cut_number(spki_lexer *lexer, const char *at)
{
    const char *letter = digits_end(at);
    const size_t length = (size_t)spki_hollerith_length(lexer, letter);
    if (length > 0)
        return spki_cut_token(lexer, TOKEN_STRING, at, letter + 1 + strnlen(letter + 1, length));
    return spki_cut_token(lexer, TOKEN_NUMBER, at, number_end(at));
}

static const char *cut_token(spki_lexer *lexer, const char *at)
{
    if (spki_is_digit(at[at[0] == '.']))
        return cut_number(lexer, at);
    const char *end = spki_name_end(at);
    /* A string may have a kind in front, and a number in another base has a letter. */
    if ((*end == '\'' || *end == '"') &&
        (end == at || end[-1] == '_' || (end == at + 1 && strchr("bozBOZ", *at))))
        return spki_cut_token(lexer, TOKEN_STRING, at, string_end(end));
    if (end > at)
        return spki_cut_token(lexer, TOKEN_NAME, at, end);
    const int length = dotted_length(at) + spki_match_symbol(at, "** // == /= <= >= => :: && ||");
    return spki_cut_token(lexer, TOKEN_SYMBOL, at, at + (length > 0 ? length : 1));
}

void spki_cut_fortran(spki_lexer *lexer, bool is_statement)
{
    bool opens = true;
    for (const char *at = lexer->length ? lexer->joined : ""; *(at += strspn(at, " \t\f\v"));) {
        const bool ends = is_statement && *at == ';';
        if (ends)
            at = opens ? at + 1 : spki_cut_token(lexer, TOKEN_BREAK, at, at + 1);
        else if (is_statement && opens && spki_is_digit(*at))
            at = spki_cut_token(lexer, TOKEN_LABEL, at, digits_end(at));
        else
            at = cut_token(lexer, at);
        opens = ends;
    }
    lexer->length = 0;
}
