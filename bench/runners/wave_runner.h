/* What a wave propagator's adapter defines. It keeps one problem for the life of the process. */
#ifndef BENCH_RUNNERS_WAVE_RUNNER_H
#define BENCH_RUNNERS_WAVE_RUNNER_H

#include "bench/common/wave_exchange.h"
#include "spkernels/wave.h"

/* Fills in the outcome's `load_seconds`, if it has any to show, `peak_bytes` and `note`. */
void bench_wave_open(bench_wave_exchange *e, const char *method);

void bench_wave_set(spk_wave_field field, const float *values);
void bench_wave_step(int steps);
void bench_wave_get(spk_wave_field field, float *values);

#endif
