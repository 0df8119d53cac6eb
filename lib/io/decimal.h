/* Doubles to and from decimal text, independent of the locale. */
#ifndef SPKI_IO_DECIMAL_H
#define SPKI_IO_DECIMAL_H

#include <stdint.h>

enum {
    SPKI_TEXT_PADDING = 8, /* the parsers may read this far past the end of a number */
    SPKI_REAL_WIDTH = 32,  /* the room that spki_format_real() needs */
    SPKI_INTEGER_WIDTH = 20
};

/* Reads the longest number at `text`, correctly rounded, and returns its end. Takes C's decimal
 * forms, "inf", "nan", and Fortran's 1.0D+00 and 1.0+100. Returns NULL if there is no number, or
 * if it is too large for a double. */
const char *spki_parse_real(const char *text, double *value);

/* Writes a decimal that reads back as `value`, in 17 digits or, where they are known to suffice,
 * in 15 or fewer. Returns its end; the text is not terminated. */
char *spki_format_real(char *text, double value);

/* The same for an integer, in a room of SPKI_INTEGER_WIDTH. */
char *spki_format_integer(char *text, uint64_t value);

#endif
