/* The smaller of two counts, as for a piece that may be cut short by an edge. */
#ifndef SPKI_KERNELS_LEAST_H
#define SPKI_KERNELS_LEAST_H

#include <stdint.h>

static inline __attribute__((always_inline)) int64_t least(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

#endif
