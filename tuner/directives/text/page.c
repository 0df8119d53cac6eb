#include "tuner/directives/text/page.h"

#include <string.h>

#include "tuner/directives/text/lexer.h"

enum { FREE_COLUMNS = 100, FIXED_COLUMNS = 72, LABEL_COLUMNS = 5, MAX_FORTRAN_INDENT = 30 };

spki_page spki_page_start(spki_source *source, FILE *out)
{
    return (spki_page){source, out,
                       .file = source->no_markers ? NULL : spki_c_literal(source, source->path)};
}

void spki_page_mark(spki_page *page, int line)
{
    if (!page->file || line == page->line || line <= 0)
        return;
    /* Fortran compilers know the preprocessor's own form, even when it is not run. */
    if (page->source->language != LANGUAGE_C)
        fprintf(page->out, "# %d %s\n", line, page->file);
    else if (page->line == 0)
        fprintf(page->out, "#line %d %s\n", line, page->file);
    else
        fprintf(page->out, "#line %d\n", line);
    page->line = line;
}

void spki_page_end_line(spki_page *page)
{
    fputc('\n', page->out);
    page->line += page->line > 0;
}

typedef struct {
    int length;
    char quote; /* of the string that the piece ends inside, if any */
} piece;

/* As much of a statement as fits in `room`, cut at the best place: after a blank or a comma,
 * else between tokens, else anywhere but inside a character or a doubled quote. */
static piece next_piece(const char *text, char quote, int room)
{
    piece best[3] = {{0}};
    for (int i = 0; i < room; i++) {
        if (!text[i] || !text[i + 1] || (!quote && text[i] == '!'))
            return (piece){(int)strlen(text), 0};
        if (text[i] == quote)
            quote = 0;
        else if (!quote && (text[i] == '\'' || text[i] == '"'))
            quote = text[i];
        const bool doubled = !quote && text[i] == text[i + 1] && strchr("'\"", text[i]);
        if (doubled || (text[i + 1] & 0xC0) == 0x80)
            continue;
        const int rank = quote ? 2 : strchr(" ,", text[i]) ? 0 : strchr("()", text[i]) ? 1 : 2;
        best[rank] = (piece){i + 1, quote};
    }
    for (int rank = 0; rank < 3; rank++)
        if (best[rank].length > (rank < 2 ? room / 4 : 0))
            return best[rank];
    return (piece){room, quote};
}

/* The length of a label or a sentinel at the start of a line. */
static int head_length(const char *text)
{
    return (int)(text[0] == '!' ? strcspn(text, " ") : strspn(text, "0123456789"));
}

/* A long string becomes a concatenation. Continuing it instead would rely on the compiler's line
 * length in fixed form, and would show its second half to the preprocessor as code. */
static void put_folded(spki_page *page, const char *text, int indent)
{
    const bool fixed = page->source->language == LANGUAGE_FIXED_FORM;
    const int head = head_length(text);
    const int sentinel = text[0] == '!' ? head : 0;
    FILE *out = page->out;
    int column = fixed ? fprintf(out, "%-*.*s %*s", LABEL_COLUMNS, head, text, indent, "")
                       : fprintf(out, "%*s%.*s%s", indent, "", head, text, head ? " " : "");
    const char *rest = text + head + strspn(text + head, " ");
    for (char quote = 0;;) {
        const int room = (fixed ? FIXED_COLUMNS : FREE_COLUMNS) - column - (int)strlen("'//&");
        const piece next = next_piece(rest, quote, room > 8 ? room : 8);
        const bool hangs = fixed && !next.quote && rest[next.length - (next.length > 0)] == ' ';
        fwrite(rest, 1, (size_t)(next.length - hangs), out);
        const bool between_tokens = next.length > 0 && strchr(" ,()", rest[next.length - 1]);
        rest += next.length;
        if (!*rest)
            return;
        quote = next.quote;
        if (quote)
            fprintf(out, "%c//", quote);
        fputs(fixed ? "" : "&", out);
        spki_page_end_line(page);
        if (fixed)
            column = fprintf(out, "%-*.*s&%*s", LABEL_COLUMNS, sentinel, text,
                             quote || between_tokens ? indent + 4 : 0, "");
        else
            column = fprintf(out, "%*s%.*s%s", indent + (sentinel ? 0 : 4), "", sentinel, text,
                             sentinel == 2 ? " &" : "&");
        if (quote)
            column += fprintf(out, "%c", quote);
    }
}

static void put_line(spki_page *page, const char *text, int indent)
{
    const spki_language language = page->source->language;
    const int margin = language == LANGUAGE_FIXED_FORM ? LABEL_COLUMNS + 1 : 0;
    if (language != LANGUAGE_C && indent > MAX_FORTRAN_INDENT)
        indent = MAX_FORTRAN_INDENT;
    if (text[0] == '#' || text[0] == '\0')
        fputs(text, page->out);
    else if (language != LANGUAGE_C && (text[0] != '!' || text[1] == '$'))
        put_folded(page, text, indent);
    else if (margin && memchr(text, '$', (size_t)head_length(text))) /* such as !GCC$ */
        fputs(text, page->out);
    else
        fprintf(page->out, "%*s%s", margin + indent, "", text);
    spki_page_end_line(page);
}

/* No message or debugger will name such a line, and the output reads better without its marker. */
static bool is_punctuation(const spki_source *source, const char *text)
{
    if (source->language == LANGUAGE_C)
        return text[strspn(text, "{}")] == '\0' ||
               spki_match_symbol(text, "/* // break; default:") > 0 ||
               strcmp(text, "} else {") == 0 || strncmp(text, "case ", 5) == 0;
    return text[0] == '\0' || (text[0] == '!' && text[1] != '$') || strcmp(text, "block") == 0 ||
           strcmp(text, "else") == 0 || strncmp(text, "end ", 4) == 0 ||
           strncmp(text, "case ", 5) == 0;
}

void spki_page_put(spki_page *page, const spki_code *code, int indent)
{
    const int unit = page->source->language == LANGUAGE_C ? 4 : 2;
    int least = 0;
    for (int i = 0; i < code->count; i++)
        least = code->lines[i].depth < least ? code->lines[i].depth : least;
    for (int i = 0; i < code->count; i++) {
        const spki_line *line = code->lines + i;
        if (!is_punctuation(page->source, line->text))
            spki_page_mark(page, line->origin);
        put_line(page, line->text, indent + unit * (line->depth - least));
    }
}

void spki_write_code(const spki_code *code, FILE *out)
{
    spki_page page = spki_page_start(code->source, out);
    spki_page_put(&page, code, 0);
}
