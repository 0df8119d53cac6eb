/* An unrolled loop becomes
 *
 *     end = first;
 *     for each depth, if it is the one chosen:
 *         end += trips / depth * depth * step;
 *         for (i = first; i < end; i += depth * step)  the copies, which share their inner loops
 *     for (i = end; i < limit; i += step)              one copy, with no inner loop unrolled
 *
 * so no index passes the value at which the original stops, and the last leaves it there. */
#include "tuner/directives/loops/jam.h"

#include "tuner/directives/loops/clauses.h"
#include "tuner/directives/loops/range.h"
#include "tuner/directives/loops/registers.h"
#include "tuner/directives/loops/shape.h"

/* NOLINTBEGIN(misc-no-recursion): the reader limits the depth of a tree. */

/* What all candidates need to know of a loop. */
typedef struct {
    const spki_expr *end;
    spki_register_plan registers;
    spki_copy_plan copying;
} loop_plan;

typedef struct {
    const spki_nest *nest;
    spki_source *source;
    loop_plan *plans;      /* by loop number */
    spki_name_pool *pools; /* by variable number */
    const spki_depth_choice *choices;
} spki_jammer;

/* Where statements are being written. */
typedef struct {
    spki_jammer *jammer;
    spki_copies copies;
    bool is_remainder;
    spki_registers *registers; /* or NULL */
} site;

static spki_jammer *new_jammer(const spki_nest *nest, bool is_apart)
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
        plan->copying = spki_plan_copies(nest, loop, jammer->pools);
    }
    return jammer;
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

static const char *list_copies(const char *name, const void *context)
{
    const site *c = context;
    return spki_list_copies(c->jammer->nest, c->copies, name);
}

static void pass_in_depths(const spki_jammer *j, const spki_scope *loop, spki_stmt *stmt)
{
    for (int l = loop->number + 1; l < j->nest->loop_count; l++)
        if (j->choices[l].name && spki_lies_in(j->nest->loops[l], loop))
            spki_openmp_pass_in(j->source, stmt, j->choices[l].name);
}

static spki_stmt *loop_of_copies(const site *c, const spki_scope *loop, const spki_stmt *head,
                                 int depth)
{
    spki_stmt *stmt = spki_copy_stmt(c->jammer->source, head);
    spki_openmp_fit(c->jammer->nest, loop, stmt, list_copies, c);
    pass_in_depths(c->jammer, loop, stmt);
    site inner = *c;
    stmt->body = (spki_body){0};
    inner.copies = spki_multiply_copies(&c->jammer->plans[loop->number].copying, c->copies, depth,
                                        &stmt->body);
    spki_append_body(c->jammer->source, &stmt->body, jam_body(&inner, loop->loop->body));
    if (c->registers)
        stmt->body = spki_finish_body(c->registers, stmt->body);
    return stmt;
}

/* gfortran warns that it ignores the hint on a loop of any other step. */
static void hint_independence(spki_source *source, spki_stmt *loop)
{
    long step = 0;
    if (spki_is_c(source)) {
        spki_require(source, "#include <spkernels/translated.h>");
        loop->directives[loop->directive_count++] = "SPKI_INDEPENDENT";
    } else if (spki_integer_value(loop->step, &step) && step == 1) {
        loop->directives[loop->directive_count++] = "!GCC$ ivdep";
    }
}

static spki_body whole_groups(const site *c, const spki_scope *loop, const spki_stmt *head,
                              int depth)
{
    spki_source *source = c->jammer->source;
    const spki_expr *end = c->jammer->plans[loop->number].end,
                    *times = spki_integer_expr(source, end->at, depth);
    const spki_expr *groups =
        spki_folded_expr(source, spki_trips_from(source, head, end), "/", times);
    spki_body body = spki_body_of(
        source, spki_assign_stmt(source, end,
                                 spki_advanced(source, head, end,
                                               spki_folded_expr(source, groups, "*", times))));
    spki_stmt *stmt = loop_of_copies(c, loop, head, depth);
    spki_stop_before(source, stmt, end);
    stmt->step = spki_gain(source, head, times);
    spki_openmp_pass_in(source, stmt, end->text);
    if (c->registers && c->registers->plan->is_independent)
        hint_independence(source, stmt);
    spki_append(source, &body, stmt);
    return body;
}

