#include "tuner/directives/loops/copies.h"

#include <ctype.h>
#include <string.h>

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
