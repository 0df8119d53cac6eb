/* Subscripts as affine forms, and flat ones taken apart.
 *
 * A subscript such as (i + 1) * n + j - 1 has an axis for each coefficient of an index: here
 * position i + 1 at stride n, and j - 1 at stride 1. Any such division is sound, since the running
 * program checks that the subscript's value tells its positions. */
#include <math.h>

#include "tuner/directives/loops/nest.h"

enum { MAX_AXES = 8 };

typedef struct {
    int count;
    const spki_polynomial *stride[MAX_AXES]; /* the likely longest first */
} strides;

static const spki_polynomial *unknown(spki_source *source, int number)
{
    return spki_monomial(source, (spki_term){.coefficient = 1, .degree = 1, .unknown = {number}});
}

static const spki_polynomial *symbol(spki_nest *nest, const spki_expr *expr)
{
    int s = 0;
    while (s < nest->symbol_count && !spki_same_expr(nest->source, nest->symbols[s], expr))
        s++;
    if (s == nest->symbol_count) {
        nest->symbols = spki_extend(nest->source, nest->symbols, s, sizeof(spki_expr *));
        nest->symbols[nest->symbol_count++] = expr;
    }
    return unknown(nest->source, nest->loop_count + s);
}

/* NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth of a tree. */
static const spki_polynomial *polynomial_of(spki_nest *nest, const spki_expr *expr,
                                            const spki_scope *scope)
{
    spki_source *source = nest->source;
    expr = spki_ungrouped(expr);
    long value = 0;
    if (spki_integer_value(expr, &value))
        return spki_constant(source, value);
    const spki_scope *loop =
        expr->kind == EXPR_NAME ? spki_loop_of_index(nest, scope, expr->text) : NULL;
    if (loop)
        return unknown(source, loop->number);
    const bool adds = spki_is_operator(expr, EXPR_BINARY, "+");
    if (adds || spki_is_operator(expr, EXPR_BINARY, "-") ||
        spki_is_operator(expr, EXPR_BINARY, "*")) {
        const spki_polynomial *a = polynomial_of(nest, expr->operand[0], scope);
        const spki_polynomial *b = polynomial_of(nest, expr->operand[1], scope);
        return *expr->text == '*' ? spki_product(source, a, b)
                                  : spki_sum(source, a, adds ? 1 : -1, b);
    }
    if (spki_is_operator(expr, EXPR_PREFIX, "-"))
        return spki_sum(source, spki_constant(source, 0), -1,
                        polynomial_of(nest, expr->operand[0], scope));
    if (expr->kind == EXPR_CAST && spki_is_wide_integer_type(expr->text) &&
        spki_is_integer(source, expr->operand[0]))
        return polynomial_of(nest, expr->operand[0], scope);
    const bool is_vector = expr->kind == EXPR_NAME && spki_find_variable(nest, expr->text, true);
    return !is_vector && spki_is_steady(nest, expr, NULL) ? symbol(nest, expr) : NULL;
}

static const spki_polynomial *affine_form(spki_nest *nest, const spki_expr *expr,
                                          const spki_scope *scope)
{
    const spki_polynomial *form = polynomial_of(nest, expr, scope);
    for (int t = 0; form && t < form->count; t++)
        if (form->term[t].degree > 1 && form->term[t].unknown[1] < nest->loop_count)
            return NULL;
    return form;
}

static bool is_multiple(spki_source *source, const spki_polynomial *a, long times,
                        const spki_polynomial *b)
{
    long rest = 0;
    return spki_is_constant(spki_sum(source, a, -times, b), &rest) && rest == 0;
}

static bool goes_before(const spki_polynomial *a, const spki_polynomial *b)
{
    const int order = spki_compare_terms(a->term, b->term);
    return order ? order < 0 : a->term[0].coefficient > b->term[0].coefficient;
}

