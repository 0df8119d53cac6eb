/* What the parts of the stand-in share. */
#ifndef SPKI_TESTS_CUDA_STAND_IN_DEVICE_H
#define SPKI_TESTS_CUDA_STAND_IN_DEVICE_H

#include "lib/cuda/runtime.h"

/* Its errors. */
enum { STAND_IN_IS_FULL = 1, STAND_IN_REFUSES };

/* Touching the device's memory is a fault, unless some thread is between these two. They nest. */
void stand_in_enter(void);
void stand_in_leave(void);

/* CUDA's limits on a grid, which may not be empty, and the kernels' on a block. */
static inline bool stand_in_can_launch(spki_launch how, int64_t x, int64_t y)
{
    return x > 0 && y > 0 && y <= UINT16_MAX && how.block > 0 && how.block <= SPKI_LARGEST_BLOCK &&
           how.block % SPKI_WARP == 0;
}

#endif
