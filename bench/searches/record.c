/* Records the tables that the searches are replayed on. Each round visits every point in a fresh
 * order, so a point's samples are spread over the whole recording, as the machine's noise is. */
#include <limits.h>
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/driver/problems.h"
#include "bench/searches/table.h"
#include "bench/sections/sections.h"
#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/random.h"
#include "lib/fdm/wave_trial.h"
#include "lib/gemm/trial.h"

typedef struct {
    const char *name;
    char kernel; /* 'd' and 's' are dense products in those precisions, and 'w' is the wave */
    char transa, transb;
    int size[3], threads;
    const char *parameters[6];
} recording;

#define TILES                                                                                   \
    ("gemm tile-1x8x1 tile-1x16x1 tile-2x4x1 tile-2x8x1 tile-2x12x1 tile-2x14x1 tile-3x4x1 "    \
     "tile-3x6x1 tile-3x8x1 tile-4x4x1 tile-4x6x1 tile-4x6x4 tile-5x5x1 tile-6x4x1 tile-7x3x1 " \
     "tile-8x2x1")
#define DRIVERS "gemm_driver unpacked pack-a pack-both"

static const recording RECORDINGS[] = {
    {"d-cube",
     'd',
     'N',
     'N',
     {256, 256, 256},
     1,
     {TILES, DRIVERS, "gemm_kc 32 64 128 256", "gemm_mc 48 96 192 256"}},
    {"d-tall",
     'd',
     'N',
     'T',
     {2000, 40, 120},
     1,
     {TILES, DRIVERS, "gemm_kc 15 30 60 120", "gemm_mc 64 192 640 2000"}},
    {"s-deep",
     's',
     'T',
     'N',
     {96, 100, 2000},
     2,
     {TILES, DRIVERS, "gemm_split m n k", "gemm_kc 32 64 128 256 1024"}},
    {"wave-box",
     'w',
     0,
     0,
     {64, 32, 24},
     1,
     {"wave tiled skewed", "wave_rows 2 3 4 6 8 16 32", "wave_planes 1 2 4 8 24",
      "wave_steps 1 2 4 6 12"}},
    {"d-odd",
     'd',
     'T',
     'T',
     {203, 317, 251},
     1,
     {TILES, DRIVERS, "gemm_kc 32 64 128 256", "gemm_nc 24 48 144 320"}},
    {"d-wide",
     'd',
     'N',
     'N',
     {56, 1800, 200},
     2,
     {TILES, DRIVERS, "gemm_split m n mn", "gemm_kc 25 50 100 200"}},
    {"s-cube",
     's',
     'N',
     'N',
     {320, 320, 320},
     1,
     {TILES, DRIVERS, "gemm_kc 40 80 160 320", "gemm_mc 64 128 320", "gemm_nc 80 320"}},
};

/* Zero if the kernel declines the point. All points share the data, which stays in cache. */
static double time_point(const spki_region *region, const bench_table *table, int row, bool checked)
{
    const spki_point point = bench_table_point(table, row);
    char choices[SPKI_CHOICES_ROOM] = "";
    for (int d = 0; d < table->dimensions; d++) {
        const bench_parameter *p = &table->parameters[d];
        bench_require(spki_set_choice(choices, p->name, p->values[point.at[d]]));
    }
    if (region->prepare(region->data, choices) != SPK_OK)
        return 0;
    const double start = spki_seconds();
    bench_require(region->run(region->data));
    const double microseconds = 1e6 * (spki_seconds() - start);
    if (checked)
        bench_require(region->check(region->data));
    return microseconds;
}

static void time_table(const spki_region *region, bench_table *table)
{
    int *order = bench_alloc(table->size, sizeof *order);
    spki_random random = {0};
    for (int round = 0; round < BENCH_TABLE_SAMPLES; round++) {
        for (int i = 0; i < table->size; i++) {
            const int place = spki_random_below(&random, i + 1);
            order[i] = order[place];
            order[place] = i;
        }
        for (int i = 0; i < table->size; i++)
            table->times[order[i]][round] = time_point(region, table, order[i], round == 0);
    }
    free(order);
}

static void time_product(const recording *r, bench_table *table)
{
    const int m = r->size[0], n = r->size[1], k = r->size[2];
    const int lda = r->transa == 'N' ? m : k, ldb = r->transb == 'N' ? k : n;
    spk_gemm *plan;
    bench_require(r->kernel == 'd'
                      ? spk_dgemm_plan(r->transa, r->transb, m, n, k, 1, lda, ldb, 0, m, &plan)
                      : spk_sgemm_plan(r->transa, r->transb, m, n, k, 1, lda, ldb, 0, m, &plan));
    bench_require(spk_gemm_set_threads(plan, r->threads));
    spki_gemm_trial trial = {0};
    spki_region region;
    bench_require(spki_gemm_trial_open(&trial, plan, &region));
    time_table(&region, table);
    spki_gemm_trial_close(&trial);
    spk_gemm_destroy(plan);
}

static void time_wave(const recording *r, bench_table *table)
{
    const int cells = r->size[0] * r->size[1] * r->size[2];
    float *ones = bench_alloc(cells, sizeof *ones);
    for (int i = 0; i < cells; i++)
        ones[i] = 1;
    const spk_wave_model model = {.nx = r->size[0],
                                  .ny = r->size[1],
                                  .nz = r->size[2],
                                  .dx = 1,
                                  .dy = 1,
                                  .dz = 1,
                                  .dt = 0.1F,
                                  .density = ones,
                                  .lambda = ones,
                                  .mu = ones};
    spk_wave *wave;
    char threads[SPKI_NAME_ROOM];
    (void)snprintf(threads, sizeof threads, "%d", r->threads);
    bench_require(spk_wave_create(&model, &wave));
    bench_require(spk_wave_choose(wave, "threads", threads));
    spki_wave_trial trial = {0};
    spki_region region;
    bench_require(spki_wave_trial_open(&trial, wave, &region));
    time_table(&region, table);
    spki_wave_trial_close(&trial);
    spk_wave_destroy(wave);
    free(ones);
}

void bench_searches_record(const bench_settings *settings)
{
    for (const recording *r = RECORDINGS; r < RECORDINGS + SPKI_COUNT(RECORDINGS); r++) {
        if (!bench_is_selected(settings, r->name))
            continue;
        bench_table table = {0};
        for (int d = 0; r->parameters[d]; d++)
            bench_table_add(&table, r->parameters[d]);
        bench_table_allocate(&table);
        (r->kernel == 'w' ? time_wave : time_product)(r, &table);

        char title[256], path[PATH_MAX];
        (void)snprintf(title, sizeof title, "%s: %d x %d x %d, threads %d, on %s", r->name,
                       r->size[0], r->size[1], r->size[2], r->threads, spki_cpu_model());
        (void)snprintf(path, sizeof path, "%s/%s.times", settings->tables, r->name);
        bench_table_write(&table, title, path);
        (void)printf("%s\n", path);
        free(table.times);
    }
}