static void add_stride(spki_source *source, strides *all, const spki_polynomial *stride)
{
    if (!stride || stride->count == 0 || all->count == MAX_AXES)
        return;
    if (stride->term[0].coefficient < 0)
        stride = spki_sum(source, spki_constant(source, 0), -1, stride);
    for (int a = 0; a < all->count; a++)
        if (is_multiple(source, stride, 1, all->stride[a]))
            return;
    int at = all->count++;
    for (; at > 0 && goes_before(stride, all->stride[at - 1]); at--)
        all->stride[at] = all->stride[at - 1];
    all->stride[at] = stride;
}

/* None, if the subscript is simple as it is. Otherwise the last is 1. */
static strides strides_of(const spki_nest *nest, const spki_variable *array, int subscript)
{
    strides all = {0};
    for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++)
        for (int l = 0; e->variable == array && subscript < e->rank && l < nest->loop_count; l++)
            add_stride(nest->source, &all, spki_coefficient(nest->source, e->affine[subscript], l));
    long constant = 0;
    if (all.count == 0 || (all.count == 1 && spki_is_constant(all.stride[0], &constant)))
        return (strides){0};
    all.count -= all.count == MAX_AXES;
    add_stride(nest->source, &all, spki_constant(nest->source, 1));
    return all;
}

/* The indices that move along a stride, and the nearest whole number of strides in the rest. */
static const spki_polynomial *position_along(const spki_nest *nest, const spki_polynomial *rest,
                                             const spki_polynomial *stride)
{
    spki_source *source = nest->source;
    const spki_polynomial *position = spki_constant(source, 0);
    for (int t = 0; t < rest->count; t++)
        if (spki_compare_terms(&rest->term[t], stride->term) == 0)
            position = spki_constant(source, lround((double)rest->term[t].coefficient /
                                                    (double)stride->term[0].coefficient));
    for (int l = 0; l < nest->loop_count; l++)
        for (long sign = -1; sign <= 1; sign += 2)
            if (is_multiple(source, spki_coefficient(source, rest, l), sign, stride))
                position = spki_sum(source, position, sign, unknown(source, l));
    return position;
}

static void add_axis(spki_source *source, spki_event *event, spki_axis axis)
{
    event->axis = spki_extend(source, event->axis, event->axis_count, sizeof axis);
    event->axis[event->axis_count++] = axis;
}

static void divide(const spki_nest *nest, spki_event *event, int subscript, const strides *all)
{
    spki_source *source = nest->source;
    const spki_polynomial *rest = event->affine[subscript];
    for (int a = 0; a < all->count - 1; a++) {
        const spki_polynomial *position = rest ? position_along(nest, rest, all->stride[a]) : NULL;
        add_axis(source, event, (spki_axis){subscript, all->stride[a], position});
        rest = spki_sum(source, rest, -1, spki_product(source, position, all->stride[a]));
    }
    add_axis(source, event,
             (spki_axis){subscript, all->count ? all->stride[all->count - 1] : NULL, rest});
    for (int a = 1; !rest && a <= all->count; a++)
        event->axis[event->axis_count - a].position = NULL;
}

static void divide_subscripts(const spki_nest *nest, const spki_variable *array)
{
    for (int subscript = 0; subscript < SPKI_MAX_RANK; subscript++) {
        const strides all = strides_of(nest, array, subscript);
        for (spki_event *e = nest->events; e < nest->events + nest->event_count; e++)
            if (e->variable == array && subscript < e->rank)
                divide(nest, e, subscript, &all);
    }
}

void spki_find_axes(spki_nest *nest)
{
    for (spki_event *e = nest->events; e < nest->events + nest->event_count; e++) {
        e->affine = spki_new(nest->source, (size_t)e->rank + 1, sizeof(spki_polynomial *));
        for (int i = 0; i < e->rank; i++)
            e->affine[i] = affine_form(nest, e->subscript[i], e->scope);
    }
    for (int v = 0; v < nest->variable_count; v++)
        if (nest->variables[v]->is_array && nest->variables[v]->is_written)
            divide_subscripts(nest, nest->variables[v]);
}
