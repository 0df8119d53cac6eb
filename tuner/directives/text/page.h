/* Output in the making: laying out generated lines, and marking where each line came from. */
#ifndef SPKI_DIRECTIVES_PAGE_H
#define SPKI_DIRECTIVES_PAGE_H

#include "tuner/directives/text/code.h"

typedef struct {
    spki_source *source;
    FILE *out;
    const char *file; /* the user's, as a marker names it; NULL for no markers */
    int line;         /* the number that the compiler will give the next line, or 0 if unknown */
} spki_page;

const char *spki_c_literal(spki_source *source, const char *text);

spki_page spki_page_start(spki_source *source, FILE *out);

/* Makes the next line count as the user's `line`. */
void spki_page_mark(spki_page *page, int line);
void spki_page_end_line(spki_page *page);

/* The shallowest line is indented by `indent`, which in fixed form counts from column 7. */
void spki_page_put(spki_page *page, const spki_code *code, int indent);

#endif
