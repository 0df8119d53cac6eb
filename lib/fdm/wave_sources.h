/* Forces, which act on the velocities, and moments, which act on the stresses. */
#ifndef SPKI_FDM_WAVE_SOURCES_H
#define SPKI_FDM_WAVE_SOURCES_H

#include "lib/fdm/wave_taps.h"

/* Zeroed, there are none. */
typedef struct {
    spk_wave_source *all;
    int64_t count, room;
    spki_taps taps[2]; /* of velocities, and of stresses */
} spki_sources;

/* After a failure the sources are as they were. */
spk_status spki_add_source(spki_sources *s, const spki_medium *m, const spk_wave_source *source);

/* Adds what the sources give in one half of a step. False if a value overflows. */
bool spki_inject(const spki_sources *s, const spki_medium *m, bool stresses, int64_t step,
                 const spki_box *box);

/* Each source's wavelet in that half. */
void spki_sample_wavelets(const spki_sources *s, const spki_medium *m, bool stresses, int64_t step,
                          double *wavelets);

void spki_free_sources(spki_sources *s);

#endif
