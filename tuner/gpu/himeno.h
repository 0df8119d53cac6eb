/* A problem for spk_jacobi_sweep() in the device's memory. */
#ifndef SPKI_TUNER_GPU_HIMENO_H
#define SPKI_TUNER_GPU_HIMENO_H

#include "tuner/himeno.h"

/* Free the copy even after a failure. */
spk_status spki_himeno_to_device(const spki_himeno *problem, spki_himeno *copy);
void spki_himeno_free_on_device(spki_himeno *copy);

/* One of the problem's arrays, between any two memories. */
spk_status spki_himeno_copy(const spki_himeno *problem, float *to, const float *from);

#endif
