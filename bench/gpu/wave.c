/* The wave's step on resident fields, against the rate at which the device copies. */
#include "tuner/gpu/wave.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/gpu/bench.h"
#include "bench/gpu/copy_rate.h"
#include "lib/core/clock.h"

/* The least that a step must move: nine fields and eight factors in, and the fields out. */
enum { LEAST_BYTES = (9 + 8 + 9) * sizeof(float), STEPS = 100 };

static double time_steps(const bench_settings *settings, const spki_checked_wave *c)
{
    double least = INFINITY;
    bench_require(spki_check_wave(c));
    for (int round = 0; round <= settings->rounds; round++) { /* the source acts in the first */
        const double began = spki_seconds();
        bench_require(spk_wave_step(c->wave, STEPS));
        least = fmin(least, spki_seconds() - began);
    }
    return least / STEPS;
}

static void time_variant(const bench_settings *settings, const char *grid,
                         const spki_checked_wave *c, const char *variant)
{
    spk_wave_info info;
    bench_require(spk_wave_choose(c->wave, "wave", variant));
    bench_require(spk_wave_get_info(c->wave, &info));
    const double rate = (double)c->cells / time_steps(settings, c), copy = bench_copy_rate();
    (void)printf("%-14s %-13s %4d x%4d x%4d %10.0f %7.0f %10.0f %5.0f%%\n", grid, info.variant,
                 info.columns, info.rows, info.planes, rate / 1e6, rate * LEAST_BYTES / 1e9,
                 copy / 1e9, 100 * rate * LEAST_BYTES / copy);
}

void bench_wave(const bench_settings *settings)
{
    for (const char *list = settings->shapes ? settings->shapes : "256,512x512x256"; list;) {
        const bench_grid grid = bench_next_grid(&list);
        const spki_sample problem = {.sides = {grid.size[0], grid.size[1], grid.size[2]}};
        spki_checked_wave c = {0};
        bench_require(spki_checked_wave_open(&c, &problem, false));
        const char *name;
        for (int n = 0; (name = spk_variant_name("wave", n)); n++)
            if (strncmp(name, "gpu-", 4) == 0)
                time_variant(settings, grid.name, &c, name);
        spki_checked_wave_close(&c);
    }
}
