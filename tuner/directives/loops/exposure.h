/* Which of a nest's reads and writes the check must look at, and which it can. */
#ifndef SPKI_DIRECTIVES_EXPOSURE_H
#define SPKI_DIRECTIVES_EXPOSURE_H

#include "tuner/directives/loops/nest.h"

/* Whether the check notes the event's address. */
bool spki_notes_address(const spki_nest *nest, const spki_event *event);

/* Fortran also names many at once: by the array alone, or by a vector subscript. */
bool spki_is_one_element(const spki_nest *nest, const spki_event *event);

/* Whether each row of its array lies where a pointer says. */
bool spki_has_rows(const spki_event *event);

#endif
