/* Unroll-and-jam of a nest that is known to allow it. */
#ifndef SPKI_DIRECTIVES_JAM_H
#define SPKI_DIRECTIVES_JAM_H

#include "tuner/directives/loops/nest.h"

enum { SPKI_MAX_UNROLLING = 64 };

/* The depths among which the running program chooses for a loop. */
typedef struct {
    int first, last, step;
    const char *name; /* of the variable that tells which; NULL if there is only one */
} spki_depth_choice;

/* `choices` is by loop number. `is_apart` tells that the check will have passed, so that elements
 * may live in scalars. */
spki_body spki_jam(const spki_nest *nest, const spki_depth_choice *choices, bool is_apart);

#endif
