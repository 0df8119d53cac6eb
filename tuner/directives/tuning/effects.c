#include "tuner/directives/tuning/effects.h"

#include <string.h>

#include "tuner/directives/tuning/walker.h"

/* Whether the region has assigned a scalar by now. */
enum { NOT_YET, PERHAPS, SURELY };

static void unseen(walker *w, const spki_token *at)
{
    if (!w->found.unseen)
        w->found.unseen = at;
}

static void declare(walker *w, const spki_stmt *stmt)
{
    if (w->local_count < MOST_SCALARS)
        w->locals[w->local_count++] = stmt;
    else
        unseen(w, stmt->span.begin);
}

/* Adds it if it is new. Negative if there are too many. */
static int scalar_named(walker *w, const char *name)
{
    spki_effects *f = &w->found;
    for (int i = 0; i < f->scalar_count; i++)
        if (spki_same_name(w->source, f->scalars[i].name, name))
            return i;
    if (f->scalar_count == MOST_SCALARS) {
        unseen(w, w->stmt->span.begin);
        return -1;
    }
    f->scalars = spki_extend(w->source, f->scalars, f->scalar_count, sizeof *f->scalars);
    f->scalars[f->scalar_count] = (spki_scalar){.name = name, .declared = declaration_of(w, name)};
    return f->scalar_count++;
}

static void add_store(walker *w, const spki_expr *target, const char *base, int scalar)
{
    spki_effects *f = &w->found;
    f->stores = spki_extend(w->source, f->stores, f->store_count, sizeof *f->stores);
    f->stores[f->store_count++] = (spki_store){w->stmt, target, base, scalar};
}

static void read_name(walker *w, const spki_expr *name, int subscripts)
{
    const spki_stmt *local = local_named(w, name->text);
    for (const char *c = local && local->shape ? local->shape : ""; *c; c++)
        if (*c == '[' && --subscripts < 0)
            unseen(w, name->at); /* a pointer into the survey's own stack */
    const int i = local ? -1 : scalar_named(w, name->text);
    if (i >= 0) {
        spki_scalar *s = &w->found.scalars[i];
        s->is_read = true;
        s->is_exposed |= w->state[i] == NOT_YET;
        s->is_doubtful |= w->state[i] == PERHAPS;
    }
}

static void write_scalar(walker *w, const spki_expr *name, bool surely, bool is_index)
{
    const int i = local_named(w, name->text) ? -1 : scalar_named(w, name->text);
    if (i < 0)
        return;
    spki_scalar *s = &w->found.scalars[i];
    s->is_conditional |= !is_index && (w->conditional || !surely);
    s->is_inner_index |= is_index && w->conditional;
    w->state[i] = (char)(surely || w->state[i] == SURELY ? SURELY : PERHAPS);
    if (s->declared.is_volatile)
        unseen(w, name->at);
    add_store(w, name, name->text, i);
}

/* Whether a store reached from one of the region's own variables stays inside that variable. */
static bool stays_local(walker *w, const spki_expr *target, const spki_stmt *local)
{
    const bool is_pointer = strchr(local->type, '*') && spki_is_c(w->source);
    if (!spki_is_c(w->source) || (is_pointer && !local->shape))
        return !is_pointer;
    const spki_expr *e = target;
    while (e->kind == EXPR_MEMBER)
        e = e->operand[0];
    if (is_pointer || (e->kind != EXPR_NAME && !(e->kind == EXPR_ELEMENT &&
                                                 e->operand[0]->kind == EXPR_NAME && local->shape)))
        unseen(w, target->at);
    return true;
}

static void walk_expr(walker *w, const spki_expr *e, bool at_top);

