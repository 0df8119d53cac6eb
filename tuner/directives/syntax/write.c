#include "tuner/directives/syntax/write.h"

#include "tuner/directives/syntax/words.h"

void spki_map_to(spki_code *code, const spki_stmt *stmt)
{
    if (stmt->span.begin)
        code->origin = stmt->span.begin->line;
}

const char *spki_directive_text(spki_source *source, const spki_token *opening)
{
    return spki_span_text(source, (spki_span){opening, spki_after_line(opening)});
}

void spki_write_span(spki_code *code, spki_span span)
{
    spki_source *source = code->source;
    for (const spki_token *begin = span.begin, *end = NULL; begin < span.end; begin = end) {
        code->origin = begin->line;
        if (spki_opens_directive(begin)) {
            spki_emit(code, "%s", spki_directive_text(source, begin));
            end = spki_after_line(begin);
            continue;
        }
        end = begin;
        while (end < span.end && end->kind != TOKEN_BREAK && !spki_opens_directive(end) &&
               (source->language != LANGUAGE_C || end->line == begin->line))
            end++;
        spki_emit(code, "%s", spki_span_text(source, (spki_span){begin, end}));
        end += end->kind == TOKEN_BREAK;
    }
}

const spki_stmt *spki_else_if(const spki_stmt *stmt)
{
    spki_body branch = stmt->otherwise;
    return branch.count == 1 && branch.stmt[0]->kind == STMT_IF ? branch.stmt[0] : NULL;
}

void spki_write_body(spki_code *code, spki_body body)
{
    int origin = code->origin;
    (code->source->language == LANGUAGE_C ? spki_write_c : spki_write_fortran)(code, body);
    code->origin = origin;
}
