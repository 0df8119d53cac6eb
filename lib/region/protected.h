/* The user's data around tuning runs: checked against the first candidate's, and put back. */
#ifndef SPKI_REGION_PROTECTED_H
#define SPKI_REGION_PROTECTED_H

#include <stdbool.h>
#include <stdint.h>

#include "spkernels/region.h"

/* Zeroed, it is empty. */
typedef struct {
    struct spki_block *blocks;
    int64_t bytes;
    bool has_reference; /* clear it when the right answer changes */
} spki_protected;

/* How far floating-point results are from the reference. Start from zero. */
typedef struct {
    double largest, error;
} spki_gap;

void spki_widen_gap(spki_gap *gap, double before, double right, double got);

/* A tolerance of zero is the usual one for that precision. */
bool spki_gap_is_small(spki_gap gap, spk_check check, double tolerance);

spk_status spki_protect(spki_protected *all, void *data, int64_t bytes, spk_check check);

/* Whether the data is now as in the reference, which the first call takes. */
bool spki_protected_agrees(spki_protected *all, double tolerance);

/* Makes the data as it is now what will be put back. */
void spki_protected_copy(const spki_protected *all);

void spki_protected_restore(const spki_protected *all);
void spki_protected_release(spki_protected *all);

#endif
