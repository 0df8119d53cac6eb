#include "tuner/directives/loops/dependence.h"

#include "tuner/directives/loops/clauses.h"
#include "tuner/directives/loops/range.h"
#include "tuner/directives/loops/shape.h"

enum { ANY = SPKI_EARLIER | SPKI_SAME | SPKI_LATER };

static spki_dependence common_loops(const spki_event *a, const spki_event *b,
                                    const spki_scope *outer)
{
    const spki_scope *loop = spki_loop_around(a->scope);
    while (!spki_lies_in(b->scope, loop))
        loop = spki_loop_around(loop->parent);
    spki_dependence dependence = {.count = loop->depth - outer->depth + 1, .loop = {outer}};
    for (int d = dependence.count - 1; d >= 0; d--, loop = spki_loop_around(loop->parent)) {
        dependence.loop[d] = loop;
        dependence.may_be[d] = ANY;
    }
    return dependence;
}

static unsigned order_at(const spki_scope *loop, long distance)
{
    const int direction = spki_direction(loop->loop);
    if (distance == 0)
        return SPKI_SAME;
    if (direction == 0)
        return SPKI_EARLIER | SPKI_LATER;
    return distance * direction > 0 ? SPKI_LATER : SPKI_EARLIER;
}

/* Learns from positions c i + a and c i + b, which meet (a - b) / c apart. False if they never do.
 */
static bool narrow(const spki_nest *nest, spki_dependence *dependence, const spki_polynomial *a,
                   const spki_polynomial *b)
{
    long gap = 0;
    if (!spki_is_constant(spki_sum(nest->source, a, -1, b), &gap))
        return true;
    const spki_term *moving = NULL;
    for (const spki_term *term = a->term; term < a->term + a->count; term++) {
        if (term->degree == 0 || term->unknown[0] >= nest->loop_count ||
            term->unknown[0] < dependence->loop[0]->number)
            continue;
        if (moving || term->degree > 1)
            return true;
        moving = term;
    }
    if (!moving)
        return gap == 0;
    const spki_scope *loop = nest->loops[moving->unknown[0]];
    unsigned *may_be = &dependence->may_be[loop->depth - dependence->loop[0]->depth];
    *may_be &= order_at(loop, gap / moving->coefficient);
    return *may_be && gap % moving->coefficient == 0;
}

spki_dependence spki_depend(const spki_nest *nest, const spki_event *first,
                            const spki_event *second, const spki_scope *loop)
{
    if (!first->variable || first->variable != second->variable ||
        (first->kind == EVENT_READ && second->kind == EVENT_READ))
        return (spki_dependence){0};
    spki_dependence dependence = common_loops(first, second, loop);
    for (int a = 0; first->rank == second->rank && a < first->axis_count; a++)
        if (!narrow(nest, &dependence, first->axis[a].position, second->axis[a].position))
            return (spki_dependence){0};
    return dependence;
}

const spki_event *spki_definition(const spki_nest *nest, const spki_event *read)
{
    for (const spki_event *e = read; e-- > nest->events;)
        if (e->kind == EVENT_WRITE && e->variable == read->variable &&
            spki_lies_in(read->scope, e->scope))
            return e;
    return NULL;
}

bool spki_is_private(const spki_nest *nest, const spki_variable *scalar, const spki_scope *loop)
{
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++) {
        if (e->kind != EVENT_READ || e->variable != scalar)
            continue;
        const spki_event *definition = spki_definition(nest, e);
        if (!definition || definition < nest->events + loop->begin)
            return false;
    }
    return !scalar->is_array;
}

static bool is_sure_write(const spki_event *event, const spki_variable *scalar,
                          const spki_scope *loop)
{
    return event->kind == EVENT_WRITE && event->variable == scalar &&
           !spki_is_conditional(event->scope, loop);
}

bool spki_keeps_last_value(const spki_nest *nest, const spki_variable *scalar,
                           const spki_scope *loop, int last)
{
    if ((scalar->scope && spki_lies_in(scalar->scope, loop)) ||
        spki_openmp_discards(nest, loop, scalar->name))
        return true;
    const spki_event *end = nest->events + loop->end;
    for (const spki_event *e = nest->events + loop->begin; e < end; e++) {
        bool is_followed = e->kind != EVENT_WRITE || e->variable != scalar;
        for (const spki_event *sure = nest->events + last; !is_followed && sure < end; sure++)
            is_followed = is_sure_write(sure, scalar, loop) && spki_lies_in(e->scope, sure->scope);
        if (!is_followed)
            return false;
    }
    return true;
}

