/* The wave propagator beside Devito and the published passes, in a medium that varies in every
 * cell, from random fields. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/common/ours.h"
#include "bench/common/wave_exchange.h"
#include "bench/driver/launch.h"
#include "bench/driver/report.h"
#include "bench/sections/sections.h"
#include "kernels/fdm/formulas.h"
#include "lib/core/memory.h"
#include "lib/fdm/sponge.h"
#include "tuner/random.h"

static const char SHAPES[] = "257x256x128,64,600x500x16,2000x48x48";

/* A turn makes about so many updates of a cell. Past MOST_STEPS a sponge leaves little to check. */
static const double TURN_UPDATES = 2e8, TOLERANCE = 1e-4;
enum { FEWEST_STEPS = 24, MOST_STEPS = 400, WIDEST_SPONGE = 20 };

enum { OURS, DEVITO, PASSES, RANKS, CONTENDERS };
static const char *const NAMES[CONTENDERS] = {"spkernels", "Devito", "passes", "ranks"};
static const bench_runner RUNNERS[CONTENDERS] = {
    {.program = "wave_spkernels"},
    {.program = "wave_devito", .package = "PyPI's devito, in the interpreter that PYTHON names"},
    {.program = "wave_passes", .package = "make bench-programs"},
    {.program = "mpi_wave", .uses_mpi = true}};

typedef struct {
    bench_child child;
    bench_outcome outcome;
    double step_seconds, set_seconds, get_seconds; /* each is the best of its turns */
} entrant;

/* Sedimentary rock to granite. A stress is a velocity times an impedance. */
static void fill_cells(bench_wave_exchange *e, uint64_t seed)
{
#pragma omp parallel for
    for (int64_t cell = 0; cell < bench_wave_cells(e); cell++) {
        spki_random random = {(uint64_t)(0x1p63 * spki_random_at(seed, (uint64_t)cell))};
        const double density = spki_random_between(&random, 2200, 2800),
                     vs = spki_random_between(&random, 2000, 3200),
                     vp = vs * spki_random_between(&random, 1.6, 1.9);
        bench_wave_at(e, BENCH_DENSITY)[cell] = (float)density;
        bench_wave_at(e, BENCH_MU)[cell] = (float)(density * vs * vs);
        bench_wave_at(e, BENCH_LAMBDA)[cell] = (float)(density * (vp * vp - 2 * vs * vs));
        for (int field = SPK_VX; field <= SPK_SYZ; field++)
            bench_wave_at(e, BENCH_INITIAL + field)[cell] =
                (float)(spki_random_between(&random, -1, 1) * (field < SPK_SXX ? 1 : density * vs));
    }
}

/* Material past the last cell repeats it. */
static void fill_factors(bench_wave_exchange *e)
{
    const int64_t nx = e->size[0], ny = e->size[1], plane = nx * ny, cells = bench_wave_cells(e);
#pragma omp parallel for
    for (int64_t cell = 0; cell < cells; cell++) {
        const int64_t next[3] = {cell % nx + 1 < nx, cell % plane + nx < plane ? nx : 0,
                                 cell + plane < cells ? plane : 0};
        const float *density = bench_wave_at(e, BENCH_DENSITY) + cell,
                    *mu = bench_wave_at(e, BENCH_MU) + cell;
        for (int c = 0; c < 3; c++) {
            const int64_t a = next[c / 2], b = next[c ? 2 : 1];
            bench_wave_at(e, BENCH_BUOYANCY + c)[cell] = fdm_buoyancy(*density, density[next[c]]);
            bench_wave_at(e, BENCH_SHEAR_MU + c)[cell] =
                fdm_harmonic_mean(*mu, mu[a], mu[b], mu[a + b]);
        }
    }
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0, last = e->size[axis] - 1; i <= last; i++)
            bench_wave_at(e, BENCH_SPONGE + axis)[i] =
                spki_sponge_factor(i < last - i ? i : last - i, e->sponge_width);
}

static bench_wave_exchange describe(const int size[3])
{
    bench_wave_exchange e = {
        .size = {size[0], size[1], size[2]}, .spacing = {100, 110, 90}, .dt = 0.005F};
    const double steps = TURN_UPDATES / (double)bench_wave_cells(&e);
    e.steps = (int)fmin(MOST_STEPS, fmax(FEWEST_STEPS, steps));
    e.sponge_width = (int)fmin(WIDEST_SPONGE, fmin(size[0], fmin(size[1], size[2])) / 4);
    return e;
}

/* The largest difference in any field, over that field's largest value. */
static double difference(bench_wave_exchange *e, const float *ours)
{
    const int64_t cells = bench_wave_cells(e);
    double worst = 0;
    for (int field = 0; field < BENCH_WAVE_FIELDS; field++, ours += cells) {
        const float *theirs = bench_wave_at(e, BENCH_FINAL + field);
        float largest = 0, furthest = 0;
#pragma omp parallel for simd reduction(max : largest, furthest)
        for (int64_t i = 0; i < cells; i++) {
            const float gap = isnan(theirs[i]) ? INFINITY : fabsf(theirs[i] - ours[i]);
            furthest = gap > furthest ? gap : furthest;
            largest = fabsf(ours[i]) > largest ? fabsf(ours[i]) : largest;
        }
        worst = fmax(worst, furthest / largest);
    }
    return worst;
}

typedef struct {
    const bench_settings *settings;
    int file;
    bench_wave_exchange *exchange;
    float *reference; /* this library's final fields, from its first turn */
    entrant entrants[CONTENDERS];
} race;

