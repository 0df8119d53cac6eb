#include "cli/wave/table.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "lib/core/memory.h"
#include "lib/io/input.h"
#include "lib/io/text.h"

enum { MAX_LINE = 4096, MAX_FIELDS = 64, MAX_HEADING = 16, MAX_ITEMS = 1 << 24, ABSENT = -1 };

#define COMMENT_MARKS "#%!"

typedef struct {
    char text[MAX_LINE];
    const char *field[MAX_FIELDS];
    int count;
} fields;

/* Which field holds each column. */
typedef struct {
    int place[MAX_COLUMNS];
    int count;      /* of fields in a row, or 0 until that is known */
    bool tentative; /* taken from a comment, which counts only if the first row is as long */
    bool not_si;
    char first_heading[MAX_HEADING];
} layout;

void *make_room(void *items, int count, size_t size)
{
    if (count & (count - 1))
        return items;
    void *longer =
        count < MAX_ITEMS ? reallocarray(items, count ? 2 * (size_t)count : 1, size) : NULL;
    if (!longer)
        spki_set_error("there is no room for more than %d rows", count);
    return longer;
}

/* A spreadsheet's #N/A, #DIV/0! or #NAME? must not pass for a comment, or its row would be lost. */
static bool starts_comment(const char *c)
{
    if (*c != '#')
        return *c != '\0' && strchr(COMMENT_MARKS, *c);
    const size_t length = strspn(c + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const bool exclaims = length > 0 && (c[1 + length] == '!' || c[1 + length] == '?');
    return !exclaims && strncmp(c, "#N/A", 4) != 0;
}

/* Cuts off a comment, and returns what parts the fields. Where tabs alone part every column, a
 * label may have spaces in it. */
static char find_separator(const table_form *form, char *line)
{
    int tabs = 0;
    char separator = ' ';
    bool quoted = false;
    for (char *c = line; *c; c++) {
        quoted ^= *c == '"';
        if (!quoted && starts_comment(c) && (c == line || spki_is_blank(c[-1]))) {
            *c = '\0';
            break;
        }
        if (!quoted && (*c == ';' || (*c == ',' && separator == ' ')))
            separator = *c;
        tabs += c > line && c[-1] == '\t' && !spki_is_blank(*c);
    }
    if (separator == ' ' && form->has_label && tabs >= form->columns - 1)
        return '\t';
    return separator;
}

/* Unquotes, trims and terminates the field in place. Returns the start of the next. */
static char *cut_field(char *c, char separator)
{
    char *out = c, *end = c;
    bool quoted = false;
    for (; *c && (quoted || (*c != separator && !(separator == ' ' && *c == '\t'))); c++) {
        if (*c == '"' && !(quoted && c[1] == '"')) {
            quoted = !quoted;
            continue;
        }
        c += *c == '"';
        *out++ = *c;
        end = spki_is_blank(*c) ? end : out;
    }
    c += *c != '\0';
    *end = '\0';
    return c;
}

static spk_status split(const table_form *form, const char *line, fields *f)
{
    f->count = 0;
    if (snprintf(f->text, sizeof f->text, "%s", line) >= MAX_LINE)
        return SPKI_FAIL(SPK_BAD_FILE, "this is longer than %d bytes", MAX_LINE - 1);
    const char separator = find_separator(form, f->text);
    for (char *c = f->text; *(c += strspn(c, " \t"));) {
        if (f->count == MAX_FIELDS)
            return SPKI_FAIL(SPK_BAD_FILE, "this has more than %d fields", MAX_FIELDS);
        const bool is_unit = separator == ' ' && (*c == '(' || *c == '['); /* as in "vp (m/s)" */
        f->field[f->count] = c;
        f->count += !is_unit;
        c = cut_field(c, separator);
    }
    while (f->count > 0 && !*f->field[f->count - 1])
        f->count--;
    return SPK_OK;
}

static bool is_optional(const table_form *form, int column)
{
    return column == 0 ? form->has_label : column == form->columns - 1 && form->last_is_optional;
}

/* The column that a heading's leading letters name, as "Vp" does in "Vp_m/s". */
static int column_named(const table_form *form, const char *heading, char word[MAX_HEADING])
{
    int length = 0;
    for (; length < MAX_HEADING - 1 && isalpha((unsigned char)heading[length]); length++)
        word[length] = (char)tolower((unsigned char)heading[length]);
    word[length] = '\0';
    char spaced[MAX_HEADING + 2];
    (void)snprintf(spaced, sizeof spaced, " %s ", word);
    for (int c = 0; c < form->columns; c++)
        if (strstr(form->headings[c], spaced))
            return c;
    return ABSENT;
}

/* Takes the line as the header if it names every column that is needed. */
static bool take_header(const table_form *form, const char *line, const fields *f, layout *out)
{
    layout l = {.count = f->count, .not_si = strcasestr(line, "km") || strcasestr(line, "g/c")};
    for (int c = 0; c < form->columns; c++)
        l.place[c] = ABSENT;
    for (int i = f->count - 1; i >= 0; i--) {
        char word[MAX_HEADING];
        const int c = column_named(form, f->field[i], word);
        if (c != ABSENT)
            l.place[c] = i;
        if (c == 0)
            memcpy(l.first_heading, word, sizeof word);
    }
    for (int c = 0; c < form->columns; c++)
        if (l.place[c] == ABSENT && !is_optional(form, c))
            return false;
    *out = l;
    return true;
}

static spk_status take_plain_order(const table_form *form, int count, layout *l)
{
    const bool is_short = count == form->columns - 1 && (form->has_label || form->last_is_optional);
    if (count != form->columns && !is_short)
        return SPKI_FAIL(SPK_BAD_FILE, "expected %s, but found %d field%s", form->description,
                         count, count == 1 ? "" : "s");
    *l = (layout){.count = count};
    for (int c = 0, next = 0; c < form->columns; c++)
        l->place[c] = is_short && is_optional(form, c) ? ABSENT : next++;
    return SPK_OK;
}

static spk_status convert(const table_form *form, const fields *f, layout *l, table_row *row)
{
    if (l->count == 0 || (l->tentative && l->count != f->count)) {
        const spk_status status = take_plain_order(form, f->count, l);
        if (status != SPK_OK)
            return status;
    }
    l->tentative = false;
    if (l->not_si)
        return SPKI_FAIL(SPK_BAD_FILE, "the header names km or g/cm3; give m, m/s and kg/m3");
    if (f->count != l->count)
        return SPKI_FAIL(SPK_BAD_FILE, "the lines above have %d fields, but this has %d", l->count,
                         f->count);
    *row = (table_row){.first_heading = l->first_heading};
    for (int c = 0; c < form->columns; c++) {
        const char *field = l->place[c] == ABSENT ? NULL : f->field[l->place[c]];
        row->value[c] = (double)NAN;
        if (c == 0 && form->has_label)
            row->label = field;
        else if (field && !parse_number(field, &row->value[c]))
            return SPKI_FAIL(SPK_BAD_FILE, "expected %s, but \"%.40s\" is not a finite number",
                             form->description, field);
    }
    return SPK_OK;
}

/* A comma between digits, on a line whose fields something else parts. */
static bool has_decimal_comma(const char *line)
{
    for (const char *c = strchr(line, ','); c; c = strchr(c + 1, ','))
        if (c > line && spki_is_digit(c[-1]) && spki_is_digit(c[1]))
            return strpbrk(line, "; \t\"") != NULL;
    return false;
}

static spk_status add_hint(spk_status status, const char *line, bool before_data)
{
    const char *hint = "";
    if (has_decimal_comma(line))
        hint = "; write decimals with a point, and thousands without a comma";
    else if (strstr(line, "\xc2\xa0"))
        hint = "; the line has a no-break space";
    else if (strstr(line, "\xe2\x88\x92"))
        hint = "; the line has a typographic minus sign";
    else if (before_data && isalpha((unsigned char)line[strspn(line, " \t\"")]))
        hint = "; a header must use those words, and a title must start with #";
    return SPKI_FAIL(status, "%s%s", spk_last_error(), hint);
}

typedef struct {
    const table_form *form;
    row_taker *take;
    void *data;
    layout layout;
    int rows;
} table;

static spk_status read_line(table *t, const char *line)
{
    fields f;
    line = spki_skip_blanks(line);
    const bool seeks_header = t->rows == 0 && (t->layout.count == 0 || t->layout.tentative);
    if (starts_comment(line)) {
        if (seeks_header && split(t->form, line + strspn(line, COMMENT_MARKS), &f) == SPK_OK &&
            take_header(t->form, line, &f, &t->layout))
            t->layout.tentative = true;
        return SPK_OK;
    }
    spk_status status = split(t->form, line, &f);
    if (status != SPK_OK || f.count == 0 ||
        (seeks_header && take_header(t->form, line, &f, &t->layout)))
        return status;
    table_row row;
    status = convert(t->form, &f, &t->layout, &row);
    if (status != SPK_OK)
        return add_hint(status, line, seeks_header);
    t->rows++;
    return t->take(t->data, &row);
}

static spk_status read_next_line(spki_input *input, table *t)
{
    const size_t length = strcspn(input->next, "\r\n");
    if (input->next[length] == '\0')
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "this is binary data or UTF-16; save it as UTF-8");
    char line[MAX_LINE + 1];
    (void)snprintf(line, sizeof line, "%.*s", (int)length, input->next);
    const spk_status status = read_line(t, line);
    if (status != SPK_OK)
        return SPKI_FAIL_AT(input, status == SPK_OUT_OF_MEMORY ? status : SPK_BAD_FILE, "%s",
                            spk_last_error());
    input->next = spki_next_line(input->next);
    input->line++;
    return spki_input_refill(input);
}

