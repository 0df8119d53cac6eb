#include "lib/io/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/io/powers.h"
#include "lib/io/text.h"

enum {
    WORD_DIGITS = 19,     /* always fit in 64 bits */
    DECIDING_DIGITS = 768 /* the longest midpoint between two doubles */
};

/* The integer spelt from `first` to `last`, passing over a decimal point, times 10^power. */
typedef struct {
    const char *first, *last;
    int64_t power;
} numeral;

static const char *parse_special(const char *text, uint64_t *bits)
{
    const uint64_t infinity = UINT64_C(0x7ff) << SPKI_FRACTION_BITS;
    const uint64_t quiet = UINT64_C(1) << (SPKI_FRACTION_BITS - 1);
    const char *end = spki_skip_word(text, "nan");
    *bits = end ? infinity | quiet : infinity;
    if (!end)
        end = spki_skip_word(text, "infinity");
    return end ? end : spki_skip_word(text, "inf");
}

/* Adds the exponent at `text`, if there is one, to *power. */
static const char *parse_exponent(const char *text, bool has_point, int64_t *power)
{
    const bool has_letter = (*text | 0x20) == 'e' || (*text | 0x20) == 'd';
    const char *sign = text + has_letter;
    const char *first = sign + (*sign == '-' || *sign == '+');
    const char *end = first;
    int64_t exponent = 0;
    for (; spki_is_digit(*end); end++)
        if (exponent < INT32_MAX)
            exponent = 10 * exponent + (*end - '0');
    /* Fortran's E format drops the letter to make room for a third digit. */
    if (has_letter ? end == first : (end - first != 3 || !has_point))
        return text;
    *power += *sign == '-' ? -exponent : exponent;
    return end;
}

/* Copies up to `room` significant digits and returns their count. If more follow and are not all
 * zero, a 1 is added in their place. Adjusts the power to suit. */
static int copy_significant(numeral *number, int room, char *digits)
{
    int count = 0;
    for (const char *c = number->first; c < number->last; c++) {
        if (*c == '.' || (*c == '0' && count == 0))
            continue;
        if (count < room || (count == room && *c != '0'))
            digits[count++] = *c;
        else
            number->power++;
    }
    if (count > room)
        digits[room] = '1';
    return count;
}

/* The text handed to strtod() has no decimal point, so the locale plays no part. */
static __attribute__((noinline)) bool round_with_libc(numeral number, uint64_t *bits)
{
    char text[DECIDING_DIGITS + 32] = "0";
    const int length = 1 + copy_significant(&number, DECIDING_DIGITS, text + 1);
    (void)snprintf(text + length, sizeof text - (size_t)length, "e%lld", (long long)number.power);
    const double value = strtod(text, NULL);
    memcpy(bits, &value, sizeof value);
    return !isinf(value);
}

static __attribute__((noinline)) bool round_long(numeral number, uint64_t *bits)
{
    const char *c = number.first;
    while (c < number.last && (*c == '0' || *c == '.'))
        c++;
    uint64_t digits = 0;
    for (int count = 0; c < number.last && count < WORD_DIGITS; c++)
        if (*c != '.') {
            digits = 10 * digits + (uint64_t)(*c - '0');
            count++;
        }
    const size_t left = (size_t)(number.last - c);
    const int64_t dropped = (int64_t)left - (memchr(c, '.', left) != NULL);
    return digits == 0 || spki_round_decimal(digits, number.power + dropped, dropped > 0, bits) ||
           round_with_libc(number, bits);
}

static const char *parse_magnitude(const char *text, uint64_t *bits)
{
    uint64_t digits = 0;
    const char *point = text;
    for (; spki_is_digit(*point); point++) /* usually one digit, which this loop takes fastest */
        digits = 10 * digits + (uint64_t)(*point - '0');
    const bool has_point = *point == '.';
    numeral number = {text, has_point ? spki_take_digits(point + 1, &digits) : point, 0};
    const int64_t count = number.last - text - has_point;
    if (count == 0)
        return parse_special(text, bits);

    number.power = (point - text) - count;
    const char *end = number.last;
    if (*end > ' ')
        end = parse_exponent(end, has_point, &number.power);
    if (count > WORD_DIGITS)
        return round_long(number, bits) ? end : NULL;
    if (digits == 0 || spki_round_decimal(digits, number.power, false, bits))
        return end;
    return round_with_libc(number, bits) ? end : NULL;
}

const char *spki_parse_real(const char *text, double *value)
{
    const bool negative = *text == '-';
    uint64_t bits = 0;
    const char *end = parse_magnitude(text + (negative | (*text == '+')), &bits);
    bits |= (uint64_t)negative << 63;
    memcpy(value, &bits, sizeof bits);
    return end;
}
