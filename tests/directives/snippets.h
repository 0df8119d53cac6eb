/* Source text for the tests of trees and names. */
#ifndef SPKI_TESTS_SNIPPETS_H
#define SPKI_TESTS_SNIPPETS_H

#include "tuner/directives/syntax/build.h"

/* Loads a text, which lasts until the next call. An error in reading its span ends the test. */
spki_source *snippet(spki_language language, const char *text);

/* What lies between the OAT directives "from" and "to", or the ends of the file. */
spki_span snippet_span(const spki_source *source);

/* The lines that the writer gives, each with its newline and one blank a level. */
const char *snippet_text(spki_source *source, spki_body body);

/* Whether reading the text fails with a message that has these words. */
bool snippet_is_refused(spki_language language, const char *text, const char *words);

#endif
