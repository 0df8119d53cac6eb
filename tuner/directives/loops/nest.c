/* Plain questions about a surveyed nest. */
#include "tuner/directives/loops/nest.h"

#include <string.h>
#include <strings.h>

spki_variable *spki_find_variable(const spki_nest *nest, const char *name, bool is_array)
{
    for (int v = 0; v < nest->variable_count; v++)
        if (nest->variables[v]->is_array == is_array &&
            spki_same_name(nest->source, nest->variables[v]->name, name))
            return nest->variables[v];
    return NULL;
}

const spki_scope *spki_find_loop(const spki_nest *nest, const spki_stmt *loop)
{
    for (int l = 0; l < nest->loop_count; l++)
        if (nest->loops[l]->loop == loop)
            return nest->loops[l];
    return NULL;
}

const spki_scope *spki_loop_around(const spki_scope *scope)
{
    while (scope && !scope->loop)
        scope = scope->parent;
    return scope;
}

const spki_scope *spki_loop_of_index(const spki_nest *nest, const spki_scope *scope,
                                     const char *name)
{
    while (scope && !(scope->loop && spki_same_name(nest->source, scope->loop->name, name)))
        scope = scope->parent;
    return scope;
}

const spki_event *spki_find_write(const spki_nest *nest, const spki_variable *variable, int begin,
                                  int end)
{
    for (int e = begin; variable && variable->is_written && e < end; e++)
        if (nest->events[e].kind == EVENT_WRITE && nest->events[e].variable == variable)
            return &nest->events[e];
    return NULL;
}

spki_obstacle spki_find_pin(const spki_nest *nest, spki_event_kind least, int begin, int end)
{
    for (int e = begin; e < end; e++)
        if (nest->events[e].kind >= least)
            return (spki_obstacle){nest->events[e].at, nest->events[e].reason};
    return (spki_obstacle){0};
}

bool spki_lies_in(const spki_scope *scope, const spki_scope *outer)
{
    while (scope && scope != outer)
        scope = scope->parent;
    return scope != NULL;
}

bool spki_is_conditional(const spki_scope *scope, const spki_scope *outer)
{
    for (; scope && scope != outer; scope = scope->parent)
        if (scope->is_branch)
            return true;
    return false;
}

static bool calls_one_of(const spki_expr *call, const char *const *names)
{
    for (; call->kind == EXPR_CALL && call->operand[0]->kind == EXPR_NAME && *names; names++)
        if (strcasecmp(call->operand[0]->text, *names) == 0)
            return true;
    return false;
}

bool spki_is_inquiry(const spki_source *source, const spki_expr *call)
{
    static const char *const names[] = {"size", "lbound", "ubound", "kind", "len", NULL};
    return !spki_is_c(source) && calls_one_of(call, names);
}

typedef struct {
    const spki_nest *nest;
    const spki_scope *scope;
    bool steady;
} steadiness;

static bool is_written(const spki_nest *nest, const char *name, bool is_array)
{
    const spki_variable *variable = spki_find_variable(nest, name, is_array);
    return variable && variable->is_written;
}

static bool visit_for_steadiness(const spki_expr *expr, void *context)
{
    steadiness *s = context;
    spki_source *source = s->nest->source;
    if (expr->kind == EXPR_NAME && !spki_loop_of_index(s->nest, s->scope, expr->text))
        s->steady &=
            !is_written(s->nest, expr->text, false) && !is_written(s->nest, expr->text, true);
    if (expr->kind == EXPR_MEMBER)
        s->steady &= !is_written(s->nest, spki_expr_text(source, expr), true);
    s->steady &= expr->kind != EXPR_SECTION && expr->kind != EXPR_LIST;
    return !(spki_is_inquiry(source, expr) && expr->count > 1 &&
             expr->operand[1]->kind == EXPR_NAME &&
             (expr->count == 2 || expr->operand[2]->kind == EXPR_LITERAL));
}

bool spki_is_steady(const spki_nest *nest, const spki_expr *expr, const spki_scope *scope)
{
    steadiness s = {nest, scope, true};
    spki_visit_expr(expr, visit_for_steadiness, &s);
    return s.steady;
}

