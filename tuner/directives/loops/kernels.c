#include "tuner/directives/loops/kernels.h"

#include <strings.h>

#include "tuner/directives/loops/check.h"
#include "tuner/directives/loops/collapse.h"
#include "tuner/directives/loops/dependence.h"
#include "tuner/directives/loops/exposure.h"
#include "tuner/directives/loops/shape.h"

static spki_obstacle about(const spki_nest *nest, const spki_event *e, const char *what)
{
    return (spki_obstacle){e->at, spki_printed(nest->source, "'%s' %s", e->variable->name, what)};
}

typedef struct {
    spki_source *source;
    spki_obstacle obstacle;
} inspection;

static bool note_host_only(const spki_expr *expr, void *context)
{
    inspection *s = context;
    const char *callee = expr->kind == EXPR_CALL ? expr->operand[0]->text : NULL;
    if (expr->kind == EXPR_MEMBER)
        s->obstacle = (spki_obstacle){expr->at, "structures are not copied to the device"};
    else if (callee &&
             (!spki_is_standard_function(s->source, callee) || strcasecmp(callee, "present") == 0))
        s->obstacle = (spki_obstacle){
            expr->at, spki_printed(s->source, "the device cannot call '%s'", callee)};
    return !s->obstacle.why;
}

static spki_obstacle content_obstacle(const spki_nest *nest)
{
    inspection s = {nest->source, spki_shape_obstacle(nest, nest->loops[0])};
    if (!s.obstacle.why)
        s.obstacle = spki_check_obstacle(nest);
    if (!s.obstacle.why)
        spki_visit_exprs(nest->body, note_host_only, &s);
    for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++)
        if (!s.obstacle.why && e->variable && e->variable->is_array &&
            !spki_is_one_element(nest, e))
            s.obstacle = about(nest, e, "is not used one element at a time");
    return s.obstacle;
}

/* What stops a loop from being shared out together with those from `outer` in. */
static spki_obstacle sharing_obstacle(const spki_nest *nest, const spki_scope *loop,
                                      const spki_scope *outer)
{
    spki_stmt *undirected = spki_copy_stmt(nest->source, loop->loop);
    undirected->directive_count = 0;
    spki_obstacle obstacle = spki_parallel_obstacle(nest, loop, undirected);
    for (int l = outer->number; !obstacle.why && l <= loop->number; l++)
        obstacle = spki_bounds_obstacle(nest, loop, nest->loops[l]);
    return obstacle;
}

static const spki_scope *kernel_around(const spki_kernels *k, const spki_scope *scope)
{
    while (scope && !(scope->loop && k->shared[scope->number]))
        scope = scope->parent;
    return scope;
}

/* If no loop is independent, returns the outermost one's reason. */
static spki_obstacle choose_loops(spki_kernels *k)
{
    const spki_nest *nest = k->nest;
    bool found = false;
    for (int l = 0; l < nest->loop_count; l++) {
        const spki_scope *loop = nest->loops[l];
        const int most = kernel_around(k, loop) ? 0 : spki_perfect_depth(nest, loop);
        while (k->shared[l] < most &&
               !sharing_obstacle(nest, nest->loops[l + k->shared[l]], loop).why)
            k->shared[l]++;
        found |= k->shared[l] > 0;
    }
    return found ? (spki_obstacle){0} : sharing_obstacle(nest, nest->loops[0], nest->loops[0]);
}

/* A kernel's own index is set just ahead of its body. */
static bool is_on_device(const spki_kernels *k, const spki_event *e)
{
    for (int l = 0; e->sets_index && l < k->nest->loop_count; l++)
        if (k->shared[l] && k->nest->events + k->nest->loops[l]->begin == e + 1)
            return true;
    return kernel_around(k, e->scope) != NULL;
}

/* Neither side sees what the other writes, but for the host's numbers, which a launch passes. */
static spki_obstacle divide_variables(spki_kernels *k)
{
    const spki_nest *nest = k->nest;
    const spki_event *end = nest->events + nest->event_count;
    for (const spki_event *e = nest->events; e < end; e++)
        if (e->kind == EVENT_WRITE && !e->variable->is_array && is_on_device(k, e) &&
            !(e->variable->scope && (e->sets_index || kernel_around(k, e->variable->scope))))
            k->is_private[e->variable->number] = true;
    for (const spki_event *e = nest->events; e < end; e++) {
        const spki_variable *v = e->variable;
        if (!v || !v->is_written)
            continue;
        const spki_scope *kernel = kernel_around(k, e->scope);
        const bool is_private = k->is_private[v->number];
        if (!is_on_device(k, e) && (v->is_array || is_private || v->declared.kind == NAME_POINTER))
            return about(nest, e, "is also used outside the independent loops");
        if (is_private && kernel && !spki_loop_of_index(nest, e->scope, v->name) &&
            !spki_is_private(nest, v, kernel))
            return about(nest, e, "carries a value from one loop to another");
        if (is_private && !v->declared.type)
            return about(nest, e, "has a type that this file does not declare");
    }
    return (spki_obstacle){0};
}

/* The last iteration must set whatever any other does. */
static spki_obstacle last_value_obstacle(const spki_nest *nest, const spki_event *write)
{
    const spki_scope *outer = nest->loops[0];
    bool is_sure = write->sets_index
                       ? !spki_is_conditional(write->scope, NULL)
                       : spki_keeps_last_value(nest, write->variable, outer, outer->begin);
    for (int l = 0; l < nest->loop_count; l++)
        is_sure &= !spki_bounds_obstacle(nest, nest->loops[l], outer).why;
    return is_sure ? (spki_obstacle){0}
                   : about(nest, write,
                           "may be read after the nest, and the last iteration may not set it; "
                           "give the nest a variable of its own");
}

spki_obstacle spki_find_kernels(const spki_nest *nest, spki_span procedure, spki_kernels *k)
{
    spki_source *source = nest->source;
    *k = (spki_kernels){nest, spki_new(source, (size_t)nest->loop_count, sizeof(int)),
                        spki_new(source, (size_t)nest->variable_count, sizeof(bool)), false};
    spki_obstacle obstacle = content_obstacle(nest);
    if (!obstacle.why)
        obstacle = choose_loops(k);
    if (!obstacle.why)
        obstacle = divide_variables(k);
    for (int v = 0; v < nest->variable_count; v++) {
        const spki_variable *scalar = nest->variables[v];
        if (!k->is_private[v] || scalar->scope ||
            !spki_may_be_read_later(source, procedure, nest->loops[0]->loop->span, scalar))
            continue;
        k->leaves_values = true;
        for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++)
            if (!obstacle.why && e->kind == EVENT_WRITE && e->variable == scalar)
                obstacle = last_value_obstacle(nest, e);
    }
    return obstacle;
}
