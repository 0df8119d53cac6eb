#include "tuner/directives/text/lexer.h"

#include <string.h>

#include "tuner/directives/text/cursor.h"

/* Unlike spki_extend(), for arrays that also shrink. */
static void *enlarged(spki_source *source, const void *array, int count, int room, size_t size)
{
    void *larger = spki_new(source, (size_t)room, size);
    return array ? memcpy(larger, array, (size_t)count * size) : larger;
}

void spki_join(spki_lexer *lexer, char byte, int offset)
{
    if (lexer->length + 2 > lexer->capacity) {
        const int room = lexer->capacity = 2 * lexer->capacity + 256;
        lexer->joined = enlarged(lexer->source, lexer->joined, lexer->length, room, 1);
        lexer->offset = enlarged(lexer->source, lexer->offset, lexer->length, room, sizeof(int));
    }
    lexer->offset[lexer->length] = offset;
    lexer->joined[lexer->length++] = byte;
    lexer->joined[lexer->length] = '\0';
}

void spki_add_token(spki_lexer *lexer, spki_token_kind kind, const char *text, int begin, int end)
{
    if (lexer->count == lexer->room) {
        lexer->room = 2 * lexer->room + 256;
        lexer->tokens =
            enlarged(lexer->source, lexer->tokens, lexer->count, lexer->room, sizeof(spki_token));
    }
    lexer->tokens[lexer->count++] = (spki_token){.kind = kind,
                                                 .text = text,
                                                 .begin = begin,
                                                 .end = end,
                                                 .line = spki_line_of(lexer->source, begin)};
}

const char *spki_cut_token(spki_lexer *lexer, spki_token_kind kind, const char *at, const char *end)
{
    const size_t length = (size_t)(end - at);
    const int *offset = lexer->offset + (at - lexer->joined);
    spki_add_token(lexer, kind, memcpy(spki_new(lexer->source, length + 1, 1), at, length),
                   offset[0], offset[length - 1] + 1);
    return end;
}

void spki_add_break(spki_lexer *lexer, int end)
{
    const int begin = lexer->tokens[lexer->count - 1].end;
    spki_add_token(lexer, TOKEN_BREAK, "", begin, end > begin ? end : begin);
}

int spki_match_symbol(const char *at, const char *symbols)
{
    while (*symbols) {
        const size_t length = strcspn(symbols, " ");
        if (strncasecmp(at, symbols, length) == 0)
            return (int)length;
        symbols += length + (symbols[length] == ' ');
    }
    return 0;
}

static bool is_constant(const spki_token *condition, const char *value)
{
    const int brackets = spki_token_is(condition, "(");
    return spki_token_is(condition + brackets, value) &&
           (!brackets || spki_token_is(condition + 2, ")")) &&
           condition[1 + 2 * brackets].kind == TOKEN_BREAK;
}

/* Only #if 0 and #if 1 are decided. Returns whether the line itself is to be kept. */
static bool follow_conditional(spki_lexer *lexer, const spki_token *word)
{
    const int nesting = spki_conditional_nesting(word - 1);
    if (nesting > 0)
        lexer->depth++;
    else if (lexer->depth == 0 || !spki_ends_group(word - 1))
        return lexer->dead_depth == 0;

    const int depth = lexer->depth;
    lexer->depth -= nesting < 0;
    if (lexer->dead_depth != 0 && lexer->dead_depth < depth)
        return false;
    const uint64_t bit = depth < 64 ? UINT64_C(1) << depth : 0;
    if (nesting != 0)
        lexer->taken &= ~bit;
    const bool tests = spki_token_is(word, "if") || spki_token_is(word, "elif");
    lexer->dead_depth = (lexer->taken & bit) || (tests && is_constant(word + 1, "0")) ? depth : 0;
    if (tests && is_constant(word + 1, "1"))
        lexer->taken |= bit;
    return true;
}

static void join_continuation(spki_lexer *lexer, int first, bool continues)
{
    spki_token *opening = lexer->tokens + first;
    const spki_token *previous = lexer->tokens + lexer->last_directive;
    if (first > 0 && first == lexer->after_directive && previous->kind == opening->kind &&
        (spki_is_own_directive(opening->kind) ||
         (opening->text[0] == '!' && spki_token_is(previous, opening->text)))) {
        const int trailing = spki_token_is(opening - 2, "&");
        const int leading = spki_token_is(opening + 1, "&");
        if (trailing || leading || continues) {
            const int kept = lexer->count - (first + 1 + leading);
            memmove(opening - 1 - trailing, opening + 1 + leading, (size_t)kept * sizeof *opening);
            lexer->count -= 2 + trailing + leading;
            first = lexer->last_directive;
        }
    }
    lexer->last_directive = first;
    lexer->after_directive = lexer->count;
}

void spki_end_directive(spki_lexer *lexer, int first, int end, bool continues)
{
    spki_add_break(lexer, end);
    if (follow_conditional(lexer, lexer->tokens + first + 1))
        join_continuation(lexer, first, continues);
    else
        lexer->count = first;
}
