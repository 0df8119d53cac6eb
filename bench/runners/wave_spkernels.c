/* This library's propagator. */
#include "bench/common/ours.h"
#include "bench/runners/wave_ours.h"
#include "bench/runners/wave_runner.h"
#include "lib/core/clock.h"

static spk_wave *wave;

void bench_wave_open(bench_wave_exchange *e, const char *method)
{
    const spk_wave_model model = bench_wave_model(e);
    const double start = spki_seconds();
    bench_require(spk_wave_create(&model, &wave));
    e->outcome.load_seconds = spki_seconds() - start;
    bench_wave_choose(wave, method, &e->outcome);
}

void bench_wave_set(spk_wave_field field, const float *values)
{
    bench_require(spk_wave_set(wave, field, values));
}

void bench_wave_step(int steps)
{
    bench_require(spk_wave_step(wave, steps));
}

void bench_wave_get(spk_wave_field field, float *values)
{
    bench_require(spk_wave_get(wave, field, values));
}
