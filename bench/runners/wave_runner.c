#include "bench/runners/wave_runner.h"

#include <signal.h>

#include "lib/core/clock.h"

static void take_turn(bench_wave_exchange *e)
{
    const double start = spki_seconds();
    for (spk_wave_field field = SPK_VX; field <= SPK_SYZ; field++)
        bench_wave_set(field, bench_wave_at(e, BENCH_INITIAL + (int)field));
    const double set = spki_seconds();
    bench_wave_step(e->steps);
    const double stepped = spki_seconds();
    for (spk_wave_field field = SPK_VX; field <= SPK_SYZ; field++)
        bench_wave_get(field, bench_wave_at(e, BENCH_FINAL + (int)field));
    e->get_seconds = spki_seconds() - stepped;
    e->set_seconds = set - start;
    e->outcome.seconds = stepped - set;
    e->outcome.state = BENCH_DONE;
}

int main(int argc, char **argv)
{
    bench_wave_exchange *e = bench_join_driver(argc, argv);
    bench_wave_open(e, argv[2]);
    for (;; (void)raise(SIGSTOP))
        take_turn(e);
}
