#include "tuner/directives/syntax/words.h"

#include <string.h>
#include <strings.h>

static const char *next_word(const char *list)
{
    list += strcspn(list, " ");
    return list + (*list == ' ');
}

bool spki_listed(const spki_source *source, const char *text, const char *list)
{
    size_t length = strlen(text);
    for (; *list; list = next_word(list)) {
        int order = source->language == LANGUAGE_C ? strncmp(list, text, length)
                                                   : strncasecmp(list, text, length);
        if (order == 0 && (list[length] == ' ' || list[length] == '\0'))
            return true;
    }
    return false;
}

bool spki_among(const spki_source *source, const spki_token *token, const char *list)
{
    return (token->kind == TOKEN_NAME || token->kind == TOKEN_SYMBOL) &&
           spki_listed(source, token->text, list);
}

bool spki_take(spki_cursor *cursor, const char *list)
{
    bool found = spki_among(cursor->source, cursor->at, list);
    cursor->at += found;
    return found;
}

bool spki_take_keyword(spki_cursor *cursor, const char *list)
{
    for (; *list; list = next_word(list)) {
        const char *rest = list;
        for (const spki_token *part = cursor->at; part->kind == TOKEN_NAME; part++) {
            size_t length = strlen(part->text);
            if (strncasecmp(rest, part->text, length) != 0)
                break;
            rest += length;
            if (*rest == ' ' || *rest == '\0') {
                cursor->at = part + 1;
                return true;
            }
        }
    }
    return false;
}

bool spki_is_symbol(const spki_token *token, const char *symbol)
{
    return token->kind == TOKEN_SYMBOL && strcmp(token->text, symbol) == 0;
}

bool spki_take_symbol(spki_cursor *cursor, const char *symbol)
{
    bool found = spki_is_symbol(cursor->at, symbol);
    cursor->at += found;
    return found;
}

bool spki_opens_directive(const spki_token *token)
{
    return token->kind >= TOKEN_OAT;
}

const spki_token *spki_after_line(const spki_token *token)
{
    while (token->kind != TOKEN_END && token->kind != TOKEN_BREAK)
        token++;
    return token + (token->kind == TOKEN_BREAK);
}

const spki_token *spki_after_group(const spki_source *source, const spki_token *token)
{
    int depth = 0;
    while (token->kind != TOKEN_END && token->kind != TOKEN_BREAK) {
        if (token->kind == TOKEN_SYMBOL)
            depth += spki_among(source, token, "( [ {") - spki_among(source, token, ") ] }");
        token = spki_opens_directive(token) ? spki_after_line(token) : token + 1;
        if (depth <= 0)
            break;
    }
    return token;
}

const char *spki_joined(spki_source *source, spki_span span)
{
    spki_buffer buffer = {.source = source};
    const char *hold_next = source->language == LANGUAGE_C ? "( [ * ::" : "( [ = * :";
    const char *hold_last = source->language == LANGUAGE_C ? "( ) [ ] , ::" : "( ) [ ] , = * :";
    for (const spki_token *token = span.begin; token < span.end; token++) {
        if (token > span.begin && !spki_among(source, token - 1, hold_next) &&
            !spki_among(source, token, hold_last))
            spki_put(&buffer, " ");
        spki_put(&buffer, token->text);
    }
    return spki_buffer_text(&buffer);
}

void spki_check_nesting(spki_source *source, const spki_token *at, int depth)
{
    if (depth > SPKI_MAX_NESTING)
        spki_error_at(source, at, "this is nested more than %d deep", SPKI_MAX_NESTING);
}

static void put_character(spki_buffer *buffer, char character)
{
    buffer->text = spki_extend(buffer->source, buffer->text, buffer->length, 1);
    buffer->text[buffer->length++] = character;
}

void spki_put(spki_buffer *buffer, const char *text)
{
    for (; *text; text++)
        put_character(buffer, *text);
}

const char *spki_buffer_text(spki_buffer *buffer)
{
    put_character(buffer, '\0');
    return buffer->text;
}
