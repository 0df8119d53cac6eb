/* Which loops of a nest a device may share out among its threads. */
#ifndef SPKI_DIRECTIVES_KERNELS_H
#define SPKI_DIRECTIVES_KERNELS_H

#include "tuner/directives/loops/nest.h"

/* The nest is one loop. Its kernels are its outermost independent loops, and the host runs those
 * around them. */
typedef struct {
    const spki_nest *nest;
    int *shared; /* by loop number: how many perfectly nested loops a kernel there shares out */
    bool *is_private;   /* by variable number: kernels set it, and the nest does not declare it */
    bool leaves_values; /* one of those may be read later, so the host runs the last iteration */
} spki_kernels;

/* If there is no obstacle, the answer rests on check.h. */
spki_obstacle spki_find_kernels(const spki_nest *nest, spki_span procedure, spki_kernels *kernels);

/* Whether the procedure may read the value that a statement leaves in a scalar. */
bool spki_may_be_read_later(spki_source *source, spki_span procedure, spki_span statement,
                            const spki_variable *scalar);

#endif
