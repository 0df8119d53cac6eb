#include "tuner/directives/loops/copies.h"

#include <ctype.h>
#include <string.h>

#include "tuner/directives/loops/dependence.h"
#include "tuner/directives/loops/range.h"

const char *spki_draw_name(spki_source *source, spki_name_pool *pool, const char *like)
{
    if (pool->drawn == pool->count) {
        const char *word = like + strlen(like);
        while (word > like && (isalnum((unsigned char)word[-1]) || word[-1] == '_'))
            word--;
        pool->name = spki_extend(source, pool->name, pool->count, sizeof(char *));
        pool->name[pool->count++] =
            spki_fresh_name(source, spki_printed(source, "%.40s_%d", word, pool->drawn));
    }
    return pool->name[pool->drawn++];
}

/* NULL if the name is unchanged. */
static const spki_expr *value_in_copy(const spki_source *source, const spki_binding *copy,
                                      const char *name)
{
    while (copy && !spki_same_name(source, copy->name, name))
        copy = copy->next;
    return copy ? copy->value : NULL;
}

typedef struct {
    const spki_source *source;
    const spki_binding *copy;
} copier;

static const spki_expr *bound_value(const spki_expr *expr, void *context)
{
    const copier *c = context;
    return expr->kind == EXPR_NAME ? value_in_copy(c->source, c->copy, expr->text) : NULL;
}

const spki_expr *spki_copy_expr(spki_source *source, const spki_binding *copy,
                                const spki_expr *expr)
{
    return spki_rewrite_expr(source, expr, bound_value, &(copier){source, copy});
}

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

bool spki_declares(const spki_source *source, spki_body body, const char *name)
{
    search s = {source, name, false};
    spki_visit_stmts(body, note_declaration, &s);
    return s.found;
}

spki_copy_plan spki_plan_copies(const spki_nest *nest, const spki_scope *loop,
                                spki_name_pool *pools)
{
    bool *is_own = spki_new(nest->source, (size_t)nest->variable_count, sizeof(bool));
    for (int v = 0; v < nest->variable_count; v++) {
        const spki_variable *scalar = nest->variables[v];
        is_own[v] = spki_declares(nest->source, loop->loop->body, scalar->name)
                        ? !scalar->is_array && !scalar->is_index
                        : spki_needs_copies(nest, scalar, loop);
    }
    return (spki_copy_plan){nest, loop, pools, is_own};
}

static const spki_binding *bound(spki_source *source, spki_binding binding)
{
    spki_binding *kept = spki_new(source, 1, sizeof *kept);
    *kept = binding;
    return kept;
}

static const spki_binding *with_own_scalars(const spki_copy_plan *plan, const spki_binding *copy,
                                            spki_body *declarations)
{
    spki_source *source = plan->nest->source;
    const spki_token *at = plan->loop->loop->span.begin;
    for (int v = 0; v < plan->nest->variable_count; v++) {
        const spki_variable *scalar = plan->nest->variables[v];
        if (!plan->is_own[v])
            continue;
        const char *name = spki_draw_name(source, &plan->pools[v], scalar->name);
        const char *type = spki_type_like(source, scalar, spki_name_expr(source, at, scalar->name));
        if (!spki_declares(source, plan->loop->loop->body, scalar->name))
            spki_append(source, declarations, spki_declare_stmt(source, at, type, name, NULL));
        copy = bound(source, (spki_binding){.name = scalar->name,
                                            .value = spki_name_expr(source, at, name),
                                            .next = copy});
    }
    return copy;
}

spki_copies spki_multiply_copies(const spki_copy_plan *plan, spki_copies outer, int depth,
                                 spki_body *declarations)
{
    spki_source *source = plan->nest->source;
    const spki_stmt *stmt = plan->loop->loop;
    const spki_expr *index = spki_name_expr(source, stmt->span.begin, stmt->name);
    spki_copies copies = {
        .copy = spki_new(source, (size_t)outer.count * (size_t)depth, sizeof(spki_binding *))};
    for (int i = 0; i < outer.count; i++)
        for (int steps = 0; steps < depth; steps++) {
            const spki_binding *copy = outer.copy[i];
            const spki_expr *value =
                spki_advanced(source, stmt, index, spki_integer_expr(source, index->at, steps));
            copy = bound(source, (spki_binding){stmt->name, spki_copy_expr(source, copy, value),
                                                plan->loop, steps, copy});
            copies.copy[copies.count++] =
                steps < depth - 1 ? with_own_scalars(plan, copy, declarations) : copy;
        }
    return copies;
}

const char *spki_list_copies(const spki_nest *nest, spki_copies copies, const char *name)
{
    spki_source *source = nest->source;
    const char *list = name, *last = name;
    bool is_kept = false;
    for (int i = 0; i < copies.count; i++) {
        const spki_expr *value = value_in_copy(source, copies.copy[i], name);
        const spki_variable *scalar = spki_find_variable(nest, name, false);
        is_kept |= !value || !scalar || scalar->is_index;
        if (!value || !scalar || scalar->is_index || strcmp(value->text, last) == 0)
            continue;
        last = value->text;
        list = list == name ? last : spki_printed(source, "%s, %s", list, last);
    }
    return is_kept && list != name ? spki_printed(source, "%s, %s", list, name) : list;
}
