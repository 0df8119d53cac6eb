#include "tuner/directives/loops/registers.h"

#include "tuner/directives/loops/dependence.h"
#include "tuner/directives/loops/exposure.h"
#include "tuner/directives/loops/jam.h"

struct spki_register {
    const spki_reference *reference;
    long element; /* tells the reference's elements apart */
    const spki_expr *name;
};

static bool is_fixed(const spki_register_plan *plan, const spki_reference *reference)
{
    return !(reference->varies_with >> plan->loop->depth & 1);
}

/* The loops whose index, or whose temporaries, the text mentions. False if the innermost changes
 * something that it needs, so that it could not be moved to the top. */
static bool find_variation(const spki_nest *nest, const spki_event *event, const spki_scope *inner,
                           unsigned *loops)
{
    for (int v = 0; v < nest->variable_count; v++) {
        const spki_variable *variable = nest->variables[v];
        if (!variable->is_written || !spki_mentions(nest->source, event->expr, variable->name))
            continue;
        const spki_scope *counter = spki_loop_of_index(nest, inner, variable->name);
        if (counter)
            *loops |= 1U << counter->depth;
        else if (!variable->is_array && spki_find_write(nest, variable, inner->begin, inner->end))
            return false;
        for (const spki_scope *l = inner; !counter && !variable->is_array && l;
             l = spki_loop_around(l->parent))
            *loops |= (unsigned)(spki_find_write(nest, variable, l->begin, l->end) != NULL)
                      << l->depth;
    }
    for (int i = 0; i < event->rank; i++)
        if (!spki_is_steady(nest, event->subscript[i], inner))
            return false;
    return true;
}

/* Whether copies that differ in one of these loops surely differ in their element. */
static bool tells_apart(const spki_nest *nest, const spki_event *event, unsigned loops)
{
    for (const spki_axis *axis = event->axis; axis < event->axis + event->axis_count; axis++) {
        const spki_polynomial *position = axis->position;
        int indices = 0, last = 0;
        for (int t = 0; position && t < position->count; t++)
            if (position->term[t].degree > 0 && position->term[t].unknown[0] < nest->loop_count) {
                indices += position->term[t].degree;
                last = position->term[t].unknown[0];
            }
        if (indices == 1)
            loops &= ~(1U << nest->loops[last]->depth);
    }
    return loops == 0;
}

/* A written array must be named in one way, and always be read and then written. */
static bool is_simply_updated(const spki_nest *nest, const spki_event *first,
                              const spki_scope *loop)
{
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++)
        if (e->variable == first->variable &&
            (e < first || e->scope != loop || !spki_same_expr(nest->source, e->expr, first->expr)))
            return false;
    return first->kind == EVENT_READ;
}

static bool is_planned(const spki_source *source, const spki_register_plan *plan,
                       const spki_expr *expr)
{
    for (int r = 0; r < plan->count; r++)
        if (spki_same_expr(source, plan->references[r].event->expr, expr))
            return true;
    return false;
}

static void plan_reference(const spki_nest *nest, spki_register_plan *plan, const spki_event *event)
{
    const spki_scope *loop = plan->loop;
    spki_reference reference = {
        .event = event,
        .type = spki_type_like(nest->source, event->variable, event->expr),
        .is_written = spki_find_write(nest, event->variable, loop->begin, loop->end) != NULL};
    const bool is_number = event->variable->declared.kind != NAME_UNKNOWN || event->rank == 1;
    if (!reference.type || !is_number || !spki_is_one_element(nest, event) ||
        !find_variation(nest, event, loop, &reference.varies_with))
        return;
    if (reference.is_written &&
        !(is_simply_updated(nest, event, loop) && tells_apart(nest, event, reference.varies_with)))
        return;
    plan->references = spki_extend(nest->source, plan->references, plan->count, sizeof reference);
    plan->references[plan->count++] = reference;
}

