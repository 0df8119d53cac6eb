#include "tuner/directives/syntax/build.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const spki_expr *spki_expr_of(spki_source *source, const spki_token *at, spki_expr_kind kind,
                              const char *text, int count, const spki_expr *const *operand)
{
    spki_expr *expr = spki_new(source, 1, sizeof *expr);
    *expr = (spki_expr){kind, text, count, NULL, at};
    if (count > 0)
        expr->operand = spki_new(source, count, sizeof(const spki_expr *));
    for (int k = 0; k < count; k++) {
        expr->operand[k] = operand[k];
        if (!expr->at && operand[k])
            expr->at = operand[k]->at;
    }
    return expr;
}

const spki_expr *spki_name_expr(spki_source *source, const spki_token *at, const char *name)
{
    return spki_expr_of(source, at, EXPR_NAME, name, 0, NULL);
}

const spki_expr *spki_literal_expr(spki_source *source, const spki_token *at, const char *text)
{
    return spki_expr_of(source, at, EXPR_LITERAL, text, 0, NULL);
}

const spki_expr *spki_integer_expr(spki_source *source, const spki_token *at, long value)
{
    const spki_expr *size = spki_literal_expr(source, at, spki_printed(source, "%ld", labs(value)));
    return value < 0 ? spki_prefix_expr(source, "-", size) : size;
}

const spki_expr *spki_prefix_expr(spki_source *source, const char *symbol, const spki_expr *a)
{
    return spki_expr_of(source, a->at, EXPR_PREFIX, symbol, 1, &a);
}

const spki_expr *spki_cast_expr(spki_source *source, const char *type, const spki_expr *a)
{
    return spki_expr_of(source, a->at, EXPR_CAST, type, 1, &a);
}

const spki_expr *spki_call_expr(spki_source *source, const spki_token *at, const char *function,
                                int count, const spki_expr *const *argument)
{
    const spki_expr **operand = spki_new(source, count + 1, sizeof(const spki_expr *));
    operand[0] = spki_name_expr(source, at, function);
    for (int k = 0; k < count; k++)
        operand[k + 1] = argument[k];
    return spki_expr_of(source, at, EXPR_CALL, NULL, count + 1, operand);
}

const spki_expr *spki_binary_expr(spki_source *source, const spki_expr *a, const char *symbol,
                                  const spki_expr *b)
{
    return spki_expr_of(source, a->at, EXPR_BINARY, symbol, 2, (const spki_expr *[]){a, b});
}

/* (x + 1) + 2 is x + 3. */
static const spki_expr *offset_by(spki_source *source, const spki_expr *a, long offset)
{
    long own = 0;
    if (a->kind == EXPR_BINARY && strchr("+-", a->text[0]) &&
        spki_integer_value(a->operand[1], &own) && labs(own) + labs(offset) <= INT_MAX) {
        offset += a->text[0] == '+' ? own : -own;
        a = a->operand[0];
    }
    if (offset == 0)
        return a;
    return spki_binary_expr(source, a, offset < 0 ? "-" : "+",
                            spki_integer_expr(source, a->at, labs(offset)));
}

const spki_expr *spki_folded_expr(spki_source *source, const spki_expr *a, const char *symbol,
                                  const spki_expr *b)
{
    const spki_expr *whole = spki_binary_expr(source, a, symbol, b);
    long value = 0;
    if (spki_integer_value(whole, &value))
        return spki_integer_expr(source, a->at, value);
    if (spki_integer_value(b, &value)) {
        if (strchr("+-", *symbol))
            return offset_by(source, a, *symbol == '+' ? value : -value);
        return value == 1 && strchr("*/", *symbol) ? a : whole;
    }
    if (spki_integer_value(a, &value) &&
        ((value == 0 && *symbol == '+') || (value == 1 && *symbol == '*')))
        return b;
    return whole;
}

spki_stmt *spki_stmt_of(spki_source *source, const spki_token *at, spki_stmt_kind kind)
{
    return spki_copy_stmt(source, &(spki_stmt){.kind = kind, .span = {at, at}});
}

spki_stmt *spki_copy_stmt(spki_source *source, const spki_stmt *stmt)
{
    spki_stmt *copy = spki_new(source, 1, sizeof *copy);
    *copy = *stmt;
    return copy;
}

spki_stmt *spki_assign_stmt(spki_source *source, const spki_expr *target, const spki_expr *value)
{
    spki_stmt *stmt = spki_stmt_of(source, target->at, STMT_EXPRESSION);
    stmt->value =
        spki_expr_of(source, target->at, EXPR_ASSIGN, "=", 2, (const spki_expr *[]){target, value});
    return stmt;
}

spki_stmt *spki_declare_stmt(spki_source *source, const spki_token *at, const char *type,
                             const char *name, const spki_expr *value)
{
    spki_stmt *stmt = spki_stmt_of(source, at, STMT_DECLARE);
    stmt->type = type;
    stmt->name = name;
    stmt->value = value;
    return stmt;
}

spki_stmt *spki_loop_stmt(spki_source *source, const char *index, const spki_expr *first,
                          const char *relation, const spki_expr *limit, const spki_expr *step,
                          spki_body body)
{
    spki_stmt *stmt = spki_stmt_of(source, first->at, STMT_LOOP);
    stmt->name = index;
    stmt->first = first;
    stmt->relation = relation;
    stmt->limit = limit;
    stmt->step = step;
    stmt->body = body;
    return stmt;
}

spki_stmt *spki_if_stmt(spki_source *source, const spki_expr *condition, spki_body body,
                        spki_body otherwise)
{
    spki_stmt *stmt = spki_stmt_of(source, condition->at, STMT_IF);
    stmt->value = condition;
    stmt->body = body;
    stmt->otherwise = otherwise;
    return stmt;
}

spki_stmt *spki_block_stmt(spki_source *source, const spki_token *at, spki_body body)
{
    spki_stmt *stmt = spki_stmt_of(source, at, STMT_BLOCK);
    stmt->body = body;
    return stmt;
}

spki_body spki_body_of(spki_source *source, const spki_stmt *stmt)
{
    spki_body body = {0};
    spki_append(source, &body, stmt);
    return body;
}

void spki_append(spki_source *source, spki_body *body, const spki_stmt *stmt)
{
    body->stmt = spki_extend(source, body->stmt, body->count, sizeof(const spki_stmt *));
    body->stmt[body->count++] = stmt;
}

void spki_append_body(spki_source *source, spki_body *body, spki_body more)
{
    for (int k = 0; k < more.count; k++)
        spki_append(source, body, more.stmt[k]);
}
