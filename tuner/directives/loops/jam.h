/* Unroll-and-jam of a nest that is known to allow it. */
#ifndef SPKI_DIRECTIVES_JAM_H
#define SPKI_DIRECTIVES_JAM_H

#include "tuner/directives/loops/nest.h"

enum { SPKI_MAX_UNROLLING = 64 };

typedef struct spki_jammer spki_jammer;

/* `is_apart` tells that the check will have passed, so that elements may live in scalars. */
spki_jammer *spki_new_jammer(const spki_nest *nest, bool is_apart);

/* `depth` is by loop number. */
spki_body spki_jam(spki_jammer *jammer, const int *depth);

/* Whether each copy of a loop's body needs a scalar of its own for this one. */
bool spki_needs_copies(const spki_nest *nest, const spki_variable *scalar, const spki_scope *loop);

/* A type for another such scalar, or one element of such an array; NULL if none can be written. */
const char *spki_type_like(spki_source *source, const spki_variable *variable,
                           const spki_expr *expr);

#endif
