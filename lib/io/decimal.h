/* Doubles to and from decimal text, independent of the locale. */
#ifndef SPKI_IO_DECIMAL_H
#define SPKI_IO_DECIMAL_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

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

/* Appends the digits at `text` to *value, modulo 2^64, and returns their end. Eight characters are
 * converted at once, so that no branch depends on the length of a short number. */
static inline const char *spki_take_digits(const char *text, uint64_t *value)
{
    static const uint32_t scale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    for (;;) {
        uint64_t bytes;
        memcpy(&bytes, text, sizeof bytes);
        bytes = le64toh(bytes) ^ '0' * each_byte;
        const uint64_t not_digit = (bytes | (bytes + (0x80 - 10) * each_byte)) & 0x80 * each_byte;
        const int count = not_digit ? __builtin_ctzll(not_digit) / 8 : 8;
        if (count == 0)
            return text;
        bytes <<= 64 - 8 * count;
        const uint64_t pairs = (bytes * (10 * 256 + 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
        const uint64_t fours = (pairs * (100 * 65536 + 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
        *value = *value * scale[count] + ((fours * ((UINT64_C(10000) << 32) + 1)) >> 32);
        if (count < 8)
            return text + count;
        text += 8;
    }
}

#endif
