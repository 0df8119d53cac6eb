/* An unrolled loop becomes
 *
 *     end = first;  if (end < limit) end += trips / depth * depth * step;
 *     for (i = first; i < end; i += depth * step)  the copies, which share their inner loops
 *     for (i = end; i < limit; i += step)          one copy, with no inner loop unrolled
 *
 * so no index passes the value at which the original stops, and the last leaves it there. */
#include "tuner/directives/loops/jam.h"

#include <string.h>

#include "tuner/directives/loops/clauses.h"
#include "tuner/directives/loops/dependence.h"
#include "tuner/directives/loops/range.h"
#include "tuner/directives/loops/registers.h"
#include "tuner/directives/loops/shape.h"

/* NOLINTBEGIN(misc-no-recursion): the reader limits the depth of a tree. */

/* What all candidates need to know of a loop. */
typedef struct {
    const spki_expr *end;
    spki_register_plan registers;
    bool *needs_copies; /* by variable number */
} loop_plan;

struct spki_jammer {
    const spki_nest *nest;
    spki_source *source;
    loop_plan *plans;      /* by loop number */
    spki_name_pool *pools; /* by variable number */
    const int *depth;
};

/* Where statements are being written. */
typedef struct {
    spki_jammer *jammer;
    spki_copies copies;
    bool is_remainder;
    spki_registers *registers; /* or NULL */
} site;

const char *spki_type_like(spki_source *source, const spki_variable *variable,
                           const spki_expr *expr)
{
    const spki_name *declared = &variable->declared;
    if (declared->type && (variable->is_array || declared->kind == NAME_SCALAR))
        return declared->type;
    return spki_is_c(source) ? spki_printed(source, "__typeof__(%s)", spki_expr_text(source, expr))
                             : NULL;
}

bool spki_needs_copies(const spki_nest *nest, const spki_variable *scalar, const spki_scope *loop)
{
    if (scalar->is_index || scalar->is_array)
        return false;
    bool outlives_segment = false;
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++) {
        const spki_event *definition =
            e->kind == EVENT_READ && e->variable == scalar ? spki_definition(nest, e) : NULL;
        outlives_segment |= definition && definition->segment != e->segment;
    }
    return outlives_segment && spki_is_private(nest, scalar, loop);
}

typedef struct {
    const spki_source *source;
    const char *name;
    bool found;
} search;

static bool note_declaration(const spki_stmt *stmt, void *context)
{
    search *s = context;
    s->found |= stmt->kind == STMT_DECLARE && spki_same_name(s->source, stmt->name, s->name);
    return !s->found;
}

static bool declares(const spki_source *source, spki_body body, const char *name)
{
    search s = {source, name, false};
    spki_visit_stmts(body, note_declaration, &s);
    return s.found;
}

spki_jammer *spki_new_jammer(const spki_nest *nest, bool is_apart)
{
    spki_source *source = nest->source;
    spki_jammer *jammer = spki_new(source, 1, sizeof *jammer);
    *jammer = (spki_jammer){
        .nest = nest,
        .source = source,
        .plans = spki_new(source, (size_t)nest->loop_count, sizeof(loop_plan)),
        .pools = spki_new(source, (size_t)nest->variable_count, sizeof(spki_name_pool))};
    for (int l = 0; l < nest->loop_count; l++) {
        const spki_scope *loop = nest->loops[l];
        loop_plan *plan = &jammer->plans[l];
        const char *end =
            spki_fresh_name(source, spki_printed(source, "%.40s_end", loop->loop->name));
        plan->end = spki_name_expr(source, loop->loop->span.begin, end);
        if (is_apart && loop->is_innermost && !spki_openmp_reach(source, loop->loop) &&
            !spki_bounds_obstacle(nest, loop, loop).why && !spki_shape_obstacle(nest, loop).why)
            plan->registers = spki_plan_registers(nest, loop);
        plan->needs_copies = spki_new(source, (size_t)nest->variable_count, sizeof(bool));
        for (int v = 0; v < nest->variable_count; v++) {
            const spki_variable *scalar = nest->variables[v];
            plan->needs_copies[v] = declares(source, loop->loop->body, scalar->name)
                                        ? !scalar->is_array && !scalar->is_index
                                        : spki_needs_copies(nest, scalar, loop);
        }
    }
    return jammer;
}

static const spki_binding *bound(spki_source *source, spki_binding binding)
{
    spki_binding *kept = spki_new(source, 1, sizeof *kept);
    *kept = binding;
    return kept;
}

