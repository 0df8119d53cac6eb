/* The stress update on a caller's arrays, against the memory bandwidth measured in turn with it. */
#include <math.h>
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/common/timing.h"
#include "bench/driver/problems.h"
#include "bench/driver/report.h"
#include "bench/sections/sections.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "spkernels/variants.h"
#include "tuner/peak.h"
#include "tuner/stress_problem.h"

/* Each array is read once and each stress written once. Halos and neighbours count for nothing. */
enum { BYTES_PER_CELL = (SPKI_STRESS_ARRAYS + 6) * sizeof(float) };

typedef struct {
    const char *name;
    int size[3], halo;
    spk_shear_form form;
} shape;

static const shape SHAPES[] = {
    {"257x256x128", {257, 256, 128}, 2, SPK_SHEAR_HARMONIC},
    {"257x256x128-local", {257, 256, 128}, 2, SPK_SHEAR_LOCAL},
    {"256x256x128-bare", {256, 256, 128}, 0, SPK_SHEAR_HARMONIC},
    {"200x200x200", {200, 200, 200}, 2, SPK_SHEAR_HARMONIC},
    {"1001x301x27", {1001, 301, 27}, 2, SPK_SHEAR_HARMONIC},
    {"61x127x1000", {61, 127, 1000}, 2, SPK_SHEAR_HARMONIC},
    {"3000x2500x1-bare", {3000, 2500, 1}, 0, SPK_SHEAR_HARMONIC},
};

static void run(void *data)
{
    bench_require(spki_stress_problem_run(data));
}

static double bandwidth(void)
{
    spki_isa isa;
    spki_bandwidth measured;
    bench_require(spki_choose_isa(&isa));
    bench_require(spki_measure_bandwidth(isa, 0, &measured));
    return measured.update;
}

static void check(const char *name, spki_stress_problem *p)
{
    spki_stress_problem_reset(p);
    run(p);
    if (spki_stress_problem_check(p) != SPK_OK)
        bench_report_fault(name, spk_last_error());
}

/* Prints a row, and returns its share of the bandwidth. */
static double show(const char *name, const spki_stress_problem *p, double seconds, double limit)
{
    const double cells = (double)p->cells / seconds, bytes = cells * BYTES_PER_CELL;
    (void)printf("%-20s %9s %9.0f %7.1f %10.1f %6.0f%%\n", name, bench_show_seconds(seconds).text,
                 1e-6 * cells, 1e-9 * bytes, 1e-9 * limit, 100 * bytes / limit);
    return bytes / limit;
}

static void show_heading(const char *what)
{
    (void)printf("%-20s %9s %9s %7s %10s %7s\n", what, "time", "Mcells/s", "GB/s", "bandwidth",
                 "share");
}

/* Times the variants from `first` to `last` in turn with the bandwidth, which it returns. */
static double race(const bench_settings *settings, const char *name, spki_stress_problem *p,
                   int first, int last, double seconds[])
{
    const bench_call call = {.run = run, .data = p};
    double limit = 0;
    for (int round = 0; round < settings->rounds; round++) {
        limit = fmax(limit, bandwidth());
        for (int v = first; v <= last; v++) {
            p->options.variant = (spk_stress_variant)v;
            if (round == 0)
                check(name, p);
            const double now = bench_time_again(&call, bench_time_once(&call));
            seconds[v] = round ? fmin(seconds[v], now) : now;
        }
    }
    return limit;
}

void bench_stress(const bench_settings *settings)
{
    bench_summary summary = {0};
    show_heading("cells");
    for (const shape *s = SHAPES; s < SHAPES + SPKI_COUNT(SHAPES); s++) {
        if (!bench_is_selected(settings, s->name))
            continue;
        spki_stress_problem p;
        bench_require(spki_stress_problem_open(&p, s->size, s->halo));
        p.options.form = s->form;
        double seconds = 0;
        const double limit =
            race(settings, s->name, &p, SPK_STRESS_AUTO, SPK_STRESS_AUTO, &seconds);
        bench_summary_add(&summary, s->name, show(s->name, &p, seconds, limit));
        spki_stress_problem_close(&p);
    }
    bench_summary_print(&summary, "share of the bandwidth");
}

void bench_stress_variants(const bench_settings *settings)
{
    spki_stress_problem p;
    bench_require(spki_stress_problem_open(&p, SHAPES->size, SHAPES->halo));
    double seconds[SPK_STRESS_BLOCKED + 1] = {0};
    const double limit =
        race(settings, SHAPES->name, &p, SPK_STRESS_FUSED, SPK_STRESS_BLOCKED, seconds);
    show_heading(SHAPES->name);
    for (int v = SPK_STRESS_FUSED; v <= SPK_STRESS_BLOCKED; v++)
        (void)show(spk_variant_name("stress", v - 1), &p, seconds[v], limit);
    spki_stress_problem_close(&p);
}
