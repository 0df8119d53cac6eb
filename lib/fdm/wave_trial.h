/* A wave as the tuner times it: on a handle's material, with fields of its own. */
#ifndef SPKI_FDM_WAVE_TRIAL_H
#define SPKI_FDM_WAVE_TRIAL_H

#include "lib/autotune/region.h"
#include "lib/fdm/wave.h"

/* The steps of one run. Every depth of tile on offer divides it. */
enum { SPKI_WAVE_TRIAL_STEPS = 12 };

typedef struct {
    spk_wave wave; /* with no sources or receivers */
    uint64_t checksum;
} spki_wave_trial;

/* Fills the region, with offers for what the program has not named. The trial starts zeroed, is
 * closed even after a failure, and must not outlive `w`. */
spk_status spki_wave_trial_open(spki_wave_trial *trial, const spk_wave *w, spki_region *region);
void spki_wave_trial_close(const spki_wave_trial *trial);

/* The region's prepare(). */
spk_status spki_wave_trial_prepare(void *trial, const char *choices);

#endif
