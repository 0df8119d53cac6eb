#include "tuner/directives/loops/location.h"

/* NOLINTBEGIN(misc-no-recursion): the reader limits the depth of a tree. */

static spki_location subscripted(spki_location location, const spki_expr *subscript)
{
    if (location.rank == SPKI_MAX_RANK)
        return (spki_location){0};
    location.subscript[location.rank++] = subscript;
    return location;
}

static spki_location moved(spki_source *source, spki_location location, const char *symbol,
                           const spki_expr *by)
{
    if (location.rank == 0)
        return (spki_location){0};
    const spki_expr **last = &location.subscript[location.rank - 1];
    *last = spki_folded_expr(source, *last, symbol, by);
    return location;
}

static spki_location target_of(spki_source *source, const spki_expr *pointer)
{
    pointer = spki_ungrouped(pointer);
    const spki_expr *zero = spki_integer_expr(source, pointer->at, 0);
    if (pointer->kind == EXPR_NAME &&
        spki_look_up(source, pointer->at, pointer->text).kind == NAME_SCALAR)
        return (spki_location){0};
    if (pointer->kind == EXPR_NAME || pointer->kind == EXPR_MEMBER)
        return subscripted((spki_location){.root = pointer}, zero);
    if (spki_is_operator(pointer, EXPR_BINARY, "+") || spki_is_operator(pointer, EXPR_BINARY, "-"))
        return moved(source, target_of(source, pointer->operand[0]), pointer->text,
                     pointer->operand[1]);
    if (spki_is_operator(pointer, EXPR_PREFIX, "&") &&
        spki_ungrouped(pointer->operand[0])->kind == EXPR_ELEMENT)
        return spki_locate(source, pointer->operand[0]);
    if (pointer->kind == EXPR_ELEMENT || spki_is_operator(pointer, EXPR_PREFIX, "*"))
        return subscripted(spki_locate(source, pointer), zero);
    return (spki_location){0};
}

spki_location spki_locate(spki_source *source, const spki_expr *expr)
{
    expr = spki_ungrouped(expr);
    if (expr->kind == EXPR_NAME)
        return (spki_location){.root = expr};
    if (expr->kind == EXPR_MEMBER)
        return spki_locate(source, expr->operand[0]);
    if (spki_is_operator(expr, EXPR_PREFIX, "*"))
        return target_of(source, expr->operand[0]);
    if (expr->kind != EXPR_ELEMENT || expr->count < 2)
        return (spki_location){0};

    spki_location location = {.root = expr->operand[0]};
    int next = 1;
    if (spki_is_c(source))
        location = moved(source, target_of(source, expr->operand[0]), "+", expr->operand[next++]);
    else if (location.root->kind != EXPR_NAME && location.root->kind != EXPR_MEMBER)
        return (spki_location){0};
    while (next < expr->count)
        location = subscripted(location, expr->operand[next++]);
    return location;
}

/* NOLINTEND(misc-no-recursion) */
