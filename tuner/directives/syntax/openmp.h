/* The directives of a Fortran loop. A tree has them as C does: with nowait among the clauses, and
 * with no end lines. */
#ifndef SPKI_DIRECTIVES_OPENMP_H
#define SPKI_DIRECTIVES_OPENMP_H

#include "tuner/directives/syntax/read.h"

/* Moves the last of the directives `ahead` into the loop just read, and takes their end lines. */
const spki_stmt *spki_attach_directives(spki_reader *reader, spki_body *ahead,
                                        const spki_stmt *loop);

const char *spki_opening_line(spki_source *source, const char *directive);

/* NULL if it needs none. */
const char *spki_end_line(spki_source *source, const char *directive);

#endif
