/* Where a C statement ends, whatever it means. */
#include "tuner/directives/syntax/c_types.h"

static const spki_token *after_simple(const spki_source *source, const spki_token *token)
{
    const spki_token *first = token;
    for (; !spki_is_symbol(token, ";"); token = spki_after_group(source, token)) {
        if (spki_is_symbol(token, "}") && token > first)
            return token; /* a macro may bring its own semicolon */
        if (token->kind == TOKEN_END || token->kind == TOKEN_BREAK ||
            spki_among(source, token, ") ] }"))
            return NULL;
    }
    return token + 1;
}

static const spki_token *after_block(const spki_token *token)
{
    int depth = 0;
    do {
        if (token->kind == TOKEN_END)
            return NULL;
        depth += spki_is_symbol(token, "{") - spki_is_symbol(token, "}");
        token = spki_opens_directive(token) ? spki_after_line(token) : token + 1;
    } while (depth > 0);
    return token;
}

/* Passes directives, labels, and a header's macro that heads a statement as `for` does. */
static const spki_token *after_prefixes(const spki_source *source, const spki_token *token)
{
    for (;;) {
        if (spki_opens_directive(token)) {
            token = spki_after_line(token);
            continue;
        }
        if (token->kind != TOKEN_NAME ||
            spki_among(source, token, "for while switch if do return throw"))
            return token;
        bool is_applied = spki_is_symbol(token + 1, "(");
        const spki_token *next = is_applied ? spki_after_group(source, token + 1) : token + 1;
        if (spki_is_symbol(token + 1, ":"))
            token += 2;
        else if (is_applied ? next->kind == TOKEN_NAME || spki_is_symbol(next, "{")
                            : spki_among(source, next, "for while if do"))
            token = next;
        else
            return token;
    }
}

const spki_token *spki_after_c_statement(spki_source *source, const spki_token *token, int depth)
{
    spki_check_nesting(source, token, depth);
    token = after_prefixes(source, token);
    while (spki_among(source, token, "for while switch if")) {
        const spki_token *end =
            spki_after_c_statement(source, spki_after_group(source, token + 1), depth + 1);
        if (!end || !spki_among(source, token, "if") || !spki_among(source, end, "else"))
            return end;
        token = after_prefixes(source, end + 1);
    }
    if (spki_among(source, token, "do")) {
        token = spki_after_c_statement(source, token + 1, depth + 1);
        return token && spki_among(source, token, "while") ? after_simple(source, token) : NULL;
    }
    return spki_is_symbol(token, "{") ? after_block(token) : after_simple(source, token);
}