static void take_turn(race *r, int who, int round)
{
    bench_wave_exchange *e = r->exchange;
    entrant *self = &r->entrants[who];
    const bench_contender contender = {
        .runner = &RUNNERS[who], .method = RUNNERS[who].package ? NULL : r->settings->choices};
    const int64_t values = BENCH_WAVE_FIELDS * bench_wave_cells(e);
    float *final = bench_wave_at(e, BENCH_FINAL);
    for (int64_t i = 0; i < values; i++)
        final[i] = NAN;
    e->outcome = self->outcome;
    bench_run_contender(r->settings, &contender, r->file, &self->child, &e->outcome);
    self->outcome = e->outcome;
    if (self->outcome.state != BENCH_DONE)
        return;
    if (who == OURS && round == 0)
        memcpy(r->reference, final, (size_t)values * sizeof *final);
    self->outcome.error = difference(e, r->reference);
    if (self->outcome.error > (who == RANKS ? 0 : TOLERANCE))
        self->outcome.state = BENCH_WRONG;
    self->step_seconds = fmin(round ? self->step_seconds : INFINITY, e->outcome.seconds);
    self->set_seconds = fmin(round ? self->set_seconds : INFINITY, e->set_seconds);
    self->get_seconds = fmin(round ? self->get_seconds : INFINITY, e->get_seconds);
}

static void print_entrant(const race *r, int who)
{
    const entrant *self = &r->entrants[who];
    const bench_outcome *outcome = &self->outcome;
    const double cells = (double)bench_wave_cells(r->exchange);
    if (outcome->state == BENCH_ABSENT)
        return;
    (void)printf("  %-10s", NAMES[who]);
    if (outcome->state != BENCH_DONE) {
        (void)printf(" %s: %s\n", bench_show_outcome(outcome).text, outcome->note);
        return;
    }
    (void)printf(" %9.0f %10.1f", 1e-6 * cells * r->exchange->steps / self->step_seconds,
                 (double)outcome->peak_bytes / cells);
    if (who == OURS)
        (void)printf(" %20s", "");
    else
        (void)printf(" %8.2fx %10.1e", self->step_seconds / r->entrants[OURS].step_seconds,
                     outcome->error);
    (void)printf("  %s\n", outcome->note);
}

static void report(const race *r, const char *shape, bench_summary speedups[CONTENDERS])
{
    const entrant *ours = &r->entrants[OURS];
    if (!bench_expect_done(shape, &ours->outcome))
        return;
    (void)printf("%s, %d steps: create %s; set %s and get %s for all nine fields\n", shape,
                 r->exchange->steps, bench_show_seconds(ours->outcome.load_seconds).text,
                 bench_show_seconds(ours->set_seconds).text,
                 bench_show_seconds(ours->get_seconds).text);
    for (int who = 0; who < CONTENDERS; who++) {
        print_entrant(r, who);
        if (r->entrants[who].outcome.state == BENCH_DONE)
            bench_summary_add(&speedups[who], shape,
                              r->entrants[who].step_seconds / ours->step_seconds);
    }
}

static void run_race(const bench_settings *settings, const bench_grid *grid, int rivals,
                     bench_summary speedups[CONTENDERS])
{
    const bench_wave_exchange problem = describe(grid->size);
    const int64_t cells = bench_wave_cells(&problem);
    const size_t bytes = sizeof problem + (size_t)cells * BENCH_WAVE_ARRAYS * sizeof(float);
    race r = {.settings = settings,
              .file = bench_memory_file(),
              .reference = spki_alloc(BENCH_WAVE_FIELDS * cells, sizeof(float))};
    bench_require(r.reference ? SPK_OK : SPK_OUT_OF_MEMORY);
    r.exchange = bench_share(r.file, bytes);
    *r.exchange = problem;
    fill_cells(r.exchange, (uint64_t)settings->seed);
    fill_factors(r.exchange);

    const int entered = 1 << OURS | (settings->ours_only ? 0 : rivals);
    for (int round = 0; round < settings->rounds; round++)
        for (int who = 0; who < CONTENDERS; who++)
            if (entered & 1 << who &&
                (r.entrants[round ? who : OURS].outcome.state == BENCH_DONE || round + who == 0))
                take_turn(&r, who, round);
    report(&r, grid->name, speedups);

    for (int who = 0; who < CONTENDERS; who++)
        bench_end_process(&r.entrants[who].child);
    free(r.reference);
    (void)munmap(r.exchange, bytes);
    (void)close(r.file);
}

/* `rivals` has a bit for each contender that is to race this library. */
static void run_races(const bench_settings *settings, int rivals)
{
    bench_summary speedups[CONTENDERS] = {0};
    (void)printf("  %-10s %9s %10s %9s %10s  %s\n", "", "Mcells/s", "bytes/cell", "speed-up",
                 "difference", "choices");
    for (const char *rest = settings->shapes ? settings->shapes : SHAPES; rest;) {
        const bench_grid grid = bench_next_grid(&rest);
        run_race(settings, &grid, rivals, speedups);
    }
    bench_summary_print(&speedups[DEVITO], "over Devito");
    bench_summary_print(&speedups[PASSES], "over the passes");
    bench_summary_print(&speedups[RANKS], "of threads over ranks");
}

void bench_wave(const bench_settings *settings)
{
    if (!settings->ours_only)
        (void)bench_mention_if_missing(&RUNNERS[DEVITO]);
    run_races(settings, 1 << DEVITO | 1 << PASSES);
}

void bench_mpi_wave(const bench_settings *settings)
{
    if (!bench_mention_if_missing(&RUNNERS[RANKS]))
        run_races(settings, 1 << RANKS);
}
