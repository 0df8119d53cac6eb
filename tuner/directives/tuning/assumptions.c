/* A name that no file at hand declares is taken to hide no code: in C it is no macro, or a constant
 * one, and in Fortran it is an array if it has subscripts. The output has the compiler confirm it.
 */
#include <string.h>

#include "tuner/directives/loops/copies.h"
#include "tuner/directives/tuning/writer.h"

enum { MOST_LISTED = 200 }; /* characters */

typedef enum { NO_MACRO, CONSTANT_IF_MACRO, ARRAY } claim;

typedef struct {
    claim claim;
    const spki_expr *about;
} assumption;

typedef struct {
    spki_source *source;
    spki_body body;
    assumption *all;
    int count;
} assumptions;

static void assume(assumptions *a, claim what, const spki_expr *about)
{
    for (int i = 0; i < a->count; i++)
        if (spki_same_expr(a->source, a->all[i].about, about))
            return;
    a->all = spki_extend(a->source, a->all, a->count, sizeof *a->all);
    a->all[a->count++] = (assumption){what, about};
}

static bool has_section(const spki_expr *element)
{
    for (int i = 1; i < element->count; i++)
        if (element->operand[i]->kind == EXPR_SECTION)
            return true;
    return false;
}

/* For an inquiry ahead of the region, where its subscripts may mean nothing. */
static const spki_expr *at_lower_bounds(const spki_expr *expr, void *context)
{
    spki_source *source = context;
    if (expr->kind != EXPR_ELEMENT)
        return NULL;
    const spki_expr **operand = spki_new(source, (size_t)expr->count, sizeof(spki_expr *));
    operand[0] = spki_rewrite_expr(source, expr->operand[0], at_lower_bounds, source);
    for (int i = 1; i < expr->count; i++)
        operand[i] = spki_call_expr(
            source, expr->at, "lbound", 2,
            (const spki_expr *[]){operand[0], spki_integer_expr(source, expr->at, i)});
    return spki_expr_of(source, expr->at, EXPR_ELEMENT, NULL, expr->count, operand);
}

/* A component with subscripts may be a procedure that is bound to another file's type. */
static void note_subscripted(assumptions *a, const spki_expr *array)
{
    spki_source *source = a->source;
    const spki_expr *root = array;
    while (root->count > 0)
        root = root->operand[0];
    if (root->kind != EXPR_NAME || spki_declares(source, a->body, root->text))
        return;
    if (array->kind == EXPR_MEMBER
            ? spki_unread_file(source) != NULL
            : array == root && spki_look_up(source, root->at, root->text).kind == NAME_UNKNOWN)
        assume(a, ARRAY, spki_rewrite_expr(source, array, at_lower_bounds, source));
}

static void note_macro(assumptions *a, claim what, const spki_expr *name)
{
    if (name->kind == EXPR_NAME && spki_may_be_unread_macro(a->source, name->at, name->text))
        assume(a, what, name);
}

/* Parents come first, and so the stronger claim. */
static bool note_expr(const spki_expr *expr, void *context)
{
    assumptions *a = context;
    if (expr->kind == EXPR_ELEMENT && !spki_is_c(a->source) && !has_section(expr))
        note_subscripted(a, expr->operand[0]);
    else if (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL || spki_is_store(expr))
        note_macro(a, NO_MACRO, expr->operand[0]);
    else
        note_macro(a, CONSTANT_IF_MACRO, expr);
    return true;
}

static bool note_loop(const spki_stmt *stmt, void *context)
{
    assumptions *a = context;
    if (stmt->kind == STMT_LOOP)
        spki_visit_exprs(spki_body_of(a->source, stmt), note_expr, a);
    return stmt->kind != STMT_LOOP;
}

/* A rehearsal's survey rests on every statement, and candidates on their loops. */
static assumptions assumptions_of(spki_source *source, const spki_plan *plan)
{
    assumptions a = {.source = source, .body = plan->body};
    if (plan->surveyed && !plan->effects.unseen)
        spki_visit_exprs(plan->body, note_expr, &a);
    else if (plan->loops.count > 1 || plan->on_device.count > 0)
        spki_visit_stmts(plan->body, note_loop, &a);
    return a;
}

/* A Fortran compiler's own message could not say why it is asked, or what to do. */
static void warn_of_fortran(const assumptions *a)
{
    spki_source *source = a->source;
    const char *names = "";
    for (int i = 0; i < a->count && strlen(names) <= MOST_LISTED; i++)
        names = spki_printed(source, "%s%s'%s'", names, i ? ", " : "", a->all[i].about->text);
    spki_warning_at(source, a->all[0].about->at,
                    "%s was not read, so the output compiles only if no function or macro hides "
                    "code behind %s; give the folder of its source with -I",
                    spki_unread_file(source), names);
}

/* So that a macro that uses an index of the region fails the assertion, and not before it. */
static bool declare_index(const spki_stmt *stmt, void *context)
{
    spki_code *code = context;
    if (stmt->kind != STMT_LOOP || !stmt->type)
        return true;
    const char *line = spki_printed(code->source, "__attribute__((unused)) int %s;", stmt->name);
    for (int i = 0; i < code->count; i++)
        if (strcmp(code->lines[i].text, line) == 0)
            return true;
    spki_emit(code, "%s", line);
    return true;
}

static void emit_constant_check(spki_code *code, spki_body body, const char *name, const char *why)
{
    if (!spki_is_c(code->source)) {
        spki_open_switch(code, "0");
        spki_emit(code, "case(merge(0, 1, (%s) >= (%s)))", name, name);
        spki_emit(code, "end select");
        return;
    }
    spki_code indices = {.source = code->source, .origin = code->origin};
    spki_visit_stmts(body, declare_index, &indices);
    spki_require(code->source, "#include <spkernels/translated.h>");
    spki_open_local(code, NULL);
    spki_emit_code(code, &indices);
    spki_emit(code, "SPKI_ASSUME_CONSTANT(%s, %s);", name, why);
    spki_close_local(code);
}

static void emit_check(spki_code *code, spki_body body, assumption one)
{
    const char *name = spki_expr_text(code->source, one.about);
    code->origin = one.about->at->line;
    if (one.claim == ARRAY) {
        spki_emit(code, "if (kind(lbound(%s)) < 0) continue ! an array, and not a function", name);
        return;
    }
    const char *why = spki_printed(
        code->source,
        "\"spk translate did not see that %s is a macro: give it -I and the header's folder\"",
        name);
    spki_emit(code, "#ifdef %s", name);
    if (one.claim == NO_MACRO)
        spki_emit(code, "#error %s", why);
    else
        emit_constant_check(code, body, name, why);
    spki_emit(code, "#endif");
}

void spki_check_assumptions(writer *w)
{
    spki_source *source = w->code.source;
    const assumptions a = assumptions_of(source, w->plan);
    if (a.count > 0 && !spki_is_c(source) && spki_unread_file(source))
        warn_of_fortran(&a);
    const int origin = w->code.origin;
    for (int i = 0; i < a.count; i++)
        emit_check(&w->code, a.body, a.all[i]);
    w->code.origin = origin;
}
