/* The reads and writes of an expression. Integer and pointer temporaries are followed, so that
 * after row = c + i * n, row[j] is seen to be c[i * n + j]. */
#include <string.h>

#include "tuner/directives/loops/location.h"
#include "tuner/directives/loops/survey.h"

/* NOLINTBEGIN(misc-no-recursion): the reader limits the depth of a tree. */

/* Values are built of other values, so their sizes could double at each statement. */
enum { MAX_VALUE_NODES = 200 };

static const spki_expr *value_of_temporary(const spki_expr *expr, void *context)
{
    const spki_variable *variable =
        expr->kind == EXPR_NAME ? spki_find_variable(context, expr->text, false) : NULL;
    return variable ? variable->value : NULL;
}

const spki_expr *spki_resolved(const spki_surveyor *s, const spki_expr *expr)
{
    return spki_rewrite_expr(s->source, expr, value_of_temporary, s->nest);
}

static bool weigh(const spki_expr *expr, void *context)
{
    int *nodes = context;
    *nodes += spki_is_store(expr) ? MAX_VALUE_NODES : 1;
    return *nodes < MAX_VALUE_NODES;
}

/* The assignment must convert nothing, or the value would not stand for the variable. */
static bool keeps_its_value(spki_surveyor *s, const spki_name *target, const spki_expr *value)
{
    if (!target->type)
        return false;
    if (target->kind == NAME_SCALAR)
        return spki_is_wide_integer_type(target->type) && spki_is_integer(s->source, value);
    if (target->kind != NAME_POINTER)
        return false;
    const spki_expr *root = spki_locate(s->source, spki_prefix_expr(s->source, "*", value)).root;
    if (!root || root->kind != EXPR_NAME)
        return root != NULL;
    const char *type = spki_look_up(s->source, root->at, root->text).type;
    return !type || strcmp(type, target->type) == 0;
}

static const spki_expr *remembered(spki_surveyor *s, const spki_name *target,
                                   const spki_expr *value)
{
    int nodes = 0;
    value = spki_resolved(s, value);
    spki_visit_expr(value, weigh, &nodes);
    if (nodes >= MAX_VALUE_NODES || !keeps_its_value(s, target, value))
        return NULL;
    if (target->kind == NAME_SCALAR && spki_may_be_real(s->source, value))
        return spki_cast_expr(s->source, target->type, value);
    return spki_expr_of(s->source, value->at, EXPR_GROUP, NULL, 1, &value);
}

static spki_event *add_access(spki_surveyor *s, spki_event_kind kind, const spki_expr *expr,
                              const spki_expr *root, bool is_array)
{
    spki_variable *variable = spki_add_variable(s, root, is_array);
    if (variable->declared.is_volatile)
        spki_add_pin(s, EVENT_PINS_LOOPS, expr->at,
                     spki_printed(s->source, "'%s' is volatile", variable->name));
    if (variable->scope && !spki_lies_in(s->scope, variable->scope))
        spki_add_pin(s, EVENT_PINS_THE_TEXT, expr->at,
                     spki_printed(s->source, "two variables are called '%s'", variable->name));
    variable->is_used = true;
    variable->is_written |= kind == EVENT_WRITE;
    spki_event *event = spki_add_event(s, kind, expr->at);
    event->variable = variable;
    event->expr = event->resolved = expr;
    event->root = root;
    return event;
}

/* What is read to find where something lies. */
static void survey_address(spki_surveyor *s, const spki_expr *expr)
{
    expr = spki_ungrouped(expr);
    if (expr->kind == EXPR_MEMBER) {
        survey_address(s, expr->operand[0]);
    } else if (expr->kind == EXPR_ELEMENT) {
        const spki_expr *base = spki_ungrouped(expr->operand[0]);
        if (base->kind == EXPR_MEMBER || !spki_is_c(s->source))
            survey_address(s, base);
        else
            spki_survey_expr(s, base);
        for (int i = 1; i < expr->count; i++)
            spki_survey_expr(s, expr->operand[i]);
    } else if (expr->kind != EXPR_NAME) {
        for (int i = 0; i < expr->count; i++)
            spki_survey_expr(s, expr->operand[i]);
    }
}

static void survey_element(spki_surveyor *s, spki_event_kind kind, const spki_expr *expr)
{
    const spki_expr *resolved = spki_resolved(s, expr);
    const spki_location location = spki_locate(s->source, resolved);
    const bool is_row =
        location.root && location.root->kind == EXPR_NAME && spki_is_c(s->source) &&
        location.rank < spki_look_up(s->source, location.root->at, location.root->text).rank;
    if (!location.root || (is_row && kind == EVENT_WRITE)) {
        spki_add_pin(s, EVENT_PINS_ORDER, expr->at, "this address cannot be followed");
    } else if (!is_row) {
        spki_event *event = add_access(s, kind, expr, location.root, true);
        event->resolved = resolved;
        event->rank = location.rank;
        event->subscript = spki_new(s->source, (size_t)location.rank, sizeof(spki_expr *));
        for (int i = 0; i < location.rank; i++)
            event->subscript[i] = location.subscript[i];
    }
}

