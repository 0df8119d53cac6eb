/* A wave on the GPU, with the CPU's answer to hold it to. */
#ifndef SPKI_TUNER_GPU_WAVE_H
#define SPKI_TUNER_GPU_WAVE_H

#include "tuner/wave_family.h"

typedef struct {
    spk_wave *wave;
    int64_t cells;
    float *start;    /* each field starts one value further into these */
    float *expected; /* the six stresses, which tell of the velocities too */
    float *found;
} spki_checked_wave;

/* The wave is left on the CPU. `c` starts zeroed, and is closed even after a failure. */
spk_status spki_checked_wave_open(spki_checked_wave *c, const spki_sample *problem,
                                  bool everything);
void spki_checked_wave_close(const spki_checked_wave *c);

/* Takes a few steps from the start, as the wave is now arranged. Fails unless they match. */
spk_status spki_check_wave(const spki_checked_wave *c);

extern const spki_family spki_gpu_wave_family;

#endif
