/* The tokens of C, C++ and CUDA, and of the preprocessor's lines in Fortran. */
#include <string.h>

#include "lib/core/memory.h"
#include "tuner/directives/text/lexer.h"

static const char long_symbols[] =
    "<<< >>> <<= >>= ... -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= :: ##";

/* The tuning directives have these in both languages. */
static const char dotted_symbols[] = ".and. .or. .not. .eq. .ne. .lt. .le. .gt. .ge.";

static const struct {
    const char *word;
    spki_token_kind kind;
} pragmas[] = {{"oat", TOKEN_OAT},
               {"abclib", TOKEN_OAT},
               {"exprof", TOKEN_EXPROF},
               {"exexec", TOKEN_EXEXEC},
               {"omp", TOKEN_OPENMP}};

/* Like the compilers, this allows blanks between the backslash and the newline. */
static void splice_lines(spki_lexer *lexer, int begin, int end)
{
    const char *text = lexer->source->text;
    lexer->length = 0;
    for (int i = begin; i < end; i++) {
        const int next = i + 1 + (text[i] == '\\' ? (int)strspn(text + i + 1, " \t") : 0);
        if (text[i] == '\\' && text[next] == '\n' && next + 1 < end)
            i = next;
        else
            spki_join(lexer, text[i], i);
    }
}

/* Stops at a token, or at the newline that ends the line. */
static const char *skip_space(const spki_lexer *lexer, const char *at)
{
    for (;;) {
        at += strspn(at, " \t\f\v");
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
            return at;
        if (at[1] == '/')
            return strchr(at, '\n');
        const char *close =
            memmem(at + 2, (size_t)(lexer->joined + lexer->length - at - 2), "*/", 2);
        if (!close)
            return lexer->joined + lexer->length - 1;
        at = close + 2;
    }
}

/* An apostrophe may stand alone, as after #error, so the line's end closes a string too. */
static const char *string_end(const char *at, char close)
{
    for (at++; *at != close && *at != '\n'; at++)
        at += at[0] == '\\' && at[1] != '\n';
    return at + (*at == close);
}

static const char *raw_string_end(const spki_lexer *lexer, const char *quote)
{
    enum { MAX_DELIMITER = 16 };
    const size_t length = strcspn(quote + 1, "( \"\\\n");
    if (length > MAX_DELIMITER || quote[1 + length] != '(')
        return string_end(quote, '"');
    char close[MAX_DELIMITER + 3];
    (void)snprintf(close, sizeof close, ")%.*s\"", (int)length, quote + 1);
    const char *last = lexer->joined + lexer->length - 1;
    const char *found = memmem(quote + 1, (size_t)(last - quote), close, length + 2);
    return found ? found + length + 2 : last;
}

static const char *number_end(const char *at, bool dotted)
{
    for (at++;; at++) {
        const bool continues = spki_is_name_byte(*at) ||
                               (*at == '.' && !(dotted && spki_match_symbol(at, dotted_symbols))) ||
                               (*at == '\'' && isalnum((unsigned char)at[1])) ||
                               ((*at == '+' || *at == '-') && strchr("eEpP", at[-1]));
        if (!continues)
            return at;
    }
}

static const char *cut_name_or_string(spki_lexer *lexer, const char *at)
{
    const char *end = spki_name_end(at);
    if (*end != '"' && *end != '\'')
        return spki_cut_token(lexer, TOKEN_NAME, at, end);
    const char *after_prefix = at + spki_match_symbol(at, "u8 u L");
    if (after_prefix == end)
        return spki_cut_token(lexer, TOKEN_STRING, at, string_end(end, *end));
    if (after_prefix[0] == 'R' && after_prefix[1] == '"')
        return spki_cut_token(lexer, TOKEN_STRING, at, raw_string_end(lexer, end));
    return spki_cut_token(lexer, TOKEN_NAME, at, end);
}

/* Returns the newline. */
static const char *cut_line(spki_lexer *lexer, const char *at, bool dotted)
{
    while (*(at = skip_space(lexer, at)) != '\n') {
        if (spki_is_digit(at[at[0] == '.'])) {
            at = spki_cut_token(lexer, TOKEN_NUMBER, at, number_end(at, dotted));
        } else if (spki_is_name_byte(*at) || *at == '"' || *at == '\'') {
            at = cut_name_or_string(lexer, at);
        } else {
            int length = dotted ? spki_match_symbol(at, dotted_symbols) : 0;
            if (length == 0 && ispunct((unsigned char)at[1]))
                length = spki_match_symbol(at, long_symbols);
            at = spki_cut_token(lexer, TOKEN_SYMBOL, at, at + (length > 0 ? length : 1));
        }
    }
    return at;
}

static bool is_word(const char *at, const char *word)
{
    const size_t length = strlen(word);
    return strncasecmp(at, word, length) == 0 && !spki_is_name_byte(at[length]);
}

/* Makes the latest token, a #, into the opening of a pragma. Returns what follows that. */
static const char *open_pragma(spki_lexer *lexer, const char *end)
{
    spki_token *opening = lexer->tokens + lexer->count - 1;
    opening->kind = TOKEN_PRAGMA;
    opening->text = "#pragma";
    const char *word = skip_space(lexer, end);
    for (int i = 0; i < SPKI_COUNT(pragmas); i++)
        if (is_word(word, pragmas[i].word)) {
            end = spki_name_end(word);
            opening->kind = pragmas[i].kind;
            opening->text = spki_printed(lexer->source, "#pragma %.*s", (int)(end - word), word);
        }
    opening->end = lexer->offset[end - 1 - lexer->joined] + 1;
    return end;
}

static const char *cut_directive(spki_lexer *lexer, const char *at)
{
    const int first = lexer->count;
    at = skip_space(lexer, spki_cut_token(lexer, TOKEN_PREPROCESSOR, at, at + 1));
    if (is_word(at, "pragma")) {
        at = open_pragma(lexer, spki_name_end(at));
    } else if (is_word(at, "include")) {
        at = skip_space(lexer, spki_cut_token(lexer, TOKEN_NAME, at, spki_name_end(at)));
        if (*at == '<')
            at = spki_cut_token(lexer, TOKEN_STRING, at, string_end(at, '>'));
    }
    at = cut_line(lexer, at, spki_is_own_directive(lexer->tokens[first].kind));
    spki_end_directive(lexer, first, lexer->offset[at - lexer->joined], false);
    return at;
}

void spki_lex_c(spki_lexer *lexer, int begin, int end)
{
    splice_lines(lexer, begin, end);
    for (const char *at = lexer->joined; *at; at++) {
        const int first = lexer->count;
        at = skip_space(lexer, at);
        if (*at == '#') {
            at = cut_directive(lexer, at);
        } else {
            at = cut_line(lexer, at, false);
            lexer->count = lexer->dead_depth ? first : lexer->count;
        }
    }
    lexer->length = 0;
}
