/* Writing HTML in which every name stays text. */
#ifndef SPKI_TUNER_REPORT_HTML_H
#define SPKI_TUNER_REPORT_HTML_H

#include <stdio.h>

/* Copies the markup, with these in it replaced by the arguments:
 *   %s  a string, escaped         %c  a list of choices, escaped; "default" if it is empty
 *   %d  an int                    %l  an int64_t
 *   %q  a double, as "1.23 M"     %t  a double in seconds, as "1.23 ms"
 *   %0, %1, %2  a double, with that many decimals
 * A double that is not finite is written as a dash. */
void spki_html(FILE *out, const char *markup, ...);

static inline const char *spki_plural(int count)
{
    return count == 1 ? "" : "s";
}

#endif
