/* The walk that finds a region's effects: what effects.c, passed.c and saving.c share. */
#ifndef SPKI_DIRECTIVES_WALKER_H
#define SPKI_DIRECTIVES_WALKER_H

#include "tuner/directives/tuning/effects.h"

enum { MOST_SCALARS = 1024 };

typedef struct {
    spki_source *source;
    const spki_marked *region;
    spki_span span;
    const char *size;
    spki_effects found;
    const spki_stmt *stmt;
    bool conditional;
    char state[MOST_SCALARS];
    int local_count;
    const spki_stmt *locals[MOST_SCALARS]; /* the region's own declarations in scope */
} walker;

static inline const spki_stmt *local_named(const walker *w, const char *name)
{
    for (int i = w->local_count - 1; i >= 0; i--)
        if (spki_same_name(w->source, w->locals[i]->name, name))
            return w->locals[i];
    return NULL;
}

static inline spki_name declaration_of(const walker *w, const char *name)
{
    return spki_look_up(w->source, w->span.begin, name);
}

/* Whether the tuner gives it a value for each run. */
static inline bool is_tuners(const walker *w, const char *name)
{
    for (int i = 0; w->region->kind == KIND_VARIABLE && i < w->region->varied_count; i++)
        if (spki_same_name(w->source, w->region->varied[i].name->text, name))
            return true;
    return w->size && spki_same_name(w->source, w->size, name);
}

/* The name that an element, a member or a pointer's target is reached from; or NULL. */
static inline const spki_expr *base_of(const spki_expr *e)
{
    while (e->kind != EXPR_NAME && e->kind != EXPR_CALL && e->count > 0)
        e = e->operand[0];
    return e->kind == EXPR_NAME ? e : NULL;
}

/* These add to `found.passed`. */
void spki_note_argument(walker *w, const spki_expr *argument);
void spki_note_opaque(walker *w, spki_span span);

/* For a scalar that the region assigns, once the walk is over. */
spki_saving spki_saving_of(const walker *w, const spki_scalar *s, spki_span procedure);

#endif
