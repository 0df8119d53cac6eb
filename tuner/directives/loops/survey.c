/* Turns a nest's statements into events. Variables are known by name, so a nest that gives one name
 * to two of them at once is left alone. */
#include "tuner/directives/loops/survey.h"

#include <string.h>

#include "tuner/directives/loops/marks.h"
#include "tuner/directives/loops/range.h"

/* NOLINTBEGIN(misc-no-recursion): the reader limits the depth of a tree. */

static void survey_body(spki_surveyor *s, spki_body body);

static spki_variable *declare(spki_surveyor *s, const spki_stmt *stmt)
{
    /* Look-ups see a declaration only from past it. */
    const spki_token *after = stmt->kind == STMT_LOOP ? stmt->limit->at : stmt->span.end - 1;
    spki_variable *variable =
        spki_add_variable(s, spki_name_expr(s->source, after, stmt->name), false);
    const spki_scope *earlier = variable->scope;
    if (earlier ? earlier != s->scope && spki_lies_in(s->scope, earlier) : variable->is_used)
        spki_add_pin(s, EVENT_PINS_THE_TEXT, stmt->span.begin,
                     spki_printed(s->source, "two variables are called '%s'", stmt->name));
    variable->declared = spki_look_up(s->source, after, stmt->name);
    variable->scope = s->scope;
    variable->value = NULL;
    return variable;
}

static void survey_declaration(spki_surveyor *s, const spki_stmt *stmt)
{
    declare(s, stmt);
    if (stmt->shape)
        spki_add_pin(s, EVENT_PINS_ORDER, stmt->span.begin, "the nest declares an array");
    spki_survey_expr(s, stmt->value);
    if (stmt->value)
        spki_survey_store(s, spki_name_expr(s->source, stmt->span.end - 1, stmt->name),
                          stmt->value);
}

static bool forget_target(const spki_expr *expr, void *context)
{
    const spki_expr *target = spki_is_store(expr) ? spki_ungrouped(expr->operand[0]) : NULL;
    spki_variable *variable = target && target->kind == EXPR_NAME
                                  ? spki_find_variable(context, target->text, false)
                                  : NULL;
    if (variable)
        variable->value = NULL;
    return true;
}

static bool forget_index(const spki_stmt *stmt, void *context)
{
    spki_variable *variable =
        stmt->kind == STMT_LOOP ? spki_find_variable(context, stmt->name, false) : NULL;
    if (variable)
        variable->value = NULL;
    return true;
}

/* What a loop assigns has no one value at the start of an iteration, and an earlier value of its
 * index must not be taken for the current one. */
static void forget_what_repeats(spki_surveyor *s, const spki_stmt *loop)
{
    spki_visit_exprs(spki_body_of(s->source, loop), forget_target, s->nest);
    spki_visit_stmts(spki_body_of(s->source, loop), forget_index, s->nest);
    for (int v = 0; v < s->nest->variable_count; v++) {
        spki_variable *variable = s->nest->variables[v];
        if (variable->value && spki_mentions(s->source, variable->value, loop->name))
            variable->value = NULL;
    }
}

static void survey_header(spki_surveyor *s, const spki_stmt *loop)
{
    const int begin = s->nest->event_count;
    spki_survey_expr(s, loop->first);
    spki_survey_expr(s, loop->limit);
    spki_survey_expr(s, loop->step);
    spki_obstacle obstacle = spki_find_pin(s->nest, EVENT_PINS_ORDER, begin, s->nest->event_count);
    for (int e = begin; e < s->nest->event_count; e++)
        if (s->nest->events[e].kind == EVENT_WRITE)
            obstacle = (spki_obstacle){s->nest->events[e].at, "a loop's bounds change a variable"};
    if (!obstacle.why)
        obstacle = spki_range_obstacle(s->source, loop);
    if (obstacle.why)
        spki_add_pin(s, EVENT_PINS_LOOPS, obstacle.at, obstacle.why);

    spki_variable *index =
        spki_add_variable(s, spki_name_expr(s->source, loop->limit->at, loop->name), false);
    spki_survey_store(s, spki_name_expr(s->source, loop->span.begin, loop->name), NULL);
    s->nest->events[s->nest->event_count - 1].sets_index = index->is_index = true;
}

static void survey_loop(spki_surveyor *s, const spki_stmt *loop)
{
    spki_nest *nest = s->nest;
    const spki_scope *outer = spki_loop_around(s->scope);
    const int header = nest->event_count, depth = outer ? outer->depth + 1 : 0;
    if (depth == SPKI_MAX_LOOP_DEPTH)
        spki_error_at(s->source, loop->span.begin, "a nest may be at most %d loops deep", depth);
    if (loop->type) {
        spki_enter_scope(s, false);
        declare(s, loop);
    }
    forget_what_repeats(s, loop);
    survey_header(s, loop);
    spki_stmt *resolved = spki_copy_stmt(s->source, loop);
    resolved->first = spki_resolved(s, loop->first);
    resolved->limit = spki_resolved(s, loop->limit);
    resolved->step = spki_resolved(s, loop->step);

    spki_scope *scope = spki_enter_scope(s, false);
    scope->loop = loop;
    scope->resolved = resolved;
    scope->header = header;
    scope->depth = depth;
    scope->number = nest->loop_count;
    nest->loops = spki_extend(s->source, nest->loops, nest->loop_count, sizeof(spki_scope *));
    nest->loops[nest->loop_count++] = scope;
    s->segment++;
    survey_body(s, loop->body);
    s->segment++;
    scope->is_innermost = nest->loop_count == scope->number + 1;
    spki_leave_scope(s);
    if (loop->type)
        spki_leave_scope(s);
}

