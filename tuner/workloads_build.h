/* What the generators behind workloads.h share. */
#ifndef SPKI_TUNER_WORKLOADS_BUILD_H
#define SPKI_TUNER_WORKLOADS_BUILD_H

#include "tuner/workloads.h"

/* A checked grid, indexed by axis. */
typedef struct {
    int size[3], stride[3];
    int points;
    double step[3];
    uint64_t seed;
} spki_box;

/* Refuses a grid that is malformed, or whose matrix would overflow an int at this many entries
 * for each point. */
spk_status spki_box_from_grid(const spki_grid *grid, int entries_per_point, spki_box *box);

static inline void spki_box_locate(const spki_box *box, int point, int at[3])
{
    at[0] = point % box->size[0];
    at[1] = point / box->size[0] % box->size[1];
    at[2] = point / box->stride[2];
}

/* The 3x3x3 points around `at` are numbered 0 ... 26, x fastest. Returns the index of one of them
 * in the box, or -1 if it lies outside. */
static inline int spki_box_neighbour(const spki_box *box, const int at[3], int which)
{
    int point = 0;
    for (int axis = 0; axis < 3; axis++, which /= 3) {
        const int position = at[axis] + which % 3 - 1;
        if (position < 0 || position >= box->size[axis])
            return -1;
        point += position * box->stride[axis];
    }
    return point;
}

/* Room for n rows and `entries` entries, with row_ptr[0] set. A failure leaves *out zeroed. */
spk_status spki_system_allocate(int n, int64_t entries, spki_system *out);

#endif
