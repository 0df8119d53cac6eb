#include "lib/io/powers.h"

#include <pthread.h>
#include <stdatomic.h>

static spki_binary table[2 * SPKI_MAX_POWER + 1];
static atomic_bool filled;

/* Steps away from 10^0 in about 120 bits, so that the truncations never reach the 64 kept. */
static void fill_side(int step)
{
    const int top_bit = 123;
    spki_uint128 mantissa = (spki_uint128)1 << top_bit;
    int exponent = -top_bit;
    for (int power = 0; power * step <= SPKI_MAX_POWER; power += step) {
        table[SPKI_MAX_POWER + power] =
            (spki_binary){(uint64_t)(mantissa >> (top_bit - 63)), exponent + top_bit - 63};
        mantissa = step > 0 ? mantissa * 10 : (mantissa << 4) / 10;
        exponent -= step > 0 ? 0 : 4;
        for (; mantissa >> top_bit > 1; mantissa >>= 1)
            exponent++;
    }
}

static void fill_table(void)
{
    fill_side(1);
    fill_side(-1);
    atomic_store(&filled, true);
}

const spki_binary *spki_powers_of_ten(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load(&filled)) /* spares a call into libc for every number */
        (void)pthread_once(&once, fill_table);
    return table + SPKI_MAX_POWER;
}