static const spki_scope *survey_scope(spki_surveyor *s, spki_body body, bool is_branch)
{
    const spki_scope *scope = spki_enter_scope(s, is_branch);
    const bool divides = spki_has_loop(body);
    s->segment += divides;
    survey_body(s, body);
    s->segment += divides;
    spki_leave_scope(s);
    return scope;
}

static bool always_sets(const spki_nest *nest, const spki_scope *scope,
                        const spki_variable *variable)
{
    for (const spki_event *e = nest->events + scope->begin; e < nest->events + scope->end; e++)
        if (e->kind == EVENT_WRITE && e->variable == variable && e->scope == scope)
            return true;
    return false;
}

/* A scalar that both branches set is set by the whole statement. */
static void survey_if(spki_surveyor *s, const spki_stmt *stmt)
{
    spki_survey_expr(s, stmt->value);
    const spki_scope *then = survey_scope(s, stmt->body, true);
    const spki_scope *otherwise = survey_scope(s, stmt->otherwise, true);
    for (int v = 0; v < s->nest->variable_count; v++) {
        const spki_variable *variable = s->nest->variables[v];
        if (!variable->is_array && !variable->is_index &&
            (!variable->scope || spki_lies_in(s->scope, variable->scope)) &&
            always_sets(s->nest, then, variable) && always_sets(s->nest, otherwise, variable))
            spki_survey_store(s, spki_name_expr(s->source, stmt->span.begin, variable->name), NULL);
    }
}

static void survey_while(spki_surveyor *s, const spki_stmt *stmt)
{
    spki_survey_expr(s, stmt->first);
    forget_what_repeats(s, stmt);
    spki_enter_scope(s, true);
    spki_survey_expr(s, stmt->value);
    survey_scope(s, stmt->body, true);
    spki_survey_expr(s, stmt->step);
    spki_leave_scope(s);
}

static void survey_directive(spki_surveyor *s, const spki_stmt *stmt)
{
    const spki_token *at = stmt->span.begin;
    if (spki_mark_of(s->source, stmt) != MARK_NONE)
        spki_add_event(s, EVENT_MARK, at)->mark = stmt;
    else if (at->kind != TOKEN_OPENMP)
        spki_add_pin(s, EVENT_PINS_THE_TEXT, at, "this directive cannot be copied");
    else if (spki_loop_around(s->scope))
        spki_add_pin(s, EVENT_PINS_LOOPS, at, "the loop holds this OpenMP directive");
}

static void survey_stmt(spki_surveyor *s, const spki_stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_EXPRESSION:
        spki_survey_expr(s, stmt->value);
        break;
    case STMT_DECLARE:
        survey_declaration(s, stmt);
        break;
    case STMT_LOOP:
        survey_loop(s, stmt);
        break;
    case STMT_WHILE:
        survey_while(s, stmt);
        break;
    case STMT_IF:
        survey_if(s, stmt);
        break;
    case STMT_BLOCK:
        survey_scope(s, stmt->body, false);
        break;
    case STMT_JUMP:
        spki_add_pin(s, strcmp(stmt->name, "goto") ? EVENT_PINS_LOOPS : EVENT_PINS_THE_TEXT,
                     stmt->span.begin, "this jump may leave an iteration early");
        break;
    case STMT_DIRECTIVE:
        survey_directive(s, stmt);
        break;
    case STMT_OPAQUE:
        spki_add_pin(s, EVENT_PINS_THE_TEXT, stmt->span.begin,
                     "what this statement does is not known");
        break;
    }
}

static void survey_body(spki_surveyor *s, spki_body body)
{
    for (int i = 0; i < body.count; i++)
        survey_stmt(s, body.stmt[i]);
}

/* NOLINTEND(misc-no-recursion) */

/* An array must be the same one throughout. In Fortran, a name that is not declared here may also
 * stand for all of it. */
static void pin_if_unsettled(spki_surveyor *s, spki_event use)
{
    const spki_variable *variable = use.variable;
    const bool is_member = use.root->kind == EXPR_MEMBER;
    const spki_variable *other = spki_find_variable(
        s->nest, use.rank ? variable->name : spki_expr_text(s->source, use.expr), !use.rank);
    bool unsettled = use.rank && other && other->is_written;
    if (is_member)
        unsettled |= !spki_is_steady(s->nest, use.root->operand[0], NULL);
    if (!spki_is_c(s->source) && !use.rank && other != variable)
        unsettled |= other && other->is_written;
    if (unsettled)
        spki_add_pin(s, EVENT_PINS_ORDER, use.at,
                     spki_printed(s->source, "which part of '%s' this is cannot be followed",
                                  variable->name));
}

spki_nest *spki_survey_nest(spki_source *source, spki_body body)
{
    spki_nest *nest = spki_new(source, 1, sizeof *nest);
    *nest = (spki_nest){.source = source, .body = body};
    spki_surveyor s = {.nest = nest, .source = source};
    survey_scope(&s, body, false);
    for (int e = 0, count = nest->event_count; e < count; e++)
        if (nest->events[e].variable)
            pin_if_unsettled(&s, nest->events[e]);
    spki_find_axes(nest);
    return nest;
}
