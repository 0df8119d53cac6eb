#include <string.h>

#include "tuner/directives/syntax/build.h"
#include "tuner/directives/syntax/operators.h"
#include "tuner/directives/syntax/words.h"

static void put_expr(spki_buffer *out, const spki_expr *expr, int least);

/* NULL for Fortran's %, which is a function. */
static const spki_operator *operator_of(const spki_source *source, const spki_expr *expr)
{
    if (expr->kind == EXPR_PREFIX)
        return spki_prefix_operator(source, expr->text);
    bool is_infix = expr->kind == EXPR_BINARY || expr->kind == EXPR_ASSIGN;
    return is_infix ? spki_binary_operator(source, expr->text) : NULL;
}

static int binding_of(const spki_source *source, const spki_expr *expr)
{
    const spki_operator *op = operator_of(source, expr);
    if (op)
        return op->binds;
    if (expr->kind == EXPR_CHOICE)
        return BINDS_CHOICE;
    return expr->kind == EXPR_CAST ? BINDS_PREFIX : BINDS_POSTFIX;
}

static void put_list(spki_buffer *out, const spki_expr *expr, int from, const char *open,
                     const char *between, const char *close)
{
    spki_put(out, open);
    for (int k = from; k < expr->count; k++) {
        spki_put(out, k > from ? between : "");
        if (expr->operand[k])
            put_expr(out, expr->operand[k], BINDS_ASSIGN);
    }
    spki_put(out, close);
}

/* Compilers warn of a && b || c, a + b << c and a < b == c, though they are sound. */
static int least_without_warning(const spki_source *source, const spki_expr *operand, int parent,
                                 int least)
{
    int own = binding_of(source, operand);
    if (parent == BINDS_COMPARE || parent == BINDS_EQUAL)
        return BINDS_SHIFT;
    if (source->language != LANGUAGE_C || own == parent)
        return least;
    if (parent == BINDS_OR)
        return BINDS_BIT_OR;
    return parent >= BINDS_BIT_OR && parent <= BINDS_SHIFT ? BINDS_PREFIX : least;
}

static void put_infix(spki_buffer *out, const spki_expr *expr)
{
    const spki_operator *op = operator_of(out->source, expr);
    if (!op) {
        put_list(out, expr, 0, "mod(", ", ", ")");
        return;
    }
    int binds = op->binds;
    bool from_right = binds == BINDS_ASSIGN || binds == BINDS_POWER;
    const spki_expr *left = expr->operand[0], *right = expr->operand[1];
    put_expr(out, left, least_without_warning(out->source, left, binds, binds + from_right));
    spki_put(out, binds == BINDS_COMMA || binds == BINDS_POWER ? "" : " ");
    spki_put(out, op->written);
    spki_put(out, binds == BINDS_POWER ? "" : " ");
    put_expr(out, right, least_without_warning(out->source, right, binds, binds + !from_right));
}

static void put_prefix(spki_buffer *out, const spki_expr *expr)
{
    const spki_operator *op = operator_of(out->source, expr);
    const spki_expr *operand = expr->operand[0];
    bool would_fuse = operand->kind == EXPR_PREFIX && operand->text[0] == expr->text[0] &&
                      strchr("+-&", expr->text[0]);
    spki_put(out, op->written);
    spki_put(out, op->written[0] == '.' || (op->written[0] == 's' && operand->kind != EXPR_GROUP)
                      ? " "
                      : "");
    put_expr(out, operand,
             (int)op->binds + (would_fuse || out->source->language != LANGUAGE_C ? 1 : 0));
}

static void put_member(spki_buffer *out, const spki_expr *expr)
{
    const spki_expr *whole = expr->operand[0];
    bool is_arrow = whole->kind == EXPR_PREFIX && strcmp(whole->text, "*") == 0;
    put_expr(out, is_arrow ? whole->operand[0] : whole, BINDS_POSTFIX);
    if (out->source->language == LANGUAGE_C)
        spki_put(out, is_arrow ? "->" : ".");
    else
        spki_put(out, "%");
    spki_put(out, expr->text);
}

static void put_choice(spki_buffer *out, const spki_expr *expr)
{
    put_expr(out, expr->operand[0], BINDS_OR);
    spki_put(out, " ? ");
    put_expr(out, expr->operand[1], BINDS_CHOICE);
    spki_put(out, " : ");
    put_expr(out, expr->operand[2], BINDS_CHOICE);
}

static void put_bare(spki_buffer *out, const spki_expr *expr)
{
    bool is_c = out->source->language == LANGUAGE_C;
    switch (expr->kind) {
    case EXPR_NAME:
    case EXPR_LITERAL:
        spki_put(out, expr->text);
        break;
    case EXPR_GROUP:
        put_expr(out, expr->operand[0], BINDS_POSTFIX + 1);
        break;
    case EXPR_PREFIX:
        put_prefix(out, expr);
        break;
    case EXPR_POSTFIX:
        put_expr(out, expr->operand[0], BINDS_POSTFIX);
        spki_put(out, expr->text);
        break;
    case EXPR_BINARY:
    case EXPR_ASSIGN:
        put_infix(out, expr);
        break;
    case EXPR_CHOICE:
        put_choice(out, expr);
        break;
    case EXPR_CAST:
        spki_put(out, spki_printed(out->source, "(%s)", expr->text));
        put_expr(out, expr->operand[0], BINDS_PREFIX);
        break;
    case EXPR_MEMBER:
        put_member(out, expr);
        break;
    case EXPR_ELEMENT:
    case EXPR_CALL:
        put_expr(out, expr->operand[0], BINDS_POSTFIX);
        if (is_c && expr->kind == EXPR_ELEMENT)
            put_list(out, expr, 1, "[", "][", "]");
        else
            put_list(out, expr, 1, "(", ", ", ")");
        break;
    case EXPR_SECTION: {
        spki_expr parts = *expr;
        parts.count -= parts.count == 3 && !parts.operand[2];
        put_list(out, &parts, 0, "", ":", "");
        break;
    }
    case EXPR_KEYWORD:
        put_list(out, expr, 0, spki_printed(out->source, "%s=", expr->text), "", "");
        break;
    case EXPR_LIST:
        put_list(out, expr, 0, is_c ? "{" : "[", ", ", is_c ? "}" : "]");
        break;
    }
}

/* In parentheses, unless it binds at least as tightly as `least`. */
static void put_expr(spki_buffer *out, const spki_expr *expr, int least)
{
    bool is_loose = binding_of(out->source, expr) < least;
    spki_put(out, is_loose ? "(" : "");
    put_bare(out, expr);
    spki_put(out, is_loose ? ")" : "");
}

const char *spki_expr_text(spki_source *source, const spki_expr *expr)
{
    spki_buffer out = {.source = source};
    put_bare(&out, expr);
    return spki_buffer_text(&out);
}
