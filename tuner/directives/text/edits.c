/* The user's file with the edits applied. */
#include <stdlib.h>
#include <string.h>

#include "tuner/directives/text/cursor.h"
#include "tuner/directives/text/lexer.h"
#include "tuner/directives/text/page.h"

enum {
    USUAL_STEP = 4,
    TAB_WIDTH = 8,
    FIXED_MARGIN = 6,
    MAX_INDENT = 80,
    MAX_PADDING = 256,
    NEARBY_LINES = 40
};

struct spki_edit {
    spki_code code;
    int begin, end;
    int order;
    bool is_indented;
};

static void add_edit(spki_source *source, spki_edit edit)
{
    source->edits = spki_extend(source, source->edits, source->edit_count, sizeof edit);
    source->edits[source->edit_count++] = edit;
}

void spki_replace(const spki_code *code, int begin, int end)
{
    spki_code copy = {.source = code->source};
    spki_emit_code(&copy, code);
    add_edit(code->source, (spki_edit){copy, begin, end, code->source->edit_count, true});
}

bool spki_is_replaced(const spki_source *source, int count, int offset)
{
    for (int i = 0; i < count; i++)
        if (source->edits[i].begin <= offset && offset < source->edits[i].end)
            return true;
    return false;
}

void spki_require(spki_source *source, const char *line)
{
    for (int i = 0; i < source->required_count; i++)
        if (strcmp(source->required[i], line) == 0)
            return;
    source->required = spki_extend(source, source->required, source->required_count, sizeof line);
    source->required[source->required_count++] = spki_printed(source, "%s", line);
}

/* After whatever may set a feature macro, which is done before the first system header; and no
 * later, so that the user's other macros do not reach into the headers. */
static int place_of_headers(const spki_source *source)
{
    int place = 0;
    int place_depth = 0;
    int depth = 0;
    bool settled = false;
    for (const spki_token *at = source->tokens;
         at->kind == TOKEN_PREPROCESSOR || at->kind == TOKEN_PRAGMA;
         at = spki_directive_end(at) + 1) {
        const bool includes = spki_token_is(at + 1, "include");
        const bool defines = spki_token_is(at + 1, "define") || spki_token_is(at + 1, "undef");
        settled |= includes && at[2].text[0] == '<' && !strstr(at[2].text, "config") && depth == 0;
        const bool leaves = spki_ends_group(at) && depth == place_depth;
        depth += spki_conditional_nesting(at);
        if (leaves || (!settled && (includes || (defines && at[2].text[0] == '_')))) {
            place = spki_directive_end(at)->end;
            place_depth = depth;
        }
    }
    return place;
}

static void add_required_lines(spki_source *source)
{
    spki_code code = {.source = source};
    for (int i = 0; i < source->required_count; i++)
        spki_emit(&code, "%s", source->required[i]);
    const int place = source->language == LANGUAGE_C ? place_of_headers(source) : 0;
    if (code.count > 0)
        add_edit(source, (spki_edit){code, place, place, .order = -1});
}

static int compare_edits(const void *left, const void *right)
{
    const spki_edit *a = left;
    const spki_edit *b = right;
    if (a->begin != b->begin)
        return a->begin - b->begin;
    return a->end != b->end ? a->end - b->end : a->order - b->order;
}

/* The indentation of a line, or -1 if it holds no statement. `closes` is set if it ends a block. */
static int indent_of(const spki_source *source, int line, bool *closes)
{
    const bool fixed = source->language == LANGUAGE_FIXED_FORM;
    const char *at = source->text + source->line_begin[line - 1];
    int column = 0;
    for (; column < MAX_INDENT && (*at == ' ' || *at == '\t' || spki_is_digit(*at)); at++)
        column += *at == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
    *closes = spki_match_symbol(at, source->language == LANGUAGE_C ? "}" : "end contains") > 0;
    return strchr("\n#!/*", *at) ? -1 : column - (fixed ? FIXED_MARGIN : 0);
}

/* Directives often stand in the margin, so take the next statement's, or the last of the block. */
static int indent_at(const spki_source *source, int offset)
{
    const int here = spki_line_of(source, offset);
    int indent = -1;
    bool closes = false;
    int line = here;
    for (; indent < 0 && line <= source->line_count && line < here + NEARBY_LINES; line++)
        indent = indent_of(source, line, &closes);
    if (indent >= 0 && (!closes || line == here + 1))
        return indent;
    const int most = indent >= 0 ? indent + USUAL_STEP : MAX_INDENT;
    indent = -1;
    for (line = here - 1; indent < 0 && line > 0 && line > here - NEARBY_LINES; line--)
        indent = indent_of(source, line, &closes);
    indent = indent < most ? indent : most;
    return indent > 0 ? indent : 0;
}

typedef struct {
    spki_page page;
    const spki_token *token; /* the first that has not been copied or passed over */
    bool is_edited;
} copier;

/* A marker in a group that the preprocessor skips is lost, so one must follow the group. */
static void note_groups(copier *c, int offset)
{
    for (; c->token->kind != TOKEN_END && c->token->begin < offset; c->token++)
        if (c->is_edited && spki_ends_group(c->token))
            c->page.line = 0;
}

/* Copies [begin, end), all in one line. Part of a line keeps its columns, and is left out if blank.
 */
static void copy_part(copier *c, int line, int begin, int end)
{
    const spki_source *source = c->page.source;
    const char *text = source->text;
    const int first = source->line_begin[line - 1];
    const bool whole = begin == first && end == source->line_begin[line];
    end -= text[end - 1] == '\n';
    if (!whole) {
        while (begin < end && strchr(source->language == LANGUAGE_C ? " \t" : " \t;", text[begin]))
            begin++;
        if (begin == end)
            return;
    }
    /* Nothing may come between a backslash and the line that it joins on. */
    if (line == 1 || begin > first || first < 2 || text[first - 2] != '\\')
        spki_page_mark(&c->page, line);
    for (int at = first; at < begin && at < first + MAX_PADDING; at++)
        fputc(text[at] == '\t' ? '\t' : ' ', c->page.out);
    fwrite(text + begin, 1, (size_t)(end - begin), c->page.out);
    spki_page_end_line(&c->page);
    note_groups(c, end);
}

static void copy(copier *c, int begin, int end)
{
    const spki_source *source = c->page.source;
    for (int line = spki_line_of(source, begin); begin < end; line++) {
        const int stop = source->line_begin[line] < end ? source->line_begin[line] : end;
        copy_part(c, line, begin, stop);
        begin = stop;
    }
}

void spki_write_edited(spki_source *source, FILE *out)
{
    add_required_lines(source);
    if (source->edit_count > 0)
        qsort(source->edits, (size_t)source->edit_count, sizeof(spki_edit), compare_edits);
    copier c = {spki_page_start(source, out), source->tokens, false};
    int done = 0;
    for (int i = 0; i < source->edit_count; i++) {
        const spki_edit *edit = source->edits + i;
        if (edit->begin < done)
            spki_error_at(source, &(spki_token){.begin = edit->begin},
                          "this lies inside code that another directive replaces");
        copy(&c, done, edit->begin);
        spki_page_put(&c.page, &edit->code, edit->is_indented ? indent_at(source, edit->begin) : 0);
        c.is_edited = true;
        done = edit->end;
    }
    copy(&c, done, source->length);
}
