/* Himeno's benchmark beside the device's copy rate. */
#include "tuner/gpu/himeno.h"

#include <err.h>
#include <math.h>
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/gpu/bench.h"
#include "bench/gpu/copy_rate.h"
#include "lib/core/clock.h"
#include "lib/cuda/device.h"
#include "tuner/family.h"

enum { SWEEPS = 20, MORE_SWEEPS = 200 };

typedef struct {
    spki_himeno host, resident;
    float *expected, *got; /* after SWEEPS */
    double expected_gosa;
    int rounds;
} contest;

/* Each round starts from the problem's p. The call returns when it is done. */
static double time_call(const contest *c, const spki_himeno *arrays, float *p, int sweeps)
{
    spk_jacobi_stencil stencil = arrays->stencil;
    stencil.device = SPK_DEVICE_GPU;
    double least = INFINITY, gosa = NAN;
    for (int round = 0; round <= c->rounds; round++) {
        bench_require(spki_himeno_copy(&c->host, p, c->host.p));
        const double began = spki_seconds();
        bench_require(spk_jacobi_sweep(&stencil, p, sweeps, &gosa));
        least = fmin(least, spki_seconds() - began);
    }
    if (sweeps != SWEEPS)
        return least;
    if (p != c->got)
        bench_require(spki_himeno_copy(&c->host, c->got, p));
    bool right = fabs(gosa - c->expected_gosa) <= 5e-3 * c->expected_gosa;
    for (int64_t at = 0; right && at < c->host.points; at++)
        right = fabsf(c->got[at] - c->expected[at]) <= 1e-5F;
    if (!right)
        errx(EXIT_FAILURE, "the GPU's sweeps differ from the CPU's");
    return least;
}

/* A sweep must read p and twelve coefficients at each interior point, and write p. */
static void print_row(const contest *c, const char *size, const char *plan)
{
    const spk_jacobi_stencil *s = &c->host.stencil;
    const double bytes =
        (SPKI_COEFFICIENTS + 2.0) * sizeof(float) * (s->ni - 2) * (s->nj - 2) * (s->nk - 2);
    const double call = time_call(c, &c->resident, c->resident.p, SWEEPS);
    const double sweep =
        (time_call(c, &c->resident, c->resident.p, SWEEPS + MORE_SWEEPS) - call) / MORE_SWEEPS;
    const double from_host = time_call(c, &c->host, c->got, SWEEPS);
    (void)printf("%-4s %9.1f %8.0f %7.0f%% %9.2f %7.0f%% %13.1f  %s\n", size, 1e6 * sweep,
                 1e-9 * spki_himeno_flops(s, 1) / sweep, 100 * bytes / sweep / bench_copy_rate(),
                 1e3 * call, 100 * SWEEPS * bytes / call / bench_copy_rate(), 1e3 * from_host,
                 plan);
}

static void print_variants(const contest *c, const char *size)
{
    for (int v = 0; spki_cuda_jacobi.variant_name(v); v++)
        for (int block = 128; block <= SPKI_LARGEST_BLOCK; block *= 2) {
            char choices[SPKI_CHOICES_ROOM];
            (void)snprintf(choices, sizeof choices, "jacobi=%s,block=%d",
                           spki_cuda_jacobi.variant_name(v), block);
            spki_put_on_trial(choices);
            print_row(c, size, choices);
            spki_put_on_trial(NULL);
        }
}

static void run_size(const bench_settings *settings, const char *size)
{
    contest c = {.rounds = settings->rounds};
    int sides[3];
    MUST(!spki_himeno_size(size, sides));
    bench_require(spki_make_himeno(sides, 0, &c.host));
    bench_require(spki_himeno_to_device(&c.host, &c.resident));
    c.expected = bench_alloc(c.host.points, sizeof *c.expected);
    c.got = bench_alloc(c.host.points, sizeof *c.got);
    c.host.stencil.device = SPK_DEVICE_CPU;
    bench_require(spki_himeno_copy(&c.host, c.expected, c.host.p));
    bench_require(spk_jacobi_sweep(&c.host.stencil, c.expected, SWEEPS, &c.expected_gosa));
    print_row(&c, size, "automatic");
    if (settings->verbose)
        print_variants(&c, size);
    free(c.expected);
    free(c.got);
    spki_himeno_free_on_device(&c.resident);
    spki_himeno_free(&c.host);
}

void bench_himeno(const bench_settings *settings)
{
    for (const char *const *size = (const char *const[]){"S", "M", "L", NULL}; *size; size++)
        run_size(settings, *size);
}
