/* The limits that no kernel can pass. */
#include <math.h>
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/sections/sections.h"
#include "lib/core/machine.h"
#include "tuner/peak.h"

static const double PROBE_SECONDS = 0.05;

static void print_limits(const bench_settings *settings, int cores)
{
    spki_isa isa;
    bench_require(spki_choose_isa(&isa));
    double peak = 0;
    for (int round = 0; round < settings->rounds; round++)
        peak = fmax(peak, spki_measure_fma_peak(isa, cores, PROBE_SECONDS));
    spki_bandwidth bandwidth;
    bench_require(spki_measure_bandwidth(isa, cores, &bandwidth));
    (void)printf("%5d %16.1f %12.1f %12.1f\n", cores, 1e-9 * peak, 1e-9 * bandwidth.read,
                 1e-9 * bandwidth.update);
}

void bench_limits(const bench_settings *settings)
{
    (void)printf("%5s %16s %12s %12s\n", "cores", "double, GFLOP/s", "read, GB/s", "update, GB/s");
    print_limits(settings, 1);
    if (settings->cores > 1)
        print_limits(settings, settings->cores);
}
