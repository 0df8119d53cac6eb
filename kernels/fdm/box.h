/* A range of cells along each axis. Axis 0 is the fastest in memory. */
#ifndef SPKI_KERNELS_FDM_BOX_H
#define SPKI_KERNELS_FDM_BOX_H

#include <stdint.h>

typedef struct {
    int64_t begin[3], end[3];
} spki_box;

#endif
