/* Random numbers for generated problems. */
#ifndef SPKI_TUNER_RANDOM_H
#define SPKI_TUNER_RANDOM_H

#include "lib/core/random.h"

/* Uniform in [low, high). */
static inline double spki_random_between(spki_random *random, double low, double high)
{
    return low + (high - low) * spki_random_unit(random);
}

/* Uniform in [0, 1), and a function of its arguments alone: a cell or an edge can look up its
 * coefficient from either side. */
static inline double spki_random_at(uint64_t seed, uint64_t index)
{
    spki_random random = {seed};
    random.state = spki_random_bits(&random) ^ index;
    return spki_random_unit(&random);
}

#endif