static spki_obstacle conflict(const spki_nest *nest, const spki_event *a, const spki_event *b,
                              const spki_scope *loop)
{
    spki_source *source = nest->source;
    if (a->variable->is_array)
        return (spki_obstacle){
            b->at, spki_printed(source, "'%s' may be '%s' of an earlier iteration of '%s'",
                                spki_expr_text(source, b->expr), spki_expr_text(source, a->expr),
                                loop->loop->name)};
    return (spki_obstacle){
        b->at, spki_printed(source, "'%s' carries a value from one iteration of '%s' to the next",
                            a->variable->name, loop->loop->name)};
}

/* Whether `second`, in a later iteration of the jammed loop, could overtake `first`. Copies run in
 * their old order, but only within one segment of one iteration of the inner loops. */
static bool overtakes(const spki_dependence *dependence, const spki_event *first,
                      const spki_event *second, const bool *is_jammed)
{
    for (int d = 1; d < dependence->count; d++) {
        const spki_scope *inner = dependence->loop[d];
        const unsigned may_be = dependence->may_be[d];
        if ((may_be & SPKI_EARLIER) || (inner->loop->directive_count && may_be != SPKI_SAME))
            return true;
        if (may_be == SPKI_LATER && !is_jammed[inner->number])
            return false;
    }
    return second->segment < first->segment;
}

/* With no `is_jammed`, any dependence that the loop carries counts. */
static spki_obstacle carried_obstacle(const spki_nest *nest, const spki_variable *variable,
                                      const spki_scope *loop, const bool *is_jammed)
{
    const spki_event *begin = nest->events + loop->begin, *end = nest->events + loop->end;
    for (const spki_event *a = begin; a < end; a++)
        for (const spki_event *b = begin; a->variable == variable && b < end; b++) {
            const spki_dependence dependence = spki_depend(nest, a, b, loop);
            if (dependence.count && (dependence.may_be[0] & SPKI_LATER) &&
                (!is_jammed || overtakes(&dependence, a, b, is_jammed)))
                return conflict(nest, a, b, loop);
        }
    return (spki_obstacle){0};
}

spki_obstacle spki_parallel_obstacle(const spki_nest *nest, const spki_scope *loop,
                                     const spki_stmt *directed)
{
    spki_obstacle obstacle = spki_find_pin(nest, EVENT_PINS_ORDER, 0, nest->event_count);
    for (int v = 0; !obstacle.why && v < nest->variable_count; v++)
        if (!spki_is_private(nest, nest->variables[v], loop) &&
            !spki_openmp_lists(nest->source, directed, "reduction", nest->variables[v]->name))
            obstacle = carried_obstacle(nest, nest->variables[v], loop, NULL);
    return obstacle;
}

/* An index that counts one loop, of fixed bounds, ends the same whichever iteration ran it last. */
static bool always_ends_alike(const spki_nest *nest, const spki_event *write,
                              const spki_scope *loop)
{
    const int next = (int)(write - nest->events) + 1;
    for (int l = loop->number; l < nest->loop_count; l++) {
        const spki_stmt *inner = nest->loops[l]->resolved;
        if (write->sets_index && nest->loops[l]->begin == next)
            return !spki_find_write(nest, write->variable, next, loop->end) &&
                   spki_is_steady(nest, inner->first, NULL) &&
                   spki_is_steady(nest, inner->limit, NULL) &&
                   spki_is_steady(nest, inner->step, NULL);
    }
    return false;
}

static spki_obstacle variable_obstacle(const spki_nest *nest, const spki_variable *variable,
                                       const spki_scope *loop, const bool *is_jammed)
{
    const spki_event *write = spki_find_write(nest, variable, loop->begin, loop->end);
    if (!write)
        return (spki_obstacle){0};
    if (!variable->is_index && !spki_is_private(nest, variable, loop))
        return carried_obstacle(nest, variable, loop, is_jammed);
    if (spki_keeps_last_value(nest, variable, loop, loop->begin) ||
        always_ends_alike(nest, write, loop))
        return (spki_obstacle){0};
    return (spki_obstacle){write->at,
                           spki_printed(nest->source,
                                        "'%s' is set only under a condition, so its last value "
                                        "would change; declare it inside the loop",
                                        variable->name)};
}

spki_obstacle spki_jam_obstacle(const spki_nest *nest, const spki_scope *loop,
                                const bool *is_jammed)
{
    spki_obstacle obstacle = spki_find_pin(nest, EVENT_PINS_ORDER, 0, nest->event_count);
    for (int l = loop->number; !obstacle.why && l < nest->loop_count; l++)
        if (spki_lies_in(nest->loops[l], loop))
            obstacle = spki_bounds_obstacle(nest, nest->loops[l], loop);
    for (int v = 0; !obstacle.why && v < nest->variable_count; v++)
        obstacle = variable_obstacle(nest, nest->variables[v], loop, is_jammed);
    return obstacle;
}
