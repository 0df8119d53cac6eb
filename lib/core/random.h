/* Seeded random numbers, the same on every machine: SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef SPKI_CORE_RANDOM_H
#define SPKI_CORE_RANDOM_H

#include <stdint.h>

/* Any seed will do: `spki_random random = {seed}`. */
typedef struct {
    uint64_t state;
} spki_random;

static inline uint64_t spki_random_bits(spki_random *random)
{
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

/* Uniform in [0, 1). */
static inline double spki_random_unit(spki_random *random)
{
    return (double)(spki_random_bits(random) >> 11) * 0x1p-53;
}

/* Uniform in 0 ... limit - 1, for a positive limit. */
static inline int spki_random_below(spki_random *random, int limit)
{
    return (int)(((spki_random_bits(random) >> 32) * (uint64_t)limit) >> 32);
}

#endif
