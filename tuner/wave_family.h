/* The waves that the tuner times, on any device. */
#ifndef SPKI_TUNER_WAVE_FAMILY_H
#define SPKI_TUNER_WAVE_FAMILY_H

#include "spkernels/wave.h"
#include "tuner/family.h"

enum { SPKI_WAVE_WORKLOADS = 4 };

/* Cells of 1 m in a random material. With `everything`, it also has a sponge, attenuation and a
 * free surface. */
spk_status spki_create_sample_wave(const spki_sample *problem, bool everything, spk_wave **out);

#endif
