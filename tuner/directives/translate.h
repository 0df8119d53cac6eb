/* The translator. docs/directives.md is its manual.
 *
 * Each family of directives has one pass, which walks the tokens and leaves edits. */
#ifndef SPKI_DIRECTIVES_TRANSLATE_H
#define SPKI_DIRECTIVES_TRANSLATE_H

#include "tuner/directives/text/code.h"

void spki_translate_tuning(spki_source *source);
void spki_translate_profiling(spki_source *source);

/* A further file that a translation writes, whole or not at all like the first. */
typedef struct {
    const char *path;
    spki_code code;
} spki_driver;

/* `output` is the translated file's path, beside which the drivers go. Returns their number. */
int spki_translate_captures(spki_source *source, const char *output, spki_driver **drivers);

#endif
