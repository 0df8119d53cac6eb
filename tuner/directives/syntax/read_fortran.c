/* Fortran's constructs and labels. One is read to its end, even if it then becomes opaque. */
#include <stdlib.h>

#include "tuner/directives/syntax/fortran_lines.h"
#include "tuner/directives/syntax/fortran_types.h"
#include "tuner/directives/syntax/openmp.h"

typedef struct {
    const spki_token *name;
    long label; /* of its last statement, or 0 */
} loop;

typedef struct {
    spki_reader *r;
    const loop *nearest;
    long ended; /* the label just read, which ends every loop that has it */
    bool is_broken;
} fortran;

static void read_statement(fortran *f, spki_body *body);

static long label_of(const spki_token *token, spki_token_kind kind)
{
    return token->kind == kind ? strtol(token->text, NULL, 10) : 0;
}

static bool next_is(const spki_reader *r, const char *keywords)
{
    spki_cursor cursor = spki_keyword_of(r, r->cursor.at);
    return spki_take_keyword(&cursor, keywords);
}

/* Reads up to the line that ends or divides a construct, or through a loop's last statement. */
static spki_body read_statements(fortran *f)
{
    spki_reader *r = f->r;
    const spki_token *stuck = r->stuck;
    spki_body body = {0};
    while (!f->is_broken && !f->ended && r->cursor.at->kind != TOKEN_END &&
           !next_is(r, "else elseif enddo endif endblock"))
        read_statement(f, &body);
    r->stuck = stuck;
    return body;
}

/* Something may jump to a label on it. */
static void take_end(fortran *f, const char *keyword)
{
    spki_reader *r = f->r;
    if (f->ended || !next_is(r, keyword)) {
        f->is_broken = true;
        return;
    }
    if (r->cursor.at->kind == TOKEN_LABEL)
        spki_get_stuck(r);
    r->cursor.at = spki_after_line(r->cursor.at);
}

static void read_do(fortran *f, const spki_token *name, spki_stmt *stmt)
{
    spki_reader *r = f->r;
    const loop self = {name, label_of(r->cursor.at, TOKEN_NUMBER)}, *outer = f->nearest;
    r->cursor.at += self.label != 0;
    spki_take_symbol(&r->cursor, ",");
    stmt->kind = STMT_LOOP;
    spki_read_control(r, stmt);
    spki_finish_line(r);
    f->nearest = &self;
    stmt->body = read_statements(f);
    f->nearest = outer;
    if (self.label == 0)
        take_end(f, "enddo");
    else if (!f->ended && label_of(r->cursor.at, TOKEN_LABEL) == self.label && next_is(r, "enddo"))
        r->cursor.at = spki_after_line(r->cursor.at);
    else if (f->ended != self.label)
        f->is_broken = true;
    else if (!outer || outer->label != self.label)
        f->ended = 0;
}

static void read_if(fortran *f, spki_stmt *stmt)
{
    spki_reader *r = f->r;
    stmt->kind = STMT_IF;
    stmt->value = spki_read_condition(r);
    if (spki_is_assignment(r->source, r->cursor.at) || !spki_take(&r->cursor, "then")) {
        if (r->cursor.at->kind != TOKEN_NAME)
            spki_get_stuck(r);
        spki_add_action(r, f->nearest ? f->nearest->name : NULL, &stmt->body);
        return;
    }
    r->cursor.at = spki_after_line(r->cursor.at);
    stmt->body = read_statements(f);
    const spki_token *first = r->cursor.at;
    spki_cursor keyword = spki_keyword_of(r, first);
    if (!f->is_broken && spki_take_keyword(&keyword, "elseif")) {
        spki_stmt *next = spki_stmt_of(r->source, first, STMT_IF);
        spki_check_nesting(r->source, first, ++r->depth);
        r->cursor = keyword;
        read_if(f, next);
        r->depth--;
        stmt->otherwise = spki_body_of(r->source, spki_spanning(r, first, next));
        return;
    }
    if (!f->is_broken && spki_take_keyword(&keyword, "else")) {
        r->cursor.at = spki_after_line(first);
        stmt->otherwise = read_statements(f);
    }
    take_end(f, "endif");
}

