/* Fortran's two source forms: comments, sentinels, columns and continuation. */
#include <string.h>

#include "lib/core/memory.h"
#include "tuner/directives/text/lexer.h"

enum { MARK_COLUMN = 6, CARD_COLUMNS = 72, SEQUENCE_COLUMNS = 8 };

/* What follows the character that makes the line a comment. */
static const struct {
    const char *text;
    spki_token_kind kind;
} sentinels[] = {{"oat$", TOKEN_OAT},       {"$oat", TOKEN_OAT},       {"abclib$", TOKEN_OAT},
                 {"abc-lib$", TOKEN_OAT},   {"exprof$", TOKEN_EXPROF}, {"$exprof", TOKEN_EXPROF},
                 {"exexec$", TOKEN_EXEXEC}, {"$exexec", TOKEN_EXEXEC}, {"$omp", TOKEN_OPENMP},
                 {"$acc", TOKEN_PRAGMA},    {"$cuf", TOKEN_PRAGMA},    {"gcc$", TOKEN_PRAGMA},
                 {"dir$", TOKEN_PRAGMA},    {"dec$", TOKEN_PRAGMA}};

typedef struct {
    spki_lexer *lexer;
    const char *text;
    bool fixed, warned;

    /* Of the statement whose lines are being joined */
    char quote;
    int hollerith; /* characters still to come */
    int mark;      /* the place of the & that continues it in free form, or 0 */
    int padding;   /* the columns that its last line left empty in fixed form */
    int end;       /* of that line */
} reader;

static int skip_blanks(const reader *r, int at)
{
    return at + (int)strspn(r->text + at, " \t\f\v");
}

static bool in_text(const reader *r)
{
    return r->quote || r->hollerith > 0;
}

static void join_byte(reader *r, char byte, int at)
{
    spki_lexer *lexer = r->lexer;
    spki_join(lexer, byte, at);
    if (r->hollerith > 0)
        r->hollerith--;
    else if (byte == r->quote)
        r->quote = 0;
    else if (!r->quote && (byte == '\'' || byte == '"'))
        r->quote = byte;
    else if (!r->quote)
        r->hollerith = spki_hollerith_length(lexer, lexer->joined + lexer->length - 1);
}

/* Joins [at, end) up to a comment or, if `marks` count, an & that ends the line. */
static void join_code(reader *r, int at, int end, bool marks)
{
    r->mark = 0;
    for (; at < end && (r->text[at] != '!' || in_text(r)); at++) {
        if (marks && r->text[at] == '&' && at > 0) {
            const char next = r->text[skip_blanks(r, at + 1)];
            if (next == '\n' || (next == '!' && !in_text(r))) {
                r->mark = at;
                return;
            }
        }
        join_byte(r, r->text[at], at);
    }
}

static void end_statement(reader *r)
{
    spki_lexer *lexer = r->lexer;
    const int first = lexer->count;
    if (r->mark)
        spki_join(lexer, '&', r->mark);
    spki_cut_fortran(lexer, true);
    if (lexer->dead_depth)
        lexer->count = first;
    else if (lexer->count > first && lexer->tokens[lexer->count - 1].kind != TOKEN_BREAK)
        spki_add_break(lexer, r->end);
    r->quote = 0;
    r->hollerith = r->mark = 0;
}

/* Generated code cannot go into the middle of a statement. */
static void refuse_if_own(const reader *r, const spki_token *directive)
{
    if (spki_is_own_directive(directive->kind) && !r->lexer->dead_depth)
        spki_error_at(r->lexer->source, directive,
                      "expected the rest of the statement, found a directive");
}

static bool is_sequence_field(const char *at, const char *end)
{
    while (end > at && end[-1] == ' ')
        end--;
    const bool fits = end - at <= SEQUENCE_COLUMNS;
    while (at < end && (spki_is_name_byte(*at) || *at == ' '))
        at++;
    return fits && at == end;
}

/* Where the code of a fixed-form line stops, given the place of its column 7. */
static int last_column(const reader *r, int code)
{
    const int columns = r->lexer->source->columns;
    return code - MARK_COLUMN + (columns ? columns : CARD_COLUMNS);
}

/* The translator's own directives are comments to the compiler, so any length will do. */
static int directive_end(const reader *r, spki_token_kind kind, int begin, int end)
{
    const int last = last_column(r, begin + MARK_COLUMN);
    if (!r->fixed || end <= last)
        return end;
    const bool numbered = is_sequence_field(r->text + last, r->text + end) &&
                          spki_is_digit(r->text[end - 1]) &&
                          (r->text[last - 1] == ' ' || end - last == SEQUENCE_COLUMNS);
    return spki_is_own_directive(kind) && !numbered ? end : last;
}

/* The kind of directive that the comment at `at` is, or TOKEN_END; and its sentinel's length. */
static spki_token_kind find_sentinel(const reader *r, int begin, int at, int *length)
{
    const char *text = r->text + at;
    const bool anywhere = !r->fixed || at == begin;
    for (int i = 0; i < SPKI_COUNT(sentinels); i++) {
        *length = 1 + spki_match_symbol(text + 1, sentinels[i].text);
        const bool own = spki_is_own_directive(sentinels[i].kind);
        if (*length > 1 && (own || anywhere) &&
            (text[1] != '$' || (r->fixed && !own) || !spki_is_name_byte(text[*length])))
            return sentinels[i].kind;
    }
    *length = 2;
    const bool conditional =
        text[1] == '$' && (strchr(" \t&", text[2]) || (r->fixed && spki_is_digit(text[2])));
    return conditional && anywhere ? TOKEN_PREPROCESSOR : TOKEN_END;
}