static void walk_change(walker *w, const spki_expr *e, bool at_top)
{
    const spki_expr *target = spki_ungrouped(e->operand[0]), *base = base_of(target);
    const bool is_plain = e->kind == EXPR_ASSIGN && strcmp(e->text, "=") == 0;
    if (e->kind == EXPR_ASSIGN)
        walk_expr(w, e->operand[1], at_top && e->operand[1]->kind == EXPR_ASSIGN);
    if (target->kind != EXPR_NAME || !is_plain)
        walk_expr(w, target, false);
    const spki_stmt *local = base ? local_named(w, base->text) : NULL;
    const spki_name outer = base && !local ? declaration_of(w, base->text) : (spki_name){0};
    if (!spki_is_c(w->source) && (!is_plain || (!local && spki_may_allocate(target, outer))))
        unseen(w, target->at);
    if (target->kind == EXPR_NAME && outer.kind != NAME_ARRAY) {
        write_scalar(w, target, at_top, false);
    } else if (!local || !stays_local(w, target, local)) {
        if (!at_top || w->stmt->kind != STMT_EXPRESSION || outer.is_volatile ||
            !spki_has_address(w->source, w->span.begin, target))
            unseen(w, target->at);
        add_store(w, target, base ? base->text : NULL, -1);
    }
}

static void walk_call(walker *w, const spki_expr *e, bool is_statement)
{
    const spki_expr *callee = e->operand[0];
    const bool is_pure = !is_statement && callee->kind == EXPR_NAME &&
                         declaration_of(w, callee->text).kind == NAME_PURE_FUNCTION;
    if (!is_pure) {
        unseen(w, callee->at);
        w->found.has_calls = true;
    }
    for (int i = 1; i < e->count; i++) {
        walk_expr(w, e->operand[i], false);
        if (!is_pure)
            spki_note_argument(w, e->operand[i]);
    }
}

static void check_address(walker *w, const spki_expr *operand)
{
    const spki_expr *base = base_of(operand);
    if (base && (operand->kind == EXPR_NAME || local_named(w, base->text)))
        unseen(w, base->at);
}

static void walk_expr(walker *w, const spki_expr *e, bool at_top)
{
    if (!e)
        return;
    if (e->kind == EXPR_NAME) {
        read_name(w, e, 0);
    } else if (spki_is_store(e)) {
        walk_change(w, e, at_top);
    } else if (e->kind == EXPR_CALL) {
        walk_call(w, e, at_top);
    } else {
        if (e->kind == EXPR_PREFIX && e->text[0] == '&')
            check_address(w, e->operand[0]);
        const bool is_element = e->kind == EXPR_ELEMENT && e->operand[0]->kind == EXPR_NAME;
        if (is_element)
            read_name(w, e->operand[0], e->count - 1);
        for (int i = is_element; i < e->count; i++)
            walk_expr(w, e->operand[i], false);
    }
}

static void walk_body(walker *w, spki_body body);

/* One of the two runs. */
static void walk_either(walker *w, spki_body one, spki_body other, bool conditional)
{
    char before[MOST_SCALARS], after_one[MOST_SCALARS];
    const bool was_conditional = w->conditional;
    w->conditional |= conditional;
    memcpy(before, w->state, sizeof before);
    walk_body(w, one);
    memcpy(after_one, w->state, sizeof after_one);
    memcpy(w->state, before, sizeof before);
    walk_body(w, other);
    for (int i = 0; i < w->found.scalar_count; i++)
        if (w->state[i] != after_one[i])
            w->state[i] = PERHAPS;
    w->conditional = was_conditional;
}

/* Whether it has the same value in every run. */
static bool is_steady(walker *w, const spki_expr *e)
{
    if (e && e->kind == EXPR_NAME) {
        const int i = local_named(w, e->text) ? -1 : scalar_named(w, e->text);
        return i >= 0 && w->state[i] == NOT_YET && !is_tuners(w, e->text);
    }
    for (int i = 0; e && i < e->count; i++)
        if (!is_steady(w, e->operand[i]))
            return false;
    return !e || (e->kind != EXPR_ELEMENT && e->kind != EXPR_CALL);
}