/* Branches have scopes of their own, so they draw the same names; but not where they share scalars
 * from around the loop. */
static spki_body chosen_groups(const site *c, const spki_scope *loop, const spki_stmt *head,
                               spki_depth_choice choice)
{
    spki_jammer *j = c->jammer;
    int *drawn = spki_new(j->source, (size_t)j->nest->variable_count, sizeof(int));
    for (int v = 0; v < j->nest->variable_count; v++)
        drawn[v] = j->pools[v].drawn;
    const spki_body body = whole_groups(c, loop, head, choice.first);
    for (int v = 0; v < j->nest->variable_count; v++)
        if (!c->registers || choice.first > j->choices[loop->number].first)
            j->pools[v].drawn = drawn[v];
    const spki_token *at = head->span.begin;
    const spki_expr *depth = spki_integer_expr(j->source, at, choice.first);
    choice.first += choice.step;
    if (choice.first > choice.last)
        return body;
    const spki_expr *is_chosen =
        spki_binary_expr(j->source, spki_name_expr(j->source, at, choice.name), "==", depth);
    return spki_body_of(
        j->source, spki_if_stmt(j->source, is_chosen, body, chosen_groups(c, loop, head, choice)));
}

static const spki_stmt *remainder_of(const site *c, const spki_scope *loop, const spki_stmt *head)
{
    spki_source *source = c->jammer->source;
    const spki_expr *end = c->jammer->plans[loop->number].end;
    site rolled = *c;
    rolled.is_remainder = true;
    spki_stmt *rest = loop_of_copies(&rolled, loop, head, 1);
    rest->first = end;
    spki_openmp_pass_in(source, rest, end->text);
    if (rest->directive_count == 0)
        return rest;
    /* An empty OpenMP loop would start threads, and leave lastprivate variables undefined. */
    return spki_if_stmt(source, spki_runs_at(source, head, end), spki_body_of(source, rest),
                        (spki_body){0});
}

static const spki_stmt *jam_loop(const site *outer, const spki_stmt *stmt)
{
    spki_jammer *j = outer->jammer;
    spki_source *source = j->source;
    const spki_scope *loop = spki_find_loop(j->nest, stmt);
    const loop_plan *plan = &j->plans[loop->number];
    const spki_depth_choice choice =
        outer->is_remainder ? (spki_depth_choice){1, 1, 1, NULL} : j->choices[loop->number];
    const spki_stmt *head = copy_head(outer, stmt);
    spki_registers registers = {.source = source, .plan = &plan->registers, .pools = j->pools};
    site c = *outer;
    c.registers = plan->registers.count && choice.last * c.copies.count > 1 ? &registers : NULL;
    if (choice.last == 1 && !c.registers)
        return loop_of_copies(&c, loop, head, 1);

    const spki_body groups = chosen_groups(&c, loop, head, choice);
    spki_body entered = registers.around_loop.loads;
    spki_append_body(source, &entered, groups);
    if (choice.last > 1)
        spki_append(source, &entered, remainder_of(&c, loop, head));
    spki_append_body(source, &entered, registers.around_loop.stores);

    const spki_expr *end = plan->end;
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

spki_body spki_jam(const spki_nest *nest, const spki_depth_choice *choices, bool is_apart)
{
    spki_jammer *jammer = new_jammer(nest, is_apart);
    jammer->choices = choices;
    const spki_binding *original = NULL;
    return jam_body(&(site){.jammer = jammer, .copies = {1, &original}}, nest->body);
}
