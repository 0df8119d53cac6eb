#include "tuner/directives/syntax/read.h"

#include <string.h>

#include "tuner/directives/syntax/c_types.h"

const spki_token *spki_origin(const spki_reader *reader, const spki_token *token)
{
    return reader->text.origin[token - reader->text.tokens].begin;
}

void spki_get_stuck(spki_reader *reader)
{
    if (!reader->stuck)
        reader->stuck = reader->cursor.at;
}

void spki_need(spki_reader *reader, const char *symbol)
{
    if (!spki_take(&reader->cursor, symbol))
        spki_get_stuck(reader);
}

/* A C name in capitals that the file does not declare is taken for a header's constant. */
static bool is_constant(spki_source *source, const spki_token *name)
{
    spki_name_kind kind = spki_look_up(source, name, name->text).kind;
    return kind == NAME_CONSTANT || (kind == NAME_UNKNOWN && source->language == LANGUAGE_C &&
                                     !spki_c_symbol(source->index, name, name->text) &&
                                     !spki_macro_at(source->index, name, name->text) &&
                                     !strpbrk(name->text, "abcdefghijklmnopqrstuvwxyz"));
}

bool spki_is_constant_span(const spki_reader *reader, spki_span span)
{
    for (const spki_token *token = span.begin; token < span.end; token++)
        if (token->kind == TOKEN_NAME && !is_constant(reader->source, token))
            return false;
    return true;
}

spki_stmt *spki_spanning(const spki_reader *reader, const spki_token *first, spki_stmt *stmt)
{
    const spki_token *last = reader->cursor.at > first ? reader->cursor.at - 1 : first;
    stmt->span = (spki_span){spki_origin(reader, first),
                             reader->text.origin[last - reader->text.tokens].end};
    return stmt;
}

static bool is_inside_macro(const spki_reader *reader, const spki_token *token)
{
    return token > reader->text.tokens &&
           spki_origin(reader, token) == spki_origin(reader, token - 1);
}

/* A statement that is written from the file's text. */
static spki_stmt *verbatim(spki_reader *reader, const spki_token *first, spki_stmt_kind kind,
                           const char *name)
{
    reader->is_torn |= is_inside_macro(reader, first) || is_inside_macro(reader, reader->cursor.at);
    spki_stmt *stmt = spki_spanning(reader, first, spki_stmt_of(reader->source, first, kind));
    stmt->name = name;
    return stmt;
}

static bool may_jump_in_c(spki_source *source, spki_span span)
{
    const spki_token *switch_end = span.begin;
    for (const spki_token *token = span.begin; token < span.end; token++) {
        if (token >= switch_end && spki_among(source, token, "switch")) {
            const spki_token *end = spki_after_c_statement(source, token, 0);
            switch_end = end ? end : token;
        }
        bool is_label = token->kind == TOKEN_NAME && spki_is_symbol(token + 1, ":") &&
                        (token == span.begin || token[-1].kind == TOKEN_BREAK ||
                         spki_among(source, token - 1, "; { } : else"));
        bool is_for_switch = spki_among(source, token, "break case default");
        if (is_for_switch ? token >= switch_end
                          : is_label || spki_among(source, token, "goto return continue throw"))
            return true;
    }
    return false;
}

static bool may_jump_in_fortran(const spki_source *source, spki_span span)
{
    for (const spki_token *token = span.begin; token < span.end; token++) {
        bool is_target = token[1].kind == TOKEN_NUMBER && token > span.begin;
        bool is_named = spki_is_symbol(token + 1, ":") &&
                        (token == span.begin || token[-1].kind == TOKEN_BREAK);
        if (token->kind == TOKEN_LABEL || is_named ||
            spki_among(source, token, "go goto exit cycle return stop entry") ||
            strncasecmp(token->text, "goto", 4) == 0 ||
            (is_target && spki_is_symbol(token, ")") && spki_token_is(span.begin, "if") &&
             spki_is_symbol(token + 2, ",")) ||
            (is_target && spki_is_symbol(token, "=") &&
             spki_among(source, token - 1, "err end eor")) ||
            (is_target && spki_is_symbol(token, "*") && spki_among(source, token - 1, "( ,")))
            return true;
    }
    return false;
}

spki_stmt *spki_opaque(spki_reader *reader, const spki_token *first)
{
    spki_span span = {first, reader->cursor.at};
    bool may_jump = reader->source->language == LANGUAGE_C
                        ? may_jump_in_c(reader->source, span)
                        : may_jump_in_fortran(reader->source, span);
    return verbatim(reader, first, may_jump ? STMT_JUMP : STMT_OPAQUE, may_jump ? "goto" : NULL);
}

spki_stmt *spki_read_directive(spki_reader *reader)
{
    const spki_token *first = reader->cursor.at, *token = first + 1;
    int depth = spki_conditional_nesting(first);
    for (; depth > 0 && token->kind != TOKEN_END; token++)
        depth += spki_conditional_nesting(token);
    reader->cursor.at = spki_after_line(token);
    reader->is_torn |= depth > 0 || spki_ends_group(first);
    return first->kind == TOKEN_PREPROCESSOR ? spki_opaque(reader, first)
                                             : verbatim(reader, first, STMT_DIRECTIVE, NULL);
}

static spki_reader reader_of(spki_source *source, spki_span span)
{
    spki_index *index = spki_index_of(source);
    spki_expansion text = spki_expand(index, span);
    return (spki_reader){
        .source = source, .index = index, .text = text, .cursor = {source, text.tokens}};
}

/* The preprocessor may make whole statements of what are not. */
static bool is_preprocessed(const spki_reader *reader, spki_span span)
{
    for (const spki_token *token = span.begin; token < span.end; token++) {
        const spki_macro *macro = spki_macro_at(reader->index, token, token->text);
        if (spki_ends_group(token) || (macro && macro->kind == MACRO_HIDDEN))
            return true;
    }
    return false;
}

spki_body spki_parse_body(spki_source *source, spki_span span)
{
    spki_reader reader = reader_of(source, span);
    spki_body body = {0};
    bool is_whole =
        (source->language == LANGUAGE_C ? spki_read_c : spki_read_fortran)(&reader, &body);
    if (!is_whole && !is_preprocessed(&reader, span))
        spki_error_at(source, spki_origin(&reader, reader.cursor.at),
                      "expected a whole statement here: a region cannot hold only a part of one");
    if (is_whole && !reader.is_torn)
        return body;
    reader.cursor.at = reader.text.tokens + reader.text.count;
    spki_stmt *all = spki_opaque(&reader, reader.text.tokens);
    all->span = span;
    return spki_body_of(source, all);
}

const spki_expr *spki_read_expr(spki_source *source, spki_span span)
{
    spki_reader reader = reader_of(source, span);
    const spki_expr *expr = spki_parse(&reader, BINDS_COMMA);
    if (reader.cursor.at->kind != TOKEN_END)
        spki_get_stuck(&reader);
    if (reader.stuck)
        spki_expected(&(spki_cursor){source, spki_origin(&reader, reader.stuck)},
                      reader.stuck == reader.text.tokens ? "an expression"
                                                         : "the rest of an expression");
    return expr;
}