spk_status read_table(const char *path, const table_form *form, row_taker *take, void *data)
{
    table t = {.form = form, .take = take, .data = data};
    spki_input input;
    spk_status status = spki_input_open(&input, path, 1 << 16);
    while (status == SPK_OK && input.next < input.end)
        status = read_next_line(&input, &t);
    spki_input_close(&input);
    if (status == SPK_OK && t.rows == 0)
        status = SPKI_FAIL(SPK_BAD_FILE, "there are no rows of %s", form->description);
    return spki_name_file(status, path, "standard input");
}

spk_status read_row(const char *text, const table_form *form, row_taker *take, void *data)
{
    fields f;
    layout l = {0};
    table_row row;
    if (split(form, text, &f) != SPK_OK || convert(form, &f, &l, &row) != SPK_OK)
        return add_hint(SPK_INVALID_ARGUMENT, text, false);
    return take(data, &row);
}

static spk_status keep_row(void *kept, const table_row *row)
{
    memcpy(kept, row->value, sizeof row->value);
    return SPK_OK;
}

spk_status read_numbers(const char *text, const char *description, int count, double *values)
{
    double kept[MAX_COLUMNS];
    const table_form form = {.description = description, .columns = count};
    const spk_status status = read_row(text, &form, keep_row, kept);
    if (status == SPK_OK)
        memcpy(values, kept, (size_t)count * sizeof *values);
    return status;
}
