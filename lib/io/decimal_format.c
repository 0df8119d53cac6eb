#include "lib/io/decimal.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "lib/io/powers.h"

/* Doubles are at least 2^-53 apart, relatively, and 17-digit decimals at most 10^-16: the nearest
 * such decimal reads back right with room to spare for the error of spki_scale_by_ten(). */
enum { SAFE_DIGITS = 17 };
static const uint64_t safe_limit = UINT64_C(100000000000000000);

/* The number digits * 10^power. */
typedef struct {
    uint64_t digits;
    int power;
} decimal;

/* Eight digits, one a byte and the first in the lowest, by halving three times within a word. */
static uint64_t split_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = (fours * 10486) >> 20 & UINT64_C(0x0000007f0000007f);
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (pairs * 103) >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - 10 * tens) << 8;
}

/* Up to eight digits: without leading zeros if the group leads its number, otherwise with them. */
static char *put_group(char *text, uint64_t value, bool leads)
{
    const uint64_t digits = split_digits(value);
    const int zeros = leads ? __builtin_ctzll(digits | UINT64_C(1) << 56) / 8 : 0;
    const uint64_t bytes = htole64(digits >> 8 * zeros | UINT64_C(0x3030303030303030));
    memcpy(text, &bytes, sizeof bytes);
    return text + 8 - zeros;
}

char *spki_format_integer(char *text, uint64_t value)
{
    const uint64_t group = 100000000;
    if (value >= group * group)
        text = put_group(text, value / (group * group), true);
    if (value >= group)
        text = put_group(text, value / group % group, value < group * group);
    return put_group(text, value % group, value < group);
}

/* The integer nearest to number / 10^power. */
static uint64_t round_to_power(spki_binary number, int power)
{
    const spki_binary scaled = spki_scale_by_ten(number.mantissa, -power);
    return ((scaled.mantissa >> (-scaled.exponent - number.exponent - 1)) + 1) >> 1;
}

/* For the bits of a positive, finite double. */
static decimal to_decimal(uint64_t bits)
{
    const uint64_t leading_bit = UINT64_C(1) << SPKI_FRACTION_BITS;
    const int biased = (int)(bits >> SPKI_FRACTION_BITS);
    const spki_binary number = {biased ? bits % leading_bit + leading_bit : bits,
                                (biased ? biased : 1) - SPKI_EXPONENT_BIAS - SPKI_FRACTION_BITS};
    const int log2 = number.exponent + 63 - __builtin_clzll(number.mantissa);
    decimal full = {0, ((log2 * 78913) >> 18) - (SAFE_DIGITS - 1)}; /* 78913 / 2^18 = log10(2) */
    while ((full.digits = round_to_power(number, full.power)) >= safe_limit)
        full.power++;

    const decimal brief = {(full.digits + 50) / 100, full.power + 2};
    uint64_t read_back;
    if (spki_round_decimal(brief.digits, brief.power, false, &read_back) && read_back == bits)
        return brief;
    return full;
}

static char *put(char *text, const char *piece, int length)
{
    return mempcpy(text, piece, (size_t)length);
}

/* As printf's %g lays a number out. */
static char *put_decimal(char *text, decimal number)
{
    char digits[SPKI_INTEGER_WIDTH];
    int count = (int)(spki_format_integer(digits, number.digits) - digits);
    const int whole = count + number.power; /* digits before the point */
    const int written = count;
    while (digits[count - 1] == '0')
        count--;

    if (whole <= 0 && whole > -4)
        return put(put(text, "0.000", 2 - whole), digits, count);
    const bool scientific = whole <= 0 || whole > written;
    const int before = scientific ? 1 : whole;
    text = put(text, digits, before);
    if (count > before)
        text = put(put(text, ".", 1), digits + before, count - before);
    if (!scientific)
        return text;
    text = put(text, whole > 0 ? "e+" : "e-", 2);
    const char *end = spki_format_integer(digits, (uint64_t)abs(whole - 1));
    return put(text, digits, (int)(end - digits));
}

char *spki_format_real(char *text, double value)
{
    const uint64_t infinity = UINT64_C(0x7ff) << SPKI_FRACTION_BITS;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *text = '-';
    text += bits >> 63;
    bits &= INT64_MAX;
    if (bits == 0)
        return put(text, "0", 1);
    if (bits >= infinity)
        return put(text, bits == infinity ? "inf" : "nan", 3);
    return put_decimal(text, to_decimal(bits));
}
