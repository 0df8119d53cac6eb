/* This library's propagator. The method lists NAME=VALUE pairs for spk_wave_choose(). */
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/runners/wave_runner.h"
#include "lib/autotune/choices.h"
#include "lib/core/clock.h"

static spk_wave *wave;

void bench_wave_open(bench_wave_exchange *e, const char *method)
{
    const spk_wave_model model = {.nx = e->size[0],
                                  .ny = e->size[1],
                                  .nz = e->size[2],
                                  .sponge_width = e->sponge_width,
                                  .dx = e->spacing[0],
                                  .dy = e->spacing[1],
                                  .dz = e->spacing[2],
                                  .dt = e->dt,
                                  .density = bench_wave_at(e, BENCH_DENSITY),
                                  .lambda = bench_wave_at(e, BENCH_LAMBDA),
                                  .mu = bench_wave_at(e, BENCH_MU)};
    const double start = spki_seconds();
    bench_require(spk_wave_create(&model, &wave));
    e->outcome.load_seconds = spki_seconds() - start;

    bench_require(spki_check_choices(method));
    for (spki_setting s; spki_next_setting(&method, &s);)
        bench_require(spk_wave_choose(wave, s.parameter, s.value));
    spk_wave_info info;
    bench_require(spk_wave_get_info(wave, &info));
    e->outcome.peak_bytes = info.bytes;
    (void)snprintf(e->outcome.note, sizeof e->outcome.note, "%s %dx%dx%d, %d steps, %d thr%s",
                   info.variant, info.columns, info.rows, info.planes, info.steps, info.threads,
                   info.tuned ? ", tuned" : "");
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
