#include "tuner/directives/text/code.h"

#include <ctype.h>
#include <string.h>

#include "lib/core/status.h"
#include "lib/core/text.h"
#include "tuner/directives/text/page.h"

static void add_line(spki_code *code, spki_line line)
{
    code->lines = spki_extend(code->source, code->lines, code->count, sizeof line);
    code->lines[code->count++] = line;
}

__attribute__((format(printf, 2, 0))) static void emit(spki_code *code, const char *format,
                                                       va_list arguments)
{
    spki_source *source = code->source;
    if (++source->generated_lines > SPKI_MAX_GENERATED_LINES)
        spki_give_up(source, SPKI_FAIL(SPK_TOO_LARGE,
                                       "%s:%d: more than %d lines would be generated; ask for "
                                       "fewer candidates",
                                       source->path, code->origin, SPKI_MAX_GENERATED_LINES));
    add_line(code,
             (spki_line){spki_vprinted(source, format, arguments), code->depth, code->origin});
}

void spki_emit(spki_code *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit(code, format, arguments);
    va_end(arguments);
}

void spki_emit_open(spki_code *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit(code, format, arguments);
    va_end(arguments);
    code->depth++;
}

void spki_emit_close(spki_code *code, const char *format, ...)
{
    code->depth--;
    va_list arguments;
    va_start(arguments, format);
    emit(code, format, arguments);
    va_end(arguments);
}

void spki_emit_code(spki_code *code, const spki_code *more)
{
    for (int i = 0; i < more->count; i++) {
        spki_line line = more->lines[i];
        line.depth += code->depth;
        add_line(code, line);
    }
}

const char *spki_c_literal(spki_source *source, const char *text)
{
    char *literal = spki_new(source, strlen(text) + 1, sizeof "\\000");
    char *end = stpcpy(literal, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const int length = spki_utf8_length(at);
        if (length == 0 || iscntrl(*at)) {
            end += sprintf(end, "\\%03o", *at++);
            continue;
        }
        if (*at == '"' || *at == '\\' || (*at == '?' && end[-1] == '?')) /* a trigraph's start */
            *end++ = '\\';
        end = mempcpy(end, at, (size_t)length);
        at += length;
    }
    *end = '"';
    return literal;
}

/* Some compilers take a backslash for an escape, so it goes by its number like a control code. */
static const char *fortran_literal(spki_source *source, const char *text)
{
    char *literal = spki_new(source, strlen(text) + 1, sizeof "'//achar(127)//'");
    char *end = stpcpy(literal, "'");
    for (; *text; text++) {
        if (iscntrl((unsigned char)*text) || *text == '\\')
            end += sprintf(end, "'//achar(%d)//'", *text);
        else if (*text == '\'')
            end = stpcpy(end, "''");
        else
            *end++ = *text;
    }
    *end = '\'';
    return literal;
}

const char *spki_literal(spki_source *source, const char *text)
{
    return (source->language == LANGUAGE_C ? spki_c_literal : fortran_literal)(source, text);
}
