/* The device's layout: the rows level after level, with no edge between two of one level. */
#ifndef SPKI_CUDA_LEVELS_H
#define SPKI_CUDA_LEVELS_H

#include "kernels/cuda/passes.h"
#include "lib/ordering/schedule.h"

typedef struct {
    int32_t count;
    int32_t *end; /* the position at which each level ends */
    int32_t *row_at;
} spki_device_levels;

/* A row's level is one past the highest among the earlier rows that it touches, which leaves the
 * factor as it is. The caller frees both arrays, after a failure too. */
spk_status spki_sort_by_level(const spki_crs *graph, const spki_schedule *schedule,
                              spki_device_levels *out);

/* One launch for positions [begin, end), which have 2^shift threads each. */
spki_stage spki_wide_stage(int32_t begin, int32_t end, int shift, int block);

/* Writes the launches of a sweep, at most one for each level, and returns their number. */
int32_t spki_plan_stages(const spki_device_levels *levels, int shift, int block,
                         spki_stage stages[]);

#endif
