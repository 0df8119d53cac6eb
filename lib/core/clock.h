#ifndef SPKI_CORE_CLOCK_H
#define SPKI_CORE_CLOCK_H

#include <time.h>

/* Seconds on a clock that never steps back. */
static inline double spki_seconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