bool spki_is_wide_integer_type(const char *type)
{
    static const char *const others[] = {"char", "short", "bool",   "8_t",     "16", "(1)",
                                         "(2)",  "=1)",   "=2)",    "*1",      "*2", "int8",
                                         "real", "float", "double", "complex", NULL};
    for (const char *const *other = others; *other; other++)
        if (strcasestr(type, *other))
            return false;
    return type[strlen(type) - 1] != '*' &&
           (strcasestr(type, "int") || strstr(type, "long") || strstr(type, "signed") ||
            strstr(type, "size_t") || strstr(type, "ptrdiff_t"));
}

typedef struct {
    spki_source *source;
    bool integer;
} integrality;

static bool is_integer_literal(const char *text)
{
    const char rest = text[strspn(text, "0123456789")];
    return !rest || !strchr(".eEdD", rest);
}

static bool visit_for_integrality(const spki_expr *expr, void *context)
{
    static const char *const keep_type[] = {"min", "max", "mod", "modulo", "abs", "labs", NULL};
    static const char *const give_integers[] = {"int",  "nint", "floor", "ceiling",
                                                "min0", "max0", NULL};
    integrality *s = context;
    if (expr->kind == EXPR_CALL && calls_one_of(expr, keep_type)) {
        for (int i = 1; i < expr->count; i++)
            spki_visit_expr(expr->operand[i], visit_for_integrality, s);
    } else if (expr->kind == EXPR_CALL) {
        s->integer &= spki_is_inquiry(s->source, expr) ||
                      (!spki_is_c(s->source) && calls_one_of(expr, give_integers));
    } else if (expr->kind == EXPR_NAME) {
        const spki_name name = spki_look_up(s->source, expr->at, expr->text);
        s->integer &= name.is_integer || !name.type;
    } else if (expr->kind == EXPR_LITERAL) {
        s->integer &= is_integer_literal(expr->text);
    } else if (expr->kind == EXPR_CAST) {
        s->integer &= spki_is_wide_integer_type(expr->text);
    }
    return expr->kind != EXPR_CALL && expr->kind != EXPR_CAST && expr->kind != EXPR_MEMBER;
}

bool spki_is_integer(spki_source *source, const spki_expr *expr)
{
    integrality s = {source, true};
    spki_visit_expr(expr, visit_for_integrality, &s);
    return s.integer;
}

static bool visit_for_known_types(const spki_expr *expr, void *context)
{
    integrality *s = context;
    s->integer &= expr->kind != EXPR_MEMBER &&
                  (expr->kind != EXPR_NAME || spki_look_up(s->source, expr->at, expr->text).type);
    return expr->kind != EXPR_CAST;
}

bool spki_may_be_real(spki_source *source, const spki_expr *expr)
{
    integrality s = {source, true};
    spki_visit_expr(expr, visit_for_known_types, &s);
    return spki_is_c(source) && !s.integer;
}

static bool note_loop(const spki_stmt *stmt, void *context)
{
    *(bool *)context |= stmt->kind == STMT_LOOP;
    return stmt->kind != STMT_LOOP;
}

bool spki_has_loop(spki_body body)
{
    bool found = false;
    spki_visit_stmts(body, note_loop, &found);
    return found;
}

static bool look_for(const spki_stmt *stmt, void *context)
{
    const spki_stmt **missing = context;
    *missing = stmt == *missing ? NULL : *missing;
    return *missing;
}

bool spki_holds(const spki_stmt *outer, const spki_stmt *inner)
{
    spki_visit_stmts(outer->body, look_for, (void *)&inner);
    spki_visit_stmts(outer->otherwise, look_for, (void *)&inner);
    return !inner;
}

static bool note_effect(const spki_expr *expr, void *context)
{
    *(bool *)context |= spki_is_store(expr);
    return true;
}

bool spki_has_effects(const spki_expr *expr)
{
    bool found = false;
    spki_visit_expr(expr, note_effect, &found);
    return found;
}
