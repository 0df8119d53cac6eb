/* Perfectly nested loops as one loop, which runs the same iterations in the same order. */
#ifndef SPKI_DIRECTIVES_COLLAPSE_H
#define SPKI_DIRECTIVES_COLLAPSE_H

#include "tuner/directives/loops/nest.h"

/* How many loops from this one in hold nothing but the next. */
int spki_perfect_depth(const spki_nest *nest, const spki_scope *loop);

/* Sets *needs_check if the answer rests on check.h. */
spki_obstacle spki_collapse_obstacle(const spki_nest *nest, const spki_scope *outer, int count,
                                     bool *needs_check);

const spki_stmt *spki_collapse(const spki_nest *nest, const spki_scope *outer, int count);

#endif
