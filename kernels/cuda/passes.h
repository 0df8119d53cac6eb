/* The passes of kernels/iccg/passes.h on a device: their data, and the scalars between them.
 *
 * Rows lie level after level, and no row depends on another of its level. A launch covers one wide
 * level, or a run of thin ones on a single block.
 */
#ifndef SPKI_KERNELS_CUDA_PASSES_H
#define SPKI_KERNELS_CUDA_PASSES_H

#include <math.h>

#include "kernels/cuda/thread.h"
#include "kernels/iccg/passes.h"

enum {
    SPKI_DEVICE_BATCH = 32,
    SPKI_THIN_BLOCK = 1024 /* the threads of a block that takes thin levels */
};

/* L, U or A. A row has 2^shift consecutive threads, which take its entries in turn. Step k of lane
 * l of slice s is at [(start[s] + k) * SPKI_WARP + l]. Padding has the column -1. */
typedef struct {
    uint32_t *start;
    int32_t *col;
    void *val;
    int shift;
} spki_slices;

typedef struct {
    int32_t begin, end;          /* positions */
    int32_t first_level, levels; /* more than one makes it thin */
    int32_t first_block, blocks; /* where its sums go */
} spki_stage;

typedef struct {
    double alpha, beta, rho;
    int column; /* whose vectors these go with */
    int step;
    int first_measured; /* the first step to sum the unscaled residual */
    int has_broken_down;
} spki_recurrence;

typedef struct {
    double alpha, rho, squared_norm;
} spki_step_record;

/* All the scalars, which the host writes before a batch of iterations and reads after it. */
typedef struct {
    spki_recurrence of[SPKI_MAX_COLUMNS];
    spki_step_record record[SPKI_DEVICE_BATCH][SPKI_MAX_COLUMNS];
} spki_scalars;

typedef struct {
    spki_slices matrix;
    const int32_t *level_end; /* level l is positions [level_end[l - 1], level_end[l]) */
    void *r, *p, *t, *x;      /* of column 0 */
    int64_t stride;           /* to the next column's, in elements */
    const void *excess, *weight;
    int columns;
    spki_scalars *scalars;
    double *sums;   /* two for each block, column after column */
    int32_t blocks; /* in the whole pass */
} spki_device_pass;

/* Takes in the totals of a pass. After a breakdown, the rest of the batch leaves x alone. */
SPKI_THREAD void spki_settle(spki_pass_kind kind, spki_scalars *scalars, int c, const double sum[2])
{
    spki_recurrence *s = &scalars->of[c];
    if (kind == SPKI_PLAIN_PRODUCT || kind == SPKI_EISENSTAT_DIRECTION) {
        s->alpha = sum[0] > 0 && !s->has_broken_down ? sum[1] / sum[0] : 0;
        return;
    }
    spki_step_record *record = &scalars->record[s->step++][c];
    record->alpha = s->alpha;
    record->rho = sum[0];
    record->squared_norm = sum[1];
    s->has_broken_down = s->alpha == 0 || !isfinite(sum[0]);
    s->beta = s->rho > 0 && !s->has_broken_down ? sum[0] / s->rho : 0;
    s->rho = sum[0];
}

#endif
