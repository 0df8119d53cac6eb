#include "tuner/directives/syntax/fortran_lines.h"

#include "tuner/directives/syntax/fortran_types.h"

spki_cursor spki_keyword_of(const spki_reader *r, const spki_token *line)
{
    spki_cursor cursor = {r->source, line + (line->kind == TOKEN_LABEL)};
    spki_take_construct_name(&cursor);
    if (spki_is_assignment(r->source, cursor.at))
        cursor.at = spki_after_line(line) - 1;
    return cursor;
}

void spki_finish_line(spki_reader *r)
{
    if (r->cursor.at->kind != TOKEN_BREAK)
        spki_get_stuck(r);
    r->cursor.at = spki_after_line(r->cursor.at);
}

const spki_expr *spki_read_condition(spki_reader *r)
{
    const spki_token *end = spki_after_group(r->source, r->cursor.at);
    spki_need(r, "(");
    const spki_expr *condition = spki_parse(r, BINDS_CHOICE);
    spki_need(r, ")");
    r->cursor.at = end;
    return condition;
}

void spki_read_control(spki_reader *r, spki_stmt *stmt)
{
    spki_cursor *cursor = &r->cursor;
    const spki_token *index = cursor->at;
    if (index->kind != TOKEN_NAME || !spki_is_symbol(index + 1, "=")) {
        stmt->kind = STMT_WHILE;
        stmt->name = "while";
        if (spki_take(cursor, "while dowhile"))
            stmt->value = spki_read_condition(r);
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

/* A statement that may follow a one-line `if`. NULL for `continue`. */
static spki_stmt *read_action(spki_reader *r, const spki_token *loop_name)
{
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
        if (loop_name && spki_token_is(cursor->at, loop_name->text))
            cursor->at++;
        stmt->kind = STMT_JUMP;
        stmt->name = spki_token_is(word, "exit") ? "break" : "continue";
    } else
        spki_get_stuck(r);
    spki_finish_line(r);
    return stmt ? spki_spanning(r, word, stmt) : NULL;
}

/* An action that is opaque, or leaves the procedure, is written again from its text. */
void spki_add_action(spki_reader *r, const spki_token *loop_name, spki_body *body)
{
    const spki_token *first = r->cursor.at, *stuck = r->stuck;
    spki_cursor keyword = spki_keyword_of(r, first);
    r->stuck = NULL;
    spki_stmt *stmt = read_action(r, loop_name);
    if (r->stuck) {
        stmt = spki_opaque(r, first);
        if (spki_take_keyword(&keyword, "return stop errorstop"))
            stmt->name = spki_token_is(first, "return") ? "return" : "stop";
    }
    if (stmt)
        spki_append(r->source, body, stmt);
    r->stuck = stuck;
}

/* Attributes and initialisers change what a variable is, so only plain ones are understood. */
void spki_read_block_declarations(spki_reader *r, spki_body *body)
{
    spki_cursor *cursor = &r->cursor;
    spki_name type = {0};
    for (spki_finish_line(r);
         !spki_is_assignment(r->source, cursor->at) && spki_take_fortran_type(cursor, false, &type);
         spki_finish_line(r)) {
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
            spki_append(r->source, body, spki_spanning(r, name, declaration));
            spki_take_symbol(cursor, ",");
        }
    }
}
