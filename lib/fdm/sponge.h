/* The absorbing layer of Cerjan, Kosloff, Kosloff and Reshef. */
#ifndef SPKI_FDM_SPONGE_H
#define SPKI_FDM_SPONGE_H

#include <math.h>
#include <stdint.h>

/* The factor, at each step, of a cell that has `distance` cells between it and the edge. */
static inline float spki_sponge_factor(int64_t distance, int width)
{
    const double depth = distance < width ? 0.3 / width * (double)(width - 1 - distance) : 0;
    return (float)exp(-depth * depth);
}

#endif
