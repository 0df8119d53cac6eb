#include "tuner/directives/loops/copies.h"

#include <ctype.h>
#include <string.h>

#include "tuner/directives/loops/dependence.h"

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

const spki_expr *spki_bound_value(const spki_source *source, const spki_binding *copy,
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
    return expr->kind == EXPR_NAME ? spki_bound_value(c->source, c->copy, expr->text) : NULL;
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