static void survey_access(spki_surveyor *s, spki_event_kind kind, const spki_expr *expr)
{
    const spki_expr *whole = expr = spki_ungrouped(expr);
    while (whole->kind == EXPR_MEMBER)
        whole = spki_ungrouped(whole->operand[0]);
    survey_address(s, expr);
    if (whole->kind != EXPR_NAME) {
        survey_element(s, kind, expr);
        return;
    }
    const bool is_array =
        !spki_is_c(s->source) && spki_look_up(s->source, whole->at, whole->text).kind == NAME_ARRAY;
    if (kind == EVENT_WRITE && whole != expr) /* the other members stay */
        add_access(s, EVENT_READ, expr, whole, is_array);
    spki_variable *variable = add_access(s, kind, expr, whole, is_array)->variable;
    if (kind == EVENT_WRITE)
        variable->value = NULL;
}

void spki_survey_store(spki_surveyor *s, const spki_expr *target, const spki_expr *value)
{
    target = spki_ungrouped(target);
    spki_variable *variable = NULL;
    if (value && target->kind == EXPR_NAME) {
        variable = spki_add_variable(s, target, false);
        value = remembered(s, &variable->declared, value);
    }
    survey_access(s, EVENT_WRITE, target);
    if (variable)
        variable->value = value;
}

static void survey_call(spki_surveyor *s, const spki_expr *call)
{
    const spki_expr *callee = spki_ungrouped(call->operand[0]);
    const bool is_pure =
        callee->kind == EXPR_NAME &&
        spki_look_up(s->source, callee->at, callee->text).kind == NAME_PURE_FUNCTION;
    if (!is_pure)
        spki_add_pin(s, EVENT_PINS_ORDER, callee->at,
                     spki_printed(s->source, "what '%s' changes is not known",
                                  spki_expr_text(s->source, callee)));
    for (int i = 1; i < call->count; i++) {
        const spki_expr *argument = call->operand[i];
        if (argument->kind == EXPR_KEYWORD)
            argument = argument->operand[0];
        if (i == 1 && is_pure && spki_is_inquiry(s->source, call))
            survey_address(s, argument);
        else
            spki_survey_expr(s, argument);
        /* Fortran passes variables by reference, but forbids a change to an active index. */
        if (!is_pure && !spki_is_c(s->source) && argument->kind == EXPR_NAME &&
            !spki_loop_of_index(s->nest, s->scope, argument->text))
            spki_survey_store(s, argument, NULL);
    }
}

static void survey_alternatives(spki_surveyor *s, const spki_expr *expr)
{
    spki_survey_expr(s, expr->operand[0]);
    for (int i = 1; i < expr->count; i++) {
        spki_enter_scope(s, true);
        spki_survey_expr(s, expr->operand[i]);
        spki_leave_scope(s);
    }
}

static bool is_size_of_index(const spki_surveyor *s, const spki_expr *expr)
{
    if (!spki_is_operator(expr, EXPR_PREFIX, "sizeof"))
        return false;
    const spki_expr *operand = spki_ungrouped(expr->operand[0]);
    return operand->kind == EXPR_NAME && spki_loop_of_index(s->nest, s->scope, operand->text);
}

void spki_survey_expr(spki_surveyor *s, const spki_expr *expr)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_NAME || expr->kind == EXPR_MEMBER || expr->kind == EXPR_ELEMENT ||
        spki_is_operator(expr, EXPR_PREFIX, "*")) {
        survey_access(s, EVENT_READ, expr);
    } else if (spki_is_operator(expr, EXPR_ASSIGN, "=")) {
        spki_survey_expr(s, expr->operand[1]);
        spki_survey_store(s, expr->operand[0], expr->operand[1]);
    } else if (spki_is_operator(expr, EXPR_PREFIX, "&")) {
        if (spki_ungrouped(expr->operand[0])->kind == EXPR_NAME)
            spki_survey_store(s, expr->operand[0], NULL);
        else
            survey_address(s, expr->operand[0]);
    } else if (is_size_of_index(s, expr)) {
        spki_add_pin(s, EVENT_PINS_LOOPS, expr->at, "a later value of the index may be wider");
    } else if (expr->kind == EXPR_CALL) {
        survey_call(s, expr);
    } else if (expr->kind == EXPR_CHOICE || spki_is_operator(expr, EXPR_BINARY, "&&") ||
               spki_is_operator(expr, EXPR_BINARY, "||")) {
        survey_alternatives(s, expr);
    } else {
        for (int i = 0; i < expr->count; i++)
            spki_survey_expr(s, expr->operand[i]);
        if (spki_is_store(expr))
            spki_survey_store(s, expr->operand[0], NULL);
    }
}

/* NOLINTEND(misc-no-recursion) */