/* Whether the real run enters a loop if any rehearsal does, where the size can only be smaller. */
static bool is_entered(walker *w, const spki_stmt *loop)
{
    if (loop->kind != STMT_LOOP || !is_steady(w, loop->first))
        return false;
    const spki_expr *e = loop->limit;
    while (e->kind == EXPR_GROUP ||
           (e->kind == EXPR_BINARY && strchr("+-", e->text[0]) && is_steady(w, e->operand[1])))
        e = e->operand[0];
    const bool rises = loop->relation && loop->relation[0] == '<';
    return is_steady(w, e) || (rises && w->size && spki_is_name(w->source, e, w->size));
}

static void walk_loop(walker *w, const spki_stmt *loop)
{
    const int local_count = w->local_count;
    walk_expr(w, loop->first, loop->kind == STMT_WHILE);
    if (loop->kind == STMT_LOOP && loop->type)
        declare(w, loop);
    else if (loop->kind == STMT_LOOP)
        write_scalar(w, spki_name_expr(w->source, loop->span.begin, loop->name), true, true);
    walk_expr(w, loop->limit, false);
    walk_expr(w, loop->value, false);
    walk_either(w, loop->body, (spki_body){0}, !is_entered(w, loop));
    w->stmt = loop;
    walk_expr(w, loop->step, false);
    w->local_count = local_count;
}

static void walk_stmt(walker *w, const spki_stmt *stmt)
{
    w->stmt = stmt;
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE) {
        walk_loop(w, stmt);
        return;
    }
    walk_expr(w, stmt->value, stmt->kind == STMT_EXPRESSION);
    if (stmt->kind == STMT_DECLARE)
        declare(w, stmt);
    else if (stmt->kind == STMT_IF)
        walk_either(w, stmt->body, stmt->otherwise, true);
    else if (stmt->kind == STMT_BLOCK)
        walk_body(w, stmt->body);
    else if (stmt->kind == STMT_OPAQUE ||
             (stmt->kind == STMT_JUMP && stmt->name[0] != 'b' && stmt->name[0] != 'c'))
        unseen(w, stmt->span.begin);
    if (stmt->kind == STMT_OPAQUE)
        spki_note_opaque(w, stmt->span);
    w->found.has_calls |=
        stmt->kind == STMT_OPAQUE || (stmt->kind == STMT_JUMP && stmt->name[0] == 'g');
}

static void walk_body(walker *w, spki_body body)
{
    const int local_count = w->local_count;
    for (int i = 0; i < body.count; i++)
        walk_stmt(w, body.stmt[i]);
    w->local_count = local_count;
}

/* A copy of the statements would lack some directives, and have static variables of its own. */
static void scan_words(walker *w, bool holds_choices)
{
    for (const spki_token *t = w->span.begin; t < w->span.end; t = spki_step_over(t)) {
        w->found.has_openmp |= t->kind == TOKEN_OPENMP;
        w->conditional |=
            spki_token_among(t, spki_is_c(w->source) ? "break continue" : "exit cycle");
        if (t->kind == TOKEN_PREPROCESSOR || t->kind == TOKEN_EXPROF || t->kind == TOKEN_EXEXEC ||
            (t->kind == TOKEN_OAT && holds_choices && spki_token_among(t + 2, "select variable")) ||
            spki_token_among(t, spki_is_c(w->source) ? "static" : "save"))
            unseen(w, t);
    }
}

spki_effects spki_find_effects(spki_source *source, const spki_marked *region, spki_span span,
                               spki_body body, const char *size)
{
    walker *w = spki_new(source, 1, sizeof *w);
    *w = (walker){.source = source, .region = region, .span = span, .size = size};
    scan_words(w, region->holds_choices);
    walk_body(w, body);
    for (int i = 0; i < w->found.scalar_count; i++) {
        spki_scalar *s = &w->found.scalars[i];
        s->is_written = w->state[i] != NOT_YET;
        s->saving = s->is_written ? spki_saving_of(w, s, region->procedure) : SCALAR_LEFT;
    }
    return w->found;
}

bool spki_assigns(const spki_source *source, const spki_effects *effects, const char *name)
{
    for (int i = 0; i < effects->scalar_count; i++)
        if (spki_same_name(source, effects->scalars[i].name, name))
            return effects->scalars[i].is_written;
    return false;
}
