/* The copies of a loop's body that unrolling makes, and the names that they need. */
#ifndef SPKI_DIRECTIVES_COPIES_H
#define SPKI_DIRECTIVES_COPIES_H

#include "tuner/directives/loops/nest.h"

typedef struct spki_binding spki_binding;
struct spki_binding {
    const char *name;
    const spki_expr *value;   /* another name, or a later value of an index */
    const spki_scope *loop;   /* of an index */
    int steps;                /* ahead of it */
    const spki_binding *next; /* older, and hidden by this one if it has the same name */
};

/* In the order in which the nest as written runs them. A copy is the list of its differences. */
typedef struct {
    int count;
    const spki_binding **copy;
} spki_copies;

/* Every candidate draws the same few names, since each has a scope of its own. */
typedef struct {
    int count, drawn;
    const char **name;
} spki_name_pool;

const char *spki_draw_name(spki_source *source, spki_name_pool *pool, const char *like);

const spki_expr *spki_copy_expr(spki_source *source, const spki_binding *copy,
                                const spki_expr *expr);

/* Whether each copy of a loop's body needs a scalar of its own for this one. */
bool spki_needs_copies(const spki_nest *nest, const spki_variable *scalar, const spki_scope *loop);

/* A type for another such scalar, or one element of such an array; NULL if none can be written. */
const char *spki_type_like(spki_source *source, const spki_variable *variable,
                           const spki_expr *expr);

bool spki_declares(const spki_source *source, spki_body body, const char *name);

typedef struct {
    const spki_nest *nest;
    const spki_scope *loop;
    spki_name_pool *pools; /* by variable number */
    const bool *is_own;    /* likewise: each copy of the loop's body has its own */
} spki_copy_plan;

spki_copy_plan spki_plan_copies(const spki_nest *nest, const spki_scope *loop,
                                spki_name_pool *pools);

/* Makes `depth` of each, and declares their scalars. The last keeps the old ones, and so their last
 * values. */
spki_copies spki_multiply_copies(const spki_copy_plan *plan, spki_copies outer, int depth,
                                 spki_body *declarations);

/* For an OpenMP clause that lists a scalar: each copy's, with commas between. */
const char *spki_list_copies(const spki_nest *nest, spki_copies copies, const char *name);

#endif
