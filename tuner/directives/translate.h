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

typedef struct {
    const char *path;
    char *text;
    size_t length;
} spki_product;

/* The translated file comes first, then the drivers, then any depfile. */
typedef struct {
    int count, driver_count;
    spki_product *product;
} spki_products;

/* Translates `bytes`, and writes no file. The products last until the source is released, which
 * the caller does after a failure too. */
spk_status spki_translate(spki_source *source, const char *bytes, size_t count, const char *output,
                          spki_products *products);

#endif
