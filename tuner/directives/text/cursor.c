#include "tuner/directives/text/cursor.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool spki_token_is(const spki_token *token, const char *word)
{
    return strcasecmp(token->text, word) == 0;
}

static bool among(const spki_token *token, const char *words,
                  int (*compare)(const char *, const char *, size_t))
{
    if (!token || (token->kind != TOKEN_NAME && token->kind != TOKEN_SYMBOL))
        return false;
    for (const char *word = words; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        if (compare(token->text, word, length) == 0 && !token->text[length])
            return true;
        word += length;
    }
    return false;
}

bool spki_token_among(const spki_token *token, const char *words)
{
    return among(token, words, strncasecmp);
}

bool spki_is_among(const spki_token *token, const char *words)
{
    return among(token, words, strncmp);
}

static bool opens_line_with(const spki_token *token, const char *prefix)
{
    return token->kind == TOKEN_PREPROCESSOR && token->text[0] == '#' &&
           strncmp(token[1].text, prefix, strlen(prefix)) == 0;
}

const spki_token *spki_directive_end(const spki_token *token)
{
    while (token->kind != TOKEN_BREAK && token->kind != TOKEN_END)
        token++;
    return token;
}

int spki_conditional_nesting(const spki_token *token)
{
    return opens_line_with(token, "if") - opens_line_with(token, "endif");
}

bool spki_ends_group(const spki_token *token)
{
    return opens_line_with(token, "el") || opens_line_with(token, "endif");
}

bool spki_same_name(const spki_source *source, const char *a, const char *b)
{
    return (source->language == LANGUAGE_C ? strcmp(a, b) : strcasecmp(a, b)) == 0;
}

bool spki_accept(spki_cursor *cursor, const char *words)
{
    const spki_token *at = cursor->at;
    for (; *words; at++) {
        const size_t length = strcspn(words, " ");
        if (strncasecmp(at->text, words, length) != 0 || at->text[length] != '\0')
            return false;
        words += length + strspn(words + length, " ");
    }
    cursor->at = at;
    return true;
}

void spki_expected(const spki_cursor *cursor, const char *what)
{
    const spki_token *at = cursor->at;
    if (at->kind == TOKEN_END || at->kind == TOKEN_BREAK)
        spki_error_at(cursor->source, at, "expected %s, found the end of the %s", what,
                      at->kind == TOKEN_END ? "file" : "line");
    spki_error_at(cursor->source, at, "expected %s, found \"%.60s\"", what, at->text);
}

void spki_expect(spki_cursor *cursor, const char *words)
{
    if (spki_accept(cursor, words))
        return;
    /* Point at the first word that is wrong. */
    for (;;) {
        const int length = (int)strcspn(words, " ");
        if (!spki_accept(cursor, spki_printed(cursor->source, "%.*s", length, words)))
            spki_expected(cursor, spki_printed(cursor->source, "\"%s\"", words));
        words += length + 1;
    }
}

const spki_token *spki_expect_name(spki_cursor *cursor, const char *what)
{
    if (cursor->at->kind != TOKEN_NAME)
        spki_expected(cursor, what);
    return cursor->at++;
}

int spki_expect_integer(spki_cursor *cursor, const char *what)
{
    const bool negative = spki_accept(cursor, "-");
    if (!negative)
        (void)spki_accept(cursor, "+");
    char *end;
    const long long value = strtoll(cursor->at->text, &end, 10);
    if (cursor->at->kind != TOKEN_NUMBER || *end)
        spki_expected(cursor, what);
    if (value > INT_MAX)
        spki_expected(cursor, spki_printed(cursor->source, "%s of at most %d", what, INT_MAX));
    cursor->at++;
    return (int)(negative ? -value : value);
}

void spki_expect_break(spki_cursor *cursor)
{
    if (cursor->at->kind != TOKEN_BREAK)
        spki_expected(cursor, "the end of the line");
    cursor->at++;
}

spki_span spki_take_until(spki_cursor *cursor, const char *stop)
{
    const spki_token *begin = cursor->at;
    const spki_token *at = begin;
    for (int depth = 0; at->kind != TOKEN_BREAK && at->kind != TOKEN_END; at++) {
        if (depth == 0 && stop && spki_token_is(at, stop))
            break;
        if (at->kind == TOKEN_SYMBOL && strchr("([{", at->text[0]))
            depth++;
        if (at->kind == TOKEN_SYMBOL && strchr(")]}", at->text[0]) && depth-- == 0)
            break;
    }
    cursor->at = at;
    return (spki_span){begin, at};
}

/* Only quotes and backslashes are escaped in the name of a file. */
static const char *unquoted(const spki_cursor *cursor)
{
    const char *at = cursor->at->text;
    const char quote = *at++;
    const bool is_c = cursor->source->language == LANGUAGE_C;
    char *text = spki_new(cursor->source, strlen(at) + 1, 1);
    for (char *end = text; *at; *end++ = *at++) {
        if (is_c ? at[0] == '\\' && at[1] && strchr("\\\"'?", at[1]) : at[0] == quote && at[1])
            at++;
        else if (*at == quote)
            return text;
    }
    spki_error_at(cursor->source, cursor->at, "expected a closing %c", quote);
}

const char *spki_expect_word(spki_cursor *cursor, const char *what)
{
    const spki_token *begin = cursor->at;
    if (begin->kind == TOKEN_BREAK || begin->kind == TOKEN_END)
        spki_expected(cursor, what);
    if (begin->text[0] == '"' || begin->text[0] == '\'') {
        const char *text = unquoted(cursor);
        cursor->at++;
        return text;
    }
    do
        cursor->at++;
    while (cursor->at->kind != TOKEN_BREAK && cursor->at->begin == cursor->at[-1].end &&
           cursor->at->kind != TOKEN_END);
    return spki_span_text(cursor->source, (spki_span){begin, cursor->at});
}

const char *spki_span_text(spki_source *source, spki_span span)
{
    size_t bytes = 1;
    for (const spki_token *at = span.begin; at < span.end; at++)
        bytes += strlen(at->text) + 1;
    char *text = spki_new(source, bytes, 1);
    char *end = text;
    for (const spki_token *at = span.begin; at < span.end; at++) {
        if (at > span.begin && at->text[0] && (at->begin > at[-1].end || !at[-1].text[0]))
            *end++ = ' ';
        end = stpcpy(end, at->text);
    }
    return text;
}