static void read_block(fortran *f, spki_stmt *stmt)
{
    spki_reader *r = f->r;
    stmt->kind = STMT_BLOCK;
    spki_read_block_declarations(r, &stmt->body);
    spki_body rest = read_statements(f);
    for (int k = 0; k < rest.count; k++)
        if (rest.stmt[k]->kind == STMT_OPAQUE) /* it may be a further declaration */
            spki_get_stuck(r);
    spki_append_body(r->source, &stmt->body, rest);
    take_end(f, "endblock");
}

/* 1 for a line that opens a construct that is always opaque, and -1 for one that ends it. */
static int opaque_nesting(const spki_reader *r, const spki_token *line)
{
    spki_cursor cursor = spki_keyword_of(r, line);
    if (spki_take_keyword(&cursor, "where forall"))
        return spki_after_group(r->source, cursor.at)->kind == TOKEN_BREAK;
    if (spki_take_keyword(&cursor, "selectcase selecttype selectrank associate critical"))
        return 1;
    return -spki_take_keyword(&cursor, "endwhere endforall endselect endassociate endcritical");
}

static void skip_construct(fortran *f)
{
    spki_reader *r = f->r;
    const spki_token *line = r->cursor.at;
    int depth = 0;
    do {
        depth += opaque_nesting(r, line);
        line = spki_after_line(line);
    } while (depth > 0 && line->kind != TOKEN_END);
    f->is_broken = depth != 0;
    if (!f->is_broken)
        r->cursor.at = line;
    spki_get_stuck(r);
}

static void read_unlabelled(fortran *f, spki_body *body)
{
    spki_reader *r = f->r;
    const spki_token *first = r->cursor.at;
    spki_stmt *stmt = spki_stmt_of(r->source, first, STMT_OPAQUE);
    const spki_token *name = spki_take_construct_name(&r->cursor);
    bool is_assignment = spki_is_assignment(r->source, r->cursor.at);
    if (opaque_nesting(r, first) != 0)
        skip_construct(f);
    else if (!is_assignment && (spki_take(&r->cursor, "do") || next_is(r, "dowhile")))
        read_do(f, name, stmt);
    else if (!is_assignment && spki_take(&r->cursor, "if"))
        read_if(f, stmt);
    else if (!is_assignment && spki_take(&r->cursor, "block"))
        read_block(f, stmt);
    else {
        spki_add_action(r, f->nearest ? f->nearest->name : NULL, body);
        return;
    }
    spki_append(r->source, body, spki_spanning(r, first, stmt));
}

static void read_labelled(fortran *f, spki_body *body)
{
    spki_reader *r = f->r;
    const spki_token *first = r->cursor.at;
    long label = label_of(first, TOKEN_LABEL);
    bool is_last = label != 0 && f->nearest && f->nearest->label == label;
    spki_body read = {0};
    r->cursor.at += first->kind == TOKEN_LABEL;
    r->stuck = NULL;
    r->parts = 0;
    spki_check_nesting(r->source, first, ++r->depth);
    read_unlabelled(f, &read);
    r->depth--;
    if (f->is_broken && r->cursor.at->kind == TOKEN_END)
        r->cursor.at = first;
    if (r->stuck || (label != 0 && !is_last)) {
        read = spki_body_of(r->source, spki_opaque(r, first));
        r->is_torn |= is_last || f->ended; /* the loop around it needs the label too */
    }
    if (is_last)
        f->ended = label;
    spki_append_body(r->source, body, read);
}

static void read_statement(fortran *f, spki_body *body)
{
    spki_reader *r = f->r;
    const spki_token *first = r->cursor.at, *line = first;
    while (line->kind == TOKEN_PRAGMA ||
           (line->kind == TOKEN_OPENMP && !spki_token_is(line + 1, "end")))
        line = spki_after_line(line);
    if (!spki_opens_directive(first)) {
        read_labelled(f, body);
        return;
    }
    spki_body ahead = {0}, read = {0};
    do
        spki_append(r->source, &ahead, spki_read_directive(r));
    while (r->cursor.at < line);
    if (line > first && next_is(r, "do"))
        read_labelled(f, &read);
    if (read.count == 1 && read.stmt[0]->kind == STMT_LOOP)
        read = spki_body_of(r->source, spki_attach_directives(r, &ahead, read.stmt[0]));
    spki_append_body(r->source, body, ahead);
    spki_append_body(r->source, body, read);
}

bool spki_read_fortran(spki_reader *reader, spki_body *body)
{
    fortran f = {.r = reader};
    *body = read_statements(&f);
    return !f.is_broken && reader->cursor.at->kind == TOKEN_END;
}
