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
enum { BYTES_PER_CELL = (SPKI_STRESS_ARRAYS + 6) * sizeof(float), PASSES = 5 };

typedef struct {
    const char *name;
    int size[3], halo;
    spk_shear_form form;
    bool huge_pages;
} shape;

static const shape SHAPES[] = {
    {"257x256x128", {257, 256, 128}, 2, SPK_SHEAR_HARMONIC, false},
    {"257x256x128-huge", {257, 256, 128}, 2, SPK_SHEAR_HARMONIC, true},
    {"257x256x128-local", {257, 256, 128}, 2, SPK_SHEAR_LOCAL, false},
    {"256x256x128-bare", {256, 256, 128}, 0, SPK_SHEAR_HARMONIC, false},
    {"200x200x200", {200, 200, 200}, 2, SPK_SHEAR_HARMONIC, false},
    {"1001x301x27", {1001, 301, 27}, 2, SPK_SHEAR_HARMONIC, false},
    {"61x127x1000", {61, 127, 1000}, 2, SPK_SHEAR_HARMONIC, false},
    {"3000x2500x1-bare", {3000, 2500, 1}, 0, SPK_SHEAR_HARMONIC, false},
};

static void run(void *data)
{
    bench_require(spki_stress_problem_run(data));
}

static void raise_limit(spki_bandwidth *limit)
{
    spki_isa isa;
    spki_bandwidth now;
    bench_require(spki_choose_isa(&isa));
    bench_require(spki_measure_bandwidth(isa, 0, &now));
    *limit = (spki_bandwidth){fmax(limit->read, now.read), fmax(limit->update, now.update)};
}

static void check(const char *name, spki_stress_problem *p)
{
    spki_stress_problem_reset(p);
    run(p);
    if (spki_stress_problem_check(p) != SPK_OK)
        bench_report_fault(name, spk_last_error());
}

/* Prints a row, and returns the bytes a second. */
static double show(const char *name, const spki_stress_problem *p, double seconds,
                   spki_bandwidth limit)
{
    const double cells = (double)p->cells / seconds, bytes = cells * BYTES_PER_CELL;
    (void)printf("%-20s %9s %9.0f %6.1f %8.1f %4.0f%% %8.1f %4.0f%%\n", name,
                 bench_show_seconds(seconds).text, 1e-6 * cells, 1e-9 * bytes, 1e-9 * limit.read,
                 100 * bytes / limit.read, 1e-9 * limit.update, 100 * bytes / limit.update);
    return bytes;
}

static void show_heading(const char *what)
{
    (void)printf("%-20s %9s %9s %6s %14s %14s\n", what, "time", "Mcells/s", "GB/s", "of read",
                 "of update");
}

/* Times the variants from `first` to `last` in turn with the bandwidth, which it returns. Like the
 * bandwidth, a time is the best of all passes. */
static spki_bandwidth race(const bench_settings *settings, const char *name, spki_stress_problem *p,
                           int first, int last, double seconds[])
{
    const bench_call call = {.run = run, .data = p};
    spki_bandwidth limit = {0};
    for (int round = 0; round < settings->rounds; round++) {
        raise_limit(&limit);
        for (int v = first; v <= last; v++) {
            p->options.variant = (spk_stress_variant)v;
            if (round == 0) {
                check(name, p);
                seconds[v] = HUGE_VAL;
            }
            for (int pass = 0; pass < PASSES; pass++)
                seconds[v] = fmin(seconds[v], bench_time_once(&call));
        }
    }
    return limit;
}

static void open_shape(const shape *s, spki_stress_problem *p)
{
    bench_require(spki_stress_problem_open(p, s->size, s->halo, s->huge_pages));
    p->options.form = s->form;
}

void bench_stress(const bench_settings *settings)
{
    bench_summary of_read = {0}, of_update = {0};
    show_heading("cells");
    for (const shape *s = SHAPES; s < SHAPES + SPKI_COUNT(SHAPES); s++) {
        if (!bench_is_selected(settings, s->name))
            continue;
        spki_stress_problem p;
        open_shape(s, &p);
        double seconds = 0;
        const spki_bandwidth limit =
            race(settings, s->name, &p, SPK_STRESS_AUTO, SPK_STRESS_AUTO, &seconds);
        const double bytes = show(s->name, &p, seconds, limit);
        bench_summary_add(&of_read, s->name, bytes / limit.read);
        bench_summary_add(&of_update, s->name, bytes / limit.update);
        spki_stress_problem_close(&p);
    }
    bench_summary_print(&of_read, "share of the read bandwidth");
    bench_summary_print(&of_update, "share of the update bandwidth");
}

void bench_stress_variants(const bench_settings *settings)
{
    spki_stress_problem p;
    open_shape(SHAPES, &p);
    double seconds[SPK_STRESS_BLOCKED + 1] = {0};
    const spki_bandwidth limit =
        race(settings, SHAPES->name, &p, SPK_STRESS_FUSED, SPK_STRESS_BLOCKED, seconds);
    show_heading(SHAPES->name);
    for (int v = SPK_STRESS_FUSED; v <= SPK_STRESS_BLOCKED; v++)
        (void)show(spk_variant_name("stress", v - 1), &p, seconds[v], limit);
    spki_stress_problem_close(&p);
}
