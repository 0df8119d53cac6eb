/* Fortran's statements. A construct is read to its end, even if it then becomes opaque. */
#include <stdlib.h>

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

/* A cursor at the keyword of the line, or at its end if it is an assignment. */
static spki_cursor keyword_of(const spki_reader *r, const spki_token *line)
{
    spki_cursor cursor = {r->source, line + (line->kind == TOKEN_LABEL)};
    spki_take_construct_name(&cursor);
    if (spki_is_assignment(r->source, cursor.at))
        cursor.at = spki_after_line(line) - 1;
    return cursor;
}

static bool next_is(const spki_reader *r, const char *keywords)
{
    spki_cursor cursor = keyword_of(r, r->cursor.at);
    return spki_take_keyword(&cursor, keywords);
}

static void end_line(spki_reader *r)
{
    if (r->cursor.at->kind != TOKEN_BREAK)
        spki_get_stuck(r);
    r->cursor.at = spki_after_line(r->cursor.at);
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

static const spki_expr *read_condition(spki_reader *r)
{
    const spki_token *end = spki_after_group(r->source, r->cursor.at);
    spki_need(r, "(");
    const spki_expr *condition = spki_parse(r, BINDS_CHOICE);
    spki_need(r, ")");
    r->cursor.at = end;
    return condition;
}

static void read_control(spki_reader *r, spki_stmt *stmt)
{
    spki_cursor *cursor = &r->cursor;
    const spki_token *index = cursor->at;
    if (index->kind != TOKEN_NAME || !spki_is_symbol(index + 1, "=")) {
        stmt->kind = STMT_WHILE;
        stmt->name = "while";
        if (spki_take(cursor, "while dowhile"))
            stmt->value = read_condition(r);
        return;
    }
    spki_name known = spki_look_up(r->source, index, index->text);
    if ((known.type && !known.is_integer) || spki_macro_at(r->index, index, index->text))
        spki_get_stuck(r);
    cursor->at += 2;
    stmt->name = index->text;
    stmt->first = spki_parse(r, BINDS_CHOICE);
    spki_need(r, ",");
    stmt->limit = spki_parse(r, BINDS_CHOICE);
    stmt->step = spki_take_symbol(cursor, ",")
                     ? spki_parse(r, BINDS_CHOICE)
                     : spki_integer_expr(r->source, spki_origin(r, index), 1);
    long step = 0;
    if (spki_integer_value(stmt->step, &step) && step != 0)
        stmt->relation = step > 0 ? "<=" : ">=";
}

static void read_do(fortran *f, const spki_token *name, spki_stmt *stmt)
{
    spki_reader *r = f->r;
    const loop self = {name, label_of(r->cursor.at, TOKEN_NUMBER)}, *outer = f->nearest;
    r->cursor.at += self.label != 0;
    spki_take_symbol(&r->cursor, ",");
    stmt->kind = STMT_LOOP;
    read_control(r, stmt);
    end_line(r);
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

/* A statement that may follow a one-line `if`. NULL for `continue`. */
static spki_stmt *read_action(fortran *f)
{
    spki_reader *r = f->r;
    spki_cursor *cursor = &r->cursor;
    const spki_token *word = cursor->at;
    spki_stmt *stmt = spki_stmt_of(r->source, spki_origin(r, word), STMT_EXPRESSION);
    if (spki_is_assignment(r->source, word))
        stmt->value = spki_parse(r, BINDS_ASSIGN);
    else if (spki_take(cursor, "continue"))
        stmt = NULL;
    else if (spki_take(cursor, "call")) {
        const spki_expr *call = spki_parse(r, BINDS_POSTFIX);
        bool has_arguments = call->kind == EXPR_CALL || call->kind == EXPR_ELEMENT;
        stmt->value =
            spki_expr_of(r->source, call->at, EXPR_CALL, NULL, has_arguments ? call->count : 1,
                         has_arguments ? call->operand : &call);
    } else if (spki_take(cursor, "exit cycle")) {
        const spki_token *name = f->nearest ? f->nearest->name : NULL;
        if (name && spki_token_is(cursor->at, name->text))
            cursor->at++;
        stmt->kind = STMT_JUMP;
        stmt->name = spki_token_is(word, "exit") ? "break" : "continue";
    } else
        spki_get_stuck(r);
    end_line(r);
    return stmt ? spki_spanning(r, word, stmt) : NULL;
}

/* An action that is opaque, or leaves the procedure, is written again from its text. */
static void add_action(fortran *f, spki_body *body)
{
    spki_reader *r = f->r;
    const spki_token *first = r->cursor.at, *stuck = r->stuck;
    spki_cursor keyword = keyword_of(r, first);
    r->stuck = NULL;
    spki_stmt *stmt = read_action(f);
    if (r->stuck) {
        stmt = spki_opaque(r, first);
        if (spki_take_keyword(&keyword, "return stop errorstop"))
            stmt->name = spki_token_is(first, "return") ? "return" : "stop";
    }
    if (stmt)
        spki_append(r->source, body, stmt);
    r->stuck = stuck;
}

static void read_if(fortran *f, spki_stmt *stmt)
{
    spki_reader *r = f->r;
    stmt->kind = STMT_IF;
    stmt->value = read_condition(r);
    if (spki_is_assignment(r->source, r->cursor.at) || !spki_take(&r->cursor, "then")) {
        if (r->cursor.at->kind != TOKEN_NAME)
            spki_get_stuck(r);
        add_action(f, &stmt->body);
        return;
    }
    r->cursor.at = spki_after_line(r->cursor.at);
    stmt->body = read_statements(f);
    const spki_token *first = r->cursor.at;
    spki_cursor keyword = keyword_of(r, first);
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

/* Attributes and initialisers change what a variable is, so only plain ones are understood. */
static void read_block(fortran *f, spki_stmt *stmt)
{
    spki_reader *r = f->r;
    spki_cursor *cursor = &r->cursor;
    spki_name type = {0};
    stmt->kind = STMT_BLOCK;
    for (end_line(r);
         !spki_is_assignment(r->source, cursor->at) && spki_take_fortran_type(cursor, false, &type);
         end_line(r)) {
        spki_take_symbol(cursor, "::");
        while (type.type && cursor->at->kind == TOKEN_NAME) {
            const spki_token *name = cursor->at++;
            spki_stmt *declaration =
                spki_declare_stmt(r->source, name, type.type, name->text, NULL);
            if (spki_is_symbol(cursor->at, "(")) {
                spki_span shape = {cursor->at, spki_after_group(r->source, cursor->at)};
                if (!spki_is_constant_span(r, shape))
                    break;
                declaration->shape = spki_joined(r->source, shape);
                cursor->at = shape.end;
            }
            spki_append(r->source, &stmt->body, spki_spanning(r, name, declaration));
            spki_take_symbol(cursor, ",");
        }
    }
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
    spki_cursor cursor = keyword_of(r, line);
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
        add_action(f, body);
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