static void read_comment(reader *r, int begin, int at, int end)
{
    spki_lexer *lexer = r->lexer;
    int length;
    const spki_token_kind kind = find_sentinel(r, begin, at, &length);
    if (kind == TOKEN_END)
        return;
    const bool interrupts = r->mark != 0;
    end_statement(r);
    const int first = lexer->count;
    spki_add_token(lexer, kind, spki_printed(lexer->source, "!%.*s", length - 1, r->text + at + 1),
                   at, at + length);
    if (interrupts)
        refuse_if_own(r, lexer->tokens + first);

    const int column = begin + MARK_COLUMN - 1;
    const bool has_column =
        r->fixed && at == begin && column < end &&
        column == at + length + (int)strspn(r->text + at + length, " ") &&
        !(spki_is_own_directive(kind) && isalpha((unsigned char)r->text[column]));
    join_code(r, has_column ? column + 1 : at + length, directive_end(r, kind, begin, end), false);
    spki_cut_fortran(lexer, false);
    r->quote = 0;
    r->hollerith = 0;
    spki_end_directive(lexer, first, end, has_column && !strchr("0\t", r->text[column]));
}

static void read_free_line(reader *r, int begin, int end)
{
    const int first = skip_blanks(r, begin);
    const bool resumes = r->mark && r->text[first] == '&';
    if (r->mark && !resumes && !in_text(r))
        spki_join(r->lexer, ' ', begin);
    join_code(r, resumes ? first + 1 : first, end, true);
    r->end = end;
    if (!r->mark)
        end_statement(r);
}

static void continue_fixed_line(reader *r, int mark)
{
    spki_lexer *lexer = r->lexer;
    if (lexer->length == 0) {
        if (lexer->count > 0 && lexer->count == lexer->after_directive)
            refuse_if_own(r, lexer->tokens + lexer->last_directive);
        spki_join(lexer, '&', mark);
    }
    /* Short lines are padded, which matters only to text. */
    for (int i = 0; i < r->padding && (i == 0 || in_text(r)); i++)
        join_byte(r, ' ', r->end - 1);
}

static void warn_of_long_line(reader *r, int last, int end)
{
    spki_source *source = r->lexer->source;
    const spki_token rest = {.begin = skip_blanks(r, last)};
    if (r->warned || source->columns || r->lexer->dead_depth || strchr("!&", r->text[rest.begin]) ||
        is_sequence_field(r->text + last, r->text + end))
        return;
    r->warned = true;
    spki_warning_at(source, &rest,
                    "text past column 72 is ignored; if the compiler reads it, give "
                    "--fixed-line-length");
}

/* In tab format, a tab ends the label, and a digit after it marks a continuation. */
static void read_fixed_line(reader *r, int begin, int end)
{
    const char *text = r->text;
    int label_end = begin;
    while (label_end < end && label_end < begin + MARK_COLUMN - 1 && text[label_end] != '\t')
        label_end++;
    const bool tabbed = text[label_end] == '\t';
    const int mark = label_end + tabbed;
    const bool continues =
        tabbed ? text[mark] >= '1' && text[mark] <= '9' : !strchr(" 0\n", text[mark]);
    const int code = tabbed && !continues ? mark : mark + 1;
    const int last = last_column(r, code);
    if (continues) {
        continue_fixed_line(r, mark);
    } else {
        end_statement(r);
        for (int at = begin; at < label_end; at++)
            if (text[at] != ' ')
                spki_join(r->lexer, text[at], at);
        spki_join(r->lexer, ' ', label_end);
    }
    const int stop = end < last ? end : last;
    join_code(r, code, stop, false);
    const bool is_full = r->lexer->offset[r->lexer->length - 1] == last - 1;
    if (is_full && end > last)
        warn_of_long_line(r, last, end);
    r->padding = is_full ? 0 : last - (in_text(r) ? stop : code);
    r->end = end;
}

/* Returns the last of its lines. */
static int read_preprocessor_line(reader *r, int line)
{
    const spki_source *source = r->lexer->source;
    const int begin = source->line_begin[line - 1];
    while (line < source->line_count && r->text[source->line_begin[line] - 2] == '\\')
        line++;
    end_statement(r);
    spki_lex_c(r->lexer, begin, source->line_begin[line]);
    return line;
}

void spki_lex_fortran(spki_lexer *lexer)
{
    const spki_source *source = lexer->source;
    reader r = {lexer, source->text, .fixed = source->language == LANGUAGE_FIXED_FORM};
    for (int line = 1; line <= source->line_count; line++) {
        const int begin = source->line_begin[line - 1];
        const int end = source->line_begin[line] - 1;
        const int first = skip_blanks(&r, begin);
        const bool is_mark = r.fixed && strspn(r.text + begin, " ") == MARK_COLUMN - 1;
        if (first == end || (r.fixed && first >= last_column(&r, begin + MARK_COLUMN)))
            continue;
        if (r.text[first] == '#' && !is_mark)
            line = read_preprocessor_line(&r, line);
        else if ((r.text[first] == '!' && !is_mark) || (r.fixed && strchr("cC*", r.text[begin])))
            read_comment(&r, begin, first, end);
        else if (r.fixed)
            read_fixed_line(&r, begin, end);
        else
            read_free_line(&r, begin, end);
    }
    end_statement(&r);
}
