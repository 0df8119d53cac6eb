#ifndef SPKI_CORE_CLOCK_H
#define SPKI_CORE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Seconds on a clock that never steps back. */
static inline double spki_seconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The same clock, with no floating point to disturb the caller's flags. */
static inline int64_t spki_nanoseconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif
