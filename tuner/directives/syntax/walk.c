#include "tuner/directives/syntax/build.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

void spki_visit_expr(const spki_expr *expr, spki_expr_visitor *visit, void *context)
{
    if (expr && visit(expr, context))
        for (int k = 0; k < expr->count; k++)
            spki_visit_expr(expr->operand[k], visit, context);
}

void spki_visit_exprs(spki_body body, spki_expr_visitor *visit, void *context)
{
    for (int k = 0; k < body.count; k++) {
        const spki_stmt *stmt = body.stmt[k];
        spki_visit_expr(stmt->first, visit, context);
        spki_visit_expr(stmt->value, visit, context);
        spki_visit_expr(stmt->limit, visit, context);
        spki_visit_expr(stmt->step, visit, context);
        spki_visit_exprs(stmt->body, visit, context);
        spki_visit_exprs(stmt->otherwise, visit, context);
    }
}

void spki_visit_stmts(spki_body body, spki_stmt_visitor *visit, void *context)
{
    for (int k = 0; k < body.count; k++)
        if (visit(body.stmt[k], context)) {
            spki_visit_stmts(body.stmt[k]->body, visit, context);
            spki_visit_stmts(body.stmt[k]->otherwise, visit, context);
        }
}

const spki_expr *spki_rewrite_expr(spki_source *source, const spki_expr *expr,
                                   spki_rewriter *rewrite, void *context)
{
    const spki_expr *result = expr ? rewrite(expr, context) : NULL;
    if (result || !expr)
        return result;
    result = expr;
    for (int k = 0; k < expr->count; k++) {
        const spki_expr *operand = spki_rewrite_expr(source, expr->operand[k], rewrite, context);
        if (operand == expr->operand[k])
            continue;
        if (result == expr)
            result =
                spki_expr_of(source, expr->at, expr->kind, expr->text, expr->count, expr->operand);
        result->operand[k] = operand;
    }
    return result;
}

/* Whether a statement declares `name`, or counts with it. */
static bool binds(const spki_source *source, const spki_stmt *stmt, const char *name)
{
    return name && (stmt->kind == STMT_DECLARE || stmt->kind == STMT_LOOP) &&
           spki_same_name(source, stmt->name, name);
}

const spki_expr *spki_ungrouped(const spki_expr *expr)
{
    while (expr && expr->kind == EXPR_GROUP)
        expr = expr->operand[0];
    return expr;
}

bool spki_is_name(const spki_source *source, const spki_expr *expr, const char *name)
{
    expr = spki_ungrouped(expr);
    return expr && expr->kind == EXPR_NAME && spki_same_name(source, expr->text, name);
}

bool spki_same_expr(const spki_source *source, const spki_expr *a, const spki_expr *b)
{
    a = spki_ungrouped(a);
    b = spki_ungrouped(b);
    if (!a || !b || a == b)
        return a == b;
    if (a->kind != b->kind || a->count != b->count)
        return false;
    if (a->text && b->text &&
        (a->kind == EXPR_LITERAL ? strcmp(a->text, b->text) != 0
                                 : !spki_same_name(source, a->text, b->text)))
        return false;
    for (int k = 0; k < a->count; k++)
        if (!spki_same_expr(source, a->operand[k], b->operand[k]))
            return false;
    return true;
}

static bool calculate(long a, char symbol, long b, long *value)
{
    switch (symbol) {
    case '+':
        return !__builtin_add_overflow(a, b, value);
    case '-':
        return !__builtin_sub_overflow(a, b, value);
    case '*':
        return !__builtin_mul_overflow(a, b, value);
    default:
        *value = b == 0 ? 0 : a / b;
        return symbol == '/' && b != 0;
    }
}

bool spki_integer_value(const spki_expr *expr, long *value)
{
    expr = spki_ungrouped(expr);
    if (!expr)
        return false;
    long a = 0, b = 0, result = 0;
    bool known = false;
    if (expr->kind == EXPR_LITERAL) {
        char *end = NULL;
        result = strtol(expr->text, &end, 10);
        known = *end == '\0' && (expr->text[0] != '0' || result < 8); /* 010 is octal in C alone */
    } else if (expr->kind == EXPR_PREFIX)
        known = spki_integer_value(expr->operand[0], &b) && expr->text[1] == '\0' &&
                strchr("+-", expr->text[0]) && calculate(0, expr->text[0], b, &result);
    else if (expr->kind == EXPR_BINARY)
        known = expr->text[1] == '\0' && spki_integer_value(expr->operand[1], &b) &&
                spki_integer_value(expr->operand[0], &a) && calculate(a, expr->text[0], b, &result);
    if (!known || result < -INT_MAX || result > INT_MAX)
        return false;
    *value = result;
    return true;
}

bool spki_mentions(const spki_source *source, const spki_expr *expr, const char *name)
{
    if (!expr)
        return false;
    for (int k = 0; k < expr->count; k++)
        if (spki_mentions(source, expr->operand[k], name))
            return true;
    return expr->kind == EXPR_NAME && spki_same_name(source, expr->text, name);
}

static bool stmt_mentions(const spki_source *source, const spki_stmt *stmt, const char *name)
{
    if (stmt->kind == STMT_OPAQUE || stmt->kind == STMT_JUMP)
        for (const spki_token *token = stmt->span.begin; token < stmt->span.end; token++)
            if (token->kind == TOKEN_NAME && spki_same_name(source, token->text, name))
                return true;
    return binds(source, stmt, name) || spki_mentions(source, stmt->first, name) ||
           spki_mentions(source, stmt->value, name) || spki_mentions(source, stmt->limit, name) ||
           spki_mentions(source, stmt->step, name) ||
           spki_body_mentions(source, stmt->body, name) ||
           spki_body_mentions(source, stmt->otherwise, name);
}

bool spki_body_mentions(const spki_source *source, spki_body body, const char *name)
{
    for (int k = 0; k < body.count; k++)
        if (stmt_mentions(source, body.stmt[k], name))
            return true;
    return false;
}

bool spki_is_operator(const spki_expr *expr, spki_expr_kind kind, const char *symbol)
{
    return expr->kind == kind && strcmp(expr->text, symbol) == 0;
}

bool spki_is_store(const spki_expr *expr)
{
    return expr->kind == EXPR_ASSIGN || expr->kind == EXPR_POSTFIX ||
           spki_is_operator(expr, EXPR_PREFIX, "++") || spki_is_operator(expr, EXPR_PREFIX, "--");
}
