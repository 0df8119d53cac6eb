/* The parts of Fortran's statements that the index and the reader both need. */
#ifndef SPKI_DIRECTIVES_FORTRAN_TYPES_H
#define SPKI_DIRECTIVES_FORTRAN_TYPES_H

#include "tuner/directives/syntax/index.h"

/* Whether the statement is a variable, then = or =>. Keywords are not reserved, so ask this first.
 */
bool spki_is_assignment(const spki_source *source, const spki_token *token);

/* Takes the name of a construct and its colon, if they are there. */
const spki_token *spki_take_construct_name(spki_cursor *cursor);

/* Takes a type such as real*8 or type(cell). Sets `type`, `is_integer` and `may_alias`. A string
 * has no `type`, since its length may be its own. In an implicit statement, letters follow in
 * brackets. */
bool spki_take_fortran_type(spki_cursor *cursor, bool letters_follow, spki_name *name);

/* Indexes the statement if it is a declaration, an attribute, `implicit` or `use`. */
bool spki_index_specification(spki_index *index, spki_cursor *cursor);

/* Indexes tokens up to a TOKEN_END, which are those of `file`. */
void spki_index_fortran_lines(spki_index *index, const spki_source *file, const spki_token *tokens);

/* These read other files as needed. The first returns false, and the second NULL, if what they
 * declare is not known in full. */
bool spki_index_included(spki_index *index, const spki_token *at, const char *quoted);
spki_scope *spki_module(spki_index *index, const spki_token *name);

/* Notes that names come into the current scope from such a module or file. */
void spki_open_to(spki_index *index, const char *name);
bool spki_is_library(const spki_index *index, const char *name);

#endif
