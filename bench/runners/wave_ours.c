#include "bench/runners/wave_ours.h"

#include <stdio.h>

#include "bench/common/ours.h"
#include "lib/autotune/choices.h"

spk_wave_model bench_wave_model(bench_wave_exchange *e)
{
    return (spk_wave_model){.nx = e->size[0],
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
}

void bench_wave_choose(spk_wave *wave, const char *method, bench_outcome *outcome)
{
    bench_require(spki_check_choices(method));
    for (spki_setting s; spki_next_setting(&method, &s);)
        bench_require(spk_wave_choose(wave, s.parameter, s.value));
    spk_wave_info info;
    bench_require(spk_wave_get_info(wave, &info));
    outcome->peak_bytes = info.bytes;
    (void)snprintf(outcome->note, sizeof outcome->note, "%s %dx%dx%d, %d steps, %d thr%s",
                   info.variant, info.columns, info.rows, info.planes, info.steps, info.threads,
                   info.tuned ? ", tuned" : "");
}
