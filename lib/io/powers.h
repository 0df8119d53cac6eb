/* Scaling by powers of ten in integer arithmetic, for both directions of decimal conversion.
 *
 * The method is Eisel and Lemire's ("Number parsing at a gigabyte per second", 2021), cut down to
 * one 64-bit product: it declines the few cases that this leaves in doubt.
 */
#ifndef SPKI_IO_POWERS_H
#define SPKI_IO_POWERS_H

#include <stdbool.h>
#include <stdint.h>

enum { SPKI_MAX_POWER = 350, SPKI_FRACTION_BITS = 52, SPKI_EXPONENT_BIAS = 1023 };

__extension__ typedef unsigned __int128 spki_uint128;

/* The number mantissa * 2^exponent. */
typedef struct {
    uint64_t mantissa;
    int exponent;
} spki_binary;

/* Element q, for |q| <= SPKI_MAX_POWER, is 10^q rounded down to 64 bits. */
const spki_binary *spki_powers_of_ten(void);

/* digits * 10^power, for digits > 0. The mantissa has 63 or 64 bits, and is low by less than 3. */
static inline spki_binary spki_scale_by_ten(uint64_t digits, int power)
{
    const spki_binary ten = spki_powers_of_ten()[power];
    const int shift = __builtin_clzll(digits);
    const spki_uint128 product = (spki_uint128)(digits << shift) * ten.mantissa;
    return (spki_binary){(uint64_t)(product >> 64), ten.exponent - shift + 64};
}

/* The bits of the double nearest to digits * 10^power, or false if that is in doubt or not a
 * normal number. `truncated` says that `digits` holds only the first 19 of more. */
static inline bool spki_round_decimal(uint64_t digits, int64_t power, bool truncated,
                                      uint64_t *bits)
{
    if (power < -SPKI_MAX_POWER || power > SPKI_MAX_POWER)
        return false;
    const spki_binary scaled = spki_scale_by_ten(digits, (int)power);
    const int dropped = 10 + (int)(scaled.mantissa >> 63);
    const uint64_t half = UINT64_C(1) << (dropped - 1);
    const uint64_t rest = scaled.mantissa & (2 * half - 1);
    const uint64_t error = truncated ? 3 + 19 : 3; /* 2^64 / 10^18 < 19 */
    const int biased = scaled.exponent + dropped + SPKI_FRACTION_BITS + SPKI_EXPONENT_BIAS;
    if (half - rest <= error || biased < 1 || biased >= 2 * SPKI_EXPONENT_BIAS)
        return false;
    /* The mantissa's leading bit, and any carry from rounding, add to the exponent field. */
    *bits = ((uint64_t)(biased - 1) << SPKI_FRACTION_BITS) + (scaled.mantissa >> dropped) +
            (rest > half);
    return true;
}

#endif