static bool is_independent(const spki_nest *nest, const spki_register_plan *plan)
{
    const spki_scope *loop = plan->loop;
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++)
        if (e->kind == EVENT_WRITE && !spki_is_private(nest, e->variable, loop) &&
            !is_planned(nest->source, plan, e->expr))
            return false;
    bool stores = false;
    for (const spki_reference *r = plan->references; r && r < plan->references + plan->count; r++)
        stores |= r->is_written && !is_fixed(plan, r);
    return stores;
}

spki_register_plan spki_plan_registers(const spki_nest *nest, const spki_scope *loop)
{
    spki_register_plan plan = {.loop = loop};
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++)
        if (e->rank > 0 && e->scope == loop && e->expr->kind != EXPR_MEMBER &&
            !is_planned(nest->source, &plan, e->expr))
            plan_reference(nest, &plan, e);
    plan.is_independent = is_independent(nest, &plan);
    return plan;
}

/* Numbers the copies, leaving out the loops that make no difference to the element. */
static long element_in(const spki_reference *reference, const spki_binding *copy)
{
    long element = 0;
    for (; copy; copy = copy->next)
        if (copy->loop && reference->varies_with >> copy->loop->depth & 1)
            element = element * (SPKI_MAX_UNROLLING + 1) + copy->steps + 1;
    return element;
}

static const spki_expr *register_for(spki_registers *all, const spki_reference *reference,
                                     const spki_binding *copy)
{
    spki_source *source = all->source;
    const long element = element_in(reference, copy);
    for (int r = 0; r < all->count; r++)
        if (all->registers[r].reference == reference && all->registers[r].element == element)
            return all->registers[r].name;

    const spki_event *event = reference->event;
    const spki_expr *memory = spki_copy_expr(source, copy, event->expr);
    const spki_expr *name = spki_name_expr(
        source, event->at,
        spki_draw_name(source, &all->pools[event->variable->number], event->variable->name));
    spki_transfers *transfers =
        is_fixed(all->plan, reference) ? &all->around_loop : &all->around_body;
    spki_append(source, &transfers->loads,
                spki_declare_stmt(source, event->at, reference->type, name->text, memory));
    if (reference->is_written)
        spki_append(source, &transfers->stores, spki_assign_stmt(source, memory, name));
    all->registers = spki_extend(source, all->registers, all->count, sizeof(spki_register));
    all->registers[all->count++] = (spki_register){reference, element, name};
    return name;
}

typedef struct {
    spki_registers *all;
    const spki_binding *copy;
} replacer;

static const spki_expr *replace(const spki_expr *expr, void *context)
{
    const replacer *r = context;
    spki_source *source = r->all->source;
    const spki_register_plan *plan = r->all->plan;
    if (expr->kind == EXPR_NAME || spki_is_operator(expr, EXPR_PREFIX, "&") ||
        expr->kind == EXPR_MEMBER)
        return spki_copy_expr(source, r->copy, expr);
    for (int i = 0; expr->kind != EXPR_GROUP && i < plan->count; i++)
        if (spki_same_expr(source, plan->references[i].event->expr, expr))
            return register_for(r->all, &plan->references[i], r->copy);
    return NULL;
}

const spki_expr *spki_copy_with_registers(spki_registers *registers, const spki_binding *copy,
                                          const spki_expr *expr)
{
    return spki_rewrite_expr(registers->source, expr, replace, &(replacer){registers, copy});
}

spki_body spki_finish_body(spki_registers *registers, spki_body body)
{
    spki_body whole = registers->around_body.loads;
    spki_append_body(registers->source, &whole, body);
    spki_append_body(registers->source, &whole, registers->around_body.stores);
    registers->around_body = (spki_transfers){0};
    int kept = 0;
    for (int r = 0; r < registers->count; r++)
        if (is_fixed(registers->plan, registers->registers[r].reference))
            registers->registers[kept++] = registers->registers[r];
    registers->count = kept;
    return whole;
}
