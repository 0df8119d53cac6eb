#include <string.h>

#include "tuner/directives/syntax/openmp.h"
#include "tuner/directives/syntax/write.h"

static const spki_expr *last_of(spki_source *source, const spki_stmt *loop)
{
    const char *relation = loop->relation;
    if (!relation || strcmp(relation, "<=") == 0 || strcmp(relation, ">=") == 0)
        return loop->limit;
    if (*relation == '!')
        return spki_folded_expr(source, loop->limit, "-", loop->step);
    return spki_folded_expr(source, loop->limit, *relation == '<' ? "-" : "+",
                            spki_integer_expr(source, loop->limit->at, 1));
}

static const char *loop_head(spki_source *source, const spki_stmt *loop)
{
    if (loop->kind == STMT_WHILE)
        return loop->value
                   ? spki_printed(source, "do while (%s)", spki_expr_text(source, loop->value))
                   : "do";
    long size = 0;
    const char *head =
        spki_printed(source, "do %s = %s, %s", loop->name, spki_expr_text(source, loop->first),
                     spki_expr_text(source, last_of(source, loop)));
    if (spki_integer_value(loop->step, &size) && size == 1)
        return head;
    return spki_printed(source, "%s, %s", head, spki_expr_text(source, loop->step));
}

static void write_loop(spki_code *code, const spki_stmt *loop)
{
    for (int k = 0; k < loop->directive_count; k++)
        spki_emit(code, "%s", spki_opening_line(code->source, loop->directives[k]));
    spki_emit_open(code, "%s", loop_head(code->source, loop));
    spki_write_body(code, loop->body);
    spki_emit_close(code, "end do");
    for (int k = loop->directive_count - 1; k >= 0; k--) {
        const char *end = spki_end_line(code->source, loop->directives[k]);
        if (end)
            spki_emit(code, "%s", end);
    }
}

/* The text of a statement that may follow a one-line `if`, or NULL. */
static const char *action_text(spki_source *source, const spki_stmt *stmt)
{
    if (stmt->kind == STMT_EXPRESSION)
        return spki_printed(
            source, "%s%s",
            stmt->value->kind == EXPR_ASSIGN || stmt->value->kind == EXPR_LITERAL ? "" : "call ",
            spki_expr_text(source, stmt->value));
    if (stmt->kind != STMT_JUMP || !spki_listed(source, stmt->name, "break continue"))
        return NULL;
    return strcmp(stmt->name, "break") == 0 ? "exit" : "cycle";
}

static void write_if(spki_code *code, const spki_stmt *stmt)
{
    spki_source *source = code->source;
    const char *test = spki_expr_text(source, stmt->value);
    bool is_short = stmt->body.count == 1 && stmt->otherwise.count == 0;
    const char *action = is_short ? action_text(source, stmt->body.stmt[0]) : NULL;
    if (action) {
        spki_emit(code, "if (%s) %s", test, action);
        return;
    }
    spki_emit_open(code, "if (%s) then", test);
    spki_write_body(code, stmt->body);
    while (stmt->otherwise.count > 0) {
        const spki_stmt *next = spki_else_if(stmt);
        if (next)
            spki_emit_close(code, "else if (%s) then", spki_expr_text(source, next->value));
        else
            spki_emit_close(code, "else");
        code->depth++;
        spki_write_body(code, next ? next->body : stmt->otherwise);
        if (!next)
            break;
        stmt = next;
    }
    spki_emit_close(code, "end if");
}

static void write_declaration(spki_code *code, const spki_stmt *stmt)
{
    spki_emit(code, "%s :: %s%s", stmt->type, stmt->name, stmt->shape ? stmt->shape : "");
}

static void write_block(spki_code *code, const spki_stmt *stmt)
{
    if (stmt->uses) {
        spki_emit_open(code, "block");
        spki_emit(code, "use %s", stmt->uses);
    }
    spki_write_body(code, stmt->body);
    if (stmt->uses)
        spki_emit_close(code, "end block");
}

static void write_stmt(spki_code *code, const spki_stmt *stmt)
{
    const char *action = action_text(code->source, stmt);
    switch (stmt->kind) {
    case STMT_DECLARE: /* an initialiser would make the variable static */
        if (stmt->value)
            spki_emit(code, "%s = %s", stmt->name, spki_expr_text(code->source, stmt->value));
        break;
    case STMT_LOOP:
    case STMT_WHILE:
        if (stmt->type) {
            spki_emit_open(code, "block");
            write_declaration(code, stmt);
        }
        write_loop(code, stmt);
        if (stmt->type)
            spki_emit_close(code, "end block");
        break;
    case STMT_IF:
        write_if(code, stmt);
        break;
    case STMT_BLOCK:
        write_block(code, stmt);
        break;
    default:
        if (action)
            spki_emit(code, "%s", action);
        else
            spki_write_span(code, stmt->span);
    }
}

void spki_write_fortran(spki_code *code, spki_body body)
{
    bool is_block = false;
    for (int k = 0; k < body.count; k++) {
        if (body.stmt[k]->kind != STMT_DECLARE)
            continue;
        spki_map_to(code, body.stmt[k]);
        if (!is_block)
            spki_emit_open(code, "block");
        is_block = true;
        write_declaration(code, body.stmt[k]);
    }
    for (int k = 0; k < body.count; k++) {
        spki_map_to(code, body.stmt[k]);
        write_stmt(code, body.stmt[k]);
    }
    if (is_block)
        spki_emit_close(code, "end block");
}
