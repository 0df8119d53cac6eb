#include "tuner/directives/loops/shape.h"

#include "tuner/directives/loops/clauses.h"

spki_obstacle spki_bounds_obstacle(const spki_nest *nest, const spki_scope *loop,
                                   const spki_scope *outer)
{
    for (const spki_event *e = nest->events + loop->header; e < nest->events + loop->begin; e++) {
        if (e->kind != EVENT_READ || !spki_find_write(nest, e->variable, outer->header, outer->end))
            continue;
        const spki_scope *counter = spki_loop_of_index(nest, e->scope, e->variable->name);
        if (counter && counter != outer)
            continue;
        return (spki_obstacle){e->at,
                               spki_printed(nest->source, "the bounds of '%s' depend on '%s'%s",
                                            loop->loop->name, e->variable->name,
                                            counter ? "" : ", which changes in the loop")};
    }
    return (spki_obstacle){0};
}

/* Bounds are integers, which C lets no floating-point store change. Fortran reads them once, but a
 * remainder reads them again. */
bool spki_bounds_may_alias(const spki_nest *nest, const spki_scope *loop)
{
    bool exposed = false, stores = false;
    for (const spki_event *e = nest->events + loop->header; e < nest->events + loop->end; e++) {
        if (!e->variable || !e->variable->declared.may_alias ||
            (!e->variable->is_array && e->variable->declared.kind != NAME_SCALAR))
            continue;
        const spki_name *declared = &e->variable->declared;
        if (e < nest->events + loop->begin)
            exposed = true;
        else if (e->kind == EVENT_WRITE && !e->sets_index)
            stores |= declared->is_integer || !declared->type;
    }
    return exposed && stores;
}

bool spki_index_may_alias(const spki_nest *nest, const spki_scope *loop)
{
    const spki_name *index = &spki_find_variable(nest, loop->loop->name, false)->declared;
    bool loads = false;
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++)
        loads |= e->kind == EVENT_READ && e->variable->is_array &&
                 e->variable->declared.may_alias &&
                 (e->variable->declared.is_integer || !e->variable->declared.type);
    return loads && index->kind == NAME_SCALAR && index->may_alias;
}

/* An index must be set by its loops alone, and be read inside them alone. */
static spki_obstacle index_obstacle(const spki_nest *nest, const spki_scope *loop)
{
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++) {
        if (!e->variable || !e->variable->is_index)
            continue;
        const bool is_active = spki_loop_of_index(nest, e->scope, e->variable->name);
        const char *what = NULL;
        if (e->kind == EVENT_WRITE && (!e->sets_index || is_active))
            what = "changed";
        else if (e->kind == EVENT_READ && !is_active &&
                 spki_find_write(nest, e->variable, loop->begin, loop->end))
            what = "read outside its loop";
        if (what)
            return (spki_obstacle){
                e->at, spki_printed(nest->source, "the index '%s' is %s", e->variable->name, what)};
    }
    return (spki_obstacle){0};
}

/* Whether the Fortran procedure around a token may contain others, which see its variables. */
static bool has_internal_procedures(const spki_source *source, const spki_token *at)
{
    for (const spki_token *token = source->tokens; token->kind != TOKEN_END; token++) {
        if (token->begin < at->begin)
            continue;
        if (spki_token_is(token, "contains"))
            return true;
        if (spki_token_is(token, "subroutine") || spki_token_is(token, "function"))
            break;
    }
    return false;
}

spki_obstacle spki_call_obstacle(const spki_nest *nest, const spki_scope *loop)
{
    const spki_obstacle unknown = spki_find_pin(nest, EVENT_PINS_ORDER, loop->begin, loop->end);
    bool is_visible =
        !spki_is_c(nest->source) && has_internal_procedures(nest->source, loop->loop->span.begin);
    for (const spki_event *e = nest->events + loop->header; e < nest->events + loop->begin; e++)
        if (e->variable && e->variable->declared.kind != NAME_CONSTANT &&
            !e->variable->declared.is_read_only)
            is_visible |= !e->variable->declared.is_local || e->variable->declared.may_alias ||
                          e->variable->is_array;
    return is_visible ? unknown : (spki_obstacle){0};
}

spki_obstacle spki_shape_obstacle(const spki_nest *nest, const spki_scope *loop)
{
    spki_obstacle obstacle = spki_find_pin(nest, EVENT_PINS_THE_TEXT, 0, nest->event_count);
    if (!obstacle.why)
        obstacle = spki_find_pin(nest, EVENT_PINS_LOOPS, loop->header, loop->end);
    for (int l = 0; !obstacle.why && l < nest->loop_count; l++)
        obstacle = spki_openmp_obstacle(nest, nest->loops[l]);
    if (!obstacle.why)
        obstacle = index_obstacle(nest, loop);
    return obstacle;
}
