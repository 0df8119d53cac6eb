/* A plan's product, on made-up operands, as a region to time. */
#ifndef SPKI_GEMM_TRIAL_H
#define SPKI_GEMM_TRIAL_H

#include "lib/autotune/region.h"
#include "lib/gemm/plan.h"

typedef struct {
    spk_gemm plan;
    void *a, *b, *c;
    uint64_t *weights; /* for the rows of C, then its columns */
    uint64_t checksum;
} spki_gemm_trial;

/* Copies the plan, which must multiply, and fills in a region but for its parameters. The trial
 * starts zeroed, and is closed even after a failure. */
spk_status spki_gemm_trial_open(spki_gemm_trial *trial, const spk_gemm *plan, spki_region *region);

/* The region's `prepare`. It also resets C, so that a candidate that skips work fails its check. */
spk_status spki_gemm_trial_prepare(void *trial, const char *choices);

void spki_gemm_trial_close(spki_gemm_trial *trial);

#endif
