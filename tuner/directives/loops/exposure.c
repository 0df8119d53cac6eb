#include "tuner/directives/loops/exposure.h"

#include "tuner/directives/loops/check.h"

enum { MAX_ROW_RANK = 3 };

bool spki_has_rows(const spki_event *event)
{
    return event->variable->declared.row_pointers && event->rank > 1;
}

/* Whether its storage may have a second name. A C array decays to pointers that are not seen. */
static bool is_exposed(const spki_nest *nest, const spki_variable *variable)
{
    const spki_name *declared = &variable->declared;
    if (!variable->is_array)
        return declared->kind == NAME_SCALAR && declared->may_alias && !variable->scope;
    return declared->may_alias || declared->row_pointers ||
           (spki_is_c(nest->source) && declared->kind == NAME_ARRAY);
}

/* Whether it may be that second name. */
static bool is_loose(const spki_nest *nest, const spki_variable *variable)
{
    return is_exposed(nest, variable) &&
           (!spki_is_c(nest->source) ||
            (variable->is_array &&
             (variable->declared.kind != NAME_ARRAY || variable->declared.row_pointers)));
}

/* The language lets it overlap another, in a way that matters. */
static bool must_note(const spki_nest *nest, const spki_event *event)
{
    const spki_variable *variable = event->variable;
    bool must = spki_has_rows(event) && variable->is_written;
    for (int v = 0; is_exposed(nest, variable) && v < nest->variable_count; v++) {
        const spki_variable *other = nest->variables[v];
        must |= other != variable && is_exposed(nest, other) &&
                (variable->is_written || other->is_written) &&
                (is_loose(nest, variable) || is_loose(nest, other));
    }
    return must;
}

static bool may_be_passed(const spki_nest *nest, const spki_variable *array)
{
    return is_loose(nest, array) || (!spki_is_c(nest->source) && array->declared.is_local);
}

/* Fortran forbids a call that passes one array twice, yet programs make them. In C, a plain pointer
 * may have come from a restricted one. Both are looked for where that is cheap. */
static bool should_note(const spki_nest *nest, const spki_event *event)
{
    const spki_variable *variable = event->variable;
    bool should = false;
    for (int v = 0; v < nest->variable_count; v++) {
        const spki_variable *other = nest->variables[v];
        should |= other != variable && other->is_array &&
                  (variable->is_written || other->is_written) &&
                  (may_be_passed(nest, variable) || may_be_passed(nest, other));
    }
    for (int i = 0; i < event->rank; i++)
        should &= event->affine[i] != NULL;
    return should && variable->is_array && variable->declared.kind != NAME_CONSTANT;
}

static bool note_risk(const spki_expr *expr, void *context)
{
    *(bool *)context |=
        expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL || expr->kind == EXPR_MEMBER ||
        spki_is_operator(expr, EXPR_PREFIX, "*") ||
        ((spki_is_operator(expr, EXPR_BINARY, "/") || spki_is_operator(expr, EXPR_BINARY, "%")) &&
         expr->operand[1]->kind != EXPR_LITERAL);
    return true;
}

/* The check ignores conditions, so what stands under one must be harmless to evaluate. */
static bool can_evaluate(const spki_nest *nest, const spki_expr *expr, const spki_scope *scope)
{
    bool is_risky = false;
    spki_visit_expr(expr, note_risk, &is_risky);
    return spki_is_steady(nest, expr, scope) && !(is_risky && spki_is_conditional(scope, NULL));
}

static bool can_reach(const spki_nest *nest, const spki_event *event)
{
    bool can = true;
    for (int i = 0; i < event->rank; i++)
        can &= can_evaluate(nest, event->subscript[i], event->scope);
    for (const spki_scope *loop = spki_loop_around(event->scope); loop;
         loop = spki_loop_around(loop->parent))
        can &= can_evaluate(nest, loop->resolved->first, loop->parent) &&
               can_evaluate(nest, loop->resolved->limit, loop->parent) &&
               can_evaluate(nest, loop->resolved->step, loop->parent);
    return can;
}

static bool note_whole_array(const spki_expr *expr, void *context)
{
    const spki_nest *nest = *(const spki_nest **)context;
    if (nest && spki_ungrouped(expr)->kind == EXPR_NAME &&
        spki_find_variable(nest, spki_ungrouped(expr)->text, true))
        *(const spki_nest **)context = NULL;
    return expr->kind != EXPR_ELEMENT && expr->kind != EXPR_CALL;
}

bool spki_is_one_element(const spki_nest *nest, const spki_event *event)
{
    const spki_nest *unless_found = nest;
    for (int i = 0; !spki_is_c(nest->source) && i < event->rank; i++)
        spki_visit_expr(event->subscript[i], note_whole_array, (void *)&unless_found);
    return event->rank > 0 && unless_found;
}

static bool can_note(const spki_nest *nest, const spki_event *event)
{
    if (!event->variable->is_array)
        return true;
    /* C alone lets an address be formed out of bounds. */
    const bool needs_its_condition =
        !spki_is_c(nest->source) || spki_has_rows(event) || event->root->kind != EXPR_NAME;
    return spki_is_one_element(nest, event) && can_reach(nest, event) &&
           !(needs_its_condition && spki_is_conditional(event->scope, NULL)) &&
           !(spki_has_rows(event) && event->rank > MAX_ROW_RANK);
}

bool spki_notes_address(const spki_nest *nest, const spki_event *event)
{
    /* A Fortran component's type is not known, and the call could not take every one. */
    if (event->variable && !event->variable->is_array && !spki_is_c(nest->source) &&
        event->expr->kind == EXPR_MEMBER)
        return false;
    return event->variable && (must_note(nest, event) || should_note(nest, event)) &&
           can_note(nest, event);
}

static bool notes_axes(const spki_event *event)
{
    for (int a = 0; a < event->axis_count; a++)
        if (event->axis[a].stride && event->axis[a].position)
            return true;
    return false;
}

static const char *remedy_for_overlap(spki_source *source, const spki_event *event)
{
    if (spki_is_c(source))
        return "; restrict would rule that out";
    return event->root->kind == EXPR_NAME && event->variable->declared.kind == NAME_UNKNOWN
               ? "; it may be a pointer, so give the folder of the source that declares it with -I"
               : "";
}

spki_obstacle spki_check_obstacle(const spki_nest *nest)
{
    spki_source *source = nest->source;
    for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++) {
        if (e->variable && must_note(nest, e) && !can_note(nest, e))
            return (spki_obstacle){
                e->at,
                spki_printed(source,
                             "'%s' may overlap another array, and where it lies cannot be "
                             "told ahead of the nest%s",
                             spki_expr_text(source, e->expr), remedy_for_overlap(source, e))};
        if (notes_axes(e) && !can_reach(nest, e))
            return (spki_obstacle){
                e->at, spki_printed(source, "the range of '%s' cannot be told ahead of the nest",
                                    spki_expr_text(source, e->expr))};
    }
    return spki_find_pin(nest, EVENT_PINS_ORDER, 0, nest->event_count);
}
