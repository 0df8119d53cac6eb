/* The sections on dense products: their shapes, and the time that each shape gets. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/gemm/plot.h"
#include "bench/gemm/table.h"
#include "bench/sections/sections.h"
#include "tuner/random.h"

enum { RANDOM_SHAPES = 60, WORST_ROWS = 20 };

static const char SMALL[] =
    "4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32";
static const char MEDIUM[] = "33,37,40,45,48,53,56,63,64,65,72,80,87,96,100,111,120,127,128,"
                             "20000x8x8,8x8x20000,2000x2000x16,16x2000x2000";
static const char LARGE[] = "1000,1024,1500,2000,2048";
static const char SWEEP[] = "1,2,3,4,5,6,7,8,9,12,15,16,17,24,31,32,33,48,63,64,65,96,127,128,129,"
                            "192,255,256,257,384,511,512,513,768,1023,1024,1025,2048";
/* Those that stay in the caches, then those that stream from memory. */
static const char BATCHES[] = "4x4x4x1000,5x5x5x1000,8x8x8x500,13x13x13x200,16x16x16x100,"
                              "23x23x23x50,32x32x32x30,64x64x64x10,64x8x8x100,"
                              "4x4x4x400000,8x8x8x100000,23x23x23x12000,100x100x100x200";

static bench_table table;

static void begin(double seconds, int peak_cores, bool prepared)
{
    table.shapes.count = table.worst_rows = 0;
    table.seconds = seconds;
    table.peak_cores = peak_cores;
    table.prepared = prepared;
}

static void race(const bench_settings *settings, const char *sizes)
{
    bench_shapes_add(&table.shapes, settings, sizes, "NN", "0");
    bench_table_run(settings, &table);
}

void bench_gemm(const bench_settings *settings)
{
    if (!settings->shapes)
        errx(EXIT_FAILURE, "the section gemm needs --shape, such as --shape 24,100x8x50");
    begin(0.3, 1, true);
    race(settings, settings->shapes);
}

void bench_gemm_small(const bench_settings *settings)
{
    begin(0.15, 1, true);
    race(settings, SMALL);
}

void bench_gemm_medium(const bench_settings *settings)
{
    begin(0.25, 1, true);
    race(settings, MEDIUM);
}

void bench_gemm_large(const bench_settings *settings)
{
    begin(2.5, settings->cores, false);
    race(settings, LARGE);
}

void bench_gemm_batch(const bench_settings *settings)
{
    begin(0.3, settings->cores, true);
    race(settings, BATCHES);
}

/* Sides are spread evenly in their logarithm. Every other shape has a side of 1 to 4. */
static void add_random_shapes(const bench_settings *settings)
{
    static const char *const transposes[] = {"NN", "NT", "TN", "TT"};
    spki_random random = {(uint64_t)settings->seed};
    for (int i = 0; i < RANDOM_SHAPES; i++) {
        int side[3];
        for (int axis = 0; axis < 3; axis++)
            side[axis] = (int)exp2(spki_random_between(&random, 2, 11));
        if (i % 2 == 0)
            side[i % 3] = 1 + spki_random_below(&random, 4);
        char size[48];
        (void)snprintf(size, sizeof size, "%dx%dx%d", side[0], side[1], side[2]);
        const char *transpose = transposes[spki_random_below(&random, 4)];
        bench_shapes_add(&table.shapes, settings, size, transpose,
                         spki_random_below(&random, 2) ? "1" : "0");
    }
}

void bench_gemm_sweep(const bench_settings *settings)
{
    FILE *plot = settings->gemm.plot ? fopen(settings->gemm.plot, "a") : NULL;
    if (settings->gemm.plot && (!plot || fclose(plot) != 0))
        err(EXIT_FAILURE, "cannot write %s", settings->gemm.plot);
    begin(0, 0, false);
    table.worst_rows = WORST_ROWS;
    bench_shapes_add(&table.shapes, settings, SWEEP, "NN,NT,TN,TT", "0");
    const int plotted = table.shapes.count;
    if (!settings->shapes) {
        bench_shapes_add(&table.shapes, settings, "2047", "NN", "0"); /* all four take too long */
        add_random_shapes(settings);
    }
    bench_table_run(settings, &table);
    if (settings->gemm.plot)
        bench_plot_rates(settings, &table, plotted);
}
