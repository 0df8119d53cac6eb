#include "tuner/report/html.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "tuner/chart.h"

static void write_choices(FILE *out, const char *list)
{
    if (!*list)
        (void)fputs("default", out);
    /* A blank after each comma lets a long list wrap. */
    for (; *list; list++)
        spki_write_escaped(out, (const char[]){*list, *list == ',' ? ' ' : '\0', '\0'});
}

static void write_real(FILE *out, char kind, double value)
{
    char text[SPKI_QUANTITY_ROOM];
    if (!isfinite(value))
        (void)fputs("–", out);
    else if (kind == 'q' || kind == 't')
        (void)fputs(spki_format_quantity(text, value, kind == 't' ? "s" : ""), out);
    else
        (void)fprintf(out, "%.*f", kind - '0', value);
}

void spki_html(FILE *out, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *at = markup; *at; at++) {
        if (*at != '%' || *++at == '%')
            (void)fputc(*at, out);
        else if (*at == 's')
            spki_write_escaped(out, va_arg(arguments, const char *));
        else if (*at == 'c')
            write_choices(out, va_arg(arguments, const char *));
        else if (*at == 'd')
            (void)fprintf(out, "%d", va_arg(arguments, int));
        else if (*at == 'l')
            (void)fprintf(out, "%" PRId64, va_arg(arguments, int64_t));
        else
            write_real(out, *at, va_arg(arguments, double));
    }
    va_end(arguments);
}