/* Gives a copy scalars of its own. The last copy keeps the old ones, and so their last values. */
static const spki_binding *with_own_scalars(spki_jammer *j, const spki_scope *loop,
                                            const spki_binding *copy, spki_body *declarations)
{
    const spki_token *at = loop->loop->span.begin;
    for (int v = 0; v < j->nest->variable_count; v++) {
        const spki_variable *scalar = j->nest->variables[v];
        if (!j->plans[loop->number].needs_copies[v])
            continue;
        const char *name = spki_draw_name(j->source, &j->pools[v], scalar->name);
        if (!declares(j->source, loop->loop->body, scalar->name))
            spki_append(
                j->source, declarations,
                spki_declare_stmt(
                    j->source, at,
                    spki_type_like(j->source, scalar, spki_name_expr(j->source, at, scalar->name)),
                    name, NULL));
        copy = bound(j->source, (spki_binding){.name = scalar->name,
                                               .value = spki_name_expr(j->source, at, name),
                                               .next = copy});
    }
    return copy;
}

static spki_copies multiplied(const site *c, const spki_scope *loop, int depth,
                              spki_body *declarations)
{
    spki_source *source = c->jammer->source;
    const spki_stmt *stmt = loop->loop;
    const spki_expr *index = spki_name_expr(source, stmt->span.begin, stmt->name);
    spki_copies copies = {
        .copy = spki_new(source, (size_t)c->copies.count * (size_t)depth, sizeof(spki_binding *))};
    for (int i = 0; i < c->copies.count; i++)
        for (int steps = 0; steps < depth; steps++) {
            const spki_binding *copy = c->copies.copy[i];
            const spki_expr *value =
                spki_advanced(source, stmt, index, spki_integer_expr(source, index->at, steps));
            copy = bound(source, (spki_binding){stmt->name, spki_copy_expr(source, copy, value),
                                                loop, steps, copy});
            copies.copy[copies.count++] =
                steps < depth - 1 ? with_own_scalars(c->jammer, loop, copy, declarations) : copy;
        }
    return copies;
}

static spki_body jam_body(const site *c, spki_body body);

static const spki_expr *copy_expr(const site *c, const spki_expr *expr)
{
    const spki_binding *copy = c->copies.copy[c->copies.count - 1];
    return c->registers ? spki_copy_with_registers(c->registers, copy, expr)
                        : spki_copy_expr(c->jammer->source, copy, expr);
}

static spki_stmt *copy_head(const site *c, const spki_stmt *stmt)
{
    spki_stmt *copy = spki_copy_stmt(c->jammer->source, stmt);
    copy->first = copy_expr(c, stmt->first);
    copy->value = copy_expr(c, stmt->value);
    copy->limit = copy_expr(c, stmt->limit);
    copy->step = copy_expr(c, stmt->step);
    if (stmt->kind == STMT_DECLARE)
        copy->name =
            copy_expr(c, spki_name_expr(c->jammer->source, stmt->span.begin, stmt->name))->text;
    return copy;
}

/* A clause that lists a scalar lists each copy's. */
static const char *list_copies(const char *name, void *context)
{
    const site *c = context;
    spki_source *source = c->jammer->source;
    const char *list = name, *last = name;
    bool is_kept = false;
    for (int i = 0; i < c->copies.count; i++) {
        const spki_expr *value = spki_bound_value(source, c->copies.copy[i], name);
        const spki_variable *scalar = spki_find_variable(c->jammer->nest, name, false);
        is_kept |= !value || !scalar || scalar->is_index;
        if (!value || !scalar || scalar->is_index || strcmp(value->text, last) == 0)
            continue;
        last = value->text;
        list = list == name ? last : spki_printed(source, "%s, %s", list, last);
    }
    return is_kept && list != name ? spki_printed(source, "%s, %s", list, name) : list;
}

static spki_stmt *loop_of_copies(const site *c, const spki_scope *loop, const spki_stmt *head,
                                 int depth)
{
    spki_stmt *stmt = spki_copy_stmt(c->jammer->source, head);
    spki_openmp_fit(c->jammer->nest, loop, stmt, list_copies, (void *)c);
    site inner = *c;
    stmt->body = (spki_body){0};
    inner.copies = multiplied(c, loop, depth, &stmt->body);
    spki_append_body(c->jammer->source, &stmt->body, jam_body(&inner, loop->loop->body));
    if (c->registers)
        stmt->body = spki_finish_body(c->registers, stmt->body);
    return stmt;
}

/* gfortran warns that it ignores the hint on a loop of any other step. */
static void hint_independence(const spki_source *source, spki_stmt *loop)
{
    long step = 0;
    if (spki_is_c(source))
        loop->directives[loop->directive_count++] = "#pragma GCC ivdep";
    else if (spki_integer_value(loop->step, &step) && step == 1)
        loop->directives[loop->directive_count++] = "!GCC$ ivdep";
}

