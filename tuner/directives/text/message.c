/* Errors and warnings, in the form that compilers use and editors read. */
#include <ctype.h>
#include <string.h>

#include "lib/core/status.h"
#include "lib/core/text.h"
#include "tuner/directives/text/source.h"

enum { SHOWN_EACH_SIDE = 120, MESSAGE_BYTES = 600 };

/* Prints the characters of [at, end), or as much blank space. A terminal gets no control codes. */
static void show(FILE *out, const char *at, const char *end, bool as_space)
{
    while (at < end) {
        const unsigned char *character = (const unsigned char *)at;
        const int length = spki_utf8_length(character);
        if (*at == '\t')
            fputc('\t', out);
        else if (as_space)
            fputc(' ', out);
        else if (length == 0 || iscntrl(*character))
            fputc('?', out);
        else
            fwrite(at, 1, (size_t)length, out);
        at += length > 0 ? length : 1;
    }
}

/* Returns the message with its place. */
__attribute__((format(printf, 4, 0))) static const char *
report(spki_source *source, const spki_token *at, const char *kind, const char *format,
       va_list arguments)
{
    const int line = spki_line_of(source, at->begin);
    const char *begin = source->text + source->line_begin[line - 1];
    const char *end = source->text + source->line_begin[line] - 1;
    const char *caret = source->text + at->begin < end ? source->text + at->begin : end;
    char message[MESSAGE_BYTES];
    (void)vsnprintf(message, sizeof message, format, arguments);
    const char *heading = spki_printed(source, "%s:%d:%d: %s: %s", source->path, line,
                                       (int)(caret - begin) + 1, kind, message);

    begin = caret - begin > SHOWN_EACH_SIDE ? caret - SHOWN_EACH_SIDE : begin;
    end = end - caret > SHOWN_EACH_SIDE ? caret + SHOWN_EACH_SIDE : end;
    FILE *out = source->messages;
    if (!out)
        return heading;
    show(out, heading, strchr(heading, '\0'), false);
    fprintf(out, "\n%5d | ", line);
    show(out, begin, end, false);
    fprintf(out, "\n%*s | ", line > 99999 ? snprintf(NULL, 0, "%d", line) : 5, "");
    show(out, begin, caret, true);
    fputs("^\n", out);
    return heading;
}

void spki_warning_at(spki_source *source, const spki_token *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)report(source, at, "warning", format, arguments);
    va_end(arguments);
    source->warnings++;
}

void spki_error_at(spki_source *source, const spki_token *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *heading = report(source, at, "error", format, arguments);
    va_end(arguments);
    spki_give_up(source, SPKI_FAIL(SPK_BAD_FILE, "%s", heading));
}

void spki_give_up(spki_source *source, spk_status status)
{
    source->failure = status;
    longjmp(*source->on_error, 1);
}
