/* Himeno's sweeps against sweep-and-copy, on the same arrays. The whole call is timed. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/common/timing.h"
#include "bench/driver/problems.h"
#include "bench/driver/report.h"
#include "bench/runners/himeno.h"
#include "bench/sections/sections.h"
#include "lib/core/memory.h"
#include "lib/jacobi/plan.h"
#include "tuner/himeno.h"

typedef struct {
    const char *name;
    int sides[3], sweeps;
} grid;

static const grid GRIDS[] = {
    {"XS", {32, 32, 64}, 20},     {"S", {64, 64, 128}, 20},     {"M", {128, 128, 256}, 20},
    {"L", {256, 256, 512}, 20},   {"odd", {129, 131, 257}, 21}, {"flat", {10, 700, 500}, 20},
    {"thin", {400, 400, 20}, 20}, {"long", {30, 30, 4000}, 20}, {"M-3", {128, 128, 256}, 3},
    {"M-1", {128, 128, 256}, 1},  {"tiny", {8, 8, 8}, 1}};

typedef struct {
    const spki_himeno *problem;
    int sweeps;
    float *p, *work; /* the library has no work array */
    double gosa;
} contender;

static void restart(void *data)
{
    const contender *c = data;
    memcpy(c->p, c->problem->p, (size_t)c->problem->points * sizeof *c->p);
}

static void sweep(void *data)
{
    contender *c = data;
    if (c->work)
        c->gosa = bench_sweep_and_copy(&c->problem->stencil, c->p, c->work, c->sweeps);
    else
        bench_require(spk_jacobi_sweep(&c->problem->stencil, c->p, c->sweeps, &c->gosa));
}

static float *touched_by_threads(int64_t points)
{
    float *x = spki_alloc(points, sizeof *x);
    if (!x)
        errx(EXIT_FAILURE, "%s", spk_last_error());
#pragma omp parallel for schedule(static)
    for (int64_t at = 0; at < points; at++)
        x[at] = 0;
    return x;
}

static bool agree(const contender *ours, const contender *peer)
{
    bool same = fabs(ours->gosa - peer->gosa) <= 1e-3 * peer->gosa;
    for (int64_t at = 0; same && at < ours->problem->points; at++)
        same = fabsf(ours->p[at] - peer->p[at]) <= 1e-5F;
    return same;
}

static void race(const bench_settings *settings, const grid *g)
{
    spki_himeno problem;
    spki_jacobi_plan plan;
    bench_require(spki_make_himeno(g->sides, 1 + (uint64_t)settings->seed, &problem));
    bench_require(spki_jacobi_choose(&problem.stencil, g->sweeps, &plan));
    const int64_t points = problem.points;
    contender ours = {&problem, g->sweeps, touched_by_threads(points), NULL, 0};
    contender peer = {&problem, g->sweeps, touched_by_threads(points), touched_by_threads(points),
                      0};
    const bench_call calls[] = {{.run = sweep, .data = &ours, .prepare = restart},
                                {.run = sweep, .data = &peer, .prepare = restart}};
    double seconds[] = {NAN, NAN};
    bench_time_in_turn(calls, settings->ours_only ? 1 : 2, settings->rounds, seconds);
    const double gflop = 1e-9 * spki_himeno_flops(&problem.stencil, g->sweeps);
    (void)printf("%-6s %4d %4d %4d %6d  %-9s %8.1f %8.1f %8.2f\n", g->name, g->sides[0],
                 g->sides[1], g->sides[2], g->sweeps, plan.name, gflop / seconds[0],
                 gflop / seconds[1], seconds[1] / seconds[0]);
    if (!settings->ours_only && !agree(&ours, &peer))
        bench_report_fault(g->name, "the answer differs from the peer's");
    free(ours.p);
    free(peer.p);
    free(peer.work);
    spki_himeno_free(&problem);
}

void bench_himeno(const bench_settings *settings)
{
    (void)printf("%-6s %4s %4s %4s %6s  %-9s %8s %8s %8s\n", "grid", "ni", "nj", "nk", "sweeps",
                 "variant", "GFLOP/s", "peer", "speed-up");
    for (int i = 0; i < SPKI_COUNT(GRIDS); i++)
        if (bench_is_selected(settings, GRIDS[i].name))
            race(settings, &GRIDS[i]);
}
