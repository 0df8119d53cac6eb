/* The C headers that a file includes in quotes, which are read for their macros alone. */
#ifndef SPKI_DIRECTIVES_HEADERS_H
#define SPKI_DIRECTIVES_HEADERS_H

#include "tuner/directives/syntax/index.h"

/* The name that a line includes in quotes, or NULL. */
const char *spki_quoted_include(spki_source *source, const spki_token *line);

/* Looks beside `includer`. NULL if the header has been read before, or is not there; the index
 * remembers the first that is not. */
const spki_source *spki_read_header_once(spki_index *index, const char *includer, const char *name);

/* The lines within its include guard, or all if it has none. */
spki_span spki_guarded_lines(const spki_source *header);

#endif
