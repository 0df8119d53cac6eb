/* What this library's wave runners share, on one process and on ranks. */
#ifndef BENCH_RUNNERS_WAVE_OURS_H
#define BENCH_RUNNERS_WAVE_OURS_H

#include "bench/common/wave_exchange.h"
#include "spkernels/wave.h"

spk_wave_model bench_wave_model(bench_wave_exchange *e);

/* Makes the choices that the method lists as NAME=VALUE, and notes the plan in the outcome. */
void bench_wave_choose(spk_wave *wave, const char *method, bench_outcome *outcome);

#endif
