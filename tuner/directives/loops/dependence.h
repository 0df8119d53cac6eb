/* Which of a nest's reads and writes must keep their order.
 *
 * Arrays with different names are taken to be apart, and flat subscripts to be as their axes say.
 * check.h has the running program confirm both. */
#ifndef SPKI_DIRECTIVES_DEPENDENCE_H
#define SPKI_DIRECTIVES_DEPENDENCE_H

#include "tuner/directives/loops/nest.h"

enum { SPKI_EARLIER = 1, SPKI_SAME = 2, SPKI_LATER = 4 };

/* For each loop around two events, from a given one inwards: in which of its iterations the second
 * may touch what the first does. `count` is 0 if they never conflict. */
typedef struct {
    int count;
    const spki_scope *loop[SPKI_MAX_LOOP_DEPTH];
    unsigned may_be[SPKI_MAX_LOOP_DEPTH];
} spki_dependence;

/* Both lie in `loop`, and in one iteration of the loops around it. */
spki_dependence spki_depend(const spki_nest *nest, const spki_event *first,
                            const spki_event *second, const spki_scope *loop);

/* The write from which a scalar's read always takes its value, unless a branch or an inner loop
 * changes it on the way; or NULL. */
const spki_event *spki_definition(const spki_nest *nest, const spki_event *read);

/* Whether each iteration sets a scalar before it reads it. */
bool spki_is_private(const spki_nest *nest, const spki_variable *scalar, const spki_scope *loop);

/* Whether a scalar keeps its last value if the loop's iterations are interleaved, given that the
 * events from `last` on are still the last to run. */
bool spki_keeps_last_value(const spki_nest *nest, const spki_variable *scalar,
                           const spki_scope *loop, int last);

/* What stops a loop's iterations from running at once, under the OpenMP directive of `directed`. */
spki_obstacle spki_parallel_obstacle(const spki_nest *nest, const spki_scope *loop,
                                     const spki_stmt *directed);

/* What stops them from sharing the loops inside. `is_jammed` tells, by number, which of those may
 * be unrolled too. */
spki_obstacle spki_jam_obstacle(const spki_nest *nest, const spki_scope *loop,
                                const bool *is_jammed);

#endif
