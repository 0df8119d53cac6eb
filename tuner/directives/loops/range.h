/* The arithmetic of a counted loop's range, as expressions of the user's language. */
#ifndef SPKI_DIRECTIVES_RANGE_H
#define SPKI_DIRECTIVES_RANGE_H

#include "tuner/directives/loops/nest.h"

/* The rest holds only for loops that pass this. */
spki_obstacle spki_range_obstacle(spki_source *source, const spki_stmt *loop);

/* 1 if the index rises, -1 if it falls, and 0 if only the running program knows. */
int spki_direction(const spki_stmt *loop);

const char *spki_index_type(spki_source *source, const spki_stmt *loop);

/* Of 64 bits. */
const char *spki_wide_type(const spki_source *source);
const spki_expr *spki_widened(spki_source *source, const spki_expr *expr);

/* Whether the loop runs with its index at `index`, which has the index's type; and if it does, how
 * many iterations remain, that one included. */
const spki_expr *spki_runs_at(spki_source *source, const spki_stmt *loop, const spki_expr *index);
const spki_expr *spki_trips_from(spki_source *source, const spki_stmt *loop,
                                 const spki_expr *index);

/* An index after some steps, and what it gains in them. */
const spki_expr *spki_advanced(spki_source *source, const spki_stmt *loop, const spki_expr *index,
                               const spki_expr *steps);
const spki_expr *spki_gain(spki_source *source, const spki_stmt *loop, const spki_expr *steps);

/* Makes a loop stop before its index reaches `end`, a value that it takes. */
void spki_stop_before(spki_source *source, spki_stmt *loop, const spki_expr *end);

#endif
