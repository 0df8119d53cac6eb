/* Generated lines, and the edits that put them into the user's file.
 *
 * The output is the input with the edits applied. Writing it folds long Fortran lines, fits them
 * to fixed form's columns, and adds the markers that map each line back to the user's. */
#ifndef SPKI_DIRECTIVES_CODE_H
#define SPKI_DIRECTIVES_CODE_H

#include "tuner/directives/text/source.h"

typedef struct {
    const char *text; /* a whole statement or directive, with no indentation, however long */
    int depth;
    int origin; /* the user's line, or 0 for none */
} spki_line;

/* Start from {.source = ..., .origin = ...}. Each new line takes the current depth and origin. */
typedef struct {
    spki_source *source;
    int depth, origin;
    spki_line *lines;
    int count;
} spki_code;

void spki_emit(spki_code *code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same, and then one level deeper; and one level out first. */
void spki_emit_open(spki_code *code, const char *format, ...) __attribute__((format(printf, 2, 3)));
void spki_emit_close(spki_code *code, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds another's lines, below the current depth. */
void spki_emit_code(spki_code *code, const spki_code *more);

/* Any text as a string literal of the source's language. */
const char *spki_literal(spki_source *source, const char *text);

/* Puts lines in the place of the bytes [begin, end), indented as the code there is. Edits do not
 * overlap, and those at one place keep their order. */
void spki_replace(const spki_code *code, int begin, int end);

/* Whether one of the source's first `count` edits replaces a byte. */
bool spki_is_replaced(const spki_source *source, int count, int offset);

/* Puts lines at the top of the file, once however often they are asked for: an #include. It must
 * not come ahead of the user's feature macros, such as _GNU_SOURCE. */
void spki_require(spki_source *source, const char *line);

void spki_write_edited(spki_source *source, FILE *out);

/* Writes lines as a file of their own. */
void spki_write_code(const spki_code *code, FILE *out);

#endif