/* The unrolled loop and its remainder. */
static spki_body loop_pair(const site *c, const spki_scope *loop, const spki_stmt *head, int depth)
{
    spki_source *source = c->jammer->source;
    const spki_expr *end = c->jammer->plans[loop->number].end;
    spki_stmt *main = loop_of_copies(c, loop, head, depth);
    spki_stop_before(source, main, end);
    main->step = spki_gain(source, head, spki_integer_expr(source, end->at, depth));
    spki_openmp_pass_in(source, main, end->text);
    if (c->registers && c->registers->plan->is_independent)
        hint_independence(source, main);
    spki_body pair = spki_body_of(source, main);
    if (depth == 1)
        return pair;

    site rolled = *c;
    rolled.is_remainder = true;
    spki_stmt *rest = loop_of_copies(&rolled, loop, head, 1);
    rest->first = end;
    spki_openmp_pass_in(source, rest, end->text);
    /* An empty OpenMP loop would start threads, and leave lastprivate variables undefined. */
    spki_append(source, &pair,
                rest->directive_count ? spki_if_stmt(source, spki_runs_at(source, head, end),
                                                     spki_body_of(source, rest), (spki_body){0})
                                      : rest);
    return pair;
}

static const spki_stmt *jam_loop(const site *outer, const spki_stmt *stmt)
{
    spki_jammer *j = outer->jammer;
    spki_source *source = j->source;
    const spki_scope *loop = spki_find_loop(j->nest, stmt);
    const loop_plan *plan = &j->plans[loop->number];
    const int depth = outer->is_remainder ? 1 : j->depth[loop->number];
    const spki_stmt *head = copy_head(outer, stmt);
    spki_registers registers = {.source = source, .plan = &plan->registers, .pools = j->pools};
    site c = *outer;
    c.registers = plan->registers.count && depth * c.copies.count > 1 ? &registers : NULL;
    if (depth == 1 && !c.registers)
        return loop_of_copies(&c, loop, head, 1);

    const spki_body pair = loop_pair(&c, loop, head, depth);
    const spki_expr *end = plan->end, *times = spki_integer_expr(source, end->at, depth);
    const spki_expr *groups =
        spki_folded_expr(source, spki_trips_from(source, head, end), "/", times);
    spki_body entered = spki_body_of(
        source, spki_assign_stmt(source, end,
                                 spki_advanced(source, head, end,
                                               spki_folded_expr(source, groups, "*", times))));
    spki_append_body(source, &entered, registers.around_loop.loads);
    spki_append_body(source, &entered, pair);
    spki_append_body(source, &entered, registers.around_loop.stores);

    spki_body skipped = {0};
    if (!stmt->type && !spki_openmp_reach(source, stmt))
        skipped = spki_body_of(
            source, spki_assign_stmt(source, spki_name_expr(source, end->at, stmt->name), end));
    spki_body whole =
        spki_body_of(source, spki_declare_stmt(source, end->at, spki_index_type(source, stmt),
                                               end->text, head->first));
    spki_append(source, &whole,
                spki_if_stmt(source, spki_runs_at(source, head, end), entered, skipped));
    return spki_block_stmt(source, end->at, whole);
}

static const spki_stmt *jam_stmt(const site *c, const spki_stmt *stmt)
{
    if (stmt->kind == STMT_LOOP)
        return jam_loop(c, stmt);
    spki_stmt *copy = copy_head(c, stmt);
    copy->body = jam_body(c, stmt->body);
    copy->otherwise = jam_body(c, stmt->otherwise);
    return copy;
}

static bool is_shared(const spki_stmt *stmt)
{
    return stmt->kind == STMT_LOOP || (stmt->kind == STMT_BLOCK && spki_has_loop(stmt->body));
}

static spki_body jam_body(const site *c, spki_body body)
{
    spki_source *source = c->jammer->source;
    spki_body jammed = {0};
    for (int begin = 0, end = 0; begin < body.count; begin = end) {
        while (end < body.count && !is_shared(body.stmt[end]))
            end++;
        for (int i = 0; i < c->copies.count; i++) {
            site alone = *c;
            alone.copies = (spki_copies){1, &c->copies.copy[i]};
            for (int s = begin; s < end; s++)
                spki_append(source, &jammed, jam_stmt(&alone, body.stmt[s]));
        }
        if (end < body.count)
            spki_append(source, &jammed, jam_stmt(c, body.stmt[end++]));
    }
    return jammed;
}

/* NOLINTEND(misc-no-recursion) */

spki_body spki_jam(spki_jammer *jammer, const int *depth)
{
    jammer->depth = depth;
    for (int v = 0; v < jammer->nest->variable_count; v++)
        jammer->pools[v].drawn = 0;
    const spki_binding *original = NULL;
    return jam_body(&(site){.jammer = jammer, .copies = {1, &original}}, jammer->nest->body);
}
