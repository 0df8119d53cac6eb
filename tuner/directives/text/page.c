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

typedef enum { AFTER_WORD, AFTER_BRACKET, ANYWHERE, CUT_KINDS } cut_kind;

static cut_kind cut_after(char last, char quote)
{
    if (quote || !strchr(" ,()", last))
        return ANYWHERE;
    return strchr(" ,", last) ? AFTER_WORD : AFTER_BRACKET;
}

/* As much of a statement as fits in `room`, cut at the best kind of place that is not too early,
 * and never inside a character, a doubled quote or a comment. */
static piece next_piece(const char *text, char quote, int room)
{
    piece best[CUT_KINDS] = {[ANYWHERE] = {room, quote}};
    for (int i = 0; i < room; i++) {
        if (!text[i] || !text[i + 1] || (!quote && text[i] == '!'))
            return (piece){(int)strlen(text), 0};
        const bool closes = text[i] == quote;
        if (closes)
            quote = 0;
        else if (!quote && strchr("'\"", text[i]))
            quote = text[i];
        if (!(closes && text[i + 1] == text[i]) && (text[i + 1] & 0xC0) != 0x80)
            best[cut_after(text[i], quote)] = (piece){i + 1, quote};
    }
    cut_kind kind = AFTER_WORD;
    while (kind < ANYWHERE && best[kind].length <= room / 4)
        kind++;
    return best[kind];
}

/* The length of a label or a sentinel at the start of a line. */
static int head_length(const char *text)
{
    return (int)(text[0] == '!' ? strcspn(text, " ") : strspn(text, "0123456789"));
}

/* Ends a line of `text` and starts the next. Returns the columns that this has filled. */
static int continue_line(spki_page *page, const char *text, int indent)
{
    const int sentinel = text[0] == '!' ? head_length(text) : 0;
    if (page->source->language == LANGUAGE_FIXED_FORM) {
        spki_page_end_line(page);
        return fprintf(page->out, "%-*.*s&%*s", LABEL_COLUMNS, sentinel, text, indent + 4, "");
    }
    fputc('&', page->out);
    spki_page_end_line(page);
    if (sentinel > 0)
        return fprintf(page->out, "%*s%.*s &", indent, "", sentinel, text);
    return fprintf(page->out, "%*s&", indent + 4, "");
}

/* A long string becomes a concatenation. Continuing it instead would rely on the compiler's line
 * length in fixed form, and would show its second half to the preprocessor as code. */
static void put_folded(spki_page *page, const char *text, int indent)
{
    enum { LEAST_ROOM = 8 };
    const bool fixed = page->source->language == LANGUAGE_FIXED_FORM;
    const int columns = (fixed ? FIXED_COLUMNS : FREE_COLUMNS) - (int)strlen("'//&");
    const int head = head_length(text);
    FILE *out = page->out;
    int column = fixed ? fprintf(out, "%-*.*s %*s", LABEL_COLUMNS, head, text, indent, "")
                       : fprintf(out, "%*s%.*s%*s", indent, "", head, text, head > 0, "");
    const char *rest = text + head + strspn(text + head, " ");
    for (piece next = {0};;) {
        const int room = columns - column;
        next = next_piece(rest, next.quote, room > LEAST_ROOM ? room : LEAST_ROOM);
        fwrite(rest, 1, (size_t)next.length, out);
        rest += next.length;
        if (!*rest)
            return;
        if (next.quote)
            fprintf(out, "%c//", next.quote);
        column = continue_line(page, text, indent);
        if (next.quote)
            column += fprintf(out, "%c", next.quote);
    }
}

static void put_line(spki_page *page, const char *text, int indent)
{
    const spki_language language = page->source->language;
    const int margin = language == LANGUAGE_FIXED_FORM ? LABEL_COLUMNS + 1 : 0;
    const bool is_statement = language != LANGUAGE_C && (text[0] != '!' || text[1] == '$');
    const bool has_sentinel = memchr(text, '$', (size_t)head_length(text)) != NULL;
    if (text[0] == '#' || text[0] == '\0' || (margin && has_sentinel && !is_statement))
        fputs(text, page->out);
    else if (is_statement)
        put_folded(page, text, indent < MAX_FORTRAN_INDENT ? indent : MAX_FORTRAN_INDENT);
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
