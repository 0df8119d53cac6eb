/* The other files that a source draws on: headers, include files and modules' sources. */
#ifndef SPKI_DIRECTIVES_FILES_H
#define SPKI_DIRECTIVES_FILES_H

#include "tuner/directives/syntax/index.h"

/* Folder 0 is that of the file `beside`, and the user's follow. Each ends with a slash, or is empty
 * for the current one. NULL after the last. */
const char *spki_folder(spki_source *source, const char *beside, int number);

/* Each file is read once. NULL if it is absent, ill-formed, or past SPKI_MAX_OTHERS_MIB. */
const spki_source *spki_read_other(spki_index *index, const char *path, spki_language language);

/* The file that a line of `includer` names, where a compiler would find it; or NULL, likewise.
 * `quoted` is the name with its quotes or angle brackets. */
const spki_source *spki_read_included(spki_index *index, const spki_source *includer,
                                      const char *quoted);

/* What an #include line names, in that form; or NULL for any other line. */
const char *spki_include_operand(spki_source *source, const spki_token *line);
const char *spki_unquoted(spki_source *source, const char *quoted);

/* The one file that defines a Fortran module, in the first folder that has any; or NULL. */
const spki_source *spki_read_module_source(spki_index *index, const char *module);

#endif
