/* Whether a loop's iterations are known before it starts, as every transformation needs. */
#ifndef SPKI_DIRECTIVES_SHAPE_H
#define SPKI_DIRECTIVES_SHAPE_H

#include "tuner/directives/loops/nest.h"

/* Jumps, directives, and misuse of an index. */
spki_obstacle spki_shape_obstacle(const spki_nest *nest, const spki_scope *loop);

/* A loop's bounds must not change while `outer`, which may be that loop, runs. */
spki_obstacle spki_bounds_obstacle(const spki_nest *nest, const spki_scope *loop,
                                   const spki_scope *outer);

/* Whether a store through a pointer might change them unseen. */
bool spki_bounds_may_alias(const spki_nest *nest, const spki_scope *loop);

/* Whether a load through a pointer might read its index, which an unrolled loop lets lag. */
bool spki_index_may_alias(const spki_nest *nest, const spki_scope *loop);

/* A call may read an index that it can see, or change the bounds. */
spki_obstacle spki_call_obstacle(const spki_nest *nest, const spki_scope *loop);

#endif
